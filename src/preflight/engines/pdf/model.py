"""One PDF as the rules see it: tags, what each page draws, annotations and metadata."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

from preflight.engines.contract import Box, Limitation
from preflight.engines.pdf.geometry import Matrix, holds_centre, multiply
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.objects import Node, as_name, as_text
from preflight.engines.pdf.roles import Role
from preflight.engines.pdf.tokens import GLYPH_STEPS, Operation, strings_and_gaps

# A process that only lists the rules must not load the parsers.
if TYPE_CHECKING:
    from preflight.engines.pdf.fonts.font import Font, Glyphs
    from preflight.engines.pdf.metadata import Metadata
    from preflight.engines.pdf.paths import Shape
    from preflight.platform.content import Content

T = TypeVar("T")
# A colour space (a device name, or an index into `Document.colour_spaces`) and its operands as written.
Paint = tuple[str | int, bytes]
# Why nobody sees some text: it is under something or has the colour of a box behind it, has the colour of the paper,
# lies outside the page or its clip, or paints nothing.
Unseen = Literal["covered", "white", "outside", "unpainted"]
BLOT = "\u2588"  # stands for each letter and digit of such text
# These only group their children, so the rules of nesting look through them.
TRANSPARENT_ROLES = frozenset({"NonStruct", "Div", "Part"})
ASCENT, DESCENT = 0.78, 0.22  # of the font size; fonts' own figures are too often wrong
_MAX_RISE = 30  # points, from a baseline to the middle of its letters
HIDDEN_FLAG, INVISIBLE_FLAG, NO_VIEW_FLAG, TOGGLE_NO_VIEW_FLAG = 2, 1, 32, 256
_PUSH_BUTTON = 1 << 16


@dataclass(slots=True, eq=False)
class Element:
    """A tag. `role` is its standard type after role mapping, or empty if it has none."""

    node: Node
    mapping: Role
    role: str
    parent: Element | None
    language: str | None  # its own or an ancestor's
    replaced: bool  # whether it or an ancestor has Alt or ActualText
    page_reference: str | None
    first_piece: int
    end_piece: int = 0
    children: list[Element] = field(default_factory=list)
    objects: list[Node] = field(default_factory=list)
    has_content: bool = False
    ordinal: int = 0  # among its siblings of the same role, once a structure path has needed it

    @property
    def alt(self) -> str | None:
        return self.node.text("/Alt")

    @property
    def actual_text(self) -> str | None:
        return self.node.text("/ActualText")

    @property
    def heading_level(self) -> int:
        return int(self.role[1:]) if self.role[1:].isdecimal() else 0

    @property
    def is_heading(self) -> bool:
        return self.role == "H" or self.role[1:].isdecimal()

    @property
    def container(self) -> Element | None:
        parent = self.parent
        while parent and parent.role in TRANSPARENT_ROLES:
            parent = parent.parent
        return parent

    @property
    def members(self) -> list[Element]:
        """Its children that have a standard role, with mere groups opened."""
        members, pending = [], self.children[::-1]
        while pending:
            child = pending.pop()
            if child.role in TRANSPARENT_ROLES:
                pending += reversed(child.children)
            elif child.role:
                members.append(child)
        return members

    def descendants(self) -> Iterator[Element]:
        pending = self.children[::-1]
        while pending:
            yield (element := pending.pop())
            pending += reversed(element.children)

    def attribute(self, owner: str, key: str) -> Any:
        """From its own attributes, or else from its classes."""
        node = self.node
        sources = node.nodes("/A") if "/A" in node.raw else []
        if "/C" in node.raw:
            for name in node.values("/C"):
                sources += self.mapping.class_map.nodes(f"/{as_name(name)}")
        for source in sources:
            if key in source.raw and source.name("/O") == owner:
                return source.get(key)
        return None


@dataclass(slots=True, eq=False)
class Piece:
    """The content that a tag claims with one marked-content id."""

    element: Element
    mcid: int
    runs: list[Run] = field(default_factory=list)
    graphics: list[Graphic] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Mark:
    """What the marked-content sequences around some content say of it."""

    piece: Piece | None = None
    registered: bool = False  # whether the parent tree leads from the content to a tag
    artifact: bool = False
    pagination: bool = False
    language: str | None = None
    replaced: bool = False
    hidden: bool = False  # on a layer that is switched off
    mcid: int = -1  # of the innermost sequence itself

    @property
    def is_loose(self) -> bool:
        """Neither tagged nor an artifact."""
        return not (self.artifact or self.piece or self.registered)


@dataclass(slots=True, eq=False)
class Run:
    """Neighbouring text on one baseline, in one font, size and colour."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    size: float
    upright: bool
    font: Font
    ink: Ink
    mark: Mark
    clip: Shape | None
    page: Page
    graphics_below: int  # how many of the page's graphics were painted before it
    shown: list[Shown] | None = None  # where the content stream has its glyphs, if that was traced
    gaps: int = 0  # how many of the spaces before its words are only gaps between glyphs
    unseen: Unseen | None = None
    # Of text at an angle: from shares of its length, and font sizes above its baseline, to the page.
    frame: Matrix | None = None

    @property
    def box(self) -> Box:
        return (self.left, self.top, self.right, self.bottom)

    @property
    def painted(self) -> bool:
        """False for recognized text too, though a picture shows its words."""
        return self.ink.mode not in (3, 7) and not self.mark.hidden and self.ink.alpha > 0

    @property
    def language(self) -> str | None:
        return self.mark.language or (self.mark.piece.element.language if self.mark.piece else None)


