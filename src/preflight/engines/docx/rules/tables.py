"""Tables: their headers, their shape, and their use for layout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from preflight.engines.common.wording import collapse
from preflight.engines.docx.model import Cell, Document, Row, Table
from preflight.engines.docx.rules.base import Fault, Settings, counted, once, repair, rule

_MARK_HEADER = repair(
    "Mark the first row as the header row.",
    "Click in the first row. Tick Table Design > Header Row, then choose Table Layout > Repeat Header Rows.",
    "Choose Table > Properties > Text Flow and tick Repeat heading.",
    "Right-click the first row and choose Pin header up to this row.",
)
_NUMBER = re.compile(r"[^\w]{0,3}\d[\d\s.,:/%–-]*[^\d\s]{0,3}")
_LONGEST_HEADER = 80
_SAMPLE_ROWS = 20


@dataclass(frozen=True, slots=True)
class _Shape:
    # Two rows or more of two cells or more, with text in them or, as in a blank form, over them.
    is_grid: bool
    # Its first row reads as labels for the columns below.
    has_labels: bool
    # Those labels stand out, or head columns of numbers.
    labels_stand_out: bool


def _is_bold(cell: Cell) -> bool:
    return all(format_.bold for p in cell.paragraphs for text, format_ in p.runs if text.strip())


def _stands_out(first: Row, body: list[Row]) -> bool:
    labels = [cell for cell in first.cells if cell.text]
    below = [cell for row in body for cell in row.cells[1:] if cell.text]
    if all(map(_is_bold, labels)) and not all(map(_is_bold, below)):
        return True
    if all(cell.fill for cell in labels) and not {cell.fill for cell in labels} & {cell.fill for cell in below}:
        return True
    for column, label in enumerate(first.cells):
        values = [row.cells[column].text for row in body if len(row.cells) == len(first.cells)]
        if len(values) >= 2 and label.text and not _is_number(label.text) and all(map(_is_number, values)):
            return True
    return False


def _is_number(text: str) -> bool:
    return len(text) < 30 and bool(_NUMBER.fullmatch(text))


def _shape(table: Table) -> _Shape:
    first, *body = table.rows[:_SAMPLE_ROWS]
    texts = [[cell.text for cell in row.cells] for row in (first, *body)]
    wide = [row for row in texts if len(row) > 1]
    is_grid = len(wide) >= 2 and (all(texts[0]) or sum(map(any, wide)) >= 2)
    labels = texts[0][1:] if not texts[0][0] and len(texts[0]) > 2 else texts[0]
    has_labels = (
        is_grid
        and len(labels) > 1
        and all(0 < len(text) <= _LONGEST_HEADER and not text.endswith(":") for text in labels)
        and not any(isinstance(block, Table) for cell in first.cells for block in cell.blocks)
    )
    return _Shape(is_grid, has_labels, has_labels and _stands_out(first, body))


@once
def _unmarked(document: Document) -> list[tuple[Table, _Shape]]:
    return [(table, _shape(table)) for table in document.tables if not table.rows[0].is_header]


def _holds_data(table: Table, shape: _Shape) -> bool:
    return shape.is_grid and (table.bordered or shape.has_labels)


@once
def _layout_tables(document: Document) -> set[Table]:
    return {table for table, shape in _unmarked(document) if not _holds_data(table, shape)}


def _data_tables(document: Document) -> list[Table]:
    return [table for table in document.tables if table not in _layout_tables(document)]


def _tables(document: Document) -> list[Table]:
    return document.tables


def _fault(table: Table, message: str, *, certain: bool = False) -> Fault:
    """A table is known by its first row with text, which survives added rows."""
    rows = ([collapse(cell.text) for cell in row.cells] for row in table.rows)
    words = " | ".join(next(([text for text in row if text] for row in rows if any(row)), []))
    return Fault(message, words, table.first, certain, table.title or f"Table {table.number}", words)


def _size(table: Table) -> str:
    return f"{counted(len(table.rows), 'row')}, {counted(max(len(row.cells) for row in table.rows), 'column')}"


@rule("table-header", "Data table has no header row", "major", "automated", "1.3.1", _MARK_HEADER, applies=_tables)
def table_header(document: Document, settings: Settings) -> Iterator[Fault]:
    """Fails a table whose first row plainly labels its columns but is neither repeated nor styled as a header. Other
    grids with no header row are left to a person."""
    for table, shape in _unmarked(document):
        if table.first_row_styled or not _holds_data(table, shape):
            continue
        columns = len(table.rows[0].cells)
        # Two plain columns may be pairs of name and value, which need no header row.
        ruled_grid = shape.has_labels and table.bordered and len(table.rows) >= 3 and columns >= 3
        labels = [cell.text for cell in table.rows[0].cells]
        if shape.labels_stand_out or (ruled_grid and not any(map(_is_number, labels))):
            yield _fault(table, f"The table ({_size(table)}) has no header row.", certain=True)
        else:
            yield _fault(table, f"The table ({_size(table)}) has no header row. Check whether its columns need one.")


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
    for table, shape in _unmarked(document):
        if table.first_row_styled and _holds_data(table, shape):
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
