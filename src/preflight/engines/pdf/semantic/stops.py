"""What a screen reader stops at, in its order."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Place
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.joining import is_right_to_left, join_runs
from preflight.engines.pdf.roles import joins_block
from preflight.engines.pdf.semantic.model import ROOT, Item, Model, Part, items_in, walk

PICTURES = ("Figure", "Formula")
_WHOLE = ("Table", *PICTURES)  # Each is one stop on each of its pages.
_CONTAINERS = ("LI", "Note", "FENote", "TOCI", "Caption")


@dataclass(slots=True)
class Phrase:
    text: str
    role: str = ""  # Link, Form, Figure or Formula, where a screen reader announces one
    language: str | None = None


@dataclass(slots=True)
class StopCell:
    phrases: list[Phrase]
    is_header: bool
    scope: str | None
    row: int
    column: int
    row_span: int
    column_span: int
    items: list[Item]
    part: int

    @property
    def text(self) -> str:
        return spoken(self.phrases)


@dataclass(slots=True)
class Stop:
    number: int
    part: int
    page_number: int
    box: Box
    role: str
    depth: int  # of the lists that it is in
    items: list[Item]
    continued: bool  # from an earlier page
    phrases: list[Phrase] = field(default_factory=list)
    rows: list[list[StopCell]] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return Place(self.page_number, self.box)


class Context(NamedTuple):
    """What a part and its ancestors make of its content. ROOT stands for none."""

    block: int = ROOT  # the part that a screen reader stops at
    owner: int = ROOT  # the innermost part that is not read within another
    whole: int = ROOT
    container: int = ROOT
    announced: int = ROOT
    replacing: int = ROOT
    depth: int = 0
    language: str | None = None

    def within(self, parts: dict[int, Part], number: int) -> "Context":
        part = parts[number]
        role = part.role
        owner = self.owner if self.owner and joins_block(role, parts[self.owner].role) else number
        whole = self.whole or (number if role in _WHOLE else ROOT)
        container = number if role in _CONTAINERS else self.container
        if whole:
            is_caption = role == "Caption" and self.owner == whole and parts[whole].role == "Table"
            block = number if is_caption or not self.whole else self.block
        else:
            is_heading = parts[owner].role == "H" or parts[owner].role[1:].isdecimal()
            block = container if container and not is_heading else owner
        return Context(
            block,
            owner,
            whole,
            container,
            number if role in ("Link", "Form", *PICTURES) else self.announced,
            self.replacing or (number if part.replacement is not None else ROOT),
            self.depth + (role == "L"),
            part.language or self.language,
        )


class _Listener:
    def __init__(self, model: Model) -> None:
        self.model, self.parts = model, model.parts
        self.contexts: dict[int | Item, Context] = {ROOT: Context()}
        self.shown: list[Item] = []
        cells: dict[int, dict[int, list[int]]] = {}  # by table and row
        in_cells: set[int] = set()
        for parent, kid in walk(self.parts):
            outer = self.contexts[parent]
            if isinstance(kid, Item):
                self.contexts[kid] = outer
                self.shown += [kid] * (kid.page_number > 0)
                continue
            self.contexts[kid] = outer.within(self.parts, kid)
            # A table within a cell is read as that cell's text.
            if parent in in_cells:
                in_cells.add(kid)
            elif cell := self.parts[kid].cell:
                in_cells.add(kid)
                if not self.contexts[outer.whole].replacing:
                    cells.setdefault(outer.whole, {}).setdefault(cell[0], []).append(kid)
        self.tables = {table for table in cells if self.parts[table].role == "Table"}
        self.rows: dict[Item, list[list[int]]] = {}  # by the item that starts them, with the empty rows that follow
        for table in self.tables:
            first = None
            for row in cells[table].values():
                if first := next((item for cell in row for item in items_in(self.parts, cell)), first):
                    self.rows.setdefault(first, []).append(row)

    def phrases(self, items: list[Item]) -> list[Phrase]:
        found = []
        for (announced, replacing, language), group in groupby(items, self._voice):
            own = list(group)
            text = (self.parts[replacing].replacement or "").strip() if replacing else text_of(own)
            text = text or next((item.text for item in own if item.kind == "annotation" and item.text), "")
            if text or announced:
                found.append(Phrase(text, self.parts[announced].role if announced else "", language))
        return found

    def _voice(self, item: Item) -> tuple[int, int, str | None]:
        context = self.contexts[item]
        return (
            context.announced,
            context.replacing,
            None if context.language == self.model.language else context.language,
        )

    def cell(self, number: int) -> StopCell:
        part, items = self.parts[number], list(items_in(self.parts, number))
        row, column = part.cell or (0, 0)
        scope = str(part.attributes.get("Scope", "")) or None
        spans = part.span("RowSpan"), part.span("ColSpan")
        return StopCell(self.phrases(items), part.role == "TH", scope, row, column, *spans, items, number)


def stops_of(model: Model) -> list[Stop]:
    listener, stops = _Listener(model), list[Stop]()
    seen: set[int] = set()
    for (block, page), group in groupby(listener.shown, lambda item: (listener.contexts[item].block, item.page_number)):
        items = list(group)
        role, depth = model.parts[block].role or "P", listener.contexts[block].depth
        stop = Stop(len(stops) + 1, block, page, box_of(items), role, depth, items, block in seen)
        if block in listener.tables:
            stop.rows = [list(map(listener.cell, row)) for item in items for row in listener.rows.get(item, ())]
        else:
            stop.phrases = listener.phrases(items)
        if stop.rows or stop.phrases:
            seen.add(block)
            stops.append(stop)
    return stops


def box_of(items: list[Item]) -> Box:
    return union(item.box for item in items)


def spoken(phrases: list[Phrase]) -> str:
    return " ".join(filter(None, (phrase.text for phrase in phrases)))


def text_of(items: list[Item]) -> str:
    """A word that is broken at a hyphen has no space in it. Right-to-left text is held as it is seen."""
    runs = [item for item in items if item.kind == "text"]
    cuts = [at for at, (run, rest) in enumerate(pairwise(runs), 1) if run.text[-1:] == "-" and rest.top > run.baseline]
    text = "".join(join_runs(runs[start:end]) for start, end in pairwise([0, *cuts, len(runs)]))
    if not is_right_to_left(text):
        return text
    words = [word for run in runs for word in run.text.split()[:: -1 if is_right_to_left(run.text) else 1]]
    return " ".join(word[::-1] if is_right_to_left(word) else word for word in words)
