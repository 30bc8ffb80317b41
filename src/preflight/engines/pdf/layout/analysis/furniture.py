"""Finds running heads and feet, and the numbers of pages and lines. Nothing else is furniture."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import Surroundings
from preflight.engines.pdf.layout.analysis.parts import Segment, Sheet
from preflight.engines.pdf.layout.analysis.segments import rows_of
from preflight.engines.pdf.layout.lines import in_margin, letters_and_digits, letters_of

PAGE_NUMBER = re.compile(
    r"\W*(?:(?:p\s?a\s?g\s?e|p\.|seite|sida|página|pagina|slide)\s*)?(?:[A-Z]-)?(?:\d{1,4}|[ivx]{1,5})"
    r"(?:\s*(?:of|/|von|de|sur|av|\||\()\s*\d{1,4})?(?:\W*p\s?a\s?g\s?e)?\W*",
    re.I,
)
_NUMBER = re.compile(r"\d{1,9}")
_MARGIN = 0.2  # of the page's height
_MIN_NUMBERED_LINES = 5


def take_furniture(sheets: list[Sheet], around: Surroundings) -> Deciding[list[Segment]]:
    """A running head that says something stays on its first page, unless the document says the same elsewhere."""
    rows = {sheet.page: rows_of(sheet.segments) for sheet in sheets}
    outer = [each for sheet in sheets for each in sheet.segments if _is_outer(each)]
    places: dict[tuple[object, ...], list[Segment]] = defaultdict(list)
    for segment in outer:
        for key in _keys(segment):
            places[key].append(segment)
    pages = {key: len({each.main.page for each in same}) for key, same in places.items()}
    best = {segment: max(_keys(segment), key=pages.__getitem__) for segment in outer}
    candidates = [each for each in outer if pages[best[each]] > 1 or _is_lone_number(each, rows[each.main.page])]
    described = []
    for segment in candidates:
        page, own_rows = segment.main.page, rows[segment.main.page]
        at = next(number for number, row in enumerate(own_rows) if segment in row)
        high = segment.top < page.height / 2
        outside = own_rows[: at + 1] if high else own_rows[at:]
        inner = own_rows[at + 1 : at + 2] if high else own_rows[max(at - 1, 0) : at]
        others = [each for row in outside for each in row]
        described.append(
            {
                "repeats": pages[best[segment]],
                "share": pages[best[segment]] / len(sheets),
                "pages": len(sheets),
                "is_number": bool(PAGE_NUMBER.fullmatch(segment.text)),
                "counts": best[segment][0] != segment.text,
                "own_number": str(page.number) in _NUMBER.findall(segment.text),
                "high": high,
                "from_edge": min(segment.top, page.height - segment.bottom) / page.height,
                "rows_outside": len(outside),
                "outside_repeats": sum(each in best and pages[best[each]] > 1 for each in others) / len(others),
                "inner_gap": abs(inner[0][0].baseline - segment.baseline) / max(segment.size, 1) if inner else 60,
                "inner_repeats": pages[best[inner[0][0]]] if inner and inner[0][0] in best else 0,
                "inner_tabular": inner[0][0].tabular if inner else -1,
            }
        )
    own = np.array([each.index for each in candidates], np.intp)
    answers = yield from decide("furniture", candidates, by_name(described), around.at("own_", own))
    # The same words in the same place are furniture on all their pages, or on none.
    votes: dict[tuple[object, ...], list[float]] = defaultdict(list)
    for each, answer in zip(candidates, answers, strict=True):
        votes[best[each]].append(answer)
    means = {key: sum(own) / len(own) for key, own in votes.items()}
    found = [each for each in candidates if means[best[each]] > max(0.5, each.tabular)]
    found = [each for each in found if not _heads_column(each, around)]
    numbers = {
        each
        for each in found
        if PAGE_NUMBER.fullmatch(each.text) and (best[each][0] != each.text or pages[best[each]] < 2)
    }
    taken = set(found)
    for sheet in sheets:
        sheet.segments = [each for each in sheet.segments if each not in taken]
    return _but_first_reading(found, numbers, sheets)


def _heads_column(segment: Segment, around: Surroundings) -> bool:
    """It then joins the table straight beneath it."""
    below = around.segments[around.sides["down"][segment.index]]
    is_close = around.own["gap_down"][segment.index] < 1.7 and around.own["count_down"][segment.index] == 1
    if is_close and below.tabular > 0.5 and around.own["in_row"][segment.index] > 2 and segment.width < 3 * below.width:
        segment.tabular = below.tabular
        return True
    return False


def _is_outer(segment: Segment) -> bool:
    page = segment.main.page
    if segment.main.upright:
        return in_margin(segment.box, page, _MARGIN)
    return not 0.1 * page.width < segment.centre < 0.9 * page.width


def _is_lone_number(segment: Segment, rows: list[list[Segment]]) -> bool:
    """A page's number need not repeat, as on a single page. It must then stand at the very edge, or say what it is."""
    if not PAGE_NUMBER.fullmatch(segment.text) or segment.tabular > 0.5:
        return False
    row = next((row for row in (rows[0], rows[-1]) if segment in row), [])
    is_named = len(letters_of(segment.text)) > 3 or segment.text.strip(" -–") == str(segment.main.page.number)
    return bool(row) and (is_named or len(row) == 1) and not any(each.leader for each in row)


