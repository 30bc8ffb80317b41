"""Writes a person's corrections into the tags. Tags that they leave alone are not written again."""

from collections import defaultdict
from itertools import groupby

import pikepdf
from pikepdf import Name, String

from preflight.engines.contract import Location
from preflight.engines.pdf.model import Annotation, Piece, Run
from preflight.engines.pdf.reading.words import spaced_words
from preflight.engines.pdf.semantic.building import Builder, from_tags
from preflight.engines.pdf.semantic.details import angle_of
from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, PageSize, Part, items_in
from preflight.engines.pdf.semantic.paging import by_page
from preflight.repair.contract import Action, TagEdit
from preflight.repair.corrections import Corrected, corrected
from preflight.repair.corrections.upright import Upright
from preflight.repair.pdf import tree
from preflight.repair.pdf.content import Rewriter
from preflight.repair.pdf.fixes import nesting, tables
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.ocr.layer import stand_in
from preflight.repair.pdf.tagging.writing import ATTRIBUTE_OWNERS, Planned, TagWriter
from preflight.repair.pdf.tree import Tag, TagTree

RULE = "pdf.inferred-changes"
_SUMMARIES: dict[tuple[Action, ...], str] = {
    ("role",): "Gave blocks the roles that a person chose",
    ("group",): "Made one block of what a person marked",
    ("before", "after"): "Changed the reading order",
    ("join", "continue"): "Joined blocks",
    ("split", "split-table"): "Split blocks",
    ("indent", "outdent"): "Changed the levels of list items",
    ("decoration",): "Marked blocks as decoration",
    ("write",): "Added what a person saw in a picture of the page",
    ("text",): "Had words read as the text that a person gave",
    ("describe",): "Described pictures and formulas",
    ("label",): "Labelled form fields",
    ("accept",): "Recorded that a person found a doubtful place right",
    ("table",): "Made tables of blocks",
    ("headers", "scope"): "Set the header cells of tables",
    ("add-line", "move-line", "remove-line", "merge-cells", "split-cells"): "Corrected the rows and columns of tables",
}
_SUMMARY_OF = {action: summary for actions, summary in _SUMMARIES.items() for action in actions}
# These leave the page's content as it is marked.
_OF_TAGS_ALONE = ("role", "before", "after", "join", "indent", "outdent", "describe", "label", "accept", "headers")
_OF_TABLES = ("Table", "THead", "TBody", "TFoot", "TR", "TH", "TD")


def even_out_tables(job: PdfRepair) -> None:
    """The editor shows tables as the finished file has them, so the corrections must find them so."""
    if job.request.edits:
        nesting.table_structure(job)
        job.refresh()
        tables.regular(job)


def _add_stand_ins(job: PdfRepair, edits: list[TagEdit]) -> None:
    """A tag needs something on the page to hold."""
    for edit in edits:
        if edit.action == "write" and edit.box and edit.page_number <= len(job.document.pages):
            page = job.document.pages[edit.page_number - 1]
            box = Upright(PageSize(page.number, page.width, page.height, angle_of(page))).on_page(edit.box)
            key = job.journal.question_id("alt_text", f"written {page.number} {edit.box}")
            steps = f"/Artifact BMC {stand_in(job, page, f'/Preflight.{key}', box, key)} EMC\n"
            pikepdf.Page(job.native(page.node)).contents_add(steps.encode(), prepend=True)
            job.pages_changed()
    job.refresh()


def _reached_pages(job: PdfRepair) -> set[int]:
    """A column's line goes through all the pages of its table."""
    parts, found = job.model.parts, set(job.edited_pages)
    for number in (number for number, part in parts.items() if part.role == "Table"):
        own = {item.page_number for item in items_in(parts, number)}
        found |= own if own & job.edited_pages else set()
    return found


def apply_edits(job: PdfRepair) -> None:
    if not (edits := [edit for edit in job.request.edits if job.may_guess or not edit.is_guess]):
        return
    _add_stand_ins(job, edits)
    rewriter, job.expects_rewriting = job.rewriter(_reached_pages(job) if job.is_long else None), False
    damaged = {page.number for page in rewriter.document.pages if not rewriter.can_rewrite(page)}
    unwritable = [edit for edit in edits if edit.action not in _OF_TAGS_ALONE and edit.page_number in damaged]
    builder = from_tags(rewriter.document, job.tree.probabilities, for_editor=True)
    result = corrected(model := builder.model(), [edit for edit in edits if edit not in unwritable])
    if job.request.review:
        job.uncorrected = [page for page in by_page(model) if page.pages[0].number in job.edited_pages]
    left_out: list[tuple[TagEdit, str]] = [(edit, "its page cannot be rewritten") for edit in unwritable]
    for edit, reason in left_out + result.left_out:
        job.journal.note("edit_left_out", f"A correction on page {edit.page_number} was left out, since {reason}.")
    for edit, _ in result.made:
        summary, place = _SUMMARY_OF[edit.action], Location(page_number=edit.page_number)
        rule_id = "pdf.field-label" if edit.action == "label" else RULE
        if edit.is_guess:
            job.journal.changed(rule_id, "inferred", f"{summary}, as in a document of the same design.", place)
        else:
            job.journal.changed(rule_id, "answered", f"{summary}.", place)
    job.doubts.corrections += result.made
    for item, (origin, _) in result.origins.items():
        if isinstance(field := builder.drawn[origin][0], Annotation):
            for node in (field.form_field, *([field.node] if "/TU" in field.node else [])):
                job.set(node, "/TU", item.text)
    if result.made and _Changes(rewriter, job.tree, builder, result).write_all():
        job.pages_changed()


