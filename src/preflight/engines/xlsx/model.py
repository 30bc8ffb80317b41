"""A workbook's visible sheets. Rows of one layout share their cells, so a million cells take little memory."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from preflight.engines.ooxml.colours import Paint
from preflight.engines.ooxml.markup import Element, integer
from preflight.engines.ooxml.model import Graphic, Link, OfficeFile
from preflight.engines.xlsx.markup import Area

# "shared" text is an index into the workbook's strings. "rich" is too, and its runs have formats of their own.
CellKind = Literal["number", "text", "shared", "rich"]
# Black, in a font that names no colour. It is told from other blacks by identity.
AUTOMATIC = Paint((0, 0, 0))
# Between the values of a row. XML cannot hold it.
SEPARATOR = "\0"


@dataclass(frozen=True, slots=True)
class Look:
    """None is what this layer of formatting leaves to those below it."""

    ink: Paint | None = None
    fill: Paint | None = None
    size: float | None = None
    bold: bool | None = None
    # Something other than a colour sets it off: weight, slant, a line, a border or a number format.
    marked: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Style:
    """`index` is the `s` of a cell. The ink is None where it is the workbook's usual one."""

    index: int
    look: Look
    # Negative numbers differ from the others in nothing but their colour.
    colour_for_sign: bool = False
    # The colours that its number format gives to numbers: positive, then negative.
    number_inks: tuple[Paint | None, Paint | None] = (None, None)
    # Its number format shows nothing for numbers, and nothing for text.
    blank: tuple[bool, bool] = (False, False)

    def hides(self, kind: CellKind) -> bool:
        return self.blank[kind != "number"]


class Cell(NamedTuple):
    column: int
    style: Style
    kind: CellKind
    hidden: bool
    # It names no style, and this is its row's or column's.
    inherits: bool


class Band(NamedTuple):
    """Neighbouring rows whose filled cells are alike."""

    top: int
    bottom: int
    cells: tuple[Cell, ...]


@dataclass(slots=True, eq=False)
class Table:
    part: str
    name: str
    area: Area
    has_header: bool
    has_totals: bool
    columns: list[str]
    # The look that its style gives to each region, by the names of `tableStyleElement`.
    regions: dict[str, Look]
    # Its style is one of Excel's own, which the file does not define.
    built_in: bool


class Condition(NamedTuple):
    areas: list[Area]
    look: Look
    # It tests the cell's own words, so its colour only repeats them.
    repeats_text: bool
    is_scale: bool


@dataclass(slots=True, eq=False)
class Sheet:
    # Its place among all the sheets, from 1.
    number: int
    name: str
    part: str
    strings: list[str]
    # Excel keeps it when sheets are renamed, moved or deleted.
    id: str = ""
    protected: bool = False
    background_picture: bool = False
    bands: list[Band] = field(default_factory=list)
    # The numbers of the rows with content, and for each its cells and their values, joined.
    rows: list[int] = field(default_factory=list)
    cells: list[tuple[Cell, ...]] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    merges: list[Area] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    # Pivot tables, and the cells that a name marks as titles.
    labelled: list[Area] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    margins: list[str] = field(default_factory=list)
    has_drawings: bool = False
    # The cells that an opaque shape, picture or chart lies over.
    covered: list[Area] = field(default_factory=list)

    def row(self, number: int) -> list[tuple[Cell, str]]:
        """Its filled cells, each with its value as it is stored."""
        index = bisect_left(self.rows, number)
        if index == len(self.rows) or self.rows[index] != number:
            return []
        return list(zip(self.cells[index], self.values[index].split(SEPARATOR), strict=True))

    def shown(self, cell: Cell, value: str) -> str:
        if cell.kind in ("number", "text"):
            return value
        return self.strings[index] if 0 <= (index := integer(value, -1)) < len(self.strings) else ""

    def texts(self, row: int, left: int, right: int) -> list[str]:
        return [self.shown(cell, value) for cell, value in self.row(row) if left <= cell.column <= right]

    def text(self, row: int, column: int) -> str:
        index = bisect_left(self.rows, row)
        cells = self.cells[index] if index < len(self.rows) and self.rows[index] == row else ()
        at = bisect_left(cells, column, key=lambda cell: cell.column)
        if at == len(cells) or cells[at].column != column:
            return ""
        return self.shown(cells[at], self.values[index].split(SEPARATOR, at + 1)[at])


@dataclass(slots=True, eq=False)
class Place:
    sheet: Sheet
    areas: list[Area] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Control:
    kind: str
    place: Place
    name: str
    # What the author sees in the Name Box.
    label: str
    # Those that hold its alt text: its `controlPr`, and its old drawing.
    elements: list[Element]


@dataclass(slots=True, eq=False)
class CellLink(Link[Place]):
    # A formula makes it.
    computed: bool = False
    # It is some words of a text box, and not the whole box.
    within_text: bool = False


@dataclass(slots=True, eq=False)
class Workbook(OfficeFile):
    sheets: list[Sheet] = field(default_factory=list)
    visible: int = 0
    # The numbers of the sheets that are hidden, and of those whose cells, texts or drawings are not in the file.
    hidden: list[int] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)
    # The runs of each string that has formats of its own. A run with none takes its cell's.
    rich: dict[str, list[tuple[str, Look | None]]] = field(default_factory=dict)
    usual_ink: Paint | None = None
    # Some cells may have a fill. Empty ones are not read, so it is not known which.
    has_fills: bool = False
    # Some pictures are the values of cells.
    cell_pictures: bool = False
    graphics: list[Graphic[Place]] = field(default_factory=list)
    links: list[CellLink] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
