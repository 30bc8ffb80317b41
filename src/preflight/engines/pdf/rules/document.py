"""The document as a whole: that it is tagged, titled, identified and open to assistive technology."""

import re
from collections.abc import Iterator

from preflight.engines.common.wording import is_placeholder_title
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, rule

_RETAG = fix(
    "Export the document again, with tags.",
    "choose Prepare for accessibility > Automatically tag PDF, then check every tag in the Tags panel.",
    'export with tags. In Word, use Save As > PDF with "Document structure tags for accessibility"; in LibreOffice, '
    'tick "Universal accessibility (PDF/UA)". Printing to PDF drops the tags.',
)
_SET_TITLE = fix(
    "Give the document a title that says what it is, and make viewers show it.",
    'fill in File > Properties > Description > Title, and set Initial View > Show to "Document Title".',
    "fill in the title property (Word: File > Info > Title), then export with the PDF/UA or accessibility option, "
    "which makes viewers show it.",
)
_IDENTIFY = fix(
    "Declare PDF/UA in the metadata, once every other failure is fixed.",
    'open Print Production > Preflight and run the fix-up "Set PDF/UA-1 entry"; for PDF/UA-2, edit the XMP.',
    "choose the PDF/UA option when you export.",
)


def title_of(document: Document) -> str:
    return (document.metadata.title or document.trailer.node("/Info").text("/Title") or "").strip("\0 \t\r\n")


@rule("tagged", "Document has no tags", "blocker", cite("1.3.1", "7.1", "8.2.1 8.2.2", "01-005"), _RETAG)
def tagged(document: Document) -> Iterator[Fault]:
    """Tags give assistive technology the headings, lists, tables, alternatives and reading order."""
    if not document.tagged:
        state = "The document's tag tree is empty" if document.structure.root else "The document has no tags"
        yield Fault(f"{state}, so a screen reader gets no headings, lists, tables, alt text or reading order.")


@rule("marked", "Document does not declare that it is tagged", "major", cite("", "6.2", "6.2"), _RETAG)
def marked(document: Document) -> Iterator[Fault]:
    """Some viewers use the tags only if MarkInfo says that there are any."""
    if document.catalog.node("/MarkInfo").get("/Marked") is not True:
        yield Fault("The catalog's MarkInfo does not set Marked to true.")


@rule("suspects", "Tags are marked as suspect", "minor", cite("", "7.1", "", "01-007"), _RETAG)
def suspects(document: Document) -> Iterator[Fault]:
    """The Suspects flag is the exporter's own warning that its tags may be wrong."""
    if document.catalog.node("/MarkInfo").get("/Suspects") is True:
        yield Fault("MarkInfo sets Suspects to true.")


@rule("title", "Document has no title", "major", cite("2.4.2", "7.1", "8.11.1", "06-003"), _SET_TITLE)
def title(document: Document) -> Iterator[Fault]:
    """A screen reader announces the title first. WCAG accepts it in either the XMP or the Info dictionary."""
    if not title_of(document):
        if document.metadata.title is None:
            yield Fault("The document has no title.")
        else:
            yield Fault("The document's title is empty.", cites={"pdfua1": "", "pdfua2": "", "matterhorn": ""})


@rule(
    "metadata",
    "XMP metadata is missing or has no title",
    "minor",
    cite("", "7.1", "8.11.1", "06-001 06-003"),
    _SET_TITLE,
)
def metadata(document: Document) -> Iterator[Fault]:
    """PDF/UA wants an XMP stream in the catalog, with dc:title in it."""
    xmp = document.metadata
    if not xmp.present:
        yield Fault("The catalog has no XMP metadata stream.", kind="stream", cites=condition("06-001"))
    elif not xmp.well_typed:
        yield Fault("The metadata stream lacks Type Metadata or Subtype XML.", kind="type", cites=condition("06-001"))
    if xmp.present and xmp.title is None and title_of(document):
        yield Fault("The title is in the Info dictionary only, not in dc:title.", cites=condition("06-003"))


@rule(
    "title-quality",
    "Title is a file name or placeholder",
    "minor",
    cite("2.4.2", "7.1", "", "06-004"),
    _SET_TITLE,
    assisted=True,
)
def title_quality(document: Document) -> Iterator[Fault]:
    """A file name or a template's default is no title."""
    text = title_of(document)
    if text and is_placeholder_title(text):
        yield Fault("The title looks like a file name or a placeholder.", name=text)
    elif not text and document.metadata.title is not None:
        yield Fault("The dc:title entry is there, but empty.", cites={"wcag": ""})


