"""Puts shapes in reading order. That is also the order of drawing, so shapes that overlap keep theirs."""

import graphlib
import itertools

from preflight.engines.ooxml.markup import Element
from preflight.engines.pptx.geometry import extent, overlap
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import Deck, Shape, Slide
from preflight.engines.pptx.rules.base import slide_fault
from preflight.engines.pptx.rules.order import belongs_before, with_text
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.pptx.markup import with_alternatives

# Every pair of shapes is compared. A slide with more is a drawing, whose order only its author knows.
_MOST_SHAPES = 200


def reading_order(job: OfficeRepair[Deck]) -> None:
    if not job.may_guess:
        return
    faults = job.faults("reading-order")
    for slide in [slide for fault in faults if fault.place for slide in fault.subject or [fault.place.slide]]:
        shapes = [shape for shape in slide.shapes if shape.group is None]
        holders = [with_alternatives(shape.element) for shape in shapes]
        # Ink and paths of motion have no box to compare.
        unmeasured = next(slide.root.iter(P + "contentPart", P + "animMotion"), None) is not None
        if unmeasured or len(shapes) > _MOST_SHAPES or len(set(holders)) < len(holders):
            continue
        order = _sorted(slide, shapes, title_only=False) or _sorted(slide, shapes, title_only=True)
        if order and order != sorted(order):
            _rearrange(holders, order)
            job.changed("reading-order", "inferred", "Put a slide's shapes in reading order.", slide_fault(slide, ""))


def _sorted(slide: Slide, shapes: list[Shape], *, title_only: bool) -> list[int] | None:
    """The title, then the present order, where a shape brings forward only those that must precede it.

    None where reading and drawing want opposite things.
    """
    read, boxes = set(with_text(slide)), [extent(shape) for shape in shapes]
    before: dict[int, list[int]] = {index: [] for index in range(len(shapes))}
    for (i, first), (j, second) in itertools.permutations(enumerate(shapes), 2):
        wanted = first in read and second in read and (first is slide.title or not title_only)
        if (i < j and overlap(boxes[i], boxes[j])) or (wanted and belongs_before(first, second)):
            before[j].append(i)
    try:
        graphlib.TopologicalSorter(before).prepare()
    except graphlib.CycleError:
        return None
    order: dict[int, None] = {}

    def place(index: int) -> None:
        if index not in order:
            for earlier in before[index]:
                place(earlier)
            order[index] = None

    for index in sorted(before, key=lambda each: shapes[each] is not slide.title):
        place(index)
    return list(order)


def _rearrange(holders: list[Element], order: list[int]) -> None:
    tree = holders[0].getparent()
    assert tree is not None
    moved = dict(zip(holders, (holders[index] for index in order), strict=True))
    for item in list(tree):
        tree.append(moved.get(item, item))
