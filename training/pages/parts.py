"""A made-up document, before it is printed."""

from dataclasses import dataclass, field

Colour = tuple[int, int, int]
BLACK: Colour = (0, 0, 0)
WHITE: Colour = (255, 255, 255)


@dataclass
class Text:
    """One block. `role` is P, H, LI, Caption, Note, TOCI, Formula, Furniture, or that of a cell."""

    text: str
    role: str = "P"
    size: float = 1.0  # of the body's
    bold: bool = False
    italic: bool = False
    underline: bool = False
    colour: Colour = BLACK
    ground: Colour | None = None
    other_font: bool = False
    tracking: float = 0.0  # this and the other lengths are in font sizes
    align: str = "left"
    indent: float = 0.0
    first_indent: float = 0.0
    before: float = 0.0
    after: float = 0.0
    lead: str = ""  # bold words that start it
    marker: str = ""
    hang: float = 0.0  # from the marker to the text; 0 is a mere space
    tail: str = ""  # set flush right, on its last line
    leader: bool = False
    rule_below: bool = False
    new_page: bool = False


@dataclass
class Cell:
    text: Text
    header: str = ""  # Column or Row
    rows: int = 1
    columns: int = 1
    borders: str = ""  # some of t, b, l and r
    currency: str = ""  # set flush left
    field: bool = False


@dataclass
class Table:
    """A cell that another spans over is None."""

    rows: list[list[Cell | None]]
    typed: bool = False  # with tabs or spaces, rather than as a table
    width: float = 0.0  # a share of the page's; 0 is as wide as its text needs
    padding: tuple[float, float] = (0.4, 0.2)
    valign: str = "top"
    header_valign: str = "bottom"
    repeats_header: bool = True
    wraps: bool = False
    centred: bool = False
    after: float = 1.0
    slips: float = 0.0  # how far its figures stand below the baseline of their names


@dataclass
class Blanks:
    """Labels, each with a line or box to fill in."""

    labels: list[Text]
    style: str  # line, under, box or tick
    interactive: bool


@dataclass
class Picture:
    width: float
    height: float
    axes: list[list[Text]] = field(default_factory=list)  # a chart's labels, at its side and beneath it


@dataclass
class Beside:
    columns: list[list["Part"]]
    shares: list[float]
    gap: float = 2.0
    ruled: bool = False
    framed: bool = False


@dataclass
class Columns:
    """Its parts flow from one into the next."""

    parts: list["Part"]
    count: int


Part = Text | Table | Blanks | Picture | Beside | Columns


@dataclass
class Paper:
    parts: list[Part] = field(default_factory=list)
    font: str = "Liberation Serif"
    other_font: str = "Liberation Sans"
    size: float = 11.0
    leading: float = 1.2
    margin: float = 72.0
    landscape: bool = False
    # By place, such as "top-left". A # stands for the page's number.
    running: dict[str, Text] = field(default_factory=dict)
