"""Tells what a file is from its first bytes."""

import codecs
import re
from typing import Literal

from preflight.platform.content import Content

Container = Literal["pdf", "zip", "ole", "rtf", "html", "executable"]

HEAD_BYTES = 65_536
# Each OpenDocument package lists this part, and names are never compressed.
OPEN_MANIFEST = b"META-INF/manifest.xml"

_OLE = bytes.fromhex("d0cf11e0a1b11ae1")
_ZIP = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_EXECUTABLES = (b"\x7fELF", b"#!", *map(bytes.fromhex, ("feedface", "feedfacf", "cefaedfe", "cffaedfe", "cafebabe")))
_OTHER_FORMATS = {
    b"{\\rtf": "a Rich Text (RTF) document",
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"GIF8": "a GIF picture",
    b"II*\0": "a TIFF picture",
    b"MM\0*": "a TIFF picture",
    b"\x1f\x8b": "a gzip archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
    b"%!PS": "a PostScript file",
    b"MIME-Version:": "a web archive (MHTML) or e-mail",
    b"From: <Saved by": "a web archive (MHTML)",
}
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOGUE = re.compile(r"(?:\s|<\?[^>]*+>|<!--.*?-->)*+", re.S)
_XML_ROOT = re.compile(r"<(?:!doctype\s+(?!html)|(?:svg|rss|feed|urlset|sitemapindex)[\s>]|[\w.-]++:)", re.I)
_HTML_TAG = re.compile(
    r"<(?:!doctype\s+html|html|head|body|title|meta|link|style|script|main|header|footer|nav|section|article|aside"
    r"|div|span|p|h[1-6]|a|img|table|form|input|button|label|select|textarea|[uod]l|li|br|hr|b|i|em|strong|pre"
    r"|iframe|frameset|video|audio|object|embed|canvas|figure|details|dialog|center|font|[a-z]++-[a-z-]++)[\s>/]",
    re.I,
)


def container_of(data: Content) -> Container | None:
    # An old .doc can hold a ZIP, so OLE comes first.
    if data.startswith(_OLE):
        return "ole"
    if data.startswith(_ZIP):
        return "zip"
    if data[:16].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{\\rtf"):
        return "rtf"
    if is_executable(data):
        return "executable"
    if other_format(data):
        return None
    # Viewers accept a PDF whose header follows some junk, such as a server's warning. A page may quote that header.
    header = data.find(b"%PDF-", 0, HEAD_BYTES)
    if header == 0 or (header > 0 and b"endobj" in data and b"</html" not in data[-1024:].lower()):
        return "pdf"
    return "html" if looks_like_html(data) else None


def is_executable(data: Content) -> bool:
    return data.startswith(_EXECUTABLES) or (data.startswith(b"MZ") and b"\0" in data[:64])


def other_format(data: Content) -> str | None:
    return next((name for signature, name in _OTHER_FORMATS.items() if data.startswith(signature)), None)


def text_of(data: Content) -> str | None:
    """The start of the file, decoded well enough to find tags. None if it is not text."""
    head = data[:HEAD_BYTES]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = head.decode("utf-16", "replace")
    else:
        text = head.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    # Real pages carry the odd stray control character, and padding at the end.
    text = text.rstrip("\0\x1a")
    return text if len(_BINARY.findall(text)) <= 1 + len(text) // 100 else None


def looks_like_html(data: Content) -> bool:
    text = text_of(data)
    if text is None:
        return False
    prologue = _PROLOGUE.match(text)
    start = prologue.end() if prologue else 0
    if text.startswith("<?xml"):
        return bool(re.match(r"<(?:!doctype\s+)?html[\s>]", text[start : start + 100], re.I))
    if _XML_ROOT.match(text, start) or re.match(r'[\[{]\s*["{]', text[start : start + 100]):
        return False
    return bool(_HTML_TAG.search(text)) or (len(data) > HEAD_BYTES and text.startswith("<!--", start))
