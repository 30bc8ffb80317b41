"""The files that a PDF carries inside it. A scan does not open them, so it has to say so."""

import re
from pathlib import PurePosixPath

from preflight.engines.common.wording import counted, excerpt
from preflight.engines.contract import Limitation
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.rules.annotations import media_clips
from preflight.engines.pdf.rules.files import embedded_files, file_name

# What programs read, or what is plain text. Anything else may be a document with barriers of its own.
_DATA_SUFFIXES = frozenset(".xml .xsd .xmp .json .csv .tsv .txt .tex .bib .css .mml .joboptions .icc .p7s".split())  # noqa: SIM905
_DATA_TYPE = re.compile(r"text/(plain|csv|css|xml)|application/(xml|json|x-tex|mathml\+xml)")


def _is_data(file: Node) -> bool:
    suffix = PurePosixPath(file_name(file)).suffix.lower()
    media_type = next((each.name("/Subtype") for each in file.node("/EF").children()), None) or ""
    # LaTeX attaches its style rules as HTML, for programs that derive a web page from the tags.
    if suffix == ".html" and file.name("/AFRelationship") == "Supplement":
        return True
    if file_name(file).endswith(".accreport.html"):  # Acrobat's checker attaches its own report.
        return True
    return suffix in _DATA_SUFFIXES if suffix else bool(_DATA_TYPE.fullmatch(media_type))


def unread_attachments(document: Document) -> list[Limitation]:
    is_portfolio = "/Collection" in document.catalog
    played = {clip.node("/D").key for clip, _ in media_clips(document)}
    files = [file for file, _ in embedded_files(document) if file.key not in played and file.node("/EF").children()]
    unread = [file for file in files if is_portfolio or not _is_data(file)]
    if not unread:
        return []
    opening = "This is a portfolio, and only its cover was checked. It holds" if is_portfolio else "The PDF holds"
    message = (
        f"{opening} {counted(len(unread), 'attached file')} that the scan did not open. "
        "Save each from the Attachments panel of a PDF viewer and scan it, or publish it beside the PDF."
    )
    names = tuple(excerpt(file_name(file)) or "(no name)" for file in unread)
    return [Limitation("attachments_not_checked", message, incomplete=True, names=names)]
