"""Marks the headers of tables, and of data that is no table. No cell changes."""

import re

from lxml import etree

from preflight.engines.ooxml.editing import detach, ensure
from preflight.engines.ooxml.markup import child
from preflight.engines.xlsx.blocks import Block, grid_at
from preflight.engines.xlsx.markup import Area, X, column_letters
from preflight.engines.xlsx.model import Sheet, Table, Workbook
from preflight.engines.xlsx.reader import workbook_root
from preflight.engines.xlsx.sight import is_cell_seen
from preflight.repair.office.job import OfficeRepair
from preflight.repair.office.xlsx.formulas import is_mentioned, quoted

_BEFORE_NAMES = """fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets
    functionGroups externalReferences definedNames""".split()  # noqa: SIM905
_LONGEST_COLUMN_NAME = 255


def unmarked_data(job: OfficeRepair[Workbook]) -> None:
    """JAWS and NVDA read the cells from a name of this form as the headers of the region that it spells out."""
    for fault in job.faults("unmarked-data") if job.may_guess else ():
        block: Block = fault.subject
        if not block.grid.needs_header or _conceals(job.file, block.sheet, block.area):
            continue
        area, names = block.area, ensure(workbook_root(job.draft), X + "definedNames", _BEFORE_NAMES)
        first, last = f"{column_letters(area.left)}{area.top}", f"{column_letters(area.right)}{area.bottom}"
        name = f"ColumnTitleRegion{len(names) + 1}.{first}.{last}.{block.sheet.number}"
        reference = f"{quoted(block.sheet.name)}!${column_letters(area.left)}${area.top}"
        etree.SubElement(names, X + "definedName", name=name).text = reference
        job.changed("unmarked-data", "inferred", "Marked a row of labels as column headers.", fault)


def _conceals(book: Workbook, sheet: Sheet, area: Area) -> bool:
    """A header is read out with every cell. Hidden columns are passed over, with their cells."""
    hidden = {cell.column for cell, _ in sheet.row(area.bottom) if cell.hidden}
    columns = (column for column in range(area.left, area.right + 1) if column not in hidden)
    return not all(is_cell_seen(book, sheet, area.top, column) for column in columns)


def _labels(sheet: Sheet, area: Area) -> list[str] | None:
    """Those of its first row, where Excel would take them: plain text in every cell, and no two alike."""
    cells = [(cell, value) for cell, value in sheet.row(area.top) if area.left <= cell.column <= area.right]
    labels = [sheet.shown(cell, value) for cell, value in cells if cell.kind in ("shared", "rich")]
    distinct = {label.casefold() for label in labels if len(label) <= _LONGEST_COLUMN_NAME and label.isprintable()}
    merged = any(merge.meets(area._replace(bottom=area.top)) for merge in sheet.merges)
    usable = len(distinct) == area.right - area.left + 1 and not merged
    return labels if usable and grid_at(sheet, area).needs_header else None


def table_header(job: OfficeRepair[Workbook]) -> None:
    """The labels stand in the table's first row, or in the row above it."""
    for fault in job.faults("table-header") if job.may_guess else ():
        assert fault.place is not None
        table: Table = fault.subject
        sheet, root = fault.place.sheet, job.draft.xml(table.part)
        taller = table.area._replace(top=table.area.top - 1)
        free = not any(other is not table and other.area.meets(taller) for other in sheet.tables)
        choices = (
            (area, _labels(sheet, area))
            for area in (taller, table.area)[not free :]
            if not _conceals(job.file, sheet, area)
        )
        area, labels = next((choice for choice in choices if choice[1]), (taller, None))
        columns = child(root, X + "tableColumns")
        if root is None or columns is None or not labels or len(labels) != len(columns):
            continue
        if root.get("tableType", "worksheet") != "worksheet" or is_mentioned(
            job.draft, rf"\b{re.escape(table.name)}\b"
        ):
            job.journal.note("table_kept", "A table keeps its rows, since a formula or a query depends on its columns.")
            continue
        root.set("ref", str(area))
        etree.strip_attributes(root, "headerRowCount")
        for stale in (child(root, X + "autoFilter"), child(root, X + "sortState")):
            detach(stale)
        for column, label in zip(columns, labels, strict=True):
            column.set("name", label)
        job.changed("table-header", "inferred", "Turned the row of labels into the table's header row.", fault)
