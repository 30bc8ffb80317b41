"""The document as a whole: its title, margins and locks, and what cannot be read in it."""

import re
from collections.abc import Iterator

from preflight.engines.common.wording import collapse
from preflight.engines.docx.model import Document, Paragraph, Story
from preflight.engines.docx.rules.base import Fault, adopt, repair, rule, typed_runs
from preflight.engines.ooxml.rules import document as shared
from preflight.engines.ooxml.rules.base import WORD, Settings, always
from preflight.engines.ooxml.rules.graphics import unopened_files
from preflight.engines.ooxml.sight import OMITTED

_SET_TITLE = repair(
    "Give the document a title that says what it is.",
    "Choose File > Info and fill in Title. On a Mac, choose File > Properties > Summary.",
    "Choose File > Properties > Description and fill in Title.",
    "The download may have no title: set it afterwards in Word or LibreOffice.",
)
# Each look-up reads the whole body, so their number is bounded.
_SEARCHES_BEFORE_INDEXING = 50


title, title_placeholder = adopt(shared.title, _SET_TITLE), adopt(shared.title_placeholder, _SET_TITLE)
inferred_changes = adopt(shared.inferred_changes, repair(*shared.CONFIRM))


def _margins(document: Document) -> list[Story]:
    return [story for story in document.stories if story.kind in ("header", "footer") and story.shown]


def _absent_from_body(document: Document, words: set[str]) -> set[str]:
    body = " ".join([document.title, *[p.text for p in document.written if p.story.kind == "body"]])
    opening = body[:20_000].lower()
    missing = {word for word in words if word not in opening}
    body = body.lower() if missing else ""
    if len(missing) > _SEARCHES_BEFORE_INDEXING:
        return missing - set(WORD.findall(body))
    return {word for word in missing if word not in body}


@rule(
    "header-footer-only",
    "Information may be only in a header or footer",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Repeat what readers need near the start of the body.",
        "Open it with Insert > Header > Edit Header, and copy dates, contacts and status notes into the body.",
        "Click in the header or footer, and copy dates, contacts and status notes into the body.",
    ),
    applies=_margins,
)
def header_footer_only(document: Document, settings: Settings) -> Iterator[Fault]:
    """Screen readers do not read headers and footers unasked. Page numbers and other fields are left out."""
    margins = set(_margins(document))
    lines: dict[str, tuple[Paragraph, set[str]]] = {}
    for paragraph in document.written:
        if paragraph.story in margins:
            kept = range(len(paragraph.runs)) if paragraph.fields in ((), ("HYPERLINK",)) else typed_runs(paragraph)
            text = collapse("".join(paragraph.runs[index][0] for index in kept))
            lines.setdefault(text, (paragraph, set(WORD.findall(text.lower())) - shared.PAGE_WORDS))
    absent = _absent_from_body(document, set().union(*(words for _, words in lines.values())))
    for text, (paragraph, words) in lines.items():
        if words & absent:
            message = (
                f"The {paragraph.story.kind} says something that the body does not. Check whether readers need it."
            )
            yield Fault(message, text, paragraph)


@rule(
    "watermark",
    "Watermark's message may be missing from the text",
    "minor",
    "assisted",
    "1.3.1",
    repair(
        "Say the same near the start of the body.",
        "Type its words under the title. Design > Watermark > Remove Watermark removes it.",
        "Type its words under the title. Format > Watermark removes it.",
        "Type its words under the title. Insert > Page elements > Watermark removes it.",
    ),
    applies=lambda document: any(graphic.watermark for graphic in document.graphics),
)
def watermark(document: Document, settings: Settings) -> Iterator[Fault]:
    """Screen readers do not announce a watermark. A picture watermark falls under docx.image-alt."""
    marks = {
        collapse(graphic.word_art or graphic.text): graphic
        for graphic in reversed(document.graphics)
        if graphic.watermark and graphic.paragraph.story.shown
    }
    words = {text: set(re.findall(r"\w+", text.lower())) for text in marks}
    absent = _absent_from_body(document, set().union(*words.values()))
    for text, graphic in marks.items():
        if words[text] & absent:
            yield Fault(
                "The watermark's words are not in the body.",
                text,
                graphic.paragraph,
                excerpt=OMITTED if graphic.conceals else text,
            )


@rule(
    "editing-restricted",
    "Editing is restricted",
    "info",
    "automated",
    None,
    repair(
        "Publish a copy without the restriction.",
        "Choose Review > Restrict Editing > Stop Protection.",
        "Clear Tools > Protect Document, and File > Properties > Security > Open file read-only.",
    ),
    applies=always,
)
def editing_restricted(document: Document, settings: Settings) -> Iterator[Fault]:
    """A lock stops readers from restyling the text, and can keep the cursor out of it."""
    if document.editing_locked:
        yield Fault("Editing is restricted, so readers cannot adapt the text to their needs.", "document", certain=True)


@rule(
    "unread-content",
    "Some content could not be checked",
    "major",
    "assisted",
    "1.3.1",
    repair(
        "Merge the content into the document, and scan it again.",
        "Open the document and save it, which converts imported content. For a subdocument, choose "
        "View > Outline > Show Document > Unlink. Double-click an embedded file, save a copy and scan that.",
    ),
    applies=always,
)
def unread_content(document: Document, settings: Settings) -> Iterator[Fault]:
    """Shows where imported content and subdocuments stand, which also make the scan incomplete, and embedded files."""
    for unread in document.unread:
        what = "A subdocument" if unread.kind == "subdocument" else "Imported content (altChunk)"
        yield Fault(f"{what} follows here, and no rule could read it.", unread.kind, unread.after, name=unread.name)
    yield from unopened_files(document)


RULES = (title, title_placeholder, header_footer_only, watermark, editing_restricted, unread_content, inferred_changes)
