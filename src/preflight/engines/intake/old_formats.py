"""Recognizes the formats from before 2007 and OpenDocument, and reads what their conversion would hide."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator

import olefile

from preflight.engines.common.archive import read_chunks
from preflight.engines.intake.contract import ALT_TEXT, OldFile
from preflight.platform.failures import ScanFailure, rejected
from preflight.standards.kinds import OLD_FORMATS

# By the stream that holds the content.
_STREAMS = {"worddocument": "doc", "powerpoint document": "ppt", "workbook": "xls", "book": "xls"}
_MACROS = {"macros", "_vba_project_cur"}
_SIGNATURES = {"_signatures", "_xmlsignatures"}
_WORD_MAGIC = (b"\xec\xa5", b"\xdc\xa5", b"\x97\xa6", b"\x98\xa6", b"\x99\xa6")
_ENCRYPTED_SLIDES = bytes.fromhex("dfc4d1f3")
# An atom of a presentation that says whether it has macros, with the answer yes.
_SLIDE_MACROS = re.compile(rb"\x02\x00\x00\x04\x0c\x00\x00\x00[\s\S]{4}\x01\x00\x00\x00")
_BOF, _EOF, _FILEPASS, _FILESHARING = 0x809, 0x0A, 0x2F, 0x5B
_DECORATIVE = re.compile(rb":decorative=[\"']true")
_TABLES = ("table-header",)
_PROGRAM = "the program that made it"


def damaged(suffix: str, cause: str) -> ScanFailure:
    message = f"The {OLD_FORMATS[suffix].title} is damaged: {cause}. Save or download it again."
    return rejected("malformed_document", message)


def encrypted() -> ScanFailure:
    message = f"The document is encrypted. In {_PROGRAM}, save a copy without the password, and scan that."
    return rejected("password_required", message)


def read_rich_text(data: bytes) -> OldFile:
    """LibreOffice would take what there is of a file that was cut short."""
    marks = re.sub(rb"\\[\\{}]", b"", data)
    if b"\\bin" not in marks and marks.count(b"{") > marks.count(b"}"):
        raise damaged("rtf", "its end is missing")
    return OldFile("rtf", is_locked=b"\\*\\writereservation" in data or b"\\*\\writereservhash" in data)


def read_compound_file(data: bytes) -> OldFile | None:
    """None for one of another kind, for an encrypted package, and for one whose list of streams is damaged."""
    try:
        container = olefile.OleFileIO(io.BytesIO(data))
        names = {path[0].lower() for path in container.listdir(storages=True)}
    except Exception:  # olefile raises many kinds of error on damaged input
        return None
    main = next((each for each in _STREAMS if each in names), None)
    if main is None or names & {"encryptedpackage", "\tdrmcontent"}:
        return None
    suffix = _STREAMS[main]
    try:
        # LibreOffice would take what there is of a stream that was cut short, such as that of the pictures.
        streams = {path[0].lower(): container.openstream(path).read() for path in container.listdir() if not path[1:]}
        is_whole = main in streams and all(len(each) == container.get_size(name) for name, each in streams.items())
    except Exception:
        is_whole = False
    if not is_whole:
        raise damaged(suffix, "a part of it is missing")
    content, has_macros, is_signed = streams[main], bool(names & _MACROS), bool(names & _SIGNATURES)
    if suffix == "doc":
        if not content.startswith(_WORD_MAGIC):
            raise damaged(suffix, "its text has no header")
        flags = int.from_bytes(content[10:12], "little")
        if flags & 0x100:
            raise encrypted()
        return OldFile(suffix, has_macros, is_signed, is_locked=bool(flags & 0x800))
    if suffix == "ppt":
        if streams.get("current user", b"")[12:16] == _ENCRYPTED_SLIDES:
            raise encrypted()
        return OldFile(suffix, bool(_SLIDE_MACROS.search(content)), is_signed, unshown=_TABLES)
    if int.from_bytes(content[:2], "little") != _BOF:
        raise damaged(suffix, "its sheets have no header")
    records = dict(_first_records(content))
    # Excel also encrypts a workbook that is only protected, with a password that every program knows.
    is_locked = _FILEPASS not in records and records.get(_FILESHARING, b"")[2:4] not in (b"", b"\0\0")
    # LibreOffice reads no table of this format, and the alt text of an encrypted one cannot be looked for.
    unshown = _TABLES + ALT_TEXT * (_FILEPASS in records)
    return OldFile(suffix, has_macros, is_signed, is_locked, _FILEPASS in records, unshown)


def _first_records(workbook: bytes) -> Iterator[tuple[int, bytes]]:
    """Those about the workbook as a whole."""
    at = 0
    while at + 4 <= len(workbook):
        kind, size = struct.unpack_from("<HH", workbook, at)
        if kind in (_EOF, 0):
            return
        yield kind, workbook[at + 4 : (at := at + 4 + size)]


def read_open_document(archive: zipfile.ZipFile) -> OldFile | None:
    def part(name: str) -> bytes:
        return b"".join(read_chunks(archive, archive.getinfo(name))) if name in archive.NameToInfo else b""

    declared = part("mimetype").decode(errors="replace").strip()
    if not (suffix := next((key for key, each in OLD_FORMATS.items() if each.media_type == declared), None)):
        return None
    if b"encryption-data" in part("META-INF/manifest.xml"):
        raise encrypted()
    if not (content := part("content.xml")):
        raise damaged(suffix, "its content is missing")
    for entry in archive.infolist():  # Reading checks each part's checksum.
        for _ in read_chunks(archive, entry):
            pass
    return OldFile(
        suffix,
        has_macros=any(re.match(r"(Basic/[^/]+/(?!script-lb)|Scripts/).*[^/]$", each) for each in archive.namelist()),
        is_signed=b"SignatureValue" in part("META-INF/documentsignatures.xml"),
        is_locked=b'"ModifyPasswordInfo"' in part("settings.xml"),
        unshown=ALT_TEXT * bool(_DECORATIVE.search(content + part("styles.xml")))
        + _TABLES * (suffix == "odp" and b'use-first-row-styles="true"' in content),
    )
