"""Decides which tabular segments are in the same table."""

import heapq
from collections import defaultdict

import numpy as np

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, grown, holds_centre, intersection, union
from preflight.engines.pdf.layout.analysis.labels import NUMERIC
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import Surroundings
from preflight.engines.pdf.layout.analysis.learned.wording import TOTAL
from preflight.engines.pdf.layout.analysis.parts import Segment, Sheet
from preflight.engines.pdf.layout.analysis.segments import rows_of

Pair = tuple[Segment, Segment]
_MAX_ROWS_APART = 6
_KNOWN = (
    "numeric", "year", "amount", "length", "bold", "in_row", "before_in_row", "row_numeric", "gap_up", "gap_down",
    "gap_before", "gap_after", "rule_up", "rule_down", "rule_up_length", "rule_down_length", "rule_before",
    "rule_after", "rule_near", "rule_level", "panel_height", "tabular", "total", "lane_up", "lane_down",
    "column_numeric", "x", "x_end", "aligned_left", "aligned_right", "lattice_rows", "lattice_regular", "scale",
    "row_width", "underlined", "capitals",
)  # fmt: skip


def gather(sheets: list[Sheet], around: Surroundings) -> Deciding[list[list[list[Segment]]]]:
    """For each sheet, the segments of each table. Whatever lies inside a table is part of it."""
    own_pairs = [_pairs(sheet) for sheet in sheets]
    pairs = [pair for each in own_pairs for pair in each]
    first, second = (np.array([pair[side].index for pair in pairs], np.intp) for side in (0, 1))
    features = around.at("a_", first, _KNOWN) | around.at("b_", second, _KNOWN) | around.between("to_", first, second)
    features |= by_name([found for each in own_pairs for found in each.values()])
    if pairs:
        features["same_lattice"] = np.sign(around.of("lattice_number", first) * around.of("lattice_number", second))
        features["other_lattice"] = np.abs(around.of("lattice_number", first) - around.of("lattice_number", second))
    answers = dict(zip(pairs, (yield from decide("same-table", pairs, features)), strict=True))
    return [
        _completed(_clusters({pair: answers[pair] for pair in own}), sheet)
        for sheet, own in zip(sheets, own_pairs, strict=True)
    ]


def _fit(row: list[Segment], other: list[Segment]) -> float:
    """The share of a row's segments that line up with one of the other's."""
    edges = {(side, round(x / 3)) for each in other for side, x in enumerate((each.left, each.right, each.centre))}
    met = (any((side, round(x / 3)) in edges for side, x in enumerate((s.left, s.right, s.centre))) for s in row)
    return sum(met) / len(row)


def _pairs(sheet: Sheet) -> dict[Pair, dict[str, float]]:
    """Each tabular segment with the next in its row, and with the nearest beneath it."""
    rows = rows_of([each for each in sheet.segments if each.tabular > 0.5])
    prose = [each for each in sheet.segments if each.tabular <= 0.5] if rows else []
    pairs: dict[Pair, dict[str, float]] = {}
    for number, row in enumerate(rows):
        above = [each for earlier in rows[max(number - 3, 0) : number + 1] for each in earlier]
        below = [each for later in rows[number + 1 : number + 5] for each in later] or row
        shared = {
            "fit_down": _fit(above, below),
            "fit_up": _fit(below, above),
            "rows_above": min(number, 8),
            "rows_below": min(len(rows) - number, 8),
            "most_above": max(map(len, rows[max(number - 3, 0) : number + 1])),
            "most_below": max(map(len, rows[number + 1 : number + 5]), default=0),
        }
        reach = rows[min(number + _MAX_ROWS_APART, len(rows) - 1)][0].baseline
        between = [each for each in prose if row[0].baseline - 2 < each.baseline < reach + 2]
        left, right = min(each.left for each in above), max(each.right for each in above)
        for place, segment in enumerate(row):
            others = [(row[place + 1], 0)] if place + 1 < len(row) else []
            for step, later in enumerate(rows[number + 1 : number + 1 + _MAX_ROWS_APART], 1):
                under = [each for each in later if each.left < segment.right and each.right > segment.left]
                # A lone heading over figures may have nothing straight beneath it.
                if under or (step == 1 and len(row) == 1):
                    others.append((min(under or later, key=lambda each: abs(each.centre - segment.centre)), step))
                    if under:
                        break
            for other, step in others:
                band = (left, segment.baseline + 2, right, other.baseline - 2)
                if not step:
                    band = (segment.right, segment.top, other.left, segment.bottom)
                parting = [
                    each
                    for each in between
                    if band[1] < each.baseline < band[3] and each.left < band[2] and each.right > band[0]
                ]
                pairs[segment, other] = shared | {
                    "step": step,
                    "gap": (other.left - segment.right) / max(segment.size, 1),
                    "parting": len(parting),
                    "parting_length": max((len(each.text) for each in parting), default=0),
                    "parting_tabular": min((each.tabular for each in parting), default=1),
                    "fit_row": _fit(row, rows[number + step]) if step else -1,
                }
    return pairs


