// @ts-check
// What a form shows to the eye and keeps from a screen reader, or the reverse.

const { dom, layout, semantics, colour, lines, rule } = /** @type {Shared} */ (preflight);
const { isVisible, boxOf, style } = layout;
const { nameOf, isExposed, labelsOf } = semantics;

const { FIELD } = semantics;
const GROUP = "fieldset, [role=group], [role=radiogroup]";
const NOTE = /(^|[\s_-])(hint|help|helper|error|invalid|feedback|instructions?|description|form-text)($|[\s_-])/i;
const SAYS_WHY = /\*|required|mandatory|optional|error|invalid|must|pflicht|fehler|obligat|erreur/i;
const PERSONAL =
  /^(your )?((first|last|given|family|full|user) ?name|surname|e-?mail( address)?|(tele|mobile )?phone( number)?|post(al)? ?code|zip( code)?|street address|date of birth)\W*$/i;
const FAR = 250;
const NEXT_CHOICE = 80;
const groupAround = dom.within(`${GROUP}, [role=row], [role=menu], [role=tree], [role=listbox]`);

const shownFields = dom.memo(
  () => /** @type {HTMLInputElement[]} */ (dom.query(FIELD).filter((field) => isExposed(field))),
);
const fields = () => shownFields(document);
/** @param {Element} field */
const isChoice = (field) => field.matches("[type=checkbox], [type=radio]");
/** @param {Element} field */
const shownLabelsOf = (field) =>
  [...labelsOf(field), ...dom.referredBy(field, "aria-labelledby")].filter((label) => layout.visibleText(label));

/** How many fields each element holds. */
const fieldCounts = dom.memo(() => {
  /** @type {Map<Element, number>} */
  const counts = new Map();
  for (const field of fields())
    for (let box = dom.parentOf(field); box; box = dom.parentOf(box)) counts.set(box, (counts.get(box) ?? 0) + 1);
  return counts;
});

/** The largest box, a few levels up at most, that holds this field and no other. @param {HTMLElement} field */
function rowOf(field) {
  let row = field;
  for (let level = 0; level < 3; level++) {
    const parent = dom.parentOf(row);
    if (fieldCounts(document).get(parent) !== 1 || parent.matches("body, main, section, article, form")) break;
    row = parent;
  }
  return row;
}

/** Next to each other in a column or a row. @param {Element} box @param {Element} before */
function isNextTo(box, before) {
  const [a, b] = [boxOf(before), boxOf(box)];
  return Math.abs(a.top - b.top) < 8 || (Math.abs(a.left - b.left) < 8 && Math.abs(a.top - b.top) < NEXT_CHOICE);
}

/** A list of tasks or of settings has no question, and each of its labels stands alone. @param {HTMLInputElement} first */
function answersQuestion(first) {
  const isBefore = (/** @type {Line} */ { texts: [text] }) =>
    first.compareDocumentPosition(text) & Node.DOCUMENT_POSITION_PRECEDING && !labelsOf(first).some((label) => label.contains(text));
  const line = lines.all().findLast(isBefore);
  return first.form || (line && /[?:؟？：]$/.test(lines.wordsOf(line)));
}

rule("checkbox-group", ({ review }) => {
  const isBox = (/** @type {HTMLInputElement} */ field) => field.type === "checkbox" && field.role !== "switch";
  /** @type {HTMLInputElement[][]} */
  const sets = [];
  fields().forEach((box, index, all) => {
    if (!isBox(box) || groupAround(box) || box.matches("[aria-labelledby], [aria-describedby]")) return;
    if (preflight.tables.isInHeadedTable(box)) return;
    const last = sets.at(-1)?.at(-1);
    const follows =
      last &&
      ((box.name && box.name === last.name) ||
        dom.parentOf(rowOf(box)) === dom.parentOf(rowOf(last)) ||
        (last === all[index - 1] && isNextTo(box, last)));
    if (!follows) sets.push([]);
    sets.at(-1)?.push(box);
  });
  for (const set of sets) {
    const sharesName = set[0].name && set[1]?.name === set[0].name;
    if (sharesName || (set.length >= 3 && answersQuestion(set[0])))
      review(set[0], "The checkboxes are in no group. Check that each label makes sense without the question.");
  }
  return fields().some(isBox);
});

