"""Gives links, fields and other annotations their tag, at their place in the reading order."""

from collections import defaultdict
from math import hypot

from pikepdf import Name

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, holds_centre, intersection, shared_height, shared_width, union
from preflight.engines.pdf.model import Annotation, Document, Element, Graphic, Page, Piece, Run, view
from preflight.engines.pdf.rules import annotations as rules
from preflight.engines.pdf.rules import fields
from preflight.engines.pdf.rules.base import PdfRule
from preflight.repair.contract import Basis
from preflight.repair.pdf.fixes.link_text import SLACK, divide_at_links
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tree import Content, Kid, Tag, Target

# An annotation stands beside these, not in them: they are read as one thing, or have a fixed content.
_CLOSED = frozenset({"Link", "Form", "Annot", "Figure", "Formula", "Ruby", "RB", "RT", "RP", "Warichu", "WT", "WP"})


@view
def _drawn_pieces(document: Document) -> dict[Page, list[tuple[Piece, list[Box]]]]:
    """Each page's tagged content in reading order, with the boxes of its words and pictures."""
    found: dict[Page, list[tuple[Piece, list[Box]]]] = defaultdict(list)
    for piece in document.structure.pieces:
        items: list[Run | Graphic] = [run for run in piece.runs if run.text.strip()]
        items = items or [
            graphic for graphic in piece.graphics[:50] if graphic.kind == "image" or piece.element.role == "Figure"
        ]
        if items and piece.mcid >= 0:
            found[items[0].page].append((piece, [item.box for item in items]))
    return found


def _distance(box: Box, other: Box) -> float:
    """What is under the annotation comes first, then what is on its line, and to its left before to its right."""
    across, down = max(-shared_width(box, other), 0), max(-shared_height(box, other), 0)
    if not across and not down:
        return -area(intersection(box, other)) / max(area(other), 1) - holds_centre(other, box)
    return hypot(across, 8 * down) * (1 if other[0] <= box[0] and other[1] < box[3] else 3)


class _Placer:
    def __init__(self, job: PdfRepair) -> None:
        self.job = job
        self._last_after: dict[Kid, Tag] = {}
        self._holders: dict[Kid, Tag] = {}  # of the content that has moved into a new link

    def tag(self, annotation: Annotation, role: str) -> Basis | None:
        """None where its place would be a guess, and a person has turned those down."""
        target = Target(annotation.page.node.reference, annotation.node.reference or "")
        new = self.job.tree.new(role)
        new.add(target)
        drawn = _drawn_pieces(self.job.document)[annotation.page]
        if annotation.element:
            self._move_from(annotation.element, annotation, new)
            return "certain"
        if not drawn:
            if not self.job.may_guess:
                return None
            self._append_to_page(annotation.page, new)
            return "inferred"
        distance, at = min(
            (min(_distance(annotation.box, box) for box in boxes), index) for index, (_, boxes) in enumerate(drawn)
        )
        basis: Basis = "certain" if distance < 0 and role != "Form" else "inferred"
        if not self.job.allows(basis):
            return None
        if role != "Link" or not self._take_text(annotation, drawn, new):
            piece, boxes = drawn[at]
            leads = annotation.box[2] <= boxes[0][0] + SLACK and shared_height(annotation.box, boxes[0]) > 0
            self._put_beside(*self._anchor(piece), new, before=leads)
        return basis

    def _move_from(self, element: Element, annotation: Annotation, new: Tag) -> None:
        """For one that stands in a tag of another kind."""
        document, holder, is_link = self.job.document, self.job.tree.tag_of(element), new.name == "Link"
        held = [kid for kid in holder.kids if isinstance(kid, Target) and kid.reference == annotation.node.reference]
        is_its_own = element.role in ("Span", "Reference") and len(element.objects) == 1
        if is_link and held and is_its_own and document.structure.text_of(element, 1):
            new.replace_kids(holder.kids)
            holder.replace_kids([new])
            return
        holder.add(new, holder.kids.index(held[0]) if held else None)
        for kid in held:
            holder.remove(kid)
        if is_link and (drawn := _drawn_pieces(document)[annotation.page]):
            place = holder.kids.index(new)
            holder.remove(new)
            if not self._take_text(annotation, drawn, new):
                holder.add(new, place)
        if element.alt and not element.has_content and not element.children:
            new.set("/Alt", element.alt)

    def _content_of(self, piece: Piece) -> tuple[Tag, Kid]:
        tag = self.job.tree.tag_of(piece.element)
        page = (piece.runs or piece.graphics)[0].page.node.reference
        kids = [kid for kid in tag.kids if isinstance(kid, Content) and kid.mcid == piece.mcid]
        kid = next((kid for kid in kids if kid.page == page), kids[0] if kids else Content(page, piece.mcid))
        return (tag, kid) if kids else (self._holders.get(kid, tag), kid)

    def _anchor(self, piece: Piece) -> tuple[Tag, Kid]:
        """The piece, or the outermost tag around it that the annotation cannot stand in; and what holds that."""
        holder, kid = self._content_of(piece)
        if kid in self._holders and holder.parent:
            holder, kid = holder.parent, holder
        element: Element | None = piece.element
        while element:
            if element.role in _CLOSED or element.replaced:
                kid = tag = self.job.tree.tag_of(element)
                holder = tag.parent or holder
            element = element.parent
        return holder, kid

    def _put_beside(self, holder: Tag, kid: Kid, new: Tag, *, before: bool) -> None:
        anchor = kid if before else self._last_after.get(kid, kid)
        holder.add(new, holder.kids.index(anchor) + (not before) if anchor in holder.kids else None)
        if not before:
            self._last_after[kid] = new

    def _take_text(self, link: Annotation, drawn: list[tuple[Piece, list[Box]]], new: Tag) -> bool:
        """Moves the content under a link into its tag, where that content is marked by itself."""
        left, top, right, bottom = link.box
        inside = [
            piece
            for piece, boxes in drawn
            if link.covers(box := union(boxes))
            and box[0] > left - SLACK
            and box[2] < right + 2 * SLACK
            and box[3] - box[1] < 2 * (bottom - top)
        ]
        if not inside:
            return False
        if all(piece.element.role == "Link" and piece.element is inside[0].element for piece in inside):
            self.job.tree.tag_of(inside[0].element).add(new.kids[0])
            return True
        anchors = list(dict.fromkeys(map(self._anchor, inside)))
        holder = anchors[0][0]
        kids = [kid for tag, kid in anchors if tag is holder and kid in holder.kids]
        if not kids or any(isinstance(kid, Tag) and kid.name in ("Link", "Form") for kid in kids):
            return False
        first, last = sorted((holder.kids.index(kids[0]), holder.kids.index(kids[-1])))
        taken = holder.kids[first : last + 1]
        if any(isinstance(kid, Target) for kid in taken):
            return False
        holder.replace_kids([*holder.kids[:first], new, *holder.kids[last + 1 :]])
        new.replace_kids([*taken, *new.kids])
        self._holders |= dict.fromkeys((kid for kid in taken if isinstance(kid, Content)), new)
        return True

    def _append_to_page(self, page: Page, new: Tag) -> None:
        """On a page with no tagged content: after all that the pages before it hold."""
        document, tree = self.job.document, self.job.tree
        drawn = _drawn_pieces(document)
        earlier = next((drawn[each][-1][0] for each in document.pages[page.number - 1 :: -1] if drawn[each]), None)
        top = document.structure.top
        body = top[0] if len(top) == 1 and top[0].role == "Document" else None
        element = earlier.element if earlier else None
        while element and element.parent and element.parent is not body:
            element = element.parent
        holder = tree.tag_of(body) if body else tree.root
        if element:
            self._put_beside(holder, tree.tag_of(element), new, before=False)
        else:
            holder.add(new)


