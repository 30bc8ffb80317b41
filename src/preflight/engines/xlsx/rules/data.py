"""Tables, and the blocks of data that should be tables."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from preflight.engines.common.wording import collapse, counted
from preflight.engines.ooxml.rules.base import IDENTITY_LENGTH, Settings, once
from preflight.engines.xlsx.blocks import Block, bands_in, blocks
from preflight.engines.xlsx.markup import Area
from preflight.engines.xlsx.model import Place, Sheet, Table, Workbook
from preflight.engines.xlsx.rules.base import Fault, repair, rule
from preflight.engines.xlsx.sight import seen_texts
from preflight.engines.xlsx.spans import Spans

_QUOTED_COLUMNS = 50
_DEFAULT_COLUMN = re.compile(
    r"(?:column|spalte|colonne|columna|colonna|coluna|kolom|kolumna|kolumn|столбец|列|열) ?\d+", re.I
)


def _tables(book: Workbook) -> list[tuple[Sheet, Table]]:
    return [(sheet, table) for sheet in book.sheets for table in sheet.tables]


def _fault(book: Workbook, sheet: Sheet, area: Area, message: str, where: list[Area] | None = None) -> Fault:
    """Data is known by its first row, which survives added rows. Its last row survives the naming of columns."""
    words = collapse(" | ".join(sheet.texts(area.top, area.left, area.right)))[:IDENTITY_LENGTH]
    quoted = " | ".join(seen_texts(book, sheet, area.top, area.left, min(area.right, area.left + _QUOTED_COLUMNS)))
    last = collapse(" | ".join(sheet.texts(area.bottom, area.left, area.right)))[:IDENTITY_LENGTH]
    anchors = (f"last row {last}",) if last else ()
    return Fault(message, words, Place(sheet, where or [area]), excerpt=quoted, nameless=not words, anchors=anchors)


def _size(area: Area) -> str:
    return f"{counted(area.bottom - area.top + 1, 'row')}, {counted(area.right - area.left + 1, 'column')}"


@once
def _outside_tables(book: Workbook) -> list[Block]:
    return [block for block in blocks(book) if not any(table.area.meets(block.area) for table in block.sheet.tables)]


@rule(
    "table-header",
    "Data table has no header row",
    "major",
    "automated",
    "1.3.1",
    repair(
        "Give the table a header row.",
        "Click in the table, tick Table Design > Header Row, and name each column.",
        "Choose Data > Define Range, pick the range, and tick Options > Contains column labels.",
    ),
    applies=_tables,
)
def table_header(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Fails a table of two or more rows and columns whose header row is switched off. Smaller ones, and those whose
    headers are marked by a name, are left to a person."""
    for sheet, table in _tables(book):
        if not table.has_header:
            area = table.area
            fault = _fault(book, sheet, area, f"The table ({_size(area)}) has no header row.")
            named = any(each.meets(area._replace(top=area.top - 1)) for each in sheet.labelled)
            filled = sum(band.bottom - band.top + 1 for band in bands_in(sheet, area))
            fault.certain = area.bottom > area.top and filled > 1 and area.right > area.left and not named
            fault.name, fault.subject = table.name, table
            yield fault


