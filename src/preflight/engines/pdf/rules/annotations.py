"""Annotations under PDF/UA-1: that they are tagged, described and reachable by keyboard."""

from collections.abc import Iterator

from preflight.engines.pdf.model import Annotation, Document, view
from preflight.engines.pdf.objects import Node, as_text, walk
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, has_annotation, rule
from preflight.engines.pdf.rules.common import actions

TAG_ANNOTATION = fix(
    "Put the annotation in the right tag, at its place in the reading order.",
    'in the Tags panel choose Options > Find > "Unmarked Annotations" (or Links), then Tag Element.',
    "add links, comments and fields in the source, and export with tags.",
)
DESCRIBE = fix(
    "Say what the annotation is for.",
    "in the Tags panel open the annotation's tag, and under Properties > Edit Tag add a Contents string to its object.",
    "give the link or object a ScreenTip or description, and export with the PDF/UA option.",
)
SET_TAB_ORDER = fix(
    "Make the Tab key follow the tags.",
    'select all pages in the Pages panel, and under Page Properties > Tab Order choose "Use Document Structure".',
    "export with the PDF/UA or accessibility option.",
)
REMOVE = fix(
    "Remove the annotation, or take it out of the tags.",
    "find it in the Content panel, and delete it or its tag.",
    "export without printer's marks, trapping or legacy media.",
)


def shown(document: Document, *subtypes: str) -> list[Annotation]:
    """A pop-up only shows the text of its parent."""
    return [a for a in document.annotations(*subtypes) if a.shown and a.subtype != "Popup"]


def tag_faults(annotations: list[Annotation], role: str, noun: str, *, tagged: bool) -> Iterator[Fault]:
    """Only an annotation with no tag at all is out of a screen reader's reach. In an untagged document, the
    blocker already says that."""
    for annotation in annotations:
        if annotation.role == role:
            continue
        if annotation.element is None:
            is_barrier = tagged and not annotation.on_hidden_layer
            yield Fault(f"The {noun} has no {role} tag.", annotation, cites=None if is_barrier else {"wcag": ""})
            continue
        if annotation.registered:
            message = f"The {noun} is in {annotation.element.role or 'a custom tag'}, not in a {role} tag."
        else:
            message = f"The {noun}'s StructParent does not lead to its tag."
        yield Fault(message, annotation, cites={"wcag": ""}, severity="minor")


@rule(
    "link-tag",
    "Link is not in a Link tag",
    "major",
    cite("1.3.1", "7.18.5", "", "28-011"),
    TAG_ANNOTATION,
    applies=has_annotation("Link"),
)
def link_tag(document: Document) -> Iterator[Fault]:
    """A Link tag joins a link to its text, and gives it a place in the reading order."""
    yield from tag_faults(shown(document, "Link"), "Link", "link", tagged=document.tagged)


@rule(
    "annotation-tag",
    "Annotation is not in an Annot tag",
    "major",
    cite("1.3.1", "7.18.1", "", "28-002 28-006"),
    TAG_ANNOTATION,
    applies=has_annotation(),
)
def annotation_tag(document: Document) -> Iterator[Fault]:
    """Every annotation but a link, a field or a printer's mark stands in an Annot tag."""
    others = [a for a in shown(document) if a.subtype not in ("Link", "Widget", "PrinterMark")]
    yield from tag_faults(others, "Annot", "annotation", tagged=document.tagged)


def _has_alt(annotation: Annotation) -> bool:
    return bool(annotation.element and annotation.registered and annotation.element.alt)


@rule(
    "annotation-description",
    "Annotation has no description",
    "minor",
    cite("", "7.18.1", "", "28-004 28-006"),
    DESCRIBE,
    applies=has_annotation(),
)
def annotation_description(document: Document) -> Iterator[Fault]:
    """An annotation has a Contents entry, or its tag has alternative text."""
    for annotation in shown(document):
        if annotation.subtype not in ("Widget", "Link") and not annotation.contents and not _has_alt(annotation):
            yield Fault("The annotation has no Contents, and its tag has no alt text.", annotation)


