"""Runs in the sandbox: opens a page's pictures, and tells which are likely to hold text."""

import io
from itertools import accumulate, pairwise
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import AvifImagePlugin, Image, ImageOps, TiffImagePlugin, WebPImagePlugin  # noqa: F401

from preflight.engines.web.pictures.records import Pixels

MAX_PIXELS = 2_500_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP")
_GLANCED_PIXELS = 200_000
# A stretch of a line is three steps wide, and one starts at each step.
_STEP, _STRIP = 16, 120
_EDGE, _STROKES, _CALM, _STRETCHES = 14, 10, 0.35, 6

# The sandbox allows no threads.
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
# Otherwise each child of the sandbox would load the decoders anew.
Image.preinit()


def screen(files: bytes, sizes: list[int]) -> list[bool | None]:
    """Whether each is likely to hold text. None for one that cannot be opened."""
    found: list[bool | None] = []
    for start, end in pairwise(accumulate(sizes, initial=0)):
        try:
            picture = _opened(files[start:end], _GLANCED_PIXELS, "L")
            # A strip has room for only a few words.
            found.append(_stretches(_grey(picture)) >= (2 if picture.height <= _STRIP else _STRETCHES))
        except (OSError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError):
            found.append(None)
    return found


def pixels(file: bytes) -> Pixels:
    picture = _opened(file, MAX_PIXELS, "RGB").convert("RGBA")
    if (scale := sqrt(MAX_PIXELS / (picture.width * picture.height))) < 1:
        picture = picture.resize(_scaled(picture, scale), Image.Resampling.HAMMING)
    return Pixels(picture.width, picture.height, picture.tobytes())


def _scaled(picture: Image.Image, scale: float) -> tuple[int, int]:
    return max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)


def _opened(file: bytes, enough: int, mode: str) -> Image.Image:
    """A JPEG is decoded at a half, a quarter or an eighth where that leaves nearly `enough` pixels."""
    picture = Image.open(io.BytesIO(file), formats=_FORMATS)
    picture.draft(mode, _scaled(picture, 0.8 * sqrt(enough / (picture.width * picture.height))))
    ImageOps.exif_transpose(picture, in_place=True)
    return picture.point(lambda value: value / 257) if picture.mode == "I;16" else picture


def _grey(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        # Both light and dark letters show on it.
        ground = Image.new("RGBA", picture.size, (150, 150, 150))
        picture = Image.alpha_composite(ground, picture.convert("RGBA"))
    grey, scale = picture.convert("L"), sqrt(_GLANCED_PIXELS / (picture.width * picture.height))
    return grey.resize(_scaled(grey, scale), Image.Resampling.BOX) if scale < 0.8 else grey


def _stretches(grey: Image.Image) -> int:
    """How many places look like a stretch of a line of text, for small, middling and large type."""
    return sum(_stretches_in(np.asarray(grey.reduce(factor), np.int16)) for factor in (1, 2, 4))


def _stretches_in(grey: NDArray[Any]) -> int:
    """Text is a few rows that are full of strokes, with a calm row above and below. Foliage has no calm rows."""
    grey = np.pad(grey, ((9, 9), (0, max(-(grey.shape[1] - 1) % _STEP, 3 * _STEP + 1 - grey.shape[1]))), "edge")
    change = np.diff(grey, axis=1)
    unrest, rows = _in_stretches(np.abs(change)), len(grey) - 16
    calmest = np.minimum.reduce([unrest[offset : offset + rows + 10] for offset in range(7)])
    middle = unrest[8 : 8 + rows]
    is_line = (np.maximum(calmest[:rows], calmest[10:]) < _CALM * middle) & (middle > _STROKES * _EDGE)
    # Counting strokes costs most, and a photograph has few rows that are worth it.
    likely = np.flatnonzero(is_line.any(axis=1))
    for offset in (8, 7, 9):
        is_line[likely] &= _strokes(change[likely + offset]) >= _STROKES
    # A line goes on into the next stretch.
    is_line = is_line[:, 1:] & is_line[:, :-1]
    return int((is_line[1:] & ~is_line[:-1]).sum())


def _strokes(change: NDArray[Any]) -> NDArray[Any]:
    edges = (change > _EDGE).view(np.int8) - (change < -_EDGE).view(np.int8)
    return _in_stretches(((edges != 0) & (np.diff(edges, axis=1, prepend=np.int8(0)) != 0)).astype(np.int16))


def _in_stretches(values: NDArray[Any]) -> NDArray[Any]:
    steps = np.einsum("ijk->ij", values.reshape(len(values), values.shape[1] // _STEP, _STEP))
    stretches: NDArray[Any] = steps[:, :-2] + steps[:, 1:-1] + steps[:, 2:]
    return stretches
