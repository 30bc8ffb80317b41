"""The tag tree's own rules: role maps, the root, notes, and text in the private use area."""

from collections import Counter
from collections.abc import Callable, Iterator

from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.objects import Node, as_name
from preflight.engines.pdf.roles import PDF_2_0, Role, resolve_role
from preflight.engines.pdf.rules.base import Fault, Subject, cite, condition, fix, has_role, rule
from preflight.engines.pdf.rules.common import PRIVATE_USE, bookmarks, form_fields

_READABLE_STRINGS = {"/Alt", "/ActualText", "/E", "/T", "/TU", "/Title", "/Contents", "/Subj", "/Name", "/Lang"}
_MAP_ROLE = fix(
    "Map each custom tag to one standard tag, and leave the standard tags unmapped.",
    "in the Tags panel choose Options > Edit Role Map.",
    "give each style a standard export tag (InDesign: Edit All Export Tags), or use the built-in styles.",
)
_REBUILD = fix(
    "Rebuild the tags.",
    "in the Tags panel, make a new tag in the right place, drag the content into it, and delete the old tag.",
    "export again with an up-to-date exporter, set to the PDF/UA part that you need.",
)
_NOTES = fix(
    "Identify each note, and tie it to its references.",
    "give the tag a unique ID in its Properties; Ref entries and attributes are under Edit Tag.",
    "insert notes with the footnote command, and export with the PDF/UA option.",
)


def _by_tag(document: Document, is_wrong: Callable[[Role], bool], message: str, identifier: str) -> Iterator[Fault]:
    """One fault for each tag name, since one entry in the role map mends all its uses."""
    uses: dict[str, list[Element]] = {}
    if not any(map(is_wrong, document.structure.mappings)):
        return
    for elements in document.structure.by_role.values():
        for element in elements:
            if is_wrong(element.mapping):
                uses.setdefault(element.mapping.tag, []).append(element)
    for tag, elements in uses.items():
        cites = condition(identifier) if identifier[0] == "0" else None
        yield Fault(
            message,
            elements[0],
            identifier,
            cites,
            occurrences=len(elements),
            name=tag,
            identity=tag,
            others=elements[1:],
        )


@rule(
    "role-map",
    "Tag has a missing or wrong role mapping",
    "major",
    cite("", "7.1", "8.2.4", "02-001 02-003 02-004"),
    _MAP_ROLE,
    needs_tags=True,
)
def role_map(document: Document) -> Iterator[Fault]:
    """Assistive technology knows only the standard tags, so the role map has to lead every other tag to one."""
    for message, identifier, is_wrong in _ROLE_FAULTS:
        yield from _by_tag(document, is_wrong, message, identifier)


_ROLE_FAULTS: tuple[tuple[str, str, Callable[[Role], bool]], ...] = (
    ("This custom tag is not mapped to a standard one.", "02-001", lambda r: not r.standard and not r.circular),
    ("The role map leads this tag in a circle.", "02-003", lambda r: r.circular),
    ("The role map gives this standard tag another meaning.", "02-004", lambda r: r.remaps_standard and not r.circular),
)


@rule(
    "role-map-unused",
    "Unused entry of the role map is wrong",
    "info",
    cite("", "7.1", "", "02-001 02-003 02-004"),
    _MAP_ROLE,
    needs_tags=True,
    assisted=True,
)
def role_map_unused(document: Document) -> Iterator[Fault]:
    """The Matterhorn Protocol covers every entry of the role map, though one that no tag uses harms no reader."""
    root = document.structure.root
    used = {element.mapping.tag for element in document.structure.elements}
    unused = [resolve_role(root, key[1:], root.store.empty) for key in root.node("/RoleMap").raw if key[1:] not in used]
    for message, identifier, is_wrong in _ROLE_FAULTS:
        if tags := [role.tag for role in unused if is_wrong(role)]:
            text = f"{message} No tag of the document has that name."
            yield Fault(text, None, identifier, condition(identifier), occurrences=len(tags), name=", ".join(tags))


@rule("namespace-map", "Tag maps back into its own namespace", "minor", cite(ua2="8.2.4"), _MAP_ROLE, needs_tags=True)
def namespace_map(document: Document) -> Iterator[Fault]:
    """A namespace's role map leads to another namespace."""
    message = "The role maps lead this tag back into its own namespace."
    yield from _by_tag(document, lambda role: role.stays_in_namespace, message, "namespace")


@rule("tag-parent", "Tag has no parent, or more than one", "minor", cite("", "7.1", "8.2.1"), _REBUILD, needs_tags=True)
def tag_parent(document: Document) -> Iterator[Fault]:
    """Each tag names its parent, and stands in the tree once."""
    if orphans := [element for element in document.structure.elements if "/P" not in element.node.raw]:
        yield Fault(
            "The tag has no P entry to name its parent.",
            orphans[0],
            occurrences=len(orphans),
            identity="",
            others=orphans[1:],
        )
    if repeated := document.structure.repeated:
        message = "The tag is in the tree more than once, so it may be read twice, or without end."
        yield Fault(
            message, repeated[0], "repeated", review=True, occurrences=len(repeated), identity="", others=repeated[1:]
        )


