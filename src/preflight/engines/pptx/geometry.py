"""Where shapes and their text lie on a slide."""

import math
from typing import NamedTuple

from preflight.engines.contract import Box
from preflight.engines.ooxml.markup import EMU_PER_POINT, A, Element, child, integer, points
from preflight.engines.pptx.model import Deck, Shape

# As shares of the font size.
_LETTER_WIDTH, _LINE_HEIGHT = 0.5, 1.2
_INSETS = (("lIns", 7.2), ("tIns", 3.6), ("rIns", 7.2), ("bIns", 3.6))


class Transform(NamedTuple):
    """Takes a point of a group to the slide: x' = xx x + xy y + dx, and y' likewise."""

    xx: float = 1.0
    xy: float = 0.0
    dx: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    dy: float = 0.0

    def after(self, inner: "Transform") -> "Transform":
        xx, xy, dx, yx, yy, dy = self
        return Transform(
            xx * inner.xx + xy * inner.yx,
            xx * inner.xy + xy * inner.yy,
            xx * inner.dx + xy * inner.dy + dx,
            yx * inner.xx + yy * inner.yx,
            yx * inner.xy + yy * inner.yy,
            yx * inner.dx + yy * inner.dy + dy,
        )

    @property
    def turns(self) -> bool:
        return abs(self.xy) + abs(self.yx) > 1e-3 * (abs(self.xx) + abs(self.yy)) or self.yy < 0

    def box(self, box: Box) -> Box:
        if self is UNCHANGED:
            return box
        xs = [self.xx * x + self.xy * y + self.dx for x in box[::2] for y in box[1::2]]
        ys = [self.yx * x + self.yy * y + self.dy for x in box[::2] for y in box[1::2]]
        return min(xs), min(ys), max(xs), max(ys)


UNCHANGED = Transform()


def _length(text: str) -> float:
    return (
        int(text) / EMU_PER_POINT
        if text.isascii() and text.isdigit() and len(text) < 13
        else points(text, EMU_PER_POINT)
    )


def frame(xfrm: Element, offset: str = "off", extent: str = "ext") -> Box | None:
    corner, size = child(xfrm, A + offset), child(xfrm, A + extent)
    if corner is None or size is None:
        return None
    left, top = _length(corner.get("x", "")), _length(corner.get("y", ""))
    return left, top, left + _length(size.get("cx", "")), top + _length(size.get("cy", ""))


def turning(xfrm: Element, box: Box, outer: Transform, *, flips: bool) -> Transform:
    """With the shape's own rotation, about its centre. Flipping matters only to the members of a group."""
    angle = math.radians(integer(xfrm.get("rot")) / 60_000)
    across, down = (-1 if flips and xfrm.get(name) in ("1", "true") else 1 for name in ("flipH", "flipV"))
    if not angle and across == down == 1:
        return outer
    x, y, cos, sin = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, math.cos(angle), math.sin(angle)
    about_centre = Transform(cos * across, -sin * down, x, sin * across, cos * down, y)
    return outer.after(about_centre).after(Transform(dx=-x, dy=-y))


def into_group(xfrm: Element, box: Box, outer: Transform) -> Transform:
    inner = frame(xfrm, "chOff", "chExt") or box
    across, down = (
        (box[i + 2] - box[i]) / (inner[i + 2] - inner[i]) if inner[i + 2] > inner[i] else 1.0 for i in (0, 1)
    )
    return outer.after(Transform(across, 0, box[0] - inner[0] * across, 0, down, box[1] - inner[1] * down))


def area(box: Box) -> float:
    return max(0.0, box[2] - box[0]) * max(0.0, box[3] - box[1])


def share_covered(box: Box, by: Box) -> float:
    width, height = min(box[2], by[2]) - max(box[0], by[0]), min(box[3], by[3]) - max(box[1], by[1])
    return width * height / (area(box) or 1) if width > 0 and height > 0 else 0.0


def stroked(shape: Shape, box: Box) -> Box:
    """With the half of its outline that lies outside. A level or upright line grows only in thickness."""
    half = shape.stroke[0] / 2 if shape.stroke else 0.0
    across, down = (0.0 if box[3 - axis] - box[1 - axis] < 1 <= box[axis + 2] - box[axis] else half for axis in (0, 1))
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def is_visible(deck: Deck, shape: Shape) -> bool:
    return shape.box is not None and share_covered(shape.box, (0, 0, deck.width, deck.height)) > 0.1


def extent(shape: Shape) -> Box | None:
    """Its box, and the text that may run out of it."""
    if shape.box is None or not shape.text:
        return shape.box and stroked(shape, shape.box)
    box, text = stroked(shape, shape.box), text_extent(shape, shape.box)
    return min(box[0], text[0]), min(box[1], text[1]), max(box[2], text[2]), max(box[3], text[3])


def overlap(one: Box | None, other: Box | None) -> bool:
    """A line's box may have no area, and still cross a shape. Boxes that only touch do not overlap."""
    if one is None or other is None:
        return False
    return all(one[axis] < other[axis + 2] - 0.01 and other[axis] < one[axis + 2] - 0.01 for axis in (0, 1))


def frame_setting(shape: Shape, name: str, default: str = "") -> str:
    return next((value for each in shape.frames if (value := each.get(name))), default)


def text_area(shape: Shape, box: Box) -> Box:
    """Text seldom runs out above or below its shape, so the estimate is trusted only inside it."""
    left, top, right, bottom = text_extent(shape, box)
    top, bottom = max(top, min(box[1], box[3] - shape.size)), min(bottom, max(box[3], box[1] + shape.size))
    return (left, top, right, bottom) if top < bottom else box


def text_extent(shape: Shape, box: Box) -> Box:
    """An estimate of where the text is, from an average letter width."""
    if shape.table or shape.turned or frame_setting(shape, "vert", "horz") != "horz":
        return box
    left, top, right, bottom = (points(frame_setting(shape, name), EMU_PER_POINT, usual) for name, usual in _INSETS)
    left, top, right, bottom = box[0] + left, box[1] + top, box[2] - right, box[3] - bottom
    room = math.inf if frame_setting(shape, "wrap") == "none" else max(1.0, right - left)
    height, edges = 0.0, []
    for paragraph in shape.paragraphs:
        size = max((run.format.size for run in paragraph.runs), default=shape.size)
        widths = [len(line) * size * _LETTER_WIDTH for line in paragraph.text.split("\n")]
        height += sum(width // room + 1 for width in widths) * size * _LINE_HEIGHT
        if paragraph.text.strip():
            width = min(room, max(widths))
            start = left + (right - left - width) * {"ctr": 0.5, "r": 1.0}.get(paragraph.alignment, 0.0)
            edges += [start, start + width]
    start = top + (bottom - top - height) * {"ctr": 0.5, "b": 1.0}.get(frame_setting(shape, "anchor"), 0.0)
    return (min(edges), start, max(edges), start + height) if edges else box
