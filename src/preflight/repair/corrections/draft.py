"""A copy of a model's parts, while it is being corrected."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Model, Part, items_in, walk
from preflight.engines.pdf.semantic.stops import Context


class Unfit(Exception):
    """Its message is a clause that says why an edit cannot be made."""


class Draft:
    def __init__(self, model: Model) -> None:
        self.parts = dict(model.parts)
        self.furniture = list(model.furniture)
        self.parents: dict[Kid, int] = {kid: parent for parent, kid in walk(model.parts)}
        self._next = max(self.parts) + 1
        self._keyed: dict[int, list[Item]] = {}  # by page
        for kid in self.parents:
            if isinstance(kid, Item) and kid.key:
                self._keyed.setdefault(kid.page_number, []).append(kid)

    def finished(self) -> dict[int, Part]:
        return {ROOT: self.parts[ROOT]} | {kid: self.parts[kid] for _, kid in walk(self.parts) if isinstance(kid, int)}

    def find(self, page_number: int, key: str) -> Item:
        """Another tagger may divide the content in another way, so the item that holds the place will do."""
        here = self._keyed.get(page_number, [])
        found = [item for item in here if item.key == key] or [item for item in here if item.holds(key)]
        if item := next((item for item in found if item in self.parents), None):
            return item
        raise Unfit("its block is no longer there")

    def ancestors(self, kid: Kid) -> list[int]:
        """From the innermost, without the root."""
        found = []
        while kid := self.parents[kid]:
            found.append(kid)
        return found

    def context(self, kid: Kid) -> Context:
        """That which it stands in."""
        context = Context()
        for number in reversed(self.ancestors(kid)):
            context = context.within(self.parts, number)
        return context

    def block(self, page_number: int, key: str) -> int:
        return self.context(self.find(page_number, key)).block

    def content(self, block: int, page_number: int) -> list[Item]:
        """What is read as this block on the page: not the lists in it, nor a table's caption."""
        here = (item for item in items_in(self.parts, block) if item.page_number == page_number)
        return [item for item in here if self.context(item).block == block]

    def role(self, number: int) -> str:
        return self.parts[number].role

    def kids(self, number: int) -> list[Kid]:
        return list(self.parts[number].kids)

    def children(self, number: int) -> list[int]:
        return [kid for kid in self.parts[number].kids if isinstance(kid, int)]

    def change(self, number: int, **fields: Any) -> None:
        self.parts[number] = replace(self.parts[number], **fields)

    def new(self, part: Part, kids: Iterable[Kid] = ()) -> int:
        number, self._next = self._next, self._next + 1
        self.parts[number] = replace(part, kids=())
        self.add(number, kids)
        return number

    def take(self, kids: Iterable[Kid]) -> list[int]:
        """Out of their parents, which it gives."""
        taken = dict.fromkeys(kid for kid in kids if kid in self.parents)
        parents = list(dict.fromkeys(map(self.parents.pop, taken)))
        for parent in parents:
            self.change(parent, kids=tuple(kid for kid in self.parts[parent].kids if kid not in taken))
        return parents

    def add(self, number: int, kids: Iterable[Kid]) -> None:
        self.take(kids := list(kids))
        self._insert(number, len(self.parts[number].kids), kids)

    def place(self, kid: Kid, beside: Kid, *, after: bool = True) -> None:
        self.take([kid])
        parent = self.parents[beside]
        self._insert(parent, self.parts[parent].kids.index(beside) + after, [kid])

    def _insert(self, number: int, index: int, kids: list[Kid]) -> None:
        held = self.parts[number].kids
        self.change(number, kids=(*held[:index], *kids, *held[index:]))
        self.parents |= dict.fromkeys(kids, number)

    def prune(self, number: int) -> None:
        """Removes it if nothing of it is on a page, and so on upward. An empty cell holds its place in a table."""
        while number in self.parents and self.role(number) not in ("TD", "TH") and self.is_empty(number):
            (number,) = self.take([number])

    def is_empty(self, number: int) -> bool:
        return next(items_in(self.parts, number), None) is None
