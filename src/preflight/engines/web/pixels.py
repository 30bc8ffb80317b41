"""Takes pictures of a frame, and measures contrast in them."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from preflight.engines.contract import Box
from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame

Pixels = NDArray[np.uint8]

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_WEIGHTS = np.array([0.2126, 0.7152, 0.0722])
# A smaller change in every channel is dithering, or nothing that an eye would see.
_NOTICED = 6
_LETTER_WIDTH_EM = 0.6
_MOTION_PIXELS = 32


@dataclass(frozen=True, slots=True)
class View:
    """A part of the screen. `box` is in the page's coordinates, and `origin` is its corner in the frame's."""

    frame: Frame
    box: Box
    origin: tuple[float, float]

    @classmethod
    def around(cls, frame: Frame, boxes: Sequence[Box], margin: float) -> "View | None":
        """None if no part of the boxes, given in the frame's viewport, is on the screen."""
        top = frame
        while top.parent:
            top = top.parent
        shown, (x, y) = top.run("layout.shownArea"), frame.offset()
        x, y = x + shown["scroll"][0], y + shown["scroll"][1]
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        box = (
            math.floor(max(min(lefts) + x - margin, shown["box"][0])),
            math.floor(max(min(tops) + y - margin, shown["box"][1])),
            math.floor(min(max(rights) + x + margin, shown["box"][2])),
            math.floor(min(max(bottoms) + y + margin, shown["box"][3])),
        )
        return cls(frame, box, (box[0] - x, box[1] - y)) if box[2] > box[0] and box[3] > box[1] else None

    def capture(self) -> Pixels:
        with Image.open(io.BytesIO(self.frame.tab.screenshot(self.box))) as picture:
            return np.asarray(picture.convert("RGB"))

    def cut(self, pixels: Pixels, box: Box) -> Pixels:
        """The whole pixels inside a box of the frame."""
        x, y = self.origin
        left, top = (max(math.ceil(edge), 0) for edge in (box[0] - x, box[1] - y))
        right, bottom = (max(math.floor(edge), 0) for edge in (box[2] - x, box[3] - y))
        return pixels[top:bottom, left:right]


def _ratios(first: Pixels, second: Pixels) -> NDArray[np.float64]:
    a, b = _LINEAR[first] @ _WEIGHTS + 0.05, _LINEAR[second] @ _WEIGHTS + 0.05
    ratios: NDArray[np.float64] = np.maximum(a / b, b / a)
    return ratios


def _differs(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    changed: NDArray[np.bool_] = np.abs(first.astype(np.int16) - second).max(axis=2, initial=0) >= _NOTICED
    return changed


def strongest_change(before: Pixels, after: Pixels) -> Json | None:
    """The contrast and new colour of the pixel that changed most, or None if the pictures are the same."""
    changed = (before != after).any(axis=2)
    if not changed.any():
        return None
    ratios = _ratios(before[changed], after[changed])
    return {"ratio": float(ratios.max()), "colour": [*after[changed][ratios.argmax()].tolist(), 1]}


def without_motion(picture: Pixels, stand_in: Pixels, first: Pixels, second: Pixels) -> Pixels:
    """The picture, with `stand_in` all around where two others that should be the same differ."""
    moved, still, side = (first != second).any(axis=2), picture.copy(), _MOTION_PIXELS
    for top in range(0, moved.shape[0], side):
        for left in range(0, moved.shape[1], side):
            if moved[top : top + side, left : left + side].any():
                around = slice(max(top - side, 0), top + 2 * side), slice(max(left - side, 0), left + 2 * side)
                still[around] = stand_in[around]
    return still


def measure_text(lines: Sequence[tuple[Pixels, Pixels, Pixels]], font_size: float) -> Json | None:
    """From each line as it is, without its text, and filled with the text's colour. None if no text shows.

    Letter by letter, `best` is the highest contrast that any of its pixels has, and `typical` the median. Both are
    given for the second worst letter, so that one speck in a photograph decides nothing.
    """
    letters: list[tuple[Json, Json]] = []
    width = max(round(font_size * _LETTER_WIDTH_EM), 3)
    for actual, background, ink in lines:
        drawn, ratios = _differs(actual, background), _ratios(ink, background)
        for left in range(0, drawn.shape[1], width):
            rows, columns = np.nonzero(drawn[:, left : left + width])
            if len(rows) < width:
                continue
            order = ratios[rows, columns + left].argsort()
            best, typical = (
                {"ratio": float(ratios[at]), "ink": ink[at].tolist(), "background": background[at].tolist()}
                for at in ((rows[index], columns[index] + left) for index in (order[-1], order[len(order) // 2]))
            )
            letters.append((best, typical))
    if not letters:
        # Where the text's box shows and its letters do not, the page has kept them from being repainted.
        return {} if any(_differs(ink, background).mean() > 0.9 for _, background, ink in lines if ink.size) else None
    worst = 1 if len(letters) > 2 else 0
    ranked = (sorted(kind, key=lambda letter: letter["ratio"])[worst] for kind in zip(*letters, strict=True))
    return dict(zip(("best", "typical"), ranked, strict=True))