@dataclass(frozen=True, slots=True)
class Ink:
    """How text and shapes are painted."""

    fill: Paint = ("DeviceGray", b"0")
    stroke: Paint = ("DeviceGray", b"0")
    mode: int = 0
    alpha: float = 1.0
    blended: bool = False  # by a blend mode, a soft mask or a translucent group

    @property
    def text_paint(self) -> Paint:
        """Letters that are only outlined show the stroke's."""
        return self.stroke if self.mode in (1, 5) else self.fill


@dataclass(slots=True, eq=False)
class Graphic:
    kind: Literal["fill", "stroke", "image", "shading"]
    shape: Shape
    ink: Ink
    mark: Mark
    page: Page
    image: Node | None = None

    @property
    def box(self) -> Box:
        return self.shape.box


class Setters(NamedTuple):
    """The operations that would set the font and the fill colour again. None where the stream has no name for one."""

    font: bytes | None = None
    fill: bytes | None = b"0 g"
    space: bytes = b""


@dataclass(slots=True, eq=False)
class Drawing:
    """One execution of a content stream: a page's own, or a form XObject's at one of its uses."""

    page: Page
    form: Node | None
    operations: list[Operation]
    mark: Mark  # around the whole of it
    graphics: dict[int, Graphic] = field(default_factory=dict)  # by operation, as are the others
    strings: dict[int, list[Shown]] = field(default_factory=dict)
    forms: dict[int, Drawing] = field(default_factory=dict)
    sequences: dict[int, tuple[Mark, Mark]] = field(default_factory=dict)  # the marks outside and inside


@dataclass(slots=True, eq=False)
class Shown:
    """Glyphs that one operation places close together."""

    drawing: Drawing
    operation: int
    first: int  # among the operation's glyphs
    count: int
    text: str
    left: float
    right: float
    glyphs: Glyphs
    mark: Mark
    setters: Setters
    spacing: tuple[float, float, float]  # between characters, between words, and the font's size
    after_gap: bool = False  # the run's text has a space before it, and the stream has none

    def codes(self) -> list[bytes]:
        operands, operator = self.drawing.operations[self.operation]
        strings, _ = strings_and_gaps(operator if operator.startswith(GLYPH_STEPS) else operands)
        return self.glyphs.font.split_codes(b"".join(strings))[self.first : self.first + self.count]

    def measures(self) -> list[tuple[str, float]]:
        """The text and the advance of each glyph, but for kerning."""
        codes = self.codes()
        character, word, size = self.spacing
        texts, widths = self.glyphs.texts, self.glyphs.widths
        return [
            (texts.get(code, ""), widths.get(code, 0) * size / 1000 + character + word * (data == b" "))
            for data, code in zip(codes, map(int.from_bytes, codes), strict=True)
        ]


