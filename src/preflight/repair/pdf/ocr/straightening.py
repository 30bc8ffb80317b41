"""Finds how a picture must be turned, tilted and sheared for its lines to be level and its margins upright."""

from math import cos, radians, sin, tan
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from preflight.engines.pdf.geometry import IDENTITY, Matrix, multiply
from preflight.repair.pdf.ocr.ink import Mask, block, parts
from preflight.repair.pdf.ocr.networks import Grey

_MAX_TILT, _MAX_SHEAR = 12.0, 3.0  # degrees
_MAX_POINTS = 40_000


def lies_sideways(text: Mask) -> bool:
    _, _, width, height, area = parts(text[::2, ::2].copy())[1].T
    return bool(area[height > 2.5 * width].sum() > 1.5 * area[width > 2.5 * height].sum())


def turning(quarters: int, width: int, height: int) -> Matrix:
    """Clockwise, from a picture of that size to the turned one."""
    matrix = IDENTITY
    for _ in range(quarters % 4):
        matrix, width, height = multiply(matrix, (0.0, 1.0, -1.0, 0.0, height, 0.0)), height, width
    return matrix


def straightening(ink: Mask, text: Mask) -> Matrix:
    """About the picture's middle. `text` holds the cores of its lines."""
    height, width = ink.shape
    written = ink & cv2.dilate(text, block(9, 17))
    ys, xs = _points(written)
    angle = radians(_sharpest(ys, xs, _MAX_TILT, 1.0)[0]) if len(xs) > 200 else 0.0
    matrix = multiply((1, 0, 0, 1, -width / 2, -height / 2), (cos(angle), -sin(angle), sin(angle), cos(angle), 0, 0))
    return multiply(matrix, (1, 0, -tan(radians(_shear(ink, text, matrix))), 1, width / 2, height / 2))


def warped(picture: Grey, matrix: Matrix, size: tuple[int, int], border: int) -> Grey:
    a, b, c, d, e, f = matrix
    return cv2.warpAffine(picture, np.array([[a, c, e], [b, d, f]]), size, borderValue=(border,))


def _points(mask: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    ys, xs = np.divmod(np.flatnonzero(mask.view(np.bool_)), mask.shape[1])
    step = len(xs) // _MAX_POINTS + 1
    # Whole numbers would favour no tilt at all.
    return ys[::step] + np.random.default_rng(0).random(len(ys[::step])), xs[::step].astype(np.float64)


def _sharpest(across: NDArray[Any], along: NDArray[Any], limit: float, blur: float) -> tuple[float, float]:
    """The angle at which the points crowd most into lines, and how much more they do than at none."""

    def crowding(angle: float) -> float:
        places = across - along * tan(radians(angle))
        counts = np.bincount((places - places.min() + 4 * blur).astype(np.intp)).astype(np.float32)
        return float((cv2.GaussianBlur(np.pad(counts, 20)[None], (0, 0), blur) ** 2).sum())

    rough = max(np.arange(-limit, limit + 0.01, 0.25).tolist(), key=crowding)
    best = max((rough + np.arange(-0.24, 0.25, 0.03)).tolist(), key=crowding)
    return best, crowding(best) / crowding(0)


def _shear(ink: Mask, text: Mask, level: Matrix) -> float:
    """A copier that feeds the sheet askew leans its margins. The ends of lines tell, where enough of them align."""
    ends = []
    labels, stats = parts(text)
    for label, (x, y, width, height, _) in enumerate(stats.tolist(), 1):
        window = slice(y, y + height), slice(max(x - 15, 0), x + width + 15)
        own = cv2.dilate((labels[window] == label).astype(np.uint8), block(31, 1)) & ink[window]
        if width > height and len(columns := np.flatnonzero(own.any(axis=0))):
            ends += [(window[1].start + at, y + own[:, at].argmax()) for at in (columns[0], columns[-1])]
    if len(ends) < 16:
        return 0.0
    xs, ys = np.array(ends, np.float64).T
    a, b, c, d, e, f = level
    angle, gain = _sharpest(xs * a + ys * c + e, xs * b + ys * d + f, _MAX_SHEAR, 2.0)
    return angle if gain > 1.15 else 0.0
