// Labels and names that are there, but mislead.

const { dom, layout, semantics } = preflight;
const { nameOf, isExposed } = semantics;

const NAMED_BY_CONTENT = /^(button|checkbox|gridcell|link|menuitem(checkbox|radio)?|option|radio|switch|tab|treeitem)$/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/gu;
const groupAround = dom.within("fieldset, [role=group], [role=radiogroup], tr, [role=row]");

/** As a speaker would say them: without case, punctuation or asides in brackets. */
const wordsOf = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\([^()]*\)/g, " ")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(UNSPACED, " $& ")
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
const runsThrough = (name, label, same = (a, b) => a === b) =>
  name.some((_, start) => label.every((word, i) => same(name[start + i] ?? "", word)));

preflight.rule("label-in-name", ({ fail, review }) => {
  const controls = dom
    .query("[aria-label], [aria-labelledby]")
    .filter((element) => isExposed(element) && NAMED_BY_CONTENT.test(semantics.roleOf(element)));
  for (const control of controls) {
    const label = layout.visibleText(control, (part) => semantics.usesIconFont(part) || part.matches("kbd"));
    const [shown, name] = [wordsOf(label), wordsOf(nameOf(control).replace(/[()]/g, " "))];
    // A lone letter is a symbol, such as X for "close" or B for "bold".
    if (
      !shown.length ||
      !name.length ||
      /^\p{L}$/u.test(shown.join("")) ||
      runsThrough(name, shown) ||
      runsThrough(wordsOf(nameOf(control)), shown)
    )
      continue;
    if (runsThrough(wordsOf(nameOf(control).replaceAll("-", "")), wordsOf(label.replaceAll("-", "")))) continue;
    const lines = label
      .split("\n")
      .map(wordsOf)
      .filter((line) => line.length);
    const message = "The control's accessible name does not contain its visible text.";
    if (runsThrough(name, shown, (whole, part) => whole.startsWith(part)))
      review(control, `${message} The text may be an abbreviation.`);
    else if (lines.length > 1 && lines.some((line) => runsThrough(name, line)))
      review(control, `${message} It contains one line of that text, which may be the label.`);
    else if (shown.every((word) => /^\d+$/.test(word)) && control.querySelector("svg, img, i"))
      review(control, `${message} The number may be a count, not a label.`);
    else fail(control, message);
  }
  return controls.length;
});

preflight.rule("radio-group", ({ review }) => {
  const radios = dom.query("input[type=radio][name]").filter(isExposed);
  for (const inForm of Map.groupBy(radios, (radio) => radio.closest("form")).values()) {
    for (const set of Map.groupBy(inForm, (radio) => radio.name).values()) {
      const group = set[0].closest("fieldset, [role=group], [role=radiogroup], [role=row]");
      const isGrouped = preflight.tables.isInHeadedTable(set[0]) || (group && (group.matches("[role=row]") || nameOf(group)));
      if (set.length < 2 || isGrouped || set[0].matches("[aria-labelledby], [aria-describedby]")) continue;
      review(
        set[0],
        `${set.length} radio buttons are in no named group. Check that each label makes sense without the question.`,
        { group: null },
      );
    }
  }
  return radios.length;
});

preflight.rule("field-label-repeated", ({ review }) => {
  const fields = dom
    .query(`${semantics.TEXT_FIELD}, select`)
    .filter((field) => isExposed(field) && layout.isVisible(field) && nameOf(field));
  const headings = fields.length > 1 ? dom.query(`${semantics.HEADING}, legend`).filter(layout.isVisible) : [];
  const contextOf = (field) =>
    [
      preflight.ref(field.closest("form, tr, [role=group]") ?? document.documentElement),
      headings.findLastIndex((heading) => dom.positionOf(heading) < dom.positionOf(field)),
      nameOf(field).toLowerCase(),
    ].join();
  for (const [, ...repeats] of Map.groupBy(fields, contextOf).values()) {
    for (const field of repeats)
      review(field, "Another field has the same label, and no visible heading tells them apart.");
  }
  return fields.length;
});

preflight.rule("error-description", ({ review }) => {
  const invalid = dom.query("[aria-invalid]:not([aria-invalid=false], [aria-invalid=''])").filter(isExposed);
  for (const field of invalid) {
    const described = [field, groupAround(field)]
      .filter(Boolean)
      .flatMap((element) => ["aria-describedby", "aria-errormessage"].flatMap((name) => dom.referredBy(element, name)));
    if (!described.some((note) => layout.visibleText(note)))
      review(field, "The field is marked as invalid, but no visible error message is associated with it.");
  }
  return invalid.length;
});

const UNNAMEABLE =
  /^(caption|code|definition|deletion|emphasis|generic|insertion|mark|none|paragraph|presentation|strong|subscript|superscript|term|time)$/;
const UNNAMEABLE_TAGS = "b, code, del, div, em, i, ins, mark, p, span, strong, sub, sup, time";

// axe-core looks for prohibited names only.
preflight.rule("aria-prohibited-description", ({ fail }) => {
  const elements = dom
    .query("[aria-braillelabel], [aria-roledescription], [aria-brailleroledescription]")
    .filter(isExposed);
  for (const element of elements) {
    const role = semantics.explicitRole(element);
    const isNameless = role ? UNNAMEABLE.test(role) : element.matches(UNNAMEABLE_TAGS);
    const isRoleless = role ? /^(generic|none|presentation)$/.test(role) : element.matches("b, div, i, span");
    const prohibited = [
      ...(isNameless ? ["aria-braillelabel"] : []),
      ...(isRoleless ? ["aria-roledescription", "aria-brailleroledescription"] : []),
    ];
    const used = prohibited.filter((name) => element.getAttribute(name)?.trim());
    if (used.length) fail(element, `ARIA prohibits ${used.join(" and ")} on an element with this role.`);
  }
  return elements.length;
});
