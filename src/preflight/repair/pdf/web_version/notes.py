"""Links each footnote and the mark that calls it, both ways."""

import re
import unicodedata
from collections import Counter, defaultdict

from preflight.repair.pdf.markup.elements import (
    Element,
    add,
    add_text,
    element,
    move_content,
    select,
    text_at,
    words_in,
)

_LABEL = re.compile(r"[(\[^]*(\d{1,3}|[*†‡§¶]{1,3}|[a-z](?=[\s.)])|[ivx]{2,5}(?=[\s.)]))")
# An exponent follows a figure or a short symbol, as in m² and 10⁶.
_NO_POWER = re.compile(r"(?:[^\W\d]{3}|[.,;:!?”\"’%]|[^\W\d]{2}\))\s*$")


def _plain(holder: Element) -> str:
    return unicodedata.normalize("NFKC", words_in(holder))


def _label(note: Element) -> str:
    """Where the label is raised, figures may follow it with no space."""
    start = next((each for each in note.iter() if (each.text or "").strip()), note)
    found = _LABEL.match(f"{unicodedata.normalize('NFKC', start.text or '').strip()} ") or _LABEL.match(_plain(note))
    return found[1] if found else ""


def _parted(note: Element) -> list[Element]:
    """Word gives all the footnotes of a page one tag."""
    notes, label = [note], _label(note)
    for block in list(note)[1:]:
        if label.isdecimal() and _label(block) == str(int(label) + 1):
            notes[-1].addnext(following := element("div", class_="note", lang=note.get("lang")))
            notes, label = [*notes, following], _label(block)
        notes[-1].append(block)
    return notes


def _text_before(mark: Element) -> str:
    return text_at(mark, "preceding::text()[normalize-space()][1]")


def link_notes(notes: list[tuple[int, Element]], marks: list[tuple[int, Element]]) -> None:
    """A mark calls the note with its label on its page, or else the only one in the document, further on."""
    notes = [(page, each) for page, note in notes for each in _parted(note)]
    labels = [_label(note) for _, note in notes]
    counts, within = Counter(labels), {each for _, note in notes for each in note.iter()}
    calls: dict[str, list[tuple[int, Element]]] = defaultdict(list)
    for page, mark in marks:
        if mark not in within:
            calls[_plain(mark).strip("^()[],.")].append((page, mark))
    for number, ((page, note), label) in enumerate(zip(notes, labels, strict=True), 1):
        note.attrib.update({"id": f"note-{number}", "role": "doc-footnote"})
        here = [mark for at, mark in calls[label] if at == page] if label else []
        earlier = [mark for at, mark in calls[label] if at <= page] if label and counts[label] == 1 else []
        callers = _likely(here) or _likely(earlier) or here * (len(here) == 1)
        calls[label] = [(at, mark) for at, mark in calls[label] if mark not in callers]
        for index, mark in enumerate(callers):
            link = _link_around(mark)
            link.attrib.update({"href": f"#note-{number}", "role": "doc-noteref"})
            if not index:
                link.set("id", f"call-{number}")
        if callers:
            end = note[-1] if note[-1].tag == "p" else add(note, "p")
            add_text(end, " ")
            name = f"Back to the text of note {label}"
            add(end, "a", "↩\ufe0e", href=f"#call-{number}", role="doc-backlink", aria_label=name, lang="en")
            for link in select(note, ".//a[starts-with(@href, '#page-') and string-length(normalize-space()) < 4]"):
                link.set("href", f"#call-{number}")


def _likely(marks: list[Element]) -> list[Element]:
    return [
        mark
        for mark in marks
        if not _plain(mark)[-1:].isalnum() or _own_link(mark) is not None or _NO_POWER.search(_text_before(mark))
    ]


def _own_link(mark: Element) -> Element | None:
    link = next(mark.iterancestors("a"), None)
    return link if link is not None and words_in(link).strip("[]()") == words_in(mark) else None


def _link_around(mark: Element) -> Element:
    """A link cannot hold another, so a mark at the end of one moves out."""
    if (link := _own_link(mark)) is not None:
        return link
    if (outer := next(mark.iterancestors("a"), None)) is not None:
        move_content(mark, moved := element(str(mark.tag)))
        moved.tail, outer.tail = outer.tail, None
        outer.addnext(mark := moved)
    move_content(mark, link := element("a"))
    mark.append(link)
    return link
