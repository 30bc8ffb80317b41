"""Tables: their shape, their headers, and those that are drawn but not tagged."""

from collections.abc import Iterator
from itertools import islice, pairwise

from preflight.engines.common.wording import counted
from preflight.engines.pdf.geometry import holds_centre, shared_width
from preflight.engines.pdf.layout.blocks import blocks_by_page
from preflight.engines.pdf.layout.grid import Cell, Grid, grids
from preflight.engines.pdf.layout.lines import is_bold, style_of
from preflight.engines.pdf.layout.rows import Row, drawn_rows
from preflight.engines.pdf.model import Document, Run
from preflight.engines.pdf.objects import as_name, as_text
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, has_role, has_text, rule

_EDITOR = "with the Reading Order tool, select the table, open the Table Editor, and in Table Cell Properties "
_MARK_HEADERS = fix(
    "Tag header cells as TH, each with a Scope of Row or Column.",
    _EDITOR + "choose Header Cell and its Scope.",
    "mark the header row and column (Word: Table Design > Header Row and First Column), and export again.",
)
_has_tables = has_role("Table")


@rule(
    "table-regular",
    "Table rows differ in their number of columns",
    "major",
    cite("", "7.2", "8.2.5.26", "09-004"),
    fix(
        "Give merged cells their RowSpan and ColSpan, and tag empty cells too.",
        _EDITOR + "set Row Span and Column Span.",
        "avoid split and merged cells, or divide the table into simple ones, and export again.",
    ),
    applies=_has_tables,
    needs_tags=True,
)
def table_regular(document: Document) -> Iterator[Fault]:
    """Where rows differ in length, a screen reader gives cells the wrong column and header."""
    for grid in grids(document):
        if cell := grid.overlapping:
            yield Fault(f"A cell in row {cell.row + 1} overlaps one that spans from above.", grid.table)
        elif cell := grid.overhanging:
            yield Fault(f"A cell in row {cell.row + 1} spans past the table's last row.", grid.table)
        elif not grid.is_regular:
            row, width = next((row, width) for row, width in enumerate(grid.widths, 1) if width != grid.widths[0])
            yield Fault(f"Row {row} has {counted(width, 'column')}, but row 1 has {grid.widths[0]}.", grid.table)
        elif cell := grid.crossing:
            message = f"A cell in row {cell.row + 1} spans out of its row group."
            yield Fault(message, grid.table, cites={"pdfua1": "", "matterhorn": ""}, severity="minor")


def _scope(cell: Cell) -> str | None:
    return as_name(cell.element.attribute("Table", "/Scope"))


def _unconnected(grid: Grid) -> Iterator[tuple[Cell, bool, bool]]:
    """Each data cell whose Headers lead nowhere; whether it has any; whether its place implies a header."""
    cells = grid.cells
    if all(_scope(cell) for cell in cells if cell.is_header):
        return
    identifiers = {cell.element.node.text("/ID") for cell in cells if cell.is_header} - {None}
    headed_rows: set[int] = set()
    headed_columns: set[int] = set()
    for cell in cells:
        rows = range(cell.row, min(cell.row + cell.row_span, len(grid.rows)))
        columns = range(cell.column, cell.column + cell.column_span)
        if cell.is_header:
            implied = "Column" if cell.column and not cell.row else "Row" if cell.row and not cell.column else "Both"
            scope = implied if _scope(cell) is None else _scope(cell)
            headed_rows.update(rows if scope in ("Row", "Both") else ())
            headed_columns.update(columns if scope in ("Column", "Both") else ())
        elif cell.row or cell.column:
            store = cell.element.node.store
            named = [as_text(store.resolve(v)) for v in store.listed(cell.element.attribute("Table", "/Headers"))]
            if not named or not identifiers.issuperset(named):
                yield cell, bool(named), not (headed_rows.isdisjoint(rows) and headed_columns.isdisjoint(columns))


@rule(
    "table-scope",
    "Table cells are not tied to their headers",
    "major",
    cite("1.3.1", "7.5", "8.2.5.26", "15-003"),
    _MARK_HEADERS,
    applies=_has_tables,
    needs_tags=True,
)
def table_scope(document: Document) -> Iterator[Fault]:
    """Every TH has a Scope, or every TD names its headers. PDF/UA-2 and screen readers also go by position."""
    for grid in grids(document):
        if not (loose := list(_unconnected(grid))):
            continue
        dangling = any(named for _, named, _ in loose)
        problem = "name header IDs that the table lacks" if dangling else "do not name their headers"
        message = f"Some header cells have no Scope, and {counted(len(loose), 'data cell')} {problem}."
        if all(implied for _, _, implied in loose):
            cites = {"wcag": "", "pdfua2": ""}
            yield Fault(message, grid.table, cites=cites, severity="minor", review=not grid.is_regular)
        else:
            yield Fault(message, grid.table, cites=None if dangling else {"wcag": ""}, review=not grid.is_regular)


def _inked(document: Document, cell: Cell) -> list[Run]:
    return [run for run in islice(document.structure.runs_of(cell.element), 8) if run.text.strip()]


