"""Finds running heads, feet and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from preflight.engines.pdf.layout.analysis.parts import Segment
from preflight.engines.pdf.layout.analysis.segments import rows_of
from preflight.engines.pdf.layout.lines import in_margin, letters_of
from preflight.engines.pdf.model import Page

_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:p\s?a\s?g\s?e|p\.|seite|página|pagina|slide)\s*)?(?:[A-Z]-)?(?:\d{1,4}|[ivx]{1,5})"
    r"(?:\s*(?:of|/|von|de|sur|\|)\s*\d{1,4})?(?:\W*p\s?a\s?g\s?e)?\W*",
    re.I,
)
_NUMBERS = re.compile(r"\d{1,9}")
_MARGIN, _OUTERMOST = 0.16, 0.085  # of the page's height
_MAX_ROWS = 6


def running_segments(pages: dict[Page, list[Segment]], body_size: float) -> set[Segment]:
    """What stands at a page's edge and recurs on other pages, or is its number. In doubt, text is no furniture."""
    edges = {page: list(_edges(page, segments)) for page, segments in pages.items()}
    alike: dict[tuple[str, bool], list[Segment]] = defaultdict(list)
    for sides in edges.values():
        for segment in (segment for rows in sides for row in rows for segment in row):
            alike[_key(segment)].append(segment)
    recurring = {segment for group in alike.values() for segment in _recurring(group, len(pages), body_size)}
    recurring -= _by_chance(recurring, [segment for group in alike.values() for segment in group])
    found = {segment for segments in pages.values() for segment in segments if segment.main.mark.pagination}
    for page, sides in edges.items():
        for rows in sides:
            found.update(_from_edge(page, rows, recurring, body_size))
    return found


def _by_chance(recurring: set[Segment], candidates: list[Segment]) -> set[Segment]:
    """Those that stand where most other pages have text of their own."""
    own: dict[int, set[Page]] = defaultdict(set)
    running: dict[int, set[Page]] = defaultdict(set)
    for segment in candidates:
        for place in {int(segment.top // 4), int(segment.baseline // 4)}:
            (running if segment in recurring else own)[place].add(segment.main.page)
    places = {segment: int(segment.baseline // 4) for segment in recurring}
    return {
        each
        for each, at in places.items()
        if len(own[at] - running[at]) >= len(running[at]) and not _PAGE_NUMBER.fullmatch(each.text)
    }


def _key(segment: Segment) -> tuple[str, bool]:
    text = "" if _PAGE_NUMBER.fullmatch(segment.text) else letters_of(segment.text)
    return text, segment.top < segment.main.page.height / 2


def _edges(page: Page, segments: list[Segment]) -> Iterator[list[list[Segment]]]:
    """The rows at each edge, from the outside in, and the first row of the body after them."""
    rows = rows_of([segment for segment in segments if segment.main.upright])
    yield [row for row in rows[: _MAX_ROWS + 1] if row[0].top < page.height / 2]
    yield [row for row in rows[: -_MAX_ROWS - 2 : -1] if row[0].top >= page.height / 2]
    for segment in segments:
        if not segment.main.upright and not 0.08 * page.width < segment.centre < 0.92 * page.width:
            yield [[segment]]


def _recurring(group: list[Segment], page_count: int, body_size: float) -> Iterator[Segment]:
    places: dict[tuple[int, float], list[Segment]] = defaultdict(list)
    for segment in group:
        page = segment.main.page
        distance = min(segment.baseline, page.height - segment.baseline)
        for shift in (0, 0.5):  # Two scales, so that no pair is parted by rounding.
            places[int(distance / 8 + shift) * 2 + bool(shift), round(segment.size)].append(segment)
    for same in places.values():
        count = len({segment.main.page for segment in same})
        if count < 2 or not _only_page_number_changes(same):
            continue
        first = same[0]
        if first.size > 1.25 * body_size and _key(first)[0]:
            # Slides repeat their titles. A masthead is on nearly every page, and is read on the first.
            if count >= max(3, 0.8 * page_count):
                yield from (segment for segment in same if segment.main.page is not first.main.page)
        elif (
            count > 2
            or page_count == 2
            or (page_count <= 4 and first.top < first.main.page.height / 2)
            or in_margin(first.box, first.main.page, _OUTERMOST)
        ):
            yield from same


def _only_page_number_changes(same: list[Segment]) -> bool:
    """The headings "Step 1" and "Step 2" may each start a page, and so may rows of figures."""
    if in_margin(same[0].box, same[0].main.page, _OUTERMOST):
        return True
    steady = [set(map(int, _NUMBERS.findall(each.text))) for each in same]
    counting = [{n - each.main.page.number for n in numbers} for each, numbers in zip(same, steady, strict=True)]
    pairs = range(len(same) - 1)
    return 2 * sum(steady[i] == steady[i + 1] or bool(counting[i] & counting[i + 1]) for i in pairs) > len(pairs)


def _from_edge(page: Page, rows: list[list[Segment]], recurring: set[Segment], body_size: float) -> list[Segment]:
    found: list[Segment] = []
    pending: list[Segment] = []
    for index, row in enumerate(rows[:_MAX_ROWS]):
        first = row[0]
        if not first.main.upright:
            return (
                [first] if first in recurring or max(first.left, page.width - first.right) > 0.94 * page.width else []
            )
        if not index and len(row) == 1 and first.text == str(page.number) and first.top > 0.75 * page.height:
            found.append(first)
        if not in_margin(first.box, page, _MARGIN + 0.03 * (page.width > page.height)):
            break
        inner = rows[index + 1][0] if index + 1 < len(rows) else None
        apart = inner is None or abs(inner.baseline - first.baseline) > 1.7 * min(first.size, inner.size)
        outermost = in_margin(first.box, page, _OUTERMOST)
        known = [segment for segment in row if segment in recurring]
        if (index == 0 and apart and len(row) == 1) or outermost:
            known += [each for each in (row[0], row[-1]) if _is_page_number(each, body_size, index == 0 and apart)]
        if not known and not outermost:
            break
        # A chapter's name beside the page number changes too often to recur.
        if known and outermost and apart and page.height > page.width:
            known += [segment for segment in row if segment.size <= 1.05 * body_size and len(segment.text) < 120]
        pending += known
        if len({round(segment.baseline) for segment in pending}) > 3:
            break  # a passage that is said again
        # A table's header row recurs too, but its next row follows closely.
        if apart or (outermost and len(row) < 4):
            found, pending = found + pending, []
    return found


def _is_page_number(segment: Segment, body_size: float, alone: bool) -> bool:
    if segment.text == str(segment.main.page.number):
        return segment.size < 0.04 * segment.main.page.height
    return (
        alone
        and bool(_PAGE_NUMBER.fullmatch(segment.text))
        and segment.size < 1.3 * body_size
        and segment.text[-1] != "."
    )