def _clusters(pairs: dict[Pair, float]) -> list[list[Segment]]:
    """Two groups are joined while the pairs between them speak for it on the whole, so no single pair decides."""
    members = {segment.index: [segment] for pair in pairs for segment in pair}
    links: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
    for (first, second), probability in pairs.items():
        links[first.index][second.index] = links[second.index][first.index] = (probability, 1)
    waiting = [(-probability, first.index, second.index) for (first, second), probability in pairs.items()]
    heapq.heapify(waiting)
    while waiting and waiting[0][0] < -0.5:
        mean, kept, gone = heapq.heappop(waiting)
        link = links[kept].get(gone) if kept in members and gone in members else None
        if link is None or link[0] / link[1] != -mean:
            continue
        if len(links[kept]) < len(links[gone]):
            kept, gone = gone, kept
        members[kept] += members.pop(gone)
        for other, (total, count) in links.pop(gone).items():
            del links[other][gone]
            if other != kept:
                before = links[kept].get(other, (0.0, 0))
                link = links[kept][other] = links[other][kept] = (total + before[0], count + before[1])
                heapq.heappush(waiting, (-link[0] / link[1], kept, other))
    return list(members.values())


def _with_total(box: Box, sheet: Sheet) -> Box:
    """A total is often set apart, and in another type."""
    below = [
        each
        for each in sheet.segments
        if 0 < each.baseline - box[3] < 3.5 * each.size and holds_centre((box[0], 0, box[2], 1e6), each.box)
    ]
    row = rows_of(below)[0] if below else []
    is_total = len(row) > 1 and TOTAL.match(row[0].text) and NUMERIC.fullmatch(row[-1].text)
    return union([box, *(each.box for each in row)]) if is_total else box


def _completed(groups: list[list[Segment]], sheet: Sheet) -> list[list[Segment]]:
    boxes = [_with_total(union(each.box for each in group), sheet) for group in groups if len(group) > 1]
    for lattice in sheet.lattices:
        inside = [segment for cell in lattice.cells for segment in cell.segments]
        own = [box for box in boxes if holds_centre(lattice.box, box)]
        is_regular = len(lattice.cells) > 0.6 * (lattice.cells[-1].row + 1) * lattice.column_count
        if sum(each.tabular for each in inside) > 0.5 * len(inside) and (len(own) < 2 or is_regular):
            boxes.append(union(each.box for each in inside))
    merged: list[Box] = []
    for box in sorted(boxes, key=area, reverse=True):
        while met := [each for each in merged if area(intersection(each, box)) > 0.25 * min(area(each), area(box))]:
            merged, box = [each for each in merged if each not in met], union([box, *met])
        merged.append(box)
    found: list[list[Segment]] = [[] for _ in merged]
    for segment in sheet.segments if merged else ():
        for box, group in zip(merged, found, strict=True):
            within = area(intersection(grown(box, 1), segment.box)) > 0.8 * area(segment.box)
            if holds_centre(box, segment.box) and (within or segment.tabular > 0.5):
                group.append(segment)
                break
    return [group for group in found if len(group) > 1]
