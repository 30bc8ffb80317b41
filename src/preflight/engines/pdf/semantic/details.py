"""What the editor needs to know of a page, beyond its tags."""

import zlib
from collections.abc import Iterator
from itertools import pairwise
from math import atan2, degrees
from statistics import median_low

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, area, grown, intersection, union
from preflight.engines.pdf.model import Graphic, Page, Run

_NEAR = 12  # points between the shapes of one drawing
_GROUND = 0.8  # of a page, from which a picture is its ground or its scan


def style_of(run: Run) -> int:
    """Each file has a subset of the font with a name of its own, so only the font's own name counts."""
    return zlib.crc32(repr(((run.font.name or "").rpartition("+")[2], run.ink.fill[1].split())).encode()) >> 16


def angle_of(page: Page) -> float:
    """A scan's words each lie level, so its tilt shows only from one word to the next."""
    runs, angles = [run for run in page.runs if not run.unseen], []
    for before, run in pairwise([*runs[:1], *runs]):
        across, down = run.left - before.left, run.baseline - before.baseline
        if run.frame:
            angles += [(degrees(atan2(run.frame[1], run.frame[0])) + 135) % 360 - 135] * len(run.text)
        else:
            is_next = not run.painted and across > 0 and abs(down) < 0.03 * across
            angles += [degrees(atan2(down, across)) if is_next else 0.0] * len(run.text)
    return round(median_low(angles or [0.0]), 2)


def skipped_drawings(page: Page) -> Iterator[list[Graphic]]:
    """Each picture, and the shapes that are painted close together, which no tag holds."""
    shapes: list[Graphic] = []
    whole: Box = NOWHERE
    for each in page.graphics:
        box, mark = each.box, each.mark
        is_tagged = mark.piece and not mark.artifact
        is_ground = area(box) > _GROUND * page.width * page.height
        is_stand_in = each.image is not None and each.image.integer("/Width") == 1
        if is_tagged or mark.hidden or box == NOWHERE or (is_ground and not is_stand_in):
            continue
        if shapes and (each.kind == "image" or intersection(grown(whole, _NEAR), box) == NOWHERE):
            yield shapes
            shapes = []
        if each.kind == "image":
            yield [each]
        else:
            whole = union([whole, box]) if shapes else box
            shapes.append(each)
    if shapes:
        yield shapes
