"""Writes the parts of a model as HTML, after the PDF Association's "Deriving HTML from PDF"."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from preflight.engines.pdf.joining import is_right_to_left
from preflight.engines.pdf.semantic.model import Item, Kid, Model, Part, items_in, walk
from preflight.engines.pdf.semantic.stops import PICTURES, text_of
from preflight.repair.languages import language_tag
from preflight.repair.pdf.markup import lists, tables
from preflight.repair.pdf.markup.elements import (
    Element,
    add,
    add_text,
    element,
    is_blank,
    last_child,
    move_content,
    words_in,
)
from preflight.repair.pdf.markup.words import Words, worded

NOTES = ("Note", "FENote")
_HEADING = re.compile(r"H\d*|Title")
_PHRASES = {"Em": "em", "Strong": "strong", "Code": "code"}
_INLINE = frozenset(
    {"", "Span", "Link", "Reference", "Annot", "Form", "Quote", "Lbl", "Sub", "NonStruct", "Private", "MathML"}
    | {"Ruby", "RB", "RT", "RP", "Warichu", "WT", "WP", "BibEntry", *_PHRASES}
)
_GROUPS = frozenset({"Document", "DocumentFragment", "Part", "Art", "Sect", "Div", "NonStruct", "Index", ""})
# Browsers flatten a deeper page themselves, and Python's stack has an end.
_MAX_DEPTH = 60


class Writer(ABC):
    """Text, headings, lists and tables are the same for every reader. A subclass says how the rest is shown."""

    def __init__(self, model: Model) -> None:
        self.parts = model.parts
        self.language = language_tag(model.language or "")
        self.words = worded(model, self.replacement)
        self._blocks = self._holders_of_blocks()
        self._depth = 0
        self._later: list[Element] = []

    @abstractmethod
    def replacement(self, part: Part) -> str | None:
        """The text that takes the place of its content."""

    @abstractmethod
    def picture(self, into: Element, number: int) -> None: ...

    @abstractmethod
    def other(self, into: Element, item: Item, holder: Part) -> None:
        """An annotation, or shapes and images that are in no figure."""

    @abstractmethod
    def marked(self, made: Element, number: int) -> None:
        """Finishes the element of a part, once it has its content."""

    def text(self, into: Element, words: Words) -> None:
        add_text(add(into, words.script) if words.script and not words.is_replacement else into, words.text)

    def later(self, block: Element) -> None:
        """For a block that turns up within a paragraph. It follows that paragraph."""
        self._later.append(block)

    def take_later(self) -> list[Element]:
        later, self._later = self._later, []
        return later

    def flow(self, into: Element, kids: Iterable[Kid], holder: Part) -> None:
        """As blocks. What is only a phrase gets a paragraph."""
        outer, self._later = self._later, []
        for block, group in groupby(self._opened(kids, holder), lambda each: self._own_block(*each)):
            if block and self._is_block(block):
                self._block(into, block)
            else:
                paragraph = element("p")
                for kid, parent in group:
                    self.phrases(paragraph, [kid], parent)
                self.place(into, paragraph)
            into.extend(self.take_later())
        self._later = outer

    def place(self, into: Element, block: Element) -> None:
        """One that is blank leaves only the anchors in it."""
        if is_blank(block):
            self._later += [each for each in block.iterdescendants() if each.get("id")]
            return
        if is_right_to_left(words_in(block)) and block.tag not in ("ul", "ol", "div"):
            block.set("dir", "auto")
        block.tail = "\n"
        into.append(block)

    def fill(self, into: Element, number: int) -> None:
        """A list's item or a table's cell. A lone paragraph in it needs no element."""
        self.content(into, number)
        if len(into) == 1 and into[0].tag == "p" and not into[0].attrib:
            into.remove(paragraph := into[0])
            move_content(paragraph, into)
        self._finish(into, number)

    def content(self, into: Element, number: int) -> None:
        part = self.parts[number]
        if number in self.words or self._depth > _MAX_DEPTH:
            self._inside(paragraph := element("p"), number)
            self.place(into, paragraph)
            into.extend(self.take_later())
        else:
            self._depth += 1
            self.flow(into, part.kids, part)
            self._depth -= 1

    def phrases(self, into: Element, kids: Iterable[Kid], holder: Part) -> None:
        for kid in kids:
            if isinstance(kid, int):
                self._phrase(into, kid)
            elif kid.kind == "text":
                if kid in self.words:  # Otherwise a part around it is read by a text of its own.
                    self._write(into, self.words[kid])
            elif kid.page_number:
                self.other(into, kid, holder)

    def members(self, number: int, *roles: str) -> Iterator[Kid]:
        """Its kids, with groups and parts of these roles opened."""
        pending = list(reversed(self.parts[number].kids))
        while pending:
            kid = pending.pop()
            if isinstance(kid, int) and kid not in self.words and self.parts[kid].role in (*roles, *_GROUPS):
                pending += reversed(self.parts[kid].kids)
            else:
                yield kid

    def first_words(self, number: int) -> Words | None:
        kids = chain([number], (kid for _, kid in walk(self.parts, number)))
        return next((words for kid in kids if (words := self.words.get(kid)) and words.text.strip()), None)

    def role_of(self, kid: Kid) -> str:
        return self.parts[kid].role if isinstance(kid, int) else ""

    def _holders_of_blocks(self) -> set[int]:
        """A span around a table is no phrase. A link around a paragraph still is."""
        found, with_rows = set[int](), set[int]()
        for parent, kid in reversed(list(walk(self.parts))):
            role = self.role_of(kid)
            if role in ("Table", "L") or kid in with_rows:
                with_rows.add(parent)
            is_block = role not in (*_INLINE, *PICTURES, *NOTES) or kid in found
            if parent in with_rows or (is_block and self.parts[parent].role not in ("Link", "Lbl", "Form")):
                found.add(parent)
        return found

    def _is_block(self, kid: Kid) -> bool:
        role = self.role_of(kid)
        return kid in self._blocks or role not in (*_INLINE, *PICTURES, *NOTES)

    def _own_block(self, kid: Kid, parent: Part) -> int | None:
        """A picture or a field among paragraphs stands alone. Among words, it goes with them."""
        stands_alone = parent.role in _GROUPS - _INLINE and self.role_of(kid) in (*PICTURES, *NOTES, "Form", "BibEntry")
        return kid if isinstance(kid, int) and (stands_alone or self._is_block(kid)) else None

    def _opened(self, kids: Iterable[Kid], holder: Part) -> Iterator[tuple[Kid, Part]]:
        """Without the groups that only hold blocks, which some files nest thousands deep."""
        pending = [(kid, holder) for kid in reversed(list(kids))]
        while pending:
            kid, parent = pending.pop()
            part = self.parts[kid] if isinstance(kid, int) and kid not in self.words else None
            is_group = part and part.role in _GROUPS and not (part.language or part.alt)
            if part and is_group and part.kids and all(map(self._is_block, part.kids)):
                pending += [(inner, part) for inner in reversed(part.kids)]
            else:
                yield kid, parent

    def _block(self, into: Element, number: int) -> None:
        role = self.parts[number].role
        made = element("blockquote" if role == "BlockQuote" else "div")
        inner = (self.role_of(kid) for _, kid in walk(self.parts, number))
        if _HEADING.fullmatch(role) and {"Table", "L"}.isdisjoint(inner):
            made.tag = f"h{min(int(role[1:]), 6)}" if role[1:].isdecimal() else "h1"
            self._inside(made, number)
        elif number in self.words or self._depth > _MAX_DEPTH or role not in ("Table", "L", "TOC"):
            self.content(made, number)
        else:
            self._depth += 1
            (tables.write_table if role == "Table" else lists.write_list)(self, made, number)
            self._depth -= 1
        self._finish(made, number)
        if role == "Caption":
            for paragraph in made.iterchildren("p"):
                paragraph.set("class", "caption")
        if made.tag == "div" and not made.attrib:
            into.extend(list(made))
        else:
            self.place(into, made)

    def _phrase(self, into: Element, number: int) -> None:
        role = self.parts[number].role
        if role in NOTES:
            self.content(note := element("div"), number)
            self._finish(note, number)
            if not is_blank(note):
                self.later(note)
            return
        made = element(_PHRASES.get(role, "span"))
        self._inside(made, number)
        self._finish(made, number)
        # Spaces at its ends would be underlined with a link.
        start, end = made.text or "", last_child(made)
        made.text = start.lstrip()
        add_text(into, " " * (start[:1].isspace() or role not in (*_INLINE, *PICTURES)))
        ending = (made.text if end is None else end.tail) or ""
        if end is None:
            made.text = ending.rstrip()
        else:
            end.tail = ending.rstrip()
        if made.tag == "span" and not made.attrib:
            move_content(made, into)
        else:
            into.append(made)
        add_text(into, " " * ending[-1:].isspace())

    def _inside(self, into: Element, number: int) -> None:
        """Its content, as phrases."""
        part = self.parts[number]
        if words := self.words.get(number):
            if part.role in PICTURES:
                add_text(into, " " * bool(words.before))
                self.picture(into, number)
            else:
                self._write(into, words)
        elif self._depth > _MAX_DEPTH:
            add_text(into, f" {text_of(list(items_in(self.parts, number)))} ")
        elif part.role not in PICTURES and self.replacement(part) is None:
            self._depth += 1
            self.phrases(into, part.kids, part)
            self._depth -= 1

    def _write(self, into: Element, words: Words) -> None:
        if words.before == "\n":
            add(into, "br")
        add_text(into, " " * bool(words.before))
        self.text(into, words)

    def _finish(self, made: Element, number: int) -> None:
        if (language := language_tag(self.parts[number].language or "")) and not is_blank(made):
            made.set("lang", language)
        self.marked(made, number)
