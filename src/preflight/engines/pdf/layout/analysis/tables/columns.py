"""Lays a table's segments out in lines and columns, before its rows are known."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import grown, holds_centre, union
from preflight.engines.pdf.layout.analysis.drawn import WHITE, Rule
from preflight.engines.pdf.layout.analysis.parts import Segment, Sheet, Table
from preflight.engines.pdf.layout.analysis.segments import at_nearest_space, parted, rows_of

_STEP = 0.5  # points
# What it costs an edge between columns to run through a segment, where a gap that it parts gains 1.
_CROSSING, _CROSSING_AGAIN = 0.6, 0.05


@dataclass(slots=True, eq=False)
class Draft:
    sheet: Sheet
    box: Box
    lines: list[list[Segment]]
    edges: list[float]  # between the columns, and at both sides
    level: list[Rule]
    upright: list[Rule]
    shades: list[Rule]  # the upper and lower edges of shading
    lattice: Table | None  # where rules part all its columns
    reach: dict[Segment, tuple[int, int]] = field(default_factory=dict)  # its first column, and the one after its last
    # The probability that each line starts a row, and that each segment heads its column or its row.
    starts: list[float] = field(default_factory=list)
    heads_column: dict[Segment, float] = field(default_factory=dict)
    heads_row: dict[Segment, float] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return len(self.edges) - 1

    def ruled_share(self, top: float, bottom: float, left: float, right: float, *, shaded: bool = False) -> float:
        """How much of a width is ruled between two heights."""
        rules = self.shades if shaded else self.level
        between = rules[bisect_left(rules, (top,)) : bisect_left(rules, (bottom,))]
        return min(
            sum(max(min(each.end, right) - max(each.start, left), 0) for each in between) / max(right - left, 1), 1
        )


def draft_of(sheet: Sheet, segments: list[Segment]) -> Draft:
    if lattice := _lattice(sheet, segments):
        held = {each.index for cell in lattice.cells for each in cell.segments}
        segments = [each for each in segments if each.index in held]
    box = union(each.box for each in segments)
    left, top, right, bottom = grown(box, 2 * segments[0].size)
    level = [each for each in sheet.drawn.level if top < each.place < bottom and each.start < right and each.end > left]
    upright = [
        each for each in sheet.drawn.upright if left < each.place < right and each.start < box[3] and each.end > box[1]
    ]
    panels = [
        each.box
        for each in sheet.drawn.panels
        if each.colour != WHITE and holds_centre((left, top, right, bottom), each.box)
    ]
    shades = sorted(Rule(y, x0, x1) for x0, y0, x1, y1 in panels for y in (y0, y1))
    lines = rows_of([part for each in segments for part in _at_rules(each, upright)])
    edges = [box[0] - 2, *_edges(lines, box, upright), box[2] + 2]
    lines = _at_gutters(lines, edges)
    draft = Draft(sheet, box, lines, edges, level, upright, shades, lattice)
    for line in lines:
        for each in line:
            slack = min(0.3 * each.size, each.width / 3)
            draft.reach[each] = bisect_right(edges, each.left + slack) - 1, bisect_left(edges, each.right - slack)
    return draft


def _at_rules(segment: Segment, upright: list[Rule]) -> list[Segment]:
    parts = [segment]
    for rule in upright if segment.main.upright and " " in segment.text else ():
        if segment.left + 2 < rule.place < segment.right - 2 and rule.start < segment.baseline - 2 < rule.end:
            halves = parted(parts[-1], rule.place)
            if len(halves) == 2 and halves[1].left - halves[0].right > 0.15 * segment.size:
                parts[-1:] = halves
    return parts


def _at_gutters(lines: list[list[Segment]], edges: list[float]) -> list[list[Segment]]:
    """Parts a segment that crosses columns, where each part then lines up with its column."""
    inks: dict[int, list[Segment]] = defaultdict(list)
    crossing = {}
    for each in (each for line in lines for each in line):
        first, last = bisect_right(edges, each.left + 1), bisect_left(edges, each.right - 1)
        if first >= last:
            inks[first].append(each)
        elif " " in each.text and each.main.upright:
            crossing[each] = range(first, last)

    def lines_up(part: Segment, column: int) -> bool:
        slack, others = 0.3 * part.size, inks[column]
        offsets = ((each.left - part.left, each.right - part.right, each.centre - part.centre) for each in others)
        return sum(min(map(abs, each)) < slack for each in offsets) >= max(1, 0.2 * min(len(others), 10))

    def parts_of(segment: Segment) -> list[Segment]:
        parts = [segment]
        for column in crossing.get(segment, ()):
            halves = at_nearest_space(parts[-1], edges[column])
            if len(halves) < 2:
                return [segment]
            parts[-1:] = halves
        first = crossing[segment].start if segment in crossing else 0
        return parts if len(parts) > 1 and all(map(lines_up, parts, range(first, first + len(parts)))) else [segment]

    return [[part for each in line for part in parts_of(each)] for line in lines] if crossing else lines


def _lattice(sheet: Sheet, segments: list[Segment]) -> Table | None:
    """The ruled table that holds these segments, but for a stray one, if no cell has columns of its own."""
    wanted = {each.index for each in segments}
    for table in sheet.lattices:
        held = {each.index for cell in table.cells for each in cell.segments}
        if len(held & wanted) > 0.9 * len(held) and len(wanted - held) < table.column_count / 2:
            cells = [replace(cell, segments=[e for e in cell.segments if e.index in wanted]) for cell in table.cells]
            lines = [row for cell in cells for row in rows_of(cell.segments)]
            if sum(len(row) > 1 for row in lines) <= 0.1 * len(lines):
                return replace(table, cells=cells)
    return None


def _edges(lines: list[list[Segment]], box: Box, upright: list[Rule]) -> list[float]:
    """The fewest places that part the neighbours in each line, and cross the fewest segments."""
    xs = np.arange(box[0], box[2], max(_STEP, (box[2] - box[0]) / 2000))
    spans = np.array([(each.left, each.right, len(line) > 1) for line in lines for each in line])
    gaps = np.array([(a.right, b.left) for line in lines for a, b in pairwise(line)]).reshape(-1, 2)
    costs = np.where(spans[:, 2] > 0, _CROSSING, _CROSSING_AGAIN)
    inked, parting = (
        np.searchsorted(xs, spans[:, :2] + np.array([0.5, -0.5])),
        np.searchsorted(xs, gaps + np.array([-0.3, 0.3])),
    )

    def totals(reaches: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        starts, ends = (np.bincount(reaches[:, side], weights, len(xs) + 1) for side in (0, 1))
        return np.cumsum(starts - ends)[:-1]

    found: list[int] = []

    def add(at: int) -> None:
        nonlocal parting
        found.append(at)
        parting = parting[(parting[:, 0] > at) | (parting[:, 1] <= at)]
        costs[(inked[:, 0] <= at) & (inked[:, 1] > at)] = _CROSSING_AGAIN

    for rule in sorted(upright, key=lambda each: each.start - each.end):
        at = int(np.searchsorted(xs, rule.place))
        low = max((each for each in found if each <= at), default=0)
        high = min((each for each in found if each > at), default=len(xs))
        middles = inked.mean(axis=1)
        is_long = min(rule.end, box[3]) - max(rule.start, box[1]) > 0.5 * (box[3] - box[1])
        if is_long and ((low < middles) & (middles < at)).any() and ((at < middles) & (middles < high)).any():
            add(at)
    while len(parting):
        scores = totals(parting, None) - totals(inked, costs)
        if not len(scores) or scores.max() < 0.2:
            break
        best = np.flatnonzero(scores > scores.max() - 1e-6)
        widest = max(np.split(best, np.flatnonzero(np.diff(best) > 1) + 1), key=len)
        add(int(widest[len(widest) // 2]))
    return sorted(float(xs[at]) for at in found)
