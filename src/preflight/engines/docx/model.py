"""A Word document as its reader meets it, with every format already resolved. Lengths are in points."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from preflight.engines.ooxml import model as office
from preflight.engines.ooxml.colours import WHITE, Paint
from preflight.engines.ooxml.markup import Element
from preflight.engines.ooxml.sight import seen_text

StoryKind = Literal["body", "header", "footer", "footnote", "endnote"]
Role = Literal["title", "caption", "contents", "code", "quote"]
BareMark = Literal["colour", "highlight", "strikethrough"]


# Formats are shared between runs, so identity is equality and they make quick dictionary keys.
@dataclass(frozen=True, slots=True, eq=False)
class RunFormat:
    size: float
    bold: bool
    capitals: bool
    hidden: bool
    struck: bool
    superscript: bool
    # None is automatic, which adapts to its background.
    colour: Paint | None
    background: Paint | None
    # Automatic text adapts to shading, but not to a highlight.
    highlighted: bool
    animated: bool
    complex_script: bool
    language: str | None
    east_asian_language: str | None
    complex_language: str | None
    # Applied to the run itself, with no other emphasis and not by a style.
    bare_mark: BareMark | None


@dataclass(frozen=True, slots=True, eq=False)
class ParagraphFormat:
    style_name: str
    # What the name of its style, or of one that it is based on, says that it is.
    role: Role | None
    # From 1 to 9, or None for body text.
    heading_level: int | None
    numbered: bool
    # The format of a list's number, where the list gives it a colour.
    marker: RunFormat | None
    marker_properties: "Element | None"
    background: Paint | None
    justified: bool
    # The attributes of its frame, which neighbouring paragraphs of one frame share.
    frame: str | None
    page_break_before: bool
    # The greater of the spaces before and after it.
    gap: float
    indent: float
    line_multiple: float
    line_minimum: float
    plain: RunFormat
    runs: dict[tuple[object, ...], RunFormat]
    # The properties that its runs start from: those of the defaults and table, then those of its style.
    inherited: tuple[dict[str, object], dict[str, object]]


@dataclass(slots=True, eq=False)
class Story:
    kind: StoryKind
    # What an author calls it.
    label: str
    part: str
    # A first-page or even-page header stays in the file when its option is off.
    shown: bool = True
    paragraphs: list["Paragraph"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Paragraph:
    story: Story
    # Its index in `Document.paragraphs`, and its place in its story. A text box takes the place of its anchor.
    order: int
    number: int
    format: ParagraphFormat
    heading: "Paragraph | None"
    cell: "Cell | None"
    box: "Graphic | None"
    # The nearest fill of a cell or shape behind it, or None for the page.
    backdrop: Paint | None
    # Visible text only. A tab is "\t", a line break "\n", and a page break "\f".
    runs: list[tuple[str, RunFormat]]
    element: Element
    text: str = ""
    # It holds a graphic, equation, form field, note reference or section break.
    has_object: bool = False
    inline_height: float = 0.0
    # The types of the fields that it holds or lies in, such as SEQ and TOC.
    fields: tuple[str, ...] = ()
    # The indexes of the runs that a field computed, and of those that a link covers.
    computed: tuple[range, ...] = ()
    linked: tuple[range, ...] = ()
    # Worked out when a rule first asks for it.
    wording: str | None = None
    # The indexes of the runs that a sighted reader may not see.
    unseen: Collection[int] = ()

    @property
    def seen(self) -> str:
        """Its text as it may be quoted."""
        return self.seen_between(0, len(self.runs)) if self.unseen else self.text

    def seen_between(self, start: int, stop: int) -> str:
        return seen_text((self.runs[i][0], i not in self.unseen) for i in range(start, min(stop, len(self.runs))))

    @property
    def generated(self) -> tuple[range, ...]:
        return self.computed + self.linked

    @property
    def blank(self) -> bool:
        return not self.has_object and (not self.text or self.text.isspace())


@dataclass(slots=True, eq=False)
class Cell:
    span: int
    # It continues a merge from above or from the left.
    continues: bool
    fill: Paint | None
    blocks: list["Paragraph | Table"] = field(default_factory=list)

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [block for block in self.blocks if isinstance(block, Paragraph)]

    @property
    def text(self) -> str:
        return " ".join([block.text for block in self.blocks if isinstance(block, Paragraph)]).strip()

    @property
    def seen(self) -> str:
        return " ".join([paragraph.seen for paragraph in self.paragraphs]).strip()

    @property
    def bold(self) -> bool:
        return all(format_.bold for p in self.paragraphs for text, format_ in p.runs if text.strip())

    @property
    def holds_table(self) -> bool:
        return any(isinstance(block, Table) for block in self.blocks)

    @property
    def blank(self) -> bool:
        for block in self.blocks:
            if isinstance(block, Table) or not block.blank or block.format.numbered:
                return False
        return not self.continues


@dataclass(slots=True, eq=False)
class Row:
    element: Element
    is_header: bool = False
    height: float = 0.0
    cells: list[Cell] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Table:
    story: Story
    number: int
    title: str
    first_row_styled: bool
    bordered: bool
    floating: bool
    nested: bool
    column_widths: list[float]
    element: Element
    rows: list[Row] = field(default_factory=list)
    first: Paragraph | None = None


@dataclass(slots=True, eq=False)
class Graphic(office.Graphic[Paragraph]):
    floating: bool = False
    # Text does not wrap around it, so it may lie behind some.
    may_underlie: bool = False
    watermark: bool = False
    # That of a line which is thick enough to lie behind text, or to hide it.
    thickness: float = 0.0
    # It floats in front of the text, and is opaque.
    may_cover: bool = False
    # Where its top is, and what that is measured from: "paragraph", "page", "margin", or "" where that is not known.
    top: float = 0.0
    top_from: str = ""
    left: float = 0.0
    left_from: str = ""
    # Of two that float, the one with the greater number is in front.
    layer: int = 0

    @property
    def paragraph(self) -> Paragraph:
        return self.place

    @property
    def caption(self) -> str:
        place = self.place
        near = [place] if place.box else place.story.paragraphs[max(0, place.number - 2) : place.number + 1]
        captions = (p for p in near if (p.format.role == "caption" or "SEQ" in p.fields) and p.text.strip())
        # A caption under the previous picture, or over a table, belongs to that.
        return next((p.seen.strip() for p in captions if not _captions_another(p, place)), "")


def _captions_another(caption: Paragraph, paragraph: Paragraph) -> bool:
    if caption is paragraph:
        return False
    flow = caption.story.paragraphs
    if caption.number < paragraph.number:
        before = flow[max(0, caption.number - 2)]
        return before.inline_height > 0 or before.cell is not caption.cell
    return caption.cell is not paragraph.cell or caption.text.lstrip().lower().startswith("tab")


@dataclass(slots=True, eq=False)
class Link(office.Link[Paragraph]):
    # The indexes of its runs in its paragraph.
    runs: range = range(0)
    # The element that holds its runs, where it is not a field of several.
    element: "Element | None" = None

    @property
    def generated(self) -> bool:
        return "TOC" in self.place.fields


@dataclass(slots=True, eq=False)
class Control:
    kind: str
    paragraph: Paragraph
    name: str
    # Its `w:sdtPr`, or a legacy field's `w:ffData`.
    element: Element
    # The indexes of its runs in its paragraph.
    runs: range
    legacy: bool = False


@dataclass(frozen=True, slots=True)
class Section:
    """It follows the blocks that it lays out."""

    width: float = 468.0
    height: float = 648.0
    columns: int = 1
    continuous: bool = False
    top_margin: float = 72.0


@dataclass(frozen=True, slots=True)
class Unread:
    kind: Literal["imported", "subdocument"]
    name: str
    after: Paragraph | None


@dataclass(slots=True, eq=False)
class Document(office.OfficeFile):
    default_language: str | None = None
    page: Paint = WHITE
    background_image: bool = False
    editing_locked: bool = False
    blocks: list[Paragraph | Table | Section] = field(default_factory=list)
    # The body comes first. These lists take in every story, text boxes included.
    stories: list[Story] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    graphics: list[Graphic] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    # Shared by the rules, and filled once the document is read.
    headings: list[Paragraph] = field(default_factory=list)
    written: list[Paragraph] = field(default_factory=list)

    def release(self) -> None:
        """Breaks the model's circles of references, so that its XML is freed before the next document is read."""
        for paragraph in self.paragraphs:
            paragraph.heading = paragraph.cell = paragraph.box = None
        for story in self.stories:
            story.paragraphs.clear()
