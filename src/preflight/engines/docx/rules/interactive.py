"""Links and form controls."""

from collections.abc import Iterator
from urllib.parse import unquote

from preflight.engines.common.wording import collapse, is_raw_url, is_vague_link
from preflight.engines.docx.model import Document, Link
from preflight.engines.docx.rules.base import Fault, Settings, repair, rule, wording

_RENAME = repair(
    "Give the link words that say where it leads.",
    "Right-click the link, choose Edit Hyperlink, and fill in Text to display. Give a linked picture alt text.",
    "Right-click the link, choose Edit Hyperlink, and fill in Text.",
    "Click the link, choose Edit link, and fill in Text.",
)


def _links(document: Document) -> list[Link]:
    return document.links


def _fault(link: Link, message: str, *, certain: bool = False) -> Fault:
    # Bookmarks are renamed when a table of contents is updated, and programs differ in how they spell an address.
    identity = collapse(link.text).casefold()
    if not link.target.startswith("#"):
        identity += " " + "".join(filter(str.isalnum, unquote(link.target.partition("#")[0]).casefold()))
    return Fault(message, identity, link.paragraph, certain, excerpt=link.text.strip() or None)


@rule("link-name", "Link has no name", "critical", "automated", "2.4.4 4.1.2", _RENAME, applies=_links)
def link_name(document: Document, settings: Settings) -> Iterator[Fault]:
    """A link needs text, or a picture with alternative text."""
    named = {(link.paragraph, link.target) for link in document.links if link.text.strip()}
    for link in document.links:
        described = any((g.description + g.title + g.text + (g.word_art or "")).strip() for g in link.graphics)
        if link.text.strip() or described or link.has_object:
            continue
        if link.tooltip.strip():
            yield _fault(link, "The link has only a ScreenTip, which not every screen reader speaks.")
        elif link.graphics:
            yield _fault(link, "The link is a graphic with no alternative text, so it has no name.", certain=True)
        else:
            # Beside a named link to the same place, it is a leftover that takes nothing from the reader.
            yield _fault(link, "The link has no text.", certain=(link.paragraph, link.target) not in named)


@rule("link-text", "Link text does not say where it leads", "minor", "assisted", "2.4.4 2.4.9", _RENAME, applies=_links)
def link_text(document: Document, settings: Settings) -> Iterator[Fault]:
    """Finds vague words, bare addresses, and one text used for different addresses."""
    links = [(link, collapse(link.text)) for link in document.links if "TOC" not in link.paragraph.fields]
    targets: dict[str, set[str]] = {}
    for link, text in links:
        if not link.target.startswith("#"):
            address = link.target.partition("://")[2] or link.target
            targets.setdefault(text.casefold(), set()).add(address.casefold().removeprefix("www.").rstrip("/"))
    for link, text in links:
        if is_vague_link(text):
            yield _fault(link, "The link's text does not say where it leads. Check whether its sentence does.")
        # A bare domain is short enough to be a name.
        elif is_raw_url(text) and "/" in (text.partition("://")[2] or text).rstrip("/"):
            yield _fault(link, "The link's text is a web address, which is read out sign by sign.")
        elif text and not link.target.startswith("#") and (count := len(targets[text.casefold()])) > 1:
            yield _fault(link, f"Links with this text lead to {count} different addresses.")


@rule(
    "control-name",
    "Form control has no name",
    "critical",
    "automated",
    "3.3.2 4.1.2",
    repair(
        "Name the control after its label.",
        "Select it and choose Developer > Properties. Fill in Title, or for a legacy field, Add Help Text.",
        "Click in it, choose Form > Content Controls > Content Control Properties, and fill in Title.",
    ),
    applies=lambda document: document.controls,
)
def control_name(document: Document, settings: Settings) -> Iterator[Fault]:
    """A content control needs a title, and a legacy field needs help text. Citations, building blocks and controls
    that show a document property are not inputs."""
    for control in document.controls:
        if not control.name:
            message = f"The {control.kind} has no {'help text' if control.legacy else 'title'}, so it has no name."
            label = "".join(filter(str.isalnum, wording(control.paragraph)))
            yield Fault(message, label, control.paragraph, certain=control.kind != "rich text field")


RULES = (link_name, link_text, control_name)
