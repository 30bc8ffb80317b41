// @ts-check
// Rows and columns that the eye sees and the markup lacks, or has in another order.

const { dom, layout, semantics, colour, lines, rule } = /** @type {Shared} */ (preflight);
const { boxOf, isVisible } = layout;
const { wordsOf, startOf, isBold, sizeOf } = lines;

const BRIEF = 60;
const LARGEST_SIGN = 26;
const inStructure = dom.within(
  "table, pre, nav, a[href], button, label, h1, h2, h3, h4, h5, h6, [role=table], [role=grid], [role=treegrid], [aria-hidden=true]",
);

/** @typedef {{cell: HTMLTableCellElement, first: number, last: number}} Slot */

/** @param {Element} table @returns {Slot[][]} */
const gridOf = (table) => preflight.tables.gridOf(table);
/** @param {Slot} slot */
const hasText = (slot) => preflight.tables.hasText(slot);
/** @param {Slot} slot */
const isBrief = ({ cell }) => dom.collapse(cell.textContent).length < BRIEF;
/** @param {Slot} slot */
const isLink = ({ cell }) => cell.querySelector("a[href]")?.textContent?.trim() === cell.textContent?.trim();
/** Without the rows that only make space or draw a rule, and without the cells that have no text. @param {Element} table */
const filledRowsOf = (table) =>
  gridOf(table)
    .map((row) => row.filter(hasText))
    .filter((row) => row.length);

/** @param {Element} element */
function firstTextIn(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (walker.currentNode.nodeValue?.trim()) break;
  return /** @type {Text} */ (walker.currentNode);
}

/** As a header stands out from the text under it. @param {Text} text @param {Text} plain */
const standsOut = (text, plain) =>
  (isBold(text) && !isBold(plain)) ||
  sizeOf(text) > sizeOf(plain) * 1.15 ||
  colour.hex(colour.behind(dom.parentOf(text))) !== colour.hex(colour.behind(dom.parentOf(plain)));

/** Whether the first row stands out from each of the next two, which stripes do not. @param {Slot[][]} rows */
function hasDrawnHeader([head, ...body]) {
  const plain = body.slice(0, 2).map((row) => firstTextIn(row[row.length - 1].cell));
  return head.length > 1 && head.every((slot) => isBrief(slot) && plain.every((text) => standsOut(firstTextIn(slot.cell), text)));
}

/** Nearly every cell is filled, and the rows are alike. @param {Slot[][]} grid */
function isFullGrid(grid) {
  const cells = grid.flat();
  const width = cells.reduce((widest, { last }) => Math.max(widest, last + 1), 0);
  const area = cells.reduce((sum, { cell, first, last }) => sum + (last - first + 1) * (cell.rowSpan || 1), 0);
  if (grid.length < 3 || width < 2 || area !== width * grid.length) return false;
  // Pages are laid out with merged cells too, and those hold more than a few words.
  if (cells.length < area && (cells.length < area * 0.6 || cells.filter(isBrief).length < cells.length * 0.9)) return false;
  // Old pages draw their headers as pictures of words.
  const pictured = grid[0].filter((slot) => !hasText(slot) && slot.cell.querySelector("img[alt]:not([alt=''])"));
  const pictures = grid.slice(1).flat().every(isBrief) ? pictured.length : 0;
  if (cells.filter(hasText).length + pictures < cells.length * 0.8) return false;
  const isStressed = (/** @type {Slot} */ slot) => hasText(slot) && (isBold(firstTextIn(slot.cell)) || slot.cell.querySelector("b, strong"));
  const hasHeadersAtSide = grid.every(([side, value]) => value && isBrief(side) && isBrief(value) && isStressed(side) && !isStressed(value));
  return width > 2 || hasHeadersAtSide || grid[0].filter(hasText).every(isStressed);
}

/** Short values lie under a row that looks like headers, whatever spacers and titles lie between. @param {Slot[][]} rows */
function hasColumnsOfValues(rows) {
  const from = rows.findIndex((row) => row.length > 1);
  const [head, ...body] = rows.slice(from);
  const records = body.filter((row) => row.length > 1);
  if (from < 0 || records.length < 2 || !hasDrawnHeader([head, ...records])) return false;
  const isHeaded = (/** @type {Slot} */ { first }) => first < head[0].first || head.some((each) => each.first <= first && first <= each.last);
  return records.flat().every(isHeaded) && records.every(([first]) => isBrief(first));
}

