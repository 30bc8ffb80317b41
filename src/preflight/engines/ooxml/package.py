"""The parts of an Office file, found through relationships and parsed within limits."""

import codecs
import itertools
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, cast
from urllib.parse import unquote

from lxml import etree

from preflight.engines.common.archive import entry_name, open_archive, read_chunks
from preflight.engines.ooxml.markup import Element
from preflight.platform.failures import ScanFailure, rejected

# A parsed tree takes about 13 times the size of its XML, and more where the tags are short.
MAX_XML_BYTES = 100 * 1024**2
MAX_XML_NODES = 10_000_000
# A workbook's rows and strings are streamed, in pieces small enough to keep the tree in the processor's cache.
_PIECE = 32 * 1024

_PARSING: dict[str, Any] = {
    "encoding": "utf-8", "resolve_entities": False, "remove_comments": True, "remove_pis": True, "collect_ids": False,
}  # fmt: skip

CONTENT_TYPES = "[content_types].xml"
FAMILIES = rb"(wordprocessingml|presentationml|spreadsheetml|drawingml|officeDocument)"
DECLARATION = rb"(xmlns(?::[\w.-]+)?\s*=\s*[\"'])"
_STRICT = re.compile(DECLARATION + rb"http://purl\.oclc\.org/ooxml/" + FAMILIES + b"/")
_ROOT_START = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->)*+<[^!?]", re.S)
_PROLOGUE_DOCTYPE = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->)*+<!DOCTYPE", re.S)
_ENCODING = re.compile(rb"<\?xml[^>]*?encoding=[\"']([\w.-]+)")


@dataclass(frozen=True, slots=True)
class Format:
    suffix: Literal["docx", "pptx", "xlsx"]
    program: str
    noun: str
    # What the program's Save As dialog calls it.
    saved_as: str


WORD = Format("docx", "Word", "document", "Word Document (.docx)")
POWERPOINT = Format("pptx", "PowerPoint", "presentation", "PowerPoint Presentation (.pptx)")
EXCEL = Format("xlsx", "Excel", "workbook", "Excel Workbook (.xlsx)")
# Words in the main part's content type, with or without macros.
_MARKERS = {"spreadsheet": EXCEL, "ms-excel": EXCEL, "presentation": POWERPOINT, "ms-powerpoint": POWERPOINT}


@dataclass(frozen=True, slots=True)
class Relationship:
    # The last segment of its type, in lower case, which Strict and Transitional share.
    kind: str
    # A part's name, or the address as written if it is external.
    target: str
    external: bool


