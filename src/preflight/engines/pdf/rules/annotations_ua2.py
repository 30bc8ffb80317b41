"""Annotations under PDF/UA-2, which lets any of them be an artifact and has a clause for each type."""

from collections.abc import Iterator

from preflight.engines.pdf.model import (
    INVISIBLE_FLAG,
    NO_VIEW_FLAG,
    TOGGLE_NO_VIEW_FLAG,
    Annotation,
    Document,
    Element,
    view,
)
from preflight.engines.pdf.objects import Node, as_name, as_text
from preflight.engines.pdf.rules.annotations import DESCRIBE, REMOVE, TAG_ANNOTATION
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_annotation, rule
from preflight.engines.pdf.rules.common import actions, bookmarks, is_artifact, same_words, text_or_stream

_MARKUP = frozenset(
    {"Text", "FreeText", "Line", "Square", "Circle", "Polygon", "PolyLine", "Highlight", "Underline", "Squiggly"}
    | {"StrikeOut", "Caret", "Stamp", "Ink", "FileAttachment", "Sound", "Redact", "Projection"}
)
_FORBIDDEN = {"Sound": "8.9.2.4.11", "Movie": "8.9.2.4.11", "TrapNet": "8.9.2.4.15"}
_NEED_CONTENTS = {
    "Stamp": "8.9.2.4.7",
    "Ink": "8.9.2.4.8",
    "Screen": "8.9.2.4.12",
    "3D": "8.9.2.4.19",
    "RichMedia": "8.9.2.4.19",
}


def real_content(document: Document, *subtypes: str) -> list[Annotation]:
    return [a for a in document.annotations(*subtypes) if a.registered and not is_artifact(a.element)]


def _fault(message: str, annotation: Annotation, clause: str) -> Fault:
    return Fault(message, annotation, clause, {"pdfua2": clause})


@rule(
    "ua2-annotation-tag",
    "Annotation is in the wrong tag",
    "minor",
    cite(ua2="8.2.5.20 8.9.2.3 8.9.2.4.16 8.10.1"),
    TAG_ANNOTATION,
    applies=has_annotation(),
)
def annotation_tag(document: Document) -> Iterator[Fault]:
    """A tagged link stands in Link or Reference, a field in Form, and a comment or watermark in Annot."""
    for annotation in real_content(document):
        subtype, role = annotation.subtype, annotation.role
        if subtype == "Link" and role not in ("Link", "Reference"):
            yield _fault("The link is not in a Link or Reference tag.", annotation, "8.2.5.20")
        elif subtype == "Widget" and role != "Form" and annotation.node.holder_of("/FT"):
            yield _fault("The field is not in a Form tag.", annotation, "8.10.1")
        elif role != "Annot" and (subtype in _MARKUP or subtype == "Watermark"):
            clause = "8.9.2.3" if subtype in _MARKUP else "8.9.2.4.16"
            yield _fault("The annotation is not in an Annot tag.", annotation, clause)


@rule(
    "ua2-annotation-artifact",
    "Annotation is obsolete, or should be an artifact",
    "minor",
    cite(ua2="8.9.2.2 8.9.2.4.9 8.9.2.4.11 8.9.2.4.13 8.9.2.4.14 8.9.2.4.15"),
    REMOVE,
    applies=has_annotation(),
)
def annotation_artifact(document: Document) -> Iterator[Fault]:
    """What a sighted reader never sees is an artifact. Sound, Movie and TrapNet annotations are forbidden."""
    for annotation in document.annotations(*_FORBIDDEN):
        yield _fault(f"{annotation.subtype} annotations are not allowed.", annotation, _FORBIDDEN[annotation.subtype])
    for popup in document.annotations("Popup"):
        if popup.element:
            yield _fault("The pop-up is in the tag tree.", popup, "8.9.2.4.9")
    for annotation in real_content(document):
        flags, (left, top, right, bottom) = annotation.flags, annotation.box
        if flags & INVISIBLE_FLAG or (flags & NO_VIEW_FLAG and not flags & TOGGLE_NO_VIEW_FLAG):
            yield _fault("The annotation is never shown, but is tagged as content.", annotation, "8.9.2.2")
        if annotation.subtype == "Widget" and left == right and top == bottom:
            yield _fault("The field has no size, but is tagged as content.", annotation, "8.9.2.4.13")
        if annotation.subtype == "PrinterMark":
            yield _fault("The printer's mark is tagged as content.", annotation, "8.9.2.4.14")


