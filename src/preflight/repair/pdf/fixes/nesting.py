"""Puts the tags of tables, lists and tables of contents where they may stand. The reading order stays as it is."""

from itertools import groupby

from pikepdf import Name

from preflight.engines.pdf.layout.markers import NUMBERINGS, marker_of
from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.rules import lists, nesting
from preflight.engines.pdf.rules.base import Fault, PdfRule
from preflight.repair.contract import Basis
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tree import Kid, Tag

# A loose cell needs a row, and then that row needs a table.
_ROUNDS = 5
_MISSING_PARENT = {"TH": "TR", "TD": "TR", "LI": "L", "TOCI": "TOC"} | dict.fromkeys(
    ("TR", "THead", "TBody", "TFoot"), "Table"
)
_MISSING_CHILD = {"TR": "TD", "L": "LI", "LI": "LBody", "TOC": "TOCI"} | dict.fromkeys(
    ("Table", "THead", "TBody", "TFoot"), "TR"
)


def wrap(job: PdfRepair, wrappers: dict[Tag, str]) -> None:
    """Puts each tag into a new one of the role given. Neighbours share theirs."""
    for parent in dict.fromkeys(tag.parent for tag in wrappers):
        if parent is None:
            continue
        kids: list[Kid] = []
        for role, group in groupby(parent.kids, lambda kid: wrappers.get(kid) if isinstance(kid, Tag) else None):
            if role is None:
                kids += group
            else:
                wrapper = job.tree.new(role)
                wrapper.replace_kids(list(group))
                kids.append(wrapper)
        parent.replace_kids(kids)


def is_blank(document: Document, element: Element) -> bool:
    """Whether a screen reader finds nothing in it."""
    return not element.replaced and not any(
        piece.mcid < 0 or any(run.text.strip() for run in piece.runs) or any(g.kind == "image" for g in piece.graphics)
        for piece in document.structure.pieces_of(element)
    )


