"""Header cells, their scope, and rows that differ in length."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import islice, takewhile

from pikepdf import Name

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.grid import Cell, Grid, grids
from preflight.engines.pdf.model import Document, Element, Page
from preflight.engines.pdf.objects import as_text
from preflight.engines.pdf.rules import tables as rules
from preflight.engines.pdf.rules.base import Fault
from preflight.repair.contract import Basis
from preflight.repair.pdf.fixes.nesting import is_blank
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tree import Tag

_MAX_RUNS = 200
_SCOPES = ("/Row", "/Column", "/Both")
# One absurd span must not make a million empty cells.
_MAX_COLUMNS = 200


def _faulty_grids(job: PdfRepair, faults: list[Fault]) -> list[tuple[Fault, Grid]]:
    by_table = {grid.table: grid for grid in grids(job.document)} if faults else {}
    return [(fault, by_table[fault.subject]) for fault in faults if isinstance(fault.subject, Element)]


def _text_place(document: Document, cell: Cell) -> tuple[Page, Box] | None:
    runs = [run for run in islice(document.structure.runs_of(cell.element), _MAX_RUNS) if run.text.strip()]
    return (runs[0].page, union(run.box for run in runs if run.page is runs[0].page)) if runs else None


def _rows_of(table: Element) -> list[Element]:
    groups = [member.members if member.role in ("THead", "TBody", "TFoot") else [member] for member in table.members]
    return [row for group in groups for row in group if row.role == "TR"]


@dataclass(slots=True, eq=False)
class _Slot:
    """A cell while its table is laid out again."""

    tag: Tag
    place: tuple[Page, Box] | None
    row: int
    row_span: int
    column_span: int
    stated: tuple[int, int]
    column: int = 0


class _Squarer:
    """Gives every row the same number of columns. Where a cell's text stands decides which column it is in."""

    def __init__(self, job: PdfRepair, grid: Grid, *, by_page: bool) -> None:
        self.job = job
        self.by_page = by_page
        self.row_tags = [job.tree.tag_of(row) for row in _rows_of(grid.table)]
        self.rows = [[self._slot(cell, len(grid.rows)) for cell in row] for row in grid.rows]
        self.width = max(self._lay_out())
        self.edges = self._column_edges()

    def _slot(self, cell: Cell, row_count: int) -> _Slot:
        tag, place = self.job.tree.tag_of(cell.element), _text_place(self.job.document, cell) if self.by_page else None
        spans = (min(cell.row_span, row_count - cell.row), min(cell.column_span, _MAX_COLUMNS))
        return _Slot(tag, place, cell.row, *spans, (cell.row_span, cell.column_span))

    def _lay_out(self) -> list[int]:
        """Places the cells as their spans say, and gives each row's width. A span ends where it meets a cell."""
        above: dict[int, _Slot] = {}
        self.widths = []
        for number, row in enumerate(self.rows):
            column = 0
            for slot in row:
                while column in above and above[column].row + above[column].row_span > number:
                    column += 1
                slot.column = column
                for column in range(slot.column, slot.column + slot.column_span):
                    if (other := above.get(column)) and other.row + other.row_span > number:
                        other.row_span = number - other.row
                    above[column] = slot
                column += 1
            taken = [column for column, slot in above.items() if slot.row + slot.row_span > number]
            self.widths.append(max(taken, default=-1) + 1)
        return self.widths

    def _column_edges(self) -> list[float] | None:
        """Where each column but the first starts, from the rows that are whole. None where they do not tell."""
        lefts: dict[int, float] = {}
        rights: dict[int, float] = {}
        for row, width in zip(self.rows, self.widths, strict=True):
            for slot in row if width == self.width else ():
                if slot.place:
                    first, last = slot.column, slot.column + slot.column_span - 1
                    lefts[first] = min(lefts.get(first, 1e9), slot.place[1][0])
                    rights[last] = max(rights.get(last, 0), slot.place[1][2])
        edges: list[float] = []
        for column in range(1, self.width):
            sides = [side for side in (rights.get(column - 1), lefts.get(column)) if side is not None]
            edges.append(min(sum(sides) / len(sides), sides[-1] - 1) if sides else edges[-1] if edges else 0)
        return edges if lefts and edges == sorted(edges) else None

    def square(self) -> None:
        above: dict[int, _Slot] = {}
        for number, row in enumerate(self.rows):
            free = [c for c in range(self.width) if c not in above or above[c].row + above[c].row_span <= number]
            if sum(slot.column_span for slot in row) < len(free):
                self._fill(number, row, free, above)
            columns = iter(free)
            for slot in row:
                for column in islice(columns, slot.column_span):
                    above[column] = slot
        for slot in (slot for row in self.rows for slot in row):
            for key, span, stated in zip(
                ("/RowSpan", "/ColSpan"), (slot.row_span, slot.column_span), slot.stated, strict=True
            ):
                if span != stated:
                    slot.tag.set_attribute("Table", key, span)

    def _fill(self, number: int, row: list[_Slot], free: list[int], above: dict[int, _Slot]) -> None:
        """Widens the cells whose text runs on, and fills the other gaps from above or with empty cells."""
        spare, position, filled = len(free) - sum(slot.column_span for slot in row), 0, []
        is_alone = len(row) == 1 and row[0].row_span == 1 and len(free) == self.width
        if is_alone and row[0].place and self._reach(row[0])[0] < self.width - 1:
            row[0].column_span = self.width  # a title, or the heading of a group of rows
            return
        top = min((slot.place for slot in row if slot.place), key=lambda place: place[1][1], default=None)
        taken_from_above = []
        for slot in [*row, None]:
            first, last = self._reach(slot) if slot else (self.width, self.width)
            while spare and free[position] < first:
                upper = above.get(free[position])
                if (
                    upper
                    and self._hangs_into(upper, top)
                    and self.row_tags[upper.row].parent is self.row_tags[number].parent
                ):
                    upper.row_span += 1
                    taken_from_above.append(free[position])
                else:
                    filled.append(self._empty_cell(number, slot))
                spare, position = spare - 1, position + 1
            if slot:
                position += slot.column_span
                while (
                    spare and slot.row_span == 1 and free[position] <= last and free[position] == free[position - 1] + 1
                ):
                    slot.column_span, spare, position = slot.column_span + 1, spare - 1, position + 1
                filled.append(slot)
        row[:] = filled
        free[:] = [column for column in free if column not in taken_from_above]

    def _reach(self, slot: _Slot) -> tuple[int, int]:
        """The first and last column that its text lies in."""
        if not slot.place or self.edges is None:
            return 0, 0
        left, _, right, _ = slot.place[1]
        return bisect_right(self.edges, left + 1), bisect_right(self.edges, right - 3)

    @staticmethod
    def _hangs_into(upper: _Slot, top: tuple[Page, Box] | None) -> bool:
        if not (upper.place and top and upper.column_span == 1):
            return False
        return upper.place[0] is top[0] and upper.place[1][3] > top[1][1] + 2

    def _empty_cell(self, number: int, following: _Slot | None) -> _Slot:
        holder = (following.tag.parent if following else None) or self.row_tags[number]
        tag = self.job.tree.new("TD", holder, holder.kids.index(following.tag) if following else None)
        return _Slot(tag, None, number, 1, 1, (1, 1))


