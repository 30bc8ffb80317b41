"""Writes a model as a screen reader says it: with alt text for pictures, and with the roles that it announces."""

from collections.abc import Iterator

from markupsafe import Markup
from msgspec.structs import replace

from preflight.engines.pdf.semantic.model import Item, Kid, Model, Part, walk
from preflight.engines.pdf.semantic.readings import role_name
from preflight.engines.pdf.semantic.stops import PICTURES, Stop, spoken, text_of
from preflight.repair.pdf.markup.elements import (
    Element,
    add,
    add_text,
    element,
    inner_html,
    is_blank,
    move_content,
    text_at,
)
from preflight.repair.pdf.markup.tables import write_rows
from preflight.repair.pdf.markup.writer import Writer


class SpokenWriter(Writer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._parents = {kid: parent for parent, kid in walk(self.parts)}
        self._stop = 0

    def stop(self, stop: Stop) -> Markup:
        made, self._stop = element("div"), stop.part
        if stop.rows:
            write_rows(self, add(made, "table"), [[cell.part for cell in row] for row in stop.rows])
            replaced = (cell.text for row in stop.rows for cell in row if self._is_spoken_for(cell.part))
            add_text(made, " ".join(dict.fromkeys(replaced)))
        elif self._is_spoken_for(stop.part):
            add_text(made, spoken(stop.phrases))
        else:
            whole, self.parts = self.parts, dict(self._cut_to(stop))
            self.phrases(made, [stop.part], whole[stop.part])
            self.parts = whole
        made.extend(self.take_later())
        return inner_html(made)

    def _is_spoken_for(self, number: int) -> bool:
        """Whether a part around it is read by a text of its own."""
        while number in self._parents:
            if (number := self._parents[number]) in self.words:
                return True
        return False

    def _cut_to(self, stop: Stop) -> Iterator[tuple[int, Part]]:
        """A part may go on over other pages, and around other stops."""
        kids: dict[int, list[Kid]] = {stop.part: []}
        for item in stop.items:
            inner: Kid = item
            while (parent := self._parents[inner]) not in kids:
                kids[parent], inner = [inner], parent
            kids[parent].append(inner)
        for number, own in kids.items():
            role = self.parts[number].role
            yield number, replace(self.parts[number], kids=tuple(own), role="P" if role.endswith("Note") else role)

    def replacement(self, part: Part) -> str | None:
        return part.replacement

    def picture(self, into: Element, number: int) -> None:
        items = [kid for _, kid in walk(self.parts, number) if isinstance(kid, Item)]
        add_text(into, self.parts[number].replacement or text_of(items))

    def other(self, into: Element, item: Item, holder: Part) -> None:
        if item.kind == "annotation" and (holder.role != "Link" or is_blank(into)):
            add(into, "span", f" {item.text} ", class_="label")

    def marked(self, made: Element, number: int) -> None:
        part = self.parts[number]
        if part.role in ("Link", "Form", *PICTURES):
            # A screen reader says a description only for want of words.
            labels = made.findall("span[@class='label']")
            for label in labels if text_at(made, "text()|*[not(@class='label')]//text()").strip() else ():
                label.text = ""
            move_content(made, said := element("span", class_="link" if part.role == "Link" else None))
            if is_blank(said):
                add(said, "span", f"has no {'alt text' if part.role in PICTURES else 'name'}", class_="missing")
            if number != self._stop:
                add_text(made, " ")
                add(made, "span", role_name(part.role), class_="role", lang="en").tail = " "
            made.append(said)
        if made.get("lang") not in (None, self.language):
            add_text(made, " ")
            add(made, "span", f"in {made.get('lang')}", class_="role", lang="en")
        if made.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):  # within a cell
            made.tag = "b"
