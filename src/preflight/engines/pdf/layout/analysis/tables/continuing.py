"""Joins a table that goes on over pages."""

import re
from itertools import groupby, takewhile

from preflight.engines.pdf.layout.analysis.parts import Paragraph, Table, TableCell
from preflight.engines.pdf.layout.analysis.tables.building import MAX_HEADER_ROWS
from preflight.engines.pdf.layout.lines import ends_sentence

_PAGE_HEAD = 0.055  # of the page's height
_CONTINUED = re.compile(r"\b(?:continued|cont['’]?d)\W*$", re.I)


def continues(table: Table, rest: Table) -> bool:
    """Whether a table at the top of a page has the columns of the one that ended the page before."""
    if rest.caption and "cont" not in rest.caption.text.lower():
        return False
    heads = [[cell.text for cell in each.cells if cell.scope == "Column" and cell.text] for each in (table, rest)]
    if heads[1] and heads[0] and heads[1] != heads[0] and rest.header_probability > 0.8:
        return False
    if heads[1] and heads[1] == heads[0] and table.column_count == rest.column_count:
        return True
    edges = [sorted({round(cell.box[0] - each.box[0]) for cell in each.cells}) for each in (table, rest)]
    slack = 3 if table.ruled and rest.ruled else 60
    alike = all(any(abs(a - b) <= slack for a in edges[0]) for b in edges[1])
    return alike and table.column_count == rest.column_count


def is_page_head(line: Paragraph) -> bool:
    """A line at the very top of a page, or one that says "continued", may stand between two parts of a table."""
    return len(line.lines) == 1 and (line.box[3] < _PAGE_HEAD * line.page.height or bool(_CONTINUED.search(line.text)))


def append_rows(table: Table, rest: Table) -> None:
    """Header rows that the later page repeats are left out."""
    top = takewhile(lambda cell: cell.row < MAX_HEADER_ROWS, table.cells)
    head, rows, repeated = [list(row) for _, row in groupby(top, lambda cell: cell.row)], rest.rows, 0
    while repeated < min(len(head), len(rows) - 1) and _texts(head[repeated]) == _texts(rows[repeated]):
        repeated += 1
    if any(cell.row < repeated < cell.row + cell.row_span for cell in rest.cells):
        repeated = 0
    last = [cell for cell in table.cells[-table.column_count :] if cell.row == table.cells[-1].row]
    start = repeated
    if _is_rest_of_row(last, rows[start]):
        for cell, more in zip(last, rows[start], strict=True):
            cell.areas += more.areas
            cell.widgets += more.widgets
        start += 1
    heading = {cell.column for cell in table.cells if cell.scope == "Row"}
    table.row_starts += rest.row_starts
    shift = table.cells[-1].row + 1 - start
    for cell in [cell for cell in rest.cells if cell.row >= start]:
        cell.row += shift
        cell.scope = "Row" if cell.column in heading and cell.segments else None
        table.cells.append(cell)


def _texts(row: list[TableCell]) -> list[str]:
    return [cell.text for cell in row]


def _is_rest_of_row(last: list[TableCell], row: list[TableCell]) -> bool:
    if [(cell.column, 1) for cell in last] != [(cell.column, cell.row_span) for cell in row]:
        return False
    broken = any(
        b.text[:1].islower() and not ends_sentence(a.text) and len(a.text) > 25 for a, b in zip(last, row, strict=True)
    )
    return bool(last[0].segments) and not row[0].segments and (broken or sum(bool(c.segments) for c in row) == 1)
