// @ts-check
// How easy the text is to read. All of it is level AAA or advice.

const { dom, layout, semantics, colour, rule } = /** @type {Shared} */ (preflight);
const { style } = layout;

const FAMILIAR = new Set(
  "AM PM OK TV UK US USA EU UN ID PDF FAQ URL HTML HTTP HTTPS PC CD DVD USB GPS SMS PIN VAT KB MB GB UTC GMT".split(
    " ",
  ),
);

/** Blocks of running text, each with the element that holds most of it. */
const passages = dom.memo(() => {
  const prose = semantics.prose(document);
  return [...Map.groupBy(prose, (text) => layout.blockOf(dom.parentOf(text)))].flatMap(([block, texts]) => {
    const words = dom.collapse(texts.map((text) => text.data).join(" "));
    const longest = texts.reduce((a, b) => (b.length > a.length ? b : a));
    if (words.length < 80 || block.matches(semantics.HEADING) || !layout.isVisible(longest)) return [];
    const lines = layout.linesOf(longest);
    return [{ block, words, longest, lines, look: style(dom.parentOf(longest)) }];
  });
});

/** @param {string} name @param {(passage: ReturnType<typeof passages>[number]) => string | false} judge */
const passageRule = (name, judge) =>
  rule(name, ({ review }) => {
    for (const passage of passages(document)) {
      const message = judge(passage);
      if (message) review(passage.block, message, { whole_page: true });
    }
    return passages(document).length;
  });

passageRule("line-spacing", ({ lines, look }) => {
  const spacing = lines.length > 1 ? (lines[1].top - lines[0].top) / parseFloat(look.fontSize) : 0;
  return (
    spacing > 0.3 &&
    spacing < 1.45 &&
    `The lines are ${spacing.toFixed(2)} times the text's size apart, and 1.5 is asked for.`
  );
});

passageRule("line-length", ({ lines, longest }) => {
  const widths = lines.map(layout.widthOf).map(Number);
  const characters = Math.round(
    (dom.collapse(longest.data).length * Math.max(...widths)) / widths.reduce((a, b) => a + b),
  );
  return (
    lines.length > 1 && characters > 90 && `A line holds about ${characters} characters, and at most 80 are asked for.`
  );
});

passageRule(
  "text-justified",
  ({ block, lines }) =>
    lines.length > 1 &&
    style(block).textAlign === "justify" &&
    "The text is justified, which leaves uneven gaps between words.",
);

passageRule("text-capitals", ({ words, look }) => {
  const isTyped = !/\p{Ll}/u.test(words) && (words.match(/\p{Lu}/gu) ?? []).length > words.length / 2;
  return (
    (isTyped || look.textTransform === "uppercase") &&
    "The whole passage is in capitals, which hides the shapes of words."
  );
});

passageRule(
  "text-italic",
  ({ longest, look }) =>
    longest.length >= 80 &&
    look.fontStyle !== "normal" &&
    "The passage is in italics, which many people find hard to read.",
);

rule("text-tiny", ({ review }) => {
  for (const text of dom.texts) {
    if (text.data.trim().length < 12) continue;
    const element = dom.parentOf(text);
    const size = parseFloat(style(element).fontSize);
    if (
      size < 11 &&
      element instanceof HTMLElement &&
      !element.closest("sub, sup") &&
      layout.isVisible(text)
    )
      review(element, `The text is only ${Math.round(size)} pixels high.`, { whole_page: true });
  }
  return dom.texts.length;
});

rule("abbreviation", ({ review }) => {
  const marked = dom.query("abbr, acronym");
  const explained = new Set(marked.filter((each) => each.title.trim()).map((each) => dom.collapse(each.textContent)));
  const prose = semantics.prose(document).filter((text) => /\p{Ll}{3}/u.test(text.data));
  const all = prose.map((text) => text.data).join(" ");
  const vocabulary = new Set(all.match(/\p{Ll}{2,}/gu));
  const initials = (all.match(/\b(?!(?:of|and|the|for)\b)\p{L}/gu) ?? []).join("").toUpperCase();
  const isNew = (/** @type {string} */ word) => {
    const isKnown =
      explained.has(word) || FAMILIAR.has(word) || vocabulary.has(word.toLowerCase()) || /^[IVXLC]+$/.test(word);
    explained.add(word);
    return (
      !isKnown &&
      !all.includes(`(${word})`) &&
      !all.includes(`${word} (`) &&
      !(word.length > 2 && initials.includes(word))
    );
  };
  const message = "An abbreviation is not spelled out anywhere on the page. Check that readers can find its meaning.";
  for (const each of marked)
    if (isNew(dom.collapse(each.textContent)) && layout.isVisible(each)) review(each, message, { whole_page: true });
  for (const text of prose)
    if ((text.data.match(/(?<![\w./-])[A-Z]{2,5}(?![\w/(-])/g) ?? []).filter(isNew).length && layout.isVisible(text))
      review(dom.parentOf(text), message, { whole_page: true });
  return prose.length;
});

rule("colour-pair", ({ review }) => {
  const { body } = document;
  if (!body || window !== top || !dom.isWholePage() || style(body).colorScheme !== "normal") return false;
  const bare = passages(document).find(
    ({ block, look }) => !colour.backdropOf(block).painters.length && look.color !== "rgb(0, 0, 0)",
  );
  if (bare)
    review(bare.block, "The page sets the text's colour but no background, so a reader's own background may hide it.");
  return passages(document).length;
});
