// @ts-check
// Finds the element that a journey's step names.

const { dom, layout, semantics, ref } = preflight;

const TYPED = `${semantics.TEXT_FIELD}, [contenteditable]:not([contenteditable=false])`;
/** @type {Record<string, string>} */
const FITTING = {
  fill: TYPED,
  select: "select, [role=combobox], [aria-haspopup=listbox]",
  check: "[type=checkbox], [type=radio], [role=checkbox], [role=radio], [role=switch]",
};
const CONTROL = `${semantics.FOCUSABLE}, [role]`;
// These take no typed text, so their value is set.
const PICKED = "[type=date], [type=time], [type=month], [type=week], [type=datetime-local]";

/** @param {string} text */
const plain = (text) => dom.collapse(text).replace(/[\s*:]+$/, "").toLowerCase();

/** A custom checkbox hides its input behind a label. @param {Element} element */
const isShown = (element) =>
  [element, ...semantics.labelsOf(element)].some(layout.isVisible) ||
  (element.matches(FITTING.check) && element.checkVisibility());

/** @param {Element} element @returns {string[]} */
function namesOf(element) {
  const labels = semantics.labelsOf(element).map((/** @type {Element} */ label) => label.textContent);
  const referred = dom.referredBy(element, "aria-labelledby").map((/** @type {Element} */ label) => label.textContent);
  const text = element.matches("select, textarea") ? "" : element.textContent;
  return [preflight.controls.labelOf(element), ...labels, ...referred, element.getAttribute("placeholder"), text]
    .map(dom.collapse)
    .filter((name) => name && name.length <= 200);
}

/** Controls come before plain text, and an exact name before a part of one. @param {string} action @param {string} target */
function matchesOf(action, target) {
  if (target.startsWith("css=")) return { matches: dom.query(target.slice(4)).filter(isShown), names: [] };
  /** @type {Element[]} */
  const controls = dom.query(FITTING[action] ?? CONTROL).filter(isShown);
  /** @type {Element[]} */
  const texts = FITTING[action] ? [] : [...new Set(dom.texts.filter(layout.isVisible).map(dom.parentOf))];
  const named = [...controls, ...texts].map((element) => ({ element, names: namesOf(element) }));
  const wanted = plain(target);
  const exact = named.filter(({ names }) => names.some((name) => plain(name) === wanted));
  const partial = named
    .filter(({ names }) => names.some((name) => plain(name).includes(wanted)))
    .sort((a, b) => a.names[0].length - b.names[0].length);
  const offered = named.slice(0, action === "wait_for" ? undefined : controls.length);
  return {
    matches: (exact.length ? exact : partial).map(({ element }) => element),
    names: offered.flatMap(({ names }) => names.slice(0, 1)).filter((name) => name.length <= 80).slice(0, 500),
  };
}

preflight.steps = {
  /** @param {string} action @param {string} target */
  find(action, target) {
    dom.read();
    dom.finishAnimations();
    dom.read();
    let found;
    try {
      found = matchesOf(action, target);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      return { problem: "That is not a valid CSS selector.", names: [], hopeless: true };
    }
    for (const element of found.matches) {
      if (action === "wait_for") return { ref: ref(element) };
      if (semantics.disabledBy(element)) continue;
      // What a dialog covers has no point, so its namesake in the dialog is taken.
      const point = preflight.controls.pointOn(ref(element));
      if (!point) continue;
      const checked = element.matches(":checked, [aria-checked=true]");
      return { ref: ref(element), point, checked, native: element.matches("select"), typed: !element.matches(PICKED) };
    }
    if (found.matches.length) return { problem: "The element is there, but stayed disabled or covered.", names: [] };
    return { problem: "Nothing on the page has that name.", names: found.names };
  },
  /** @param {number} number @param {string} value */
  selectText(number, value) {
    /** @type {HTMLInputElement} */
    const field = preflight.element(number);
    field.focus();
    if (field.matches(PICKED)) {
      field.value = value;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    } else if (field.select) field.select();
    else getSelection()?.selectAllChildren(field);
  },
  /** Gives the options' names if none fits. @param {number} number @param {string} wanted */
  choose(number, wanted) {
    /** @type {HTMLSelectElement} */
    const field = preflight.element(number);
    const option = [...field.options].find((each) => plain(each.label) === plain(wanted) || each.value === wanted);
    if (!option) return [...field.options].map((each) => each.label);
    option.selected = true;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    return null;
  },
};