def _tag_all(job: PdfRepair, rule: PdfRule, role: str, summary: str) -> None:
    if not job.document.tagged:
        return
    placer = _Placer(job)
    loose = {
        fault.subject.node.key: fault.subject for fault in job.faults(rule) if isinstance(fault.subject, Annotation)
    }
    for annotation in sorted(loose.values(), key=lambda a: (a.page.number, round(a.box[3] / 6), a.box[0])):
        if annotation.node.reference and (basis := placer.tag(annotation, role)):
            job.journal.changed(rule.rule.id, basis, summary, job.locate(annotation))


def link_tags(job: PdfRepair) -> None:
    divide_at_links(job)
    _tag_all(job, rules.link_tag, "Link", "Put links into Link tags, at their text.")


def annotation_tags(job: PdfRepair) -> None:
    _tag_all(job, rules.annotation_tag, "Annot", "Put comments and other annotations into Annot tags.")


def field_tags(job: PdfRepair) -> None:
    for fault in job.faults(fields.field_tag):
        if isinstance(form := fault.subject, Element):
            tag = job.tree.tag_of(form)
            tag.rename("Div")
            if form.alt and form.objects:
                # It names the field, which is about to get a tag of its own.
                for widget in form.objects:
                    field = widget if "/T" in widget or "/Parent" not in widget else widget.node("/Parent")
                    if field.reference and not field.text("/TU"):
                        job.set(field, "/TU", form.alt)
                tag.set("/Alt", None)
            summary = "Turned Form tags that held more than a field into plain groups."
            job.journal.changed("pdf.field-tag", "certain", summary, job.locate(form))
    job.refresh()
    _tag_all(job, fields.field_tag, "Form", "Put form fields into Form tags, beside their labels.")


def printer_marks(job: PdfRepair) -> None:
    for mark in rules.shown(job.document, "PrinterMark"):
        if mark.element:
            tag = job.tree.tag_of(mark.element)
            tag.replace_kids(
                [k for k in tag.kids if not (isinstance(k, Target) and k.reference == mark.node.reference)]
            )
            summary = "Took printer's marks out of the tags."
            job.journal.changed("pdf.print-annotations", "certain", summary, job.locate(mark))


def tab_order(job: PdfRepair) -> None:
    for fault in job.faults(rules.tab_order) if job.document.tagged else ():
        assert isinstance(fault.subject, Page)
        job.set(fault.subject.node, "/Tabs", Name.S)
        job.journal.changed("pdf.tab-order", "certain", "Made the Tab key follow the tags.", job.locate(fault.subject))
