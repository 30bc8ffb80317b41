"""A document as a tree of parts, such as paragraphs, lists and tables, each with the content that it holds.

The parts are in one flat table, since real trees nest too deep for recursion. Nothing in a model is changed once it is
built. The service stores models, so a change to these records needs a migration.
"""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct, field

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Query
from preflight.engines.pdf.geometry import holds_centre

ROOT = 0
FIELD = "f"  # starts the key of a form field


class Item(Struct, eq=False, array_like=True, omit_defaults=True, gc=False):
    """A run of text, the shapes and images of one sequence, a link's or field's annotation, or a claim of nothing."""

    kind: Literal["text", "graphic", "annotation", "nothing"]
    page_number: int = 0
    # Its place on the page. Object numbers and marked-content ids change when a file is fixed again, and places do not.
    key: str = ""
    left: float = 0.0
    top: float = 0.0
    right: float = 0.0
    bottom: float = 0.0
    text: str = ""  # of an annotation, its label
    baseline: float = 0.0
    size: float = 0.0
    # Items that share a number above 0 are read by one text in the page's content, and cannot be parted.
    bond: int = 0
    # These two are only for the editor. The first is the same for text of one font and colour.
    style: int = 0
    words: tuple[float, ...] = ()  # the left and right of each, where the text can be cut into them

    @property
    def box(self) -> Box:
        return (self.left, self.top, self.right, self.bottom)

    def holds(self, key: str) -> bool:
        """A text's key is the start of its baseline, and a graphic's is its box."""
        match place_of(key):
            case [x, y]:
                return self.kind == "text" and abs(self.baseline - y) <= 1 and self.left - 1 <= x < self.right
            case [left, top, right, bottom]:
                return self.kind == "graphic" and holds_centre(self.box, (left, top, right, bottom))
        return False


def graphic_key(box: Box) -> str:
    return "{:.0f}_{:.0f}_{:.0f}_{:.0f}".format(*box)


def place_of(key: str) -> list[int]:
    return [] if key.startswith(FIELD) else [int(edge) for edge in re.findall(r"-?\d{1,9}", key)]


Kid: TypeAlias = int | Item


class Part(Struct, frozen=True, omit_defaults=True):
    role: str  # a standard type of tag, or empty
    kids: tuple[int | Item, ...] = ()  # parts by their numbers, and content, in reading order
    probability: float | None = None  # that it is right, where the tagger made it
    attributes: dict[str, str | int] = field(default_factory=dict)  # by their names in PDF, as "Scope"
    alt: str | None = None
    actual_text: str | None = None
    language: str | None = None  # its own, not an ancestor's
    cell: tuple[int, int] | None = None  # its row and column, counted from the table's first
    box: Box | None = None  # of a figure or formula that the tagger made

    @property
    def replacement(self) -> str | None:
        """What is read in place of its content."""
        return self.actual_text if self.actual_text == "" and not self.alt else self.actual_text or self.alt or None

    def span(self, name: Literal["RowSpan", "ColSpan"]) -> int:
        return int(self.attributes.get(name, 1))


class PageSize(Struct, frozen=True):
    number: int
    width: float
    height: float
    angle: float = 0.0  # of its lines of text, in degrees clockwise. Only the editor's models have it


class Model(Struct, frozen=True, omit_defaults=True):
    pages: list[PageSize]
    parts: dict[int, Part]  # from ROOT down
    furniture: list[list[Item]] = field(default_factory=list)  # passages that a page shows and a screen reader skips
    doubts: list[Query] = field(default_factory=list)  # those that are not settled
    language: str | None = None
    decoration: list[Item] = field(default_factory=list)  # pictures and drawings that it skips, for the editor


def walk(parts: dict[int, Part], number: int = ROOT) -> Iterator[tuple[int, Kid]]:
    """All that a part holds, in reading order, each with the number of its parent."""
    pending = [(number, kid) for kid in reversed(parts[number].kids)]
    while pending:
        yield (found := pending.pop())
        if isinstance(inner := found[1], int):
            pending += [(inner, kid) for kid in reversed(parts[inner].kids)]


def items_in(parts: dict[int, Part], number: int) -> Iterator[Item]:
    """Those that are on a page."""
    return (kid for _, kid in walk(parts, number) if isinstance(kid, Item) and kid.page_number)
