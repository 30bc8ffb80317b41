"""Tables: their headers, their shape, and their use for layout."""

from collections.abc import Iterator

from preflight.engines.common.wording import collapse, counted
from preflight.engines.docx.model import Document, Table
from preflight.engines.docx.rules.base import Fault, repair, rule
from preflight.engines.ooxml.rules.base import Settings, once
from preflight.engines.ooxml.rules.tables import SAMPLE_ROWS, Grid, grid_of, header_message

_MARK_HEADER = repair(
    "Mark the first row as the header row.",
    "Click in the first row. Tick Table Design > Header Row, then choose Table Layout > Repeat Header Rows.",
    "Choose Table > Properties > Text Flow and tick Repeat heading.",
    "Right-click the first row and choose Pin header up to this row.",
)


@once
def unmarked(document: Document) -> list[tuple[Table, Grid]]:
    return [
        (table, grid_of([row.cells for row in table.rows[:SAMPLE_ROWS]], bordered=table.bordered))
        for table in document.tables
        if not table.rows[0].is_header
    ]


@once
def _layout_tables(document: Document) -> set[Table]:
    return {table for table, grid in unmarked(document) if not grid.holds_data}


def _data_tables(document: Document) -> list[Table]:
    return [table for table in document.tables if table not in _layout_tables(document)]


def _tables(document: Document) -> list[Table]:
    return document.tables


def _fault(table: Table, message: str, *, certain: bool = False) -> Fault:
    """A table is known by its first row with text, which survives added rows. Its last row survives a new header."""
    rows = ([collapse(cell.text) for cell in row.cells] for row in table.rows)
    words = " | ".join(next(([text for text in row if text] for row in rows if any(row)), []))
    seen = ([collapse(cell.seen) for cell in row.cells] for row in table.rows)
    quoted = " | ".join(filter(None, next(filter(any, seen), [])))
    last = " | ".join(collapse(cell.text) for row in table.rows[-1:] for cell in row.cells if cell.text.strip())
    return Fault(
        message,
        words,
        table.first,
        certain,
        table.title or f"Table {table.number}",
        quoted,
        subject=table,
        nameless=not words,
        anchors=(f"last row {last}",) if last else (),
    )


def _size(table: Table) -> str:
    return f"{counted(len(table.rows), 'row')}, {counted(max(len(row.cells) for row in table.rows), 'column')}"


@rule("table-header", "Data table has no header row", "major", "automated", "1.3.1", _MARK_HEADER, applies=_tables)
def table_header(document: Document, settings: Settings) -> Iterator[Fault]:
    """Fails a table whose first row plainly labels its columns but is neither repeated nor styled as a header. Other
    grids with no header row are left to a person."""
    for table, grid in unmarked(document):
        if grid.holds_data and not table.first_row_styled:
            yield _fault(table, header_message(_size(table), grid), certain=grid.needs_header)


@rule(
    "table-header-repeat",
    "Header row is styled but not marked",
    "minor",
    "assisted",
    "1.3.1",
    _MARK_HEADER,
    applies=_tables,
)
def table_header_repeat(document: Document, settings: Settings) -> Iterator[Fault]:
    """Header Row is ticked on every new table. Only Repeat Header Rows reaches every screen reader and export."""
    for table, grid in unmarked(document):
        if table.first_row_styled and grid.holds_data:
            yield _fault(table, f"The table ({_size(table)}) styles its first row as a header but does not repeat it.")


@rule(
    "table-complex",
    "Data table has merged, split or nested cells",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Make it a plain grid, or divide it into simple tables.",
        "Select each merged cell and choose Table Layout > Split Cells. Move nested tables out.",
        "Select each merged cell and choose Table > Split Cells. Move nested tables out.",
        "Right-click each merged cell and choose Unmerge cells. Move nested tables out.",
    ),
    applies=_tables,
)
def table_complex(document: Document, settings: Settings) -> Iterator[Fault]:
    """Screen readers find a cell's headers by counting cells, so an irregular grid gives them the wrong ones."""
    layout = _layout_tables(document)
    some_nest = any(table.nested for table in document.tables)
    for table in document.tables:
        cells = [cell for row in table.rows for cell in row.cells]
        causes = []
        # Rows that all span the grid alike are regular, whatever the grid says.
        uneven = len({tuple([cell.span for cell in row.cells]) for row in table.rows}) > 1
        if table not in layout and (uneven or any(cell.continues for cell in cells)):
            causes.append("has merged or split cells")
        if some_nest and any(isinstance(block, Table) for cell in cells for block in cell.blocks):
            causes.append("holds another table")
        if causes:
            yield _fault(table, f"The table {' and '.join(causes)}, so cells may be read with the wrong headers.")


@rule(
    "table-blank-cells",
    "Blank rows or columns are used as spacing",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Delete the blank rows and columns, and use cell margins for space.",
        "Choose Table Layout > Delete, then set Table Layout > Cell Margins.",
        "Choose Table > Delete, then set Table > Properties > Borders > Padding.",
        "Right-click and choose Delete row or Delete column, then set Table properties > Cell > Cell padding.",
    ),
    applies=_tables,
)
def table_blank_cells(document: Document, settings: Settings) -> Iterator[Fault]:
    """A blank row or column sounds like the end of the table."""
    for table in _data_tables(document):
        rows = sum(all(cell.blank for cell in row.cells) for row in table.rows)
        width = len(table.rows[0].cells)
        regular = [row for row in table.rows if len(row.cells) == width]
        columns = sum(all(row.cells[i].blank for row in regular) for i in range(width)) if len(regular) > 1 else 0
        if rows or columns:
            found = [
                counted(number, f"blank {noun}") for number, noun in ((rows, "row"), (columns, "column")) if number
            ]
            yield _fault(table, f"The table has {' and '.join(found)}.")


@rule(
    "layout-table",
    "Layout or floating table may read out of order",
    "minor",
    "assisted",
    "1.3.2",
    repair(
        "Check that it makes sense read row by row, or lay the text out without a table.",
        "Choose Table Layout > Convert to Text, or set Table Layout > Properties > Text wrapping to None.",
        "Choose Table > Convert > Table to Text.",
        "Move the text out of the table, or set Table properties > Table > Style to Inline.",
    ),
    applies=_tables,
)
def layout_table(document: Document, settings: Settings) -> Iterator[Fault]:
    """A table with no sign of holding data is read cell by cell, and a floating one at its anchor."""
    layout = _layout_tables(document)
    for table in document.tables:
        if table.story.kind != "body":
            continue
        if table.floating:
            yield _fault(table, "The table floats, so it may be read at another place than it is seen.")
        # One row or one column can be read in only one order.
        elif table in layout and len(table.rows) > 1 and any(sum(not c.blank for c in r.cells) > 1 for r in table.rows):
            yield _fault(table, f"The table ({_size(table)}) seems to serve layout. It is read row by row.")


RULES = (table_header, table_header_repeat, table_complex, table_blank_cells, layout_table)
