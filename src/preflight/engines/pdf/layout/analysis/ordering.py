"""Puts the areas of a page in reading order.

The page's geometry says what has to come first. Where it leaves a choice, the order of painting decides, since most
writers paint in the order in which the author wrote.
"""

from itertools import pairwise

from preflight.engines.pdf.geometry import shared_height, shared_width
from preflight.engines.pdf.layout.analysis.parts import Area, Paragraph, Picture
from preflight.engines.pdf.layout.lines import is_right_to_left

_MAX_AREAS = 400  # on one page; more are read as they are painted


def in_reading_order(areas: list[Area]) -> list[Area]:
    text = [area for area in areas if not isinstance(area, Picture)]
    ordered = _sorted(sorted(text, key=lambda area: area.order))
    for picture in sorted((area for area in areas if isinstance(area, Picture)), key=lambda area: area.box[1::-1]):
        ordered.insert(_place_of(picture, ordered), picture)
    return ordered


def _place_of(picture: Area, ordered: list[Area]) -> int:
    """After what stands above it in its column, or else before the first thing that is not above it."""
    box = picture.box
    above = [at for at, area in enumerate(ordered) if shared_width(area.box, box) > 0 and area.box[1] < box[1]]
    start = max(above, key=lambda at: ordered[at].box[1]) + 1 if above else 0
    while start < len(ordered) and ordered[start].box[3] <= box[1] + 2:
        if start and above and ordered[start].box[1] < ordered[start - 1].box[1]:
            break
        start += 1
    return start


def _prose_size(area: Area) -> float:
    is_prose = isinstance(area, Paragraph) and len(area.lines) > 2 and len(area.lines[0].text) > 20
    return area.lines[1].look.size if is_prose and isinstance(area, Paragraph) else 0


def _sorted(areas: list[Area]) -> list[Area]:
    if not 1 < len(areas) <= _MAX_AREAS:
        return areas
    paragraphs = [area for area in areas if isinstance(area, Paragraph)]
    mirrored = sum(is_right_to_left(each.lines[0].text) for each in paragraphs) > len(paragraphs) / 2
    # Writers that paint line by line across the columns, or in no order at all, are no guide.
    jumps = sum(b.box[3] <= a.box[1] and shared_width(a.box, b.box) > 0 for a, b in pairwise(areas))
    woven = sum(not 0 <= b.order - a.last_order <= 1 for each in paragraphs for a, b in pairwise(each.lines))
    guided = jumps < 0.3 * len(areas) and woven <= 0.3 * sum(len(each.lines) for each in paragraphs)
    waiting: dict[Area, int] = dict.fromkeys(areas, 0)
    later: dict[Area, list[Area]] = {area: [] for area in areas}
    for index, first in enumerate(areas):
        for second in areas[index + 1 :]:
            if pair := _precedence(first, second, mirrored, guided):
                later[pair[0]].append(pair[1])
                waiting[pair[1]] += 1
    ordered: list[Area] = []
    while waiting:
        least = min(waiting.values())
        free = [area for area, count in waiting.items() if count == least]
        area = free[0] if guided else min(free, key=lambda each: -each.box[2] if mirrored else each.box[0])
        if guided and ordered:
            area = _straight_on(ordered[-1], area, free)
        if least or (not guided and len(free) > 1):
            area.confidence = min(area.confidence, 0.6)
        ordered.append(area)
        del waiting[area]
        for other in later[area]:
            if other in waiting:
                waiting[other] -= 1
    return ordered


def _straight_on(last: Area, painted_next: Area, free: list[Area]) -> Area:
    """A column is read to its end, unless the text is painted row by row. Even then, a title leads to its text."""
    if shared_width(last.box, painted_next.box) > 0 or not isinstance(last, Paragraph):
        return painted_next
    first = last.lines[0]
    level = (
        isinstance(painted_next, Paragraph) and abs(painted_next.lines[0].baseline - first.baseline) < 0.3 * first.size
    )
    for each in free:
        width = each.box[2] - each.box[0]
        beneath = shared_width(each.box, last.box) > 0.8 * min(width, last.box[2] - last.box[0])
        if beneath and -2 < each.box[1] - last.box[3] < 2 * first.size and shared_width(each.box, painted_next.box) < 0:
            is_text = isinstance(each, Paragraph) and len(each.lines) > 1 and each.look[:2] < last.look[:2]
            return each if is_text or not level else painted_next
    return painted_next


def _precedence(a: Area, b: Area, mirrored: bool, guided: bool) -> tuple[Area, Area] | None:
    """The two in the order that they must have, if the page demands one."""
    if shared_width(a.box, b.box) > 2:
        return (a, b) if a.box[1] + a.box[3] <= b.box[1] + b.box[3] else (b, a)
    first, second = (a, b) if (a.box[0] < b.box[0]) != mirrored else (b, a)
    if guided and not _prose_size(a) == _prose_size(b) != 0:
        return None
    widths = a.box[2] - a.box[0], b.box[2] - b.box[0]
    if guided and not 0.75 < widths[0] / max(widths[1], 1) < 1.33:
        return None
    return (first, second) if shared_height(a.box, b.box) > 0 else None