class Package:
    """Refuses, as it opens, whatever is not a macro-free Word, PowerPoint or Excel file."""

    def __init__(self, data: bytes) -> None:
        self._archive = open_archive(data, office=True)
        self._entries = {normalized(entry_name(entry)): entry for entry in self._archive.infolist()}
        # A guess, for the wording of refusals until the content types are read.
        folders = {name.partition("/")[0] for name in self._entries}
        self.format = POWERPOINT if "ppt" in folders else EXCEL if "xl" in folders else WORD
        if len(self._entries) < len(self._archive.infolist()):
            raise self.malformed("two of its parts have the same name")
        self._bytes_left, self._nodes_left = MAX_XML_BYTES, MAX_XML_NODES
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._parser = etree.XMLParser(**_PARSING)
        main = self.related("", "officedocument")
        if main is None:
            raise self.malformed("its main part is missing")
        self.main = main
        self._check_content_types()

    def __contains__(self, part: str) -> bool:
        return part in self._entries

    def malformed(self, cause: str) -> ScanFailure:
        program = self.format.program
        return rejected(
            "malformed_document",
            f"The {program} {self.format.noun} is damaged: {cause}. "
            f"In {program}, try File > Open > Open and Repair, then save it again.",
        )

    def _xml_bomb(self, cause: str) -> ScanFailure:
        return rejected(
            "xml_bomb", f"The {self.format.noun}'s XML {cause}. Save it again from {self.format.program}, or split it."
        )

    def relationships(self, part: str) -> dict[str, Relationship]:
        if part not in self._relationships:
            folder, root = posixpath.dirname(part), self.xml(relationships_part(part))
            found = self._relationships[part] = {}
            for item in () if root is None else root:
                target, external = item.get("Target", ""), item.get("TargetMode") == "External"
                if not external:
                    target = normalized(posixpath.join("/", folder, target.replace("\\", "/")))
                found[item.get("Id", "")] = Relationship(
                    item.get("Type", "").rpartition("/")[2].lower(), target, external
                )
        return self._relationships[part]

    def related(self, part: str, kind: str) -> str | None:
        """None too where the relationship points at nothing."""
        candidates = self.relationships(part).values()
        return next((r.target for r in candidates if r.kind == kind and r.target in self), None)

    def target(self, part: str, relationship_id: str | None) -> str | None:
        """The part that a relationship names, if it is there."""
        found = self.relationships(part).get(relationship_id or "")
        return found.target if found and not found.external and found.target in self else None

    def lacks(self, part: str, *kinds: str) -> bool:
        """Whether a part of one of these kinds that it refers to is missing."""
        wanted = (each for each in self.relationships(part).values() if each.kind in kinds and not each.external)
        return any(each.target not in self for each in wanted)

    def checksum(self, part: str) -> str | None:
        """Stands for a part's bytes under any name, without reading them."""
        entry = self._entries.get(part)
        return f"{entry.CRC:08x}-{entry.file_size}" if entry else None

    def head(self, part: str) -> bytes:
        """The part's first megabyte."""
        return next(read_chunks(self._archive, self._entries[part]), b"") if part in self._entries else b""

    def read(self, part: str) -> bytes:
        return b"".join(self._chunks(part))

    def _chunks(self, part: str) -> Iterator[bytes]:
        return read_chunks(self._archive, self._entries[part])

    def xml(self, part: str | None) -> "Element | None":
        entry = self._entries.get(part or "")
        if part is None or entry is None or (not entry.file_size and part != getattr(self, "main", None)):
            return None
        self._bytes_left -= entry.file_size
        if self._bytes_left < 0:
            raise self._xml_bomb(f"is larger than {MAX_XML_BYTES // 1024**2} MB")
        text = self._as_utf8(self.read(part))
        self._refuse_doctype(text)
        # No node takes under 4 bytes, so parts well within the limit need no counting.
        most = len(text) // 4
        self._nodes_left -= most if most < self._nodes_left // 2 else text.count(b"<") + text.count(b"=")
        if self._nodes_left < 0:
            raise self._xml_bomb(f"holds more than {MAX_XML_NODES:,} tags and attributes")
        try:
            if part.endswith(".vml"):
                # Excel writes its old drawings partly as HTML.
                lenient = etree.XMLParser(recover=True, **_PARSING)
                return etree.fromstring(text.replace(b"<br>", b"<br/>"), lenient)
            return etree.fromstring(_as_transitional(text), self._parser)
        except etree.XMLSyntaxError as error:
            raise self._unparsable(part, error) from error

    def stream(self, part: str, tag: str) -> Iterator[Element]:
        """Yields each element with this tag and then discards it. The root comes last, with all that is left."""
        parser = etree.XMLPullParser(tag=tag, **_PARSING)
        held = 0
        try:
            for piece in self._pieces(part):
                parser.feed(piece)
                ended = cast("list[Element]", [element for _, element in parser.read_events()])
                yield from ended
                held = 0 if ended else held + len(piece)
                if held > MAX_XML_BYTES:
                    raise self._xml_bomb(f"holds more than {MAX_XML_BYTES // 1024**2} MB outside its rows")
                _discard(ended)
            yield parser.close()
        except etree.XMLSyntaxError as error:
            raise self._unparsable(part, error) from error

    def _pieces(self, part: str) -> Iterator[bytes]:
        chunks = self._chunks(part)
        head = next(chunks, b"")
        if _encoding(head):
            if self._entries[part].file_size > MAX_XML_BYTES:
                raise self._xml_bomb(f"is larger than {MAX_XML_BYTES // 1024**2} MB and not in UTF-8")
            head += b"".join(chunks)
        head = self._as_utf8(head)
        self._refuse_doctype(head)
        if not _ROOT_START.match(head):
            raise self.malformed(f"its part {part[-80:]!r} is not well-formed XML")
        for chunk in itertools.chain([_as_transitional(head)], chunks):
            for start in range(0, len(chunk), _PIECE):
                yield chunk[start : start + _PIECE]

    def _refuse_doctype(self, text: bytes) -> None:
        if _PROLOGUE_DOCTYPE.match(text):
            raise self._xml_bomb(
                f"declares a DTD, which {self.format.program} never writes and which can expand without end"
            )

    def _unparsable(self, part: str, error: etree.XMLSyntaxError) -> ScanFailure:
        if "Excessive depth" in str(error):
            return self._xml_bomb("nests more than 256 levels deep")
        return self.malformed(f"its part {part[-80:]!r} is not well-formed XML")

    def _as_utf8(self, text: bytes) -> bytes:
        """The parser is held to UTF-8, so that no other encoding can hide a DTD from the check for one."""
        if encoding := _encoding(text):
            try:
                text = text.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace").encode()
            except LookupError as error:
                raise self.malformed("a part of it is in an unknown encoding") from error
        return text.removeprefix(codecs.BOM_UTF8).lstrip()

    def parts(self) -> list[str]:
        return [name for name, entry in self._entries.items() if not entry.is_dir()]

    def _check_content_types(self) -> None:
        root = self.xml(CONTENT_TYPES)
        if root is None:
            raise self.malformed("its list of content types is missing")
        types = {
            normalized(item.get("PartName") or item.get("Extension", "")): item.get("ContentType", "").lower()
            for item in root
        }
        main_type = types.get(self.main) or types.get(self.main.rpartition(".")[2], "")
        self.format = next((format_ for marker, format_ in _MARKERS.items() if marker in main_type), WORD)
        if "sheet.binary" in main_type or self.main.endswith("workbook.bin"):
            raise rejected(
                "unsupported_media_type",
                f"The file is a binary Excel workbook (.xlsb). In Excel, choose File > Save As > {EXCEL.saved_as}.",
            )
        has_project = any(name.endswith("vbaproject.bin") for name in self._entries)
        if "macroenabled" in main_type or has_project or self.related(self.main, "vbaproject"):
            raise rejected(
                "macro_enabled_document",
                f"The {self.format.noun} is macro-enabled. Save a copy without macros, with File > Save As > "
                f"{self.format.saved_as}, or export it as a PDF.",
            )


def normalized(name: str) -> str:
    return posixpath.normpath(unquote(name)).lstrip("/").lower()


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def is_strict(text: bytes) -> bool:
    return b"purl.oclc.org/ooxml" in text[:8192]


def _as_transitional(text: bytes) -> bytes:
    return _STRICT.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", text) if is_strict(text) else text


def _encoding(text: bytes) -> str | None:
    """None for UTF-8."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = _ENCODING.match(text[:1000].removeprefix(codecs.BOM_UTF8).lstrip())
    return declared[1].decode() if declared and declared[1].lower().startswith((b"iso-8859-", b"windows-125")) else None


def _discard(ended: list[Element]) -> None:
    """Empties the list first, since lxml frees a branch quickly only when Python holds no part of it."""
    if ended and (parent := ended[-1].getparent()) is not None:
        count = parent.index(ended[-1])
        ended.clear()
        # The last one stays, because the parser may still add text after it.
        del parent[:count]
