// @ts-check
// Headings that the eye sees and the markup lacks. They are judged by their lines, however those are wrapped.

const { dom, layout, semantics, colour, lines, rule } = /** @type {Shared} */ (preflight);
const { style, isVisible, linesOf } = layout;
const { sizeOf, isBold, wordsOf } = lines;

const hasOwnRole =
  dom.within(`h1, h2, h3, h4, h5, h6, button, label, legend, caption, figcaption, summary, th, li, dt, nav, footer,
  pre, blockquote, [aria-hidden=true],
  [role]:not([role=main], [role=region], [role=article], [role=document], [role=presentation], [role=none])`);
const linkAround = dom.within("a[href]");
const cellAround = dom.within("td");
const listAround = dom.within("ul, ol, dl, table, form");

/** A cell of its own among others is a label or a value. @param {Line} line @param {Line} next */
function isTableData({ block }, next) {
  const cell = /** @type {HTMLTableCellElement | null} */ (cellAround(block));
  if (!cell) return false;
  const isAlone = [...(cell.parentElement?.children ?? [])].every((each) => each === cell || !each.textContent?.trim());
  return !(dom.holds(cell, next.block) || isAlone) || preflight.tables.isInHeadedTable(cell);
}

/** A link of a few words over a story, which is no button and no site's name. @param {HTMLElement} link @param {Line} line @param {Text} body */
const isHeadline = (link, line, body) =>
  wordsOf(line).split(" ").length > 2 &&
  sizeOf(line.texts[0]) > sizeOf(body) &&
  !linkAround(dom.parentOf(body)) &&
  !colour.layerOf(link).paints &&
  style(link).borderTopWidth === "0px" &&
  semantics.regionOf(link) !== "banner";

/** @param {Line} line */
const isUnderlinedCapitals = (line) =>
  !/\p{Ll}/u.test(wordsOf(line)) && line.texts.every((text) => dom.parentOf(text).closest("u, [style*=underline]"));

/** @param {Line} line */
const isPassage = ({ block }) => (block.textContent ?? "").trim().length >= 40;
/** A short sentence may come first. @param {Line} line @param {Line | undefined} next */
const leadsToPassage = (line, next) =>
  next && /[.!?]$/.test(wordsOf(line)) && isPassage(next) && sizeOf(next.texts[0]) === sizeOf(line.texts[0]);

/** Line breaks leave an empty line over or under it. @param {Line} line @param {Line} next */
const standsApart = (line, next) =>
  [line, next].some(({ texts, block }) => [...lines.emptyBefore(texts[0], block)].filter((each) => each.localName === "br").length > 1) &&
  /[.!?]$/.test(wordsOf(next));

const sizesOfPrices = dom.memo(() => new Set(dom.texts.filter(({ data }) => /^\s*\p{Sc}\s?\d[\d.,]*\s*$/u.test(data)).map(sizeOf)));
/** "Free" or "Custom", as large as the prices beside it. @param {Line} line */
const isPrice = (line) => !wordsOf(line).includes(" ") && sizeOf(line.texts[0]) > 24 && sizesOfPrices(document).has(sizeOf(line.texts[0]));

rule("fake-heading", ({ review }) => {
  lines.all().forEach((line, index, all) => {
    const [{ block, texts }, next] = [line, all[index + 1]];
    if (!next || texts.length > 12 || texts.some((text) => hasOwnRole(dom.parentOf(text)))) return;
    const words = wordsOf(line);
    if (words.length > 80 || !/\p{L}{3}/u.test(words) || /[.,;]$/.test(words)) return;
    const [body] = next.texts;
    const least = Math.min(...texts.map(sizeOf)) / sizeOf(body);
    // Bold alone also marks a warning, a label, or the first line of an address.
    const isOwnBlock = !dom.holds(block, body) && all[index - 1]?.block !== block;
    const mayBeStressed = least >= 1 && !(least > 1.05 ? /!$/ : /[:!]$/).test(words);
    const isLarger = least >= 1.25 || (least >= 1.1 && texts.every(isBold) && !/[:!]$/.test(words));
    const isStressed = mayBeStressed && (texts.every(isBold) || isUnderlinedCapitals(line));
    if (!(isLarger || (isStressed && (isOwnBlock || standsApart(line, next))))) return;
    const link = texts.map((text) => linkAround(dom.parentOf(text))).find(Boolean);
    if (isBold(body) || (link && !isHeadline(link, line, body)) || isTableData(line, next)) return;
    const list = least >= 1.25 && listAround(next.block);
    const headsList = list && !dom.holds(list, block);
    if (!headsList && !isPassage(next) && !leadsToPassage(next, all[index + 2])) return;
    if (![...texts, body].every(isVisible) || isPrice(line)) return;
    if (linesOf(body)[0].top < layout.centreOf(texts.flatMap(linesOf).at(-1))[1]) return;
    const look = `${Math.round(sizeOf(texts[0]))} pixels${isBold(texts[0]) ? ", bold" : ""}`;
    review(isOwnBlock ? block : dom.parentOf(texts[0]), `The line stands out like a heading (${look}), but is not marked as one.`);
  });
  return dom.texts.length;
});
