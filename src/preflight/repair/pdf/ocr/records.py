"""What passes between the sandbox, which reads the PDF, and the process that runs Tesseract."""

from dataclasses import dataclass, field

from preflight.engines.contract import Box
from preflight.repair.contract import Note

WIDTH, SPACE_WIDTH = 500, 250  # of the text layer's glyphs, in thousandths of their size


@dataclass(frozen=True, slots=True)
class Survey:
    pages: list[int]  # those that are only pictures
    language: str | None


@dataclass(frozen=True, slots=True)
class Raster:
    """A page in grey, one byte a pixel."""

    width: int
    height: int
    scale: float  # pixels to the point
    pixels: bytes


@dataclass(frozen=True, slots=True)
class Word:
    """In points, from the top left of the upright page."""

    text: str
    left: float
    right: float
    baseline: float
    confidence: int  # Tesseract's, from 0 to 100


@dataclass(slots=True)
class TextLine:
    words: list[Word]
    size: float
    bold: bool = False


@dataclass(slots=True)
class RecognizedPage:
    number: int
    turns: int  # the quarters, clockwise, that make it upright
    lines: list[TextLine]
    photos: list[Box]
    rules: list[Box]

    @property
    def confidence(self) -> float:
        """The mean over its characters."""
        words = [word for line in self.lines for word in line.words]
        return sum(word.confidence * len(word.text) for word in words) / (sum(len(word.text) for word in words) or 1)


@dataclass(slots=True)
class Recognition:
    pages: list[RecognizedPage] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
