"""Lays a table's cell tags out on rows and columns."""

from dataclasses import dataclass, field

from preflight.engines.pdf.model import Document, Element, view

MAX_COLUMN_SPAN = 1000


@dataclass(slots=True, eq=False)
class Cell:
    element: Element
    row: int
    column: int
    row_span: int
    column_span: int

    @property
    def is_header(self) -> bool:
        return self.element.role == "TH"


@dataclass(slots=True, eq=False)
class Grid:
    table: Element
    rows: list[list[Cell]] = field(default_factory=list)
    widths: list[int] = field(default_factory=list)  # of each row, with the cells that span into it
    overlapping: Cell | None = None
    overhanging: Cell | None = None  # spans past the last row
    crossing: Cell | None = None  # spans out of its THead, TBody or TFoot

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row]

    @property
    def is_regular(self) -> bool:
        return len(set(self.widths)) <= 1 and not self.overlapping and not self.overhanging


def _span(element: Element, key: str) -> int:
    value = element.attribute("Table", key)
    return max(int(value), 1) if type(value) in (int, float) else 1


def _grid(table: Element) -> Grid:
    rows: list[tuple[Element, int | None]] = []  # each with the end of its row group
    for member in table.members:
        if member.role == "TR":
            rows.append((member, None))
        elif member.role in ("THead", "TBody", "TFoot"):
            group = [row for row in member.members if row.role == "TR"]
            end = len(rows) + len(group)
            rows += [(row, end) for row in group]
    grid = Grid(table)
    spanned: dict[int, int] = {}  # a column, and the first row in which it is free again
    for number, (row, group_end) in enumerate(rows):
        spanned = {column: end for column, end in spanned.items() if end > number}
        cells, column, width = [], 0, len(spanned)
        for element in row.members:
            if element.role not in ("TH", "TD"):
                continue
            while column in spanned:
                column += 1
            cell = Cell(element, number, column, 1, 1)
            if "/A" in element.node.raw or "/C" in element.node.raw:
                cell.row_span = _span(element, "/RowSpan")
                cell.column_span = min(_span(element, "/ColSpan"), MAX_COLUMN_SPAN)
                _note_span(grid, cell, spanned, len(rows), group_end)
            cells.append(cell)
            column += cell.column_span
            width += cell.column_span
        grid.rows.append(cells)
        grid.widths.append(width)
    return grid


def _note_span(grid: Grid, cell: Cell, spanned: dict[int, int], row_count: int, group_end: int | None) -> None:
    columns, end = range(cell.column, cell.column + cell.column_span), cell.row + cell.row_span
    if not spanned.keys().isdisjoint(columns):
        grid.overlapping = grid.overlapping or cell
    if end > row_count:
        grid.overhanging = grid.overhanging or cell
    elif group_end is not None and end > group_end:
        grid.crossing = grid.crossing or cell
    if cell.row_span > 1 and len(spanned) < MAX_COLUMN_SPAN:
        spanned.update(dict.fromkeys(columns, end))


@view
def grids(document: Document) -> list[Grid]:
    return [_grid(table) for table in document.with_role("Table")]
