"""Turns typed lists into real ones that show the same markers."""

import copy
import itertools
import re
from dataclasses import dataclass

from lxml import etree

from preflight.engines.docx.markup import W
from preflight.engines.docx.model import Document, Paragraph
from preflight.engines.ooxml.editing import detach, with_copies
from preflight.engines.ooxml.markup import Element, attribute, child, integer
from preflight.engines.ooxml.rules.typed import ITEM, marker_values
from preflight.repair.office.docx.markup import add, ensure, is_tracked, part_root, pieces, put, set_text, set_value
from preflight.repair.office.job import OfficeRepair

_FORMATS = {"1": "decimal", "i": "lowerRoman", "I": "upperRoman", "a": "lowerLetter", "A": "upperLetter"}
# In twentieths of a point: Word's default tab, and a space at an ordinary size.
_TAB, _SPACE = 720, 55
_ONLY_LEADS_THERE = re.compile(r"\s*(?:PAGEREF|NOTEREF|HYPERLINK)\b", re.I)


@dataclass(frozen=True, slots=True)
class _Item:
    paragraph: Paragraph
    marker: re.Match[str]
    # The elements that hold the marker, each with how many of its characters do.
    holders: list[tuple[Element, int]]

    @property
    def pattern(self) -> str:
        """The marker as a list writes it, with "%1" for the count."""
        symbol = next((holder for holder, _ in self.holders if holder.tag == W + "sym"), None)
        if symbol is not None and re.fullmatch(r"[Ff0]0[2-9A-Fa-f][0-9A-Fa-f]", code := symbol.get(W + "char", "")):
            return chr(int(code, 16))
        typed = self.marker[0].strip()
        return typed.replace(self.marker["count"], "%1") if self.marker["count"] else typed


class _Numbering:
    """Adds lists, each after the last of its kind, without searching the part again."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._last: dict[str, Element] = {}
        self._ids = {
            name: itertools.count(1 + max([0, *(integer(each.get(f"{W}{name}Id")) for each in root.iter(W + name))]))
            for name in ("abstractNum", "num")
        }

    def _add(self, name: str) -> tuple[Element, str]:
        new_id = str(next(self._ids[name]))
        element = etree.SubElement(self._root, W + name, {f"{W}{name}Id": new_id})
        if name in self._last:
            self._last[name].addnext(element)
        else:
            put(self._root, element)
        self._last[name] = element
        return element, new_id

    def new_list(self) -> tuple[Element, str]:
        """Its one level, and the id by which paragraphs join it."""
        (abstract, abstract_id), (instance, list_id) = self._add("abstractNum"), self._add("num")
        set_value(abstract, "multiLevelType", "singleLevel")
        set_value(instance, "abstractNumId", abstract_id)
        return add(abstract, "lvl", ilvl="0"), list_id


def typed_list(job: OfficeRepair[Document]) -> None:
    if not job.may_guess:
        return
    numbering, faults = None, job.faults("typed-list")
    cited = _cited_text(job) if faults else set()
    for fault in faults:
        items = [item for paragraph in dict.fromkeys(fault.subject) if (item := _item(paragraph))]
        if len(items) < len(fault.subject) or len({item.pattern for item in items}) > 1:
            continue
        if (counting := _counting(items)) is None:
            continue
        if any(holder in cited for item in items for holder, _ in item.holders):
            message = (
                "A typed list stays as it is, since a cross-reference repeats one of its numbers and would lose it."
            )
            job.journal.note("list_kept", message)
            continue
        numbering = numbering or _Numbering(part_root(job.draft, "numbering"))
        level, list_id = numbering.new_list()
        _define(level, items[0], *counting)
        for item in items:
            _convert(item, list_id)
        job.changed("typed-list", "inferred", "Turned a typed list into a real list.", fault)


def _cited_text(job: OfficeRepair[Document]) -> set[Element]:
    """The text that fields repeat, by its bookmark or its style. A list's own number is not part of such text."""
    roots = [root for part in {story.part for story in job.file.stories} if (root := job.draft.xml(part)) is not None]
    codes = "".join(
        item.text or "" if item.tag == W + "instrText" else "\n" + item.get(W + "instr", "") + "\n"
        for root in roots
        for item in root.iter(W + "instrText", W + "fldChar", W + "fldSimple")
    )
    repeating = [code.casefold() for code in codes.split("\n") if not _ONLY_LEADS_THERE.match(code)]
    names = set(re.findall(r"\w+", " ".join(repeating)))
    cited: set[Element] = set()
    for root in roots:
        inside: set[str | None] = set()
        for item in root.iter(W + "bookmarkStart", W + "bookmarkEnd", W + "t", W + "sym"):
            if item.tag == W + "bookmarkEnd":
                inside.discard(item.get(W + "id"))
            elif item.get(W + "name", "").casefold() in names:
                inside.add(item.get(W + "id"))
            elif inside:
                cited.add(item)
    if styles := " ".join(code for code in repeating if "styleref" in code):
        for paragraph in job.file.paragraphs:
            if paragraph.format.style_name.casefold() in styles:
                cited.update(paragraph.element.iter(W + "t"))
    return cited


