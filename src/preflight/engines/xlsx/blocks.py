"""Finds the blocks of data on a sheet, which blank rows and columns set apart."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from preflight.engines.ooxml.colours import Paint
from preflight.engines.ooxml.rules.base import once
from preflight.engines.ooxml.rules.tables import Grid, grid_of
from preflight.engines.xlsx.markup import Area
from preflight.engines.xlsx.model import Band, Cell, Sheet, Workbook

_SAMPLE_ROWS = 8
_WIDEST_SAMPLE = 40
# More blank rows than this end a block for good.
_GAP = 2
_COLUMN = attrgetter("column")


@dataclass(frozen=True, slots=True)
class _GridCell:
    text: str = ""
    bold: bool = False
    fill: Paint | None = None
    holds_table: bool = False


@dataclass(slots=True, eq=False)
class Block:
    """Its area starts at its first wide row, below any title."""

    sheet: Sheet
    area: Area
    grid: Grid
    # The blank rows and columns that cut through it.
    gaps: list[Area] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        return self.sheet.texts(self.area.top, self.area.left, self.area.right)


def grid_at(sheet: Sheet, area: Area) -> Grid:
    rows = []
    columns = range(area.left, min(area.right, area.left + _WIDEST_SAMPLE) + 1)
    for number in range(area.top, min(area.bottom, area.top + _SAMPLE_ROWS) + 1):
        filled = {
            cell.column: _GridCell(sheet.shown(cell, value).strip(), bool(cell.style.look.bold), cell.style.look.fill)
            for cell, value in sheet.row(number)
            if cell.column in columns
        }
        rows.append([filled.get(column, _GridCell()) for column in columns])
    return grid_of(rows, bordered=False)


def bands_in(sheet: Sheet, area: Area) -> list[Band]:
    start = bisect_left(sheet.bands, area.top, key=lambda band: band.bottom)
    return sheet.bands[start : bisect_right(sheet.bands, area.bottom, key=lambda band: band.top)]


def _count(cells: tuple[Cell, ...], left: int, right: int) -> int:
    return bisect_right(cells, right, key=_COLUMN) - bisect_left(cells, left, key=_COLUMN)


def _strips(sheet: Sheet) -> Iterator[list[Band]]:
    """Runs of rows with no blank one among them."""
    strip: list[Band] = []
    for band in sheet.bands:
        if strip and band.top > strip[-1].bottom + 1:
            yield strip
            strip = []
        strip.append(band)
    if strip:
        yield strip


def _patches(sheet: Sheet) -> Iterator[tuple[Area, list[Area]]]:
    """Each with its blank columns. Figures with no labels of their own belong to the columns before them."""
    merged: dict[int, list[Area]] = {}
    for merge in sheet.merges:
        merged.setdefault(merge.top, []).append(merge)
    for strip in _strips(sheet):
        layouts = {id(band.cells): band.cells for band in strip}.values()
        used = {cell.column for cells in layouts for cell in cells}
        figures = {cell.column for cells in layouts for cell in cells if cell.kind == "number"}
        # A cell merged across columns leaves no blank between it and the next.
        for merge in merged.get(strip[-1].bottom, ()):
            used.update(range(merge.left, min(merge.right, max(used)) + 1))
        spans: list[tuple[int, int, list[int]]] = []
        for column in sorted(used):
            left, right, blank = spans[-1] if spans else (0, -3, [])  # A cell with a broken address is in column 0.
            if column == right + 1 or (column == right + 2 and column in figures):
                spans[-1] = (left, column, blank + [column - 1] * (column - right - 1))
            else:
                spans.append((column, column, []))
        for left, right, blank in spans:
            counts = [(band, _count(band.cells, left, right)) for band in strip] if left < right else []
            widest = max((count for _, count in counts), default=0)
            wide = [band for band, count in counts if count > 1]
            top = next((band.top for band, count in counts if count > 1 and 2 * count >= widest), None)
            if top is not None:
                yield (
                    Area(top, left, wide[-1].bottom, right),
                    [Area(top, each, wide[-1].bottom, each) for each in blank],
                )


def _carries_on(sheet: Sheet, above: Area, below: Area) -> bool:
    """Whether the rows below a gap are more of the same, with no header of their own."""
    if (above.left, above.right) != (below.left, below.right) or not 1 < below.top - above.bottom <= _GAP + 1:
        return False
    head, last, first = (
        [
            (cell.column, cell.kind == "number", cell.style.look)
            for cell, _ in sheet.row(row)
            if above.left <= cell.column <= above.right
        ]
        for row in (above.top, above.bottom, below.top)
    )
    has_figures = any(is_number for _, is_number, _ in first)
    return (first == last and (first != head or has_figures)) or (above.top == above.bottom and has_figures)


def _blocks(sheet: Sheet) -> list[Block]:
    found: list[tuple[Area, list[Area]]] = []
    latest: dict[int, int] = {}
    for area, gaps in _patches(sheet):
        index = latest.get(area.left)
        if index is not None and _carries_on(sheet, above := found[index][0], area):
            found[index][1].append(Area(above.bottom + 1, area.left, area.top - 1, area.right))
            found[index] = (above._replace(bottom=area.bottom), found[index][1])
        else:
            latest[area.left] = len(found)
            found.append((area, gaps))
    blocks = (Block(sheet, area, grid_at(sheet, area), gaps) for area, gaps in found if area.bottom - area.top >= 2)
    return [block for block in blocks if block.grid.has_labels or _is_dense(sheet, block.area)]


def _is_dense(sheet: Sheet, area: Area) -> bool:
    """Pairs of label and value are a form, and scattered cells are no table."""
    rows = [
        len(sheet.texts(row, area.left, area.right))
        for row in range(area.top, min(area.bottom, area.top + _SAMPLE_ROWS) + 1)
    ]
    return sum(count >= 3 for count in rows) >= 3


@once
def blocks(book: Workbook) -> list[Block]:
    return list(itertools.chain.from_iterable(map(_blocks, book.sheets)))
