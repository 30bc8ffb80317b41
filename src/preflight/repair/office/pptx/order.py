"""Puts shapes in reading order. That is also the order of drawing, so shapes that overlap keep theirs."""

import graphlib
import heapq
import itertools

from preflight.engines.ooxml.markup import Element
from preflight.engines.pptx.geometry import extent, overlap
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import Deck, Shape, Slide
from preflight.engines.pptx.rules.base import slide_fault
from preflight.engines.pptx.rules.order import belongs_before, with_text
from preflight.repair.office.job import Job
from preflight.repair.office.pptx.markup import with_alternatives

# Every pair of shapes is compared. A slide with more is a drawing, whose order only its author knows.
_MOST_SHAPES = 200


def reading_order(job: Job[Deck]) -> None:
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
    """The order nearest to the present one. None where reading and drawing want opposite things."""
    read, boxes = set(with_text(slide)), [extent(shape) for shape in shapes]
    graph = graphlib.TopologicalSorter[int](dict.fromkeys(range(len(shapes)), ()))
    for (i, first), (j, second) in itertools.permutations(enumerate(shapes), 2):
        wanted = first in read and second in read and (first is slide.title or not title_only)
        if (i < j and overlap(boxes[i], boxes[j])) or (wanted and belongs_before(first, second)):
            graph.add(j, i)
    try:
        graph.prepare()
    except graphlib.CycleError:
        return None
    order: list[int] = []
    ready: list[int] = []
    while graph.is_active():
        for index in graph.get_ready():
            heapq.heappush(ready, index)
        order.append(heapq.heappop(ready))
        graph.done(order[-1])
    return order


def _rearrange(holders: list[Element], order: list[int]) -> None:
    tree = holders[0].getparent()
    assert tree is not None
    moved = dict(zip(holders, (holders[index] for index in order), strict=True))
    for item in list(tree):
        tree.append(moved.get(item, item))
