"""A table's cells on their rows and columns, and the lines between them on the page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.semantic.model import Part, items_in
from preflight.repair.corrections.draft import Draft, Unfit

COLUMN, ROW = 0, 1
_ROW_GROUPS = ("THead", "TBody", "TFoot")
ROWS_AND_CELLS = (*_ROW_GROUPS, "TR", "TH", "TD")
_SPANS = ("ColSpan", "RowSpan")
_MARGIN = 2.0


@dataclass(slots=True, eq=False)
class Cell:
    """Its places are by axis: its column first, then its row."""

    part: int
    start: list[int]
    span: list[int]

    def end(self, axis: int) -> int:
        return self.start[axis] + self.span[axis]

    def covers(self, axis: int, index: int) -> bool:
        return self.start[axis] <= index < self.end(axis)


def _below(draft: Draft, number: int, roles: tuple[str, ...]) -> list[int]:
    """Not those of a table within it."""
    found, pending = [], draft.children(number)[::-1]
    while pending:
        if draft.role(child := pending.pop()) in roles:
            found.append(child)
        elif draft.role(child) not in ("Table", "Caption"):
            pending += reversed(draft.children(child))
    return found


class Grid:
    """Change `rows` and `cells`, then call `write`. The draft may hold only some pages of the table."""

    def __init__(self, draft: Draft, table: int) -> None:
        self.draft, self.table = draft, table
        self.rows = _below(draft, table, ("TR",))
        self.cells: list[Cell] = []
        self.first_row = 0  # the number of rows[0] in the whole table
        for y, row in enumerate(self.rows):
            for number in _below(draft, row, ("TH", "TD")):
                part = draft.parts[number]
                if part.cell:
                    self.first_row = part.cell[0] - y
                    span = [part.span("ColSpan"), min(part.span("RowSpan"), len(self.rows) - y)]
                    self.cells.append(Cell(number, [part.cell[1], y], span))

    @classmethod
    def at(cls, draft: Draft, page_number: int, key: str) -> "Grid":
        table = draft.block(page_number, key)
        if not (table and draft.role(table) == "Table" and (grid := cls(draft, table)).cells):
            raise Unfit("its block is no longer a table")
        return grid

    @property
    def width(self) -> int:
        return max((cell.end(COLUMN) for cell in self.cells), default=0)

    @cached_property
    def pages(self) -> list[int]:
        """Of each row. A row is whole on the page where it starts."""
        found = [next((item.page_number for item in items_in(self.draft.parts, self.table)), 0)]
        for row in self.rows:
            found.append(next((item.page_number for item in items_in(self.draft.parts, row)), found[-1]))
        return found[1:]

    def rows_on(self, page_number: int) -> range:
        if page_number not in self.pages:
            raise Unfit("no row of its table starts on this page")
        return range(self.pages.index(page_number), len(self.pages) - self.pages[::-1].index(page_number))

    def boxes_on(self, page_number: int) -> dict[Cell, Box]:
        upright, rows, found = self.draft.upright(page_number), self.rows_on(page_number), {}
        for cell in (each for each in self.cells if each.start[ROW] in rows):
            shown = [each for each in self.draft.items(cell.part) if each.key and each.page_number == page_number]
            if shown := [each for each in shown if each.kind != "graphic"] or shown:
                found[cell] = upright.around(shown)
        if not found:
            raise Unfit("its table holds nothing on this page")
        return found

    def lines(self, page_number: int, axis: int) -> list[float]:
        """With the two outer edges. Each lies where it parts the most cells rightly."""
        boxes = self.boxes_on(page_number)
        ends, starts = dict[int, list[float]](), dict[int, list[float]]()
        for cell, box in boxes.items():
            ends.setdefault(cell.end(axis), []).append(box[axis + 2])
            starts.setdefault(cell.start[axis], []).append(box[axis])
        indices = self.rows_on(page_number) if axis == ROW else range(self.width)
        whole = union(boxes.values())
        inner = [_between(sorted(ends.get(at, ())), sorted(starts.get(at, ()))) for at in indices[1:]]
        return _in_order([whole[axis] - _MARGIN, *inner, whole[axis + 2] + _MARGIN])

    def index(self, page_number: int, axis: int, lines: list[float], place: float) -> int:
        """Of the row or column that holds the place, or is nearest to it."""
        first = self.rows_on(page_number).start if axis == ROW else 0
        return first + bisect_right(lines[1:-1], place)

    def range_of(self, page_number: int, box: Box | None) -> tuple[list[int], list[int]]:
        """The start and end of the cells between two points, with all of each cell that spans into them."""
        if box is None:
            raise Unfit("it names no cells")
        start, end = [], []
        for axis in (COLUMN, ROW):
            lines = self.lines(page_number, axis)
            start.append(self.index(page_number, axis, lines, box[axis]))
            end.append(self.index(page_number, axis, lines, box[axis + 2]) + 1)
        return self.closed(start, end)

    def closed(self, start: list[int], end: list[int]) -> tuple[list[int], list[int]]:
        while cells := self.within(start, end):
            wider = [min(start[axis], *(cell.start[axis] for cell in cells)) for axis in (COLUMN, ROW)]
            farther = [max(end[axis], *(cell.end(axis) for cell in cells)) for axis in (COLUMN, ROW)]
            if (wider, farther) == (start, end):
                break
            start, end = wider, farther
        return start, end

    def within(self, start: list[int], end: list[int]) -> list[Cell]:
        """Row by row."""
        found = (c for c in self.cells if all(c.start[a] < end[a] and c.end(a) > start[a] for a in (COLUMN, ROW)))
        return sorted(found, key=lambda cell: cell.start[::-1])

    def new_cell(self, start: list[int], span: list[int], like: Cell | None = None) -> Cell:
        part = self.draft.parts[like.part] if like else Part("TD")
        scope = {"Scope": part.attributes["Scope"]} if "Scope" in part.attributes else {}
        self.cells.append(cell := Cell(self.draft.new(Part(part.role, attributes=scope)), start, span))
        return cell

    def drop(self, axis: int, indices: Iterable[int]) -> None:
        """Takes out rows or columns. The cells that lay in them alone must be empty."""
        for index in sorted(indices, reverse=True):
            for cell in self.cells:
                cell.span[axis] -= cell.covers(axis, index)
                cell.start[axis] -= cell.start[axis] > index
            self.draft.take(cell.part for cell in self.cells if not cell.span[axis])
            self.cells = [cell for cell in self.cells if cell.span[axis]]
            if axis == ROW:
                del self.rows[index]

    def write(self) -> None:
        """Gaps get empty cells, and a row in which no cell starts goes."""
        draft, width = self.draft, self.width
        taken = {
            (x, y)
            for cell in self.cells
            for x in range(cell.start[COLUMN], cell.end(COLUMN))
            for y in range(cell.start[ROW], cell.end(ROW))
        }
        for x, y in ((x, y) for y in range(len(self.rows)) for x in range(width) if (x, y) not in taken):
            self.new_cell([x, y], [1, 1])
        self.drop(ROW, set(range(len(self.rows))) - {cell.start[ROW] for cell in self.cells})
        by_row: list[list[Cell]] = [[] for _ in self.rows]
        for cell in sorted(self.cells, key=lambda cell: cell.start):
            by_row[cell.start[ROW]].append(cell)
            part = draft.parts[cell.part]
            # Ids of headers would lead to other cells now. The scope says it instead.
            attributes = {name: value for name, value in part.attributes.items() if name not in (*_SPANS, "Headers")}
            attributes |= {name: span for name, span in zip(_SPANS, cell.span, strict=True) if span > 1}
            place = (self.first_row + cell.start[ROW], cell.start[COLUMN])
            if (attributes, place) != (part.attributes, part.cell):
                draft.change(cell.part, attributes=attributes, cell=place)
        for row, cells in zip(self.rows, by_row, strict=True):
            if draft.children(row) != (numbers := [cell.part for cell in cells]):
                wrappers = [each for each in draft.children(row) if each not in numbers]
                draft.add(row, numbers)
                draft.take(each for each in wrappers if draft.is_empty(each))
        self._write_rows(by_row)
        draft.change(self.table, probability=None)
        vars(self).pop("pages", None)

    def _write_rows(self, by_row: list[list[Cell]]) -> None:
        draft, table = self.draft, self.table
        held = draft.children(table)
        groups = [each for each in held if draft.role(each) in _ROW_GROUPS]
        captions = [each for each in held[1:] if draft.role(each) == "Caption"]
        kept = set(self.rows)
        draft.take(each for each in _below(draft, table, ("TR",)) if each not in kept and draft.is_empty(each))
        if groups:
            top = len(list(takewhile(lambda row: all(draft.role(cell.part) == "TH" for cell in row), by_row)))
            if top == len(by_row) or any(cell.start[ROW] < top < cell.end(ROW) for cell in self.cells):
                top = 0
            sides = (("THead", self.rows[:top]), ("TBody", self.rows[top:]))
            draft.add(table, [draft.new(Part(role), rows) for role, rows in sides if rows])
        else:
            draft.add(table, self.rows)
        draft.take(each for each in held if each not in kept and draft.is_empty(each))
        draft.add(table, captions)


def _between(ends: list[float], starts: list[float]) -> float | None:
    if not (ends and starts):
        return ends[-1] + _MARGIN if ends else starts[0] - _MARGIN if starts else None
    wrong = {end: len(ends) - bisect_right(ends, end) + bisect_left(starts, end) for end in ends}
    best = min(reversed(wrong), key=wrong.__getitem__)
    return (best + starts[min(bisect_left(starts, best), len(starts) - 1)]) / 2


def _in_order(lines: list[float | None]) -> list[float]:
    """Those that nothing places are spread between their neighbours."""
    found: list[float] = []
    for at, line in enumerate(lines):
        if line is None:
            ahead, known = next((ahead, each) for ahead, each in enumerate(lines[at:], 1) if each is not None)
            line = found[-1] + (known - found[-1]) / ahead
        found.append(round(max(line, found[-1] + 1) if found else line, 2))
    return found


def untable(draft: Draft, number: int) -> None:
    """Its cells become paragraphs."""
    is_cell, children = draft.role(number) in ("TH", "TD"), draft.children(number)
    is_plain = is_cell and not any(draft.role(each) in ("P", "L", "TOC", "Table") for each in children)
    draft.change(number, role="P" if is_plain else "Div", attributes={}, cell=None, probability=None)
    for child in () if is_cell else children:
        if draft.role(child) in ROWS_AND_CELLS:
            untable(draft, child)
    draft.take([number] if draft.is_empty(number) else [])


def tidy_table(draft: Draft, table: int) -> None:
    """After content has left it: empty rows go, and the table too if that is all of them."""
    if table not in draft.parents:
        return
    grid = Grid(draft, table)
    if not any(item.key for cell in grid.cells for item in draft.items(cell.part)):
        holder = draft.parents[table]
        untable(draft, table)
        draft.prune(holder)
        return
    filled = [cell for cell in grid.cells if not draft.is_empty(cell.part)]
    is_whole = len(set(grid.pages)) == 1 and not grid.first_row
    grid.drop(ROW, set(range(len(grid.rows))) - {cell.start[ROW] for cell in filled})
    if is_whole:
        grid.drop(COLUMN, set(range(grid.width)) - {cell.start[COLUMN] for cell in filled})
    grid.write()
