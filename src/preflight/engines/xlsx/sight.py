"""Finds the cells that a sighted reader may not see: hidden, in their fill's colour, or under a shape or a merge."""

from collections.abc import Iterator

from preflight.engines.ooxml.colours import UNKNOWN, WHITE
from preflight.engines.ooxml.rules.base import once
from preflight.engines.ooxml.sight import OMITTED, is_seen
from preflight.engines.xlsx.markup import LAST_COLUMN, Area
from preflight.engines.xlsx.model import AUTOMATIC, Look, Sheet, Workbook
from preflight.engines.xlsx.painting import painted
from preflight.engines.xlsx.spans import AreaIndex, Spans

# Text runs on over the empty cells beside it. A column of the usual width holds about this many letters.
_LETTERS_IN_COLUMN = 8


def shows(book: Workbook, sheet: Sheet, look: Look) -> bool:
    paper = look.fill or (UNKNOWN if sheet.background_picture else WHITE)
    return is_seen(look.ink or book.usual_ink or AUTOMATIC, (paper,), look.size or 11.0)


@once
def _lost_in_fills(book: Workbook) -> dict[tuple[Sheet, int], list[Spans]]:
    """By column. A condition that would hide a cell is taken to hold."""
    found: dict[tuple[Sheet, int], list[Spans]] = {}
    for sheet in book.sheets:
        for each in painted(book, sheet):
            if not shows(book, sheet, each.look) and not each.text.isspace():
                found.setdefault((sheet, each.cell.column), []).append(each.spans)
    return found


@once
def _overlays(book: Workbook) -> dict[Sheet, AreaIndex[Area | None]]:
    """Merges, each as itself, and the cells under shapes."""
    found = {sheet: AreaIndex[Area | None]() for sheet in book.sheets}
    for sheet, index in found.items():
        for merge in sheet.merges:
            index.add(merge, merge)
        for area in sheet.covered:
            index.add(area, None)
    return found


def _seen_cells(book: Workbook, sheet: Sheet, row: int, left: int, right: int) -> Iterator[tuple[str, bool]]:
    cells = sheet.row(row)
    for index, (cell, value) in enumerate(cells):
        column = cell.column
        if not left <= column <= right:
            continue
        text, here = sheet.shown(cell, value), Area(row, column, row, column)
        room = cells[index + 1][0].column - 1 if index + 1 < len(cells) else LAST_COLUMN
        reach = here._replace(right=max(column, min(room, column + len(text) // _LETTERS_IN_COLUMN)))
        hidden = (
            cell.hidden
            or cell.style.hides(cell.kind)
            or any(spans.between(row, row) for spans in _lost_in_fills(book).get((sheet, column), ()))
            or any(
                merge is None or (merge.meets(here) and merge[:2] != here[:2])
                for merge in _overlays(book)[sheet].meeting(reach)
            )
        )
        yield text, not hidden


def is_cell_seen(book: Workbook, sheet: Sheet, row: int, column: int) -> bool:
    return all(seen for _, seen in _seen_cells(book, sheet, row, column, column))


def seen_texts(book: Workbook, sheet: Sheet, row: int, left: int, right: int) -> list[str]:
    """The row's texts as they may be quoted."""
    return [text if seen else OMITTED for text, seen in _seen_cells(book, sheet, row, left, right)]


def seen_at(book: Workbook, sheet: Sheet, row: int, column: int) -> str:
    return "".join(seen_texts(book, sheet, row, column, column))


def look_at(book: Workbook) -> None:
    """Marks the links and the graphics that are not wholly seen."""
    for graphic in book.graphics:
        graphic.stand_on((WHITE,))
    concealing = {graphic.outermost for graphic in book.graphics if graphic.conceals}
    for link in book.links:
        sheet, areas = link.place.sheet, link.place.areas
        if link.graphics:
            link.conceals = link.graphics[0].outermost in concealing
        else:
            link.conceals = any(OMITTED in seen_texts(book, sheet, area.top, area.left, area.right) for area in areas)
