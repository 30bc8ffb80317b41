"""Parts of a document that rules on several subjects look at."""

import re

from preflight.engines.pdf.model import Annotation, Document, Element, view
from preflight.engines.pdf.objects import Node, as_text, walk

PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010fffd]")


@view
def bookmarks(document: Document) -> list[Node]:
    return list(walk([document.catalog.node("/Outlines").node("/First")], "/First", "/Next"))


@view
def form_fields(document: Document) -> list[Node]:
    """Without the nameless widgets that only show a field."""
    return [node for node in walk(document.catalog.node("/AcroForm").nodes("/Fields"), "/Kids") if "/T" in node]


@view
def actions(document: Document) -> list[tuple[Node, Annotation | None]]:
    """Every action, with the annotation that starts it."""
    catalog = document.catalog
    holders: list[tuple[Node, Annotation | None]] = [(a.node, a) for a in document.annotations()]
    holders += [(node, None) for node in (catalog, *bookmarks(document), *(page.node for page in document.pages))]
    return [
        (action, annotation)
        for holder, annotation in holders
        for action in walk([holder.node("/A"), holder.node("/OpenAction"), *holder.node("/AA").children()], "/Next")
    ]


def is_artifact(element: Element | None) -> bool:
    """Whether it is, or lies in, PDF 2.0's Artifact tag."""
    while element and element.role != "Artifact":
        element = element.parent
    return element is not None


def text_or_stream(node: Node, key: str) -> str | None:
    if (stream := node.node(key)).is_stream:
        return as_text("b:" + stream.data_if_readable().hex())
    return node.text(key)


def same_words(rich: str, plain: str) -> bool:
    """Whether rich text, which is XHTML, says what the plain text does."""
    from preflight.engines.pdf.metadata import parse_xml

    root = parse_xml(re.sub(r"^\s*<\?xml[^>]*>", "", rich).encode(errors="replace"))
    words = rich if root is None else "".join(map(str, root.itertext()))
    return "".join(words.split()) == "".join(plain.split())
