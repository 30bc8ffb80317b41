"""The looks that the cells of a sheet have, from their styles, tables, values and conditions."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from preflight.engines.xlsx.model import AUTOMATIC, Cell, Look, Sheet, Table, Workbook
from preflight.engines.xlsx.rules.base import columns, negative_rows
from preflight.engines.xlsx.spans import Spans


@dataclass(frozen=True, slots=True)
class Painted:
    """Cells of one kind, in one look."""

    cell: Cell
    spans: Spans
    look: Look
    doubt: str | None = None
    # The ink is that of the cell's own font, so a new font changes it.
    own_ink: bool = True
    text: str = ""


def _over(top: Look, below: Look) -> Look:
    return Look(top.ink or below.ink, top.fill or below.fill, top.size or below.size, top.bold or below.bold)


def _regions(table: Table) -> Iterator[tuple[int, int, Look]]:
    top, bottom = table.area.top + table.has_header, table.area.bottom - table.has_totals
    whole = table.regions.get("wholeTable", Look())
    yield table.area.top, top - 1, _over(table.regions.get("headerRow", Look()), whole)
    yield top, bottom, whole
    yield bottom + 1, table.area.bottom, _over(table.regions.get("totalRow", Look()), whole)


def _in_tables(sheet: Sheet, own: Painted) -> Iterator[Painted]:
    """A cell's own colours win over those of its table's style."""
    tables = [table for table in sheet.tables if table.area.left <= own.cell.column <= table.area.right]
    for table in tables:
        for top, bottom, region in _regions(table):
            if spans := own.spans.between(top, bottom):
                look = _over(own.look, region)
                unsure = table.built_in and (look.ink, look.fill) != (own.look.ink, own.look.fill)
                doubt = "A colour comes from one of Excel's table styles, which the file does not spell out."
                yield replace(own, spans=spans, look=look, doubt=doubt if unsure else own.doubt)
    if tables:
        own = replace(own, spans=own.spans.outside(Spans.of(0, ((t.area.top, t.area.bottom) for t in tables))))
    if own.spans:
        yield own


def _by_value(book: Workbook, sheet: Sheet, each: Painted) -> Iterator[Painted]:
    """Runs of text and number formats may have colours of their own."""
    cell, (positive, negative) = each.cell, each.cell.style.number_inks
    if cell.kind == "rich":
        for row in each.spans.rows():
            value = next(value for other, value in sheet.row(row) if other == cell)
            for text, font in book.rich.get(value, ()):
                look = (
                    each.look
                    if font is None
                    else Look(font.ink or AUTOMATIC, each.look.fill, font.size or each.look.size, font.bold)
                )
                yield replace(each, spans=Spans(cell.column, [row, row]), look=look, own_ink=False, text=text)
    elif cell.kind == "number" and (positive or negative):
        below_zero = negative_rows(sheet, each.spans)
        for ink, spans in ((positive, each.spans.outside(below_zero)), (negative, below_zero)):
            if spans:
                yield replace(each, spans=spans, look=replace(each.look, ink=ink or each.look.ink), own_ink=not ink)
    else:
        yield each


def _conditional(each: Painted, conditions: list[tuple[Spans, Look]], any_of: Spans) -> Iterator[Painted]:
    """No formula is worked out, so a cell under a condition may have either look."""
    if rest := each.spans.outside(any_of):
        yield replace(each, spans=rest)
    if covered := each.spans.outside(rest):
        yield replace(each, spans=covered, doubt="A conditional format may change the colours.")
    for where, look in conditions if covered else ():
        spans = Spans(covered.column, [edge for run in where.runs() for edge in covered.between(*run).edges])
        if spans and (look.ink or look.fill):
            doubt = "These are the colours when a conditional format applies."
            yield replace(each, spans=spans, look=_over(look, each.look), doubt=doubt, own_ink=False)


def painted(book: Workbook, sheet: Sheet) -> Iterator[Painted]:
    colouring = [each for each in sheet.conditions if each.look.ink or each.look.fill or each.is_scale]
    by_column: dict[int, tuple[list[tuple[Spans, Look]], Spans]] = {}
    for cell, spans in columns(book)[sheet].items():
        column = cell.column
        if column not in by_column:
            looks: dict[Look, list[tuple[int, int]]] = {}
            for condition in colouring:
                runs = [(area.top, area.bottom) for area in condition.areas if area.left <= column <= area.right]
                if runs:
                    looks.setdefault(condition.look, []).extend(runs)
            conditions = [(Spans.of(column, runs), look) for look, runs in looks.items()]
            by_column[column] = conditions, Spans.of(column, itertools.chain(*looks.values()))
        doubt = (
            "The cell has no style, and programs differ on whether it takes its row's or column's."
            if cell.inherits
            else None
        )
        for part in _in_tables(sheet, Painted(cell, spans, cell.style.look, doubt)):
            for each in _by_value(book, sheet, part):
                yield from _conditional(each, *by_column[column]) if by_column[column][1] else [each]
