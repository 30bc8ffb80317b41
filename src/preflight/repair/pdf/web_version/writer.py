"""Writes a model for the public: with its pictures, formulas, links and fields."""

import re
from collections import defaultdict
from itertools import groupby

from lxml import etree

from preflight.engines.common.wording import collapse, is_vague_link
from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED
from preflight.engines.pdf.geometry import area, grown, holds_centre, union
from preflight.engines.pdf.model import Annotation, Graphic, Run
from preflight.engines.pdf.objects import as_text
from preflight.engines.pdf.semantic.building import Builder
from preflight.engines.pdf.semantic.model import Item, Part, items_in, walk
from preflight.engines.pdf.semantic.stops import PICTURES, box_of, text_of
from preflight.repair.pdf.markup.elements import (
    Element,
    add,
    add_text,
    clean,
    element,
    last_child,
    move_content,
    words_in,
)
from preflight.repair.pdf.markup.words import Words
from preflight.repair.pdf.markup.writer import NOTES, Writer
from preflight.repair.pdf.mathml import mathml_of
from preflight.repair.pdf.web_version.annotations import comment_of, field_of, target_of
from preflight.repair.pdf.web_version.blackouts import blackouts
from preflight.repair.pdf.web_version.mathml import MATHML_ATTRIBUTES, safe_mathml
from preflight.repair.pdf.web_version.pictures import Pictures
from preflight.repair.pdf.web_version.seen import as_seen, told

_MARK = re.compile(r"([⁰¹²³⁴-⁹]+|(?<=[^\s*])\*{1,3}(?![\w*])|[†‡]{1,3})")
_PARAGRAPHS = re.compile(r"\s*(?:\r?\n\s*\n|\r\r)\s*")
_NO_CHARACTER = re.compile(f"[\ue000-\uf8ff{UNMAPPED}{UNNAMED}]")
_MAX_MATHML_DEPTH = 50
_SHORT_FORMULA = 7  # characters
_FEW_WORDS = 5
_MIN_IMAGE = 24 * 24  # square points


