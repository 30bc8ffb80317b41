"""Finds what lies behind and in front of the text and pictures of a slide, and so what an audience sees of them."""

from collections.abc import Iterator
from typing import NamedTuple

from preflight.engines.contract import Box
from preflight.engines.ooxml.colours import CLEAR, UNKNOWN, WHITE, Fill, layered
from preflight.engines.ooxml.drawings import about
from preflight.engines.ooxml.markup import attribute, truthy
from preflight.engines.ooxml.model import WHOLE
from preflight.engines.ooxml.sight import is_opaque, is_seen, seen_text
from preflight.engines.pptx.geometry import is_visible, overlap, share_covered, stroked, text_area, text_extent
from preflight.engines.pptx.model import Behind, Deck, Paragraph, RunFormat, Shape, Slide

# Where the text lies is an estimate, so a shape must cover nearly all of it, and may graze it.
_COVERS, _GRAZES = 0.9, 0.1
# Capitals and wide fonts run this much further than the estimate.
_WIDER = 0.3
_BANDS = 24


class _Layer(NamedTuple):
    shape: Shape
    box: Box
    fill: Fill
    # It paints all of its box.
    solid: bool
    # It paints only the box's edge, or a diagonal.
    hollow: bool = False


def _layers(shape: Shape) -> Iterator[_Layer]:
    box = shape.box
    # An empty placeholder is not drawn in a show.
    if (
        box is None
        or shape.element.tag.endswith("}grpSp")
        or (shape.placeholder and shape.graphic and shape.graphic.kind == "shape")
    ):
        return
    if shape.stroke:
        straight = min(box[2] - box[0], box[3] - box[1]) <= shape.stroke[0]
        yield _Layer(shape, stroked(shape, box), shape.stroke[1], straight, not straight)
    if shape.fill != (CLEAR,) and not shape.element.tag.endswith("}cxnSp"):
        yield _Layer(shape, box, shape.fill, shape.rectangular and not shape.turned)


class Stack:
    """The painted shapes of a slide from back to front, indexed by the bands of the slide that they reach."""

    def __init__(self, deck: Deck, slide: Slide) -> None:
        self._slide, self._deck = slide, deck
        shapes = [*slide.backdrop, *slide.shapes]
        self._depth = {shape: depth for depth, shape in enumerate(shapes)}
        self._painted = [layer for shape in shapes for layer in _layers(shape)]
        self._tiles: dict[tuple[int, int], list[int]] = {}
        if len(self._painted) > _BANDS:
            for index, layer in enumerate(self._painted):
                for tile in self._tiles_of(layer.box):
                    self._tiles.setdefault(tile, []).append(index)

    def _tiles_of(self, box: Box) -> Iterator[tuple[int, int]]:
        sizes = (self._deck.width, self._deck.height) * 2
        left, top, right, bottom = (
            min(_BANDS, max(0, int(e / size * _BANDS))) for e, size in zip(box, sizes, strict=True)
        )
        return ((x, y) for x in range(left, right + 1) for y in range(top, bottom + 1))

    def _touching(self, shape: Shape, box: Box) -> list[_Layer]:
        near = self._painted
        if self._tiles:
            near = [near[i] for i in sorted({i for tile in self._tiles_of(box) for i in self._tiles.get(tile, ())})]
        return [layer for layer in near if layer.shape is not shape and share_covered(box, layer.box)]

    def behind(self, shape: Shape, box: Box) -> Behind | None:
        """None for text that a shape in front of it hides."""
        slide, touching = self._slide, self._touching(shape, box)
        paints = layered(slide.background, (WHITE,))
        picture_of: object = slide.background_from if UNKNOWN in paints else None
        box = text_area(shape, box) if touching else box
        for layer in touching:
            share = share_covered(box, layer.box)
            whole = share >= _COVERS and layer.solid
            if self._depth[layer.shape] > self._depth[shape]:
                if whole and all(paint.rgb and paint.opacity >= 1 for paint in layer.fill):
                    return None
            elif share > _GRAZES and not (layer.hollow and _is_within_outline(box, layer.shape)):
                paints = layered(layer.fill, paints) + (() if whole else paints)
                if UNKNOWN in layer.fill:
                    picture_of = layer.shape.element if layer.shape.inherited else None
        if _is_frame(shape):
            return Behind(paints, picture_of)
        return Behind(layered(shape.fill, paints), None if UNKNOWN in shape.fill else picture_of)

    def in_front(self, shape: Shape, box: Box) -> list[Box]:
        """The boxes of all that may hide some of this one."""
        # A frame around a part of a picture points at it, and hides none of it.
        is_picture = shape.graphic is not None and shape.graphic.picture is not None
        return [
            layer.box
            for layer in self._touching(shape, box)
            if self._depth[layer.shape] > self._depth[shape]
            and is_opaque(layer.fill)
            and not (layer.hollow and (is_picture or _is_within_outline(box, layer.shape)))
        ]