@rule(
    "display-title",
    "Viewers show the file name, not the title",
    "minor",
    cite("2.4.2", "7.1", "8.11.2", "07-001 07-002"),
    fix(
        "Make viewers show the title.",
        'set File > Properties > Initial View > Show to "Document Title".',
        "set the title property and export with the PDF/UA or accessibility option.",
    ),
)
def display_title(document: Document) -> Iterator[Fault]:
    """Without DisplayDocTitle, the window and the screen reader give the file's name."""
    value = document.catalog.node("/ViewerPreferences").get("/DisplayDocTitle")
    if value is not True:
        cites = condition("07-001" if value is None else "07-002")
        if not title_of(document):
            cites["wcag"] = ""  # The missing title is the barrier.
        yield Fault(
            f"DisplayDocTitle is {'missing' if value is None else 'false'}, so viewers show the file name.", cites=cites
        )


def _identification_faults(document: Document, part: int, properties: set[str]) -> Iterator[Fault]:
    declared = document.metadata.identification
    if not declared:
        if document.metadata.present:
            yield Fault("The XMP metadata has no PDF/UA identifier.")
        return
    if declared.get("part", "").lstrip("+0") != str(part):
        yield Fault(f"The identifier's pdfuaid:part is not {part}.", kind="part")
    for name in sorted(document.metadata.wrong_prefixes & properties):
        yield Fault(f'The identifier\'s "{name}" is not written with the prefix pdfuaid.', kind=f"prefix {name}")


@rule(
    "ua1-identifier",
    "PDF/UA-1 identifier is missing or wrong",
    "minor",
    cite("", "5", "", "06-002"),
    _IDENTIFY,
    applies=lambda document: document.metadata.present,
)
def ua1_identifier(document: Document) -> Iterator[Fault]:
    """The XMP metadata names part 1 of ISO 14289."""
    yield from _identification_faults(document, 1, {"part", "amd", "corr"})


@rule(
    "ua2-identifier",
    "PDF/UA-2 identifier is missing or wrong",
    "minor",
    cite(ua2="5"),
    _IDENTIFY,
    applies=lambda document: document.metadata.present,
)
def ua2_identifier(document: Document) -> Iterator[Fault]:
    """The XMP metadata names part 2 of ISO 14289, and its year."""
    yield from _identification_faults(document, 2, {"part", "rev"})
    if document.metadata.identification and document.metadata.identification.get("rev") != "2024":
        yield Fault("The identifier's pdfuaid:rev is not 2024, the year of PDF/UA-2.", kind="rev")


@rule(
    "ua1-version",
    "File is not PDF 1.0 to 1.7",
    "minor",
    cite(ua1="6.1"),
    fix(
        "Save the file as PDF 1.7, or check it against PDF/UA-2.",
        'use Save As Other > Optimized PDF, compatible with "Acrobat 8.0 and later".',
        "choose PDF 1.7 when you export.",
    ),
)
def ua1_version(document: Document) -> Iterator[Fault]:
    """PDF/UA-1 is built on PDF 1.7."""
    start = document.data.find(b"%PDF-")
    if not re.match(rb"%PDF-1\.[0-7][\r\n]", document.data[start : start + 9]):
        yield Fault("The file's header is not %PDF-1.0 to %PDF-1.7 on a line of its own.")


@rule(
    "permissions",
    "Security settings block screen readers",
    "major",
    cite("", "7.16", "", "26-001 26-002"),
    fix(
        "Allow text access for screen readers.",
        'under File > Properties > Security > Change Settings, tick "Enable text access for screen reader devices".',
        "export without restrictions, or allow text access for accessibility tools.",
    ),
    applies=lambda document: "/Encrypt" in document.trailer,
)
def permissions(document: Document) -> Iterator[Fault]:
    """Bit 10 of an encrypted file's permissions lets assistive technology extract the content."""
    # A file with no P at all (26-001) cannot be decrypted, so it is refused before any rule runs.
    if not document.trailer.node("/Encrypt").integer("/P") & 512:
        yield Fault("The permissions forbid extracting content for accessibility.", cites=condition("26-002"))
