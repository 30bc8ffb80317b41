// What assistive technology and the keyboard make of an element.

const { memo, memoByValue, within, query, collapse, parentOf } = preflight.dom;
const { isRendered, style } = preflight.layout;

const FOCUSABLE = `a[href], area[href], button, input, select, textarea, iframe, details > summary:first-of-type,
  audio[controls], video[controls], [contenteditable]:not([contenteditable=false]), [tabindex]`;
const LINK = "a[href]:not([role]), a[href][role^=doc-], [role=link]";
const HEADING = ":is(h1, h2, h3, h4, h5, h6):not([role]), [role=heading]";
const TEXT_FIELD = `textarea, input:not([type=button], [type=submit], [type=reset], [type=image], [type=checkbox],
  [type=radio], [type=range], [type=color], [type=file], [type=hidden])`;
const FIELD = "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";
const SIGN_OUT = "(log|sign)[ -]?(out|off)\\b|abmelden|ausloggen|(se )?déconne\\w+|cerrar sesión|uitloggen";
const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const ARIA_ATTRIBUTES = axe.utils.getStandards().ariaAttrs;
const LANDMARKS = { main: "main", nav: "navigation", aside: "complementary", header: "banner", footer: "contentinfo" };

const hiddenBy = within("[aria-hidden=true i], [inert]");
const inertBy = within("[inert]");
const disabledBy = within(":disabled, [aria-disabled=true i]");
const inCode = within("pre, code, kbd, samp, var, tt");
const languageOwner = within("[lang]:not([lang=''])");
const inSection = within("article, aside, main, nav, section, [role=main], [role=article]");

/** The page's texts, without those that are code. */
const prose = memo(() => preflight.dom.texts.filter((text) => !inCode(parentOf(text))));

const explicitRole = (element) => collapse(element.getAttribute("role")).toLowerCase().split(" ")[0];
const isExposed = (element) => isRendered(element) && !hiddenBy(element);

const roleOf = memo((element) => {
  const node = axe.utils.getNodeFromTree(element);
  return node ? axe.commons.aria.getRole(node) : explicitRole(element) || null;
});

const nameOf = memo((element) => {
  const node = axe.utils.getNodeFromTree(element);
  return collapse(node ? axe.commons.text.accessibleTextVirtual(node) : (element.ariaLabel ?? element.textContent));
});

/** Working out a name is slow, and most links are named by their text alone. */
const linkNameOf = memo((link) => {
  const special = "[aria-label], [aria-labelledby], [aria-hidden], [hidden], img, svg, slot, style";
  const isPlain = !link.shadowRoot && !link.matches(special) && !link.querySelector(special);
  return (isPlain && collapse(link.textContent)) || nameOf(link);
});

// A field's own `labels` searches the whole document each time.
const labelsByField = memo(() => Map.groupBy(query("label"), (label) => label.control));
const labelsOf = (field) => labelsByField(document).get(field) ?? [];

/** Editable content reports an index of -1, although Tab reaches it. */
const tabIndexOf = (element) => (element.isContentEditable && !element.hasAttribute("tabindex") ? 0 : element.tabIndex);
const isFocusable = (element) =>
  element.matches(FOCUSABLE) && !element.matches(":disabled") && isRendered(element) && !inertBy(element);
const isTabbable = (element) => isFocusable(element) && tabIndexOf(element) >= 0;

/** In the order of the Tab key. */
const allTabStops = memo(() => {
  const rank = (element) => tabIndexOf(element) || Number.MAX_SAFE_INTEGER;
  return query(FOCUSABLE)
    .filter(isTabbable)
    .sort((a, b) => rank(a) - rank(b));
});
const tabStops = () => allTabStops(document);

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body || element === document.documentElement ? null : element;
}

function landmarkRole(element) {
  const explicit = explicitRole(element);
  if (explicit) return [...Object.values(LANDMARKS), "search", "dialog"].includes(explicit) ? explicit : null;
  const { localName } = element;
  if (["header", "footer"].includes(localName) && inSection(element)) return null;
  return localName === "dialog" ? "dialog" : Object.hasOwn(LANDMARKS, localName) ? LANDMARKS[localName] : null;
}

/** The role of the nearest landmark, or "". */
const regionOf = memo((element) => landmarkRole(element) ?? (parentOf(element) ? regionOf(parentOf(element)) : ""));

/** Fonts of this kind draw a word as a picture. Where the font's own sheet did not load, only the class tells. */
const usesIconFont = (element) =>
  /^[^,]*(icon|symbols|awesome)/i.test(style(element).fontFamily) ||
  /(^|\s)material-(icons|symbols)/.test(element.getAttribute("class") ?? "");

const targets = memoByValue(() => new Map());
/** Where a link leads, or null. An SVG link has no `href` string. */
function targetOf(link) {
  const href = link.getAttribute("href");
  if (href === null) return null;
  const known = targets(link.baseURI);
  return known.get(href) ?? known.set(href, URL.parse(href, link.baseURI)).get(href);
}

/** The fragment, if the link leads to a place on this page. */
function fragmentOf(link) {
  const target = targetOf(link);
  if (!target?.hash || target.href.split("#")[0] !== location.href.split("#")[0]) return null;
  try {
    return decodeURIComponent(target.hash.slice(1));
  } catch {
    return target.hash.slice(1);
  }
}

const anchorNamed = (fragment) => document.getElementById(fragment) ?? document.getElementsByName(fragment)[0] ?? null;

/** What could be a setting or a switch, whether or not it is shown just now. */
const controls = () =>
  query("button, input, select, summary, [onclick], [role=button], [role=switch], [role=checkbox], [role=menuitem]");

preflight.semantics = {
  ARIA_ATTRIBUTES,
  FOCUSABLE,
  LINK,
  HEADING,
  TEXT_FIELD,
  FIELD,
  DIALOG,
  explicitRole,
  roleOf,
  nameOf,
  linkNameOf,
  labelsOf,
  isExposed,
  disabledBy,
  inCode,
  languageOwner,
  prose,
  isFocusable,
  isTabbable,
  tabStops,
  focused,
  regionOf,
  usesIconFont,
  targetOf,
  fragmentOf,
  anchorNamed,
  controls,
  SIGN_OUT,
};
