"""Finds the text that may be out of sight, so that only its part of a page has to be drawn."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from preflight.engines.common.contrast import Rgb
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import intersection
from preflight.engines.pdf.model import HIDDEN_FLAG, NO_VIEW_FLAG, Annotation, Graphic, Page, Paint, Run
from preflight.engines.pdf.overlaps import meetings

WHITE: Rgb = (255, 255, 255)
NEAR_COLOUR = 48  # of 255, in each of red, green and blue
_BLOCKS = re.compile("[\u2587-\u258a\u2593\u25a0\u25ac\u25ae\u25fc\u2b1b]")
_RUNS_AT_ONCE = 200
_SCRIBBLE_HEIGHT, _SCRIBBLE_BYTES = 60, 300


@dataclass(slots=True)
class Suspicion:
    covers: list[Box] = field(default_factory=list)  # painted after it
    clipped: bool = False
    faint: bool = False  # it may have the colour of its ground, or next to none


def core_of(run: Run) -> Box:
    """The band that every letter crosses."""
    if not run.upright:
        return run.box
    size = run.size
    if run.font.subtype == "Type3":  # Its glyphs may have any scale.
        size = max(size, 1.6 * (run.right - run.left) / len(run.text))
    return (run.left, run.baseline - 0.5 * size, run.right, run.baseline)


def suspects(page: Page, runs: list[Run], colours: dict[Paint, Rgb]) -> dict[Run, Suspicion]:
    """Among runs that are painted."""
    found: dict[Run, Suspicion] = defaultdict(Suspicion)
    shapes = [(index, each) for index, each in enumerate(page.graphics) if _has_body(each)]
    over = [each.box for each in page.annotations if _paints(each)]
    if _BLOCKS.search("".join([run.text for run in runs])):
        over += [run.box for run in runs if _BLOCKS.search(run.text)]
    for run, met in _overlaps(runs, [each.box for _, each in shapes] + over):
        colour = colours.get(run.ink.text_paint)
        faint = colour is None or _are_near(colour, WHITE)
        covers, depth = list[Box](), 0.0
        for at, height, width in met:
            if at >= len(shapes):
                if not _BLOCKS.search(run.text):
                    covers, depth = [*covers, over[at - len(shapes)]], depth + height
            elif shapes[at][0] >= run.graphics_below:
                covers, depth = [*covers, shapes[at][1].box], depth + height
            elif height > 0.5:
                graphic = shapes[at][1]
                ground = _plain_colour(graphic, colours)
                if colour is None or ground is None or _are_near(colour, ground):
                    faint = True
                elif width > 0.9 and graphic.kind == "fill" and graphic.shape.fills_box:
                    faint = False
        if depth > 0.5 or page.crowded:
            found[run].covers = [run.box] if page.crowded else covers
        if faint or run.ink.alpha < 0.3 or run.ink.blended:
            found[run].faint = True
        if _is_cut(run, page):
            found[run].clipped = True
    return dict(found)


def _has_body(graphic: Graphic) -> bool:
    """A thin stroke paints only the edge of its box, unless it is one line or a scribble."""
    if graphic.kind != "stroke" or graphic.mark.hidden:
        return not graphic.mark.hidden
    half_width = graphic.shape.margin * max(map(abs, graphic.shape.matrix[:4]))
    height = min(graphic.box[2] - graphic.box[0], graphic.box[3] - graphic.box[1])
    is_scribble = height < _SCRIBBLE_HEIGHT and len(graphic.shape.path) > _SCRIBBLE_BYTES
    return half_width > 1 or height < 3 * half_width or is_scribble


def _paints(annotation: Annotation) -> bool:
    if annotation.flags & (HIDDEN_FLAG | NO_VIEW_FLAG) or annotation.on_hidden_layer or annotation.subtype == "Popup":
        return False
    if annotation.subtype in ("Link", "Widget"):
        node = annotation.node
        return bool(node.node("/AP")) or "/BG" in node.node("/MK")
    return True


def _plain_colour(graphic: Graphic, colours: dict[Paint, Rgb]) -> Rgb | None:
    if graphic.kind not in ("fill", "stroke") or graphic.ink.alpha < 1 or graphic.ink.blended:
        return None
    return colours.get(graphic.ink.fill if graphic.kind == "fill" else graphic.ink.stroke)


def _are_near(first: Rgb, second: Rgb) -> bool:
    return max(abs(first[0] - second[0]), abs(first[1] - second[1]), abs(first[2] - second[2])) <= NEAR_COLOUR


def _is_cut(run: Run, page: Page) -> bool:
    if run.clip and not run.clip.fills_box:
        return True
    sheet = (0.0, 0.0, page.width, page.height)
    left, top, right, bottom = intersection(run.clip.box, sheet) if run.clip else sheet
    slack = 0.3 * run.size
    if left - slack < run.left and run.right < right + slack and top - slack < run.top and run.bottom < bottom + slack:
        return False
    core = core_of(run)
    # Spaces at the end of a line often stick out of its cell.
    end = core[2] - 0.25 * run.size * (len(run.text) - len(run.text.rstrip()))
    return core[0] < left - slack or end > right + slack or core[1] < top - slack / 2 or core[3] > bottom + slack / 2


def _overlaps(runs: list[Run], boxes: list[Box]) -> Iterator[tuple[Run, list[tuple[int, float, float]]]]:
    """For each run, the boxes that meet its core: their index, and the shares of its height and width."""
    if not boxes:
        yield from ((run, []) for run in runs)
        return
    others = np.array(boxes)
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        batch = runs[start : start + _RUNS_AT_ONCE]
        cores, turned = np.array([core_of(run) for run in batch]), np.array([not run.upright for run in batch])
        rows, columns, sides = meetings(cores, others)
        wide = (sides[:, 0] > 1.5) | (turned[rows] & (sides[:, 1] > 1.5))
        rows, columns = rows[wide], columns[wide]
        shares = sides[wide] / (cores[rows, 2:] - cores[rows, :2]).clip(1e-6)
        met: list[list[tuple[int, float, float]]] = [[] for _ in batch]
        for row, column, (width, height) in zip(rows.tolist(), columns.tolist(), shares.tolist(), strict=True):
            met[row].append((column, height, width) if batch[row].upright else (column, 1.0, min(height, width)))
        yield from zip(batch, met, strict=True)
