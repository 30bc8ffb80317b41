"""What passes between the sandbox, which reads the PDF, and the process that recognizes its pictures."""

from dataclasses import dataclass, field
from typing import Literal

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import Matrix
from preflight.repair.contract import Note

WIDTH, SPACE_WIDTH = 500, 250  # of the text layer's glyphs, in thousandths of their size
SURE_FIGURE = 0.8  # the confidence below which a figure is doubted
UNREADABLE, POOR = 0.75, 0.98  # the mean confidence below which a scan gets no text, or a doubt as a whole


@dataclass(frozen=True, slots=True)
class Patch:
    """A page, or a part of one, that is to be recognized. Its boxes are on the page as viewers show it."""

    number: int
    box: Box
    is_page: bool
    typed: list[Box]  # real text that shows there
    earlier: str = ""  # what a copier recognized there


@dataclass(frozen=True, slots=True)
class Survey:
    patches: list[Patch]
    language: str | None


@dataclass(frozen=True, slots=True)
class Raster:
    """A patch in grey, one byte a pixel."""

    width: int
    height: int
    scale: float  # pixels to the point
    pixels: bytes


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    confidence: float  # from 0 to 1
    bold: bool = False
    doubtful: bool = False
    other: str | None = None  # a second reading that differs
    blank: bool = False  # a line to write on follows it, up to the next word


@dataclass(slots=True)
class TextLine:
    words: list[Word]
    baseline: float  # at its middle
    size: float
    slope: float = 0.0  # that is left once the scan is straight
    handwritten: bool = False

    def box_of(self, first: Word, last: Word) -> Box:
        """Where these words lie on the straightened scan."""
        ends = self.baseline_at(first.left), self.baseline_at(last.right)
        return (first.left, min(ends) - 0.78 * self.size, last.right, max(ends) + 0.22 * self.size)

    @property
    def box(self) -> Box:
        return self.box_of(self.words[0], self.words[-1])

    def baseline_at(self, x: float) -> float:
        return self.baseline + self.slope * (x - (self.words[0].left + self.words[-1].right) / 2)


@dataclass(slots=True)
class Figure:
    """A seal, a stamp, a signature, handwriting, a map or a photograph."""

    box: Box
    id: str  # of its question
    look: bytes | None = None  # by which another scan of it is known. None where each is one of a kind


@dataclass(slots=True, eq=False)
class Scan:
    """What a patch shows, in points from the top left of its upright and straightened picture."""

    patch: Patch
    to_page: Matrix
    size: tuple[float, float]
    lines: list[TextLine] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    shades: list[tuple[Box, float]] = field(default_factory=list)  # each with its grey, from 0 for black to 1
    figures: list[Figure] = field(default_factory=list)
    confidence: float = 1.0  # the mean over the characters of its print
    state: Literal["read", "unreadable", "picture", "blank"] = "read"  # A picture shows next to no writing.


@dataclass(slots=True)
class Recognition:
    scans: list[Scan] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
