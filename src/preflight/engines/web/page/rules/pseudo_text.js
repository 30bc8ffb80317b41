// @ts-check
// Text that a pseudo-element draws in a look of its own: added words, first letters and highlights.

const { dom, layout, sheets } = /** @type {Shared} */ (preflight);
const { style, isVisible } = layout;

/** @typedef {{element: Element, look: CSSStyleDeclaration, font: CSSStyleDeclaration}} Part */

/** @param {CSSStyleDeclaration} declared */
const setsColours = ({ color, backgroundColor }) => color || backgroundColor;
/** @param {string} name @param {(style: CSSStyleDeclaration) => unknown} test @returns {Part[]} */
const styled = (name, test) =>
  sheets.withPseudo(name, test).map((element) => {
    const look = getComputedStyle(element, name);
    return { element, look, font: look };
  });

/** The words that `::before` and `::after` show. */
const added = dom.memo(() =>
  ["::before", "::after"]
    .flatMap((name) => styled(name, ({ content }) => /["'][^"']*\p{L}{3}|attr\(|var\(/u.test(content)))
    .map((part) => ({ ...part, words: /^"(.*)"$/s.exec(part.look.content)?.[1] ?? "" }))
    .filter(
      ({ element, look, words }) =>
        /^[^"]*\p{L}{3}/u.test(words) &&
        !/icon|symbols|awesome/i.test(look.fontFamily) &&
        look.display !== "none" &&
        look.visibility === "visible" &&
        look.opacity !== "0" &&
        parseFloat(look.fontSize) > 1 &&
        isVisible(element),
    ),
);

/** @param {Part} part */
const recolours = ({ element, look }) =>
  look.color !== style(element).color && !layout.isInline(element) && /^\W*[\p{L}\p{N}]/u.test(layout.visibleText(element));

/** @returns {Part[]} */
function highlighted() {
  /** @type {Map<Text, string[]>} */
  const names = new Map();
  CSS.highlights.forEach((highlight, name) =>
    highlight.forEach(({ startContainer: text, collapsed }) => {
      if (text instanceof Element) text = dom.texts.find((each) => dom.holds(/** @type {Element} */ (text), each)) ?? text;
      if (text instanceof Text && !collapsed && isVisible(text)) names.set(text, [...(names.get(text) ?? []), name]);
    }),
  );
  const coloured = sheets.rules().filter((rule) => rule.selectorText.includes("::highlight(") && rule.style.color);
  return [...names].flatMap(([text, own]) =>
    [...new Set(own)]
      .filter((name) => coloured.some((rule) => rule.selectorText.includes(`::highlight(${name})`)))
      .map((name) => {
        const element = dom.parentOf(text);
        return { element, look: getComputedStyle(element, `::highlight(${name})`), font: style(element) };
      }),
  );
}

preflight.pseudoText = {
  added: () => added(document),
  parts: () => [
    // One that is placed may well be hidden from the eye, or lie on anything.
    ...added(document).filter(({ look }) => !/absolute|fixed/.test(look.position)),
    ...styled("::first-letter", setsColours).filter(recolours),
    ...highlighted(),
  ],
};