rule("group-name", ({ review }) => {
  const groups = dom.query("fieldset:not([role]), fieldset[role=group]").filter(isExposed);
  for (const group of groups.filter((each) => !nameOf(each))) {
    const inside = fields().filter((field) => field.closest("fieldset") === group);
    // Radio buttons have a rule of their own.
    if (inside.length > 1 && inside.every((field) => field.type === "radio")) continue;
    if (group.querySelector(":scope > legend")) review(group, "The group's legend is empty, so it has no name.");
    else if (inside.length > 1 || !group.querySelector(FIELD))
      review(group, "The group has no legend. Check that its fields make sense without one.");
  }
  return groups.length;
});

rule("fake-option-group", ({ review }) => {
  const menus = fields().filter((field) => field.matches("select") && !field.querySelector("optgroup"));
  for (const menu of menus) {
    const titles = [...menu.querySelectorAll("option")].filter((option) => /^([-–—=*_]{2,}).*\p{L}.*[-–—=*_]{2}$/u.test(option.label));
    // The first may only ask for a choice.
    if (titles.length > 1) review(menu, `${titles.length} options are titles between dashes, which a screen reader offers as choices.`);
  }
  return menus.length;
});

/** The elements beside a field, up to the next field or label. @param {HTMLElement} field */
function neighboursOf(field) {
  const row = rowOf(field);
  if (row !== field) return [...row.querySelectorAll("*")];
  return [field.previousElementSibling, field.nextElementSibling].filter((each) => each !== null);
}

/** A few words after the field, smaller than its label. @param {Element} note @param {Element} field @param {HTMLElement | undefined} label */
const isSmallPrint = (note, field, label) =>
  label &&
  !note.firstElementChild &&
  dom.positionOf(note) > dom.positionOf(field) &&
  dom.collapse(note.textContent).split(" ").length >= 3 &&
  parseFloat(style(note).fontSize) < parseFloat(style(label).fontSize) * 0.9;

rule("field-note-untied", ({ review }) => {
  const tied = new Set(
    dom
      .query(`:is(${FIELD}, ${GROUP}):is([aria-describedby], [aria-errormessage], [aria-labelledby])`)
      .flatMap((each) =>
        ["describedby", "errormessage", "labelledby"].flatMap((name) => dom.referredBy(each, `aria-${name}`)),
      ),
  );
  const isTied = (/** @type {Element} */ note) =>
    dom.nearest(note, (each) => tied.has(each) || each.matches("label, legend, a, button, [aria-hidden=true]")) ||
    [...note.querySelectorAll("[id]")].some((part) => tied.has(/** @type {HTMLElement} */ (part)));
  for (const field of fields().filter(isVisible)) {
    const label = labelsOf(field)[0];
    const liesBetween = (/** @type {Element} */ each) =>
      label && each.previousElementSibling === label && each.nextElementSibling === field;
    const note = neighboursOf(field).find(
      (each) =>
        (NOTE.test(each.getAttribute("class") ?? "") || each.matches("small") || liesBetween(each) || isSmallPrint(each, field, label)) &&
        !each.querySelector(`${FIELD}, label`) &&
        !isTied(each) &&
        /\p{L}{3}/u.test(layout.visibleText(each)),
    );
    if (note && !field.hasAttribute("aria-description"))
      review(field, "A hint or error is beside the field, but a screen reader does not read it with the field.", {
        shown: preflight.ref(note),
      });
  }
  return fields().length;
});

/** A few words just before the field, or before a box that holds no other. @param {Element} field */
function looseLabelOf(field) {
  let box = field;
  while (!box.previousElementSibling && fieldCounts(document).get(dom.parentOf(box)) === 1 && box !== document.body)
    box = dom.parentOf(box);
  const before = box.previousElementSibling;
  if (!before?.matches("label, span, div, p, b, strong, font, td") || before.querySelector(`${FIELD}, ${semantics.HEADING}, a, button`)) return null;
  const isTied = before instanceof HTMLLabelElement && before.control;
  return !isTied && /^[^.!]{2,40}$/.test(layout.visibleText(before, semantics.usesIconFont)) ? before : null;
}

/** A lone field for a search, which the magnifier or the button beside it labels. @param {HTMLInputElement} field */
function isLabelledSearch(field) {
  const around = field.form && fieldCounts(document).get(field.form) === 1 ? field.form : rowOf(field);
  const hasSign =
    around.querySelector("button, [type=submit], [type=image], svg, img, i[class], [class*=icon]") || colour.layerOf(field).image;
  return hasSign && /search|such|recherch|busca|zoek|cerca/i.test(around.outerHTML);
}

