"""What the analysis finds on a page, and the tree that it makes of that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from preflight.engines.contract import Box
from preflight.engines.pdf.layout.analysis.drawn import Drawn
from preflight.engines.pdf.layout.lines import Line
from preflight.engines.pdf.layout.markers import Marker
from preflight.engines.pdf.model import Annotation, Graphic, Page, Run


class Look(NamedTuple):
    size: float  # to half a point
    bold: bool
    italic: bool
    font: str
    colour: tuple[float, ...]


@dataclass(slots=True, eq=False)
class Segment(Line):
    """A line, or the part of it between wide gaps. `left` and `right` are those of its ink."""

    content: list[Run]  # with the blank runs, from left to right
    order: int  # of painting
    last_order: int
    look: Look  # of most of its characters
    uniformity: float  # the share that have that look
    marker: Marker | None = None
    text_left: float = 0.0  # where the text starts, after any marker
    tabbed: bool = False  # it was joined across a wide gap
    underlined: bool = False
    leader: bool = False  # dots follow it, or lie within it
    index: int = -1  # its row among the features of the document's segments
    tabular: float = 0.0  # the probability that it is in a table
    certainty: float = 1.0  # the probability of the least certain decision about where it ends

    @property
    def top(self) -> float:
        return self.main.top

    @property
    def bottom(self) -> float:
        return self.main.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


Stack = list[Segment]  # lines of one column, each straight below the last


@dataclass(slots=True, eq=False)
class Area:
    """Something that has its own place in the reading order."""

    page: Page
    box: Box
    order: float
    probability: float = field(default=1.0, kw_only=True)  # that it is what it was taken for
    out_of_order: bool = field(default=False, kw_only=True)  # the page leaves its place in the order open


Kind = Literal["text", "heading", "item", "running", "caption", "note", "contents", "code"]
ASIDES = ("note", "running")  # They interrupt no paragraph, list or table.


@dataclass(slots=True, eq=False)
class Paragraph(Area):
    lines: list[Segment]
    kind: Kind = "text"
    level: int = 0
    heading: float = 0.0  # the probability that it is one
    full: bool = False  # its last line reaches the edge of its column
    rest: list[Paragraph] = field(default_factory=list)  # in later columns and pages

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def look(self) -> Look:
        return max(self.lines[:3], key=lambda line: len(line.text) * line.uniformity).look

    @property
    def marker(self) -> Marker | None:
        return self.lines[0].marker


@dataclass(slots=True, eq=False)
class Picture(Area):
    graphics: list[Graphic]
    runs: list[Run] = field(default_factory=list)  # the labels of a chart
    caption: Paragraph | None = None
    role: str = "Figure"
    alt: str | None = None  # kept from the tags that are replaced


@dataclass(slots=True, eq=False)
class Formula(Picture):
    mathml: str | None = None
    number: list[Run] = field(default_factory=list)  # of the equation, which stays text


@dataclass(slots=True, eq=False)
class TableCell:
    row: int
    column: int
    box: Box
    row_span: int = 1
    column_span: int = 1
    segments: list[Segment] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)
    widgets: list[Annotation] = field(default_factory=list)
    scope: Literal["Row", "Column"] | None = None

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)


@dataclass(slots=True, eq=False)
class Table(Area):
    cells: list[TableCell]  # by row, then column
    ruled: bool
    caption: Paragraph | None = None
    header_probability: float = 1.0
    # Where no rules tell: a segment of each line, and the probability that the line starts a row.
    row_starts: list[tuple[Segment, float]] = field(default_factory=list)

    @property
    def rows(self) -> list[list[TableCell]]:
        rows: list[list[TableCell]] = [[] for _ in range(self.cells[-1].row + 1)]
        for cell in self.cells:
            rows[cell.row].append(cell)
        return rows

    @property
    def column_count(self) -> int:
        return max(cell.column + cell.column_span for cell in self.cells)


@dataclass(slots=True, eq=False)
class Sheet:
    """A page during the analysis. Each step takes segments from it, for its furniture, figures and tables."""

    page: Page
    segments: list[Segment]
    drawn: Drawn
    widgets: list[Annotation]
    lattices: list[Table] = field(default_factory=list)  # what its rules would make tables of
    running: list[Segment] = field(default_factory=list)  # running heads that are read here, once
    tables: list[Table] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


Kid: TypeAlias = "Region | Run | Graphic | Annotation"


@dataclass(slots=True, eq=False)
class Region:
    """An inferred tag."""

    role: str
    kids: list[Kid]
    probability: float | None = None  # that it is right; None where it is no more in doubt than its parent
    attributes: dict[str, str | int] = field(default_factory=dict)  # by their names in PDF, as "Scope"
    alt: str | None = None
    actual_text: str | None = None
    language: str | None = None
    mathml: str | None = None
    area: Area | None = None

    def walk(self) -> Iterator[Kid]:
        """Itself and all that it holds, in reading order."""
        pending: list[Kid] = [self]
        while pending:
            yield (kid := pending.pop())
            if isinstance(kid, Region):
                pending += reversed(kid.kids)
