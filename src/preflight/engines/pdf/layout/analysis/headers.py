"""Decides which cells of a table are headers."""

import re
from collections import Counter
from statistics import median
from typing import NamedTuple

from preflight.engines.pdf.layout.analysis.aligned import NUMERIC
from preflight.engines.pdf.layout.analysis.parts import Paragraph, Table, TableCell
from preflight.engines.pdf.layout.lines import CAPTION

MAX_HEADER_ROWS = 4
_MAX_TERM = 40  # characters
_YEAR = re.compile(r"(?:FY ?)?(?:19|20)\d\d")
_CODE = re.compile(r"[A-Z]{0,4}[-. ]?\d[\w.()-]{0,8}")


class _Style(NamedTuple):
    bold: bool
    font: str
    size: float
    colour: tuple[float, ...]
    shade: tuple[float, ...] | None


def _style(cell: TableCell) -> _Style:
    look = max(cell.segments, key=lambda segment: len(segment.text)).look
    return _Style(look.bold, look.font, look.size, look.colour, cell.shade)


def usual_style(cells: list[TableCell]) -> _Style | None:
    styles = Counter(_style(cell) for cell in cells if cell.segments)
    return max(styles, key=styles.__getitem__, default=None)


def _stand_out(cells: list[TableCell], body: _Style | None, *, by_colour: bool = True) -> bool:
    """A column of links has a colour of its own, and is no header for that."""
    styles = [_style(cell) for cell in cells if cell.segments]
    if body is None:
        return any(style.bold or style.shade for style in styles)
    marked = [
        style
        for style in styles
        if (style if by_colour else style._replace(colour=body.colour, size=body.size)) != body
        and (style.bold or style.shade or not body.bold)
    ]
    return len(marked) > 0.7 * len(styles)


def _lift_caption(table: Table) -> None:
    """Journals set the caption inside the table's frame."""
    first, second = table.cells[:2]
    if (
        second.row == 1
        and not table.caption
        and len(first.areas) == 1
        and isinstance(caption := first.areas[0], Paragraph)
        and CAPTION.match(caption.text)
    ):
        table.caption, caption.kind = caption, "caption"
        del table.cells[0]
        for cell in table.cells:
            cell.row -= 1


def find_headers(table: Table) -> None:
    _lift_caption(table)
    rows, columns = table.rows, table.column_count
    body = usual_style([cell for row in rows[1:] for cell in row if cell.column])
    start = 1 if len(rows) > 2 and len(rows[0]) == 1 else 0  # A title may span the table.
    top = [cell for cell in rows[start] if cell.column]
    below = [cell for row in rows[start + 1 :] for cell in row]
    side = [cell for cell in below if not cell.column and cell.column_span < columns]
    marked_top, marked_side = _stand_out(top, body), _stand_out(side, body, by_colour=False)
    # Names and their values, side by side, have no header row.
    pairs = columns == 2 and not marked_top and (marked_side or body is None or all(c.text[-1:] == ":" for c in side))
    if columns == 2 and not start and _defines_terms(rows):
        pairs, marked_top = True, False
    count = start
    if len(rows) > 1 and not pairs and any(cell.segments for cell in top):
        count += marked_top or (not table.resumed and _reads_as_header(rows[start][0], top, below, columns))
    while start < count < min(len(rows) - 1, MAX_HEADER_ROWS) and _is_further_header(rows, count, marked_top):
        count += 1
    data = [cell for row in rows[count:] for cell in row]
    # The corner above the row headers is as wide as they are.
    corner = rows[start][0]
    width = corner.column_span if count > start and corner.row_span > 1 and 2 * corner.column_span < columns else 1
    if not (width > 1 or pairs or marked_side or _names_rows(data, columns)):
        width = 0
    for cell in table.cells:
        if cell.row < count:
            cell.scope = "Column"
        elif cell.column < width and cell.segments:
            cell.scope = "Row"
    table.header_confidence = 0.85 if marked_top or (pairs and marked_side) else 0.5


def _defines_terms(rows: list[list[TableCell]]) -> bool:
    """Whether each row, the first too, is a short term and a longer text, as in a glossary with no header row."""
    if len(rows) < 3 or any(len(row) != 2 or not row[0].segments for row in rows):
        return False
    terms, texts = [row[0].text for row in rows], [row[1].text for row in rows]
    if len(set(terms)) < len(terms) or max(map(len, terms)) > _MAX_TERM or _style(rows[0][0]) != _style(rows[1][0]):
        return False
    return min(len(texts[0]), median(map(len, texts))) > _MAX_TERM


def _is_further_header(rows: list[list[TableCell]], index: int, marked_top: bool) -> bool:
    row, above = rows[index], rows[index - 1]
    if any(c.row + c.row_span > index for each in rows[:index] for c in each if c.segments or not c.column):
        return True
    if sum(bool(NUMERIC.fullmatch(cell.text)) and len(cell.text) != 4 for cell in row) > len(row) / 2:
        return False
    style = usual_style(row[1:])
    if marked_top and style == usual_style([cell for each in rows[index + 1 : index + 9] for cell in each[1:]]):
        return False
    if any(cell.column_span > 1 and cell.segments for cell in above) and len(row) > len(above):
        return True
    alike = style is not None and style.bold and not style.shade and style == usual_style(above[1:])
    return marked_top and alike and index < 0.4 * len(rows)


def _names_rows(data: list[TableCell], columns: int) -> bool:
    """Whether the first column tells the rows apart: by a code, or by a name where the rest are figures or ticks."""
    names = [cell.text for cell in data if not cell.column and cell.segments]
    values = [cell.text for cell in data if cell.column and cell.segments]
    if columns < 3 or not names or len(set(names)) < 0.6 * len(names) or max(map(len, names)) > 90:
        return False
    if columns > 3 and sum(bool(_CODE.fullmatch(name)) for name in names) > 0.8 * len(names):
        return True
    if len(values) > 0.7 * len(names) * (columns - 1) and max(median(map(len, values)), median(map(len, names))) <= 12:
        return True
    return sum(len(value) < 4 or bool(NUMERIC.fullmatch(value)) for value in values) > len(values) / 2


def _reads_as_header(corner: TableCell, top: list[TableCell], below: list[TableCell], columns: int) -> bool:
    """For a first row that looks like the others: its words are few, and are no figures, unless they are years."""
    texts = [cell.text for cell in top if cell.segments]
    if sum(bool(NUMERIC.fullmatch(text)) and len(text) != 4 for text in texts) > len(top) / 2:
        return False
    codes = [
        cell.text for cell in (corner, *below[:1]) if _CODE.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text)
    ]
    if len(codes) == 2:
        return False  # It is numbered like the row below it.
    if columns > 2:
        return median(map(len, texts)) < 45
    lengths = [len(cell.text) for cell in below if cell.column]
    numeric = sum(bool(NUMERIC.fullmatch(cell.text)) for cell in below) > len(lengths) / 2
    return numeric or len(texts[0]) < min(30, 0.6 * median(lengths or [0]))
