"""Finds tables that have no rules between their columns, by the way their text lines up."""

import re
from bisect import bisect_right
from itertools import pairwise
from statistics import median

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.analysis.drawn import Drawn
from preflight.engines.pdf.layout.analysis.labels import LEADER, is_label
from preflight.engines.pdf.layout.analysis.parts import Segment, Table, TableCell
from preflight.engines.pdf.layout.analysis.segments import rows_of
from preflight.engines.pdf.model import Page

Row = list[Segment]
Span = tuple[float, float]
NUMERIC = re.compile(r"[^\w]*\d[\d\W]*(?:[a-zA-Z]{1,2}\b[\d\W]*)?|[-–—]")
_NEAR_IN_PAINTING = 14
_SHORT = 22  # characters


def aligned_tables(page: Page, segments: list[Segment], drawn: Drawn) -> tuple[list[Table], list[Segment]]:
    """The tables, and the segments that are in none."""
    rows = [row for line in rows_of([s for s in segments if s.main.upright]) for row in _related(line)]
    tables, taken = [], set[Segment]()
    for start, row in enumerate(rows):
        if _is_cells(row) and taken.isdisjoint(row):
            stretch = _stretch(rows, start, taken)
            if (table := _table(page, stretch, drawn)) and not table.is_page_layout:
                tables.append(table)
                taken.update(segment for cell in table.cells for segment in cell.segments)
    return tables, [segment for segment in segments if segment not in taken]


def _related(line: Row) -> list[Row]:
    """Parts a line between two columns of the page. Their text is painted far apart."""
    rows = [[line[0]]]
    for before, segment in pairwise(line):
        near = abs(segment.order - before.last_order) <= _NEAR_IN_PAINTING
        if near or (len(segment.text) <= _SHORT and NUMERIC.fullmatch(segment.text) and len(before.text) < 2 * _SHORT):
            rows[-1].append(segment)
        else:
            rows.append([segment])
    return rows


def _is_cells(row: Row) -> bool:
    return len(row) - is_label(row[0].text) > 1 and not any(LEADER.search(segment.text) for segment in row)


def _stretch(rows: list[Row], start: int, taken: set[Segment]) -> list[Row]:
    """The rows from this one down that keep to the same columns."""
    stretch, last_full = [rows[start]], 1
    left, right, bottom = rows[start][0].left, rows[start][-1].right, rows[start][0].bottom
    gaps = [(a.right, b.left) for a, b in pairwise(rows[start])]
    orders = [segment.order for segment in rows[start]]
    first_order, last_order = min(orders), max(orders)
    for index in range(start + 1, len(rows)):
        row = rows[index]
        size = row[0].size
        near = first_order - 3 <= row[0].order <= last_order + 3
        if not near and (row[-1].right < left or row[0].left > right):
            continue
        if row[0].top - bottom > 2.6 * size or not taken.isdisjoint(row) or len(stretch) - last_full > 8:
            break
        kept = [narrowed for gap in gaps if (narrowed := _narrowed(gap, row))]
        if len(kept) <= len(gaps) / 2 - (0.5 if _is_cells(row) else 0) or size > 1.3 * stretch[0][0].size:
            break
        stretch.append(row)
        if _is_cells(row):
            last_full = len(stretch)
            left, right = min(left, row[0].left), max(right, row[-1].right)
            gaps = [(a.right, b.left) for a, b in pairwise(row)] if len(row) > len(gaps) + 1 else kept
        bottom, last_order = max(bottom, row[0].bottom), max(last_order, row[-1].order)
    # The last row's cells may wrap.
    last_order = max(segment.order for row in stretch[:last_full] for segment in row)
    while last_full < len(stretch) and (
        first_order < stretch[last_full][0].order < last_order
        or _wraps_cell(stretch[last_full - 1], stretch[last_full], left)
    ):
        last_full += 1
    return [*_tops_of_cells(rows[max(start - 3, 0) : start], stretch[0], taken), *stretch[:last_full]]


def _tops_of_cells(above: list[Row], first: Row, taken: set[Segment]) -> list[Row]:
    """Lines that belong to the first row, where its cells are not aligned at their tops."""
    orders = [segment.order for segment in first]
    return [
        row
        for row in above
        if len(row) == 1
        and row[0] not in taken
        and first[0].top - row[0].bottom < 2 * row[0].size
        and (
            min(orders) < row[0].order < max(orders)
            or (row[0].order == min(orders) - 1 and row[0].bottom > first[0].top + 2)
        )
    ]