def _is_frame(shape: Shape) -> bool:
    """A table's cells and a chart's parts have fills of their own."""
    return shape.element.tag.endswith("}graphicFrame")


def _is_within_outline(box: Box, shape: Shape) -> bool:
    is_line = shape.graphic is not None and shape.graphic.kind == "line"
    return shape.box is not None and not is_line and share_covered(box, shape.box) >= _COVERS


def papers_of(paragraph: Paragraph, format_: RunFormat, behind: Behind) -> Fill:
    papers = behind.paints
    for top in filter(None, (paragraph.cell.fill if paragraph.cell else None, format_.highlight)):
        papers = layered((top,), papers)
    return papers


def showings(deck: Deck, inherited: Shape) -> Iterator[Behind]:
    """What lies behind a shape of a master or layout, on each slide that shows it."""
    for slide in deck.slides:
        for shape in slide.backdrop:
            if (
                shape.element is inherited.element
                and shape.box
                and (behind := Stack(deck, slide).behind(shape, shape.box))
            ):
                yield behind


def look_at(deck: Deck) -> None:
    """Fills in what is seen of each shape."""
    inherited = set(deck.inherited)
    for slide in deck.slides:
        stack = Stack(deck, slide)
        for shape in (*(each for each in slide.backdrop if each in inherited and each.slide is slide), *slide.shapes):
            graphic = shape.graphic
            if shape.text or (graphic and graphic.labels):
                _look_at_text(deck, stack, shape)
            if graphic and graphic.picture and shape.box:
                graphic.covers = _covers(deck, stack, shape, shape.box)
    for link in deck.links:
        is_group = link.place.element.tag.endswith("}grpSp")
        members = [each for each in link.place.slide.shapes if each.group] if is_group else [link.place]
        link.conceals = bool(link.text) and any(each.seen != each.text for each in members)


def _look_at_text(deck: Deck, stack: Stack, shape: Shape) -> None:
    box = shape.box
    behind = shape.behind = stack.behind(shape, box) if box and is_visible(deck, shape) else None
    if box and not _is_in_the_open(deck, stack, shape, box):
        behind = None
    if box is None and not truthy(attribute(about(shape.element), "hidden")):
        # Nothing says where it stands, so only its colours can hide it.
        behind = Behind(layered(shape.fill, layered(shape.slide.background, (WHITE,))))
    unseen = {
        element: None
        for paragraph in shape.paragraphs
        for _, format_, element in paragraph.runs
        if behind is None or not is_seen(format_.ink, papers_of(paragraph, format_, behind), format_.size)
    }
    lines = (seen_text((run.text, run.element not in unseen) for run in each.runs) for each in shape.paragraphs)
    shape.seen, shape.unseen = "\n".join(lines).strip(), tuple(unseen)
    if graphic := shape.graphic:
        graphic.conceals = behind is None or shape.seen != shape.text
        graphic.stand_on(behind.paints if behind else ())


def _is_in_the_open(deck: Deck, stack: Stack, shape: Shape, box: Box) -> bool:
    """Letters are not laid out, so what may hide one of them counts as hiding all."""
    left, top, right, bottom = text_extent(shape, box) if shape.text else box
    margin = shape.size * 0.3
    # The estimate of a long text's height may be out by a few lines.
    slack = max(margin, (bottom - top) * 0.2)
    if left < -2 * margin or top < -slack or right > deck.width * 1.05 or bottom > deck.height + slack:
        return False
    wider = (right - left) * _WIDER
    if shape.text:
        left, right = min(left, max(box[0], left - wider)), max(right, min(box[2], right + wider))
    reach = (left + margin, top + margin, right - margin, bottom - margin)
    return not any(overlap(reach, cover) for cover in stack.in_front(shape, reach))


def _covers(deck: Deck, stack: Stack, shape: Shape, box: Box) -> tuple[Box, ...]:
    left, top, right, bottom = box
    outside = [
        (left, top, 0, bottom),
        (left, top, right, 0),
        (deck.width, top, right, bottom),
        (left, deck.height, right, bottom),
    ]
    hidden = [each for each in (*stack.in_front(shape, box), *outside) if share_covered(box, each)]
    if hidden and shape.turned:
        return (WHOLE,)
    width, height = right - left, bottom - top
    return tuple(
        ((a - left) / width, (b - top) / height, (c - left) / width, (d - top) / height) for a, b, c, d in hidden
    )
