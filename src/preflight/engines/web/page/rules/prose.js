// @ts-check
// Text that a screen reader gets wrong, or that makes sense only to the eye.

const { dom, layout, semantics, sheets, rule } = /** @type {Shared} */ (preflight);
const { style, isVisible } = layout;
const { languageOwner, prose } = semantics;

const COLOUR = "(?:red|green|blue|yellow|orange|purple|pink|gr[ae]y|amber)";
const BY_COLOUR = new RegExp(
  `\\b(?:(?:marked|shown|highlighted|displayed|outlined|indicated|colou?red|printed|appears?|those|(?:fields?|items?|rows?|ones)(?: are)?) (?:in|with) ${COLOUR}\\b(?! (?:asterisk|star|and bold))|${COLOUR} (?:items|rows|text|entries|ones|dates|cells|labels) (?:are|is|mean|show|indicate)|${COLOUR} (?:means|indicates|denotes|=) )`,
  "i",
);
const ONLY_COLOUR = new RegExp(`^\\s*${COLOUR}\\W*$`, "i");
const BY_PLACE =
  /\b(?:click|press|select|tap|choose|use|see|follow)\b[^.!?]{0,50}?\b(?:(?:on|to|at|in) (?:the|your) (?:(?:top|bottom|upper|lower|far)[ -])?(?:right|left)(?:-hand)?(?: (?:side|corner|column))?(?=[.,;:!]|$| (?:to|of the (?:page|screen)|for|and)\b)|the (?:circle|square|triangle|(?:big|large|small)(?:ger|r|er)? button)(?=[.,]| to\b))|\b(?:when|after|until) you hear the (?:beep|tone|chime)/i;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Thaana}\p{sc=Syriac}]/gu;
const OTHER_SCRIPT =
  /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Devanagari}\p{sc=Bengali}\p{sc=Tamil}\p{sc=Thai}][\p{M}\s]*/gu;
const EAST_ASIAN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const OWN_NAMES = new Map(
  Object.entries({
    deutsch: "de",
    français: "fr",
    español: "es",
    italiano: "it",
    português: "pt",
    nederlands: "nl",
    polski: "pl",
    cymraeg: "cy",
    svenska: "sv",
    türkçe: "tr",
    suomi: "fi",
    dansk: "da",
    gaeilge: "ga",
    english: "en",
    русский: "ru",
    中文: "zh",
    日本語: "ja",
    한국어: "ko",
    العربية: "ar",
  }),
);
const hiddenAround = dom.within("[aria-hidden=true i]");

/** @param {Text} text @returns {string} */
const languageOf = (text) => languageOwner(dom.parentOf(text))?.getAttribute("lang").toLowerCase().split("-")[0] ?? "";
/** @param {string} text @param {RegExp} pattern */
const countOf = (text, pattern) => text.match(pattern)?.length ?? 0;

/** @param {string} name @param {(text: Text) => unknown} test @param {string} message */
const textRule = (name, test, message) =>
  rule(name, ({ review }) => {
    for (const text of prose(document)) if (test(text) && isVisible(text)) review(dom.parentOf(text), message);
    return prose(document).length;
  });

textRule(
  "colour-instruction",
  (text) => {
    // The colour's name is often a run of its own, drawn in that colour.
    const line = ONLY_COLOUR.test(text.data) && preflight.lines.around(text);
    return line ? BY_COLOUR.test(preflight.lines.wordsOf(line)) : text.length > 15 && BY_COLOUR.test(text.data);
  },
  "The text says that a colour carries meaning. Check that words or a symbol carry it too.",
);

textRule(
  "position-instruction",
  ({ data }) =>
    data.length > 15 &&
    /right|left|circle|square|triangle|button|hear/.test(data) &&
    BY_PLACE.test(dom.collapse(data)) &&
    !preflight.wording.SENSORY.test(dom.collapse(data)),
  "The instruction points at something by its place, shape, size or sound. Check that it also gives its name.",
);

textRule(
  "spaced-letters",
  ({ data }) => {
    const run = /(?:^|\s)((?:[A-Za-z][ \u00a0]){4,}[A-Za-z])(?=$|[\s.!:,])/
      .exec(data)?.[1]
      .replace(/\s/g, "")
      .toLowerCase();
    // Letters in the order of the alphabet are an index.
    return run && /[aeiouy]/.test(run) && [...run].sort().join("") !== run;
  },
  "There are spaces between the letters of a word, so a screen reader spells it out.",
);

textRule(
  "look-alike-letters",
  ({ data }) => /[\u0400-\u04ff\ud835]/.test(data) && /[a-z][аеорсух][a-z]|[\u{1d400}-\u{1d6a3}]{4}/iu.test(data),
  "The word is made of characters that only look like its letters, so a screen reader cannot say it.",
);

/** @param {string} language */
const isWrittenInLatin = (language) =>
  /^[a-z]{2,3}$/.test(language) &&
  !/^(sr|uz|az|bs|kk|und|zxx|mul)$/.test(language) &&
  new Intl.Locale(language).maximize().script === "Latn";

