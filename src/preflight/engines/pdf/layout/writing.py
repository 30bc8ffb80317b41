"""Tells pictures of writing from photographs and charts, without reading them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from preflight.engines.pdf.pixels import Pixels

Ink = NDArray[np.bool_]
_SLOPES = np.arange(-0.09, 0.091, 0.006)


def text_lines_in(pixels: Pixels) -> int:
    """How many lines of writing a picture seems to hold, on a plain ground; 0 for photographs and charts."""
    grey = np.ascontiguousarray(pixels[..., 1])
    counts = np.array(Image.fromarray(grey).histogram())
    distances = np.abs(np.arange(256) - (int(counts.reshape(16, 16).sum(axis=1).argmax()) * 16 + 8))
    if not grey.size or counts[distances <= 28].sum() < 0.6 * grey.size:
        return 0
    paper = np.flatnonzero(distances <= max(48, int(distances[counts > 0].max()) * 0.45)).tolist()
    ink = (grey < paper[0]) | (grey > paper[-1])
    ink[:, _count(ink, 0) > 0.8 * len(ink)] = False  # borders and the shadows at a scan's edge
    level = _levelled(ink) if min(ink.shape) > 60 else ink
    return max(_written_lines(ink), 0 if level is ink else _written_lines(level))


def _count(ink: Ink, axis: int) -> NDArray[np.int64]:
    """Narrow sums take a fraction of the time, and no picture has a side that overflows them."""
    counts: NDArray[np.uint16] = ink.view(np.uint8).sum(axis=axis, dtype=np.uint16)
    return counts.astype(np.int64)


def is_on_paper(pixels: Pixels) -> bool:
    """Light and next to colourless, with no dark or grey panels."""
    some = pixels[::3, ::3]
    coloured = (some.max(axis=2) - some.min(axis=2) > 60).mean()
    paper = np.median(some[..., 1])
    return bool(paper > 170 and coloured < 0.02 and (np.abs(some[..., 1] - paper) < 20).mean() > 0.72)


def _levelled(ink: Ink) -> Ink:
    """With its columns shifted so that the lines of a tilted scan are level."""
    bands = np.array_split(ink, 24, axis=1)
    counts, height = [np.tile(_count(band, 1), 2) for band in bands], len(ink)
    shifts = (np.rint(np.arange(24) * (ink.shape[1] / 24) * _SLOPES[:, None]).astype(int) % height).tolist()

    def sharpness(own: list[int]) -> int:
        rows = np.sum([each[height - by : 2 * height - by] for each, by in zip(counts, own, strict=True)], axis=0)
        return int(rows @ rows)

    best = max(shifts, key=sharpness)
    return np.hstack([np.roll(band, by, axis=0) for band, by in zip(bands, best, strict=True)]) if any(best) else ink


def _written_lines(ink: Ink) -> int:
    # In strips, since the lines of two columns, or of a skewed scan, do not stay level across the page.
    for strips in (1, 2, 4) if ink.shape[1] > 400 else (1,):
        found = [_best_lines(strip) for strip in np.array_split(ink, strips, axis=1)]
        if sum(written for written, _ in found) > 0.6 * np.count_nonzero(ink):
            return max(lines for _, lines in found)
    return 0


def _best_lines(ink: Ink) -> tuple[int, int]:
    crossings = _count(ink[:, 1:] > ink[:, :-1], 1)
    # Close lines touch, and only a higher floor parts them.
    return max(_lines(ink, crossings, 0.08), _lines(ink, crossings, 0.25))


def _lines(ink: Ink, crossings: NDArray[np.int64], floor: float) -> tuple[int, int]:
    """The ink that lies in lines of writing, and the number of those lines."""
    busy = crossings >= max(3, crossings.max() * floor)
    edges = np.flatnonzero(np.diff(busy, prepend=False, append=False))
    lines, written = 0, 0
    for top, bottom in edges.reshape(-1, 2).tolist():
        band, height = ink[top:bottom], bottom - top
        if height < 4 or (strokes := int(crossings[top:bottom].max())) < 8:
            continue
        inked, amount = np.asarray(band.any(axis=0)), int(np.count_nonzero(band))
        width, gaps = np.count_nonzero(inked), np.count_nonzero(inked[1:] > inked[:-1])
        # Letters are about as wide as they are high, stand apart, and cross a line about twice each.
        letterlike = width > 2.5 * height and 0.8 < strokes * height / width < 9 and gaps >= 4
        if letterlike and 0.1 < amount / (height * width) < 0.75 and crossings[top:bottom].min() < strokes:
            lines, written = lines + 1, written + amount
    return written, lines