def _keys(segment: Segment) -> list[tuple[object, ...]]:
    """Its text and place, with each number in turn taken for that of the page."""
    page, text = segment.main.page, segment.text
    texts = [text]
    for number in list(_NUMBER.finditer(text))[:6]:
        texts.append(f"{text[: number.start()]}\0{int(number[0]) - page.number}\0{text[number.end() :]}")
    distance = min(segment.baseline, page.height - segment.baseline) if segment.main.upright else 0
    high = segment.top < page.height / 2 and segment.main.upright
    # Two scales, so that rounding parts no pair.
    return [(each, high, shift, int(distance / 8 + shift)) for each in texts for shift in (0, 0.5)]


def _but_first_reading(found: list[Segment], numbers: set[Segment], sheets: list[Sheet]) -> list[Segment]:
    said = letters_and_digits("".join(each.text for sheet in sheets for each in sheet.segments)) if found else ""
    by_page = {sheet.page: sheet for sheet in sheets}
    heard: set[str] = set()
    rest = []
    for segment in sorted(found, key=lambda each: each.main.page.number):
        # From one page to the next, only the page's number differs.
        key = letters_of(segment.text) or letters_and_digits(segment.text)
        is_new = key and key not in heard and segment not in numbers
        heard.add(key)
        if is_new and letters_and_digits(segment.text) not in said:
            by_page[segment.main.page].running.append(segment)
        else:
            rest.append(segment)
    return rest


def take_line_numbers(sheet: Sheet) -> list[Segment]:
    """Bills and pleadings number their lines in the margin, whatever the sentences do."""
    rows = rows_of([each for each in sheet.segments if each.main.upright])
    for side in (0, -1):
        numbered = [row for row in rows if row[side].text.isdecimal() and len(row[side].text) < 5]
        if len(numbered) < _MIN_NUMBERED_LINES:
            continue
        edge = sorted(row[side].centre for row in numbered)[len(numbered) // 2]
        numbered = [row for row in numbered if abs(row[side].centre - edge) < row[side].size]
        steps = [int(b[side].text) - int(a[side].text) for a, b in pairwise(numbered)]
        beside = [row[1:] if side == 0 else row[:-1] for row in numbered]
        flowing = sum(bool(each) and each[0].text[0].islower() for each in beside)
        alone = sum(not each for each in beside)
        is_prose = (
            sum(any(s.text[0].isdigit() and s.text[-1].isdigit() for s in each) for each in beside) < len(beside) / 4
        )
        counts = len(steps) >= _MIN_NUMBERED_LINES - 1 and any(steps.count(step) > 0.9 * len(steps) for step in (1, 5))
        if counts and is_prose and (flowing >= 0.25 * len(beside) or (flowing and alone > 2)):
            numbers = [row[side] for row in numbered]
            sheet.segments = [each for each in sheet.segments if each not in numbers]
            return numbers
    return []
