"""The parts of a DOCX, found through relationships and parsed within limits."""

import codecs
import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree

from preflight.engines.common.archive import entry_name, open_archive, read_chunks
from preflight.engines.docx.markup import Element
from preflight.platform.failures import ScanFailure, rejected

# A parsed tree takes about 13 times the size of its XML, and more where the tags are short.
MAX_XML_BYTES = 100 * 1024**2
MAX_XML_NODES = 10_000_000

_STRICT = re.compile(
    rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(wordprocessingml|drawingml|officeDocument)/(?=[A-Za-z/]+[\"'])"
)
_PROLOGUE_DOCTYPE = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE", re.S)
_ENCODING = re.compile(rb"<\?xml[^>]*?encoding=[\"']([\w.-]+)")
_OTHER_OFFICE_FILES = {"spreadsheet": "an Excel workbook", "presentation": "a PowerPoint presentation"}


@dataclass(frozen=True, slots=True)
class Relationship:
    # The last segment of its type, in lower case, which Strict and Transitional share.
    kind: str
    # A part's name, or the address as written if it is external.
    target: str
    external: bool


def malformed(cause: str) -> ScanFailure:
    return rejected(
        "malformed_document",
        f"The Word document is damaged: {cause}. In Word, try File > Open > Open and Repair, then save it again.",
    )


def _xml_bomb(cause: str) -> ScanFailure:
    return rejected("xml_bomb", f"The document's XML {cause}. Save it again from Word, or split it.")


class Package:
    """Refuses, as it opens, whatever is not a macro-free Word document."""

    def __init__(self, data: bytes) -> None:
        self._archive = open_archive(data)
        self._entries = {_normalized(entry_name(entry)): entry for entry in self._archive.infolist()}
        if len(self._entries) < len(self._archive.infolist()):
            raise malformed("two of its parts have the same name")
        self._bytes_left, self._nodes_left = MAX_XML_BYTES, MAX_XML_NODES
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._parser = etree.XMLParser(
            encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False
        )
        main = self.related("", "officedocument")
        if main is None:
            raise malformed("its main part is missing")
        self.main = main
        self._check_content_types()

    def relationships(self, part: str) -> dict[str, Relationship]:
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            root = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
            found = self._relationships[part] = {}
            for item in () if root is None else root:
                target, external = item.get("Target", ""), item.get("TargetMode") == "External"
                if not external:
                    target = _normalized(posixpath.join("/", folder, target.replace("\\", "/")))
                found[item.get("Id", "")] = Relationship(
                    item.get("Type", "").rpartition("/")[2].lower(), target, external
                )
        return self._relationships[part]

    def related(self, part: str, kind: str) -> str | None:
        """None too where the relationship points at nothing."""
        candidates = self.relationships(part).values()
        return next((r.target for r in candidates if r.kind == kind and r.target in self._entries), None)

    def checksum(self, part: str) -> str | None:
        """Stands for a part's bytes under any name, without reading them."""
        entry = self._entries.get(part)
        return f"{entry.CRC:08x}-{entry.file_size}" if entry else None

    def head(self, part: str) -> bytes:
        """The part's first megabyte."""
        return next(read_chunks(self._archive, self._entries[part]), b"") if part in self._entries else b""

    def xml(self, part: str | None) -> "Element | None":
        entry = self._entries.get(part or "")
        if entry is None or (not entry.file_size and part != getattr(self, "main", None)):
            return None
        self._bytes_left -= entry.file_size
        if self._bytes_left < 0:
            raise _xml_bomb(f"is larger than {MAX_XML_BYTES // 1024**2} MB")
        text = _as_utf8(b"".join(read_chunks(self._archive, entry)))
        if _PROLOGUE_DOCTYPE.match(text):
            raise _xml_bomb("declares a DTD, which Word never writes and which can expand without end")
        # No node takes under 4 bytes, so parts well within the limit need no counting.
        most = len(text) // 4
        self._nodes_left -= most if most < self._nodes_left // 2 else text.count(b"<") + text.count(b"=")
        if self._nodes_left < 0:
            raise _xml_bomb(f"holds more than {MAX_XML_NODES:,} tags and attributes")
        if b"purl.oclc.org/ooxml" in text[:8192]:
            text = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", text)
        try:
            return etree.fromstring(text, self._parser)
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in str(error):
                raise _xml_bomb("nests more than 256 levels deep") from error
            raise malformed(f"its part {(part or '')[-80:]!r} is not well-formed XML") from error

    def _check_content_types(self) -> None:
        root = self.xml("[content_types].xml")
        if root is None:
            raise malformed("its list of content types is missing")
        types = {
            _normalized(item.get("PartName") or item.get("Extension", "")): item.get("ContentType", "").lower()
            for item in root
        }
        main_type = types.get(self.main) or types.get(self.main.rpartition(".")[2], "")
        for marker, what in _OTHER_OFFICE_FILES.items():
            if marker in main_type:
                raise rejected("unsupported_media_type", f"The file is {what}. Export it as a PDF and scan that.")
        has_project = any(name.endswith("vbaproject.bin") for name in self._entries)
        if "macroenabled" in main_type or has_project or self.related(self.main, "vbaproject"):
            raise rejected(
                "macro_enabled_document",
                "The document is macro-enabled. Save a copy without macros, with File > Save As > "
                "Word Document (.docx), or export it as a PDF.",
            )


def _normalized(name: str) -> str:
    return posixpath.normpath(unquote(name)).lstrip("/").lower()


def _as_utf8(text: bytes) -> bytes:
    """The parser is held to UTF-8, so that no other encoding can hide a DTD from the check for one."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text.decode("utf-16", "replace").encode().lstrip()
    text = text.removeprefix(codecs.BOM_UTF8).lstrip()
    declared = _ENCODING.match(text[:200])
    if declared and declared[1].lower().startswith((b"iso-8859-", b"windows-125")):
        try:
            return text.decode(declared[1].decode(), "replace").encode()
        except LookupError as error:
            raise malformed("a part of it is in an unknown encoding") from error
    return text
