// @ts-check
// Forms, and the errors that they show when they are sent empty.

const { dom, layout, semantics, ref } = preflight;

const { FIELD } = semantics;
const SUBMIT = "button:not([type=button], [type=reset]), input[type=submit]";
const LIVE = "[role=alert], [role=status], [role=alertdialog], [aria-live]:not([aria-live=off]), output";
const IN_ERROR = /invalid|error|danger/i;
const SAYS_ERROR = /\b(errors?|wrong|invalid|is required|are required|missing|fehler|erreur)\b/i;
const WARNS = /automatic|reload|refresh|redirect|will (take|go|open|load)|takes you|go(es)? to|jump to|navigat/i;
const MOST_CHOICES = 5;

/** @type {{form: Element, submit: Element, marked: Set<Element>, looks: Map<Element, string[]>, byBrowser: Event[], address: string}} */
let sending;
let addressBeforeChange = "";

/** Only English warnings are known, so in another language any words may be one. @param {string} words */
const mayWarn = (words) => WARNS.test(words) || !/^(en\b|$)/i.test(document.documentElement.lang);

/** @param {number} number @returns {HTMLElement} */
const elementOf = (number) => preflight.element(number);

/** @param {Element} form @returns {HTMLInputElement[]} */
const fieldsOf = (form) => dom.query(FIELD).filter((/** @type {Element} */ each) => dom.holds(form, each) && layout.isVisible(each));

/** @param {Element} field */
function isMarked(field) {
  const styled = [field, dom.parentOf(field)].some((each) => IN_ERROR.test(each.getAttribute("class") ?? ""));
  return field.getAttribute("aria-invalid") === "true" || styled || field.matches(".was-validated :invalid");
}

/** The reds in which the field and its label are drawn. @param {Element} field */
function warningColoursOf(field) {
  const { borderBottomColor, backgroundColor } = layout.style(field);
  const inks = semantics.labelsOf(field).map((/** @type {Element} */ label) => layout.style(label).color);
  return [borderBottomColor, backgroundColor, ...inks].filter((each) => preflight.colour.isWarning(each, each === backgroundColor ? 12 : 70));
}

/** The largest box that holds this field and no other. @param {Element} field @param {Element[]} fields */
function groupOf(field, fields) {
  let box = field;
  const others = fields.filter((other) => other !== field);
  while (box !== sending.form && !others.some((other) => dom.holds(dom.parentOf(box), other))) box = dom.parentOf(box);
  return box;
}

/** @param {Element} field @returns {Element[]} */
function describersOf(field) {
  const groups = [field, field.closest("fieldset, [role=group], [role=radiogroup]")].filter((each) => each !== null);
  const named = ["aria-describedby", "aria-errormessage", "aria-labelledby"];
  const referred = groups.flatMap((each) => named.flatMap((name) => dom.referredBy(each, name)));
  return [...referred, ...semantics.labelsOf(field), ...groups.flatMap((each) => each.querySelector("legend") ?? [])];
}

/**
 * @param {HTMLInputElement} field
 * @param {Text[]} beside
 * @param {Text[]} all
 * @param {boolean} announced
 */
function untied(field, beside, all, announced) {
  if (!beside.length || describersOf(field).some((each) => all.some((text) => dom.holds(each, text)))) return null;
  const label = preflight.controls.labelOf(field).toLowerCase().replace(/[*:]/g, "").trim();
  const isNamed = label !== "" && all.some((text) => text.data.toLowerCase().includes(label));
  const isSpoken = announced && beside.some((text) => text.parentElement?.closest(LIVE));
  // A screen reader then says that the field is invalid, and nothing tells its user why.
  const certain = field.getAttribute("aria-invalid") === "true" && !isNamed && !isSpoken;
  const message = "An error message appears beside the field, and the field does not refer to it.";
  return { rule: "error-tied", ref: ref(field), outcome: certain ? "failed" : "needs_review", message };
}

/** @param {Text} text */
const isError = (text) =>
  SAYS_ERROR.test(text.data) ||
  [dom.parentOf(text), dom.parentOf(dom.parentOf(text))].some((each) => IN_ERROR.test(`${each?.id} ${each?.getAttribute("class")}`));

/** @param {Element} field @param {Element[]} fields @param {Text[]} texts */
function isAbout(field, fields, texts) {
  const words = preflight.controls.labelOf(field).toLowerCase().match(/\p{L}{4,}/gu) ?? [];
  const names = (/** @type {Text} */ text) => words.some((/** @type {string} */ word) => text.data.toLowerCase().includes(word));
  return texts.some((text) => names(text) || dom.holds(groupOf(field, fields), text));
}

/** @param {Element} element @param {string} name @param {number} twin */
const listed = (element, name, twin) => ({
  key: `${element.localName}|${name}|${twin}`,
  name: name || "a control with no name",
  ref: ref(element),
  repeats: false,
  inTemplate: element.closest("header, nav, footer") !== null && !element.closest("main"),
});

