"""Reads one sitemap: XML, an index, RSS, Atom or plain text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "RDF"}
_LISTS = _ROOTS | {"channel"}
_PIECE = 1 << 16
_ENTRIES = {"url", "sitemap", "item", "entry"}
_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]*?encoding\s*=\s*[\"']([\w.-]{1,40})")
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.{0,4096}?]]>)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.DOTALL)


@dataclass(slots=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    # False when it breaks off, so that entries may be missing.
    whole: bool = True


def decoded(data: bytes) -> str:
    """By its mark, else as it declares, else as UTF-8. Blank lines and marks before the content are dropped."""
    encoding = "utf-8"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif declared := _DECLARED_ENCODING.match(data[:400].lstrip()):
        encoding = declared[1].decode()
    try:
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        lies = encoding.lower().startswith(("utf-16", "utf-32")) and data.lstrip().startswith(b"<?xml")
        text = data.decode("utf-8" if lies else encoding, errors="replace")
    except (LookupError, ValueError):
        text = data.decode(errors="replace")
    return text.lstrip("\ufeff \t\r\n")


def parse_sitemap(data: bytes) -> Sitemap | None:
    """None for anything else, such as the HTML that many sites serve at any path."""
    text = decoded(data)
    if text.startswith("<"):
        return _parse_xml(text)
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("#")]
    return Sitemap(lines) if lines and lines[0].lower().startswith(("http://", "https://")) else None


def _parse_xml(text: str) -> Sitemap | None:
    # Many generators forget to escape a query's ampersands.
    text = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", _DECLARATION.sub("", text))
    sitemap: Sitemap | None = None
    for event, element in _events(text.encode(errors="replace")):
        name, parent = _name(element), element.getparent()
        if sitemap is None:
            if name not in _ROOTS:
                return None
            sitemap = Sitemap(whole=False)
        elif event == "end" and parent is None:
            sitemap.whole = True
        elif event == "end" and name in _ENTRIES and parent is not None:
            (sitemap.sitemaps if name == "sitemap" else sitemap.pages).extend(_addresses(element))
            element.clear()
        if event == "end" and parent is not None and _name(parent) in _LISTS:
            while element.getprevious() is not None:
                del parent[0]
    return sitemap


def _events(xml: bytes) -> Iterator[tuple[str, Any]]:
    """As far as it is well-formed. What follows the root, such as a cache's footer, does no harm."""
    parser = etree.XMLPullParser(("start", "end"), resolve_entities=False, no_network=True)
    with suppress(etree.XMLSyntaxError):
        for start in range(0, len(xml), _PIECE):
            parser.feed(xml[start : start + _PIECE])
            yield from parser.read_events()
    yield from parser.read_events()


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
