"""The order of the tags, against the order in which the page is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_height, shared_width, union
from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.layout.blocks import FLOATING, Block, blocks, body_style, by_column, usual_pitch, wraps
from preflight.engines.pdf.layout.grid import grids
from preflight.engines.pdf.layout.lines import ends_sentence
from preflight.engines.pdf.model import Document, Element, Page, view
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_text, rule

_REORDER = fix(
    "Put the tags in the order in which the page is read.",
    "in the Tags panel, drag the tag or its content to its place; the arrow keys walk the order.",
    "keep the text in one flow with real columns, anchor boxes where they are read (PowerPoint: Reading Order "
    "pane; InDesign: Articles panel), and export again.",
)
_LOOK_AHEAD = 30
_MAX_PARAGRAPHS = 60


@dataclass(slots=True, eq=False)
class _Stop:
    """A block, or a table's blocks on one page, which have an order of their own."""

    first: Block
    last: Block
    box: Box

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def is_prose(self) -> bool:
        return self.first is self.last and len(self.first.lines) > 1


def _outer_table(block: Block, known: dict[Element, Element]) -> Element:
    trail, element = [], block.element
    while element not in known and element.role != "Table" and element.parent:
        trail.append(element)
        element = element.parent
    table = known.get(element, element)
    known.update(dict.fromkeys(trail, table))
    return table


@view
def _stops(document: Document) -> list[_Stop]:
    known: dict[Element, Element] = {}
    flow = (block for block in blocks(document) if block.context.isdisjoint(FLOATING))
    stops = []
    for _, group in groupby(flow, lambda b: (b.page, _outer_table(b, known)) if "table" in b.context else b):
        first, *others = group
        if others:
            stops.append(_Stop(first, others[-1], union(block.box for block in (first, *others))))
        else:
            stops += [_Stop(part, part, part.box) for part in by_column(first)]
    return stops


def _goes_back(first: Box, second: Box, mirrored: bool) -> bool:
    """Whether the second stands before the first in its line."""
    return second[0] >= first[2] - 1 if mirrored else second[2] <= first[0] + 1


def _continues_below(upper: Box, lower: Box, size: float) -> bool:
    return abs(lower[0] - upper[0]) < 3 * size and -size < lower[1] - upper[3] < 2.5 * size


def _column(stops: list[_Stop], index: int, step: int) -> tuple[Box, int]:
    """The stops that lie straight above or below this one in the order, and how many lines they have."""
    box, lines = stops[index].box, 0
    # A short heading says little of its column's width.
    widest = 1.6 * max(box[2] - box[0], 0.28 * stops[index].first.page.width)
    for at in range(index, max(-1, min(len(stops), index + step * _LOOK_AHEAD)), step):
        other, before = stops[at].box, stops[at - step].box if at != index else None
        if before and (shared_width(box, other) <= 0 or stops[at].width > widest or (other[1] - before[1]) * step < 0):
            break
        box, lines = union((box, other)), lines + len(stops[at].first.lines)
    return box, lines


def _interrupts(document: Document, this: _Stop, rest: _Stop) -> bool:
    """Whether `rest` goes on with the paragraph that `this` left unfinished."""
    upper, lower = this.last.lines[-1], rest.first.lines[0]
    if rest.first.element is this.last.element:
        return True
    if not ends_sentence(upper.text) and lower.text[0].islower():
        return True
    tight = lower.baseline - upper.baseline < 1.1 * usual_pitch(document, upper) and lower.left < this.box[0] + 1
    return tight and len(upper.text) > 25 and wraps(upper, lower, max(this.box[2], min(rest.box[2], upper.right + 40)))


def _step_back(stops: list[_Stop], index: int) -> tuple[str, str] | None:
    """Where the stop at the index stands, if the next one should have come before it; and the kind of fault."""
    this, following = stops[index], stops[index + 1]
    left_off, resumed, size = this.last.lines[-1].box, following.first.lines[0].box, this.last.size
    ending = following.last.lines[-1].box
    if any(
        _continues_below(ending, stop.first.lines[0].box, size) and ending[3] < stop.box[1] + 1
        for stop in stops[max(index - 3, 0) : index]
    ):
        return "below it", "above"
    if shared_width(this.box, following.box) > 0.3 * min(this.width, following.width):
        # A table that runs over two columns leaves off in one of them.
        upward = following.box[3] <= this.box[1] + 0.5 * size
        inside = resumed[3] < left_off[1] and shared_width(left_off, resumed) > 0 and resumed[1] < this.box[1]
        return ("below it", "above") if upward or inside else None
    if not _goes_back(this.box, following.box, is_right_to_left(following.first.text)):
        return None
    is_small_print = following.first.size < 0.85 * size and following.box[1] > 0.75 * following.first.page.height
    if following.box[1] >= this.box[3] - 0.5 * size or is_small_print:
        return None
    (read, read_lines), (late, late_lines) = _column(stops, index, -1), _column(stops, index + 1, 1)
    alike = 0.7 < (read[2] - read[0]) / max(late[2] - late[0], 1) < 1.43
    same_line = len(this.first.lines) == len(following.first.lines) == 1 and abs(left_off[3] - resumed[3]) < 1
    if (alike and min(read_lines, late_lines) >= 3) or (same_line and min(read_lines, late_lines) == 1):
        return "in a later column", "column"
    return None


