"""Says why an old or encrypted Office file, or an OpenDocument file, cannot be scanned."""

import io
import zipfile

from preflight.engines.common.archive import read_chunks
from preflight.platform.failures import ScanFailure, rejected

FORMATS = "PDF, Word (.docx), PowerPoint (.pptx), Excel (.xlsx), HTML and ZIP bundles of HTML"
# By the stream that holds the content.
_OLD_FORMATS = {
    "worddocument": ("legacy_word_format", "Word", ".doc", "Word Document (.docx)"),
    "powerpoint document": ("unsupported_media_type", "PowerPoint", ".ppt", "PowerPoint Presentation (.pptx)"),
    "workbook": ("unsupported_media_type", "Excel", ".xls", "Excel Workbook (.xlsx)"),
    "book": ("unsupported_media_type", "Excel", ".xls", "Excel Workbook (.xlsx)"),
}
_OPEN_PACKAGES = {
    b"application/vnd.oasis.opendocument": "an OpenDocument file",
    b"application/epub+zip": "an EPUB book",
}


def unsupported(what: str) -> ScanFailure:
    return rejected(
        "unsupported_media_type",
        f"The file is {what}. Preflight scans {FORMATS}: save or export it as one of those.",
    )


def refuse_compound_file(data: bytes) -> ScanFailure:
    """Encrypted packages and the formats from before 2007 share one container."""
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            streams = {path[0].lower() for path in container.listdir(storages=True)}
    except Exception:  # olefile raises many kinds of error on damaged input
        return rejected(
            "malformed_document", "The file is a damaged Office file. Save it again, or export it as a PDF."
        )
    if streams & {"encryptedpackage", "\tdrmcontent"}:
        return rejected(
            "password_required",
            "The document is encrypted. In Word, PowerPoint or Excel, remove the password or access restriction under "
            "File > Info > Protect, save a copy and scan that.",
        )
    for stream, (code, program, suffix, saved_as) in _OLD_FORMATS.items():
        if stream in streams:
            return rejected(
                code,
                f"The file is in the {program} 97-2003 format ({suffix}). "
                f"In {program}, choose File > Save As > {saved_as}.",
            )
    return unsupported("an old Office file of another kind, a message or an installer")


def refuse_open_package(archive: zipfile.ZipFile) -> None:
    if "mimetype" in archive.NameToInfo:
        declared = next(read_chunks(archive, archive.getinfo("mimetype")), b"")
        for prefix, what in _OPEN_PACKAGES.items():
            if declared.startswith(prefix):
                raise unsupported(what)
