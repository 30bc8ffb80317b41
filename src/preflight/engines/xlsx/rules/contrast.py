"""The contrast of cells, reported once for each pair of colours on a sheet."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from preflight.engines.ooxml.colours import UNKNOWN, WHITE
from preflight.engines.ooxml.rules.base import once
from preflight.engines.ooxml.rules.contrast import STRICTEST, Weak, contrast_rules, measure
from preflight.engines.xlsx.markup import joined
from preflight.engines.xlsx.model import AUTOMATIC, Cell, Look, Place, Sheet, Table, Workbook
from preflight.engines.xlsx.rules.base import adopt, columns, negative_rows, repair
from preflight.engines.xlsx.spans import Spans

_RECOLOUR = repair(
    "Darken the text or lighten its fill.",
    "Select the cells and choose Home > Font Color or Fill Color. For a rule, choose Conditional Formatting > Manage "
    "Rules, and for a table, Table Design > Table Styles.",
    "Select the cells and choose Format > Cells > Font Effects or Background.",
    "Select the cells and choose Text color or Fill color on the toolbar.",
)
_SAMPLE = 50
_measure = lru_cache(4096)(measure)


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


def _painted(book: Workbook, sheet: Sheet) -> Iterator[Painted]:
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


def _weak_cells(book: Workbook, sheet: Sheet) -> Iterator[Weak[Place]]:
    """Cells share a place where they share their colours, the ratio that they need, and any doubt."""
    groups: dict[tuple[object, ...], Weak[Place]] = {}
    for each in _painted(book, sheet):
        look = each.look
        ink = look.ink or book.usual_ink or AUTOMATIC
        paper = look.fill or (UNKNOWN if sheet.background_picture else WHITE)
        colours, ratio, doubt = _measure(ink, paper)
        if ratio is not None and ratio >= STRICTEST:
            continue
        texts = (
            [each.text]
            if each.text
            else (sheet.text(row, each.cell.column) for row in itertools.islice(each.spans.rows(), _SAMPLE))
        )
        text = next((text for text in texts if text == "=" or any(map(str.isalnum, text))), None)
        if text is None:
            continue
        if ink is AUTOMATIC and ratio is not None and ratio < 3:
            doubt = doubt or "Its colour is automatic, which is black in Excel and adapts in LibreOffice."
        weak = Weak(Place(sheet), "", text, look.size or 11.0, bool(look.bold), colours, ratio, each.doubt or doubt)
        weak.ink, weak.paper, weak.subject = ink, paper, []
        groups.setdefault((colours, weak.needs(enhanced=False), weak.doubt is None), weak).subject.append(each)
    for weak in groups.values():
        areas = weak.place.areas = joined({area for each in weak.subject for area in each.spans.areas()})
        weak.occurrences = sum((area.bottom - area.top + 1) * (area.right - area.left + 1) for area in areas)
        # Programs round theme colours differently, so only their leading digits count.
        rough = "".join(
            f"{round(channel / 32)}" for paint in (weak.ink, weak.paper) if paint for channel in paint.rgb or ()
        )
        weak.identity = f"{sheet.name.casefold()} {rough}"
        yield weak


@once
def _weak_text(book: Workbook) -> list[Weak[Place]]:
    return [weak for sheet in book.sheets for weak in _weak_cells(book, sheet)]


RULES = tuple(
    adopt(each, _RECOLOUR) for each in contrast_rules(_weak_text, lambda book: any(s.rows for s in book.sheets))
)
