// @ts-check
// Lists that the eye sees and the markup lacks, whatever draws their bullets.

const { dom, layout, colour, lines, sheets, rule } = /** @type {Shared} */ (preflight);
const { style, boxOf, isVisible } = layout;
const { startOf } = lines;

const BULLETS = "*•·–▪◦‣●○■□➢➤►▸→»✓✔\uf0a7\uf0b7\uf0d8\uf0fc-";
const COUNTER = String.raw`\(?(?:\d{1,2}|[ivx]{1,4}|[IVX]{1,4})[.)]|\(?[a-z]\)|[a-h]\.`;
const MARKER = new RegExp(`^\\s*(?:[${BULLETS}]|${COUNTER})\\s+(?=\\S)`);
const BARE_BULLET = new RegExp(`^\\s*(?:[${BULLETS}]|${COUNTER})\\s*$`);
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
  const isBare = before?.texts.length === 1 && BARE_BULLET.test(before.texts[0].data);
  return isBare && isJustBefore(startOf(before), line) && !preflight.tables.isInHeadedTable(line.block);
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

/** How many short lines follow one that announces them with a colon. An address has numbers. @param {Line[]} all @param {number} index */
function itemsAnnouncedBy(all, index) {
  const { block, texts } = all[index];
  if (all[index + 3]?.block !== block || !/:\s*$/.test(texts[texts.length - 1].data) || inListOrCode(block)) return 0;
  let count = 0;
  for (let line; (line = all[index + count + 1])?.block === block; count++) {
    const words = lines.wordsOf(line);
    if (/[\d@=]/.test(words) || bulletOf(line, all[index + count])) return 0;
    if (!/^\p{L}.{0,39}$/u.test(words) || /[.,:!?]$/.test(words) || !isVisible(line.texts[0])) break;
  }
  return count;
}

rule("fake-list", ({ review }) => {
  /** @type {{line: Line, number: number, bullet: Bullet}[][]} */
  const runs = [];
  const reported = new Set();
  /** A layout cell may hold several lists among other text, each known by a line break in it. @param {Line[]} items @param {string} what */
  const report = (items, what) => {
    const [{ block }, second] = items;
    const br = [...lines.emptyBefore(second.texts[0], block)].find((each) => second.block === block && each.localName === "br");
    const isPart = br && lines.within(block).length > items.length + 1;
    const details = isPart ? { shown: preflight.ref(br), quote: items.map(lines.wordsOf).join(" ").slice(0, 400) } : {};
    review(reported.has(block) && br ? br : block, `${items.length} lines ${what}, but are not marked as a list.`, { ...details, group: null });
    reported.add(block);
  };
  let number = 0;
  lines.all().forEach((line, index, all) => {
    if (line.texts.length === 1 && BARE_BULLET.test(line.texts[0].data)) return;
    number++;
    const announced = itemsAnnouncedBy(all, index);
    if (announced >= 3)
      report(all.slice(index + 1, index + 1 + announced), "follow a colon, one under another");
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
  for (const run of runs.filter((each) => each.length >= 3))
    report(run.map(({ line }) => line), `begin with ${run[0].bullet.what}`);
  return dom.texts.length;
});

preflight.withoutMarker = (/** @type {string} */ line) => line.replace(MARKER, "");
