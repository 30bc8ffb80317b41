"""What every Office file holds. `P` is an engine's own kind of place. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from preflight.engines.ooxml.markup import Element

P = TypeVar("P")
GraphicKind = Literal["picture", "chart", "SmartArt graphic", "group", "shape", "line", "text box", "object", "drawing"]
# Quoted spaces are an old way to mark decoration.
_NO_DESCRIPTION = " \t\r\n\xa0\"'“”‘’"


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    # The most series or slices of one plot that nothing but colour tells apart.
    told_by_colour: int


@dataclass(slots=True, eq=False)
class Graphic(Generic[P]):
    kind: GraphicKind
    place: P
    name: str = ""
    description: str = ""
    title: str = ""
    # The element that holds its name and description.
    element: "Element | None" = None
    decorative: bool = False
    width: float = 0.0
    height: float = 0.0
    # A checksum of its picture, or what else tells it from others; never its name or id, which saving may change.
    content: str = ""
    # The part that holds its picture.
    picture: str | None = None
    # The text of its text boxes.
    text: str = ""
    word_art: str | None = None
    linked: bool = False
    animated: bool = False
    media: bool = False
    # The program that made an embedded object.
    program: str = ""
    chart: Chart | None = None
    # On slides and sheets: the group that it is in, and the slide or sheet.
    group: "Graphic[P] | None" = None
    page: object = None

    @property
    def covered(self) -> bool:
        """A group that it is in speaks for it."""
        group = self.group
        return group is not None and (group.described or group.decorative or group.covered)

    @property
    def outermost(self) -> "Graphic[P]":
        return self.group.outermost if self.group else self

    @property
    def caption(self) -> str:
        return ""

    @property
    def described(self) -> bool:
        return bool(self.description.strip(_NO_DESCRIPTION))

    @property
    def is_equation(self) -> bool:
        return self.program.lower().startswith(("equation", "mathtype"))

    @property
    def is_embedded_file(self) -> bool:
        """A reader can open it, and finds more in it than the page shows."""
        shown_whole = self.program.lower().startswith(("pbrush", "paint", "word.picture", "forms.", "msphotoed"))
        return self.kind == "object" and bool(self.program) and not (self.is_equation or self.media or shown_whole)


@dataclass(slots=True, eq=False)
class Link(Generic[P]):
    place: P
    # An address, or "#" and a place in the file.
    target: str
    text: str
    tooltip: str = ""
    graphics: list[Graphic[P]] = field(default_factory=list)
    # It holds an equation or note reference, which names it.
    has_object: bool = False

    @property
    def generated(self) -> bool:
        """The program wrote its text, as in a table of contents."""
        return False


@dataclass(slots=True, eq=False)
class OfficeFile:
    program: str
    title: str = ""
    # How many changes a fix guessed at and nobody has confirmed, by rule.
    inferred: dict[str, int] = field(default_factory=dict)
    graphics: Sequence[Graphic[Any]] = field(default_factory=list)
    links: Sequence[Link[Any]] = field(default_factory=list)
    # Work that the rules share.
    memo: dict[object, object] = field(default_factory=dict)
