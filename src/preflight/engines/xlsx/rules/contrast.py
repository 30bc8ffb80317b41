"""The contrast of cells, reported once for each pair of colours on a sheet."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

from preflight.engines.ooxml.colours import UNKNOWN, WHITE
from preflight.engines.ooxml.rules.base import once
from preflight.engines.ooxml.rules.contrast import STRICTEST, Weak, contrast_rules, measure, weak_labels
from preflight.engines.ooxml.sight import OMITTED
from preflight.engines.xlsx.markup import joined
from preflight.engines.xlsx.model import AUTOMATIC, Place, Sheet, Workbook
from preflight.engines.xlsx.painting import painted
from preflight.engines.xlsx.rules.base import adopt, repair
from preflight.engines.xlsx.sight import is_cell_seen, shows

_RECOLOUR = repair(
    "Darken the text or lighten its fill.",
    "Select the cells and choose Home > Font Color or Fill Color. For a rule, choose Conditional Formatting > Manage "
    "Rules, and for a table, Table Design > Table Styles.",
    "Select the cells and choose Format > Cells > Font Effects or Background.",
    "Select the cells and choose Text color or Fill color on the toolbar.",
)
_SAMPLE = 50
_measure = lru_cache(4096)(measure)


def _weak_cells(book: Workbook, sheet: Sheet) -> Iterator[Weak[Place]]:
    """Cells share a place where they share their colours, the ratio that they need, and any doubt."""
    groups: dict[tuple[object, ...], Weak[Place]] = {}
    for each in painted(book, sheet):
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
        weak.seen = shows(book, sheet, look)
        if not each.text and all(sheet.text(row, each.cell.column) == "=" for row in each.spans.rows()):
            weak.doubt = weak.doubt or "The file holds no result of the formula, which may show nothing."
        groups.setdefault((colours, weak.needs(enhanced=False), weak.doubt is None, weak.seen), weak).subject.append(
            each
        )
    for weak in groups.values():
        areas = weak.place.areas = joined({area for each in weak.subject for area in each.spans.areas()})
        weak.occurrences = sum((area.bottom - area.top + 1) * (area.right - area.left + 1) for area in areas)
        # Programs round theme colours differently, so only their leading digits count.
        rough = "".join(
            f"{round(channel / 32)}" for paint in (weak.ink, weak.paper) if paint for channel in paint.rgb or ()
        )
        first = weak.subject[0]
        if not all(
            is_cell_seen(book, sheet, row, first.cell.column) for row in itertools.islice(first.spans.rows(), _SAMPLE)
        ):
            weak.text = OMITTED
        weak.identity = f"{sheet.name.casefold()} {rough}"
        yield weak


@once
def _weak_text(book: Workbook) -> list[Weak[Place]]:
    found = [weak for sheet in book.sheets for weak in _weak_cells(book, sheet)]
    for graphic in (each for each in book.graphics if any(weak_labels(each, (WHITE,)))):
        sheet, areas = graphic.place.sheet, graphic.place.areas
        others = (each.place for each in book.graphics if each is not graphic and each.place.sheet is sheet)
        on_another = any(area.meets(own) for place in others for area in place.areas for own in areas)
        unsure = book.has_fills or sheet.background_picture or sheet.tables or on_another
        found += weak_labels(graphic, (WHITE,), "Filled cells or a shape may lie behind it." if unsure else None)
    return found


def _has_text(book: Workbook) -> bool:
    return any(sheet.rows for sheet in book.sheets) or any(graphic.labels for graphic in book.graphics)


RULES = tuple(adopt(each, _RECOLOUR) for each in contrast_rules(_weak_text, _has_text))
