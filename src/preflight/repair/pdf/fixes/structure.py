"""The tag tree's bookkeeping: parents, role maps and note ids."""

import re
from collections import defaultdict
from itertools import count
from typing import Any

from pikepdf import Array, Dictionary, Name, Stream, String

from preflight.engines.pdf.model import Document, Element, Piece
from preflight.engines.pdf.roles import PDF_1_7, is_standard, resolve_role
from preflight.engines.pdf.rules import content, structure
from preflight.repair.contract import Basis
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.tree import Content, Tag, Target

# By a tag's name in lower case, without spaces. Most are PDF 2.0's types, and the names that Office exports.
_KNOWN_NAMES = {
    name: role
    for role, names in {
        "P": "p paragraph normal bodytext title subtitle",
        "Span": "span em strong sub emphasis stylespan paragraphspan hyphenspan",
        "Sect": "sect section aside textbox slide header footer",
        "Part": "part documentfragment worksheet",
        "Note": "note fenote footnote endnote",
        "Figure": "figure image chart diagram inlineshape",
        "NonStruct": "nonstruct artifact",
        **{f"H{level}": f"h{level} heading{level}" for level in range(1, 7)},
        **{role: role.lower() for role in ("L", "LI", "Lbl", "LBody", "Table", "TR", "TH", "TD", "Link", "Caption")},
    }.items()
    for name in names.split()
}
_TEXT_HOLDERS = frozenset({"P", "Span", "Link", "Lbl", "Reference", "Caption", "H", "H1", "H2", "H3", "H4", "H5", "H6"})


def own_objects(job: PdfRepair) -> None:
    """Only an object of its own can be tagged or edited by reference. This is no change that anyone would notice."""
    if job.has_tags:
        document = job.document
        nodes = [*(a.node for a in document.annotations()), *(font.node for font in document.fonts.values())]
        if all(node.reference for node in nodes):
            return
    for holder in [each for each in job.pdf.objects if isinstance(each, Dictionary | Stream)]:
        resources = holder.get("/Resources")
        _make_members_indirect(job, resources.get("/Font") if isinstance(resources, Dictionary) else None)
        _make_members_indirect(job, holder.get("/Annots"))
    job.pages_changed()


def _make_members_indirect(job: PdfRepair, holder: Any) -> None:
    keys = holder.keys() if isinstance(holder, Dictionary) else range(len(holder)) if isinstance(holder, Array) else ()
    for key in keys:
        if isinstance(holder[key], Dictionary) and not holder[key].is_indirect:
            holder[key] = job.pdf.make_indirect(holder[key])


def _rewrite_tags(job: PdfRepair) -> None:
    _keep_one_way_links(job)
    for tag in (job.tree.root, *job.tree.root.descendants()):
        if isinstance(tag, Tag):
            job.tree.touch(tag)
    job.pages_changed()


def tag_parents(job: PdfRepair) -> None:
    """Gives each tag one place in the tree, and the name of its parent."""
    if not job.has_tags:
        return
    elements = job.document.structure.elements
    faults = job.faults(structure.tag_parent)
    if not faults and all(element.node.reference for element in elements):
        return
    _rewrite_tags(job)
    if faults:
        total = sum(fault.occurrences for fault in faults)
        job.journal.changed("pdf.tag-parent", "certain", "Gave each tag one parent.", count=total)


def shared_content(job: PdfRepair) -> None:
    """The content stays in the tag that the parent tree names for it, or else in the first."""
    if not job.has_tags or not content.shared_pieces(job.document):
        return
    if not all(element.node.reference for element in job.document.structure.elements):
        _rewrite_tags(job)
        job.refresh()
    shared = content.shared_pieces(job.document)
    document, parents = job.document, _parents_by_owner(job.document)
    owners = {piece: owner for (owner, _), piece in document.structure.claims.items()}
    holders: dict[Piece, list[Tag]] = {}
    for first, later in shared:
        holders.setdefault(first, [job.tree.tag_of(first.element)]).append(job.tree.tag_of(later.element))
    _keep_one_way_links(job)
    for piece, tags in holders.items():
        named = parents.get(owners[piece] or "", [])[piece.mcid : piece.mcid + 1]
        keeper = next((tag for tag in tags if [tag.reference] == named), tags[0])
        for tag in dict.fromkeys(tags):
            places = [
                index
                for index, kid in enumerate(tag.kids)
                if isinstance(kid, Content) and (kid.stream or kid.page, kid.mcid) == (owners[piece], piece.mcid)
            ]
            gone = places[tag is keeper :]
            tag.replace_kids([kid for index, kid in enumerate(tag.kids) if index not in gone])
        summary = "Took content that two tags held out of one of them."
        job.journal.changed("pdf.shared-content", "certain", summary, job.locate(piece.runs or piece.graphics))
    job.pages_changed()


def _parents_by_owner(document: Document) -> dict[str, list[Any]]:
    store, found = document.catalog.store, {}
    for node in (*(page.node for page in document.pages), *(use.node for use in document.forms.values())):
        parents = store.resolve(document.structure.parent_tree.get(node.integer("/StructParents", -1)))
        if node.reference and type(parents) is list:
            found[node.reference] = parents
    return found


