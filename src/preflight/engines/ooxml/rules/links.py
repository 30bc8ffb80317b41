"""The names of links."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from preflight.engines.common.wording import collapse, is_raw_url, is_vague_link
from preflight.engines.ooxml.model import Link, OfficeFile
from preflight.engines.ooxml.rules.base import Fault, Settings, template
from preflight.engines.ooxml.sight import OMITTED


def _links(file: OfficeFile) -> Sequence[Link[Any]]:
    return file.links


def _fault(link: Link[Any], message: str, *, certain: bool = False) -> Fault[Any]:
    # Bookmarks are renamed when a table of contents is updated, and programs differ in how they spell an address.
    identity = collapse(link.text).casefold()
    if not link.target.startswith("#"):
        identity += " " + "".join(filter(str.isalnum, unquote(link.target.partition("#")[0]).casefold()))
    quoted = OMITTED if link.conceals else link.text.strip() or None
    return Fault(message, identity, link.place, certain, excerpt=quoted, subject=link, nameless=not identity)


@template("link-name", "Link has no name", "critical", "automated", "2.4.4 4.1.2", applies=_links)
def link_name(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """A link needs text, or a picture with alternative text."""
    named = {(link.place, link.target) for link in file.links if link.text.strip()}
    for link in file.links:
        described = any((g.description + g.title + g.text + (g.word_art or "")).strip() for g in link.graphics)
        if link.text.strip() or described or link.has_object:
            continue
        if link.tooltip.strip():
            yield _fault(link, "The link has only a ScreenTip, which not every screen reader speaks.")
        elif link.graphics:
            yield _fault(link, "The link is a graphic with no alt text, so it has no name.", certain=True)
        else:
            # Beside a named link to the same place, it is a leftover that takes nothing from the reader.
            yield _fault(link, "The link has no text.", certain=(link.place, link.target) not in named)


@template("link-text", "Link text does not say where it leads", "minor", "assisted", "2.4.4 2.4.9", applies=_links)
def link_text(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """Finds vague words, bare addresses, and one text used for different addresses."""
    links = [(link, collapse(link.text)) for link in file.links if not link.generated]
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
            yield _fault(link, "The link's text is a web address, which is read out character by character.")
        elif text and not link.target.startswith("#") and (count := len(targets[text.casefold()])) > 1:
            yield _fault(link, f"Links with this text lead to {count} different addresses.")
