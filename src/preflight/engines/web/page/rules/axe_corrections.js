// Kinds of case on which axe-core is wrong, or gives up although they can be settled.

const { dom, layout, semantics } = preflight;

const DROP = { drop: true };
const doubt = (message) => ({ outcome: "needs_review", message });
const FAIL = { outcome: "failed" };
const LABELLING = ["aria-label", "aria-labelledby"];

const CONTROLS = {
  link: { rule: "web.link-name", message: "The link has no text that a screen reader can announce." },
  button: { rule: "web.button-name", act: ["97a4e1"] },
  menuitem: { rule: "web.button-name", act: ["m6b1q3"] },
};

const isHidden = (element) => element.ariaHidden === "true" || layout.display(element) === "none";

/** Words that a style sheet adds, which browsers count towards a name. An icon font's one letter is no word. */
function hasGeneratedWords(element) {
  const says = (name) => {
    const { content, display, visibility } = getComputedStyle(element, name);
    const strings =
      content
        .replace(/url\("[^"]*"\)/g, "")
        .split(/(?:^|["\s])\/ (?=")/)
        .at(-1)
        .match(/"[^"]*"/g) ?? [];
    return (
      display !== "none" && visibility === "visible" && /[\p{L}\p{N}]{2}/u.test(strings.join("").replaceAll('"', ""))
    );
  };
  const parts = dom.childrenOf(element).filter((child) => child.nodeType === Node.ELEMENT_NODE && !isHidden(child));
  return says("::before") || says("::after") || parts.some(hasGeneratedWords);
}

/** axe-core reads neither generated content nor the label of a custom element that takes part in forms. */
function isNamedByBrowser(element) {
  const labels = semantics.labelsOf(element).filter((label) => !isHidden(label));
  if (element.localName.includes("-") && labels.some((label) => /\S/.test(label.innerText))) return true;
  const takesContent = /^(link|button|menuitem|tab|checkbox|switch|radio)$/.test(semantics.roleOf(element));
  const own = takesContent && !element.matches("input") ? [element] : [];
  return [...own, ...labels, ...dom.referredBy(element, "aria-labelledby")].some(hasGeneratedWords);
}

const unlessNamed = (element) => (isNamedByBrowser(element) ? DROP : null);

/** axe-core goes by the tag as well as the role, and so reports a link with the role of a button twice. */
function byRole(element) {
  if (isNamedByBrowser(element)) return DROP;
  const control = CONTROLS[semantics.roleOf(element)];
  if (control)
    return control.rule in preflight.wanted
      ? { message: "The control has no text that a screen reader can announce.", ...control }
      : null;
  return semantics.roleOf(element)?.startsWith("doc-") ? null : { act: [] };
}

const isPlainBox = (element) => element.matches(":is(div, span, br, hr):not([role], [aria-label], [aria-labelledby])");
const takesIds = (name) => semantics.ARIA_ATTRIBUTES[name].type.startsWith("idref");

/** Each takes the element and what axe-core said of it, and gives the changes to make. */
const CORRECTIONS = {
  "aria-hidden-focus"(element) {
    const stops = [element, ...element.querySelectorAll(semantics.FOCUSABLE)].filter(semantics.isTabbable);
    if (!stops.length) return null;
    // A dialog's script may use such stops to send focus back inside.
    const hasDialog = dom.query("dialog, [role=dialog], [role=alertdialog]").some(layout.isRendered);
    if (stops.every((stop) => !layout.isVisible(stop) && (hasDialog || stop.matches("div:empty, span:empty")))) {
      return doubt("An invisible Tab stop is hidden from screen readers. Check that it passes focus on.");
    }
    return null;
  },

  "aria-prohibited-attr"(element, { outcome, attributes }) {
    // axe-core goes by the tag here, though DPUB-ARIA's roles take a name.
    const role = axe.commons.aria.getExplicitRole(element, { dpub: true });
    if (role?.startsWith("doc-") && attributes.every((name) => LABELLING.includes(name))) return DROP;
    // A name on an element with text is ignored, but the text is still read. The other attributes have no such excuse.
    if (outcome === "failed") return null;
    if (attributes.some((name) => !LABELLING.includes(name))) return FAIL;
    // On a box around links or paragraphs, the name was never meant to be read in their place.
    const isContainer = !element.matches(semantics.FOCUSABLE) && element.querySelector(`${semantics.FOCUSABLE}, p, li, ${semantics.HEADING}`);
    return isContainer ? DROP : null;
  },

  "aria-required-attr"(_, { attributes }) {
    // A player learns its position from the recording, which may be held back, slow or on another host.
    const isAwaited = (media) => !media.readyState && (media.currentSrc || media.src);
    return attributes.every((name) => name === "aria-valuenow") && [...document.querySelectorAll("audio, video")].some(isAwaited)
      ? doubt("The control has no `aria-valuenow`, but a recording has not loaded. Check that it has one by then.")
      : null;
  },

  "aria-required-children"(element, { outcome }) {
    if (element.closest("[aria-busy=true]")) return DROP;
    // A script fills an empty container later, and until then it misleads nobody.
    return outcome !== "failed" && !element.firstElementChild && !element.hasAttribute("aria-owns") ? DROP : null;
  },

  "aria-command-name": byRole,
  "button-name": byRole,
  "input-button-name": byRole,
  "link-name": byRole,
  "aria-input-field-name": unlessNamed,
  "aria-tab-name": unlessNamed,
  "aria-toggle-field-name": unlessNamed,
  "select-name": unlessNamed,
  label: unlessNamed,

  // The ACT rule asks only that a value has the right form, not that an id exists.
  "aria-valid-attr-value"(element, { outcome, attributes }) {
    if (!attributes.every(takesIds)) return null;
    const dangling = outcome === "failed" ? [] : attributes.filter((name) => !dom.referredBy(element, name).length);
    const message = `No element has the id that ${dangling.join(" and ")} names, so it says nothing. Check whether a script adds one.`;
    return { act: [], ...(dangling.length ? { message } : {}) };
  },

  // An empty box, such as a divider or a script's scroll bar, adds nothing to what is read or counted.
  list(element) {
    const others = [...element.childNodes].filter((child) => !child.matches?.("li:not([role]), [role=listitem], script, template"));
    const isEmpty = (child) =>
      child.nodeType === Node.COMMENT_NODE ||
      (!child.textContent.trim() && !child.shadowRoot && (!child.matches || [child, ...child.querySelectorAll("*")].every(isPlainBox)));
    return !element.shadowRoot && element.querySelector(":scope > li") && others.every(isEmpty) ? DROP : null;
  },

  "html-xml-lang-mismatch": () => ({ act: [] }),

  // The ACT rule applies only where something repeated comes first, and is content with any landmark.
  "landmark-one-main": () =>
    preflight.navigation.outline() && !dom.query("section[aria-label], section[aria-labelledby], [role=region]").length
      ? null
      : { act: [] },

  // Each block is reported, though the fault is one: the page lacks a landmark around them.
  region: () => ({ group: "page", whole_page: true }),
};

const review = (nodes) => nodes.map((node) => CORRECTIONS[node.axe]?.(preflight.element(node.ref), node) ?? null);

preflight.axeCorrections = { review };
