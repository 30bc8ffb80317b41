"""Makes a table's cells from what has been decided about its lines, columns and headers."""

from collections import defaultdict
from itertools import groupby, pairwise

from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.analysis.labels import NUMERIC
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding
from preflight.engines.pdf.layout.analysis.learned.surroundings import Surroundings
from preflight.engines.pdf.layout.analysis.parts import Segment, Sheet, Table, TableCell
from preflight.engines.pdf.layout.analysis.tables.columns import Draft, draft_of
from preflight.engines.pdf.layout.analysis.tables.gathering import gather
from preflight.engines.pdf.layout.analysis.tables.headers import find_headers, leading_count
from preflight.engines.pdf.layout.analysis.tables.rows import find_rows
from preflight.engines.pdf.layout.analysis.tables.spans import find_spans, header_lines
from preflight.engines.pdf.layout.lines import CAPTION

MAX_HEADER_ROWS = 5
_MAX_NAME = 80  # characters


def build_tables(sheets: list[Sheet], around: Surroundings) -> Deciding[None]:
    """Takes their segments from each sheet."""
    groups = yield from gather(sheets, around)
    drafts = [draft_of(sheet, group) for sheet, own in zip(sheets, groups, strict=True) for group in own]
    drafts = [part for draft in drafts for part in _side_by_side(draft, around)]
    drafts = [draft for draft in drafts if draft.lattice or (draft.width > 1 and _has_rows(draft))]
    yield from find_rows(drafts, around)
    yield from find_headers(drafts, around)
    yield from find_spans(drafts)
    for draft in drafts:
        sheet, held = draft.sheet, [each for line in draft.lines for each in line]
        cells, top = _lattice_cells(draft, draft.lattice) if draft.lattice else _aligned_cells(draft)
        box = draft.lattice.box if draft.lattice else draft.box
        table = Table(sheet.page, box, min(each.order for each in held), cells, draft.lattice is not None)
        table.probability = sum(each.tabular for each in held) / len(held)
        _set_scopes(draft, table, top)
        if not draft.lattice:
            body = zip(draft.lines[header_lines(draft) + 1 :], draft.starts[header_lines(draft) + 1 :], strict=True)
            table.row_starts = [(line[0], probability) for line, probability in body]
        sheet.tables.append(table)
        taken = {each.index for each in held}
        sheet.segments = [each for each in sheet.segments if each.index not in taken]


def _side_by_side(draft: Draft, around: Surroundings) -> list[Draft]:
    """Names and their amounts, and then names and amounts again, are two tables though their rows line up."""
    columns: list[list[Segment]] = [[] for _ in range(draft.width)]
    for segment, (start, stop) in draft.reach.items():
        if stop == start + 1:
            columns[start].append(segment)
    if draft.lattice or draft.width < 4 or not all(columns):
        return [draft]
    numeric, amounts = (
        [around.own[name][[each.index for each in own]].mean() for own in columns] for name in ("numeric", "amount")
    )
    gaps = [min(each.left for each in b) - max(each.right for each in a) for a, b in pairwise(columns)]
    for at in range(2, draft.width - 1):
        x = draft.edges[at]
        is_apart = gaps[at - 1] == max(gaps) and not any(rule.start < x < rule.end for rule in draft.level)
        starts_again = max(numeric[0], numeric[at]) < 0.3 and min(amounts[at - 1], numeric[at + 1]) > 0.6
        if starts_again and (is_apart or columns[0][0].text == columns[at][0].text):
            sides = ([each for each in draft.reach if (each.centre < x) == first] for first in (True, False))
            return [part for own in sides for part in _side_by_side(draft_of(draft.sheet, own), around)]
    return [draft]


def _has_rows(draft: Draft) -> bool:
    """One line is a table only where it may be the rest of one."""
    return len(draft.lines) > 1 or (draft.width > 2 and draft.box[1] < 0.15 * draft.sheet.page.height)


def _lattice_cells(draft: Draft, lattice: Table) -> tuple[list[TableCell], int]:
    """With the number of header rows. A band between two rules may hold several rows."""
    cuts = [
        min(each.top for each in line) for line, start in zip(draft.lines, draft.starts, strict=True) if start > 0.7
    ]
    heads = {each.index: probability for each, probability in draft.heads_column.items()}
    cells: list[TableCell] = []
    added = 0
    spanned = {row for cell in lattice.cells if cell.row_span > 1 for row in range(cell.row, cell.row + cell.row_span)}
    for number, group in groupby(lattice.cells, lambda cell: cell.row):
        band = list(group)
        held = [each for cell in band for each in cell.segments]
        middles = [(each.top + each.bottom) / 2 for each in held]
        is_header = sum(heads.get(each.index, 0) for each in held) > len(held) / 2
        inner = (
            [] if number in spanned or is_header or not held else [y for y in cuts if min(middles) < y < max(middles)]
        )
        for offset, (top, bottom) in enumerate(pairwise([-1e9, *inner, 1e9])):
            for cell in band:
                box = (cell.box[0], max(cell.box[1], top), cell.box[2], min(cell.box[3], bottom))
                own = [each for each in cell.segments if top <= (each.top + each.bottom) / 2 < bottom]
                cells.append(TableCell(number + added + offset, cell.column, box, cell.row_span, cell.column_span, own))
        added += len(inner)
    starting = [cell.row for cell in cells]
    titles = next((at for at, cell in enumerate(cells) if starting[at : at + 2] != [at, at + 1]), 0)
    rows: list[list[float]] = [[] for _ in range(min(cells[-1].row, titles + MAX_HEADER_ROWS))]
    for cell in cells:
        if titles <= cell.row < len(rows):
            rows[cell.row] += [heads.get(each.index, 0) for each in cell.segments]
    # Titles that span the table are headers only together with a row beneath them.
    count = leading_count(rows[titles:])
    return cells, titles + count if count else 0


