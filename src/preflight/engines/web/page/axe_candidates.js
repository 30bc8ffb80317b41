// @ts-check
// axe-core takes long over each element. These rules would look at thousands, so each gets only those that could fail it.

const { dom, layout, semantics } = /** @type {Shared} */ (preflight);

/** @param {Element} element */
const hasAria = (element) => element.getAttributeNames().some((name) => name.startsWith("aria-"));
/** @param {Element} element */
const isCustom = (element) => element.localName.includes("-");
/** Custom elements are among them, since a script may give them roles and states that no attribute shows. */
const withAria = dom.memo(() => {
  const index = dom.isWholePage() && dom.currentIndex();
  if (!index) return dom.elements.filter((element) => hasAria(element) || isCustom(element));
  return index.having([...index.places.keys()].filter((key) => /^\[aria-|^[^[].*-/.test(key)));
});
const inLandmark = dom.within("main:not([role]), nav:not([role]), [role=main], [role=navigation]");

/** @param {Element} element */
const isPlainText = (element) =>
  element.matches(":is(span, code, em, strong, b, i):not([role])") && !hasAria(element);

/** @param {Element} element */
function hasPlainName(element) {
  const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
  if (!text?.parentElement || !/[\p{L}\p{N}]/u.test(text.nodeValue ?? "") || element.shadowRoot) return false;
  return (
    dom.nearest(text.parentElement, (each) => each === element || !isPlainText(each)) === element &&
    layout.isRendered(text.parentElement)
  );
}

/** @param {Element} list @param {string} items */
function holdsOnly(list, items) {
  for (let child = list.firstChild; child; child = child.nextSibling)
    if (child instanceof Element ? !child.matches(items) : child.nodeValue?.trim()) return false;
  return true;
}

/** Frames, and all of the body that is in no landmark. */
function outsideLandmarks() {
  const found = new Set(document.body ? [document.body] : []);
  for (const element of found)
    for (const child of inLandmark(element) ? [] : dom.childrenOf(element))
      if (child.nodeType === Node.ELEMENT_NODE) found.add(child);
  for (const frame of dom.query("iframe")) if (dom.holds(document.body, frame)) found.add(frame);
  return [...found].filter((element) => element !== document.body && dom.holds(dom.scope, element));
}

const ID_REFERENCES = Object.entries(semantics.ARIA_ATTRIBUTES).flatMap(([name, { type }]) =>
  type.startsWith("idref") ? [name] : [],
);

/** The ids in a tree that a label or an ARIA attribute names. */
const namedIds = dom.memo((root) => {
  const namers = root.querySelectorAll(["label[for]", ...ID_REFERENCES.map((name) => `[${name}]`)].join());
  return new Set(
    [...namers].flatMap((each) => [
      ...(each.localName === "label" ? [each.getAttribute("for")] : []),
      ...ID_REFERENCES.flatMap((name) => each.getAttribute(name)?.match(/\S+/g) ?? []),
    ]),
  );
});

/** axe-core takes only a link that comes before the first to another page for a skip link. */
const firstPageLink = dom.memo(() =>
  [...document.querySelectorAll("a[href]:not([href^='javascript:'])")].find(
    (link) => !axe.commons.dom.isCurrentPageLink(link),
  ),
);

/** @param {string} selector */
const withRole = (selector) => dom.query("[role]").filter((element) => element.matches(selector));

/** @param {Element} box */
function holdsTabStop(box) {
  const link = box.querySelector("a[href]:not([tabindex], svg *)");
  return link && semantics.isTabbable(link) && semantics.isExposed(link) && dom.holds(box, link);
}

// axe-core's rule passes over a box that scrolls by fewer pixels than this.
const SCROLL_SLACK = 13;
/** The rules that an element has passed without being shown to axe-core. @type {Set<string>} */
const passed = new Set();

const ARIA_RULES = [
  "aria-allowed-attr",
  "aria-conditional-attr",
  "aria-prohibited-attr",
  "aria-valid-attr",
  "aria-valid-attr-value",
];

/** Each takes its rule's selector. @type {Record<string, (selector: string) => Element[]>} */
const CANDIDATES = {
  ...Object.fromEntries(ARIA_RULES.map((id) => [id, () => withAria(document)])),
  "avoid-inline-spacing": () => dom.query("[style*=important i]"),
  "autocomplete-valid": () => dom.query("[autocomplete]"),
  "duplicate-id-aria": (selector) => dom.query(selector).filter((each) => namedIds(each.getRootNode()).has(each.id)),
  "nested-interactive": () => [
    ...new Set([
      ...dom.query("[role], button, img, hr, meter, progress, option, input, svg, math"),
      ...withAria(document).filter(isCustom),
    ]),
  ],
  "role-img-alt": withRole,
  "svg-img-alt": withRole,
  "scrollable-region-focusable"(selector) {
    const boxes = dom.elements.filter((element) => layout.overflowOf(element) && element.matches(selector));
    const reachable = new Set(boxes.filter(holdsTabStop));
    if ([...reachable].some((box) => axe.utils.getScroll(box, SCROLL_SLACK))) passed.add("scrollable-region-focusable");
    return boxes.filter((box) => !reachable.has(box));
  },
  "skip-link": (selector) => {
    const first = dom.roots.length === 1 && firstPageLink(document);
    return dom.query(selector).filter((link) => !first || dom.positionOf(link) < dom.positionOf(first));
  },
  region: outsideLandmarks,
};
// Its candidates are all that it matches, and axe-core would read the whole document to learn that.
axe.utils.getRule("duplicate-id-aria").matches = () => true;

/** What surely passes each rule. @type {Record<string, (element: HTMLElement) => unknown>} */
const PASSES = {
  "definition-list": (list) =>
    list.firstElementChild?.localName === "dt" &&
    list.lastElementChild?.localName === "dd" &&
    holdsOnly(list, "dt:not([role]), dd:not([role])"),
  dlitem: (item) => item.parentElement?.matches("dl:not([role])"),
  "empty-heading": hasPlainName,
  "form-field-multiple-labels": (field) => semantics.labelsOf(field).length < 2,
  "link-name": hasPlainName,
  list: (list) => holdsOnly(list, "li:not([role])"),
  listitem: (item) => item.parentElement?.matches("ul:not([role]), ol:not([role])"),
};

/** @param {{excludeHidden: boolean}} rule @param {Element} element */
function shownTo(rule, element) {
  // Anchors beside headings, which show only on hover, are many, and axe-core would go through all their ancestors.
  if (rule.excludeHidden && element.localName === "a" && layout.style(element).visibility === "hidden") return null;
  const node = axe.utils.getNodeFromTree(element);
  return node && (!rule.excludeHidden || axe.commons.dom.isVisibleToScreenReaders(node)) ? node : null;
}

for (const [id, candidates] of Object.entries(CANDIDATES)) {
  const rule = axe.utils.getRule(id);
  rule.gather = () => candidates(rule.selector).flatMap((element) => shownTo(rule, element) ?? []);
}

for (const [id, passes] of Object.entries(PASSES)) {
  const rule = axe.utils.getRule(id);
  /** @param {Element} element */
  const applies = (element) => semantics.isExposed(element) && rule.matches(element, axe.utils.getNodeFromTree(element));
  rule.gather = () => {
    const all = dom.query(rule.selector);
    if (all.some((each) => passes(each) && axe.utils.getNodeFromTree(each) && applies(each))) passed.add(id);
    return all.filter((each) => !passes(each)).flatMap((each) => shownTo(rule, each) ?? []);
  };
}

/** Call this once axe-core has its tree. */
function setUp() {
  passed.clear();
  // axe-core would compare all links with each other to find it.
  if (dom.roots.length === 1)
    axe._cache.set("firstPageLink", axe.utils.getNodeFromTree(firstPageLink(document)) ?? null);
}

preflight.axeCandidates = { setUp, passed };
