"""Admits or refuses a file by its content, never by its name. Each format's parser loads only when it is needed."""

from preflight.engines.common.handover import hold
from preflight.engines.intake.contract import (
    HTML,
    MAX_BYTES,
    MAX_DOCUMENT_BYTES,
    MAX_DOCUMENT_PAGES,
    PDF,
    ZIP,
    Intake,
    OldFile,
    too_large,
)
from preflight.engines.intake.office import FORMATS, refuse_compound_file, refuse_open_package, unsupported
from preflight.engines.intake.signatures import OPEN_MANIFEST, Container, container_of, other_format, text_of
from preflight.platform.content import Content, as_bytes
from preflight.platform.failures import rejected
from preflight.standards.kinds import KINDS, OLD_FORMATS

_AMOUNTS = {"docx": "an estimated {:,} pages", "pptx": "{:,} slides", "xlsx": "{:,} visible sheets"}
_NAMES = {HTML: "an HTML page", ZIP: "a ZIP archive"} | {
    kind.media_type: f"{'an' if kind.title[0] in 'AEIO' else 'a'} {kind.title}"
    for kind in KINDS.values()
    if kind.is_document
}


def inspect(data: Content, declared_media_type: str | None, max_pages: int = MAX_DOCUMENT_PAGES) -> Intake:
    """Raises a `rejected` failure with a stable code. With no declared type, the content alone decides."""
    intake = _inspect(data, declared_media_type)
    if not KINDS[intake.asset_type].is_document and len(data) > MAX_BYTES:
        raise too_large(MAX_BYTES)
    if (intake.page_count or 0) > max_pages:
        amount = _AMOUNTS.get(intake.asset_type, "{:,} pages").format(intake.page_count)
        elsewhere = ", or use the console or the command without --server" * (max_pages < MAX_DOCUMENT_PAGES)
        message = f"The document has {amount} and the limit is {max_pages:,}. Split it and scan each part{elsewhere}."
        raise rejected("page_limit_exceeded", message)
    return intake


def _inspect(data: Content, declared_media_type: str | None) -> Intake:
    if not data or data.isspace():
        raise rejected("empty_file", "The file is empty. Check that it was saved or downloaded in full.")
    if len(data) > MAX_DOCUMENT_BYTES:
        raise too_large()
    container = container_of(data)
    if old := _old_file(data, container, declared_media_type):
        return Intake(OLD_FORMATS[old.suffix].media_type, OLD_FORMATS[old.suffix].modern, old=old)
    match container:
        case "executable":
            raise rejected("executable_content", "The file is a program, not a document. Send the document itself.")
        case "ole":
            raise refuse_compound_file(as_bytes(data))
        case "pdf":
            _expect(PDF, declared_media_type)
            return _pdf(data)
        case "zip":
            return _package(as_bytes(data), declared_media_type)
        case "html":
            _expect(HTML, declared_media_type)
            return Intake(HTML, "html")
    raise _unrecognized(data, declared_media_type)


def _old_file(data: Content, container: Container | None, declared: str | None) -> OldFile | None:
    """`/v1/uploads` has no media type for these, so what is declared there is refused as before."""
    if declared in _NAMES or not (container in ("ole", "rtf") or (container == "zip" and OPEN_MANIFEST in data)):
        return None
    from preflight.engines.common.archive import open_archive
    from preflight.engines.intake import old_formats

    if container == "zip":
        with open_archive(as_bytes(data), office=True) as archive:
            return old_formats.read_open_document(archive)
    return (old_formats.read_rich_text if container == "rtf" else old_formats.read_compound_file)(as_bytes(data))


def _unrecognized(data: Content, declared: str | None) -> Exception:
    what = other_format(data) or ("text with no HTML structure" if text_of(data) else "of no known format")
    if declared in _NAMES:
        return rejected(
            "signature_mismatch",
            f"The file was declared as {_NAMES[declared]}, but its content is {what}. "
            f"Renaming a file does not convert it: save or export it as one of {FORMATS}.",
        )
    return unsupported(what)


def _expect(detected: str, declared: str | None) -> None:
    if declared is not None and declared != detected:
        raise rejected(
            "media_type_mismatch",
            f"The file is {_NAMES[detected]}, but was declared as {_NAMES.get(declared, 'another type')}. "
            f"Send it again as {detected}.",
        )


def _pdf(data: Content) -> Intake:
    from preflight.engines.pdf.opening import open_pdf

    pages = len(hold(data, open_pdf(data, inherit=False)).pages)
    return Intake(PDF, "pdf", pages, "pdf_parser")


def _package(data: bytes, declared: str | None) -> Intake:
    from preflight.engines.common.archive import open_archive
    from preflight.engines.intake.bundle import html_files

    with open_archive(data, office=True) as archive:
        names = {name.lower().replace("\\", "/") for name in archive.namelist()}
        if names & {"[content_types].xml", "_rels/.rels", "word/document.xml"}:
            return _office(data, declared)
    with open_archive(data) as archive:
        refuse_open_package(archive)
        _expect(ZIP, declared)
        return Intake(ZIP, "html", html_files=html_files(archive))


def _office(data: bytes, declared: str | None) -> Intake:
    from preflight.engines.ooxml.package import Package

    package = Package(data)
    kind = KINDS[package.format.suffix]
    _expect(kind.media_type, declared)
    if kind.type == "pptx":
        from preflight.engines.pptx.reader import count_slides

        return Intake(kind.media_type, kind.type, count_slides(package), "pptx_slides")
    if kind.type == "xlsx":
        from preflight.engines.xlsx.reader import count_sheets

        return Intake(kind.media_type, kind.type, count_sheets(package), "xlsx_visible_sheets")
    from preflight.engines.docx.pages import estimate_pages
    from preflight.engines.docx.reader import read_document

    pages = estimate_pages(hold(data, read_document(package)))
    return Intake(kind.media_type, kind.type, pages, "docx_structural_estimate_v1")