textRule(
  "phrase-language",
  (text) => {
    const own = text.length < 40 && OWN_NAMES.get(text.data.trim().toLowerCase());
    if (own) return dom.parentOf(text).closest("a, button") && languageOf(text) && languageOf(text) !== own;
    if (!/[\u0370-\u1fff\u3040-\ud7af]/.test(text.data)) return false;
    // One word may be a name or a term, which WCAG exempts. A long passage has a rule of its own.
    const size = countOf(text.data, OTHER_SCRIPT) + countOf(text.data, EAST_ASIAN) * 3;
    return size >= 12 && countOf(text.data, /[^\p{sc=Latin}\P{L}]/gu) < 80 && isWrittenInLatin(languageOf(text));
  },
  "The words are in another language than the text around them, and no `lang` says so.",
);

textRule(
  "text-direction",
  (text) => {
    const [element, block] = [dom.parentOf(text), layout.blockOf(dom.parentOf(text))];
    const hasLetters = /[\u0590-\u07bf]/.test(text.data);
    if (text.length < 20 || (!hasLetters && !element.closest("[dir=rtl i]"))) return false;
    const [whole, { direction, unicodeBidi }] = [block.textContent ?? "", style(element)];
    const [letters, fromRight] = [countOf(whole, /\p{L}/gu), countOf(whole, RIGHT_TO_LEFT)];
    if (unicodeBidi === "plaintext" || letters < 15) return false;
    return direction === "ltr" ? fromRight > letters * 0.7 : !fromRight && isWrittenInLatin(languageOf(text));
  },
  "The text runs against the direction of its script, so its punctuation and numbers may be in the wrong place.",
);

textRule(
  "text-hidden",
  (text) => {
    const hidden = text.length >= 40 && hiddenAround(dom.parentOf(text));
    if (
      !hidden ||
      hidden.matches("body, [inert], [class*=slide], [class*=clone]") ||
      text.data.trim().split(/\s+/).length < 6
    )
      return false;
    // The same words often stand beside it for screen readers alone.
    return (
      (dom.parentOf(hidden)?.textContent ?? "").split(text.data.trim()).length < 3 &&
      !hidden.closest("[aria-label]") &&
      !hidden.id
    );
  },
  "The text can be seen, but `aria-hidden` keeps it from screen readers.",
);

rule("text-art", ({ review }) => {
  for (const block of dom.query(
    "pre:not([role=img], [role=img] *, figure *, [class*=highlight] *, :has(code, span))",
  )) {
    const text = block.textContent ?? "";
    const strokes = countOf(text, /[|/\\_\-+*^~()<>#=.'`─-╿]/g);
    if (
      strokes >= 20 &&
      strokes > countOf(text, /\S/g) * 0.8 &&
      countOf(text.trim(), /\n/g) >= 2 &&
      isVisible(block) &&
      semantics.isExposed(block)
    )
      review(
        block,
        "Characters are arranged to draw a picture, which a screen reader reads one by one. Check that words describe it.",
      );
  }
  return dom.texts.length;
});

rule("struck-text", ({ review }) => {
  const selectors = sheets
    .rules()
    .filter((each) => each.style.textDecorationLine.includes("line-through"))
    .flatMap(sheets.selectorsOf);
  for (const element of new Set([...selectors, "[style*=line-through]"].flatMap(sheets.matching))) {
    if (
      element.closest("del, s, strike, [role=deletion], [aria-label]") ||
      element.querySelector("del, s") ||
      semantics.disabledBy(element)
    )
      continue;
    if (
      style(element).textDecorationLine.includes("line-through") &&
      layout.visibleText(element) &&
      semantics.isExposed(element)
    )
      review(element, "A style sheet strikes the text through, and a screen reader reads it as if it still held.");
  }
  return dom.texts.length;
});

rule("heading-misused", ({ review }) => {
  const headings = dom.query("h1, h2, h3, h4, h5, h6").filter(semantics.isExposed);
  for (const heading of headings) {
    const words = dom.collapse(heading.textContent);
    if (
      /^(none|presentation)$/.test(semantics.explicitRole(heading)) &&
      words &&
      !heading.closest("button, a, summary") &&
      !heading.querySelector("button")
    )
      review(heading, "The text looks like a heading, but its role tells screen readers that it is none.");
    else if (words.length > 160 && /[.!]$/.test(words))
      review(
        heading,
        `The heading is a passage of ${words.length} characters. Check that it is not marked as a heading only for its appearance.`,
      );
  }
  return headings.length;
});

rule("viewport-text", ({ review }) => {
  const isFixed = (/** @type {CSSStyleDeclaration} */ declared) =>
    /^[\d.]+[dsl]?v(w|h|min|max)$/.test(declared.fontSize);
  const sized = [
    ...sheets
      .rules()
      .filter((each) => isFixed(each.style) && !each.parentRule)
      .flatMap(sheets.selectorsOf)
      .flatMap(sheets.matching),
    ...dom.query("[style*=font-size]").filter((element) => isFixed(element.style)),
  ];
  for (const element of new Set(sized))
    if (layout.visibleText(element))
      review(element, "The text's size is a share of the window, so zooming may not enlarge it.");
  return dom.texts.length;
});

/** Short quotations and stressed phrases, for the detector of languages. */
preflight.phrases = () =>
  prose(document).flatMap((text) => {
    const element = dom.parentOf(text);
    if (text.length < 30 || text.length > 400 || !element.matches("i, em, q, span, blockquote, blockquote > p"))
      return [];
    const isWholeBlock = text.length >= 80 && layout.blockOf(element).textContent?.trim() === text.data.trim();
    return !isWholeBlock && languageOf(text) && isVisible(text)
      ? [[preflight.ref(element), languageOf(text), text.data]]
      : [];
  });