@rule(
    "document-root",
    "Tags are not inside one PDF 2.0 Document tag",
    "minor",
    cite(ua2="8.2.5.2"),
    _REBUILD,
    applies=lambda document: document.structure.root,
)
def document_root(document: Document) -> Iterator[Fault]:
    """The tree's only top tag is a Document in the PDF 2.0 namespace."""
    top = document.structure.top
    if [element.role for element in top] != ["Document"]:
        yield Fault("The top of the tag tree is not a single Document tag.")
    elif top[0].mapping.namespace != PDF_2_0:
        yield Fault("The Document tag is not in the PDF 2.0 namespace.", kind="namespace")


@rule(
    "note-id",
    "Note has no unique ID",
    "minor",
    cite("", "7.9", "", "19-003 19-004"),
    _NOTES,
    applies=has_role("Note"),
    needs_tags=True,
)
def note_id(document: Document) -> Iterator[Fault]:
    """An ID lets a reference lead to its footnote or endnote."""
    seen: Counter[str | None] = Counter()
    for note in document.with_role("Note"):
        seen[identifier := note.node.text("/ID")] += 1
        if not identifier:
            yield Fault("The note has no ID.", note, cites=condition("19-003"))
        elif seen[identifier] > 1:
            yield Fault("An earlier note has the same ID.", note, "duplicate", condition("19-004"))


@rule(
    "footnotes",
    "Note has the wrong tag, type or references",
    "minor",
    cite(ua2="8.2.5.14"),
    _NOTES,
    applies=has_role("Note", "FENote"),
    needs_tags=True,
)
def footnotes(document: Document) -> Iterator[Fault]:
    """In PDF/UA-2 a note and each of its citations name one another in Ref."""
    for note in document.with_role("Note"):
        yield Fault("The Note tag has been replaced by FENote.", note)
    cited_by: dict[str | int, set[str | int]] = {}
    for element in document.structure.elements:
        for target in element.node.nodes("/Ref") if "/Ref" in element.node.raw else ():
            cited_by.setdefault(target.key, set()).add(element.node.key)
    for note in document.with_role("FENote"):
        named, citing = {target.key for target in note.node.nodes("/Ref")}, cited_by.get(note.node.key, set())
        if citing - named:
            yield Fault("The note's Ref leaves out a tag that refers to it.", note, "unnamed")
        if named - citing:
            yield Fault("The note's Ref names a tag that does not refer to it.", note, "one-way")
        if as_name(note.attribute("FENote", "/NoteType")) not in (None, "Footnote", "Endnote", "None"):
            yield Fault("The NoteType is not Footnote, Endnote or None.", note, "type")


@rule(
    "toc-targets",
    "Table of contents entry does not name its target",
    "minor",
    cite(ua2="8.2.5.8"),
    _REBUILD,
    applies=has_role("TOCI"),
    needs_tags=True,
)
def toc_targets(document: Document) -> Iterator[Fault]:
    """Each TOCI, or a tag in it, has a Ref to what it lists."""
    referring: set[Element | None] = set()
    for element in reversed(document.structure.elements):
        if element in referring or "/Ref" in element.node:
            referring |= {element, element.parent}
    for item in document.with_role("TOCI"):
        if item not in referring:
            yield Fault("The entry has no Ref to its target.", item)


@rule(
    "private-use-strings",
    "Alt text or other string holds a private use character",
    "minor",
    cite(ua2="8.4.3 8.6"),
    fix(
        "Write the text with ordinary Unicode characters.",
        "retype the alt text, bookmark or description.",
        "replace symbols from icon fonts with words, and export again.",
    ),
)
def private_use_strings(document: Document) -> Iterator[Fault]:
    """A private use character has a meaning only in one font, so it cannot be spoken."""
    places: list[tuple[Node, Subject]] = [(element.node, element) for element in document.structure.elements]
    places += [(properties, page) for page in document.pages for _, properties, _ in page.properties]
    places += [(annotation.node, annotation) for annotation in document.annotations()]
    layers = document.catalog.node("/OCProperties")
    others = (document.catalog, *bookmarks(document), *form_fields(document), *layers.nodes("/OCGs"))
    for node, subject in places + [(node, None) for node in others]:
        for key in node.raw:
            if key in _READABLE_STRINGS and PRIVATE_USE.search(node.text(key) or ""):
                clause = "8.4.3" if key in ("/Alt", "/ActualText") else "8.6"
                yield Fault(f"The {key[1:]} entry holds a private use character.", subject, key, {"pdfua2": clause})