def _strays(document: Document) -> dict[tuple[str, int], str]:
    """By tag and id, the page or stream of content that the parent tree alone ties to its tag."""
    claims = document.structure.claims
    return {
        (parent, mcid): owner
        for owner, parents in _parents_by_owner(document).items()
        for mcid, parent in enumerate(parents)
        if type(parent) is str and (owner, mcid) not in claims
    }


def _keep_one_way_links(job: PdfRepair) -> bool:
    """The parent tree is rebuilt from the tags, so what only the old one knows goes into the tags first."""
    document, moved = job.document, False
    pages = {page.node.reference for page in document.pages}
    parents = _parents_by_owner(document)
    for (parent, mcid), owner in _strays(document).items():
        if parent not in document.structure.by_reference:
            continue
        tag = job.tree.by_reference[parent]
        for index, kid in enumerate(tag.kids):
            if not isinstance(kid, Content) or kid.mcid != mcid:
                continue
            if parents.get(kid.stream or kid.page or "", [])[mcid : mcid + 1] != [parent]:
                tag.kids[index] = (
                    Content(owner, mcid)
                    if owner in pages
                    else Content(document.forms[owner].page.node.reference, mcid, owner)
                )
                job.tree.touch(tag)
                moved = True
                break
    for annotation in document.annotations():
        reference, element = annotation.node.reference or "", annotation.element
        if element and element.node.reference and reference not in document.structure.object_claims:
            job.tree.tag_of(element).add(Target(annotation.page.node.reference, reference))
            moved = True
    return moved


def parent_tree(job: PdfRepair) -> None:
    if not job.has_tags or not job.document.tagged:
        return
    document = job.document
    faults = job.faults(content.parent_tree)
    unregistered = [a for a in document.annotations() if a.element and not a.registered]
    # Pictures whose tag is lost must come loose now, while the tagger can still give them one.
    marks = (graphic.mark for page in document.pages for graphic in page.graphics)
    has_orphans = any(mark.registered and not mark.piece and not mark.artifact for mark in marks)
    if _keep_one_way_links(job) or faults or unregistered or has_orphans:
        job.tree.touch(job.tree.root)
        job.pages_changed()
        place = job.locate(faults[0].subject if faults else next(iter(unregistered), None))
        job.journal.changed("pdf.parent-tree", "certain", "Reconnected tags with their content.", place)


def _likely_role(name: str, elements: list[Element]) -> tuple[str, Basis]:
    if is_standard(name, PDF_1_7):
        return name, "certain"
    if known := _KNOWN_NAMES.get(re.sub(r"[\s_-]", "", name).lower()):
        return known, "certain" if known.lower() == name.lower() else "inferred"
    if all(element.parent and element.parent.role in _TEXT_HOLDERS for element in elements):
        return "Span", "inferred"
    return "P" if any(element.has_content for element in elements) else "Div", "inferred"


def role_map(job: PdfRepair) -> None:
    if not job.has_tags or not (job.faults(structure.role_map) or job.faults(structure.role_map_unused)):
        return
    document = job.document
    root, uses = document.structure.root, defaultdict(list)
    for element in document.structure.elements:
        if "/NS" not in element.node.raw:
            uses[element.mapping.tag].append(element)
    entries = job.tree.root.entries
    mapping = Dictionary(dict(entries.RoleMap.items())) if root.node("/RoleMap") else Dictionary()
    for name in sorted({*uses, *(key[1:] for key in root.node("/RoleMap").raw if key[0] == "/")} - {""}):
        role, key = resolve_role(root, name, root.store.empty), f"/{name}"
        place = job.locate(uses[name][0]) if uses[name] else None
        if is_standard(name, PDF_1_7) or not uses[name]:
            if key in mapping and (role.circular or role.remaps_standard or not role.standard):
                del mapping[key]
                rule_id = "pdf.role-map" if uses[name] else "pdf.role-map-unused"
                job.journal.changed(rule_id, "certain", "Removed wrong entries from the role map.", place)
                job.tree.root.set("/RoleMap", mapping)
        elif not role.standard or role.circular:
            standard, basis = _likely_role(role.standard or name, uses[name])
            if not job.allows(basis):
                continue
            mapping[key] = Name(f"/{standard}")
            job.journal.changed("pdf.role-map", basis, f"Mapped the tag “{name}” to {standard}.", place)
            job.tree.root.set("/RoleMap", mapping)


def note_ids(job: PdfRepair) -> None:
    if not (faults := job.faults(structure.note_id)):
        return
    tree, elements = job.tree, job.document.structure.elements
    taken = {element.node.text("/ID") for element in elements}
    unused = (name for number in count(1) if (name := f"note-{number}") not in taken)
    for fault in faults:
        assert isinstance(fault.subject, Element)
        tree.tag_of(fault.subject).set("/ID", next(unused))
    # Viewers look an id up in this tree, whose names have to be in order.
    named: dict[bytes, Any] = {}
    for element in elements:
        if ("/ID" in element.node.raw or element.role == "Note") and isinstance(
            identifier := (entries := tree.tag_of(element).entries).get("/ID"), String
        ):
            named.setdefault(bytes(identifier), entries)
    pairs = Array(each for name in sorted(named) for each in (String(name), named[name]))
    tree.root.set("/IDTree", job.pdf.make_indirect(Dictionary(Names=pairs)))
    place = job.locate(faults[0].subject)
    job.journal.changed("pdf.note-id", "certain", "Gave each note an id of its own.", place, len(faults))