class _Round:
    """Mends the faults that the rule has found in the tree as it stands."""

    def __init__(self, job: PdfRepair) -> None:
        self.job = job
        self.wrappers: dict[Tag, str] = {}
        self._siblings: dict[Element, tuple[list[Element], dict[Element, int]]] = {}
        self._last_moved: dict[Element, Tag] = {}

    def mend(self, fault: Fault, element: Element) -> Basis | None:
        """None where it would take a guess, and a person has turned those down."""
        if fault.kind == "parent":
            return self._give_parent(element) if self.job.may_guess else None
        if fault.kind == "child":
            return self._place_stray(element)
        return self._mend_parts(element, fault.kind)

    def _give_parent(self, element: Element) -> Basis:
        tag = self.job.tree.tag_of(element)
        if element.role == "LBody" and not (element.container and element.container.role == "L"):
            tag.rename("P" if element.has_content else "Div")
        elif element.role == "LBody":
            label = self._neighbours(element, ("Lbl",))[0]
            item = self.job.tree.new("LI", tag.parent, tag.parent.kids.index(tag) if tag.parent else None)
            for part in (label, element) if label and self._is_just_before(label, element) else (element,):
                self.wrappers.pop(self.job.tree.tag_of(part), None)
                item.add(self.job.tree.tag_of(part))
        else:
            self.wrappers[tag] = _MISSING_PARENT[element.role]
        return "inferred"

    def _members(self, element: Element) -> tuple[list[Element], int]:
        container = element.container
        assert container is not None
        if container not in self._siblings:
            members = container.members
            self._siblings[container] = members, {member: index for index, member in enumerate(members)}
        members, places = self._siblings[container]
        return members, places[element]

    def _is_just_before(self, first: Element, second: Element) -> bool:
        return self._members(first)[1] + 1 == self._members(second)[1]

    def _neighbours(self, element: Element, roles: tuple[str, ...]) -> tuple[Element | None, Element | None]:
        members, at = self._members(element)
        before = next((members[index] for index in range(at - 1, -1, -1) if members[index].role in roles), None)
        after = next((members[index] for index in range(at + 1, len(members)) if members[index].role in roles), None)
        return before, after

    def _place_stray(self, element: Element) -> Basis | None:
        tree, container = self.job.tree, element.container
        assert container is not None
        tag, role = tree.tag_of(element), container.role
        if tag.parent is None or tag.parent.reference not in self.job.document.structure.by_reference:
            return "inferred" if self.job.may_guess else None  # a label that has just joined its body
        if element.first_piece == element.end_piece and not element.replaced:
            tag.parent.remove(tag)
            return "certain"
        before, after = self._neighbours(element, nesting.CHILDREN[role])
        blank = is_blank(self.job.document, element)
        basis: Basis = "certain" if blank or role == "LI" else "inferred"
        if not self.job.allows(basis):
            return None
        is_label = role == "L" and element.role == "Lbl"
        # Word leaves the borders of a row in a Span beside its cells.
        if before and (blank or (role, before.role) in (("LI", "LBody"), ("L", "LI"))) and not is_label:
            tree.tag_of(before).add(tag)
        elif after and blank and not before:
            self._put_first(after, tag)
        elif role in ("Table", "L", "TOC") and bool(before) != bool(after) and not is_label:
            self._move_out(container, tag, ahead=not before)
        else:
            self.wrappers[tag] = _MISSING_CHILD[role]
        return basis

    def _put_first(self, element: Element, tag: Tag) -> None:
        holder, last = self.job.tree.tag_of(element), self._last_moved.get(element)
        holder.add(tag, holder.kids.index(last) + 1 if last else 0)
        self._last_moved[element] = tag

    def _move_out(self, container: Element, tag: Tag, *, ahead: bool) -> None:
        own = self.job.tree.tag_of(container)
        anchor = own if ahead else self._last_moved.get(container, own)
        if anchor.parent:
            anchor.parent.add(tag, anchor.parent.kids.index(anchor) + (not ahead))
            if not ahead:
                self._last_moved[container] = tag

    def _mend_parts(self, element: Element, kind: str) -> Basis:
        tag_of, members = self.job.tree.tag_of, element.members
        if kind in ("caption", "Caption"):
            allowed = (members[0], members[-1]) if element.role == "Table" else (members[0],)
            captions = [member for member in members if member.role == "Caption"]
            kept = next((caption for caption in captions if caption in allowed), None)
            for caption in captions:
                if caption is not kept:
                    tag_of(caption).rename("P")
        elif kind in ("THead", "TFoot"):
            groups = [member for member in members if member.role == kind]
            for group in groups[1:] if kind == "THead" else groups[:-1]:
                tag_of(group).rename("TBody")
        elif rows := [member for member in members if member.role == "TR"]:
            self.wrappers |= dict.fromkeys(map(tag_of, rows), "TBody")
        else:
            tag_of([member for member in members if member.role in ("THead", "TFoot")][-1]).rename("TBody")
        return "certain"


def _nest(job: PdfRepair, rule: PdfRule, summary: str) -> None:
    for _ in range(_ROUNDS):
        if not (faults := job.faults(rule)):
            return
        current = _Round(job)
        for fault in faults:
            assert isinstance(fault.subject, Element)
            if basis := current.mend(fault, fault.subject):
                job.journal.changed(rule.rule.id, basis, summary, job.locate(fault.subject))
        wrap(job, current.wrappers)
        job.refresh()


def table_structure(job: PdfRepair) -> None:
    _nest(job, nesting.table_structure, "Nested the tags of tables as rows and cells.")


def list_structure(job: PdfRepair) -> None:
    _nest(job, nesting.list_structure, "Nested the tags of lists as items with a label and a body.")


def toc_structure(job: PdfRepair) -> None:
    _nest(job, nesting.toc_structure, "Nested the tags of the table of contents as entries.")


def list_numbering(job: PdfRepair) -> None:
    if not job.journal.wants("pdf.list-numbering") or not job.faults(lists.list_numbering):
        return
    structure = job.document.structure
    for listing in job.document.with_role("L"):
        markers = [marker_of(structure.text_of(item, 20)) for item in listing.members if item.role == "LI"]
        shown = [kind for kind in NUMBERINGS if all(marker and kind in marker.positions for marker in markers)]
        stated = listing.attribute("List", "/ListNumbering")
        if markers and shown and stated not in [f"/{kind}" for kind in (*shown, "Ordered")]:
            # A lone "c." is a letter, and a lone "i." a numeral.
            kind = min(shown, key=lambda kind: markers[0].positions[kind] if markers[0] else 0)
            job.tree.tag_of(listing).set_attribute("List", "/ListNumbering", Name(f"/{kind}"))
            job.journal.changed(
                "pdf.list-numbering", "certain", "Recorded the numbering style of lists.", job.locate(listing)
            )