def _wraps_cell(above: Row, row: Row, left: float) -> bool:
    tight = row[0].baseline - above[0].baseline < 1.35 * row[0].size and row[0].look == above[-1].look
    inset = row[0].left > left + 3 * row[0].size
    return (tight and row[0].text[0].islower()) or (inset and row[0].baseline - above[0].baseline < 1.5 * row[0].size)


def _narrowed(gap: Span, row: Row) -> Span | None:
    """The widest part of a gutter that the row leaves free."""
    start, free = gap[0], []
    for segment in row:
        if segment.right > start and segment.left < gap[1]:
            free.append((start, segment.left))
            start = segment.right
    widest = max([*free, (start, gap[1])], key=lambda span: span[1] - span[0])
    return widest if widest[1] - widest[0] > 0.3 * row[0].size else None


def _columns(rows: list[Row]) -> list[Span]:
    """Taken from the fullest rows first, so that a cell which spans columns does not join them."""
    columns: list[Span] = []
    for row in sorted(rows, key=len, reverse=True):
        for segment in row:
            met = [at for at, (left, right) in enumerate(columns) if segment.left < right and segment.right > left]
            if len(met) == 1:
                left, right = columns[met[0]]
                columns[met[0]] = min(left, segment.left), max(right, segment.right)
            elif not met and len(row) > 1:
                columns.append((segment.left, segment.right))
    return sorted(columns)


def _reach(segment: Segment, columns: list[Span]) -> tuple[int, int]:
    met = [at for at, (left, right) in enumerate(columns) if segment.left < right and segment.right > left]
    if not met:
        met = [min(range(len(columns)), key=lambda at: abs(sum(columns[at]) / 2 - segment.centre))]
    return met[0], met[-1] + 1


def _table(page: Page, lines: list[Row], drawn: Drawn) -> Table | None:
    if len(lines) < 2 or len(columns := _columns(lines)) < 2:
        return None
    segments = [segment for line in lines for segment in line]
    box = union(segment.box for segment in segments)
    reach = {segment: _reach(segment, columns) for segment in segments}
    rules = _rules_across(box, drawn, segments[0].size)
    rows = _rows(lines, reach, rules)
    edges = [box[0] - 2, *((a[1] + b[0]) / 2 for a, b in pairwise(columns)), box[2] + 2]
    cells = []
    for number, row in enumerate(rows):
        top, bottom = min(segment.top for segment in row), max(segment.bottom for segment in row)
        column = 0
        while column < len(columns):
            end = column + 1
            while (further := max((reach[s][1] for s in row if column <= reach[s][0] < end), default=end)) > end:
                end = further
            held = [segment for segment in row if column <= reach[segment][0] < end]
            cells.append(TableCell(number, column, (edges[column], top, edges[end], bottom), 1, end - column, held))
            column = end
    confidence = _confidence(cells, len(rows), len(columns), len(rules))
    if len(rules) < 3 and _is_columns_of_text(cells):
        return None
    order = min(segment.order for segment in segments)
    return Table(page, box, order, cells, False, confidence=confidence) if confidence else None


def _is_columns_of_text(cells: list[TableCell]) -> bool:
    """Tables are painted row by row, and boxes of text one after the other."""
    painted = sorted((segment.order, cell.column) for cell in cells for segment in cell.segments)
    if sum(before[1] > after[1] for before, after in pairwise(painted)) >= 0.4 * cells[-1].row:
        return False
    last = [cell.text for cell in cells if cell.column and cell.segments]
    return not last or median(map(len, last)) > 12


def _rules_across(box: Box, drawn: Drawn, size: float) -> list[float]:
    left, top, right, bottom = box
    spans = [tuple(rule) for rule in drawn.level]
    spans += [(y, panel.box[0], panel.box[2]) for panel in drawn.panels for y in panel.box[1::2]]
    wide = (y for y, start, end in spans if min(end, right) - max(start, left) > 0.8 * (right - left))
    return sorted({round(y) for y in wide if top - 1.5 * size < y < bottom + 1.5 * size})