def _stands_out(document: Document, cells: list[Cell], others: list[Cell]) -> bool:
    """Whether the cells are all bold, or all in a colour, where the others mostly are not."""
    filled = [runs for cell in cells if (runs := _inked(document, cell))]
    if len(filled) < 2:
        return False
    if not (bold := all(is_bold(run) for runs in filled for run in runs)) and len({style_of(r[0]) for r in filled}) > 1:
        return False
    rest = [runs[0] for cell in others[:60] if (runs := _inked(document, cell))]
    colour = filled[0][0].ink.fill
    if bold and sum(map(is_bold, rest)) < 0.4 * len(rest):
        return True
    return bool(rest) and cells[0].row == cells[-1].row and all(run.ink.fill != colour for run in rest)


def _header_faults(document: Document, grid: Grid) -> Iterator[Fault]:
    cells, top = grid.cells, grid.rows[0]
    side = [row[0] for row in grid.rows[1:] if len(row) > 1 and not row[0].column]
    inner = [cell for cell in cells if cell.row and cell.column]
    as_headings = [
        cell for cell in (*top, *side) if not cell.is_header and any(tag.is_heading for tag in cell.element.members)
    ]
    if len(as_headings) >= min(2, len(top)):
        yield Fault(
            "The table's header cells are tagged as headings in TD, not as TH.",
            grid.table,
            "headings",
            condition("15-002"),
        )
    elif any(tag.is_heading for row in grid.table.members[:2] for tag in row.members if row.role != "Caption"):
        yield Fault(
            "The table's row has heading tags in place of TH cells.", grid.table, "headings", condition("15-002")
        )
    elif not any(cell.is_header for cell in cells):
        size = f"{counted(len(grid.rows), 'row')} and {counted(max(grid.widths), 'column')}"
        if _stands_out(document, top, inner):
            yield Fault(
                "The first row looks like a header, but its cells are TD.", grid.table, "top", condition("15-002")
            )
        else:
            message = f"The table has {size}, but no TH. If it only lays out the page, it should not be a table."
            yield Fault(message, grid.table, "top", condition("15-002 15-004"))
    else:
        data = [cell for cell in top if not cell.is_header and _inked(document, cell)]
        if [cell for cell in data if cell.column] and _stands_out(document, top, inner):
            yield Fault("The first row looks like a header, but has TD cells.", grid.table, "top", condition("15-002"))
        if not any(cell.is_header for cell in side) and _stands_out(document, side, inner):
            yield Fault(
                "The first column looks like row headers, but its cells are TD.",
                grid.table,
                "side",
                condition("15-001"),
            )


@rule(
    "table-headers",
    "Table headers are not tagged as headers",
    "major",
    cite("1.3.1", "7.5", "", "15-001 15-002 15-004"),
    _MARK_HEADERS,
    applies=_has_tables,
    needs_tags=True,
    assisted=True,
)
def table_headers(document: Document) -> Iterator[Fault]:
    """Finds tables with no TH, and first rows or columns that look like headers but are tagged as data or headings."""
    for grid in grids(document):
        if len(grid.rows) > 1 and max(grid.widths) > 1:
            yield from _header_faults(document, grid)


def _lines_up(upper: Row, lower: Row) -> bool:
    """Whether each cell of the shorter row stands under a cell of its own."""
    few, many = sorted((upper, lower), key=lambda row: len(row.boxes))
    if len(few.boxes) < max(2, len(many.boxes) / 2) or not -2 < lower.top - upper.bottom < 4 * lower.size:
        return False
    partners = [[at for at, box in enumerate(many.boxes) if shared_width(own, box) > -lower.size] for own in few.boxes]
    return all(partners) and len({found[0] for found in partners}) >= max(2, len(few.boxes) - 1)


@rule(
    "table-untagged",
    "Table is not tagged as a table",
    "major",
    cite("1.3.1", "7.1", "", "01-006"),
    fix(
        "Tag it as a Table, with TR, TH and TD.",
        "with the Reading Order tool, draw a box around it and choose Table, then check it in the Table Editor.",
        "build it with Insert > Table in place of tabs, spaces or text boxes, and export again.",
    ),
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def table_untagged(document: Document) -> Iterator[Fault]:
    """Finds text that is read row by row and lines up in columns, outside any table."""
    for page, page_blocks in blocks_by_page(document).items():
        # A listing lines up in columns too, but a cell may well hold a word of code.
        words = (
            block for block in page_blocks if not block.is_code or (len(block.lines) == 1 and len(block.text) < 40)
        )
        rows = drawn_rows([block for block in words if block.context <= {"aside", "heading"}])
        stacks: list[list[Row]] = []
        for upper, lower in pairwise(rows):
            if _lines_up(upper, lower):
                if not stacks or stacks[-1][-1] is not upper:
                    stacks.append([upper])
                stacks[-1].append(lower)
        for stack in stacks:
            columns = max(len(row.boxes) for row in stack)
            area = (0, stack[0].top, page.width, stack[-1].bottom)
            is_form = any(a.subtype == "Widget" and holds_centre(area, a.box) for a in page.annotations)
            if len(stack) * columns >= 6 and not is_form:
                message = f"Text lines up in {len(stack)} rows of {columns} columns, but is not tagged as a table."
                yield Fault(message, [run for row in stack for run in row.runs])