def _late_column(stops: list[_Stop]) -> _Stop | None:
    """A paragraph that is read after its like in a later column, with other matter in between."""
    prose = [stop for stop in stops if stop.first.is_paragraph and len(stop.first.lines) > 2][:_MAX_PARAGRAPHS]
    for read, late in combinations(prose, 2):
        if shared_height(read.box, late.box) > 0 and _goes_back(read.box, late.box, is_right_to_left(late.first.text)):
            alike = 0.85 < read.width / max(late.width, 1) < 1.18 and read.first.style == late.first.style
            if alike and ends_sentence(read.first.text):
                return late
    return None


def _page_faults(document: Document, stops: list[_Stop]) -> Iterator[Fault]:
    crossings, is_sound = [], True
    for index, (this, following) in enumerate(pairwise(stops)):
        left_off, size = this.last.lines[-1].box, this.last.size
        if back := _step_back(stops, index):
            is_sound = False
            yield Fault(f"Screen readers read this after text that is {back[0]}.", following.first.runs, back[1])
        elif this.last.is_paragraph and not _continues_below(left_off, following.first.lines[0].box, size):
            later = stops[index + 2 : index + _LOOK_AHEAD]
            rest = next((stop for stop in later if _continues_below(left_off, stop.first.lines[0].box, size)), None)
            if rest is None or abs(rest.first.size - size) > 0.3:
                continue
            if _interrupts(document, this, rest):
                yield Fault(
                    "Screen readers read this in the middle of a paragraph beside it.", following.first.runs, "cut"
                )
            elif this.is_prose and following.is_prose and 0.7 < this.width / max(following.width, 1) < 1.43:
                crossings.append(following)
    if len(crossings) >= 2:
        yield Fault("The order goes back and forth between columns.", crossings[0].first.runs, "zigzag")
    elif is_sound and (late := _late_column(stops)):
        yield Fault("Screen readers read this after text that is in a later column.", late.first.runs, "column")


def _is_side_matter(document: Document, stops: list[_Stop], ahead: Page) -> bool:
    """Margin notes, boxes and tables may wait until the text that runs on to the next page has been read."""
    body = body_style(document)
    running = any(stop.first.is_paragraph and stop.first.style == body for stop in stops)
    return ahead.number == stops[0].first.page.number + 1 and not running


def _row_faults(document: Document) -> Iterator[Fault]:
    structure = document.structure
    for grid in grids(document):
        above = None
        for row in grid.rows:
            starts = [run for cell in row if (run := structure.first_run(cell.element)) and run.upright]
            if not starts:
                continue
            first = starts[0]
            if any(b.right < a.left and b.page is a.page and b.top < a.bottom for a, b in pairwise(starts)):
                if not any(is_right_to_left(run.text) for run in starts) and len(set(grid.widths)) == 1:
                    yield Fault("The cells of this row are not read from side to side.", starts, "cells")
                    break
            elif above and above.page is first.page and first.bottom < above.top and abs(first.left - above.left) < 20:
                yield Fault("Screen readers read this row after a row that is below it.", starts, "rows")
                break
            above = min(starts, key=lambda run: run.top) if all(cell.row_span == 1 for cell in row) else None


@rule(
    "reading-order",
    "Tags do not follow the reading order",
    "major",
    cite("1.3.2", "7.2", "", "09-001"),
    _REORDER,
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def reading_order(document: Document) -> Iterator[Fault]:
    """Finds tags that go up a column, back a column or a page, or into a sidebar in the middle of a sentence."""
    previous: Page | None = None
    last: Element | None = None
    for page, group in groupby(_stops(document), lambda stop: stop.first.page):
        stops = list(group)
        if previous and page.number < previous.number and not _is_side_matter(document, stops, previous):
            yield Fault(f"Screen readers read this after text on page {previous.number}.", stops[0].first.runs, "page")
        yield from _page_faults(document, stops)
        # A tag that merely runs over on to the next page has not yet turned the page.
        if stops[-1].last.element is not last:
            previous, last = page, stops[-1].last.element
    yield from _row_faults(document)


def _is_jumbled(block: Block) -> bool:
    if len(block.runs) == 1:
        return False
    for upper, lower in pairwise(block.lines):
        # The next column starts higher up, but further on.
        rises = lower.baseline < upper.baseline - 0.7 * upper.size and lower.left < upper.right - upper.size
        if rises and min(len(upper.text), len(lower.text)) > 3 and shared_width(upper.box, lower.box) > 0:
            return True
    for line in block.lines:
        for first, second in pairwise(line.runs):
            if second.right <= first.left + 1 and min(len(first.text.strip()), len(second.text.strip())) > 2:
                return True
    return False


@rule(
    "content-order",
    "Content of a tag is out of order",
    "major",
    cite("1.3.2", "7.2", "", "09-001"),
    _REORDER,
    applies=has_text,
    needs_tags=True,
    assisted=True,
)
def content_order(document: Document) -> Iterator[Fault]:
    """Within one tag, lines follow each other down the page and words along the line."""
    for block in blocks(document):
        spoken = "figure" not in block.context and not block.element.replaced
        if spoken and _is_jumbled(block) and not is_right_to_left(block.text):
            identity = "".join(sorted(block.text.split()))[:100]
            yield Fault("The lines or words of this tag are read out of order.", block.runs, identity=identity)
