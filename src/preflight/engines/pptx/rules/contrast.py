"""The contrast of text with what lies behind it: its shape, the shapes beneath, or the slide."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from preflight.engines.contract import Box
from preflight.engines.ooxml.colours import CLEAR, UNKNOWN, WHITE, Paint, over
from preflight.engines.ooxml.rules.base import once
from preflight.engines.ooxml.rules.contrast import STRICTEST, Weak, contrast_rules, measure
from preflight.engines.pptx.geometry import share_covered, text_area
from preflight.engines.pptx.model import Deck, Fill, Paragraph, RunFormat, Shape, Slide
from preflight.engines.pptx.rules.base import adopt, is_visible, repair, wording, written

_RECOLOUR = repair(
    "Darken the text or lighten what is behind it, on the master if the colour comes from there.",
    "Select the text and choose Home > Font Color, or Shape Format > Shape Fill. For links, choose Design > "
    "Variants > Colors > Customize Colors.",
    "Select the text and choose Format > Character > Font Effects > Font color.",
    "Select the text and choose Text color on the toolbar.",
)
# Where the text lies is an estimate, so a shape must cover nearly all of it, and may graze it.
_COVERS, _GRAZES = 0.9, 0.1
_MOST_PAINTS = 16
_BANDS = 24


@dataclass(frozen=True, slots=True)
class _Behind:
    """The paints that some of a text may lie on."""

    paints: Fill
    # The layout or master whose picture is among them.
    picture_of: object = None


class _Stack:
    """The painted shapes of a slide from back to front, indexed by the bands of the slide that they reach."""

    def __init__(self, deck: Deck, slide: Slide) -> None:
        self._slide, self._deck = slide, deck
        shapes = [*slide.backdrop, *slide.shapes]
        self._depth = {shape: depth for depth, shape in enumerate(shapes)}
        self._painted = [
            (shape, shape.box)
            for shape in shapes
            if shape.box and shape.fill != (CLEAR,) and not shape.element.tag.endswith(("}grpSp", "}cxnSp"))
            # An empty placeholder is not drawn in a show.
            if not (shape.placeholder and shape.graphic and shape.graphic.kind == "shape")
        ]
        self._tiles: dict[tuple[int, int], list[int]] = {}
        if len(self._painted) > _BANDS:
            for index, (_, box) in enumerate(self._painted):
                for tile in self._tiles_of(box):
                    self._tiles.setdefault(tile, []).append(index)

    def _tiles_of(self, box: Box) -> Iterator[tuple[int, int]]:
        sizes = (self._deck.width, self._deck.height) * 2
        left, top, right, bottom = (
            min(_BANDS, max(0, int(e / size * _BANDS))) for e, size in zip(box, sizes, strict=True)
        )
        return ((x, y) for x in range(left, right + 1) for y in range(top, bottom + 1))

    def _touching(self, shape: Shape, box: Box) -> list[tuple[Shape, Box]]:
        near = self._painted
        if self._tiles:
            near = [near[i] for i in sorted({i for tile in self._tiles_of(box) for i in self._tiles.get(tile, ())})]
        return [(other, at) for other, at in near if other is not shape and share_covered(box, at)]

    def behind(self, shape: Shape, box: Box) -> _Behind | None:
        """None for text that a shape in front of it hides."""
        slide, touching = self._slide, self._touching(shape, box)
        paints = tuple(over(paint, WHITE) for paint in slide.background)
        picture_of: object = slide.background_from if UNKNOWN in paints else None
        box = text_area(shape, box) if touching else box
        for other, at in touching:
            share = share_covered(box, at)
            whole = share >= _COVERS and other.rectangular and not other.turned
            if self._depth[other] > self._depth[shape]:
                if whole and all(paint.rgb and paint.opacity >= 1 for paint in other.fill):
                    return None
            elif share > _GRAZES:
                paints = _on(other.fill, paints) + (() if whole else paints)
                if UNKNOWN in other.fill:
                    picture_of = other.element if other.inherited else None
        if not shape.table:
            paints = _on(shape.fill, paints)
        return _Behind(paints, picture_of if UNKNOWN not in shape.fill or shape.table else None)


def _on(fill: Fill, paints: Fill) -> Fill:
    mixed = tuple(dict.fromkeys(over(top, below) for top in fill for below in paints))
    return mixed if len(mixed) <= _MOST_PAINTS else (UNKNOWN,)


@lru_cache(4096)
def _weakest(ink: Paint, papers: Fill) -> tuple[Paint, str, float | None, str | None]:
    """The paper on which the ink fares worst, and how."""
    measured = [(paper, *measure(over(ink, paper) if paper.rgb else ink, paper)) for paper in dict.fromkeys(papers)]
    paper, colours, ratio, doubt = min(measured, key=lambda each: each[2] or 0)
    if len(measured) > 1 and ratio is not None:
        doubt = "The text is on a gradient or on several shapes. This is the background with the least contrast."
    return paper, colours, ratio, doubt


def _weak_runs(shape: Shape, behind: _Behind) -> Iterator[Weak[Shape]]:
    texts: dict[tuple[RunFormat, Paint | None], list[tuple[Paragraph, str]]] = {}
    for paragraph in shape.paragraphs:
        fill = paragraph.cell.fill if paragraph.cell else None
        for text, format_, _ in paragraph.runs:
            texts.setdefault((format_, fill), []).append((paragraph, text))
    for (format_, fill), found in texts.items():
        papers = behind.paints
        for top in filter(None, (fill, format_.highlight)):
            papers = _on((top,), papers)
        paper, colours, ratio, doubt = _weakest(format_.ink, papers)
        if ratio is not None and ratio >= STRICTEST:
            continue
        text = " ".join("".join(text for _, text in runs) for _, runs in itertools.groupby(found, lambda each: each[0]))
        if not any(map(str.isalnum, text)):
            continue
        if shape.table and shape.table.style_unknown:
            doubt = "The table's style is not in the file, and may change the colours."
        weak = Weak(shape, wording(shape), text, format_.size, format_.bold, colours, ratio, doubt)
        weak.ink, weak.paper = format_.ink, paper
        weak.subject = (*dict.fromkeys(paragraph for paragraph, _ in found), format_)
        yield weak


@once
def _weak_text(deck: Deck) -> list[Weak[Shape]]:
    """Text on a picture of the layout or master is reported once for each colour, since one look settles it."""
    found: list[Weak[Shape]] = []
    on_pictures: dict[tuple[object, str, bool], Weak[Shape]] = {}
    slide, stack = None, None
    for shape in (*deck.written, *deck.inherited):
        if shape.box is None or not is_visible(deck, shape):
            continue
        if stack is None or shape.slide is not slide:
            slide, stack = shape.slide, _Stack(deck, shape.slide)
        behind = stack.behind(shape, shape.box)
        for weak in _weak_runs(shape, behind) if behind else ():
            if behind and behind.picture_of is not None and weak.paper.rgb is None:
                first = on_pictures.setdefault((behind.picture_of, weak.colours, shape.slide.hidden), weak)
                if first is not weak:
                    first.occurrences += 1
                    first.size, first.bold = min((first.size, first.bold), (weak.size, weak.bold))
                    continue
                weak.doubt = "Its background is a picture of the layout or master, here and wherever that is used."
            found.append(weak)
    return found


RULES = tuple(adopt(each, _RECOLOUR) for each in contrast_rules(_weak_text, written))
