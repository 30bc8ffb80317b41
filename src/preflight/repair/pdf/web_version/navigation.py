"""The ways through the page: its headings, its contents, and the places where the PDF's pages start."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from preflight.engines.pdf.layout.lines import letters_and_digits
from preflight.repair.pdf.markup.elements import Element, element, move_content, select, text_at, words_in

_LEVELS_LISTED = 3


@dataclass(slots=True)
class Entry:
    id: str
    text: str
    entries: list["Entry"] = field(default_factory=list)


def rank_headings(headings: list[Element], title: str) -> bool:
    """A page has one heading at the top, and skips no level. True where the document's first heading is that one."""
    levels = [int(str(each.tag)[1]) for each in headings]
    has_title = bool(levels) and all(level > levels[0] for level in levels[1:])
    if headings and letters_and_digits(_title(headings[0])) == letters_and_digits(title):
        has_title, levels[0] = True, 0
    above: list[int] = []
    for number, (heading, level) in enumerate(zip(headings, levels, strict=True), 1):
        above = [*(each for each in above if each < level), level]
        heading.tag = f"h{min(len(above) + (not has_title), 6)}"
        heading.set("id", f"section-{number}")
    return has_title


def contents_of(headings: list[Element]) -> list[Entry]:
    lists: list[list[Entry]] = [[]]
    for heading in headings:
        depth = int(str(heading.tag)[1]) - 1
        if 0 < depth <= min(_LEVELS_LISTED, len(lists)) and (text := _title(heading)):
            lists[depth - 1].append(entry := Entry(heading.get("id", ""), text))
            lists[depth:] = [entry.entries]
    return lists[0]


def _title(heading: Element) -> str:
    added = "ancestor::*[@role='doc-noteref' or @class='aloud' or @class='page']"
    return " ".join(text_at(heading, f".//text()[not({added})] | .//img/@alt").split())


def link_entries(body: Element, headings: list[tuple[int, Element]]) -> None:
    """An entry of the document's own contents leads to its heading, where only one has its words."""
    named: dict[str, list[tuple[int, Element]]] = {}
    for page, heading in headings:
        named.setdefault(letters_and_digits(_title(heading)), []).append((page, heading))
    for item in select(body, ".//ul[@class='contents']/li"):
        line = item[0] if len(item) and item[0].tag == "p" else item
        if select(line, "ul|ol|p|div") or not (words := words_in(line)):
            continue
        found = named.get(letters_and_digits(re.sub(r"[\s.…]+(?:\d+|[ivxl]+)$", "", words))) or named.get(
            letters_and_digits(words), []
        )
        if links := line.findall(".//a"):
            for link in links:
                for page, heading in found:
                    if link.get("href") == f"#page-{page}":
                        link.set("href", f"#{heading.get('id')}")
        elif len(found) == 1:
            move_content(line, link := element("a", href=f"#{found[0][1].get('id')}"))
            line.append(link)


def mark_pages(body: Element, anchors: dict[int, Element], labels: list[str]) -> None:
    """Every page can be linked to. Its number shows before the block that it starts with, or else in the text."""
    placed = {number: anchor for number, anchor in anchors.items() if body in anchor.iterancestors()}
    numbers = sorted(placed)
    for number, anchor in placed.items():
        placed[number] = mark = _lifted(anchor, body)
        mark.text = f"Page {labels[number - 1]}" if mark.tag == "div" else f"[Page {labels[number - 1]}] "
        mark.set("lang", "en")
    for number in (each for each in range(1, len(labels) + 1) if each not in placed):
        blank, following = element("span", id=f"page-{number}"), bisect_left(numbers, number)
        if following < len(numbers):
            placed[numbers[following]].addprevious(blank)
        else:
            body.append(blank)


def _only_groups(holder: Element, body: Element) -> bool:
    return all(
        each is body or (each.tag == "div" and not each.get("class")) for each in (holder, *holder.iterancestors())
    )


def _lifted(anchor: Element, body: Element) -> Element:
    block = anchor
    while (parent := block.getparent()) is not None and not _only_groups(parent, body):
        earlier = (words_in(each) + (each.tail or "") for each in block.itersiblings(preceding=True))
        if (parent.text or "").strip() or any(map(str.strip, earlier)):
            return anchor
        block = parent
    if block is not anchor:
        block.addprevious(lifted := element("div"))
        lifted.attrib.update(anchor.attrib)
        anchor.attrib.clear()
        anchor = lifted
    anchor.tag, anchor.tail = "div", anchor.tail or "\n"
    return anchor