/** Its headers are a table of their own, as when they stay put while it scrolls. @param {Element} table @param {Element | undefined} above @param {Slot[][]} rows */
function liesUnderHeaders(table, above, rows) {
  const [head, ...rest] = above ? filledRowsOf(above) : [];
  if (!above || !head || rest.length || head.length < 2 || rows.length < 2 || rows[0].length !== head.length) return false;
  return head.every(({ cell }) => cell.matches("th")) && Math.abs(boxOf(table).top - boxOf(above).bottom) < 12;
}

rule("table-headers-missing", ({ review }) => {
  const all = preflight.tables.all();
  for (const [index, table] of all.entries()) {
    if (table.querySelector(`${preflight.tables.HEADER}, [scope], [headers], table, h1, h2, h3, h4, ul, ol, form, input`)) continue;
    const rows = filledRowsOf(table);
    if (rows.flat().filter(isLink).length > rows.flat().length * 0.6) continue;
    if (!isFullGrid(gridOf(table)) && !hasColumnsOfValues(rows) && !liesUnderHeaders(table, all[index - 1], rows)) continue;
    const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
    review(table, `The table has ${rows.length} rows of ${width} cells and looks like data, but has no header cell.`, { group: null });
  }
  return all.length;
});

/** Headlines fill one row, and their stories the next. @param {Slot[]} row @param {Slot[] | undefined} next */
const headsStories = (row, next) =>
  next?.length === row.length &&
  next.every((slot, index) => slot.first === row[index].first && !isBrief(slot)) &&
  hasDrawnHeader([row, next]);

/** A sentence breaks off in one cell and goes on in the cell below, with other text between. @param {Slot[]} row @param {Slot[] | undefined} next */
const brokenIn = (row, next) =>
  row.slice(0, -1).find((slot) => {
    const below = next?.find(({ first }) => first === slot.first);
    if (!below || isBrief(slot) || !/\p{Ll},?$/u.test(dom.collapse(slot.cell.textContent))) return false;
    return /^\p{Lu}/u.test(dom.collapse(slot.cell.textContent)) && /^\p{Ll}+[ ,].*[.!?]$/u.test(dom.collapse(below.cell.textContent));
  });

/** Each cell holds a column of short lines, level with those in the next. @param {Slot[]} row */
function isStacked(row) {
  if (row.length < 2 || !row.every(({ cell }) => cell.querySelectorAll("br, p, div").length >= 2 && !cell.querySelector("table, li, pre")))
    return false;
  const columns = row.map(({ cell }) => lines.within(cell).filter((line) => isVisible(line.texts[0])));
  const [first] = columns;
  const isLevel = (/** @type {Line} */ line, /** @type {number} */ index) =>
    wordsOf(line).length < BRIEF && Math.abs(startOf(line).top - startOf(first[index]).top) < 6;
  if (first.length < 3 || !columns.every((column) => column.length === first.length && column.every(isLevel))) return false;
  // Addresses and menus also stand side by side, and have no column of figures.
  return columns.some((column) => column.slice(1).every((line) => /\d/.test(wordsOf(line)) && wordsOf(line).length < 24));
}

rule("table-order", ({ review }) => {
  const all = dom.query("table").filter(semantics.isExposed);
  for (const table of all) {
    const rows = filledRowsOf(table);
    const stacked = rows.find(isStacked);
    const loose = preflight.tables.isHeaded(table) ? [] : rows;
    const headlines = loose.find((row, index) => headsStories(row, rows[index + 1]));
    const broken = loose.map((row, index) => brokenIn(row, rows[index + 1])).find(Boolean);
    if (stacked)
      review(stacked[0].cell, "Line breaks make rows inside the cells, so a screen reader reads one whole column and then the next.");
    else if (headlines)
      review(headlines[0].cell, "Headlines share a row and their texts lie in the next, so a screen reader reads each apart from its text.", {
        group: "headlines",
      });
    else if (broken)
      review(broken.cell, "The sentence seems to go on in the cell below, but a screen reader reads the cell beside it first.", {
        group: "broken",
      });
  }
  return all.length;
});

/** The colour of a cell that says nothing, or of a dot in it. @param {Slot} slot */
function silentColourOf(slot) {
  const { cell } = slot;
  if (hasText(slot) || cell.matches("[title], [aria-label]") || cell.querySelector("img, svg, input, button, a, [title], [aria-label], [role]"))
    return null;
  const painter = [cell, ...cell.querySelectorAll("*")].findLast((each) => colour.layerOf(each).colour[3] > 0.5);
  if (!painter || !layout.exceeds(boxOf(painter), 7) || !isVisible(painter)) return null;
  const channels = colour.layerOf(painter).colour.slice(0, 3);
  return Math.max(...channels) - Math.min(...channels) > 30 ? String(channels) : null;
}

