// @ts-check
// The page's text as lines that a block or a line break ends, however their words are wrapped in the markup.

const { dom, layout } = /** @type {Shared} */ (preflight);

/** The elements without text that come just before it in `scope`, the nearest first. @param {Text} text @param {Node} scope */
function* emptyBefore(text, scope) {
  /** @type {Node | null} */
  let node = text;
  while (node && node !== scope) {
    if (!node.previousSibling) {
      node = node.parentNode;
      continue;
    }
    for (node = node.previousSibling; node.lastChild; ) node = node.lastChild;
    if (node instanceof Element) yield node;
    else if (node instanceof Text && node.data.trim()) return;
  }
}

/** @param {Text} text @param {Element} block */
function followsBreak(text, block) {
  for (const element of emptyBefore(text, block)) if (element.localName === "br") return true;
  return false;
}

const all = dom.memo(() => {
  /** @type {Line[]} */
  const found = [];
  for (const text of dom.texts) {
    if (!layout.isRendered(dom.parentOf(text))) continue;
    const [block, last] = [layout.blockOf(dom.parentOf(text)), found.at(-1)];
    if (last?.block === block && !followsBreak(text, block)) last.texts.push(text);
    else found.push({ block, texts: [text] });
  }
  return found;
});

const byBlock = dom.memo(() => Map.groupBy(all(document), (line) => line.block));

/** @param {Text} text */
const lookOf = (text) => layout.style(dom.parentOf(text));

preflight.lines = {
  all: () => all(document),
  /** @param {Element} element */
  within: (element) => [element, ...element.querySelectorAll("*")].flatMap((each) => byBlock(document).get(/** @type {HTMLElement} */ (each)) ?? []),
  /** @param {Node} node */
  around: (node) =>
    byBlock(document)
      .get(layout.blockOf(dom.parentOf(node)))
      ?.find((line) => line.texts.some((text) => node.contains(text))),
  /** @param {Line} line */
  wordsOf: ({ texts }) => dom.collapse(texts.map((text) => text.data).join(" ")),
  /** @param {Line} line */
  startOf: ({ texts }) => layout.linesOf(texts[0])[0],
  /** @param {Text} text */
  sizeOf: (text) => parseFloat(lookOf(text).fontSize),
  /** @param {Text} text */
  isBold: (text) => Number(lookOf(text).fontWeight) >= 600,
  emptyBefore,
};