@dataclass(slots=True, eq=False)
class Annotation:
    node: Node
    subtype: str
    page: Page
    box: Box
    flags: int
    element: Element | None  # the tag that holds it
    registered: bool  # whether its StructParent leads to that tag
    on_hidden_layer: bool = False
    appearance: Page | None = None  # what its appearance streams draw

    @property
    def contents(self) -> str | None:
        return self.node.text("/Contents")

    @property
    def role(self) -> str | None:
        return self.element.role if self.element and self.registered else None

    @property
    def shown(self) -> bool:
        left, top, right, bottom = self.box
        outside = right <= 0 or bottom <= 0 or left >= self.page.width or top >= self.page.height
        return not self.flags & HIDDEN_FLAG and not (outside and "/Rect" in self.node)

    @property
    def is_push_button(self) -> bool:
        return bool(self.node.holder_of("/Ff").integer("/Ff") & _PUSH_BUTTON)

    @property
    def form_field(self) -> Node:
        """A widget with a name is its own field."""
        return self.node if "/T" in self.node or "/Parent" not in self.node else self.node.node("/Parent")

    @property
    def covered_text(self) -> str:
        """The words under it. A run that sticks out is cut in proportion."""
        left, top, right, bottom = self.box
        parts = []
        for run in self.page.runs_between(top, bottom + _MAX_RISE):
            if top <= run.baseline - run.size * 0.3 <= bottom and run.left < right - 1 and run.right > left + 1:
                per_point = len(run.text) / max(run.right - run.left, 1)
                start, end = round((left - run.left) * per_point), round((right - run.left) * per_point)
                parts.append(run.text[max(start, 0) : end])
        return " ".join("".join(parts).split())

    def covers(self, box: Box) -> bool:
        return holds_centre(self.box, box)


@dataclass(slots=True, eq=False)
class Page:
    number: int
    node: Node
    width: float
    height: float
    matrix: Matrix  # from the page's own space to the displayed page
    runs: list[Run] = field(default_factory=list)
    graphics: list[Graphic] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    # Sequences that are both artifact and tagged; true where the artifact is the inner one.
    mixed_marks: list[tuple[Mark, bool]] = field(default_factory=list)
    properties: list[tuple[str, Node, Mark]] = field(default_factory=list)  # of sequences that carry strings
    # The marks of sequences whose id an earlier sequence of the same stream has.
    repeated_marks: list[Mark] = field(default_factory=list)
    # For finding where else the file has them, and never to be quoted.
    covered_words: set[str] = field(default_factory=set, repr=False)
    crowded: bool = False  # it paints more shapes than are kept
    turns: int = 0  # the quarters by which it is turned from how viewers show it
    # Where the analysis was given a scan straightened: its box, and the way back to where its words lie.
    slants: list[tuple[Box, Matrix]] = field(default_factory=list)
    _baselines: list[tuple[float, int]] | None = None

    def replace_runs(self, runs: list[Run]) -> None:
        self.runs, self._baselines = runs, None

    def turn(self, quarters: int) -> None:
        """Clockwise, before its content is read."""
        for _ in range(quarters % 4):
            self.matrix = multiply(self.matrix, (0.0, 1.0, -1.0, 0.0, self.height, 0.0))
            self.width, self.height = self.height, self.width

    def runs_between(self, top: float, bottom: float) -> list[Run]:
        """Those whose baseline lies between the heights, in the order of painting."""
        if self._baselines is None:
            self._baselines = sorted((run.baseline, index) for index, run in enumerate(self.runs))
        found = self._baselines[bisect_left(self._baselines, (top,)) : bisect_left(self._baselines, (bottom,))]
        return [self.runs[index] for index in sorted(index for _, index in found)]