rule("cell-colour-only", ({ review }) => {
  const all = preflight.tables.all();
  for (const table of all) {
    const [head = [], ...body] = gridOf(table);
    if (head.filter(hasText).length < 2 || table.querySelector("table")) continue;
    const cells = body.filter((row) => row.some(hasText)).flat();
    const silent = cells.filter((slot) => !hasText(slot) && head.some((each) => each.first === slot.first && hasText(each)));
    const coloured = silent.filter(silentColourOf);
    if (coloured.length > 1 && new Set(silent.map(silentColourOf)).size > 1)
      review(coloured[0].cell, `${coloured.length} cells hold nothing but a colour. Check that words or a symbol say what it means.`, {
        group: null,
      });
  }
  return all.length;
});

/** A tick or a cross that has no words, in a cell that has none either. @param {Slot} slot */
function silentSignIn(slot) {
  const { cell } = slot;
  const sign = !hasText(slot) && cell.querySelector("img, svg, i[class], span[class]");
  const named = "[title], [aria-label], [aria-labelledby], img:not([alt=''])";
  if (!sign || cell.matches(`th, ${named}`) || cell.querySelector(`a, button, input, [role=button], ${named}`)) return null;
  const isDrawn = sign.matches("img, svg") || /^"[^"]/.test(getComputedStyle(sign, "::before").content);
  return isDrawn && isVisible(sign) && !layout.exceeds(boxOf(sign), LARGEST_SIGN) ? sign : null;
}

rule("cell-picture-only", ({ review }) => {
  const headed = preflight.tables.all().filter(preflight.tables.isHeaded);
  for (const table of headed) {
    const [head = [], ...body] = gridOf(table);
    const columns = new Set(head.filter(hasText).map(({ first }) => first));
    const signs = body.flat().flatMap((slot) => (columns.has(slot.first) && silentSignIn(slot)) || []);
    for (const sign of signs) review(sign, "A small picture is all that the cell holds, and it has no alt text, so the cell is read as blank.");
  }
  return headed.length;
});

/** The brief lines, from a given one on, that stand side by side. @param {Line[]} all @param {number} from */
function rowAt(all, from) {
  /** @type {Line[]} */
  const row = [];
  for (let index = from; index < all.length; index++) {
    const [line, last] = [all[index], row.at(-1)];
    if (!isVisible(line.texts[0]) || line.block.closest("table") || wordsOf(line).length >= BRIEF) break;
    if (last && Math.abs(layout.centreOf(startOf(line))[1] - layout.centreOf(startOf(last))[1]) > 8) break;
    row.push(line);
  }
  return row;
}

/** @param {Line} line @param {Line} above */
function liesUnder(line, above) {
  const [a, b] = [startOf(above), startOf(line)];
  const edges = [a.left - b.left, a.right - b.right, (a.left + a.right - b.left - b.right) / 2, boxOf(above.block).left - boxOf(line.block).left];
  return b.top > a.top && edges.some((offset) => Math.abs(offset) < 4);
}

rule("fake-table", ({ review }) => {
  const all = lines.all();
  const mayHead = (/** @type {Line} */ line) => !inStructure(line.block) && line.texts.length < 3 && isBold(line.texts[0]);
  for (let index = 0; index < all.length - 5; index++) {
    if (!mayHead(all[index]) || !mayHead(all[index + 1])) continue;
    const head = rowAt(all, index);
    if (head.length < 2 || !head.every((line) => mayHead(line) && /\p{L}/u.test(wordsOf(line)))) continue;
    /** @type {Line[][]} */
    const body = [];
    for (;;) {
      const row = rowAt(all, index + head.length * (body.length + 1));
      if (row.length !== head.length || !row.every((line, column) => liesUnder(line, head[column]))) break;
      body.push(row);
    }
    const hasFigures = head.some((_, column) => body.every((row) => /\d/.test(wordsOf(row[column]))));
    if (body.length < 2 || body[0].every(mayHead) || !(hasFigures || head.length > 2)) continue;
    const grid = dom.nearest(head[0].block, (box) => dom.holds(box, body[0][0].block)) ?? head[0].block;
    review(grid, `Boxes draw a table of ${body.length + 1} rows and ${head.length} columns, which a screen reader reads as loose words.`, {
      shown: preflight.ref(head[0].block),
      group: null,
    });
    index += head.length * (body.length + 1) - 1;
  }
  return dom.texts.length;
});
