"""Says why an Office or OpenDocument file that is not a DOCX cannot be scanned."""

import io
import zipfile

from preflight.engines.common.archive import read_chunks
from preflight.platform.failures import ScanFailure, rejected

_OPEN_PACKAGES = {
    b"application/vnd.oasis.opendocument": "an OpenDocument file",
    b"application/epub+zip": "an EPUB book",
}


def unsupported(what: str) -> ScanFailure:
    return rejected(
        "unsupported_media_type",
        f"The file is {what}. Preflight scans PDF, Word (.docx), HTML and ZIP bundles of HTML: "
        "save or export it as one of those.",
    )


def refuse_compound_file(data: bytes) -> ScanFailure:
    """Encrypted packages and the formats from before 2007 share one container."""
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            streams = {path[0].lower() for path in container.listdir(storages=True)}
    except Exception:  # olefile raises many kinds of error on damaged input
        return rejected("malformed_document", "The file is a damaged Office file. Save it again as .docx or PDF.")
    if streams & {"encryptedpackage", "\tdrmcontent"}:
        return rejected(
            "password_required",
            "The document is encrypted. In Word, remove the password or access restriction under "
            "File > Info > Protect Document, save a copy and scan that.",
        )
    if "worddocument" in streams:
        return rejected(
            "legacy_word_format",
            "The file is in the Word 97-2003 format (.doc). In Word, choose File > Save As > Word Document (.docx).",
        )
    return unsupported("an Office 97-2003 file, message or installer, not a Word document")


def refuse_open_package(archive: zipfile.ZipFile) -> None:
    if "mimetype" in archive.NameToInfo:
        declared = next(read_chunks(archive, archive.getinfo("mimetype")), b"")
        for prefix, what in _OPEN_PACKAGES.items():
            if declared.startswith(prefix):
                raise unsupported(what)