preflight.forms = {
  /** @param {number[] | null} scopes */
  list(scopes) {
    dom.read();
    /** @type {Element[]} */
    const buttons = dom.query(SUBMIT).filter((/** @type {Element} */ each) => layout.isVisible(each) && semantics.isTabbable(each));
    /** @type {Element[]} */
    const forms = dom.query("form").filter((/** @type {Element} */ form) => preflight.controls.isIn(scopes, form));
    const seen = new Set();
    return forms.flatMap((form) => {
      const submit = buttons.find((button) => /** @type {HTMLButtonElement} */ (button).form === form);
      const fields = fieldsOf(form);
      if (!submit || !fields.length || !semantics.isExposed(submit)) return [];
      const name = preflight.controls.labelOf(submit);
      const shape = `${name}|${fields.map((field) => preflight.controls.labelOf(field)).join()}`;
      const repeats = seen.has(shape);
      seen.add(shape);
      return { ...listed(form, name, seen.size), key: `form|${shape}|${repeats}`, repeats, submit: ref(submit) };
    });
  },
  /** @param {number} form @param {number} submit */
  watch(form, submit) {
    preflight.changes.watch(submit);
    const marked = new Set(fieldsOf(elementOf(form)).filter(isMarked));
    const looks = new Map(fieldsOf(elementOf(form)).map((field) => [field, warningColoursOf(field)]));
    sending = { form: elementOf(form), submit: elementOf(submit), marked, looks, byBrowser: [], address: location.href };
    addEventListener("invalid", (event) => sending.byBrowser.push(event), { capture: true, once: true });
  },
  /** @param {boolean} wasSent */
  faults(wasSent) {
    const texts = preflight.changes.newTexts().filter((/** @type {Text} */ text) => !dom.holds(sending.submit, text));
    const fields = fieldsOf(sending.form);
    const hasTurnedRed = (/** @type {Element} */ field) => warningColoursOf(field).length > (sending.looks.get(field)?.length ?? Infinity);
    const marked = fields.filter((field) => (isMarked(field) || hasTurnedRed(field)) && !sending.marked.has(field));
    const focused = semantics.focused();
    // The browser's own message is text, is tied to its field and is announced.
    const byBrowser =
      !sending.form.matches("[novalidate]") && sending.byBrowser.some((event) => !event.defaultPrevented);
    if (wasSent || byBrowser || !(marked.length || texts.some(isError))) return { faults: [], marked: marked.length > 0 };
    if (!texts.length) {
      const hasHint = marked.some((field) => field.title || field.placeholder);
      const message = "The field is marked as wrong, and no text appears that says what is wrong.";
      const outcome = hasHint || !marked.some(isMarked) ? "needs_review" : "failed";
      return { faults: [{ rule: "error-text", ref: ref(marked[0]), outcome, message }], marked: true };
    }
    const isLive = texts.some((/** @type {Text} */ text) => text.parentElement?.closest(LIVE));
    const announced = isLive || (focused !== null && focused !== sending.submit);
    const faults = marked.flatMap((field) => {
      const group = groupOf(field, fields);
      return untied(field, texts.filter((/** @type {Text} */ text) => dom.holds(group, text)), texts, announced) ?? [];
    });
    if (!marked.length && fields.length > 1 && !fields.some((field) => isAbout(field, fields, texts))) {
      const message = "An error appears, but it neither names a field nor stands beside one. Check that it says what is wrong.";
      faults.push({ rule: "error-text", ref: ref(dom.parentOf(texts[0])), outcome: "needs_review", message });
    }
    const message = "Errors appear, but focus stays on the button and they are in no live region.";
    if (!announced) faults.push({ rule: "error-announced", ref: ref(sending.submit), outcome: "needs_review", message });
    return { faults, marked: true };
  },
  /** The form, and what appeared outside it. @param {number} form @param {number[]} shown */
  scopes: (form, shown) =>
    [form, ...shown.filter((box) => !dom.holds(elementOf(form), elementOf(box)))].filter((box) => elementOf(box).isConnected),
  /** @param {number[] | null} scopes */
  choices(scopes) {
    dom.read();
    /** @type {HTMLSelectElement[]} */
    const all = dom.query("select, input[type=radio]:not(:checked), input[type=checkbox]");
    const usable = all.filter((each) => preflight.controls.isIn(scopes, each) && layout.isVisible(each) && !each.disabled);
    return usable.map((field, index) => {
      const name = preflight.controls.labelOf(field);
      const around = [name, ...describersOf(field).map((each) => each.textContent), field.parentElement?.textContent?.replace(field.textContent ?? "", "")];
      const peers = usable.slice(0, index).filter((other) => other.type === field.type).length;
      return { ...listed(field, name, peers), repeats: peers >= (field.matches("select") ? MOST_CHOICES : 1), warned: mayWarn(around.join(" ")) };
    });
  },
  /** @param {number} number */
  change(number) {
    const field = elementOf(number);
    addressBeforeChange = location.pathname + location.hash.replace(/^#(?![/!]).*|\?.*/, "");
    if (!(field instanceof HTMLSelectElement)) return field.click();
    const other = [...field.options].find((option) => !option.selected && !option.disabled && option.value);
    if (!other) return;
    other.selected = true;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  },
  hasLeft: () => location.pathname + location.hash.replace(/^#(?![/!]).*|\?.*/, "") !== addressBeforeChange,
  /** @param {string} address */
  isElsewhere: (address) => address.split(/[?#]/)[0] !== location.href.split(/[?#]/)[0],
};
