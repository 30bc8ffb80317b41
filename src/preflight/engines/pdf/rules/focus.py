"""The order in which the Tab key reaches links and fields."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_height, shared_width
from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.layout.blocks import FLOATING, blocks_by_page, owners
from preflight.engines.pdf.layout.lines import Line, split_lines
from preflight.engines.pdf.model import Annotation, Document, Page
from preflight.engines.pdf.rules.annotations import shown
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_annotation, rule

_MAX_JUMPS = 3


def _tab_sequence(document: Document, page: Page, stops: list[Annotation]) -> list[Annotation]:
    order = page.node.name("/Tabs")
    if order in ("R", "C"):
        return []
    if order != "S" or not document.tagged:
        return stops
    owner_of = owners(document)
    tagged = [(a.element.first_piece, a) for a in stops if a.element and owner_of[a.element][1].isdisjoint(FLOATING)]
    return [annotation for _, annotation in sorted(tagged, key=lambda pair: pair[0])]


def _in_one_column(lines: list[Line], upper: Box, lower: Box) -> bool:
    """Whether they overlap from side to side, or a line of text between their heights reaches from one to the other."""
    return upper[0] < lower[2] or any(
        upper[1] < line.baseline < lower[3] and line.left < lower[2] and line.right > upper[0] for line in lines
    )


def _place_in_text(lines: list[Line], box: Box) -> int | None:
    """The index of the nearest line that is more than the annotation's own words."""
    near = [
        (abs(line.baseline - box[3]), index)
        for index, line in enumerate(lines)
        if abs(line.baseline - box[3]) < 2.5 * line.size
        and shared_width(line.box, box) > -line.size
        and (shared_height(line.box, box) < line.size / 2 or line.left < box[0] - 9 or line.right > box[2] + 9)
    ]
    return min(near)[1] if near else None


def _jump(lines: list[Line], this: Box, following: Box) -> str | None:
    """Where the one reached first stands, if it should come second."""
    height = min(this[3] - this[1], following[3] - following[1])
    if following[3] <= this[1] + 0.3 * height and _in_one_column(lines, following, this):
        return "below it"
    if shared_width(this, following) > 0:
        return None
    if shared_height(this, following) > 0.7 * height:
        backward = following[0] < this[0]
        return "after it" if backward and not any(is_right_to_left(line.text) for line in lines) else None
    first, second = _place_in_text(lines, this), _place_in_text(lines, following)
    return "later in the text" if first is not None and second is not None and second < first - 2 else None


def _is_one_link(first: Annotation, second: Annotation) -> bool:
    """A link that wraps is an annotation on each line."""
    targets = [(a.node.get("/A"), a.node.get("/Dest")) for a in (first, second)]
    return (first.element is not None and first.element is second.element) or (
        first.subtype == "Link" and targets[0] == targets[1]
    )


@rule(
    "focus-order",
    "Tab order does not follow the layout",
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
        if len(sequence) < 2:
            continue
        # A table's cells stand side by side, so their lines say nothing of columns of text.
        prose = (block for block in blocks_by_page(document).get(page, ()) if "table" not in block.context)
        lines = [line for block in prose for line in block.lines]
        lines = lines if document.tagged else split_lines([run for run in page.runs if run.upright])
        cause = " The page is not set to tab in the order of its tags." * (page.node.name("/Tabs") != "S")
        jumps = [
            Fault(f"The Tab key reaches this only after a link or field that is {where}.{cause}", second)
            for first, second in pairwise(sequence)
            if not _is_one_link(first, second) and (where := _jump(lines, first.box, second.box))
        ]
        # A page whose whole order is wrong is mended in one go.
        if len(jumps) > _MAX_JUMPS:
            jumps = [replace(jumps[0], occurrences=len(jumps), others=[each.subject for each in jumps[1:]])]
        yield from jumps
