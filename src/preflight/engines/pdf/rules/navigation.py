"""Finding the way: link texts and bookmarks."""

from collections.abc import Iterator

from preflight.engines.common.wording import is_vague_link
from preflight.engines.pdf.model import Annotation, Document, Element
from preflight.engines.pdf.rules.annotations import shown
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_annotation, rule
from preflight.engines.pdf.rules.common import bookmarks
from preflight.standards.rules import Parameter


@rule(
    "link-text",
    "Link text does not say where the link leads",
    "minor",
    cite("2.4.4 2.4.9"),
    fix(
        "Make the link's words name its target.",
        "in the Tags panel, open the Link tag's Properties and fill in Alternate Text.",
        'reword the link ("the 2027 budget", not "click here"), and export again.',
    ),
    applies=has_annotation("Link"),
    assisted=True,
)
def link_text(document: Document) -> Iterator[Fault]:
    """Screen reader users list a document's links, and hear each without the sentence around it."""
    structure, seen = document.structure, set()
    for link in shown(document, "Link"):
        tag = link.element if link.element and link.element.role == "Link" else None
        if tag in seen:
            continue
        if tag:
            seen.add(tag)
        text = (tag and (tag.alt or tag.actual_text or structure.text_of(tag))) or link.covered_text
        if is_vague_link(text):
            yield Fault("The link's text does not say where it leads.", link)
        elif tag and not text and not link.contents and not _has_alternative(link, tag):
            yield Fault("The link has no text, alt text or description.", link, severity="major")


def _has_alternative(link: Annotation, tag: Element) -> bool:
    """In or around its tag, or on a figure that it lies over."""
    described = (g for g in link.page.graphics if g.mark.piece and g.mark.piece.element.replaced)
    return (
        tag.replaced or any(inner.replaced for inner in tag.descendants()) or any(link.covers(g.box) for g in described)
    )


@rule(
    "bookmarks",
    "Long document has no bookmarks",
    "minor",
    cite("2.4.5"),
    fix(
        "Add bookmarks for the headings.",
        "in the Bookmarks panel choose Options > New Bookmarks From Structure, and pick the heading tags.",
        'export with "Create bookmarks using headings" (LibreOffice: "Export outlines").',
    ),
    assisted=True,
    parameters=(Parameter("min_pages", "integer", 21, "Documents with this many pages need bookmarks.", 2, 10_000),),
)
def has_bookmarks(document: Document, min_pages: int) -> Iterator[Fault]:
    """Bookmarks let a keyboard or magnifier user go straight to a section."""
    if len(document.pages) >= min_pages and not bookmarks(document):
        yield Fault(f"The document has {len(document.pages)} pages and no bookmarks.")
