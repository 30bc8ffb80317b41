"""How a rule for sheets is declared, and what its rules share."""

from bisect import bisect_left, bisect_right
from typing import TypeAlias

from preflight.engines.ooxml.rules import base
from preflight.engines.ooxml.rules.base import WORD
from preflight.engines.xlsx.markup import Area
from preflight.engines.xlsx.model import Cell, Place, Sheet, Workbook
from preflight.engines.xlsx.spans import Spans

Fault: TypeAlias = base.Fault[Place]

_BOOK = base.Rulebook("xlsx", ("Excel", "LibreOffice", "Google Sheets"), lambda book: book.sheets)
rule, adopt, repair = _BOOK.rule, _BOOK.adopt, _BOOK.repair

# What a header or a text box says belongs near the top, where a reader comes upon it.
_OPENING_ROWS = 200


def sheet_fault(sheet: Sheet, message: str, areas: list[Area] | None = None, detail: str = "") -> Fault:
    """It is known by the sheet's name, and by the detail that tells it from others there."""
    return Fault(message, f"{sheet.name.casefold()} {detail}".strip(), Place(sheet, areas or []))


@base.once
def columns(book: Workbook) -> dict[Sheet, dict[Cell, Spans]]:
    """For each kind of cell that shows, where it stands in its column, from the top down."""
    found: dict[Sheet, dict[Cell, Spans]] = {}
    for sheet in book.sheets:
        edges: dict[Cell, list[int]] = {}
        for top, bottom, cells in sheet.bands:
            for cell in cells:
                known = edges.get(cell)
                if known is None:
                    edges[cell] = [top, bottom]
                elif known[-1] == top - 1:
                    known[-1] = bottom
                else:
                    known += (top, bottom)
        found[sheet] = {
            cell: Spans(cell.column, rows)
            for cell, rows in edges.items()
            if not (cell.hidden or cell.style.hides(cell.kind))
        }
    return found


def negative_rows(sheet: Sheet, spans: Spans) -> Spans:
    """Only rows with a minus sign somewhere are looked into."""
    rows = (
        sheet.rows[index]
        for top, bottom in spans.runs()
        for index in range(bisect_left(sheet.rows, top), bisect_right(sheet.rows, bottom))
        if "-" in sheet.values[index]
    )
    return Spans.of(spans.column, ((row, row) for row in rows if sheet.text(row, spans.column).startswith("-")))


def words_in(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


def opening_words(sheet: Sheet) -> set[str]:
    return words_in(
        " ".join([sheet.name, *(text for row in sheet.rows[:_OPENING_ROWS] for text in sheet.texts(row, 1, 50))])
    )
