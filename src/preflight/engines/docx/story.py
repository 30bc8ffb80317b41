"""Walks the blocks and runs of one story, once, as they stand with all tracked changes accepted."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from preflight.engines.docx.controls import content_control, legacy_control
from preflight.engines.docx.drawings import DrawingReader
from preflight.engines.docx.markup import M, W, is_on
from preflight.engines.docx.model import (
    Cell,
    Control,
    Document,
    Graphic,
    Link,
    Paragraph,
    RunFormat,
    Story,
    Table,
    Unread,
)
from preflight.engines.docx.properties import signature
from preflight.engines.docx.styles import CellStyle, Styles
from preflight.engines.docx.tables import read_table
from preflight.engines.ooxml.colours import Paint
from preflight.engines.ooxml.markup import ALTERNATE_CONTENT, Element, R, child, chosen_branch
from preflight.engines.ooxml.package import Package
from preflight.platform.failures import rejected

# 500 pages of the densest tables hold about 400,000.
MAX_PARAGRAPHS = 1_000_000

_P, _PPR, _R, _RPR, _T, _TABLE = W + "p", W + "pPr", W + "r", W + "rPr", W + "t", W + "tbl"
_SDT, _HYPERLINK, _SIMPLE_FIELD, _SECTION = W + "sdt", W + "hyperlink", W + "fldSimple", W + "sectPr"
_BREAK, _FIELD_MARK, _INSTRUCTION, _RUBY = W + "br", W + "fldChar", W + "instrText", W + "ruby"
_WRAPPERS = {W + name for name in ("ins", "moveTo", "smartTag", "customXml", "sdtContent", "dir", "bdo")}
_REMOVALS = (W + "del", W + "moveFrom")
_UNREAD = {W + "altChunk", W + "subDoc"}
_EQUATIONS = {M + "oMath", M + "oMathPara"}
_DRAWINGS = {W + "drawing", W + "pict", W + "object"}
_NOTE_REFERENCES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "cr": "\n", W + "noBreakHyphen": "-", W + "sym": "\uf0b7"}
_ARGUMENT = re.compile(r'(\\[lot]\s+)?(?:"([^"]*)"|([^\s\\"]\S*))')


class _Place(NamedTuple):
    """What the blocks in one container have in common."""

    cell: Cell | None
    box: Graphic | None
    backdrop: Paint | None
    style: CellStyle


class _Mark(NamedTuple):
    """Where a link or a field's result begins."""

    paragraph: Paragraph
    run: int
    graphic: int
    objects: int
    concealed: int


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    result: _Mark | None = None
    control: Control | None = None

    @property
    def type(self) -> str:
        return next(iter(self.instruction.split(maxsplit=1)), "").upper()


