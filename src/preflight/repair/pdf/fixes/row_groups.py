"""Parts the tables that Preflight has made into head and body. Firefox knows a row's header only in a `TBody`."""

from itertools import takewhile

from preflight.engines.pdf.layout.grid import grids
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tree import Kid


def row_groups(job: PdfRepair) -> None:
    if not ((job.made_tree or job.made_pages) and job.journal.changes):
        return
    for grid in grids(job.document):
        first = job.document.structure.first_run(grid.table)
        if not (job.made_tree or (first and first.page.number in job.made_pages)):
            continue
        rows = [each for each in grid.table.children if each.role == "TR"]
        top = len(list(takewhile(lambda row: row and all(cell.is_header for cell in row), grid.rows)))
        crosses = any(cell.row < top < cell.row + cell.row_span for cell in grid.cells)
        if crosses or len(rows) != len(grid.rows) or not any(cell.is_header for row in grid.rows[top:] for cell in row):
            continue
        table, tags = job.tree.tag_of(grid.table), [job.tree.tag_of(row) for row in rows]
        groups: list[Kid] = []
        for role, own in (("THead", tags[:top]), ("TBody", tags[top:])):
            if own:
                groups.append(group := job.tree.new(role))
                group.replace_kids([*own])
        start = table.kids.index(tags[0])
        table.replace_kids([*table.kids[:start], *groups, *table.kids[table.kids.index(tags[-1]) + 1 :]])
