"""Cuts a straightened picture into strips that each hold one line of text, or one cell's part of it."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import hypot

import cv2
import numpy as np

from preflight.engines.contract import Box
from preflight.repair.pdf.ocr.ink import Mask, parts
from preflight.repair.pdf.ocr.networks import Grey

CORE = 77  # of 255: where the finder's map counts as text
_SURE = 128
_GROWTH = 1.6  # The finder marks a line's core, which is smaller by this share of its area over its outline.
MAX_STRIPS = 3000


@dataclass(frozen=True, slots=True)
class Strip:
    left: float
    right: float
    middle: float  # its height on the page, halfway along
    height: float
    slope: float = 0.0

    def middle_at(self, x: float) -> float:
        return self.middle + self.slope * (x - (self.left + self.right) / 2)

    def between(self, left: float, right: float) -> "Strip":
        return replace(self, left=left, right=right, middle=self.middle_at((left + right) / 2))

    @property
    def box(self) -> Box:
        reach = (self.height + abs(self.slope) * (self.right - self.left)) / 2
        return (self.left, self.middle - reach, self.right, self.middle + reach)

    def cut_from(self, picture: Grey) -> Grey:
        """Level, with a pixel for each of the picture's columns."""
        size = max(round(self.right - self.left), 1), max(round(self.height), 1)
        top = self.middle_at(self.left) - self.height / 2
        matrix = np.array([[1, 0, round(self.left)], [self.slope, 1, round(top)]], np.float64)
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        return cv2.warpAffine(picture, matrix, size, flags=flags, borderValue=(255,))


def strips_of(text_map: Grey, rules: list[Box]) -> list[Strip]:
    found = []
    labels, stats = parts((text_map > CORE).astype(np.uint8))
    for label, (x, y, width, height, area) in enumerate(stats.tolist(), 1):
        window = slice(y, y + height), slice(x, x + width)
        own = labels[window] == label
        if min(width, height) >= 5 and text_map[window][own].mean() > _SURE and height < max(3 * width, 60):
            found.append(_strip(own, x, y, area))
    upright = [rule for rule in rules if rule[3] - rule[1] > rule[2] - rule[0]]
    return [part for strip in found[:MAX_STRIPS] for part in _parted(strip, upright)]


def _strip(core: Mask, x: int, y: int, area: int) -> Strip:
    height, width = core.shape
    counts = core.sum(axis=0)
    middles = (core * np.arange(height)[:, None]).sum(axis=0) / counts + 0.5
    thickness, slope, middle = float(np.percentile(counts, 70)), 0.0, float(np.median(middles))
    if width > 4 * thickness:
        slope, middle = np.polyfit(np.arange(width) - width / 2, middles, 1, w=counts >= 0.6 * thickness).tolist()
        if abs(slope) * width < 0.25 * thickness:
            slope = 0.0
    growth = _GROWTH * area / (2 * (hypot(width, slope * width) + thickness))
    return Strip(x - growth, x + width + growth, y + middle, thickness + 2 * growth, slope)


def _parted(strip: Strip, upright: list[Box]) -> list[Strip]:
    """At the rules between a table's cells."""
    reach = strip.height / 3
    cuts = sorted(
        rule[0] + 1
        for rule in upright
        if strip.left < rule[0] < strip.right and rule[1] < strip.middle - reach and strip.middle + reach < rule[3]
    )
    pieces = pairwise([strip.left, *cuts, strip.right])
    return [strip.between(left, right) for left, right in pieces if not cuts or right - left > 0.45 * strip.height]
