"""Colour that alone carries a meaning."""

import colorsys
import itertools
from collections.abc import Iterator

from preflight.engines.ooxml.colours import Paint
from preflight.engines.ooxml.rules.base import Settings
from preflight.engines.xlsx.blocks import blocks
from preflight.engines.xlsx.markup import Area, joined
from preflight.engines.xlsx.model import Sheet, Workbook
from preflight.engines.xlsx.rules.base import Fault, columns, negative_rows, repair, rule, sheet_fault
from preflight.engines.xlsx.sight import seen_at
from preflight.engines.xlsx.spans import Spans

_SAMPLE = 50


@rule(
    "red-negative",
    "Negative numbers are shown only by colour",
    "major",
    "automated",
    "1.4.1",
    repair(
        "Use a number format with a minus sign or brackets.",
        "Select the cells, choose Home > Format > Format Cells > Number, and pick a sample with a sign.",
        "Select the cells, choose Format > Cells > Numbers, and put a minus sign after [RED] in the format code.",
        "Select the cells and choose Format > Number > Financial.",
    ),
)
def red_negative(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Fails negative numbers whose format gives them a colour, and takes away their minus sign."""
    for sheet, cells in columns(book).items():
        signless = [
            (cell, spans) for cell, spans in cells.items() if cell.style.colour_for_sign and cell.kind == "number"
        ]
        found = [(cell, rows) for cell, spans in signless if (rows := negative_rows(sheet, spans))]
        if found:
            where = joined(area for _, rows in found for area in rows.areas())
            fault = sheet_fault(sheet, "Negative numbers have no sign or brackets. Only their colour shows it.", where)
            fault.certain = not all(cell.inherits for cell, _ in found)
            fault.occurrences = sum(1 for _, rows in found for _ in rows.rows())
            fault.excerpt = seen_at(book, sheet, where[0].top, where[0].left)
            yield fault


def _hue(paint: Paint | None) -> int | None:
    """In sixths of the circle. Greys have none."""
    if paint is None or paint.rgb is None or max(paint.rgb) - min(paint.rgb) < 30:
        return None
    return round(colorsys.rgb_to_hls(*paint.rgb)[0] * 6) % 6


def _coded_columns(book: Workbook, sheet: Sheet, area: Area) -> Iterator[Area]:
    """Those whose plain cells have fills of several hues, which their words do not explain."""
    hues: dict[int, dict[int, list[Spans]]] = {}
    for cell, spans in columns(book)[sheet].items():
        look = cell.style.look
        hue = _hue(look.fill) if area.left <= cell.column <= area.right and not look.bold else None
        if hue is not None and (inside := spans.between(area.top + 1, area.bottom)):
            hues.setdefault(cell.column, {}).setdefault(hue, []).append(inside)
    for column, groups in hues.items():
        if len(groups) < 2:
            continue
        texts = [
            {sheet.text(row, column) for spans in group for row in itertools.islice(spans.rows(), _SAMPLE)}
            for group in groups.values()
        ]
        # One word for each colour, as in a column of "High" and "Low", says what the colour does.
        if not all(len(each) == 1 and any(map(str.isalpha, *each)) for each in texts) or len(set().union(*texts)) < len(
            texts
        ):
            yield Area(area.top + 1, column, area.bottom, column)


@rule(
    "colour-only",
    "Fill or colour may be the only cue",
    "minor",
    "assisted",
    "1.4.1",
    repair(
        "If the colour means something, say so in words as well.",
        'Add a column with words such as "late" or "paid". Home > Conditional Formatting lists the rules.',
        'Add a column with words such as "late" or "paid". Format > Conditional > Manage lists the rules.',
        'Add a column with words such as "late" or "paid". Format > Conditional formatting lists the rules.',
    ),
)
def colour_only(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Finds conditional formats that change only colours, and columns of data that are filled in several hues. Colour
    that follows a cell's own words is fine."""
    coded: dict[Sheet, list[Area]] = {}
    filled = {
        sheet for sheet, cells in columns(book).items() if len({_hue(c.style.look.fill) for c in cells} - {None}) > 1
    }
    for block in blocks(book):
        if block.sheet in filled:
            coded.setdefault(block.sheet, []).extend(_coded_columns(book, block.sheet, block.area))
    for sheet in book.sheets:
        hued = [
            area
            for each in sheet.conditions
            if each.is_scale
            or (not (each.repeats_text or each.look.marked) and {_hue(each.look.ink), _hue(each.look.fill)} != {None})
            for area in each.areas
        ]
        if hued and sheet.rows:
            message = "A conditional format changes only colours. Check whether words say the same."
            yield sheet_fault(sheet, message, joined(set(hued)), "conditional")
        if coded.get(sheet):
            message = "Cells of one column are filled in different colours. Check whether words say the same."
            yield sheet_fault(sheet, message, joined(coded[sheet]), "fills")


RULES = (red_negative, colour_only)