class _Changes(TagWriter):
    """Brings the tags from the parts that they were read as to the corrected ones."""

    def __init__(self, rewriter: Rewriter, tags: TagTree, builder: Builder, result: Corrected) -> None:
        super().__init__(rewriter, tags, builder)
        self._before, self.parts = builder.parts, result.model.parts
        self._piece_of = {item: piece for piece, items in builder.pieces.items() for item in items}
        self._pieces: dict[object, list[Piece]] = defaultdict(list)
        for piece in builder.pieces:
            self._pieces[piece.element].append(piece)
        self._claims: dict[Piece, tree.Content | tree.Target] = {}
        words: dict[Item, list[Run]] = {}
        for item, (origin, index) in result.origins.items():
            if isinstance(run := (drawn := builder.drawn[origin])[0], Run):
                drawn = [(words.get(origin) or words.setdefault(origin, spaced_words(run)))[index]]
            builder.drawn[item] = drawn
        # What was skipped, and is read now.
        self._revived = {
            builder.drawn[item][0].page
            for item in items_in(self.parts, ROOT)
            if result.origins.get(item, (item,))[0] not in self._piece_of and item in builder.drawn
        }

    def write_all(self) -> bool:
        """True if a page was written again."""
        for page in self._revived:
            self.rewriter.release_artifacts(page)
        changed = [number for number, part in self._before.items() if self.parts.get(number) is not part]
        for number in changed:
            if number in self.parts and self.parts[number].kids == self._before[number].kids:
                continue
            leaves = [kid for kid in self.tag_for(number).kids if not isinstance(kid, Tag)]
            self._claims |= zip(self._pieces[self.builder.elements.get(number)], leaves, strict=True)
        for number in filter(self.parts.__contains__, changed):
            tag, before, part = self.tag_for(number), self._before[number], self.parts[number]
            _update(tag, before, part)
            if part.kids != before.kids:
                self.kids_of(tag)[:] = self.plan(part.kids, part.role or "Span")
                if {*part.kids} - {*before.kids}:
                    self.space_out(number)
                if number and self.builder.elements[number].attribute("Layout", "/BBox"):
                    tag.set_attribute("Layout", "/BBox", None)  # A later fix states it anew.
        for piece in self._claims:  # Its content is in other tags now, or in none.
            self.rewriter.unmark(piece)
        self.write()
        return bool(self._claims or self._revived or self.rewriter.added_spaces)

    def tag_for(self, number: int) -> Tag:
        if number == ROOT:
            return self.tags.root
        element = self.builder.elements.get(number)
        return self.tags.tag_of(element) if element else super().tag_for(number)

    def plan(self, kids: tuple[Kid, ...] | list[Kid], role: str) -> list[Planned]:
        """A sequence that is still whole keeps its id."""
        planned: list[Planned] = []
        for piece, group in groupby(kids, lambda kid: self._piece_of.get(kid) if isinstance(kid, Item) else None):
            own = list(group)
            if piece and own == self.builder.pieces[piece]:
                planned.append(self._claims.pop(piece))
            else:
                planned += super().plan(own, role)
        return planned


def _update(tag: Tag, before: Part, part: Part) -> None:
    if part.probability is None:
        tag.tree.probabilities.pop(tag.reference, None)
    if part.role != before.role:
        tag.rename(part.role)
    if before.role in _OF_TABLES and part.role not in _OF_TABLES:
        tag.set("/A", None)
    else:
        for name in sorted({*before.attributes, *part.attributes}):
            if (value := part.attributes.get(name)) != before.attributes.get(name):
                written = Name(f"/{value}") if isinstance(value, str) else value
                tag.set_attribute(ATTRIBUTE_OWNERS[name], f"/{name}", written)
    for key, old, new in (("/Alt", before.alt, part.alt), ("/ActualText", before.actual_text, part.actual_text)):
        if new != old:
            tag.set(key, None if new is None else String(new))
