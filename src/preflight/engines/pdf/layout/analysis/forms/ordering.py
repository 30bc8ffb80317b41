"""A form is filled in row by row, though its labels may line up as columns do."""

from itertools import pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_height, shared_width
from preflight.engines.pdf.layout.analysis.drawn import sort_graphics
from preflight.engines.pdf.layout.analysis.parts import Kid, Paragraph, Region
from preflight.engines.pdf.model import Annotation, Page, Run

_MIN_FIELDS, _PROSE_LINES = 3, 5
_FIELDS_PER_JUMP = 20
_ROW = 5  # points


def order_by_rows(kids: list[Kid], page: Page, fields: list[Box]) -> None:
    """Sorts those of the page that stand among its fields. What is above and below them keeps its order."""
    # `fields` are in the order of their tags. Where that goes down the page, it is the author's or as good.
    back = sum(second[3] < first[1] + 2 for first, second in pairwise(fields))
    if len(fields) < _MIN_FIELDS or back <= len(fields) // _FIELDS_PER_JUMP:
        return
    starts = {kid: start for kid in kids if isinstance(kid, Region) and (start := _start(kid, page))}
    top, bottom = min(box[1] for box in fields) - 3 * _ROW, max(box[3] for box in fields)
    among = sorted((kid for kid in starts if top < starts[kid][1] < bottom), key=lambda kid: starts[kid][1])
    prose = [k.area.box for k in among if isinstance(k.area, Paragraph) and len(k.area.lines) > _PROSE_LINES]
    if any(shared_height(a, b) > 0 > shared_width(a, b) for a in prose for b in prose):
        return
    rows: dict[Region, float] = {}
    row = -1e9
    for kid in among:
        rows[kid] = row = row if starts[kid][1] - row < _ROW else starts[kid][1]
    gutters = _gutters(page)

    def place(kid: Region) -> tuple[float, ...]:
        """A frame is read to its end before the one beside it."""
        x, y = starts[kid]
        end = max((bottom for left, top, _, bottom in gutters if x > left and top < y < bottom), default=rows[kid])
        return end, sum(x > left and top < y < bottom for left, top, _, bottom in gutters), rows[kid], x

    ordered = [kid for kid in starts if starts[kid][1] <= top]
    ordered += sorted(among, key=place) + [kid for kid in starts if starts[kid][1] >= bottom]
    for at, region in zip([at for at, kid in enumerate(kids) if kid in starts], ordered, strict=True):
        kids[at] = region


def _gutters(page: Page) -> list[Box]:
    """The empty strips between frames that stand side by side."""
    drawn = sort_graphics(page.graphics, [])
    sides = [rule for rule in drawn.upright if rule.end - rule.start > 6 * _ROW][:100]
    strips = (
        (first.place, max(first.start, second.start), second.place, min(first.end, second.end))
        for first in sides
        for second in sides
        if 3 < second.place - first.place < 40
    )
    return [
        (left, top, right, bottom)
        for left, top, right, bottom in strips
        if bottom - top > 6 * _ROW
        and not any(
            top - 2 < rule.place < bottom + 2 and rule.start < (left + right) / 2 < rule.end for rule in drawn.level
        )
    ]


def _start(region: Region, page: Page) -> tuple[float, float] | None:
    """Its left and its first baseline, if it starts on the page."""
    for each in region.walk():
        if isinstance(each, Run) and each.text.strip():
            return (each.left, each.baseline) if each.page is page else None
    first = next((each for each in region.walk() if not isinstance(each, Region)), None)
    if first is None or first.page is not page:
        return None
    box = first.box if isinstance(first, Annotation) or not region.area else region.area.box
    return box[0], box[1] + 2 * _ROW
