// @ts-check
// Headings and lists that the eye sees and the markup lacks. They are judged by their lines, however those are wrapped.

const { dom, layout, rule } = /** @type {Shared} */ (preflight);
const { style, blockOf, isVisible, linesOf } = layout;

const MARKER = /^\s*(?:[-*•·–▪◦‣●○■□➢→✓\uf0a7\uf0b7\uf0d8\uf0fc]|\d{1,2}[.)]|[a-z]\))\s+\S/;
const LARGEST_BULLET = 24;
const hasOwnRole =
  dom.within(`h1, h2, h3, h4, h5, h6, a[href], button, label, legend, caption, figcaption, summary, th, li, dt, nav, footer,
  pre, blockquote, [aria-hidden=true],
  [role]:not([role=main], [role=region], [role=article], [role=document], [role=presentation], [role=none])`);
const inListOrCode = dom.within(
  "li, dt, pre, code, h1, h2, h3, h4, h5, h6, a[href], button, label, [role=listitem], [role=heading]",
);
const cellAround = dom.within("td");

/** What lies between two line breaks, with the picture before it. @typedef {{block: Element, texts: Text[], picture: HTMLImageElement | null}} Line */

/** @param {Text} text */
const sizeOf = (text) => parseFloat(style(dom.parentOf(text)).fontSize);
/** @param {Text} text */
const isBold = (text) => Number(style(dom.parentOf(text)).fontWeight) >= 600;
/** @param {Line} line */
const wordsOf = ({ texts }) => dom.collapse(texts.map((text) => text.data).join(" "));

/** The elements without text that come just before it in its block, the nearest first. @param {Text} text @param {Element} block */
function* emptyBefore(text, block) {
  /** @type {Node | null} */
  let node = text;
  while (node && node !== block) {
    if (!node.previousSibling) {
      node = node.parentNode;
      continue;
    }
    for (node = node.previousSibling; node.lastChild; ) node = node.lastChild;
    if (node instanceof Element) yield node;
    else if (node instanceof Text && node.data.trim()) return;
  }
}

const lines = dom.memo(() => {
  /** @type {Line[]} */
  const found = [];
  for (const text of dom.texts) {
    const block = blockOf(dom.parentOf(text));
    const [last, before] = [found.at(-1), [...emptyBefore(text, block)]];
    const end = before.findIndex((each) => each.localName === "br");
    if (last?.block === block && end < 0) last.texts.push(text);
    else {
      const picture = before.slice(0, end < 0 ? undefined : end).find((each) => each instanceof HTMLImageElement);
      found.push({ block, texts: [text], picture: picture ?? null });
    }
  }
  return found;
});

/** A cell of its own among others is a label or a value. @param {Line} line @param {Line} next */
function isTableData({ block }, next) {
  const cell = /** @type {HTMLTableCellElement | null} */ (cellAround(block));
  if (!cell) return false;
  const isAlone = cell.parentElement?.childElementCount === 1;
  return !(dom.holds(cell, next.block) || isAlone) || Boolean(cell.closest("table")?.querySelector(":scope > * > tr > th"));
}

rule("fake-heading", ({ review }) => {
  lines(document).forEach((line, index, all) => {
    const [{ block, texts }, next] = [line, all[index + 1]];
    if (!next || texts.length > 12 || texts.some((text) => hasOwnRole(dom.parentOf(text)))) return;
    const words = wordsOf(line);
    if (words.length > 80 || !/\p{L}{3}/u.test(words) || /[.,;]$/.test(words)) return;
    const [body] = next.texts;
    const isLarger = texts.every((text) => sizeOf(text) >= sizeOf(body) * 1.25);
    // Bold alone also marks a warning, a label, or the first line of an address.
    const isOwnBlock = !dom.holds(block, body) && all[index - 1]?.block !== block;
    const mayBeBold = isOwnBlock && !/[:!]$/.test(words);
    if (!(isLarger || (mayBeBold && texts.every((text) => isBold(text) && sizeOf(text) >= sizeOf(body))))) return;
    if (isBold(body) || (next.block.textContent ?? "").trim().length < 40 || isTableData(line, next)) return;
    if (![...texts, body].every(isVisible)) return;
    if (linesOf(body)[0].top < layout.centreOf(texts.flatMap(linesOf).at(-1))[1]) return;
    const look = `${Math.round(sizeOf(texts[0]))} pixels${isBold(texts[0]) ? ", bold" : ""}`;
    review(isOwnBlock ? block : dom.parentOf(texts[0]), `The line stands out like a heading (${look}), but is not marked as one.`);
  });
  return dom.texts.length;
});

/** "typed", a small picture's address, or null. @param {Line} line */
function bulletOf(line) {
  const [{ picture }, [first]] = [line, line.texts];
  const isSmall = picture && isVisible(picture) && Math.max(picture.width, picture.height) <= LARGEST_BULLET;
  const bullet = isSmall ? picture.src : MARKER.test(`${first.data} ${line.texts[1]?.data ?? ""}`) ? "typed" : null;
  return bullet && !inListOrCode(dom.parentOf(first)) && isVisible(first) ? bullet : null;
}

rule("fake-list", ({ review }) => {
  /** @type {{line: Line, index: number, bullet: string}[][]} */
  const runs = [];
  /** @param {Line} line */
  const startOf = ({ texts }) => linesOf(texts[0])[0];
  lines(document).forEach((line, index) => {
    const [bullet, last] = [bulletOf(line), runs.at(-1)?.at(-1)];
    if (!bullet) return;
    const follows =
      last?.bullet === bullet &&
      startOf(line).top > startOf(last.line).top &&
      ([line.block, line.block.previousElementSibling].includes(last.line.block) ||
        (index === last.index + 1 && Math.abs(startOf(line).left - startOf(last.line).left) < 12));
    if (!follows) runs.push([]);
    runs.at(-1)?.push({ line, index, bullet });
  });
  for (const run of runs.filter((each) => each.length >= 3)) {
    const what = run[0].bullet === "typed" ? "a typed bullet or number" : "a picture of a bullet";
    review(run[0].line.block, `${run.length} lines begin with ${what}, but are not marked as a list.`, { group: null });
  }
  return dom.texts.length;
});
