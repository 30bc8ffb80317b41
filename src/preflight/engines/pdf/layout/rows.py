"""Finds text that is read from cell to cell across the page."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.blocks import Block
from preflight.engines.pdf.layout.markers import marker_of
from preflight.engines.pdf.model import Run

_CELL_GAP = 1.5  # in font sizes; wider than the spaces of justified text
_NARROW_CELL_GAP = 0.7
_LEADER = re.compile(r"(?:\. ?){5}|_{5}|…{3}")


@dataclass(slots=True, eq=False)
class Row:
    boxes: list[Box]
    runs: list[Run]
    top: float
    bottom: float

    @property
    def size(self) -> float:
        return self.runs[0].size


def _tab_stops(blocks: list[Block]) -> set[int]:
    """Where, in several lines, text resumes after a gap. The gaps of justified text do not line up."""
    edges = Counter(
        round(run.left)
        for block in blocks
        for line in block.lines
        for before, run in pairwise(line.runs)
        if run.left - before.right > _NARROW_CELL_GAP * run.size
    )
    return {edge for edge, count in edges.items() if count > 1}


def _cells(block: Block, tab_stops: set[int]) -> Iterator[tuple[Box, list[Run]]]:
    """The block whole, or its pieces where it holds several cells."""
    pieces: list[list[Run]] = []
    for line in block.lines:
        first = line.runs[0]
        wraps = pieces and abs(first.left - pieces[-1][0].left) < 4 * first.size and first.left < pieces[-1][-1].right
        if wraps and first.baseline > pieces[-1][-1].baseline:
            pieces[-1].append(first)
        else:
            pieces.append([first])
        for before, run in pairwise(line.runs):
            if run.left - before.right > (_NARROW_CELL_GAP if round(run.left) in tab_stops else _CELL_GAP) * run.size:
                pieces.append([])
            pieces[-1].append(run)
    if len(pieces) == 1:
        yield block.box, pieces[0]
    else:
        yield from ((union(run.box for run in runs), runs) for runs in pieces)


def drawn_rows(blocks: list[Block]) -> list[Row]:
    """Rows of two or more cells, in the order of the tags. Columns of prose are read downward, and make none."""
    rows: list[Row] = []
    tab_stops = _tab_stops(blocks)
    for block in blocks:
        if _LEADER.search(block.text):
            continue
        for box, runs in _cells(block, tab_stops):
            if len(runs) == 1 and (marker := marker_of(text := runs[0].text.strip())) and marker.text == text:
                continue
            row = rows[-1] if rows else None
            if row and box[0] > row.boxes[-1][2] - row.size and box[1] < row.bottom and box[3] > row.top:
                row.boxes.append(box)
                row.runs += runs
                row.top, row.bottom = min(row.top, box[1]), max(row.bottom, box[3])
            elif row and _stacks_in_cell(row, box):
                row.boxes[-1] = union((row.boxes[-1], box))
                row.runs += runs
                row.bottom = max(row.bottom, box[3])
            else:
                rows.append(Row([box], list(runs), box[1], box[3]))
    return [row for row in rows if len(row.boxes) > 1]


def _stacks_in_cell(row: Row, box: Box) -> bool:
    """A further paragraph of a cell that is not the row's first."""
    last = row.boxes[-1]
    return len(row.boxes) > 1 and box[0] > row.boxes[-2][2] and box[0] < last[2] and 0 < box[3] - last[3] < 8 * row.size
