"""Arranges loose text in rows and columns, for a person who has said that it is a table."""

from dataclasses import dataclass
from itertools import pairwise

from preflight.engines.pdf.semantic.model import Item
from preflight.engines.pdf.semantic.stops import PICTURES, Stop


@dataclass(frozen=True, slots=True)
class Fragment:
    """Text on one line, with no wide gap in it."""

    items: list[Item]
    left: float
    right: float
    baseline: float
    size: float


def lines_of(stop: Stop) -> list[list[Item]]:
    lines: list[list[Item]] = []
    for item in () if stop.rows or stop.role in PICTURES else stop.items:
        if item.kind == "text" and item.key:
            if lines and abs(item.baseline - lines[-1][0].baseline) < item.size / 2:
                lines[-1].append(item)
            else:
                lines.append([item])
    return lines


def fragments_of(stop: Stop) -> list[Fragment]:
    groups: list[list[Item]] = []
    for line in lines_of(stop):
        groups.append(line[:1])
        for before, item in pairwise(line):
            if not -item.size < item.left - before.right < item.size:
                groups.append([])
            groups[-1].append(item)
    return [Fragment(own, own[0].left, own[-1].right, own[0].baseline, own[0].size) for own in groups]


def arranged(fragments: list[Fragment]) -> list[list[list[Fragment]]]:
    """Rows of cells, or none if the text does not stand in columns."""
    lines: list[list[Fragment]] = []
    for each in sorted(fragments, key=lambda each: each.baseline):
        if lines and each.baseline - lines[-1][0].baseline < each.size / 2:
            lines[-1].append(each)
        else:
            lines.append([each])
    columns = _columns([line for line in lines if len(line) > 1])
    if len(columns) < 2:
        return []
    gaps = [below[0].baseline - above[0].baseline for above, below in pairwise(lines)]
    widest, rows = max(gaps, default=0), list[list[list[Fragment]]]()
    for line, gap in zip(lines, [float("inf"), *gaps], strict=True):
        placed = [(_column_of(each, columns), each) for each in sorted(line, key=lambda each: each.left)]
        # A cell's text wraps closer than rows stand. In a table with no such spacing, the first column tells.
        wraps = gap < 1.5 * line[0].size and (placed[0][0] > 0 or (gap < 0.85 * widest and len(line) < len(columns)))
        if not wraps:
            rows.append([[] for _ in columns])
        for column, each in placed:
            rows[-1][column].append(each)
    return rows


def _columns(lines: list[list[Fragment]]) -> list[tuple[float, float]]:
    """From the fullest lines, since a cell of another line may span two columns."""
    most, columns = max(map(len, lines), default=0), list[tuple[float, float]]()
    for each in sorted((each for line in lines if len(line) == most for each in line), key=lambda each: each.left):
        if columns and each.left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], each.right)
        else:
            columns.append((each.left, each.right))
    return columns


def _column_of(fragment: Fragment, columns: list[tuple[float, float]]) -> int:
    shared = [min(right, fragment.right) - max(left, fragment.left) for left, right in columns]
    return shared.index(max(shared))
