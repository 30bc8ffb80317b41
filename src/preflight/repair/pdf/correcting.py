"""Writes a person's corrections into the tags. Tags that they leave alone are not written again."""

from collections import defaultdict
from itertools import groupby

from pikepdf import Name, String

from preflight.engines.contract import Location
from preflight.engines.pdf.model import Piece
from preflight.engines.pdf.semantic.building import Builder, from_tags
from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Part
from preflight.repair.contract import TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.pdf import tree
from preflight.repair.pdf.content import Rewriter
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tagging.writing import ATTRIBUTE_OWNERS, Planned, TagWriter
from preflight.repair.pdf.tree import Tag, TagTree

RULE = "pdf.inferred-changes"
_SUMMARIES = {
    "role": "Gave blocks the roles that a person chose.",
    "before": "Changed the reading order.",
    "after": "Changed the reading order.",
    "join": "Joined blocks.",
    "split": "Split blocks.",
    "decoration": "Marked blocks as decoration.",
    "table": "Made tables of blocks.",
    "headers": "Set the header rows and columns of tables.",
}
_REWRITING = ("split", "decoration", "table")
_OF_TABLES = ("Table", "THead", "TBody", "TFoot", "TR", "TH", "TD")


def apply_edits(job: PdfRepair) -> None:
    if not job.request.edits:
        return
    rewriter, job.expects_rewriting = job.rewriter(), False
    damaged = {page.number for page in rewriter.document.pages if not rewriter.can_rewrite(page)}
    unwritable = [edit for edit in job.request.edits if edit.action in _REWRITING and edit.page_number in damaged]
    builder = from_tags(rewriter.document, job.tree.probabilities)
    result = corrected(builder.model(), [edit for edit in job.request.edits if edit not in unwritable])
    left_out: list[tuple[TagEdit, str]] = [(edit, "its page cannot be rewritten") for edit in unwritable]
    for edit, reason in left_out + result.left_out:
        job.journal.note("edit_left_out", f"A correction on page {edit.page_number} was left out, since {reason}.")
    for edit, _ in result.made:
        job.journal.changed(RULE, "answered", _SUMMARIES[edit.action], Location(page_number=edit.page_number))
    job.doubts.corrections += result.made
    if result.made and _Changes(rewriter, job.tree, builder, result.model.parts).write_all():
        job.pages_changed()


class _Changes(TagWriter):
    """Brings the tags from the parts that they were read as to the corrected ones."""

    def __init__(self, rewriter: Rewriter, tags: TagTree, builder: Builder, parts: dict[int, Part]) -> None:
        super().__init__(rewriter, tags, builder)
        self._before, self.parts = builder.parts, parts
        self._piece_of = {item: piece for piece, items in builder.pieces.items() for item in items}
        self._pieces: dict[object, list[Piece]] = defaultdict(list)
        for piece in builder.pieces:
            self._pieces[piece.element].append(piece)
        self._claims: dict[Piece, tree.Content | tree.Target] = {}

    def write_all(self) -> bool:
        """True if a page was written again."""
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
                if any(isinstance(kid, Item) for kid in {*part.kids} - {*before.kids}):
                    self.space_out(number)
        for piece in self._claims:  # Its content is in other tags now, or in none.
            self.rewriter.unmark(piece)
        self.write()
        return bool(self._claims or self.rewriter.added_spaces)

    def tag_for(self, number: int) -> Tag:
        if number == ROOT:
            return self.tags.root
        element = self.builder.elements.get(number)
        return self.tags.tag_of(element) if element else super().tag_for(number)

    def plan(self, kids: tuple[Kid, ...] | list[Kid], role: str) -> list[Planned]:
        """A sequence that is still whole keeps its id."""
        planned: list[Planned] = []
        for piece, group in groupby(kids, lambda kid: self._piece_of[kid] if isinstance(kid, Item) else None):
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
