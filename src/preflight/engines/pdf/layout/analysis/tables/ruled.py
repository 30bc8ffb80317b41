"""Finds the cells that rules and shading make. Whether they are a table is decided later."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise
from math import inf

from preflight.engines.pdf.geometry import area, holds_centre
from preflight.engines.pdf.layout.analysis.drawn import WHITE, Drawn, Panel, Rule, joined_rules
from preflight.engines.pdf.layout.analysis.parts import Segment, Table, TableCell
from preflight.engines.pdf.layout.analysis.segments import parted
from preflight.engines.pdf.model import Page

_TOUCH = 3.0  # points
_SLIVER = 4.5
_MAX_CELLS = 20_000


def lattices_of(page: Page, segments: list[Segment], drawn: Drawn) -> list[Table]:
    tables: list[Table] = []
    for level, upright in ((drawn.level, drawn.upright), _with_shading(page, drawn)):
        # The smaller first, since a frame or a table for layout may hold a table of data.
        for lattice in sorted((_Lattice(*group) for group in _groups(level, upright)), key=lambda each: area(each.box)):
            if any(
                holds_centre(table.box, lattice.box) and area(table.box) > area(lattice.box) / 2 for table in tables
            ):
                continue
            inside = [segment for segment in segments if lattice.holds(segment)]
            if inside and (table := lattice.table(page, inside)):
                tables.append(table)
                taken = set(inside)
                segments = [segment for segment in segments if segment not in taken]
    return tables


def _with_shading(page: Page, drawn: Drawn) -> tuple[list[Rule], list[Rule]]:
    panels = [panel for panel in _outer_panels(drawn.panels) if area(panel.box) < 0.2 * page.width * page.height]
    # Some writers put a white ground behind each piece of text.
    if len(panels) < 3 or all(panel.colour == WHITE for panel in panels):
        return [], []
    boxes = [panel.box for panel in panels]
    level = [Rule(y, left, right) for left, top, right, bottom in boxes for y in (top, bottom)]
    upright = [Rule(x, top, bottom) for left, top, right, bottom in boxes for x in (left, right)]
    return joined_rules(level + drawn.level), joined_rules(upright + drawn.upright)


def _outer_panels(panels: list[Panel]) -> list[Panel]:
    """Word shades a cell, and then each of its lines again."""
    outer: list[Panel] = []
    for panel in panels:
        if not (outer and outer[-1].colour == panel.colour and holds_centre(outer[-1].box, panel.box)):
            outer.append(panel)
    return outer


def _groups(level: list[Rule], upright: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The rules that touch each other."""
    if len(level) * len(upright) > 10 * _MAX_CELLS:
        return []
    leader = list(range(len(level) + len(upright)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = index = leader[leader[index]]
        return index

    places = [rule.place for rule in level]
    for index, rule in enumerate(upright, len(level)):
        for other in range(bisect_left(places, rule.start - _TOUCH), bisect_right(places, rule.end + _TOUCH)):
            if level[other].start - _TOUCH <= rule.place <= level[other].end + _TOUCH:
                leader[find(other)] = find(index)
    groups: dict[int, tuple[list[Rule], list[Rule]]] = defaultdict(lambda: ([], []))
    for index, rule in enumerate(level + upright):
        groups[find(index)][index >= len(level)].append(rule)
    return [group for group in groups.values() if group[0] and group[1]]


def _tracks(rules: list[Rule], across: list[Rule], slack: float = 0) -> tuple[list[float], list[list[Rule]]]:
    """The places of the grid's lines, and the rules at each. A table may be open at its sides."""
    ends = Rule(min(rule.start for rule in across), 0, 0), Rule(max(rule.end for rule in across), 0, 0)
    tracks: list[list[Rule]] = []
    for rule in sorted((*rules, *ends)):
        gap = rule.place - tracks[-1][-1].place if tracks else inf
        # Rows of one table are often ruled a little out of line with each other.
        if gap < _SLIVER or (gap < slack and rule.end and _end_to_end(rule, tracks[-1])):
            tracks[-1].append(rule)
        else:
            tracks.append([rule])
    return [(track[0].place + track[-1].place) / 2 for track in tracks], tracks


def _end_to_end(rule: Rule, track: list[Rule]) -> bool:
    return all(min(rule.end, other.end) - max(rule.start, other.start) < _TOUCH for other in track)


def _parts(rules: list[Rule], start: float, end: float) -> bool:
    return sum(max(min(rule.end, end) - max(rule.start, start), 0) for rule in rules) > 0.6 * (end - start)


class _Lattice:
    def __init__(self, level: list[Rule], upright: list[Rule]) -> None:
        self.ys, self.level = _tracks(level, upright)
        self.xs, self.upright = _tracks(upright, level, 20)
        self.box = (self.xs[0], self.ys[0], self.xs[-1], self.ys[-1])

    def holds(self, segment: Segment) -> bool:
        return holds_centre(self.box, segment.box)

    def table(self, page: Page, segments: list[Segment]) -> Table | None:
        if len(self.xs) < 3 or len(self.ys) < 2 or len(self.xs) * len(self.ys) > _MAX_CELLS:
            return None
        squares: dict[tuple[int, int], list[Segment]] = defaultdict(list)
        cut_words = 0
        for whole in segments:
            row = _index(self.ys, (whole.top + whole.bottom) / 2)
            parts = self._at_rules(whole, row)
            cut_words += any(_is_one_word(*pair) for pair in pairwise(parts))
            for segment in parts:
                squares[row, _index(self.xs, segment.centre)].append(segment)
        if 2 * cut_words >= len(segments):
            return None  # The lines of a diagram pass behind its boxes.
        cells = _renumbered(self._cells(squares))
        if sum(bool(cell.segments) for cell in cells) < 2 or not any(cell.column for cell in cells):
            return None
        return Table(page, self.box, min(segment.order for segment in segments), cells, True)

    def _at_rules(self, segment: Segment, row: int) -> list[Segment]:
        parts = [segment]
        reach = range(bisect_right(self.xs, segment.left + 2), bisect_left(self.xs, segment.right - 2))
        for column in reach if segment.main.upright else ():
            if _parts(self.upright[column], self.ys[row], self.ys[row + 1]):
                parts[-1:] = parted(parts[-1], self.xs[column])
        return parts

    def _cells(self, squares: dict[tuple[int, int], list[Segment]]) -> list[TableCell]:
        xs, ys = self.xs, self.ys
        rows, columns = len(ys) - 1, len(xs) - 1
        taken: set[tuple[int, int]] = set()
        cells = []

        def is_open(row: int, column: int) -> bool:
            """Whether the square joins the one on its left."""
            if (row, column) in taken or _parts(self.upright[column], ys[row], ys[row + 1]):
                return False
            before, after = squares.get((row, column - 1), ()), squares.get((row, column), ())
            # Some tables rule their columns in the header only.
            crossed = any(s.right > xs[column] for s in before) or any(s.left < xs[column] for s in after)
            return crossed or not before or not after or min(len(segment.text) for segment in before) < 2

        for row in range(rows):
            for column in range(columns):
                if (row, column) in taken:
                    continue
                right, bottom = column + 1, row + 1
                while right < columns and is_open(row, right):
                    right += 1
                while (
                    bottom < rows
                    and not any(_parts(self.level[bottom], xs[at], xs[at + 1]) for at in range(column, right))
                    and not any((bottom, at) in taken for at in range(column, right))
                    and not any(_parts(self.upright[at], ys[bottom], ys[bottom + 1]) for at in range(column + 1, right))
                ):
                    bottom += 1
                covered = [(y, x) for y in range(row, bottom) for x in range(column, right)]
                taken.update(covered)
                held = [segment for square in covered for segment in squares.get(square, ())]
                box = (xs[column], ys[row], xs[right], ys[bottom])
                cells.append(TableCell(row, column, box, bottom - row, right - column, held))
        return cells


def _is_one_word(first: Segment, second: Segment) -> bool:
    return first.text[-1:].isalpha() and second.text[:1].islower() and second.left - first.right < 0.1 * first.size


def _index(places: list[float], value: float) -> int:
    return min(max(bisect_right(places, value) - 1, 0), len(places) - 2)


def _renumbered(cells: list[TableCell]) -> list[TableCell]:
    """Without the rows and columns that are only padding, or in which no cell starts."""
    text_rows = {cell.row for cell in cells if cell.segments or cell.box[3] - cell.box[1] > 8}
    text_columns = {cell.column for cell in cells if cell.segments or _is_room(cell)}
    rows, columns = sorted(text_rows), sorted(text_columns)
    kept = []
    for cell in cells:
        row, bottom = bisect_left(rows, cell.row), bisect_left(rows, cell.row + cell.row_span)
        column, right = bisect_left(columns, cell.column), bisect_left(columns, cell.column + cell.column_span)
        if row < bottom and column < right:
            cell.row, cell.row_span, cell.column, cell.column_span = row, bottom - row, column, right - column
            kept.append(cell)
    return sorted(kept, key=lambda cell: (cell.row, cell.column))


def _is_room(cell: TableCell) -> bool:
    """An empty cell may be a box to tick, but not if it is a thin strip down the table's side."""
    return cell.box[2] - cell.box[0] > (8 if cell.row_span == 1 else 25)