class StoryReader:
    def __init__(self, document: Document, story: Story, package: Package, styles: Styles) -> None:
        self._document, self._story, self._styles = document, story, styles
        self._relationships = package.relationships(story.part)
        self._drawings = DrawingReader(package, story.part, styles.palette)
        self._fields: list[_Field] = []
        self._in_instruction = False
        self._unbalanced: bool | None = None
        self._open_field_types: tuple[str, ...] = ()
        # Running counts of equations and note references, and of hidden or deleted runs.
        self._objects = self._concealed = self._tables = 0
        self._link_end: tuple[Paragraph, int] | None = None
        self.heading: Paragraph | None = None
        # Each section's properties, with the number of top-level blocks up to its end.
        self.sections: list[tuple[int, Element]] = []
        self.notes: dict[tuple[str, str], Paragraph] = {}
        self._top: list[Paragraph | Table] = []

    def read(self, root: Element) -> list[Paragraph | Table]:
        self._blocks(root, _Place(None, None, None, self._styles.outside_tables), self._top)
        return self._top

    def _blocks(self, parent: Element, place: _Place, blocks: list[Paragraph | Table]) -> None:
        for item in parent:
            tag = item.tag
            if tag == _P:
                self._paragraph(item, place, blocks)
            elif tag == _TABLE:
                self._table(item, place, blocks)
            elif tag in _WRAPPERS:
                self._blocks(item, place, blocks)
            elif tag == _SDT:
                first = len(self._document.paragraphs)
                self._blocks(item, place, blocks)
                if first < len(self._document.paragraphs):
                    self._control(item, self._document.paragraphs[first], 0)
            elif tag == _SECTION:
                self.sections.append((len(self._top), item))
            elif tag in _UNREAD:
                self._unread(item)
            elif tag == ALTERNATE_CONTENT and (branch := chosen_branch(item)) is not None:
                self._blocks(branch, place, blocks)

    def _table(self, element: Element, place: _Place, blocks: list[Paragraph | Table]) -> None:
        table, cells = read_table(element, self._styles, self._story, self._tables + 1)
        if not cells:
            return
        self._tables += 1
        table.nested = place.cell is not None
        self._document.tables.append(table)
        blocks.append(table)
        paragraphs = self._document.paragraphs
        first = len(paragraphs)
        for cell_element, cell, style in cells:
            self._blocks(cell_element, _Place(cell, place.box, cell.fill or place.backdrop, style), cell.blocks)
        table.first = paragraphs[first] if first < len(paragraphs) else None

    def _paragraph(self, element: Element, place: _Place, blocks: list[Paragraph | Table]) -> None:
        cell, box, backdrop, style = place
        children = list(element)
        first_tag = children[0].tag if children else _R
        # Some libraries write a bookmark before the properties.
        properties = children.pop(0) if first_tag == _PPR else None if first_tag == _R else child(element, _PPR)
        key = () if properties is None else signature(properties)
        format_ = style.formats.get(key)
        if format_ is None:
            format_ = style.formats[key] = self._styles.paragraph_format(properties, style)
        paragraphs, flow = self._document.paragraphs, self._story.paragraphs
        number = box.paragraph.number if box else len(flow) + 1
        paragraph = Paragraph(
            self._story, len(paragraphs), number, format_, self.heading, cell, box, backdrop, [], element
        )
        paragraph.fields = self._open_field_types
        paragraphs.append(paragraph)
        if paragraph.order == MAX_PARAGRAPHS:
            raise rejected(
                "page_limit_exceeded",
                f"The document has more than {MAX_PARAGRAPHS:,} paragraphs and cells. Split it and scan each part.",
            )
        self._inline(children, paragraph)
        runs = paragraph.runs
        paragraph.text = text = runs[0][0] if len(runs) == 1 else "".join([run[0] for run in runs])
        section = child(properties, _SECTION) if _SECTION in key else None
        if section is not None:
            paragraph.has_object = True
        elif not text and not paragraph.has_object and paragraphs[-1] is paragraph and _vanishes(properties, paragraph):
            paragraphs.pop()
            return
        blocks.append(paragraph)
        if section is not None:
            self.sections.append((len(self._top), section))
        if box is None:
            flow.append(paragraph)
            if format_.heading_level and text.strip():
                self.heading = paragraph.heading = paragraph

    def _inline(self, children: "list[Element] | Element", paragraph: Paragraph) -> None:
        paragraph_format, runs = paragraph.format, paragraph.runs
        for element in children:
            if element.tag != _R:
                self._around_runs(element, paragraph)
                continue
            format_ = paragraph_format.plain
            for item in element:
                tag = item.tag
                if tag == _RPR:
                    key = signature(item)
                    known = paragraph_format.runs.get(key)
                    if known is None:
                        known = paragraph_format.runs[key] = self._styles.run_format(paragraph_format.inherited, item)
                    format_ = known
                elif tag != _T or format_.hidden or self._in_instruction:
                    self._run_content(item, format_, paragraph)
                elif text := item.text:
                    runs.append((text, format_))

    def _around_runs(self, element: Element, paragraph: Paragraph) -> None:
        tag = element.tag
        if tag in _WRAPPERS:
            self._inline(element, paragraph)
        elif tag == _HYPERLINK:
            start = self._mark(paragraph)
            self._inline(element, paragraph)
            relationship = self._relationships.get(element.get(R + "id", ""))
            target = _address(relationship.target if relationship else "", element.get(W + "anchor"))
            self._link(start, paragraph, target, element.get(W + "tooltip", ""), element)
        elif tag == _SIMPLE_FIELD:
            field = _Field(element.get(W + "instr", ""), self._mark(paragraph))
            self._inline(element, paragraph)
            self._close_field(field, paragraph)
        elif tag == _SDT:
            first = len(paragraph.runs)
            self._inline(element, paragraph)
            self._control(element, paragraph, first)
        elif tag in _EQUATIONS:
            paragraph.has_object = True
            self._objects += 1
        elif tag in _REMOVALS:
            self._concealed += 1
        elif tag in _UNREAD:
            self._unread(element)
        elif tag == ALTERNATE_CONTENT and (branch := chosen_branch(element)) is not None:
            self._inline(branch, paragraph)

    def _run_content(self, item: Element, format_: RunFormat, paragraph: Paragraph) -> None:
        tag = item.tag
        if self._in_instruction and (tag == _T or tag in _DRAWINGS) and self._leaves_a_field_open(item):
            self._fields.clear()
            self._in_instruction, self._open_field_types = False, ()
        if tag == _FIELD_MARK:
            self._field_mark(item, paragraph, hidden=format_.hidden)
        elif tag == _INSTRUCTION:
            if self._fields and self._fields[-1].result is None:
                self._fields[-1].instruction += item.text or ""
        elif format_.hidden or self._in_instruction:
            self._concealed += 1
        elif tag == _T:
            paragraph.runs.append((item.text or "", format_))
        elif tag in _CHARACTERS:
            paragraph.runs.append((_CHARACTERS[tag], format_))
        elif tag == _BREAK:
            paragraph.runs.append(({"page": "\f", "column": "\v"}.get(item.get(W + "type", ""), "\n"), format_))
        elif tag in _DRAWINGS:
            self._drawing(item, paragraph)
        elif tag in _NOTE_REFERENCES:
            self.notes.setdefault((_NOTE_REFERENCES[tag], item.get(W + "id", "")), paragraph)
            paragraph.has_object = True
            self._objects += 1
        elif tag == _RUBY and (base := child(item, W + "rubyBase")) is not None:
            self._inline(base, paragraph)
        elif tag == ALTERNATE_CONTENT and (branch := chosen_branch(item)) is not None:
            for part in branch:
                self._run_content(part, format_, paragraph)

    def _leaves_a_field_open(self, item: Element) -> bool:
        """A field that never ends would pass off the rest of the part as its instruction, and no rule would see it."""
        if self._unbalanced is None:
            marks = item.getroottree().iter(_FIELD_MARK)
            steps = [m.get(W + "fldCharType") for m in marks if next(m.iterancestors(*_REMOVALS), None) is None]
            self._unbalanced = steps.count("begin") > steps.count("end")
        return self._unbalanced

    def _field_mark(self, mark: Element, paragraph: Paragraph, *, hidden: bool) -> None:
        step, fields = mark.get(W + "fldCharType"), self._fields
        if step == "begin":
            fields.append(_Field())
            if not hidden and (data := child(mark, W + "ffData")) is not None:
                paragraph.has_object = True
                fields[-1].control = legacy_control(data, paragraph, range(len(paragraph.runs), len(paragraph.runs)))
                self._document.controls += filter(None, [fields[-1].control])
        elif step == "separate" and fields:
            fields[-1].result = self._mark(paragraph)
            _note_field(fields[-1], paragraph)
        elif step == "end" and fields:
            self._close_field(fields.pop(), paragraph)
        # Word nests fields 20 deep at most; the bound keeps a file of unclosed ones from taking quadratic time.
        del fields[:-32]
        self._in_instruction = any(field.result is None for field in fields)
        self._open_field_types = tuple(field.type for field in fields)

    def _close_field(self, field: _Field, paragraph: Paragraph) -> None:
        _note_field(field, paragraph)
        if field.control and field.control.paragraph is paragraph:
            field.control.runs = range(field.control.runs.start, len(paragraph.runs))
        if field.result is None:
            return
        if field.type == "HYPERLINK":
            arguments = _ARGUMENT.findall(field.instruction.strip()[len("HYPERLINK") :])
            given = {switch.strip(): quoted or bare for switch, quoted, bare in reversed(arguments)}
            self._link(field.result, paragraph, _address(given.get("", ""), given.get("\\l")), given.get("\\o", ""))
        elif field.result.paragraph is paragraph:
            paragraph.computed += (range(field.result.run, len(paragraph.runs)),)

    def _mark(self, paragraph: Paragraph) -> _Mark:
        return _Mark(paragraph, len(paragraph.runs), len(self._document.graphics), self._objects, self._concealed)

    def _link(self, start: _Mark, end: Paragraph, target: str, tooltip: str, holder: "Element | None" = None) -> None:
        first, links = start.paragraph, self._document.links
        runs = first.runs[start.run :]
        first.linked += (range(start.run, len(first.runs)),)
        if end is not first:
            runs += [
                run for later in self._document.paragraphs[first.order + 1 : first.order + 51] for run in later.runs
            ]
        text, graphics = "".join([run[0] for run in runs]), self._document.graphics[start.graphic :]
        has_object = self._objects > start.objects
        if not target or (self._concealed > start.concealed and not (text or graphics or has_object)):
            return
        # Some producers cut a link in pieces wherever its formatting changes.
        if self._link_end == (first, start.run) and links[-1].target == target:
            links[-1].text += text
            links[-1].graphics += graphics
            links[-1].runs = range(links[-1].runs.start, len(first.runs))
        else:
            links.append(Link(first, target, text, tooltip, [*graphics], has_object, first.linked[-1], holder))
        self._link_end = (end, len(end.runs))

    def _drawing(self, holder: Element, paragraph: Paragraph) -> None:
        for drawn in self._drawings.read(holder, paragraph):
            graphic = drawn.graphic
            self._document.graphics.append(graphic)
            paragraph.has_object = True
            if not graphic.floating:
                paragraph.inline_height = max(paragraph.inline_height, graphic.height)
            first = len(self._document.paragraphs)
            for content, fill, ink in drawn.boxes:
                backdrop = fill or (None if graphic.floating else paragraph.format.background or paragraph.backdrop)
                self._blocks(content, _Place(None, graphic, backdrop, self._styles.in_shape(ink)), [])
            inside = self._document.paragraphs[first:]
            graphic.text = " ".join(p.text for p in inside).strip()
            if graphic.kind == "shape" and not all(p.blank for p in inside):
                graphic.kind = "text box"
            if drawn.link:
                self._document.links.append(Link(paragraph, drawn.link, "", drawn.tooltip, [graphic]))
                self._link_end = None

    def _control(self, element: Element, paragraph: Paragraph, first_run: int) -> None:
        if control := content_control(child(element, W + "sdtPr"), paragraph, range(first_run, len(paragraph.runs))):
            paragraph.has_object = True
            self._document.controls.append(control)

    def _unread(self, element: Element) -> None:
        relationship = self._relationships.get(element.get(R + "id", ""))
        name = re.split(r"[/\\]", relationship.target)[-1] if relationship else ""
        after = self._document.paragraphs[-1] if self._document.paragraphs else None
        self._document.unread.append(Unread("subdocument" if element.tag == W + "subDoc" else "imported", name, after))


def _note_field(field: _Field, paragraph: Paragraph) -> None:
    if field.type not in paragraph.fields:
        paragraph.fields += (field.type,)


def _address(target: str, anchor: str | None) -> str:
    return f"{target}#{anchor}" if anchor else target


def _vanishes(properties: "Element | None", paragraph: Paragraph) -> bool:
    """An empty paragraph whose mark is deleted or hidden takes no line."""
    mark = child(properties, _RPR)
    if mark is None:
        return paragraph.format.plain.hidden
    return any(child(mark, tag) is not None for tag in _REMOVALS) or is_on(child(mark, W + "vanish"))
