"""Streams the strings of a workbook and the rows of a sheet. A sheet's stated dimension is never trusted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse

from preflight.engines.ooxml.markup import Element, child, integer, points, shown, truthy
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.sight import SMALLEST_SIZE
from preflight.engines.xlsx.markup import LAST_COLUMN, Area, X, column_letters, column_number
from preflight.engines.xlsx.model import SEPARATOR, Band, Cell, CellKind, CellLink, Place, Sheet, Style, Workbook
from preflight.engines.xlsx.styles import Styles
from preflight.platform.failures import rejected

MAX_CELLS = 10_000_000
# A row or a column that was dragged shut is hidden too. In points, and in digits.
_LEAST_HEIGHT, _LEAST_WIDTH = SMALLEST_SIZE, 0.1

_ROW, _VALUE, _FORMULA, _INLINE, _STRING, _TEXT, _RUN = (X + name for name in ("row", "v", "f", "is", "si", "t", "r"))
_DIGITS = "0123456789"
_KINDS: dict[str | None, CellKind] = {None: "number", "n": "number", "d": "number", "s": "shared", "rich": "rich"}
_HYPERLINK = re.compile(r'\s*HYPERLINK\(\s*(?:"([^"]*)"\s*(?=[,)]))?', re.I)
# A row's own style and visibility, then the column, style and type of each filled cell, as they are written.
_Key = tuple[str | None, ...]


def _too_many(what: str) -> Exception:
    return rejected(
        "page_limit_exceeded", f"The workbook has more than {MAX_CELLS:,} {what}. Split it and scan each part."
    )


@lru_cache(256)
def _is_sliver(size: str | None, least: float) -> bool:
    return points(size, 1, least) < least


def _runs(string: Element) -> Iterator[tuple[str, "Element | None"]]:
    """Without the hints for pronunciation."""
    for item in string:
        holder = item if item.tag == _TEXT else child(item, _TEXT) if item.tag == _RUN else None
        if holder is not None and holder.text:
            yield holder.text, child(item, X + "rPr")


def numbered_cells(root: "Element | None") -> Iterator[tuple[int, int, Element]]:
    """Each cell of a sheet that was parsed whole, with its row and column."""
    number = 0
    for row in shown(child(root, X + "sheetData")):
        number, column = integer(row.get("r"), number + 1), 0
        for cell in row:
            column = column_number(cell.get("r", "").rstrip(_DIGITS)) or column + 1
            yield number, column, cell


class RowReader:
    def __init__(self, package: Package, book: Workbook, styles: Styles) -> None:
        self._package, self._book, self._styles = package, book, styles
        self._cells_left = MAX_CELLS
        self.strings: list[str] = []
        # The indexes of the strings that are blank or have formats of their own.
        self._unusual: set[str] = set()
        if (part := package.related(package.main, "sharedstrings")) and package.head(part):
            self._read_strings(part)

    def _read_strings(self, part: str) -> None:
        strings = self.strings
        for string in self._package.stream(part, _STRING):
            if len(string) == 1 and (only := string[0]).tag == _TEXT:
                text = only.text or ""
            elif string.tag == _STRING:
                runs = list(_runs(string))
                text = "".join(run[0] for run in runs)
                self._note_formats(runs, text)
            else:
                continue
            if not text or text.isspace():
                self._unusual.add(str(len(strings)))
            strings.append(text)
            if len(strings) > MAX_CELLS:
                raise _too_many("different texts")

    def _note_formats(self, runs: "list[tuple[str, Element | None]]", text: str) -> bool:
        """For the string that is added next."""
        if not text.strip() or all(font is None for _, font in runs):
            return False
        index = str(len(self.strings))
        self._book.rich[index] = [(words, None if font is None else self._styles.font(font)) for words, font in runs]
        self._unusual.add(index)
        return True

    def read(self, sheet: Sheet) -> Element:
        """Fills in the sheet's rows, and returns all else that its part holds."""
        known: dict[_Key, tuple[Cell, ...]] = {}
        cells: dict[_Key, dict[_Key, Cell]] = defaultdict(dict)
        columns: dict[int, tuple[Style | None, bool]] | None = None
        found: dict[int, tuple[tuple[Cell, ...], str]] = {}
        number, unusual = 0, self._unusual
        for row in self._package.stream(sheet.part, _ROW):
            if row.tag != _ROW:
                continue
            number = integer(row.get("r"), number + 1)
            key: list[str | None] = [
                row.get("s") if row.get("customFormat") in ("1", "true") else None,
                "1" if _is_sliver(row.get("ht"), _LEAST_HEIGHT) else row.get("hidden"),
            ]
            values: list[str] = []
            # This runs for every cell, so the commonest one, a lone value, takes the fewest calls.
            for cell in row:
                reference, count = cell.get("r"), len(cell)
                if reference is None:
                    self._number_cells(row)
                    reference = cell.get("r", "")
                if not count:
                    continue
                kind, content = cell.get("t"), cell[0]
                value = content.text
                if count > 1 or content.tag != _VALUE or (kind == "s" and value in unusual):
                    kind, value = self._uncommon(cell, kind, sheet, number, reference)
                if value:
                    key += (reference.rstrip(_DIGITS), cell.get("s"), kind)
                    values.append(value)
            if not values:
                continue
            if (layout := known.get(signature := tuple(key))) is None:
                columns = self._columns(row) if columns is None else columns
                layout = self._layout(signature, columns, cells[signature[:2]])
                if len(known) < 10_000:
                    known[signature] = layout
            found[number] = (layout, SEPARATOR.join(values))
            self._cells_left -= len(values)
            if self._cells_left < 0:
                raise _too_many("filled cells")
        _fill_in(sheet, found)
        return row

    @staticmethod
    def _number_cells(row: Element) -> None:
        """A cell that does not say where it is follows the one before it."""
        column = 0
        for cell in row:
            column = column_number(cell.get("r", "").rstrip(_DIGITS)) or column + 1
            cell.set("r", cell.get("r") or column_letters(column))

    def _uncommon(
        self, cell: Element, kind: str | None, sheet: Sheet, row: int, reference: str
    ) -> tuple[str | None, str]:
        """Its type and its value, which is empty for a cell that shows nothing."""
        value, formula = "", None
        for item in cell:
            tag = item.tag
            if tag == _VALUE:
                value = item.text or ""
            elif tag == _FORMULA:
                formula = item.text or ""
            elif tag == _INLINE:
                runs = list(_runs(item))
                kind, value = "str", "".join([run[0] for run in runs])
                if self._note_formats(runs, value):
                    self.strings.append(value)
                    return "rich", str(len(self.strings) - 1)
        if kind == "s" and value in self._unusual:
            return ("rich", value) if value in self._book.rich else (kind, "")
        if formula is not None and not value and kind != "str":
            # Libraries save formulas with no result, and none is worked out here.
            value = "="
        if formula and value and (link := _HYPERLINK.match(formula)):
            self._formula_link(sheet, row, column_number(reference.rstrip(_DIGITS)), formula, link, kind, value)
        return kind, value if value.strip() else ""

    def _formula_link(
        self, sheet: Sheet, row: int, column: int, formula: str, link: re.Match[str], kind: str | None, value: str
    ) -> None:
        text = value
        if kind != "str":
            label = re.fullmatch(r',\s*"([^"]*)"\s*\)\s*|\)\s*', formula[link.end() :])
            if label is None:
                return
            text = link[1] or "" if label[1] is None else label[1]
        place = Place(sheet, [Area(row, column, row, column)])
        self._book.links.append(CellLink(place, link[1] or "#", text, computed=True))

    def _columns(self, row: Element) -> dict[int, tuple[Style | None, bool]]:
        """The style of each column, and whether it is hidden. They stand before the rows."""
        found: dict[int, tuple[Style | None, bool]] = {}
        last = 0
        for item in (item for group in row.getroottree().getroot().iterchildren(X + "cols") for item in shown(group)):
            style = self._styles.style(index) if (index := integer(item.get("style"))) else None
            first, last = max(last + 1, integer(item.get("min"))), max(last, min(LAST_COLUMN, integer(item.get("max"))))
            hidden = truthy(item.get("hidden")) or _is_sliver(item.get("width"), _LEAST_WIDTH)
            found |= dict.fromkeys(range(first, last + 1), (style, hidden))
        return found

    def _layout(
        self, key: _Key, columns: dict[int, tuple[Style | None, bool]], known: dict[_Key, Cell]
    ) -> tuple[Cell, ...]:
        """`known` holds the cells of other rows with the same style and visibility."""
        written = list(zip(key[2::3], key[3::3], key[4::3], strict=True))
        for letters, own, kind in filterfalse(known.__contains__, written):
            of_row = self._styles.style(integer(key[0])) if key[0] else None
            column = column_number(letters or "")
            of_column, hidden = columns.get(column, (None, False))
            inherited = (of_row or of_column) if own is None else None
            style = inherited or self._styles.style(integer(own))
            cell = Cell(column, style, _KINDS.get(kind, "text"), hidden or truthy(key[1]), inherited is not None)
            known[letters, own, kind] = cell
        return tuple(map(known.__getitem__, written))


def _fill_in(sheet: Sheet, found: dict[int, tuple[tuple[Cell, ...], str]]) -> None:
    sheet.rows = sorted(found)
    sheet.cells, sheet.values = [found[row][0] for row in sheet.rows], [found[row][1] for row in sheet.rows]
    start = 0
    for index, (row, cells) in enumerate(zip(sheet.rows, sheet.cells, strict=True), 1):
        if index == len(sheet.rows) or sheet.rows[index] != row + 1 or sheet.cells[index] is not cells:
            sheet.bands.append(Band(sheet.rows[start], row, cells))
            start = index
