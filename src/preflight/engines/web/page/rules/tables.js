// @ts-check
// Tables whose shape a screen reader cannot follow.

const { dom, layout, semantics, rule } = /** @type {Shared} */ (preflight);

/** @typedef {{cell: HTMLTableCellElement, first: number, last: number}} Slot */

const tables = dom.memo(() =>
  dom.query("table:not([role]), table[role=table]").filter((table) => semantics.isExposed(table) && table.rows.length),
);
/** @param {Element} table @returns {Slot[][]} */
const gridOf = (table) => preflight.tables.gridOf(table).filter((/** @type {Slot[]} */ row) => row.length);
/** @param {Slot} slot */
const isHeader = ({ cell }) => cell.localName === "th";
/** @param {Slot} slot */
const isFilled = ({ cell }) =>
  /\S/.test(cell.textContent ?? "") || Boolean(cell.ariaLabel || cell.querySelector("img, svg, input"));
/** Pages are also laid out with tables, and those of links to the next page often have a `th`. @param {HTMLTableElement} table */
const isLayout = (table) =>
  /navigation|layout/i.test(table.getAttribute("summary") ?? "") || preflight.tables.laysOutPage(table);
const dataTables = dom.memo(() =>
  tables(document).filter(
    (table) => table.querySelector("th") && !isLayout(table) && gridOf(table).flat().some(isHeader),
  ),
);

/** @param {string} name @param {(table: HTMLTableElement, grid: Slot[][], review: Reporter) => void} judge */
const tableRule = (name, judge) =>
  rule(name, ({ review }) => {
    for (const table of dataTables(document)) judge(table, gridOf(table), review);
    return dataTables(document).length;
  });

tableRule("table-scope", (table, grid, review) => {
  if (table.querySelector("th[scope], [headers], [role=rowheader]")) return;
  const isHeaderRow = (/** @type {Slot[]} */ row) =>
    row.some(isHeader) && row.every((slot) => isHeader(slot) || !isFilled(slot));
  const [heads, body] = [
    grid.filter((row) => row.length > 1 && isHeaderRow(row)),
    grid.filter((row) => !isHeaderRow(row)),
  ];
  if (!heads.length || !body.length) return;
  if (heads.length > 1 && heads.flat().some(({ first, last }) => last > first))
    review(table, "The table has several levels of headers, and no `scope` or `headers` says which cells each heads.");
  else if (body.some((row) => row.some(isHeader)))
    review(table, "The table has headers for both columns and rows, and no `scope` says which is which.");
  else if (heads.length > 1 && new Set(heads.map((row) => row[0].cell.parentElement?.textContent)).size > 1)
    review(table, "The table has several rows of headers, and no `scope` or `headers` says which cells each heads.");
});

tableRule("table-ragged", (table, grid, review) => {
  if (table.querySelector("[aria-colindex]")) return;
  /** @type {number[]} */
  const widths = [];
  grid.forEach((row, number) => {
    for (const { cell, first, last } of row) {
      const end = Math.min(cell.rowSpan === 0 ? Infinity : number + (cell.rowSpan ?? 1), grid.length);
      for (let below = number; below < end; below++) widths[below] = (widths[below] ?? 0) + last - first + 1;
    }
  });
  // One cell across the table is a title or a note, however many columns it claims.
  const counted = widths.filter((_, number) => grid[number].length > 1 || grid[number][0].cell.colSpan === 1);
  const sizes = [...new Set(counted)].sort((a, b) => a - b);
  if (sizes.length > 1)
    review(
      table,
      `The rows have from ${sizes[0]} to ${sizes.at(-1)} columns. Check that each cell lies under its header.`,
    );
});

tableRule("table-nested", (table, _, review) => {
  const inner = [...table.querySelectorAll("table:not([role=presentation], [role=none])")].find(semantics.isExposed);
  if (inner) review(inner, "The table lies in a cell of a data table, so a screen reader loses the outer headers.");
});

tableRule("table-only-headers", (table, grid, review) => {
  if (grid.length > 1 && grid.flat().every(isHeader) && grid.flat().length > 3)
    review(table, "Every cell of the table is a header, so none has data to head.");
});

tableRule("table-header-blank", (_, [head, ...body], review) => {
  if (!head.every((slot) => isHeader(slot) || !isFilled(slot))) return;
  for (const slot of head.filter((each) => !isFilled(each))) {
    const below = body.flatMap((row) => row.filter(({ first }) => first === slot.first));
    // The corner above the rows' headers needs no words.
    if (below.some(isHeader) || (slot.first === 0 && !isHeader(slot))) continue;
    if (below.some(({ cell }) => /[\p{L}\p{N}]/u.test(cell.textContent ?? "") && !cell.querySelector("a, button")))
      review(slot.cell, "The column holds data, but its header is empty.");
  }
});

tableRule("table-caption", (table, grid, review) => {
  const isNamed =
    table.caption?.textContent?.trim() ||
    table.matches("[aria-label], [aria-labelledby]") ||
    table.closest("figure")?.querySelector("figcaption");
  if (grid.length > 1 && !isNamed) review(table, "The table has no caption, so a list of tables cannot name it.");
});

/** Where words start after a gap of several spaces. @param {string} line */
const columnsOf = (line) =>
  [...line.matchAll(/(?<=\S)(?:[ \u00a0]{3,}|\t+)(?=\S)/g)].map((gap) =>
    gap[0][0] === "\t" ? -1 : gap.index + gap[0].length,
  );

rule("text-table", ({ review }) => {
  const spaced = dom.texts.filter(
    (text) => text.data.includes("\u00a0\u00a0\u00a0") && !semantics.inCode(dom.parentOf(text)),
  );
  const plain = dom.query(
    "pre:not([class], :has(*), [class*=highlight] *, [class*=code] *, [class*=listing] *, code *)",
  );
  const tabs = dom.query("span[style*=mso-tab-count], span[style*=mso-spacerun], span.Apple-tab-span");
  const blocks = [...new Set([...plain, ...[...spaced.map(dom.parentOf), ...tabs].map(layout.blockOf)])].filter(layout.isVisible);
  // Word makes a paragraph of each row.
  /** @type {HTMLElement[][]} */
  const runs = [];
  for (const block of blocks.sort((a, b) => dom.positionOf(a) - dom.positionOf(b))) {
    if (block.matches("p, div") && block.previousElementSibling === runs.at(-1)?.at(-1)) runs.at(-1)?.push(block);
    else runs.push([block]);
  }
  for (const run of runs) {
    const [[block], text] = [run, run.map((each) => each.innerText).join("\n")];
    if (/[{};=<>#\\_]|--\w|\(\)/.test(text)) continue;
    const rows = text
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => columnsOf(block.localName === "pre" ? line : preflight.withoutMarker(line)));
    const gapped = rows.filter((row) => row.length);
    const linesUp =
      block.localName !== "pre" || gapped.every((row) => row.some((column) => gapped[0].includes(column)));
    if (gapped.length >= 3 && gapped.length >= rows.length * 0.6 && linesUp)
      review(block, "Spaces lay the text out in columns, which a screen reader reads straight across.");
  }
  return dom.texts.length;
});