def _item(paragraph: Paragraph) -> _Item | None:
    """None where the marker cannot simply be taken out."""
    marker, elements = ITEM.match(paragraph.text), pieces(paragraph)
    if (
        marker is None
        or elements is None
        or re.search(r"[\n\f\v]", marker[0])
        or 0 in paragraph.unseen
        or paragraph.format.numbered
    ):
        return None
    # Another marker would come to the front, or stay behind as the only typed one.
    if any(ITEM.match(line) for line in paragraph.text[marker.end() :].split("\n")):
        return None
    holders, left = [], marker.end()
    for element, (text, _) in zip(elements, paragraph.runs, strict=True):
        if left > 0:
            holders.append((element, min(left, len(text))))
        left -= len(text)
    generated = any(span and span.start < len(holders) for span in paragraph.generated)
    return None if generated or any(is_tracked(holder) for holder, _ in holders) else _Item(paragraph, marker, holders)


def _counting(items: list[_Item]) -> tuple[str, int] | None:
    """The format and the first value that give every item the marker it has."""
    if items[0].marker["count"] is None:
        return "bullet", 1
    if any(len(count := item.marker["count"]) > 1 and count.startswith("0") for item in items):
        return None
    for kind, first in sorted(marker_values(items[0].marker)):
        if all((kind, first + index) in marker_values(item.marker) for index, item in enumerate(items)):
            return _FORMATS[kind], first
    return None


def _define(level: Element, first: _Item, number_format: str, start: int) -> None:
    typed = first.marker[0]
    lead, gap = typed[: -len(typed.lstrip())], typed[len(typed.rstrip()) :]
    follows = "tab" if "\t" in gap or len(gap) > 2 else "space" if gap else "nothing"
    for name, value in (
        ("start", str(start)),
        ("numFmt", number_format),
        ("suff", follows),
        ("lvlText", first.pattern),
    ):
        set_value(level, name, value)
    if lead:
        add(ensure(level, "pPr"), "ind", firstLine=str(sum(_TAB if each == "\t" else _SPACE for each in lead)))
    sign = next(holder for holder, _ in first.holders if holder.tag != W + "tab" and (holder.text or "x").strip())
    if (look := child(sign.getparent(), W + "rPr")) is not None:
        detach(child(put(level, copy.deepcopy(look)), W + "rPrChange"))
    if font := attribute(sign, W + "font"):
        detach(child(ensure(level, "rPr"), W + "rFonts"))
        add(ensure(level, "rPr"), "rFonts", ascii=font, hAnsi=font, hint="default")


def _convert(item: _Item, list_id: str) -> None:
    for each, length in [(each, length) for holder, length in item.holders for each in with_copies(holder)]:
        if rest := (each.text or "")[length:]:
            set_text(each, rest)
        else:
            detach(each)
    for paragraph in with_copies(item.paragraph.element):
        numbering = ensure(paragraph, "pPr", "numPr")
        set_value(numbering, "ilvl", "0")
        set_value(numbering, "numId", list_id)