class PublicWriter(Writer):
    def __init__(self, builder: Builder) -> None:
        self.document, self._tags, self._seen = builder.document, builder.elements, as_seen(builder)
        super().__init__(self._seen.model)
        figures = [
            list(items_in(self.parts, kid))
            for kid in self.words
            if self.role_of(kid) in PICTURES and isinstance(kid, int)
        ]
        self.pictures = Pictures(self.document, sum(area(box_of(items)) for items in figures))
        written = (kid for kid, words in self.words.items() if isinstance(kid, Item) and words.text.strip())
        self._blackouts = blackouts(self.document, written, self.pictures)
        self._doubted = defaultdict(list)
        for query in self._seen.model.doubts:
            for place in query.places:
                self._doubted[place.page_number].append(place)
        self.anchors: dict[int, Element] = {}  # of the pages
        self.marks: list[tuple[int, Element]] = []  # what may call a footnote, each with its page
        self.notes: list[tuple[int, Element]] = []
        self.headings: list[tuple[int, Element]] = []
        self.cells: dict[str, Element] = {}  # by the ids of their tags
        self.headed: list[tuple[Element, list[str]]] = []
        self.has_fields = False
        self._page_number = 0

    def replacement(self, part: Part) -> str | None:
        """Alt text describes what a sighted reader still wants to see."""
        return (
            part.actual_text if part.role not in ("Table", "L", "TOC") and (part.actual_text or not part.alt) else None
        )

    def text(self, into: Element, words: Words) -> None:
        if words.text.strip():
            self._reach(into, words.first.page_number)
        self._black_out(into, words.first, follows=False)
        if (symbol := self._symbol(words)) is not None:
            into.append(symbol)
            add_text(into, " " * words.text[-1].isspace())
        else:
            self._styled(into, words)
        self._black_out(into, words.last, follows=True)

    def _black_out(self, into: Element, item: Item, *, follows: bool) -> None:
        if (item, follows) in self._blackouts:
            add_text(into, " ")
            add(into, "span", "[blacked out]", class_="blackout", lang="en").tail = " "

    def _symbol(self, words: Words) -> Element | None:
        """A glyph that is no character, as in a font of symbols, is shown as the page draws it."""
        run, text = next(iter(self._seen.drawn.get(words.first, ())), None), words.text.strip()
        if words.is_replacement or not text or not isinstance(run, Run):
            return None
        is_nameless = _NO_CHARACTER.search(text) and not any(map(str.isalnum, text))
        if not (is_nameless or ("dings" in run.font.name.lower() and text.isalnum())):
            return None
        image = self.pictures.image(run.page, words.first.box, "symbol" if len(text) < 3 else "unreadable text")
        if image is not None:
            image.set("lang", "en")
        return image

    def _styled(self, into: Element, words: Words) -> None:
        for tag in self._seen.looks.get(words.first, ()) if words.text.strip() and not words.is_replacement else ():
            last = last_child(into)
            if last is None or last.tag != tag or (last.tail or "").strip():
                last = add(into, tag)
            else:
                space, last.tail = last.tail, None
                add_text(last, space or "")
            into = last
        if words.script and words.text.strip() and not _MARK.fullmatch(words.text.strip().strip("*†‡")):
            script = add(into, words.script)
            # A screen reader passes over the element, so the sign that the tagger gave it stays for that.
            sign = words.text[:1] if words.is_replacement and words.text[:1] in "^_" else ""
            if sign:
                add(script, "span", sign, class_="aloud")
            add_text(script, words.text.removeprefix(sign).strip())
            add_text(into, " " * words.text[-1].isspace())
            self.marks += [(self._page_number, script)] * (words.script == "sup")
            return
        for index, piece in enumerate(_MARK.split(words.text)):
            if index % 2:
                self.marks.append((self._page_number, add(into, "span", piece)))
            else:
                add_text(into, piece)

    def _reach(self, into: Element, page_number: int) -> None:
        self._page_number = page_number
        if page_number not in self.anchors:
            self.anchors[page_number] = add(into, "span", id=f"page-{page_number}", class_="page")

    def picture(self, into: Element, number: int) -> None:
        part, items = self.parts[number], list(items_in(self.parts, number))
        self._reach(into, items[0].page_number)
        short, *long = _PARAGRAPHS.split((part.alt or part.actual_text or "").strip())
        if part.alt and part.actual_text and collapse(part.actual_text) != collapse(part.alt):
            long += _PARAGRAPHS.split(part.actual_text.strip())
        if (formula := self._formula(number, items)) is not None:
            if short:
                formula.set("alttext", element("span", collapse(short)).text or "")
            (frame := add(into, "span", class_="formula")).append(formula)
            if len(words_in(formula)) > _SHORT_FORMULA:  # It may have to scroll, which a keyboard must be able to do.
                frame.attrib.update({"role": "group", "tabindex": "0", "aria-label": "Formula"})
        else:
            self._draw(into, number, collapse(short) or (None if part.actual_text is None else ""))
        if long:
            description = element("div", class_="description")
            for paragraph in long:
                add(description, "p", paragraph)
            self.later(description)

    def _formula(self, number: int, items: list[Item]) -> Element | None:
        """A formula that may be wrong, or that a person has put right in words, is shown as the page has it."""
        part, words = self.parts[number], self.words[number]
        if part.role != "Formula" or part.actual_text or number in self._seen.partly_hidden:
            return None
        box = box_of(items)
        if any(holds_centre(place.box, box) for place in self._doubted[words.first.page_number]):
            return None
        tagged = next((kid for kid in part.kids if isinstance(kid, int) and self.role_of(kid) == "MathML"), None)
        source = mathml_of(self._tags[number]) or (tagged and etree.tostring(self._as_mathml(tagged, 0)))
        return safe_mathml(source) if source else None

    def _as_mathml(self, number: int, depth: int) -> Element:
        """PDF 2.0 can give a formula's elements as tags. One that is not understood leaves the formula a picture."""
        part, name = self.parts[number], self._tags[number].mapping.tag
        is_known = part.role == "MathML" and name.isascii() and name.isalpha() and depth < _MAX_MATHML_DEPTH
        made = element(name if is_known else "unknown", part.actual_text or "")
        for key in sorted(MATHML_ATTRIBUTES) if is_known else ():
            if value := as_text(self._tags[number].attribute("NSO", f"/{key}")):
                made.set(key, clean(value))
        for kid in part.kids if is_known and part.actual_text is None else ():
            made.append(self._as_mathml(kid, depth + 1)) if isinstance(kid, int) else add_text(made, kid.text)
        return made

    def _draw(self, into: Element, number: int, alt: str | None) -> None:
        """Its caption and its links stand beside it, and its own words are offered as text."""
        captions = [kid for kid in self.members(number) if isinstance(kid, int) and self.role_of(kid) == "Caption"]
        apart = {item for caption in captions for item in items_in(self.parts, caption)}
        held = [(parent, kid) for parent, kid in walk(self.parts, number) if isinstance(kid, Item) and kid not in apart]
        inked = [item for _, item in held if item.kind == "graphic" or (item.kind == "text" and item.text.strip())]
        for page_number, group in groupby(sorted(inked, key=lambda item: item.page_number), lambda it: it.page_number):
            items = list(group)
            box = grown(union(map(self._box, items)), 1.5 * any(item.kind == "text" for item in items))
            if (image := self.pictures.image(self.document.pages[page_number - 1], box, alt)) is not None:
                into.append(image)
        if not into.findall("img"):
            add_text(into, alt or "")
        for parent, item in held:
            if item.kind == "annotation":
                self._annotate(into, item, self.parts[parent], is_alone=True)
        for caption in captions:
            self.later(element("p", text_of(list(items_in(self.parts, caption))), class_="caption"))
        lines = [text_of([item for _, item in group]) for _, group in groupby(held, lambda each: each[0])]
        inner = [self.parts[kid].alt or "" for _, kid in walk(self.parts, number) if isinstance(kid, int)]
        lines = [line for line in lines + inner if line and line not in (alt or "")]
        is_figure = self.parts[number].role == "Figure"
        if is_figure and lines and (not alt or len(" ".join(lines).split()) >= _FEW_WORDS):
            details = element("details")
            add(details, "summary", "Text in the picture", lang="en")
            for line in lines:
                add(details, "p", line)
            self.later(details)

    def _box(self, item: Item) -> tuple[float, float, float, float]:
        return union(each.box for each in self._seen.drawn[item]) if item.kind == "graphic" else item.box

    def other(self, into: Element, item: Item, holder: Part) -> None:
        if item.kind == "annotation":
            self._annotate(into, item, holder, is_alone=False)
            return
        # Shapes in a paragraph are its underlines and shading. An image may be all that its tag has.
        images = [each for each in self._seen.drawn[item] if isinstance(each, Graphic) and each.kind == "image"]
        has_words = any(isinstance(kid, int) or kid.text.strip() for kid in holder.kids)
        box = union(each.box for each in images) if images else item.box
        if not has_words and (holder.alt or (images and area(box) > _MIN_IMAGE)):
            self._reach(into, item.page_number)
            if (image := self.pictures.image(self.document.pages[item.page_number - 1], box, holder.alt)) is not None:
                into.append(image)

    def _annotate(self, into: Element, item: Item, holder: Part, *, is_alone: bool) -> None:
        annotation, document = self._seen.drawn[item][0], self.document
        assert isinstance(annotation, Annotation)
        label = collapse(told(document, item.text) or "")
        if annotation.subtype == "Widget":
            self._reach(into, item.page_number)
            self.has_fields = True
            add_text(into, " ")
            into.append(field_of(document, annotation, collapse(holder.alt or "") or label, self.pictures))
            add_text(into, " ")
        elif annotation.subtype != "Link":
            if comment := comment_of(document, annotation, holder.alt):
                add_text(into, " ")
                add(into, "span", comment, class_="comment")
        elif (is_alone or holder.role != "Link") and (target := target_of(document, annotation)):
            add_text(into, " ")
            add(into, "a", label or target, href=target)

    def marked(self, made: Element, number: int) -> None:
        part = self.parts[number]
        if part.role == "Link":
            # One around a table or a list follows that.
            self._link(made if made.tag == "span" else add(made, "span"), number)
        elif part.role in NOTES:
            made.set("class", "note")
            self.notes.append((self._page_number, made))
        elif made.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            self.headings.append((self._page_number, made))
        elif part.role in ("TH", "TD"):
            tag = self._tags[number]
            if name := tag.node.text("/ID"):
                self.cells[name] = made
            if isinstance(names := tag.attribute("Table", "/Headers"), list):
                self.headed.append((made, [as_text(tag.node.store.resolve(each)) or "" for each in names]))
        if part.alt and part.role not in (*PICTURES, "Link", "Form", "Annot"):
            self._describe(made, collapse(part.alt))

    def _describe(self, made: Element, alt: str) -> None:
        """A screen reader says this in the PDF, and a person may have written it."""
        if alt in words_in(made) or alt in (collapse(image.get("alt", "")) for image in made.iter("img")):
            return
        if made.tag == "div":
            made.insert(0, element("p", alt, class_="aloud"))
        else:
            add(made, "span", f" ({alt})", class_="aloud")

    def _link(self, made: Element, number: int) -> None:
        part = self.parts[number]
        drawn = (self._seen.drawn[it][0] for it in items_in(self.parts, number) if it.kind == "annotation")
        links = [each for each in drawn if isinstance(each, Annotation) and each.subtype == "Link"]
        targets = {target_of(self.document, each): each for each in reversed(links)}
        target = target_of(self.document, links[0]) if links else None
        if target is None or number in self._seen.partly_hidden or made.find(".//a") is not None:
            return
        words, description = words_in(made), collapse(part.alt or told(self.document, links[0].contents) or "")
        named = words or " ".join(image.get("alt", "") for image in made.iter("img")).strip()
        if not named:
            add_text(made, description or (target if target[0] != "#" else target[1:].replace("-", " ")))
        elif description and description not in named and (part.alt or is_vague_link(named)):
            add(made, "span", f" ({description})", class_="aloud")
        made.tag = "a"
        made.set("href", target)
        if others := [(each, link) for each, link in reversed(targets.items()) if each and each != target]:
            # One tag for links to several places.
            move_content(made, first := element("a", href=target))
            made.tag = "span"
            del made.attrib["href"]
            made.append(first)
            for address, link in others:
                add_text(made, " ")
                add(made, "a", collapse(told(self.document, link.contents) or "") or address, href=address)
