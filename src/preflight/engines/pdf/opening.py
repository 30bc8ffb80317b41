"""Opens a PDF as forgivingly as a viewer does, or says why it cannot be opened."""

import io
import re
from typing import BinaryIO

import pikepdf

from preflight.platform.content import PIECE_BYTES, Content, reader
from preflight.platform.failures import ScanFailure, rejected

_OBJECT = re.compile(rb"(?<![0-9])[0-9]{1,10}\s{1,4}[0-9]{1,5}\s{1,4}obj\b")
_INDEX_STREAM = re.compile(rb"/Type\s*/XRef\b(?s:.*)endstream")


def password_required() -> ScanFailure:
    return rejected(
        "password_required",
        "The PDF needs a password to open. Save a copy without the password and scan that copy.",
    )


def malformed(cause: str) -> ScanFailure:
    return rejected(
        "malformed_document",
        f"The PDF is too damaged to read: {cause}. Export it again from its source, or download it again.",
    )


def open_pdf(data: Content, *, inherit: bool = True) -> pikepdf.Pdf:
    """The caller closes it. Its page tree is known to hold a page.

    With `inherit`, each page gets its own copy of what it inherits. The model does without, which halves the time.
    """
    start = data.find(b"%PDF-")
    if start < 0:
        raise malformed("it has no PDF header")
    if _is_cut_off(data):
        raise malformed("its end is missing, as after a download or copy that broke off")
    try:
        # Offsets count from the header, and qpdf looks for that in the first kilobyte only.
        return _open(reader(data, start, _end_of(data)), inherit)
    except pikepdf.PasswordError as error:
        raise password_required() from error
    except (pikepdf.PdfError, RuntimeError, ValueError) as error:
        if b"/Adobe.PubSec" in data:
            raise password_required() from error
        return _open_as_viewer_does(reader(data, start), error)


def _is_cut_off(data: Content) -> bool:
    """qpdf would rebuild a shorter file from the objects that are left. A file that only lost its index is whole."""
    ending = 0
    for mark in (b"%%EOF", b"xref", b"trailer"):
        ending = max(ending, data.rfind(mark, ending))
    objects = list(_OBJECT.finditer(data, ending))
    return bool(objects) and not _INDEX_STREAM.search(data, objects[-1].start())


def _end_of(data: Content) -> int:
    """Without the zeros that it may be padded with."""
    end = len(data)
    while end and data[end - 1] == 0:
        start = max(end - PIECE_BYTES, 0)
        end = start + len(data[start:end].rstrip(b"\0"))
    return end


def _open(file: BinaryIO, inherit: bool = True) -> pikepdf.Pdf:
    pdf = pikepdf.open(file, inherit_page_attributes=inherit)
    if not len(pdf.pages):
        pdf.close()
        raise ValueError("no pages")
    return pdf


def _open_as_viewer_does(file: BinaryIO, first_error: Exception) -> pikepdf.Pdf:
    """PDFium mends some files that qpdf gives up on; its saved copy keeps the tags."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(file) as document:
            copy = io.BytesIO()
            document.save(copy)
        copy.seek(0)
        return _open(copy)
    except (pypdfium2.PdfiumError, pikepdf.PdfError, pikepdf.PasswordError, RuntimeError, ValueError):
        raise malformed("no page of it can be read") from first_error


def count_pages(data: Content) -> int:
    with open_pdf(data, inherit=False) as pdf:
        return len(pdf.pages)
