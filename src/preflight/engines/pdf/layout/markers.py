"""The bullets and numbers that start the items of a list."""

import re
from bisect import bisect_left
from typing import NamedTuple

from preflight.engines.pdf.layout.lines import Line
from preflight.engines.pdf.model import Document, Graphic, Page, view

_BULLETS = "•‣⁃∙·→⇒\u2580-\u27bf\u2b00-\u2bff\ue000-\uf8ff\ufffd\u3013"
_MARKER = re.compile(
    rf"(?P<bullet>[{_BULLETS}](?![{_BULLETS}])|[-–—*](?= |$)|o(?= [A-Z]|$))"
    r"|[(\[]?(?P<count>\d{1,3}|[A-Za-z]|[ivxl]{2,6}|[IVXL]{2,6})(?P<end>[.)\]])(?= |$|[A-Z][a-z])"
)
NUMBERINGS = ("Decimal", "UpperRoman", "LowerRoman", "UpperAlpha", "LowerAlpha")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


class Marker(NamedTuple):
    text: str
    # The ListNumbering values that it may stand for, with its position in each. "i." is the first or the ninth.
    positions: dict[str, int]

    @property
    def ending(self) -> str:
        return "" if self.text[-1:].isalnum() else self.text[-1:]

    def follows(self, previous: "Marker") -> bool:
        if not self.positions:
            return self.text == previous.text
        same_end = self.ending == previous.ending
        return same_end and any(previous.positions.get(kind) == at - 1 for kind, at in self.positions.items())


DRAWN_BULLET = Marker("", {})
_MIN_BULLET_SIDE, _MAX_BULLET_SIDE = 1.5, 12
# A figure with more shapes is an illustration, whose specks are not worth measuring.
_MAX_SHAPES_OF_BULLETS = 200


@view
def _dots(document: Document) -> dict[Page, list[Graphic]]:
    """Small shapes that are about as wide as they are high, from the top of each page down."""

    def is_dot(graphic: Graphic) -> bool:
        piece = graphic.mark.piece
        in_drawing = piece and piece.element.role == "Figure" and len(piece.graphics) > _MAX_SHAPES_OF_BULLETS
        if in_drawing or not graphic.shape.may_be_round_or_square(_MIN_BULLET_SIDE):
            return False
        left, top, right, bottom = graphic.box
        short, long = sorted((right - left, bottom - top))
        return short > _MIN_BULLET_SIDE and long < min(1.4 * short, _MAX_BULLET_SIDE)

    return {page: sorted(filter(is_dot, page.graphics), key=lambda dot: dot.box[1]) for page in document.pages}


def drawn_bullet(document: Document, line: Line) -> Graphic | None:
    """Browsers and some word processors draw a bullet as a shape, just before its line."""
    dots, size = _dots(document)[line.main.page], line.size
    start = bisect_left(dots, line.baseline - 0.8 * size, key=lambda dot: dot.box[1])
    for dot in dots[start : start + 20]:
        _, top, right, bottom = dot.box
        if bottom < line.baseline + 0.15 * size and bottom - top < 0.65 * size and 0 < line.left - right < 2 * size:
            return dot
    return None


def line_marker(document: Document, line: Line) -> Marker | None:
    return marker_of(line.text) or (DRAWN_BULLET if drawn_bullet(document, line) else None)


def marker_of(text: str) -> Marker | None:
    """The marker that the text starts with."""
    match = _MARKER.match(text)
    if not match:
        return None
    count, positions = match["count"], {}
    if count and count.isdecimal():
        positions["Decimal"] = int(count)
    elif count:
        case, letters = "Upper" if count.isupper() else "Lower", count.lower()
        if len(letters) == 1:
            positions[f"{case}Alpha"] = ord(letters) - 96
        if set(letters) <= _ROMAN.keys():
            values = [_ROMAN[letter] for letter in letters]
            positions[f"{case}Roman"] = sum(
                -v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)
            )
    return Marker(match[0], positions)
