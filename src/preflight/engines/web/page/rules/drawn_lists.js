// @ts-check
// Lists that the eye sees and the markup lacks, whatever draws their bullets.

const { dom, layout, colour, lines, sheets, rule } = /** @type {Shared} */ (preflight);
const { style, boxOf, isVisible } = layout;
const { startOf } = lines;

const BULLETS = "*•·–▪◦‣●○■□➢➤►▸→»✓✔\uf0a7\uf0b7\uf0d8\uf0fc-";
const COUNTER = String.raw`\(?(?:\d{1,2}|[ivx]{1,4}|[IVX]{1,4})[.)]|\(?[a-z]\)|[a-h]\.`;
const MARKER = new RegExp(`^\\s*(?:[${BULLETS}]|${COUNTER})\\s+(?=\\S)`);
const BARE_BULLET = new RegExp(`^\\s*[${BULLETS}]\\s*$`);
const ADDED_BULLET = new RegExp(`^["']\\s*[${BULLETS}]\\s*["']`);
// Word types its bullets as letters of these fonts.
const SYMBOL_FONT = /^"?(wingdings|webdings|symbol\b)/i;
const LARGEST_BULLET = 24;
const FARTHEST_BULLET = 40;
const inListOrCode = dom.within(
  "li, dt, pre, code, h1, h2, h3, h4, h5, h6, button, label, summary, nav, [role=listitem], [role=heading], [role=option], [role^=menuitem]",
);
const linkAround = dom.within("a[href]");
const iconAround = dom.within("img, svg, i[class]");

/** `look` is the same for the items of one list. @typedef {{what: string, look: string}} Bullet */

const withAddedBullet = dom.memo(() => new Set(sheets.withPseudo("::before", ({ content }) => ADDED_BULLET.test(content))));

/** @param {Line} line @param {Line | undefined} before */
function isTyped(line, before) {
  const [first, second] = line.texts;
  if (linkAround(dom.parentOf(first))) return false;
  if (MARKER.test(`${first.data} ${second?.data ?? ""}`)) return true;
  if (second && first.data.trim().length === 1) return SYMBOL_FONT.test(style(dom.parentOf(first)).fontFamily);
  // The bullet may have a cell or a box of its own.
  return before?.texts.length === 1 && BARE_BULLET.test(before.texts[0].data) && isJustBefore(startOf(before), line);
}

/** @param {Box | undefined} box @param {Line} line */
function isJustBefore(box, line) {
  const start = startOf(line);
  if (!box || !start || box.bottom <= start.top || box.top >= start.bottom) return false;
  const gap = style(line.block).direction === "rtl" ? box.left - start.right : start.left - box.right;
  return gap > -2 && gap < FARTHEST_BULLET;
}

/** @param {Line} line */
function pictureBefore(line) {
  for (const element of lines.emptyBefore(line.texts[0], document)) {
    if (element.localName === "br") return null;
    const icon = iconAround(element);
    if (!icon) continue;
    const box = boxOf(icon);
    const isSmall = Math.max(layout.widthOf(box), layout.heightOf(box)) <= LARGEST_BULLET;
    return isSmall && !linkAround(icon) && isVisible(icon) && isJustBefore(box, line) ? icon : null;
  }
  return null;
}

/** @param {HTMLElement} block */
function addedBulletOf(block) {
  if (withAddedBullet(document).has(block)) {
    const { content } = getComputedStyle(block, "::before");
    if (ADDED_BULLET.test(content)) return content;
  }
  if (layout.display(block) === "list-item" && style(block).listStyleType !== "none") return "marker";
  const { image } = colour.layerOf(block);
  if (!image?.startsWith("url")) return null;
  const { backgroundRepeat, paddingLeft, backgroundSize } = style(block);
  const indent = parseFloat(paddingLeft);
  return backgroundRepeat === "no-repeat" && backgroundSize !== "cover" && indent >= 8 && indent <= FARTHEST_BULLET ? image : null;
}

/** @param {Line} line @param {Line | undefined} before @returns {Bullet | null} */
function bulletOf(line, before) {
  if (inListOrCode(dom.parentOf(line.texts[0]))) return null;
  if (isTyped(line, before)) return { what: "a typed bullet or number", look: "typed" };
  const picture = pictureBefore(line);
  if (picture) return { what: "a picture of a bullet", look: picture.getAttribute("src") ?? picture.outerHTML };
  const added = before?.block !== line.block && !linkAround(line.block) && addedBulletOf(line.block);
  return added ? { what: "a bullet from a style sheet", look: added } : null;
}

rule("fake-list", ({ review }) => {
  /** @type {{line: Line, number: number, bullet: Bullet}[][]} */
  const runs = [];
  let number = 0;
  lines.all().forEach((line, index, all) => {
    if (line.texts.length === 1 && BARE_BULLET.test(line.texts[0].data)) return;
    number++;
    const [bullet, last] = [bulletOf(line, all[index - 1]), runs.at(-1)?.at(-1)];
    if (!bullet || !isVisible(line.texts[0])) return;
    const edge = style(line.block).direction === "rtl" ? "right" : "left";
    const follows =
      last?.bullet.look === bullet.look &&
      startOf(line).top > startOf(last.line).top &&
      ([line.block, line.block.previousElementSibling].includes(last.line.block) ||
        (number === last.number + 1 && Math.abs(startOf(line)[edge] - startOf(last.line)[edge]) < 12));
    if (!follows) runs.push([]);
    runs.at(-1)?.push({ line, number, bullet });
  });
  for (const [first, ...rest] of runs.filter((each) => each.length >= 3))
    review(first.line.block, `${rest.length + 1} lines begin with ${first.bullet.what}, but are not marked as a list.`, { group: null });
  return dom.texts.length;
});

preflight.withoutMarker = (/** @type {string} */ line) => line.replace(MARKER, "");
