"""Compares a fixed Word document with its source."""

import re
from collections.abc import Iterator

from preflight.engines.docx.markup import W
from preflight.engines.docx.model import Document, Paragraph
from preflight.engines.docx.pages import estimate_pages
from preflight.engines.docx.reader import read_document
from preflight.engines.ooxml.markup import local_name
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.rules.typed import ITEM
from preflight.repair.contract import Comparison, Harm
from preflight.repair.office.harm_check import changed_rules, compare_packages, is_harmful_recolouring

_KEPT = """p r tbl tr tc sectPr ins del delText moveFrom moveTo rPrChange pPrChange commentRangeStart commentRangeEnd
    commentReference bookmarkStart bookmarkEnd fldChar fldSimple instrText hyperlink sdt drawing pict object oMath
    footnoteReference endnoteReference style abstractNum num"""
_OF_FIELDS = [W + name for name in ("bookmarkStart", "bookmarkEnd", "fldChar", "fldSimple", "instrText", "t")]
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
    if _repeated_text(source, before) != _repeated_text(fixed, after):
        yield Harm("a cross-reference would read differently", ("docx.typed-list", "docx.link-text"))
    for old, new in zip(before.paragraphs, after.paragraphs, strict=True):
        if not coloured and _is_badly_recoloured(before, old, new):
            yield Harm(f"a new colour in paragraph {old.number} may not suit what is behind it", ("docx.contrast",))
            return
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


def _repeated_text(package: Package, document: Document) -> dict[str, str]:
    """What each bookmark holds that a field shows again. A link's words may be changed on purpose."""
    held: dict[str, list[str]] = {}
    codes: list[str] = []
    for part in dict.fromkeys(story.part for story in document.stories):
        root, opened = package.xml(part), {}
        for item in () if root is None else root.iter(*_OF_FIELDS):
            name = local_name(item)
            if name == "bookmarkStart":
                opened[item.get(W + "id")] = held.setdefault(item.get(W + "name", "").lower(), [])
            elif name == "bookmarkEnd":
                opened.pop(item.get(W + "id"), None)
            elif name == "instrText" and codes:
                codes[-1] += item.text or ""
            elif name != "t":
                codes.append(item.get(W + "instr", ""))
            elif opened and next(item.iterancestors(W + "hyperlink"), None) is None:
                for pieces in opened.values():
                    pieces.append(item.text or "")
    fields = (re.findall(r"\w+", code.lower()) for code in codes)
    shown = {word for words in fields if words[:1] not in (["pageref"], ["noteref"], ["hyperlink"]) for word in words}
    return {name: "".join(pieces) for name, pieces in held.items() if name in shown}


def _is_badly_recoloured(document: Document, old: Paragraph, new: Paragraph) -> bool:
    """From the end, since a list's typed marker may be gone. Reworded links put the letters out of step."""
    pairs = [(old.format.marker, new.format.marker)] if old.format.marker else []
    if old.text.endswith(new.text):
        letters = ([format_ for text, format_ in reversed(each.runs) for _ in text] for each in (old, new))
        pairs += set(zip(*letters, strict=False))
    behind = old.format.background or old.backdrop or document.page
    return any(
        is_harmful_recolouring(was.colour, now.colour if now else None, (was.background or behind,), was.size)
        for was, now in pairs
    )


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
