"""Tells pictures of writing from photographs and charts, without reading them."""

import numpy as np
from numpy.typing import NDArray

from preflight.engines.pdf.layout.pixels import Pixels

Ink = NDArray[np.bool_]


def text_lines_in(pixels: Pixels) -> int:
    """How many lines of writing a picture seems to hold, on a plain ground; 0 for photographs and charts."""
    grey = pixels[..., 1].astype(np.int16)
    ground = int(np.bincount(grey.ravel() // 16, minlength=16).argmax()) * 16 + 8
    distance = np.abs(grey - ground)
    if (distance <= 28).mean() < 0.6:
        return 0
    ink = distance > max(48, int(distance.max()) * 0.45)
    ink[:, ink.mean(axis=0) > 0.8] = False  # borders and the shadows at a scan's edge
    # In strips, since the lines of two columns, or of a skewed scan, do not stay level across the page.
    for strips in (1, 2, 4) if ink.shape[1] > 400 else (1,):
        # Close lines touch, and only a higher floor parts them.
        found = [max(_lines(strip, 0.08), _lines(strip, 0.25)) for strip in np.array_split(ink, strips, axis=1)]
        if sum(written for written, _ in found) > 0.6 * ink.sum():
            return max(lines for _, lines in found)
    return 0


def _lines(ink: Ink, floor: float) -> tuple[int, int]:
    """The ink that lies in lines of writing, and the number of those lines."""
    crossings = (ink[:, 1:] & ~ink[:, :-1]).sum(axis=1)
    busy = crossings >= max(3, crossings.max() * floor)
    edges = np.flatnonzero(np.diff(busy, prepend=False, append=False))
    lines, written = 0, 0
    for top, bottom in zip(edges[::2], edges[1::2], strict=True):
        band, height = ink[top:bottom], bottom - top
        inked = band.sum(axis=0) > 0
        width, strokes = int(inked.sum()), int(crossings[top:bottom].max())
        gaps = int((inked[1:] & ~inked[:-1]).sum())
        # Letters are about as wide as they are high, stand apart, and cross a line about twice each.
        letterlike = height >= 4 and width > 2.5 * height and strokes >= 8 and 0.8 < strokes * height / width < 9
        if letterlike and gaps >= 4 and 0.1 < band[:, inked].mean() < 0.75 and crossings[top:bottom].std() > 0:
            lines, written = lines + 1, written + int(band.sum())
    return written, lines