@rule(
    "unmarked-data",
    "Block of data is not a table",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Make it a table with a header row, so that screen readers say each cell's column.",
        "Click in it, choose Insert > Table, and tick My table has headers.",
        "Select it, choose Data > Define Range, and tick Options > Contains column labels.",
        "Select it and choose Format > Convert to table.",
    ),
)
def unmarked_data(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Finds rows and columns of data that are no table or pivot table, and whose headers no name that starts with
    Title, ColumnTitle or RowTitle marks."""
    for block in _outside_tables(book):
        area = block.area
        if not any(each.meets(area._replace(top=area.top - 1)) for each in block.sheet.labelled):
            fault = _fault(
                book, block.sheet, area, f"The data ({_size(area)}) is not a table, and its headers are not marked."
            )
            fault.subject = block
            yield fault


@rule(
    "column-name",
    "Table has default column names",
    "minor",
    "assisted",
    "1.3.1 2.4.6",
    repair("Name each column for what it holds.", "Click each header cell, and type a name."),
    applies=_tables,
)
def column_name(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A header such as "Column1" is read out with every cell, and says nothing."""
    for sheet, table in _tables(book):
        top, left = table.area[:2]
        unnamed = [
            Area(top, left + i, top, left + i)
            for i, name in enumerate(table.columns)
            if _DEFAULT_COLUMN.fullmatch(name)
        ]
        if unnamed and table.has_header:
            fault = _fault(
                book,
                sheet,
                table.area,
                f"The table has {counted(len(unnamed), 'column')} with a default name.",
                unnamed,
            )
            fault.name, fault.occurrences = table.name, len(unnamed)
            yield fault


@rule(
    "table-complex",
    "Data has merged cells",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Unmerge the cells, and give each its own value.",
        "Select them and choose Home > Merge & Center > Unmerge Cells.",
        "Select them and choose Format > Merge and Unmerge Cells > Unmerge Cells.",
        "Select them and choose Format > Merge cells > Unmerge.",
    ),
    applies=lambda book: any(sheet.merges for sheet in book.sheets),
)
def table_complex(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """Screen readers find a cell's headers by its row and column. A merged title above the data is fine."""
    merges = {sheet: sorted(sheet.merges) for sheet in book.sheets}
    for sheet, area in [(s, t.area) for s, t in _tables(book)] + [(b.sheet, b.area) for b in _outside_tables(book)]:
        # The row above counts where it holds headers for groups of columns.
        top = area.top - (len(sheet.texts(area.top - 1, area.left, area.right)) > 1)
        start, stop = (
            find(merges[sheet], row, key=lambda each: each.top)
            for find, row in ((bisect_left, top), (bisect_right, area.bottom))
        )
        if inside := [merge for merge in merges[sheet][start:stop] if merge.meets(area._replace(top=top))]:
            message = (
                f"The data has {counted(len(inside), 'merged cell')}, so cells may be read with the wrong headers."
            )
            fault = _fault(book, sheet, area, message, inside)
            fault.occurrences = len(inside)
            yield fault


def _blank_rows(sheet: Sheet, area: Area) -> list[Area]:
    """Those between filled ones. Rows that wait to be filled at the end are fine."""
    filled = (
        Spans.of(
            area.left,
            (
                (band.top, band.bottom)
                for band in bands_in(sheet, area)
                if any(area.left <= cell.column <= area.right for cell in band.cells)
            ),
        )
        .between(area.top, area.bottom)
        .edges
    )
    return [
        Area(above + 1, area.left, below - 1, area.right)
        for above, below in zip(filled[1::2], filled[2::2], strict=False)
    ]


@rule(
    "table-blank-cells",
    "Blank rows or columns cut through data",
    "minor",
    "assisted",
    "1.3.1 1.3.2",
    repair(
        "Delete the blank rows and columns, and use row height or column width for space.",
        "Right-click the row's number or the column's letter, and choose Delete.",
    ),
)
def table_blank_cells(book: Workbook, settings: Settings) -> Iterator[Fault]:
    """A blank row or column sounds like the end of the data."""
    found = [
        (sheet, t.area, _blank_rows(sheet, t.area._replace(bottom=t.area.bottom - t.has_totals)))
        for sheet, t in _tables(book)
    ]
    for sheet, area, gaps in found + [(block.sheet, block.area, block.gaps) for block in _outside_tables(book)]:
        if gaps:
            fault = _fault(
                book,
                sheet,
                area,
                f"Blank rows or columns cut through the data in {counted(len(gaps), 'place')}.",
                sorted(gaps),
            )
            fault.occurrences = len(gaps)
            yield fault


RULES = (table_header, unmarked_data, column_name, table_complex, table_blank_cells)