def _aligned_cells(draft: Draft) -> tuple[list[TableCell], int]:
    count, edges, reach = header_lines(draft), draft.edges, draft.reach
    cells = _header_cells(draft, count)
    top = max((cell.row + cell.row_span for cell in cells), default=0)
    rows: list[list[Segment]] = []
    for line, start in zip(draft.lines[count:], draft.starts[count:], strict=True):
        if start > 0.5 or not rows:
            rows.append([])
        rows[-1] += line
    extents = [(min(each.top for each in row), max(each.bottom for each in row)) for row in rows]
    ys = [extents[0][0] - 2, *((a[1] + b[0]) / 2 for a, b in pairwise(extents)), extents[-1][1] + 2]
    for number, row in enumerate(rows):
        starting: dict[int, list[Segment]] = defaultdict(list)
        for each in row:
            starting[reach[each][0]].append(each)
        column = 0
        while column < draft.width:
            end = max((reach[each][1] for each in starting[column]), default=column + 1)
            # A long name may reach into the next column, and that keeps its own cell.
            end = next((at for at in range(column + 1, end) if starting[at]), end)
            box = (edges[column], ys[number], edges[end], ys[number + 1])
            cells.append(TableCell(top + number, column, box, 1, end - column, starting[column]))
            column = end
    return cells, top


def _header_cells(draft: Draft, count: int) -> list[TableCell]:
    """Lines that stand for the same columns are one cell, and each cell is a level below those above it."""
    cells: list[TableCell] = []
    lowest: dict[int, TableCell] = {}
    for segment in (each for line in draft.lines[:count] for each in line):
        start, stop = draft.reach[segment]
        above = [lowest[column] for column in range(start, stop) if column in lowest]
        if above and (above[0].column, above[0].column_span) == (start, stop - start) and len(set(above)) == 1:
            above[0].segments.append(segment)
            continue
        row = max((cell.row + 1 for cell in above), default=0)
        cells.append(TableCell(row, start, segment.box, 1, stop - start, [segment]))
        lowest |= dict.fromkeys(range(start, stop), cells[-1])
    depth = max((cell.row + 1 for cell in cells), default=0)
    taken: set[tuple[int, int]] = set()
    for cell in cells:
        columns = range(cell.column, cell.column + cell.column_span)
        if all(lowest[column] is cell for column in columns):
            cell.row_span = depth - cell.row
        _, top, _, bottom = union(each.box for each in cell.segments)
        cell.box = (draft.edges[columns.start], top, draft.edges[columns.stop], bottom)
        taken.update((row, column) for row in range(cell.row, cell.row + cell.row_span) for column in columns)
    for row in range(depth):
        for column in range(draft.width):
            if (row, column) not in taken:
                y = draft.box[1]
                cells.append(TableCell(row, column, (draft.edges[column], y, draft.edges[column + 1], y)))
    return sorted(cells, key=lambda cell: (cell.row, cell.column))


def _set_scopes(draft: Draft, table: Table, top: int) -> None:
    while any(cell.row < top < cell.row + cell.row_span <= table.cells[-1].row for cell in table.cells):
        top += 1
    heads = {each.index: probability for each, probability in draft.heads_row.items()}
    body = [cell for cell in table.cells if cell.row >= top and cell.segments]
    columns = [[heads.get(cell.segments[0].index, 0) for cell in body if cell.column == at] for at in range(2)]
    width = leading_count(columns[: table.column_count - 1])
    names = [cell.text for cell in body if not cell.column]
    values = [bool(NUMERIC.fullmatch(cell.text)) for cell in body if cell.column]
    names_figures = (
        sum(values) > 0.7 * len(values) and sum(not NUMERIC.fullmatch(each) for each in names) > len(names) / 2
    )
    # A listener needs to hear whose figure it is, and in a table with no header at all, which row.
    if names_figures or (not top and len(set(names)) == len(names) > 1 and max(map(len, names)) < _MAX_NAME):
        width = max(width, 1)
    for cell in table.cells:
        if cell.row < top:
            cell.scope = "Column"
        elif cell.column < width and cell.segments:
            cell.scope = "Row"
    first = [draft.heads_column.get(each, 0) for each in draft.lines[0]]
    mean = sum(first) / len(first)
    spans = [each.certainty for cell in table.cells if cell.row < top and not table.ruled for each in cell.segments]
    table.header_probability = min([mean if top else 1 - mean, *spans])


def lift_caption(table: Table) -> list[Segment]:
    """Journals set the caption inside the table's frame. Returns its lines."""
    first = table.cells[0]
    if len(table.cells) < 3 or table.cells[1].row != 1 or not CAPTION.match(first.text):
        return []
    del table.cells[0]
    for cell in table.cells:
        cell.row -= 1
    table.box = (table.box[0], first.box[3], table.box[2], table.box[3])
    return first.segments
