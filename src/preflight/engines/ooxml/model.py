"""What every Office file holds. `P` is an engine's own kind of place. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from preflight.engines.contract import Box
from preflight.engines.ooxml.colours import Fill, Paint, layered
from preflight.engines.ooxml.markup import Element
from preflight.engines.ooxml.sight import is_seen
from preflight.engines.ooxml.views import View

P = TypeVar("P")
GraphicKind = Literal["picture", "chart", "SmartArt graphic", "group", "shape", "line", "text box", "object", "drawing"]
# Quoted spaces are an old way to mark decoration.
_NO_DESCRIPTION = " \t\r\n\xa0\"'“”‘’"


# All of a picture, in shares of its width and height.
WHOLE: Box = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Label:
    """Text within a chart, a SmartArt graphic or a sheet's shape."""

    noun: str
    # Empty where the program works it out, as for the numbers on an axis.
    text: str
    size: float
    bold: bool
    ink: Paint
    # What the graphic itself paints behind it, from back to front.
    fills: tuple[Fill, ...]
    doubt: str | None = None

    def papers(self, backdrop: Fill) -> Fill:
        for fill in self.fills:
            backdrop = layered(fill, backdrop)
        return backdrop

    def is_seen(self, backdrop: Fill) -> bool:
        return is_seen(self.ink, self.papers(backdrop), self.size)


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
    view: View = field(default_factory=View)
    # The parts of its picture that other shapes hide, or that are off the slide.
    covers: tuple[Box, ...] = ()
    # The text of its text boxes.
    text: str = ""
    labels: Sequence[Label] = ()
    # Some of its text, or its chart's title, cannot be seen.
    conceals: bool = False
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
    def chart_title(self) -> str:
        """As it may be quoted."""
        return self.chart.title if self.chart and not self.conceals else ""

    def stand_on(self, backdrop: Fill) -> None:
        self.conceals |= any(label.text and not label.is_seen(backdrop) for label in self.labels)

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
    # Some of its text cannot be seen.
    conceals: bool = field(default=False, kw_only=True)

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
    # What it holds that no rule reads, such as "ink".
    unread_kinds: Sequence[str] = ()
    # Work that the rules share.
    memo: dict[object, object] = field(default_factory=dict)
