"""Writes the web version as one HTML page, with no script and nothing to fetch. Runs in the sandbox."""

import re
from contextlib import closing, suppress
from pathlib import PurePosixPath
from urllib.parse import quote

import pikepdf
from lxml import etree

from preflight.engines.common.wording import collapse
from preflight.engines.pdf.doubts import fix_record
from preflight.engines.pdf.engine import collector_paused
from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED
from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.rules.document import title_of
from preflight.engines.pdf.semantic.building import from_tags
from preflight.engines.pdf.semantic.model import ROOT
from preflight.platform.content import Content
from preflight.platform.failures import rejected
from preflight.repair.contract import NO_WEB_VERSION
from preflight.repair.pdf.markup.elements import (
    Element,
    clean,
    element,
    inner_html,
    select,
    template,
    text_at,
    words_in,
)
from preflight.repair.pdf.web_version.annotations import safe_address
from preflight.repair.pdf.web_version.navigation import contents_of, link_entries, mark_pages, rank_headings
from preflight.repair.pdf.web_version.notes import link_notes
from preflight.repair.pdf.web_version.seen import told
from preflight.repair.pdf.web_version.tables import fit_tables, name_headers
from preflight.repair.pdf.web_version.writer import PublicWriter

_LEADERS, _BLANK = re.compile(r"(?:[.…·] ?){5,}"), re.compile(r"_{13,}")
_XFA = "The PDF is a dynamic XFA form, whose content is not on its pages. Export it as an ordinary PDF."
_UNTAGGED = "The PDF has no tags to make a web version from. Fix it again, and do not turn the guesses down."
_LOST_LETTERS = re.compile(f"[{UNMAPPED}{UNNAMED}]")


def web_version(data: Content, name: str, address: str | None) -> bytes:
    """It links to the PDF at its address, or else by its name, in the same folder."""
    with collector_paused(), open_pdf(data) as pdf:
        document = read_document(pdf, data)
        builder = from_tags(document)
        writer, body = PublicWriter(builder), element("main")
        with closing(writer.pictures):
            writer.content(body, ROOT)
        if document.dynamic_xfa or not (words_in(body) or body.find(".//img") is not None):
            cause = _XFA if document.dynamic_xfa else _UNTAGGED
            raise rejected(NO_WEB_VERSION, cause)
        headings = [(page, each) for page, each in writer.headings if body in each.iterancestors()]
        labels, file_name = _page_labels(pdf, document), PurePosixPath(name).name
        title = clean(collapse(told(document, title_of(document)) or "")) or PurePosixPath(file_name).stem
        has_title = rank_headings([each for _, each in headings], title)
        link_notes([(page, each) for page, each in writer.notes if body in each.iterancestors()], writer.marks)
        link_entries(body, headings)
        mark_pages(body, writer.anchors, labels)
        fit_tables(body)
        name_headers(writer.headed, writer.cells)
        _tidy(body, writer.language)
        words = words_in(body)[:20_000].split()
        html = template(__package__ or "", "web_version.html").render(
            title=title,
            has_title=has_title,
            language=writer.language,
            right_to_left=2 * sum(map(is_right_to_left, words)) > len(words),
            original=(address and safe_address(address)) or quote(file_name, errors="replace"),
            contents=contents_of([each for _, each in headings]),
            labels=labels,
            doubted=sorted(
                {
                    at.page_number
                    for query in builder.model().doubts
                    for at in query.places
                    if at.page_number <= len(labels)
                }
            ),
            lacking=sorted(_pages_with_gaps(document) | writer.pictures.undrawn),
            is_guessed=bool(fix_record(document.catalog).nodes("/Inferred")),
            is_partial=document.partial,
            undescribed=len(select(body, ".//img[not(@alt)]")),
            has_fields=writer.has_fields,
            body=inner_html(body),
        )
        return html.encode(errors="replace")


def _page_labels(pdf: pikepdf.Pdf, document: Document) -> list[str]:
    with suppress(pikepdf.PdfError, ValueError, TypeError, KeyError, RuntimeError):
        if "/PageLabels" in document.catalog:
            return [clean(told(document, page.label[:20]) or str(n)) for n, page in enumerate(pdf.pages, 1)]
    return [str(page.number) for page in document.pages]


def _pages_with_gaps(document: Document) -> set[int]:
    """With words that are in no tag, or letters that the file does not name."""
    return {
        page.number
        for page in document.pages
        for run in page.runs
        if not (run.unseen or run.mark.artifact)
        and (
            any(map(str.isalnum, run.text))
            if not run.mark.piece
            else _LOST_LETTERS.search(run.text) and not run.mark.piece.element.replaced
        )
    }


def _tidy(body: Element, language: str | None) -> None:
    """Rows of dots and lines to write on were measured for the PDF's page."""
    for each in select(body, ".//*[@lang]"):
        if each.get("lang") == (text_at(each, "ancestor::*[@lang][1]/@lang") or language):
            del each.attrib["lang"]
    for each in body.iter("span", "div"):
        if not each.attrib:
            each.tag = "bare"
    etree.strip_tags(body, "bare")
    for each in body.iter():
        each.text, each.tail = (
            text and _BLANK.sub("_" * 12, _LEADERS.sub(" … ", text)) for text in (each.text, each.tail)
        )
