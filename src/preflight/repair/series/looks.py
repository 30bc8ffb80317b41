"""What stays the same of a block from one month's document to the next. It holds digests of words, not the words."""

import calendar
import re
import zlib
from dataclasses import dataclass
from difflib import SequenceMatcher

from preflight.engines.contract import Box
from preflight.repair.outline import Block

_LETTERS = re.compile(r"[^\W\d_]{2,}")
_DATES = {name[:length].casefold() for name in (*calendar.month_name, *calendar.day_name) for length in (3, 9)}
_MOST_WORDS = 16
_SIZES = 0.1  # by which the recognized sizes of one type differ

Wording = tuple[int, ...]


def digest(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def wording_of(text: str) -> Wording:
    """Without its figures and dates."""
    words = (word for word in _LETTERS.findall(text[:400].casefold()) if word not in _DATES)
    return tuple(map(digest, words))[:_MOST_WORDS]


def reads_alike(first: Wording, second: Wording) -> bool:
    """Recognition may misread a word of a longer text."""
    if not (first and second):
        return False
    return first == second or (len(first) > 4 and SequenceMatcher(None, first, second, False).ratio() >= 0.8)


@dataclass(frozen=True, slots=True)
class Look:
    role: str
    wording: Wording
    length: int  # in words
    style: int
    size: float
    box: Box

    @classmethod
    def of(cls, block: Block) -> "Look":
        text = " ".join(cell.text for cell in block.rows[0]) if block.rows else block.text
        texts = [item for item in block.items if item.kind == "text" and item.key]
        main = max(texts, key=lambda item: len(item.text), default=None)
        style, size = (main.style, main.size) if main else (0, 0.0)
        # A picture's description is not on the page.
        return cls(
            block.role,
            wording_of(text) if main or block.role == "Form" else (),
            len(text.split()),
            style,
            size,
            block.box,
        )

    def has_type_of(self, other: "Look") -> bool:
        return self.style == other.style and abs(self.size - other.size) <= _SIZES * self.size

    def lines_up_with(self, other: "Look") -> bool:
        (left, _, right, _), (other_left, _, other_right, _) = self.box, other.box
        return min(abs(left - other_left), abs(left + right - other_left - other_right) / 2) <= max(self.size, 4)

    def lies_at(self, other: "Look", slack: float) -> bool:
        """One with no words has the same size too."""
        edges = [abs(one - two) <= slack for one, two in zip(self.box, other.box, strict=True)]
        return edges[1] and (edges[0] or edges[2]) if self.size else all(edges)

    def is_same(self, other: "Look") -> bool:
        """The same words wherever they stand, or, with no words, the same place."""
        if self.role != other.role or abs(self.size - other.size) > 2 * _SIZES * self.size:
            return False
        if self.wording or other.wording:
            return reads_alike(self.wording, other.wording)
        return self.lies_at(other, 10)