@rule(
    "ua2-annotation-description",
    "Annotation's description is missing or inconsistent",
    "minor",
    cite(ua2="8.9.2.3 8.9.2.4.7 8.9.2.4.8 8.9.2.4.12 8.9.2.4.19 8.9.4.2"),
    DESCRIBE,
    applies=has_annotation(),
)
def annotation_description(document: Document) -> Iterator[Fault]:
    """Drawings, stamps and media have Contents, and Contents agrees with the rich text and the tag's Alt."""
    for annotation in document.annotations():
        subtype, contents = annotation.subtype, annotation.contents
        if contents is None:
            if subtype in _NEED_CONTENTS and not (subtype == "Stamp" and "/Name" in annotation.node):
                yield _fault(f"The {subtype} annotation has no Contents.", annotation, _NEED_CONTENTS[subtype])
            continue
        rich = text_or_stream(annotation.node, "/RC") if subtype in _MARKUP else None
        if rich is not None and not same_words(rich, contents):
            yield _fault("The annotation's rich text and its Contents differ.", annotation, "8.9.2.3")
        if annotation.element and annotation.element.alt not in (None, contents):
            yield _fault("The annotation's Contents and its tag's Alt differ.", annotation, "8.9.4.2")


@view
def _named_destinations(document: Document) -> dict[str | None, object]:
    catalog = document.catalog
    named = {as_text(name): value for name, value in catalog.node("/Names").node("/Dests").tree_entries("/Names")}
    return {as_name(name): value for name, value in catalog.node("/Dests").raw.items()} | named


def destination(document: Document, holder: Node, key: str) -> list[object]:
    """The explicit destination, through its name if it has one. A structure destination wins."""
    store, value = holder.store, holder.get("/SD") or holder.get(key)
    if type(value) is str:
        value = store.resolve(_named_destinations(document).get(as_text(value) or as_name(value)))
    if type(value) is dict:
        value = store.resolve(value.get("/SD") or value.get("/D"))
    return value if type(value) is list else []


def _target(document: Document, link: Node) -> str:
    action = link.node("/A")
    if not action or action.name("/S") == "GoTo":
        return str(destination(document, action or link, "/D" if action else "/Dest"))
    return str([action.get(key) for key in ("/S", "/URI", "/F", "/D", "/N", "/JS")])


@rule(
    "ua2-link-target",
    "Link tag has several targets",
    "minor",
    cite(ua2="8.2.5.20"),
    TAG_ANNOTATION,
    applies=has_annotation("Link"),
)
def link_target(document: Document) -> Iterator[Fault]:
    """Links that lead to different places stand in different tags."""
    targets: dict[Element | None, str] = {}
    for link in real_content(document, "Link"):
        target = _target(document, link.node)
        if link.role in ("Link", "Reference") and targets.setdefault(link.element, target) != target:
            yield Fault("The link shares its tag with a link that leads elsewhere.", link)


@rule(
    "structure-destinations",
    "Link or bookmark does not lead to a tag",
    "minor",
    cite(ua2="8.8"),
    fix(
        "Point internal links and bookmarks at a tag, not at a spot on a page.",
        "Acrobat cannot write structure destinations; export the document again.",
        "export with an exporter that supports PDF/UA-2.",
    ),
)
def structure_destinations(document: Document) -> Iterator[Fault]:
    """A structure destination moves a screen reader to the target, not just the view."""
    holders: list[tuple[Node, str, Annotation | None]] = [(a.node, "/Dest", a) for a in document.annotations("Link")]
    holders += [(bookmark, "/Dest", None) for bookmark in bookmarks(document)]
    holders += [(action, "/D", link) for action, link in actions(document) if action.name("/S") == "GoTo"]
    if not document.catalog.node("/OpenAction"):
        holders.append((document.catalog, "/OpenAction", None))
    others = 0
    for holder, key, link in holders:
        if key not in holder:
            continue
        first = next(iter(destination(document, holder, key)), None)
        if "/S" in holder.store.node(first) or as_text(first) is not None:
            continue
        if link:
            yield Fault("The link leads to a place on a page, not to a tag.", link)
        else:
            others += 1
    if others:
        yield Fault("Bookmarks or actions lead to places on pages, not to tags.", occurrences=others)