def regular(job: PdfRepair) -> None:
    if not job.may_guess:
        return
    # A cell that the page moves to another column may meet a span there. The second round only adds cells at the end.
    for by_page in (True, False):
        for _, grid in _faulty_grids(job, job.faults(rules.table_regular)):
            if not grid.is_regular and (squarer := _Squarer(job, grid, by_page=by_page)).width <= _MAX_COLUMNS:
                squarer.square()
                summary = "Evened out the rows of tables, with spans and empty cells where the page shows them."
                job.journal.changed("pdf.table-regular", "inferred", summary, job.locate(grid.table), int(by_page))
        job.refresh()


def header_cells(job: PdfRepair) -> None:
    """Only where the first row or column stands out. A table with no such sign may only lay out the page."""
    if not (job.may_guess and job.journal.wants("pdf.table-headers")):
        return
    document = job.document
    for _ in ("first row", "first column"):
        for fault, grid in _faulty_grids(job, job.faults(rules.table_headers)):
            if fault.kind == "side":
                cells, scope = [row[0] for row in grid.rows[1:] if len(row) > 1 and not row[0].column], Name.Row
            elif "15-004" not in (fault.cites or {}).get("matterhorn", "") and fault.kind == "top":
                cells, scope = grid.rows[0], Name.Column
            else:
                continue
            plain = [cell for cell in cells if not cell.is_header and not is_blank(document, cell.element)]
            for cell in plain:
                tag = job.tree.tag_of(cell.element)
                tag.rename("TH")
                tag.set_attribute("Table", "/Scope", scope)
            if plain:
                summary = f"Marked a table's first {'column' if scope == Name.Row else 'row'} as header cells."
                job.journal.changed("pdf.table-headers", "inferred", summary, job.locate(grid.table))
        job.refresh()


def scope(job: PdfRepair) -> None:
    document = job.document
    for _, grid in _faulty_grids(job, job.faults(rules.table_scope)):

        def heads_columns(row: list[Cell]) -> bool:
            filled = [cell for cell in row if cell.is_header or not is_blank(document, cell.element)]
            return all(cell.is_header for cell in filled) and (len(filled) > 1 or len(row) == 1)

        head = len(list(takewhile(heads_columns, grid.rows)))
        identifiers = {cell.element.node.text("/ID") for cell in grid.cells if cell.is_header}
        for number, row in enumerate(grid.rows):
            leading = len(list(takewhile(lambda cell: cell.is_header, row)))
            for index, cell in enumerate(row):
                tag = job.tree.tag_of(cell.element)
                if not identifiers.issuperset(_named_headers(cell)):
                    tag.set_attribute("Table", "/Headers", None)
                if cell.is_header and cell.element.attribute("Table", "/Scope") not in _SCOPES:
                    of_row = number >= head and leading < len(row) and (number > 0 or index < leading == 1)
                    plain = number < head or (of_row and index < leading)
                    summary = "Set whether each header cell applies to its row or its column."
                    basis: Basis = "certain" if plain else "inferred"
                    if job.allows(basis):
                        tag.set_attribute("Table", "/Scope", Name.Row if of_row else Name.Column)
                        job.journal.changed("pdf.table-scope", basis, summary, job.locate(cell.element))


def _named_headers(cell: Cell) -> list[str | None]:
    store = cell.element.node.store
    return [as_text(store.resolve(each)) for each in store.listed(cell.element.attribute("Table", "/Headers"))]
