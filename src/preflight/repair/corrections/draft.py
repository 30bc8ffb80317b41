"""A copy of a model's parts, while it is being corrected."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from preflight.engines.contract import Box
from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Model, Part, graphic_key, items_in, place_of, walk
from preflight.engines.pdf.semantic.stops import Context
from preflight.repair.corrections.upright import Upright

# Points by which a word's place may differ, once it has been marked by itself.
_SLACK = 3
# With no tag at all, the file would count as untagged.
_LASTING = ("TD", "TH", "Document")


class Unfit(Exception):
    """Its message is a clause that says why an edit cannot be made."""


def words_of(item: Item) -> list[Item]:
    """Each has the spaces after it, and the first has the item's key."""
    if len(item.words) <= 2:
        return [item]
    texts, found = item.text.split(), list[Item]()
    for text, left, right in zip(texts, item.words[::2], item.words[1::2], strict=True):
        key = f"{left:.0f}_{item.key.partition('_')[2]}" if found else item.key
        space = " " * (len(found) < len(texts) - 1 or item.text[-1].isspace())
        found.append(replace(item, key=key, left=left, right=right, text=text + space, words=()))
    found[0].text = " " * item.text[0].isspace() + found[0].text
    return found


def _at(items: list[Item], key: str) -> Item | None:
    """Another tagger may divide the content in another way, so the item that holds the place will do."""
    if exact := next((item for item in items if item.key == key), None):
        return exact
    if len(place := place_of(key)) == 2:
        line = [item for item in items if item.kind == "text" and abs(item.baseline - place[1]) <= 1]
        if near := [item for item in line if abs(item.left - place[0]) <= _SLACK]:
            return min(near, key=lambda item: abs(item.left - place[0]))
    return next((item for item in items if item.holds(key)), None)


class Draft:
    """What a screen reader skips is in `skipped`, and has no parent."""

    def __init__(self, model: Model) -> None:
        self.parts = dict(model.parts)
        self.parents: dict[Kid, int] = {kid: parent for parent, kid in walk(model.parts)}
        self.skipped: dict[int, list[list[Item]]] = defaultdict(list)  # by page, as is `_keyed`
        # The item of the model that a new one was made from, and which of its words it is.
        self.origins: dict[Item, tuple[Item, int]] = {}
        self.changes = 0  # It only grows.
        self._pages = {page.number: page for page in model.pages}
        self._next = max(self.parts) + 1
        self._keyed: dict[int, list[Item]] = defaultdict(list)
        for passage in (*model.furniture, *([item] for item in model.decoration if item.key)):
            self.skipped[passage[0].page_number].append(passage)
        for kid in (*self.parents, *(item for own in self.skipped.values() for each in own for item in each)):
            if isinstance(kid, Item) and kid.key:
                self._keyed[kid.page_number].append(kid)

    def finished(self) -> dict[int, Part]:
        return {ROOT: self.parts[ROOT]} | {kid: self.parts[kid] for _, kid in walk(self.parts) if isinstance(kid, int)}

    def upright(self, page_number: int) -> Upright:
        if page_number not in self._pages:
            raise Unfit("its page is no longer there")
        return Upright(self._pages[page_number])

    def find(self, page_number: int, key: str, *, skipped_too: bool = False) -> Item:
        here = self._keyed[page_number]
        item = _at([each for each in here if each in self.parents], key)
        if skipped_too and not (item and item.key == key):
            hidden = _at([each for each in here if each not in self.parents], key)
            item = hidden if hidden and (hidden.key == key or not item) else item
        if item is None:
            raise Unfit("its block is no longer there")
        return item

    def word(self, page_number: int, key: str) -> Item:
        item = self.find(page_number, key)
        return item if item.key == key and len(item.words) <= 2 else _at(words := self.cut([item]), key) or words[0]

    def passage(self, item: Item) -> list[Item]:
        return next(each for each in self.skipped[item.page_number] if item in each)

    def on_page(self, page_number: int) -> list[Item]:
        """What is read there and has a key, in reading order."""
        order: dict[int, dict[Kid, int]] = {}

        def position(kid: Kid) -> int:
            if (parent := self.parents[kid]) not in order:
                order[parent] = {each: at for at, each in enumerate(self.parts[parent].kids)}
            return order[parent][kid]

        here = [item for item in self._keyed[page_number] if item in self.parents]
        return sorted(here, key=lambda item: [*map(position, reversed(self.ancestors(item))), position(item)])

    def cut(self, items: Iterable[Item]) -> list[Item]:
        """Into their words, where they can be."""
        found = []
        for item in items:
            found += (words := words_of(item))
            if len(words) > 1:
                self.exchange(item, words)
        return found

    def exchange(self, item: Item, others: list[Item]) -> None:
        def instead(held: list[Any]) -> list[Any]:
            at = held.index(item)
            return [*held[:at], *others, *held[at + 1 :]]

        origin, number = self.origins.pop(item, (item, 0))[0], item.page_number
        self.origins |= {each: (origin, index) for index, each in enumerate(others)}
        self._keyed[number] = instead(self._keyed[number])
        if item in self.parents:
            parent = self.parents.pop(item)
            self.change(parent, kids=tuple(instead(self.kids(parent))))
            self.parents |= dict.fromkeys(others, parent)
        else:
            self.skipped[number] = [instead(each) if item in each else each for each in self.skipped[number]]

    def stand_in(self, page_number: int, box: Box) -> Item:
        """A picture that paints nothing, for what only a scan shows. A fix has put it on the page by now."""
        for item in (each[0] for each in self.skipped[page_number] if each[0].kind == "graphic"):
            if all(abs(one - other) < 1 for one, other in zip(item.box, box, strict=True)):
                self.unskip([item])
                return item
        self._keyed[page_number].append(item := Item("graphic", page_number, graphic_key(box), *box))
        return item

    def skip(self, items: list[Item]) -> list[int]:
        """Gives the parts that held them."""
        holders, keyed = self.take(items), [item for item in items if item.key]
        text = [item for item in keyed if item.kind == "text"]
        for passage in [text] if text else []:
            self.skipped[passage[0].page_number].append(passage)
        for item in (each for each in keyed if each.kind == "graphic"):
            self.skipped[item.page_number].append([item])
        return holders

    def unskip(self, items: list[Item]) -> None:
        """The caller gives them their place."""
        taken = set(items)
        self.changes += 1
        for number in {item.page_number for item in items}:
            rest = ([item for item in passage if item not in taken] for passage in self.skipped[number])
            self.skipped[number] = list(filter(None, rest))

    def ancestors(self, kid: Kid) -> list[int]:
        """From the innermost, without the root."""
        found = []
        while kid := self.parents.get(kid, ROOT):
            found.append(kid)
        return found

    def within(self, kid: Kid, *roles: str) -> int | None:
        return next((each for each in self.ancestors(kid) if self.role(each) in roles), None)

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

    def items(self, kid: Kid) -> list[Item]:
        return list(items_in(self.parts, kid)) if isinstance(kid, int) else [kid]

    def change(self, number: int, **fields: Any) -> None:
        self.parts[number] = replace(self.parts[number], **fields)
        self.changes += 1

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
        if kids := list(kids):
            self.take(kids)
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
        while number in self.parents and self.role(number) not in _LASTING and self.is_empty(number):
            (number,) = self.take([number])

    def is_empty(self, number: int) -> bool:
        return next(items_in(self.parts, number), None) is None