@dataclass(slots=True, eq=False)
class Structure:
    root: Node
    top: list[Element] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # in reading order, as are the pieces
    pieces: list[Piece] = field(default_factory=list)
    by_role: dict[str, list[Element]] = field(default_factory=lambda: defaultdict(list))
    mappings: list[Role] = field(default_factory=list)  # one for each tag name in use
    by_reference: dict[str, Element] = field(default_factory=dict)
    claims: dict[tuple[str | None, int], Piece] = field(default_factory=dict)  # by page or stream, and id
    object_claims: dict[str, Piece] = field(default_factory=dict)
    parent_tree: dict[int, Any] = field(default_factory=dict)
    repeated: list[Element] = field(default_factory=list)  # reached twice: shared, or part of a loop
    shared: list[tuple[Piece, Piece]] = field(default_factory=list)  # a claim, and a later one of the same content

    def pieces_of(self, element: Element) -> Iterator[Piece]:
        return map(self.pieces.__getitem__, range(element.first_piece, element.end_piece))

    def runs_of(self, element: Element) -> Iterator[Run]:
        return (run for piece in self.pieces_of(element) for run in piece.runs)

    def first_run(self, element: Element) -> Run | None:
        for index in range(element.first_piece, element.end_piece):
            if runs := self.pieces[index].runs:
                return runs[0]
        return None

    def text_of(self, element: Element, limit: int = 200) -> str:
        runs, length = [], 0
        for run in self.runs_of(element):
            runs.append(run)
            if (length := length + len(run.text.strip())) >= limit:
                break
        return join_runs(runs)[:limit]


class Renderer(Protocol):
    """Draws a document's pages. `pixels.Pdfium` says how."""

    def draw(
        self, page: Page, box: Box, scale: float, *, text: bool = True, parts: list[Box] | None = None
    ) -> tuple[Any, float]: ...

    def loaded(self, page: Page) -> AbstractContextManager[Any]: ...

    def close(self) -> None: ...


@dataclass(slots=True, eq=False)
class Document:
    data: Content
    catalog: Node
    trailer: Node
    metadata: Metadata
    structure: Structure
    renderer: Renderer
    pages: list[Page] = field(default_factory=list)
    fonts: dict[str | int, Font] = field(default_factory=dict)
    forms: dict[str | int, FormUse] = field(default_factory=dict)
    inks: dict[Ink, Ink] = field(default_factory=dict)  # each once, so that runs compare them by identity
    colour_spaces: list[Any] = field(default_factory=list)
    limitations: list[Limitation] = field(default_factory=list)
    dynamic_xfa: bool = False
    views: dict[Any, Any] = field(default_factory=dict)

    @property
    def tagged(self) -> bool:
        return bool(self.structure.elements)

    @property
    def partial(self) -> bool:
        return any(limitation.incomplete for limitation in self.limitations)

    @property
    def language(self) -> str | None:
        return as_text(self.catalog.get("/Lang"))

    def release(self) -> None:
        """Breaks the model's circles of references. It is then freed at once, without a search for garbage."""
        for page in self.pages:
            page.runs, page.graphics, page.annotations = [], [], []
        for element in self.structure.elements:
            element.parent = None
        for piece in self.structure.pieces:
            piece.runs.clear()
            piece.graphics.clear()
        for font in self.fonts.values():
            vars(font).clear()
        self.catalog.store.release()
        self.renderer.close()
        self.views.clear()

    def with_role(self, *roles: str) -> list[Element]:
        return [element for role in roles for element in self.structure.by_role.get(role, ())]

    def annotations(self, *subtypes: str) -> list[Annotation]:
        """Those of the given subtypes, or all."""
        return [a for page in self.pages for a in page.annotations if not subtypes or a.subtype in subtypes]


@dataclass(slots=True, eq=False)
class FormUse:
    """A form XObject, and how it is drawn."""

    node: Node
    page: Page
    times: int = 0
    has_mcids: bool = False


def view(derive: Callable[[Document], T]) -> Callable[[Document], T]:
    """Makes a function of the document run once, for all the rules that need it."""

    def cached(document: Document) -> T:
        if derive not in document.views:
            document.views[derive] = derive(document)
        result: T = document.views[derive]
        return result

    return cached