def _rows(lines: list[Row], reach: dict[Segment, tuple[int, int]], rules: list[float]) -> list[Row]:
    """The table's rows, whose cells may have several lines."""
    painted = sorted(reach, key=lambda segment: segment.order)
    by_painting: list[Row] = [[painted[0]]]
    bottom = painted[0].bottom
    for before, segment in pairwise(painted):
        lower = segment.top > bottom - 0.3 * segment.size
        same_cell = reach[segment][0] == reach[before][0] and segment.baseline - before.baseline < 1.45 * segment.size
        new_cell = reach[segment][0] == 0 and reach[before][0] == 0 and not (same_cell and _runs_on(before, segment))
        if lower and (reach[segment][0] < reach[before][0] or new_cell):
            by_painting.append([])
        bottom = max(bottom, segment.bottom)
        by_painting[-1].append(segment)
    rows = by_painting if _in_bands(by_painting) and len(by_painting) > 1 else lines
    bands = len({bisect_right(rules, row[0].baseline) for row in rows})
    ruled = bands > 3 and bands > 0.25 * len(rows)
    merged = [list(rows[0])]
    for row in rows[1:]:
        above = max(merged[-1], key=lambda segment: segment.baseline)
        same_band = bisect_right(rules, above.baseline) == bisect_right(rules, row[0].baseline)
        tight = row[0].baseline - above.baseline < 1.35 * row[0].size
        wrapped = not any(NUMERIC.fullmatch(s.text) for s in row) and (
            all(s.text[0].islower() or s.text[0] == "(" for s in row) or reach[row[0]][0] > 0
        )
        if same_band and tight and (wrapped or (ruled and len(row) < len(merged[-1]))):
            merged[-1] += row
        else:
            merged.append(list(row))
    return merged


def _runs_on(before: Segment, segment: Segment) -> bool:
    return before.look == segment.look and (not segment.text[0].isupper() or before.content[-1].text.endswith(" "))


def _in_bands(rows: list[Row]) -> bool:
    """False where the text is painted column by column."""
    tops = [(min(s.baseline for s in row), max(s.baseline for s in row)) for row in rows]
    return all(upper[1] < lower[0] for upper, lower in pairwise(tops))


def _confidence(cells: list[TableCell], rows: int, columns: int, rules: int) -> float:
    """0 where it is rather columns of prose, a list or a table of contents."""
    filled = [cell for cell in cells if cell.segments]
    by_column = [[cell for cell in filled if cell.column == column] for column in range(columns)]
    solid = [column for column in by_column if len(column) >= max(2, 0.4 * rows)]
    if rows < 2 or len(solid) < 2 or len(solid) < columns / 2:
        return 0
    labels = [
        column for column in solid if sum(is_label(c.segments[0].text.split()[0]) for c in column) > len(column) / 2
    ]
    lengths = [median(len(cell.segments[0].text) for cell in column) for column in solid]
    numeric = [column for column in solid if sum(bool(NUMERIC.fullmatch(c.text)) for c in column) > len(column) / 2]
    flowing = sum(cell.text[0].islower() for cell in filled) > 0.4 * len(filled)
    if (
        (min(lengths) > 24 and rules < 3)
        or (flowing and min(lengths) > 14)
        or len(solid) - len(labels) < 2 - (rules > 2)
    ):
        return 0
    if rows == 2 and not numeric and len({segment.look[:4] for cell in filled for segment in cell.segments}) == 1:
        return 0  # titles side by side, each on two lines
    if rules >= 3:
        return 0.8
    if any(not any(map(str.isalnum, column[-1].text.split()[0])) for column in labels):
        return 0  # lists of bullets, side by side
    last = [cell.text for cell in solid[-1]]
    if (
        len([each for each in numeric if each is not solid[0]]) == 1
        and all(text.isdecimal() for text in last)
        and last == sorted(last, key=int)
    ):
        return 0  # page numbers
    if len(solid) == 2:
        fields = sum(cell.text.endswith(":") for cell in solid[0]) > len(solid[0]) / 2
        return 0 if fields or rows < 3 or (not numeric and rows < 4 and not rules) else 0.6 if numeric else 0.45
    if rows == 2 and not numeric and not rules:
        return 0
    return 0.75 if numeric else 0.6
