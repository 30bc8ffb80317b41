"""The extent of a path, worked out only when a rule asks: most paths never matter."""

import re

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, Matrix, intersection, transform
from preflight.engines.pdf.tokens import numbers

UNIT_SQUARE = b"0 0 1 1 re"
EVERYWHERE = b"-1000000 -1000000 2000000 2000000 re"
_RECTANGLE = re.compile(rb"\s*+(\S++)\s++(\S++)\s++(\S++)\s++(\S++)\s++re[\sWh*]*")
_RECTANGLE_LETTER, _CURVE_LETTER = b"rc"
_SEGMENT = re.compile(rb"([^A-Za-z]*+)([A-Za-z]+|\Z)")


class Shape:
    """A path under a matrix and a clip. `margin` is half the width of its stroke."""

    __slots__ = ("_box", "_rectangular", "clip", "margin", "matrix", "path")

    def __init__(self, path: bytes, matrix: Matrix, clip: "Shape | None", margin: float = 0.0) -> None:
        self.path = path
        self.matrix = matrix
        self.clip = clip
        self.margin = margin
        self._box: Box | None = None
        self._rectangular = False

    @property
    def box(self) -> Box:
        if self._box is None and (self.clip is None or self.clip._box):
            self._measure()
        elif self._box is None:
            unmeasured: list[Shape] = [self]
            while (clip := unmeasured[-1].clip) and clip._box is None:
                unmeasured.append(clip)
            for shape in reversed(unmeasured):
                shape._measure()
        return self._box or NOWHERE

    @property
    def fills_box(self) -> bool:
        """Whether it is an upright rectangle, clipped by nothing but such rectangles."""
        return self.box != NOWHERE and self._rectangular

    @property
    def points(self) -> list[tuple[float, float]]:
        """Those of its path, before its matrix."""
        xs, ys, _ = _points(self.path)
        return list(zip(xs, ys, strict=True))

    def may_be_round_or_square(self, least_side: float) -> bool:
        """A guess from its operators, which costs far less than its box."""
        if _RECTANGLE_LETTER not in self.path:
            return _CURVE_LETTER in self.path and len(self.path) < 1000
        words = self.path.split()
        if len(words) != 5:
            return False
        width, height = words[2].lstrip(b"-").partition(b".")[0], words[3].lstrip(b"-").partition(b".")[0]
        # Word draws each corner of a cell's border as a square of half a point.
        tiny = width in (b"", b"0") and (1 + 2 * self.margin) * sum(map(abs, self.matrix[:4:2])) <= least_side
        return width == height and not tiny

    def _measure(self) -> None:
        xs, ys, rectangular = _points(self.path)
        if not xs:
            self._box = NOWHERE
            return
        margin, (a, b, c, d, _, _) = self.margin, self.matrix
        self._box = transform((min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin), self.matrix)
        self._rectangular = rectangular and (b == c == 0 or a == d == 0)
        if self.clip:
            self._box = intersection(self._box, self.clip.box)
            self._rectangular &= self.clip._rectangular


def same_clip(first: Shape | None, second: Shape | None) -> bool:
    """Word sets the same clip again before each piece of text."""
    while first and second and first is not second and first.matrix == second.matrix and first.path == second.path:
        first, second = first.clip, second.clip
    return first is second


def _points(path: bytes) -> tuple[list[float], list[float], bool]:
    has_rectangle = _RECTANGLE_LETTER in path
    if has_rectangle and (lone := _RECTANGLE.fullmatch(path)):
        try:
            x, y, width, height = map(float, lone.groups())
            return [x, x + width], [y, y + height], True
        except ValueError:
            pass
    values: list[float] = []
    if has_rectangle:
        for operands, operator in _SEGMENT.findall(path):
            found = numbers(operands)
            if operator == b"re" and len(found) == 4:
                found[2:] = found[0] + found[2], found[1] + found[3]
            values += found[: len(found) // 2 * 2]
        return values[::2], values[1::2], False
    try:
        values = list(map(float, path.translate(None, b"mlcvyhW*").split()))
    except ValueError:
        values = numbers(path)
    xs, ys = values[: len(values) // 2 * 2 : 2], values[1::2]
    four_corners = len(xs) in (4, 5) and len(set(zip(xs, ys, strict=True))) == 4
    return xs, ys, four_corners and len(set(xs)) == len(set(ys)) == 2 and _CURVE_LETTER not in path
