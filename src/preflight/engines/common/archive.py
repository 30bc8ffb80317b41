"""Opens a ZIP from a stranger: within limits, and with no name that leaves its folder."""

import io
import itertools
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator

from preflight.platform.failures import ScanFailure, rejected

MAX_ENTRIES = 20_000
MAX_EXPANDED_BYTES = 1024**3
# Ordinary files reach about 40:1. Small ones may pack as tightly as they like.
MAX_RATIO = 200
RATIO_APPLIES_FROM = 100 * 1024**2

_CHUNK = 1024**2
_UNSAFE_NAME = re.compile(r"^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)|[\x00-\x1f]")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


def damaged() -> ScanFailure:
    return rejected(
        "malformed_document",
        "The file is a damaged or incomplete ZIP package. Download it again, or save it again from its source.",
    )


def bomb(cause: str) -> ScanFailure:
    return rejected("zip_bomb", f"The package {cause}. Remove what the scan does not need, or split it.")


def entry_name(entry: zipfile.ZipInfo) -> str:
    """With forward slashes, which some Windows tools do not write."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME and not name.isascii():
        # macOS and Info-ZIP write UTF-8 without saying so.
        try:
            name = name.encode("cp437").decode("utf-8")
        except UnicodeError:
            name = entry.filename
    return name.replace("\\", "/")


def open_archive(data: bytes, *, office: bool = False) -> zipfile.ZipFile:
    """An Office package is never unpacked, so a slash before its own folder, which some libraries write, may stay."""
    # The directory is read whole, so its size is bounded first. Stored inner archives add to this count.
    if data.count(b"PK\x01\x02") > 5 * MAX_ENTRIES:
        raise bomb(f"holds more than {MAX_ENTRIES:,} files")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE as error:
        raise damaged() from error
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise bomb(f"holds more than {MAX_ENTRIES:,} files")
    expanded = sum(entry.file_size for entry in entries)
    if expanded > MAX_EXPANDED_BYTES:
        raise bomb(f"expands to more than {MAX_EXPANDED_BYTES // 1024**3} GB")
    if expanded > RATIO_APPLIES_FROM and expanded > MAX_RATIO * len(data):
        raise bomb(f"expands to more than {MAX_RATIO} times its size")
    for first, second in itertools.pairwise(sorted(entries, key=lambda entry: entry.header_offset)):
        if first.header_offset + first.compress_size >= second.header_offset:
            raise bomb("holds files that overlap")
    for entry in entries:
        _check_entry(entry, office=office)
    return archive


def _check_entry(entry: zipfile.ZipInfo, *, office: bool) -> None:
    name = entry_name(entry)
    if office and name.startswith(("/word/", "/ppt/", "/xl/")):
        name = name[1:]
    # Some tools list the root folder itself as "/".
    if (name != "/" and _UNSAFE_NAME.search(name)) or stat.S_ISLNK(entry.external_attr >> 16):
        raise rejected(
            "unsafe_archive_path",
            "The package holds a symbolic link, or a path that leads out of its folder. "
            "Zip the folder again from inside, with ordinary files only.",
        )
    if entry.flag_bits & _ENCRYPTED:
        raise rejected("password_required", "The ZIP needs a password. Zip the files again without one.")
    # Python puts no bound on the output of the other methods.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise rejected(
            "unsupported_compression",
            "The package uses a compression method other than Deflate. Zip it again with the standard method.",
        )


def read_chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """Never yields more than the entry declares: a size that lies ends as a checksum error."""
    try:
        with archive.open(entry) as file:
            while chunk := file.read(_CHUNK):
                yield chunk
    except _DAMAGE as error:
        raise damaged() from error
