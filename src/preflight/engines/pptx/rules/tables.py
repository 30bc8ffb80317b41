"""Tables: real ones, and those made of tabs or text boxes."""

import itertools
from collections.abc import Iterator

from preflight.engines.common.wording import collapse, counted
from preflight.engines.contract import Box
from preflight.engines.ooxml.rules.base import Settings
from preflight.engines.ooxml.rules.tables import grid_of, header_message
from preflight.engines.ooxml.rules.typed import typed_columns
from preflight.engines.pptx.model import Deck, Shape, Slide, Table
from preflight.engines.pptx.rules.base import Fault, repair, rule, wording, written

_LONGEST_CELL = 40
# How far apart, in points, two edges may be and still line up.
_SLACK = 4


def _tables(deck: Deck) -> list[tuple[Shape, Table]]:
    return [(shape, shape.table) for shape in deck.written if shape.table and shape.table.rows]


def _fault(shape: Shape, table: Table, message: str, *, certain: bool = False) -> Fault:
    """A table is known by its first row with text, which survives added rows."""
    rows = ([collapse(cell.text) for cell in row if cell.text] for row in table.rows)
    words = " | ".join(next(filter(None, rows), []))
    return Fault(message, words, shape, certain, excerpt=words)


@rule(
    "table-header",
    "Data table has no header row",
    "major",
    "automated",
    "1.3.1",
    repair(
        "Mark the first row as the header row.",
        "Click in the table and tick Table Design > Header Row.",
        "Click in the table and tick Header row under Table Design in the sidebar.",
        "There is no header row setting: tick it in PowerPoint after you download the file.",
    ),
    applies=_tables,
)
def table_header(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Fails a table whose first row plainly labels its columns but is not marked as a header. Other tables with no
    header row are left to a person."""
    for shape, table in _tables(deck):
        if not table.has_header:
            grid = grid_of(table.rows, bordered=table.bordered)
            size = f"{counted(len(table.rows), 'row')}, {counted(len(table.rows[0]), 'column')}"
            fault = _fault(shape, table, header_message(size, grid), certain=grid.needs_header)
            fault.subject = grid
            yield fault


@rule(
    "table-complex",
    "Table has merged cells",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Make it a plain grid, or divide it into simple tables.",
        "Select each merged cell and choose Layout > Split Cells.",
        "Right-click each merged cell and choose Split Cells.",
        "Right-click each merged cell and choose Unmerge cells.",
    ),
    applies=_tables,
)
def table_complex(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Screen readers find a cell's headers by counting cells. A title that spans the first row is fine."""
    for shape, table in _tables(deck):
        first = table.rows[0]
        is_title = all(cell.merged for cell in first) and not any(cell.paragraphs for cell in first[1:])
        if any(cell.merged for row in table.rows[is_title:] for cell in row):
            yield _fault(shape, table, "The table has merged cells, so cells may be read with the wrong headers.")


def _grid_of_boxes(slide: Slide) -> list[list[Shape]]:
    """The most rows of short texts, one close under the other, that start at the same places."""
    cells = sorted(
        (
            (s.box, s)
            for s in slide.shapes
            if s.box and 0 < len(s.text) <= _LONGEST_CELL and not (s.placeholder or s.table)
        ),
        key=lambda pair: pair[0][1],
    )
    rows: list[list[tuple[Box, Shape]]] = []
    for box, shape in cells:
        if not rows or box[1] - rows[-1][0][0][1] > _SLACK:
            rows.append([])
        rows[-1].append((box, shape))
    grids: list[list[list[tuple[Box, Shape]]]] = []
    for row in (sorted(row, key=lambda pair: pair[0][0]) for row in rows if len(row) > 1):
        last = grids[-1][-1] if grids else []
        aligned = len(last) == len(row) and all(
            abs(a[0][0] - b[0][0]) <= _SLACK for a, b in zip(last, row, strict=True)
        )
        if not aligned or row[0][0][1] - last[0][0][3] > last[0][0][3] - last[0][0][1]:
            grids.append([])
        grids[-1].append(row)
    return [[shape for _, shape in row] for row in max(grids, key=len, default=[])]


@rule(
    "typed-table",
    "Columns are made with tabs or text boxes",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Put the text in a table with a header row.",
        "Choose Insert > Table, and move the text into its cells.",
    ),
    applies=written,
)
def typed_table(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Finds lines that tabs or spaces divide into columns, and three or more rows of text boxes that line up."""
    for shape in deck.written:
        if shape.table or ("\t" not in shape.text and "   " not in shape.text):
            continue
        for columns, lines in itertools.groupby(filter(str.strip, shape.text.split("\n")), typed_columns):
            if columns > 1 and (count := len(list(lines))) >= (2 if columns > 2 else 3):
                message = f"{count} lines are set in {columns} columns with tabs or spaces, not in a table."
                yield Fault(message, wording(shape), shape, occurrences=count)
                break
    for slide in deck.slides:
        if len(slide.shapes) >= 6 and len(rows := _grid_of_boxes(slide)) >= 3:
            words = " | ".join(wording(shape) for shape in rows[0])
            message = f"Text boxes are arranged in {len(rows)} rows and {len(rows[0])} columns, and are not a table."
            yield Fault(message, words, rows[0][0], excerpt=" | ".join(shape.seen for shape in rows[0]))


RULES = (table_header, table_complex, typed_table)
