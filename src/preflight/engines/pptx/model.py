"""A presentation as its audience meets it, with every format already resolved. Lengths are in points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from preflight.engines.contract import Box
from preflight.engines.ooxml.colours import CLEAR, WHITE, Fill, Paint
from preflight.engines.ooxml.markup import Element
from preflight.engines.ooxml.model import Graphic, Link, OfficeFile

TITLES = ("title", "ctrTitle")
FOOTERS = ("ftr", "dt", "sldNum", "hdr")


# Formats are shared between runs, so identity is equality and they make quick dictionary keys.
@dataclass(frozen=True, slots=True, eq=False)
class RunFormat:
    size: float
    bold: bool
    ink: Paint
    highlight: Paint | None
    language: str | None
    raised: bool


class Run(NamedTuple):
    text: str
    format: RunFormat
    element: Element


@dataclass(slots=True, eq=False)
class Paragraph:
    element: Element
    runs: list[Run]
    # A line break is "\n".
    text: str
    bulleted: bool
    alignment: str
    cell: "Cell | None" = None


@dataclass(slots=True, eq=False)
class Cell:
    # From 1.
    row: int
    column: int
    # What the cell or the table's style paints, or None where the slide shows through.
    fill: Paint | None
    merged: bool
    paragraphs: list[Paragraph] = field(default_factory=list)
    holds_table: bool = False

    @property
    def text(self) -> str:
        return " ".join([paragraph.text for paragraph in self.paragraphs]).strip()

    @property
    def bold(self) -> bool:
        return all(run.format.bold for paragraph in self.paragraphs for run in paragraph.runs if run.text.strip())


@dataclass(slots=True, eq=False)
class Table:
    element: Element
    has_header: bool
    bordered: bool
    style: "Element | None"
    # Its style is one of PowerPoint's own that the file does not define.
    style_unknown: bool
    rows: list[list[Cell]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Behind:
    """The paints that some of a text may lie on."""

    paints: Fill
    # The layout or master whose picture is among them.
    picture_of: object = None


@dataclass(slots=True, eq=False)
class Shape:
    """A slide's `whole` is a shape too, with no box."""

    slide: "Slide"
    element: Element
    id: str = ""
    name: str = ""
    # Its index in the slide's shapes, which is the order of drawing and of reading.
    order: int = -1
    box: Box | None = None
    group: "Shape | None" = None
    placeholder: str | None = None
    # It is on the layout or the master, and `slide` is the first that shows it.
    inherited: bool = False
    fill: Fill = (CLEAR,)
    # The width and the paints of a line or an outline that is thick enough to lie behind text, or to hide it.
    stroke: tuple[float, Fill] | None = None
    # Its fill covers its whole box.
    rectangular: bool = True
    turned: bool = False
    paragraphs: list[Paragraph] = field(default_factory=list)
    text: str = ""
    # Its text as it may be quoted.
    seen: str = ""
    # The runs that `seen` leaves out.
    unseen: Sequence[Element] = ()
    # None where it is off the slide or a shape in front hides all its text.
    behind: "Behind | None" = None
    # The `a:bodyPr` of the shape and of the placeholders that it inherits from, its own first.
    frames: tuple[Element, ...] = ()
    # The list styles that its text inherits from, weakest first.
    list_styles: "Callable[[], list[Element]]" = list
    graphic: "Graphic[Shape] | None" = None
    table: Table | None = None
    captioned: bool = False

    @property
    def size(self) -> float:
        """That of its largest text."""
        sizes = (run.format.size for paragraph in self.paragraphs for run in paragraph.runs if run.text.strip())
        return max(sizes, default=0.0)


@dataclass(slots=True, eq=False)
class Slide:
    number: int
    part: str
    root: Element
    hidden: bool
    # PowerPoint keeps it when slides are moved or deleted.
    id: str = ""
    whole: Shape = field(init=False)
    background: Fill = (WHITE,)
    # The part of the layout or master that gives the background, where the slide has none of its own.
    background_from: str | None = None
    # What the master and the layout draw beneath its shapes.
    backdrop: list[Shape] = field(default_factory=list)
    # A group comes before its members.
    shapes: list[Shape] = field(default_factory=list)
    title: Shape | None = None

    def __post_init__(self) -> None:
        self.whole = Shape(self, self.root)


@dataclass(slots=True, eq=False)
class SlideLink(Link[Shape]):
    runs: list[Run] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Deck(OfficeFile):
    width: float = 720.0
    height: float = 540.0
    default_language: str | None = None
    uses_timings: bool = True
    slides: list[Slide] = field(default_factory=list)
    count: int = 0
    # The numbers of the slides whose part, layout or master is not in the file.
    missing: list[int] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    graphics: list[Graphic[Shape]] = field(default_factory=list)
    links: list[SlideLink] = field(default_factory=list)
    # The shapes with text: those of the slides, and once each those of their layouts and masters.
    written: list[Shape] = field(default_factory=list)
    inherited: list[Shape] = field(default_factory=list)

    def release(self) -> None:
        """Breaks the model's circles of references, so that its XML is freed before the next file is read."""
        for slide in self.slides:
            for shape in (*slide.shapes, *slide.backdrop):
                shape.graphic = None
                for paragraph in shape.paragraphs:
                    paragraph.cell = None
            slide.shapes, slide.backdrop, slide.title = [], [], None
            del slide.whole
