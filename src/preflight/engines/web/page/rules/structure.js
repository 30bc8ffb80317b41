// Headings, tables and lists as the markup has them.

const { dom, layout, semantics } = preflight;
const { isVisible } = layout;

/** Headings with their levels, and frames with none, in order. */
preflight.headings = () =>
  dom
    .query(`${semantics.HEADING}, iframe, frame`)
    .filter(semantics.isExposed)
    .map((element) => {
      const level = parseInt(element.ariaLevel) > 0 ? parseInt(element.ariaLevel) : Number(element.localName[1]) || 2;
      return [preflight.ref(element), element.matches("iframe, frame") ? null : level];
    });

const HEADER = "th:not([role]), [role=columnheader], [role=rowheader]";
const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const TABLE = "table:not([role]), [role=table], [role=grid], [role=treegrid]";
const tableAround = dom.within(`table, ${TABLE}`);

/** The rows of each table, and in each the cells with the first and last column that they span. */
const gridOf = dom.memo((table) => {
  const taken = [];
  const rows = [...table.querySelectorAll("tr, [role=row]")].filter(
    (row) => tableAround(row) === table && layout.isRendered(row),
  );
  return rows.map((row, number) => {
    let column = 0;
    return [...row.querySelectorAll(CELL)]
      .filter((cell) => tableAround(cell) === table)
      .map((cell) => {
        while (taken[column] > number) column++;
        const [across, down] = [
          cell.colSpan ?? (Number(cell.ariaColSpan) || 1),
          cell.rowSpan ?? (Number(cell.ariaRowSpan) || 1),
        ];
        const first = column;
        for (; column < first + Math.min(across, 1000); column++) taken[column] = down ? number + down : Infinity;
        return { cell, first, last: column - 1 };
      });
  });
});

const tables = () => dom.query(TABLE).filter(semantics.isExposed);
const hasText = ({ cell }) => /\S/.test(cell.textContent);

const ownHeadersOf = (table) => [...table.querySelectorAll(HEADER)].filter((cell) => tableAround(cell) === table);

/** It holds the page's main parts, or its only header is a banner over other tables. */
function laysOutPage(table) {
  if (table.querySelector("main, nav, h1")) return true;
  const headers = table.querySelector("table, form") ? ownHeadersOf(table) : [];
  return headers.length === 1 && headers[0].colSpan > 1;
}

/** Its headers say what each cell is. In other tables, a cell is only a box. */
const isHeaded = dom.memo(
  (table) => !table.matches("[role=presentation], [role=none]") && ownHeadersOf(table).length > 0 && !laysOutPage(table),
);
const isInHeadedTable = (element) => Boolean(tableAround(element) && isHeaded(tableAround(element)));

preflight.rule("table-header-unused", ({ fail, review }) => {
  const headed = tables().filter((table) => table.querySelector(HEADER) && !table.querySelector("[aria-colindex]"));
  for (const table of headed) {
    const [head, ...body] = gridOf(table);
    const isColumnHeader = ({ cell }) => cell.matches(HEADER) && cell.scope !== "row";
    const cells = body.flat();
    if (!cells.length || !head.every((each) => isColumnHeader(each) || !hasText(each))) continue;
    const named = new Set(cells.flatMap(({ cell }) => dom.referredBy(cell, "headers")));
    // A cell that names its headers takes none from its column.
    const unnamed = cells.filter(({ cell }) => !cell.hasAttribute("headers"));
    for (const { cell, first, last } of head.filter(hasText)) {
      const isUsed = named.has(cell) || unnamed.some((other) => other.first <= last && other.last >= first);
      if (isUsed || !isVisible(cell) || !semantics.isExposed(cell)) continue;
      // One wide cell is often a note that the table is empty.
      (cells.length === 1 && cells[0].last > 0 ? review : fail)(cell, "No cell has this header.");
    }
  }
  return headed.length;
});

preflight.rule("layout-table", ({ review }) => {
  const all = dom.query("table").filter(semantics.isExposed);
  for (const table of all) {
    const hasDataMarkup =
      table.caption ||
      table.getAttribute("summary") ||
      [...table.querySelectorAll("th")].some((cell) => tableAround(cell) === table);
    if (!hasDataMarkup) continue;
    if (/^(none|presentation)$/.test(semantics.explicitRole(table)))
      review(table, "The table is marked as layout, yet has header cells, a caption or a summary.");
    else if (laysOutPage(table))
      review(table, "The table seems to lay out the page, yet has header cells, a caption or a summary.");
  }
  return all.length;
});

preflight.rule("aria-list-content", ({ fail }) => {
  const lists = dom.query("[role=list]:not(ul, ol, [aria-busy=true])").filter(semantics.isExposed);
  // What has a role of its own is left to the rule about a role's children.
  const holdsStray = (parent) =>
    dom.childrenOf(parent).some((child) => {
      if (child.nodeType === Node.TEXT_NODE) return /[\p{L}\p{N}]/u.test(child.data);
      return (
        child.matches?.(":is(div, span, p):not([role], [aria-live])") && semantics.isExposed(child) && holdsStray(child)
      );
    });
  for (const list of lists.filter((each) => each.querySelector("[role=listitem]") && holdsStray(each)))
    fail(list, "The list holds text that is in none of its items.");
  return lists.length;
});

preflight.tables = { HEADER, all: tables, gridOf, hasText, laysOutPage, isHeaded, isInHeadedTable };
