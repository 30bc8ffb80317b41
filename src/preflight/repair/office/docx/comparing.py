"""Compares a fixed Word document with its source."""

from collections.abc import Iterator

from preflight.engines.docx.model import Document, Paragraph
from preflight.engines.docx.pages import estimate_pages
from preflight.engines.docx.reader import read_document
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.rules.typed import ITEM
from preflight.repair.contract import Comparison, Harm
from preflight.repair.office.comparing import changed_rules, compare_packages

_KEPT = """p r tbl tr tc sectPr ins del delText moveFrom moveTo rPrChange pPrChange commentRangeStart commentRangeEnd
    commentReference bookmarkStart bookmarkEnd fldChar fldSimple instrText hyperlink sdt drawing pict object oMath
    footnoteReference endnoteReference style abstractNum num"""
_RESTYLING = ("docx.fake-heading", "docx.heading-skip", "docx.heading-empty")


def compare(source: bytes, comparison: Comparison) -> list[Harm]:
    return compare_packages(source, comparison, _KEPT, _compare_documents)


def _compare_documents(source: Package, fixed: Package, comparison: Comparison) -> Iterator[Harm]:
    before, after = read_document(source), read_document(fixed)
    if _objects(before) != _objects(after):
        yield Harm("paragraphs, links, fields or pictures differ")
        return
    reworded = bool({"link-name", "link-text"} & changed_rules(comparison))
    coloured = not comparison.options.fix_contrast
    for old, new in zip(before.paragraphs, after.paragraphs, strict=True):
        old_runs, new_runs = (_runs(each, without_links=reworded, coloured=coloured) for each in (old, new))
        if old_runs == new_runs:
            continue
        old_letters, new_letters = ([(c, look) for text, look in runs for c in text] for runs in (old_runs, new_runs))
        if new.format.numbered and not old.format.numbered and (marker := ITEM.match(old.text)):
            old_letters = old_letters[marker.end() :]
        if [letter for letter, _ in old_letters] != [letter for letter, _ in new_letters]:
            yield Harm(f"the text of paragraph {old.number} differs", ("docx.typed-list", "docx.link-text"))
            return
        if old_letters != new_letters:
            yield Harm(f"paragraph {old.number} looks different", _RESTYLING)
            return
    if not reworded and abs(estimate_pages(before) - estimate_pages(after)) > 1:
        yield Harm("its length changes by more than a page", _RESTYLING)


def _objects(document: Document) -> tuple[object, ...]:
    return (
        [paragraph.fields for paragraph in document.paragraphs],
        [link.target for link in document.links],
        [(graphic.kind, graphic.content) for graphic in document.graphics],
        [control.kind for control in document.controls],
    )


def _runs(paragraph: Paragraph, *, without_links: bool, coloured: bool) -> list[tuple[str, object]]:
    linked = set().union(*paragraph.linked) if without_links else set()
    return [
        (text, (format_.size, format_.bold, format_.capitals, coloured and format_.colour))
        for index, (text, format_) in enumerate(paragraph.runs)
        if index not in linked
    ]