rule("placeholder-label", ({ review }) => {
  const hinted = fields().filter((field) => field.placeholder?.trim() && isVisible(field));
  for (const field of hinted.filter((each) => !shownLabelsOf(each).length && !preflight.tables.isInHeadedTable(each))) {
    if (isLabelledSearch(field)) continue;
    const loose = looseLabelOf(field);
    if (loose)
      review(field, "A label can be seen before the field, but is tied to nothing, so only the placeholder is read.", {
        shown: preflight.ref(loose),
        group: "loose",
      });
    else review(field, "The placeholder is the only label that can be seen, and it goes as soon as someone types.");
  }
  return hinted.length;
});

rule("field-colour-only", ({ review }) => {
  const typed = fields().filter((field) => !isChoice(field) && isVisible(field));
  for (const set of Map.groupBy(typed, (field) => field.form).values()) {
    const inkOf = (/** @type {Element} */ field) => {
      const label = labelsOf(field)[0];
      const hasWords = (/** @type {Node} */ node) => (node.nodeValue?.trim() ? NodeFilter.FILTER_ACCEPT : NodeFilter.FILTER_SKIP);
      const text = label && document.createTreeWalker(label, NodeFilter.SHOW_TEXT, hasWords).nextNode();
      return text ? style(dom.parentOf(text)).color : null;
    };
    const inks = new Set(set.map(inkOf).filter(Boolean));
    for (const field of set) {
      const ink = inkOf(field);
      const isRequiredByInk = field.required && set.some((other) => !other.required && inkOf(other) !== ink);
      const byLabel = ink && inks.size > 1 && (colour.isWarning(ink) || isRequiredByInk);
      const byEdge = parseFloat(style(field).borderBottomWidth) > 0 && colour.isWarning(style(field).borderBottomColor);
      if ((!byLabel && !byEdge) || semantics.disabledBy(field)) continue;
      const labels = labelsOf(field);
      const described = ["aria-describedby", "aria-errormessage"].flatMap((name) => dom.referredBy(field, name));
      const notes = [
        ...described,
        ...neighboursOf(field).filter((each) => NOTE.test(each.getAttribute("class") ?? "")),
      ];
      const hasSign = (/** @type {Element} */ label) =>
        SAYS_WHY.test(label.textContent ?? "") ||
        ["::before", "::after"].some((name) => getComputedStyle(label, name).content !== "none");
      if (labels.some(hasSign) || notes.some((note) => !note.querySelector(FIELD) && layout.visibleText(note)))
        continue;
      review(
        field,
        `Only the colour of its ${byLabel ? "label" : "border"} marks the field, perhaps as required or invalid.`,
      );
    }
  }
  return typed.length;
});

rule("label-distance", ({ review }) => {
  const labelled = fields().filter((field) => labelsOf(field).length === 1 && isVisible(field));
  for (const field of labelled) {
    const [label] = labelsOf(field);
    if (dom.holds(label, field) || !layout.visibleText(label)) continue;
    const range = new Range();
    range.selectNodeContents(label);
    const [words, box] = [range.getBoundingClientRect(), boxOf(field)];
    const gap = Math.max(
      box.left - words.right,
      words.left - box.right,
      box.top - words.bottom,
      words.top - box.bottom,
    );
    if (gap > FAR)
      review(field, `The label is ${Math.round(gap)} pixels from its field, so a magnified screen shows only one.`);
  }
  return labelled.length;
});

rule("label-unattached", ({ fail }) => {
  const labels = /** @type {HTMLLabelElement[]} */ (dom.query("label[for]").filter(isExposed));
  for (const label of labels) {
    const isNamed = label.id && dom.query(`[aria-labelledby~="${CSS.escape(label.id)}"]`).length;
    if (!label.control && !isNamed) fail(label, "The label's `for` names no form field.");
  }
  return labels.length;
});

rule("input-purpose", ({ review }) => {
  const typed = fields().filter((field) => field.matches(semantics.TEXT_FIELD) && !field.disabled && !field.readOnly);
  for (const field of typed) {
    if (/^(on|off)?$/.test(field.getAttribute("autocomplete") ?? "") && PERSONAL.test(nameOf(field)))
      review(field, "The field seems to ask about the person who fills it in, but has no `autocomplete` purpose.");
  }
  return typed.length;
});

rule("paste-blocked", ({ review }) => {
  dom.read();
  const secrets = dom.query("input:is([type=password], [autocomplete~=one-time-code])").filter(isVisible);
  for (const field of secrets) {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "123456");
    const before = field.value;
    const isAllowed = field.dispatchEvent(
      new ClipboardEvent("paste", { bubbles: true, cancelable: true, clipboardData }),
    );
    if (!isAllowed && field.value === before)
      review(field, "A script refuses pasting into the field. Check for a way to sign in without typing from memory.");
    field.value = before;
  }
  return secrets.length;
});
