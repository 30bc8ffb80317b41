"""Reads one sitemap: XML, an index, RSS, Atom or plain text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "RDF"}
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
    source = io.BytesIO(text.encode(errors="replace"))
    events = etree.iterparse(source, ("start", "end"), resolve_entities=False, no_network=True, encoding="utf-8")
    sitemap: Sitemap | None = None
    finished = False
    try:
        for event, element in events:
            name = _name(element)
            if sitemap is None:
                if name not in _ROOTS:
                    return None
                sitemap = Sitemap()
            elif event == "end" and (parent := element.getparent()) is None:
                finished = True
            elif event == "end" and name in _ENTRIES and parent is not None:
                (sitemap.sitemaps if name == "sitemap" else sitemap.pages).extend(_addresses(element))
                element.clear()
                while element.getprevious() is not None:
                    del parent[0]
    except etree.XMLSyntaxError:
        pass  # What follows the root, such as a cache's footer, does no harm.
    if sitemap:
        sitemap.whole = finished
    return sitemap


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
