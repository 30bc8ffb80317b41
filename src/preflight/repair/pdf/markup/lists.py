"""Lists and tables of contents. An item keeps its own number, since other text may cite it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from preflight.engines.pdf.layout.markers import marker_of
from preflight.repair.pdf.markup.elements import Element, add, element, is_blank, last_child, move_content
from preflight.repair.pdf.markup.words import Words

if TYPE_CHECKING:
    from preflight.repair.pdf.markup.writer import Writer

# A box or a tick may say something, so it stays.
_BULLET = re.compile("\\s*(?:[•‣⁃∙·▪■●○◦◆♦❖▶►▸➢➤\ue000-\uf8ff\ufffd\u3013]|[-–o§*]\\s*$)\\s*")


def write_list(writer: Writer, into: Element, number: int) -> None:
    is_contents = writer.parts[number].role == "TOC"
    made = element("ul", class_="contents" if is_contents else None)
    members = list(writer.members(number))
    starts = [_start(writer, kid) for kid in members if isinstance(kid, int) and writer.role_of(kid) == "LI"]
    markers = [marker_of(words.text.strip()) if words else None for words, _ in starts]
    bullets = [words for words, _ in starts if words and _BULLET.match(words.text)]
    own = [is_label or bool(marker) for (_, is_label), marker in zip(starts, markers, strict=True)]
    if sum(own) > len(bullets):
        made.tag = "ol" if any(marker and marker.positions for marker in markers) else "ul"
        # Safari takes a list without the browser's own markers for none.
        made.attrib.update({"class": "labelled", "role": "list"})
    else:
        for words in bullets:
            words.text = _BULLET.sub("", words.text, count=1)
    for kid in members:
        role, last = writer.role_of(kid), last_child(made)
        if isinstance(kid, int) and role in ("LI", "TOCI"):
            _write_item(writer, made, kid)
        else:
            writer.flow(into if last is None and role == "Caption" else _item_for(made), [kid], writer.parts[number])
    for item in [each for each in made if is_blank(each) and not each.xpath(".//@id")]:
        made.remove(item)
    writer.place(into, made)


def _item_for(made: Element) -> Element:
    """A list within a list belongs to the item before it."""
    return add(made, "li") if (last := last_child(made)) is None else last


def _start(writer: Writer, item: int) -> tuple[Words | None, bool]:
    """Its first words, and whether they are a label."""
    first = next(writer.members(item), None)
    label = writer.first_words(first) if isinstance(first, int) and writer.role_of(first) == "Lbl" else None
    return label or writer.first_words(item), label is not None


def _write_item(writer: Writer, made: Element, number: int) -> None:
    """Its label goes on the first line of its body."""
    item = add(made, "li")
    item.tail = "\n"
    has_label = _start(writer, number)[1]
    writer.fill(item, number)
    if has_label and len(item) > 1 and item[0].tag == "p" and item[1].tag in ("p", "h1", "h2", "h3", "h4", "h5", "h6"):
        label, body = item[0], item[1]
        item.remove(label)
        label.tag, label.tail, body.text = "span", f" {body.text or ''}", None
        label.attrib.clear()
        label.set("class", "label")
        body.insert(0, label)
        if len(item) == 1 and body.tag == "p" and not body.attrib:
            item.remove(body)
            move_content(body, item)