@rule(
    "link-description",
    "Link has no description",
    "minor",
    cite("", "7.18.5 7.18.1", "", "28-012 28-004"),
    DESCRIBE,
    applies=has_annotation("Link"),
)
def link_description(document: Document) -> Iterator[Fault]:
    """PDF/UA-1 wants a Contents entry on every link, even one whose text is clear."""
    for link in shown(document, "Link"):
        if not link.contents:
            cites = {"pdfua1": "7.18.5", "matterhorn": "28-012"} if _has_alt(link) else None
            yield Fault("The link has no description in its Contents entry.", link, cites=cites)


@rule(
    "tab-order",
    "Page does not tab in the order of its tags",
    "minor",
    cite("", "7.18.3", "8.9.3.3", "28-008 28-009"),
    SET_TAB_ORDER,
    applies=has_annotation(),
)
def tab_order(document: Document) -> Iterator[Fault]:
    """The page's Tabs entry is S. PDF/UA-2 also allows A and W."""
    for page in document.pages:
        if page.annotations and (order := page.node.name("/Tabs")) != "S":
            cites = condition("28-009" if order else "28-008") | ({"pdfua2": ""} if order in ("A", "W") else {})
            state = "does not follow the tags" if order else "is not set"
            yield Fault(f"The page has annotations, and its tab order {state}.", page, cites=cites)


@rule(
    "print-annotations",
    "Page has a trap network or a tagged printer's mark",
    "minor",
    cite("", "7.18.2 7.18.8", "", "28-007 28-017 28-018"),
    REMOVE,
    applies=has_annotation("TrapNet", "PrinterMark"),
)
def print_annotations(document: Document) -> Iterator[Fault]:
    """TrapNet annotations are forbidden, and printer's marks are artifacts."""
    for annotation in shown(document, "TrapNet"):
        yield Fault(
            "The page has a TrapNet annotation.", annotation, cites={"pdfua1": "7.18.2", "matterhorn": "28-007"}
        )
    for mark in shown(document, "PrinterMark"):
        drawn = mark.appearance
        if mark.element:
            yield Fault("The printer's mark is tagged.", mark, cites={"pdfua1": "7.18.8", "matterhorn": "28-017"})
        elif drawn and not all([run.mark.artifact for run in drawn.runs] + [g.mark.artifact for g in drawn.graphics]):
            message = "The appearance of the printer's mark is not marked as an artifact."
            yield Fault(message, mark, "appearance", {"pdfua1": "7.18.8", "matterhorn": "28-018"}, review=True)


@view
def media_clips(document: Document) -> list[tuple[Node, Annotation | None]]:
    return [
        (clip, annotation)
        for action, annotation in actions(document)
        if "/R" in action.raw
        for rendition in walk([action.node("/R")], "/R")
        for clip in walk([rendition.node("/C")], "/D")
        if clip.name("/S") == "MCD"
    ]


@rule(
    "media-clip",
    "Media clip has no type or description",
    "major",
    cite("", "7.18.6.2", "", "28-014 28-015"),
    fix(
        "Give the clip a content type and a description.",
        "open the clip's Properties, edit its rendition, and fill in the content type and the alternate text.",
        "describe the audio or video, and export again.",
    ),
    applies=media_clips,
)
def media_clip(document: Document) -> Iterator[Fault]:
    """A media clip's data dictionary has CT, and Alt as pairs of language and text."""
    for clip, annotation in media_clips(document):
        if "/CT" not in clip:
            yield Fault("The media clip has no content type (CT).", annotation, "type", condition("28-014"))
        texts = [as_text(entry) for entry in clip.values("/Alt")]
        if not texts or len(texts) % 2 or None in texts or not all(texts[1::2]):
            yield Fault("The media clip has no usable description (Alt).", annotation, "alt", condition("28-015"))
