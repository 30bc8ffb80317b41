"""What all workbooks share: text that stays text, frozen headers, filters, and the same bytes each time."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Any, Literal

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from preflight.reports.text import printable

Cell = str | int | None
# Each heading with its width in characters.
Columns = Mapping[str, int]
Style = Literal["cell", "quoted", "heading", "label", "title"]

_LINE_POINTS = 15
_MAX_LINES = 12
# Excel holds 32,767 UTF-16 units in a cell, and a character may take two.
_MAX_CELL = 16_000
_CELL = {"valign": "top", "align": "left", "text_wrap": True}
_STYLES: dict[Style, dict[str, object]] = {
    "cell": _CELL,
    # Stays text even after someone edits the cell.
    "quoted": _CELL | {"quote_prefix": True},
    "heading": _CELL | {"bold": True, "font_color": "#FFFFFF", "bg_color": "#243447"},
    "label": _CELL | {"bold": True},
    "title": {"bold": True, "font_size": 15, "valign": "top"},
}


class Sheet:
    """Takes its rows in order, and holds none of them."""

    def __init__(self, sheet: Any, styles: Mapping[Style, Any], widths: Iterable[int]) -> None:
        self._sheet = sheet
        self._styles = styles
        self._row = 0
        self._widths = list(widths)
        for column, width in enumerate(self._widths):
            sheet.set_column(column, column, width)
        sheet.set_landscape()
        sheet.fit_to_pages(1 + sum(self._widths) // 220, 0)

    def add(self, cells: Iterable[Cell], styles: Sequence[Style] = ()) -> None:
        lines = 1
        for column, cell in enumerate(cells):
            style = styles[column] if column < len(styles) else "cell"
            if isinstance(cell, int):
                self._sheet.write_number(self._row, column, cell, self._styles[style])
            elif cell:
                style = "quoted" if cell[0] in "=+-@\t\n" else style
                self._sheet.write_string(self._row, column, printable(cell, _MAX_CELL), self._styles[style])
                lines = max(lines, sum(len(line) // self._widths[column] + 1 for line in cell.split("\n")))
        # LibreOffice does not fit rows to wrapped text when it opens a file.
        if lines > 1:
            self._sheet.set_row(self._row, _LINE_POINTS * min(lines, _MAX_LINES))
        self._row += 1

    def add_facts(self, facts: Iterable[tuple[str, Cell]]) -> None:
        """A label and its value to a row. Facts without a value are left out."""
        for label, value in facts:
            if value not in (None, ""):
                self.add((label, str(value)), ["label"])

    def offer(self, column: int, choices: Sequence[str]) -> None:
        """Gives the column's rows so far a drop-down list."""
        self._sheet.data_validation(1, column, self._row - 1, column, {"validate": "list", "source": list(choices)})


class Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._styles = {name: workbook.add_format(style) for name, style in _STYLES.items()}

    def cover(self, name: str, title: str) -> Sheet:
        """A sheet for `add_facts`."""
        worksheet = self._workbook.add_worksheet(name)
        worksheet.hide_gridlines(2)
        sheet = Sheet(worksheet, self._styles, (30, 110))
        sheet.add([title], ["title"])
        worksheet.set_row(0, 2 * _LINE_POINTS)
        return sheet

    def table(self, name: str, columns: Columns, rows: Iterable[Iterable[Cell]]) -> Sheet:
        worksheet = self._workbook.add_worksheet(name)
        sheet = Sheet(worksheet, self._styles, columns.values())
        sheet.add(columns, ["heading"] * len(columns))
        for row in rows:
            sheet.add(row)
        worksheet.freeze_panes(1, 1)
        worksheet.repeat_rows(0)
        worksheet.autofilter(0, 0, worksheet.dim_rowmax, len(columns) - 1)
        return sheet


@contextmanager
def open_book(out: IO[bytes], title: str, created: datetime) -> Iterator[Book]:
    with tempfile.TemporaryDirectory(prefix="preflight-") as folder:
        workbook = Workbook(out, {"constant_memory": True, "tmpdir": folder})
        workbook.set_properties({"title": printable(title, 250), "author": "Preflight", "created": created})
        try:
            yield Book(workbook)
            workbook.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error
        finally:
            for worksheet in workbook.worksheets():
                worksheet.row_data_fh.close()
