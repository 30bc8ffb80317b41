"""The order of the tags, against the order in which the page is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_height, shared_width, union
from preflight.engines.pdf.layout.blocks import Block, blocks, blocks_by_page, body_style, owners
from preflight.engines.pdf.layout.grid import grids
from preflight.engines.pdf.layout.lines import ends_sentence, is_right_to_left
from preflight.engines.pdf.model import Annotation, Document, Element, Page, view
from preflight.engines.pdf.rules.annotations import shown
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_annotation, has_text, rule

_REORDER = fix(
    "Put the tags in the order in which the page is read.",
    "in the Tags panel, drag the tag or its content to its place; the arrow keys walk the order.",
    "keep the text in one flow with real columns, anchor boxes where they are read (PowerPoint: Reading Order "
    "pane; InDesign: Articles panel), and export again.",
)
# These are tagged where they are referred to, not where they stand.
_FLOATING = frozenset({"figure", "note", "caption"})
_LOOK_AHEAD = 30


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
    flow = (block for block in blocks(document) if block.context.isdisjoint(_FLOATING))
    stops = []
    for _, group in groupby(flow, lambda b: (b.page, _outer_table(b, known)) if "table" in b.context else b):
        members = list(group)
        box = members[0].box if len(members) == 1 else union(block.box for block in members)
        stops.append(_Stop(members[0], members[-1], box))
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


def _page_faults(stops: list[_Stop]) -> Iterator[Fault]:
    crossings = []
    for index, (this, following) in enumerate(pairwise(stops)):
        left_off, resumed = this.last.lines[-1].box, following.first.lines[0].box
        size, mirrored = this.last.size, is_right_to_left(following.first.text)
        if shared_width(this.box, following.box) > 0.3 * min(this.width, following.width):
            # A block that itself runs over two columns leaves off, or starts, in one of them.
            upward = following.box[3] <= this.box[1] + 0.5 * size
            if upward or (
                resumed[3] < left_off[1] and shared_width(left_off, resumed) > 0 and resumed[1] < this.box[1]
            ):
                yield Fault("This is read after text that stands below it.", following.first.runs, "above")
            continue
        if _goes_back(this.box, following.box, mirrored) and following.box[1] < this.box[3] - 0.5 * size:
            (read, read_lines), (late, late_lines) = _column(stops, index, -1), _column(stops, index + 1, 1)
            alike = 0.7 < (read[2] - read[0]) / max(late[2] - late[0], 1) < 1.43
            if following.first.size < 0.85 * size and following.box[1] > 0.75 * following.first.page.height:
                continue  # small print at the foot of a column
            same_line = len(this.first.lines) == len(following.first.lines) == 1 and abs(left_off[3] - resumed[3]) < 1
            if (alike and min(read_lines, late_lines) >= 3) or (same_line and min(read_lines, late_lines) == 1):
                yield Fault("This is read after text that stands in a later column.", following.first.runs, "column")
                continue
        if not this.is_prose:
            continue
        later = stops[index + 2 : index + _LOOK_AHEAD]
        rest = next((stop for stop in later if _continues_below(left_off, stop.first.lines[0].box, size)), None)
        if rest and rest.first.style == this.last.style and this.last.is_paragraph:
            if rest.first.element is this.last.element or (
                not ends_sentence(this.last.text) and rest.first.text[0].islower()
            ):
                yield Fault(
                    "This is read in the middle of a sentence that stands beside it.", following.first.runs, "cut"
                )
            elif following.is_prose and 0.7 < this.width / max(following.width, 1) < 1.43:
                crossings.append(following)
    if len(crossings) >= 2:
        yield Fault("The order goes back and forth between columns.", crossings[0].first.runs, "zigzag")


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
            starts = [run for cell in row if (run := next(structure.runs_of(cell.element), None)) and run.upright]
            if not starts:
                continue
            first = starts[0]
            if any(b.right < a.left and b.page is a.page and b.top < a.bottom for a, b in pairwise(starts)):
                if not any(is_right_to_left(run.text) for run in starts) and len(set(grid.widths)) == 1:
                    yield Fault("The cells of this row are not read from side to side.", starts, "cells")
                    break
            elif above and above.page is first.page and first.bottom < above.top and abs(first.left - above.left) < 20:
                yield Fault("This row is read after one that stands below it.", starts, "rows")
                break
            above = min(starts, key=lambda run: run.top) if all(cell.row_span == 1 for cell in row) else None


@rule(
    "reading-order",
    "The tags follow the reading order",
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
    for page, group in groupby(_stops(document), lambda stop: stop.first.page):
        stops = list(group)
        if previous and page.number < previous.number and not _is_side_matter(document, stops, previous):
            yield Fault(f"This is read after text on page {previous.number}.", stops[0].first.runs, "page")
        yield from _page_faults(stops)
        previous = page
    yield from _row_faults(document)


def _is_jumbled(block: Block) -> bool:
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
    "The content of a tag is in reading order",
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


def _tab_sequence(document: Document, page: Page, stops: list[Annotation]) -> list[Annotation]:
    order = page.node.name("/Tabs")
    if order in ("R", "C"):
        return []
    if order != "S" or not document.tagged:
        return stops
    owner_of = owners(document)
    tagged = [(a.element.first_piece, a) for a in stops if a.element and owner_of[a.element][1].isdisjoint(_FLOATING)]
    return [annotation for _, annotation in sorted(tagged, key=lambda pair: pair[0])]


def _in_one_column(document: Document, page: Page, upper: Box, lower: Box) -> bool:
    """Whether they overlap from side to side, or a line of text between their heights reaches from one to the other."""
    if upper[0] < lower[2]:
        return True
    lines = (line for block in blocks_by_page(document).get(page, ()) for line in block.lines)
    return any(upper[1] < line.baseline < lower[3] and line.left < lower[2] and line.right > upper[0] for line in lines)


def _is_one_link(first: Annotation, second: Annotation) -> bool:
    """A link that wraps is an annotation on each line."""
    targets = [(a.node.get("/A"), a.node.get("/Dest")) for a in (first, second)]
    return (first.element is not None and first.element is second.element) or (
        first.subtype == "Link" and targets[0] == targets[1]
    )


@rule(
    "focus-order",
    "The Tab key follows the layout",
    "major",
    cite("2.4.3", "7.18.1", "", "28-001"),
    fix(
        "Order the links and fields as they are read.",
        'order their tags in the Tags panel, and set Page Properties > Tab Order to "Use Document Structure".',
        "put fields and links in the text flow, or set their tab order, and export again.",
    ),
    applies=has_annotation("Link", "Widget"),
    assisted=True,
)
def focus_order(document: Document) -> Iterator[Fault]:
    """Follows the order that the page's Tabs entry gives, and finds where it jumps back."""
    for page, group in groupby(shown(document, "Link", "Widget"), lambda annotation: annotation.page):
        sequence = _tab_sequence(document, page, [a for a in group if a.box[2] > a.box[0] and a.box[3] > a.box[1]])
        for first, second in pairwise(sequence):
            this, following = first.box, second.box
            if _is_one_link(first, second):
                continue
            height = min(this[3] - this[1], following[3] - following[1])
            upward = following[3] <= this[1] + 0.3 * height and _in_one_column(document, page, following, this)
            backward = shared_height(this, following) > 0.7 * height and following[2] <= this[0] + 1
            if upward or (backward and not any(is_right_to_left(run.text) for run in page.runs)):
                where = "below" if upward else "after"
                yield Fault(f"The Tab key reaches this only after a link or field that stands {where} it.", second)
                break
