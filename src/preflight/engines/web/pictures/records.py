"""What passes between the browser, the sandbox and the recognizer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from preflight.engines.common.contrast import Rgb
from preflight.engines.contract import Box


@dataclass(frozen=True, slots=True)
class Pixels:
    """Red, green, blue and opacity, a byte each."""

    width: int
    height: int
    data: bytes


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    # In shares of the picture's width and height.
    box: Box
    # Of its type, as a share of the picture's height.
    size: float
    is_level: bool
    # Of its palest word. There is no ground where the page shows through.
    ink: Rgb
    ground: Rgb | None


@dataclass(frozen=True, slots=True)
class Reading:
    lines: list[Line] = field(default_factory=list)
    # The share of the picture, beside its lines, that has its commonest colour.
    plainness: float = 0.0
    # Why some or all of its text was not read. It ends the sentence "The picture was not read in full, since".
    gap: str | None = None


class PictureReader(Protocol):
    def read(self, files: Sequence[bytes], language: str | None, most: int) -> list[Reading]:
        """Recognizes at most so many of the files. One that is unlikely to hold text has an empty reading."""
