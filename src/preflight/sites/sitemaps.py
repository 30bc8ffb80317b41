"""Reads one sitemap: XML, an index, RSS, Atom or plain text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from preflight.sites.bounds import MAX_SITEMAP_TAGS

_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "RDF"}
_LISTS = _ROOTS | {"channel"}
_PIECE = 1 << 16
_ENTRIES = {"url", "sitemap", "item", "entry"}
_XML_SITEMAP = re.compile(rb"<\?xml.*?<(urlset|sitemapindex)\b", re.DOTALL)
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!\0|(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.DOTALL
)


@dataclass(slots=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    # False when it breaks off, so that entries may be missing.
    whole: bool = True


def parse_sitemap(data: bytes) -> Sitemap | None:
    """None for anything else, such as the HTML that many sites serve at any path."""
    # Templates often leave blank lines before the declaration.
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    unreadable = Sitemap(whole=False) if _XML_SITEMAP.match(data[:_PIECE]) else None
    return _parse_xml(data) or unreadable or _parse_text(data)


def _parse_text(data: bytes) -> Sitemap | None:
    """The protocol wants UTF-8. A line in another encoding is left out, and the sitemap is then not whole."""
    lines = [line.strip() for line in data.decode(errors="replace").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not (lines and lines[0].lower().startswith(("http://", "https://"))):
        return None
    readable = [line for line in lines if "\ufffd" not in line]
    return Sitemap(readable, whole=len(readable) == len(lines))


def _parse_xml(data: bytes) -> Sitemap | None:
    # Many generators forget to escape a query's ampersands.
    data = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", data)
    sitemap: Sitemap | None = None
    for root, entries in _pieces(data):
        if _name(root) not in _ROOTS:
            return None
        sitemap = sitemap or Sitemap(whole=False)
        for element in entries:
            if element is root:
                sitemap.whole = True
            elif (name := _name(element)) in _ENTRIES and len(element):
                (sitemap.sitemaps if name == "sitemap" else sitemap.pages).extend(_addresses(element))
        _drop_what_was_read(root)
    return sitemap


def _pieces(xml: bytes) -> Iterator[tuple[etree._Element, list[etree._Element]]]:
    """The root, with the entries that ended in each piece, as far as the text is well-formed and within its bound.
    What follows the root, such as a cache's footer, does no harm."""
    wanted = [f"{{*}}{name}" for name in _ROOTS | _ENTRIES]
    parser = etree.XMLPullParser(("start", "end"), tag=wanted, resolve_entities=False, no_network=True)
    root, tags = None, 0
    for start in range(0, len(xml), _PIECE):
        piece, broken = xml[start : start + _PIECE], True
        with suppress(etree.XMLSyntaxError):
            parser.feed(piece)
            broken = False
        events: list[tuple[str, Any]] = list(parser.read_events())
        if root is None and events:
            root = events[0][1].getroottree().getroot()
        if root is not None:
            yield root, [element for event, element in events if event == "end"]
        tags += piece.count(b"<")
        if broken or tags > (MAX_SITEMAP_TAGS if root is not None else _PIECE):
            return


def _drop_what_was_read(element: etree._Element) -> None:
    """The last child of a list may still be open."""
    while _name(element) in _LISTS and len(element):
        del element[:-1]
        element = element[0]


def _addresses(entry: etree._Element) -> Iterator[str]:
    """The entry's own children only: an image's `loc` stands deeper."""
    for child in entry:
        name = _name(child)
        if name in ("loc", "link") and child.get("rel", "alternate") == "alternate":
            address = (child.text or "").strip() or (child.get("href", "") if _name(entry) == "entry" else "")
            if address:
                yield address
                return


def _name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
