"""Sorts a page's shapes into straight rules, plain panels and the rest."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, intersection, transform
from preflight.engines.pdf.model import Graphic, Paint
from preflight.engines.pdf.tokens import numbers

_THIN = 3.2  # points
_STEP = re.compile(rb"([^A-Za-z]*)(re|[mlh])")
_CURVE = re.compile(rb"[cvy]")
WHITE = (1.0, 1.0, 1.0)


class Rule(NamedTuple):
    """Level or upright. It lies at `place` on one axis, and reaches from `start` to `end` on the other."""

    place: float
    start: float
    end: float


class Panel(NamedTuple):
    box: Box
    colour: tuple[float, ...]
    graphic: Graphic


@dataclass(slots=True)
class Drawn:
    level: list[Rule] = field(default_factory=list)
    upright: list[Rule] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)
    shapes: list[Graphic] = field(default_factory=list)  # with curves or slants
    images: list[Graphic] = field(default_factory=list)


@lru_cache(maxsize=1024)
def tone(paint: Paint) -> tuple[float, ...]:
    """Roughly its red, green and blue: enough to tell colours apart, whatever their space."""
    space, operands = paint
    try:
        values = [round(float(value), 2) for value in operands.split()]
    except ValueError:
        return ()
    if len(values) == 4:
        return tuple(round((1 - value) * (1 - values[3]), 2) for value in values[:3])
    return tuple(values * 3 if len(values) == 1 and space == "DeviceGray" else values)


def sort_graphics(graphics: list[Graphic], scanned_rules: list[Box]) -> Drawn:
    drawn = Drawn()
    for left, top, right, bottom in scanned_rules:
        if right - left > bottom - top:
            drawn.level.append(Rule((top + bottom) / 2, left, right))
        else:
            drawn.upright.append(Rule((left + right) / 2, top, bottom))
    for graphic in graphics:
        if graphic.mark.hidden or graphic.box == NOWHERE:
            continue
        left, top, right, bottom = box = graphic.box
        if min(right - left, bottom - top) <= _THIN and not _CURVE.search(graphic.shape.path):
            _add_box(drawn, box, graphic)
        elif graphic.kind == "image":
            drawn.images.append(graphic)
        elif graphic.kind != "stroke" and graphic.shape.fills_box:
            _add_box(drawn, box, graphic)
        elif (boxes := _straight_parts(graphic)) is None:
            drawn.shapes.append(graphic)
        else:
            clip = graphic.shape.clip
            for part in boxes:
                _add_box(drawn, intersection(part, clip.box) if clip else part, graphic)
    drawn.level, drawn.upright = joined_rules(drawn.level), joined_rules(drawn.upright)
    return drawn


def _add_box(drawn: Drawn, box: Box, graphic: Graphic) -> None:
    left, top, right, bottom = box
    if bottom - top <= _THIN and right - left > bottom - top:
        drawn.level.append(Rule((top + bottom) / 2, left, right))
    elif right - left <= _THIN:
        drawn.upright.append(Rule((left + right) / 2, top, bottom))
    else:
        drawn.panels.append(Panel(box, tone(graphic.ink.fill), graphic))


def _straight_parts(graphic: Graphic) -> list[Box] | None:
    """The lines of a stroke, or the rectangles of a fill. None where the path has other parts."""
    shape = graphic.shape
    if _CURVE.search(shape.path):
        return None
    outlines: list[list[tuple[float, float]]] = []
    for operands, operator in _STEP.findall(shape.path):
        values = numbers(operands)
        if operator == b"re" and len(values) == 4:
            x, y, width, height = values
            outlines.append([(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)])
        elif operator == b"m" and len(values) == 2:
            outlines.append([(values[0], values[1])])
        elif outlines and len(values) == 2:
            outlines[-1].append((values[0], values[1]))
        elif outlines and operator == b"h":
            outlines[-1].append(outlines[-1][0])
    parts = []
    for outline in outlines:
        sides = [transform((*first, *second), shape.matrix) for first, second in pairwise(outline)]
        if any(min(right - left, bottom - top) > _THIN for left, top, right, bottom in sides):
            return None
        if graphic.kind == "stroke" or len(sides) > 5:
            parts += sides
        elif sides:
            xs, ys = zip(*outline, strict=True)
            parts.append(transform((min(xs), min(ys), max(xs), max(ys)), shape.matrix))
    return parts


def joined_rules(rules: list[Rule]) -> list[Rule]:
    """Writers draw a table's borders cell by cell."""
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if tracks and rule.place - tracks[-1][0].place < 1.6:
            tracks[-1].append(rule)
        else:
            tracks.append([rule])
    found: list[Rule] = []
    for track in tracks:
        first = len(found)
        for rule in sorted(track, key=lambda rule: rule.start):
            if len(found) > first and rule.start < found[-1].end + 2.5:
                found[-1] = Rule(found[-1].place, found[-1].start, max(found[-1].end, rule.end))
            else:
                found.append(rule)
    return sorted(rule for rule in found if rule.end - rule.start > 4)
