"""One page's model as the editor shows it. Its boxes are on the page as it is turned upright."""

from dataclasses import dataclass, field
from itertools import groupby, takewhile

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Query
from preflight.engines.pdf.semantic.model import Item, Model
from preflight.engines.pdf.semantic.stops import PICTURES, Phrase, Stop, StopCell, box_of, spoken, stops_of, text_of
from preflight.repair.corrections.draft import Draft, Unfit
from preflight.repair.corrections.grid import COLUMN, ROW, Grid
from preflight.repair.corrections.texts import Said, said
from preflight.repair.corrections.upright import Upright

_SMALLEST_DRAWING = 10  # points each way. What is thinner is a rule or a bullet


@dataclass(frozen=True, slots=True)
class Cell:
    """Its row is counted from the first on its page."""

    row: int
    column: int
    row_span: int
    column_span: int
    scope: str  # "Column", "Row" or "Both" for a header, else empty
    text: str
    words: list[Said] = field(compare=False)


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """What a screen reader stops at, a form field within that, or something that it skips."""

    key: str  # that of its first item. One that holds only a link has none, and cannot be changed
    role: str
    box: Box
    text: str = ""
    words: list[Said] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    doubtful: bool = False
    depth: int = 0  # of the lists that it is in
    continued: bool = False  # from the page before
    # Of a table: its cells, the number of its first row here, and the lines around its columns and its rows.
    rows: list[list[Cell]] = field(default_factory=list)
    first_row: int = 0
    lines: tuple[list[float], ...] = ()

    @property
    def header_rows(self) -> int:
        return len(list(takewhile(lambda row: all(cell.scope for cell in row), self.rows)))

    @property
    def header_columns(self) -> int:
        body = self.rows[self.header_rows :]
        return max((sum(c.column_span for c in takewhile(lambda c: c.scope, row[:-1])) for row in body), default=0)


@dataclass(frozen=True, slots=True)
class Doubt:
    query: Query
    boxes: list[Box]
    keys: list[str]  # of the blocks there


@dataclass(frozen=True, slots=True)
class OutlinePage:
    number: int
    width: float
    height: float
    upright: Upright
    blocks: list[Block]
    skipped: list[Block]
    doubts: list[Doubt]

    @property
    def heard(self) -> list[object]:
        """All that a listener could tell apart."""
        return [(each.key, each.role, each.text, each.depth, each.continued, each.rows) for each in self.blocks]

    def block(self, key: str) -> Block | None:
        """The one that has this key, or else that which holds its place."""
        blocks = [each for each in (*self.blocks, *self.skipped) if key and each.key]
        holding = (each for each in blocks if any(item.key == key or item.holds(key) for item in each.items))
        return next((each for each in blocks if each.key == key), None) or next(holding, None)


def outline_of(model: Model, number: int | None = None) -> OutlinePage:
    """By default, of the model's last page."""
    page = next(each for each in reversed(model.pages) if number in (None, each.number))
    draft, number = Draft(model), page.number
    upright = draft.upright(number)
    blocks, met = list[Block](), {place: list[str]() for each in model.doubts for place in each.on_page(number).places}
    stops = [each for each in stops_of(model) if each.page_number == number]
    for stop in _rests_of_rows(draft, stops, number) + stops:
        at = [place for place in met if stop.place.meets(place)]
        blocks += (own := _blocks(draft, stop, bool(at)))
        for place in at if own[0].key else ():
            met[place].append(own[0].key)
    skipped = [
        Block(own[0].key, "P" if own[0].kind == "text" else "Figure", box, text_of(own), said(draft, own), own)
        for own in draft.skipped[number]
        for box in [upright.around(own)]
        if own[0].kind == "text" or min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST_DRAWING
    ]
    doubts = [
        Doubt(query, [upright.box(each.box) for each in places], [key for each in places for key in met[each]])
        for query in model.doubts
        if (places := query.on_page(number).places)
    ]
    return OutlinePage(number, page.width, page.height, upright, blocks, skipped, doubts)


def _rests_of_rows(draft: Draft, stops: list[Stop], number: int) -> list[Stop]:
    """A row is read with the page where it starts. What it has on this one must be within reach too."""
    shown = {item for stop in stops for item in stop.items}
    rests = [item for item in draft.on_page(number) if item not in shown and item.kind == "text"]
    return [
        Stop(0, block, number, box_of(items), "Table", 0, items, True, [Phrase(text_of(items))])
        for block, group in groupby(rests, lambda item: draft.context(item).block)
        if draft.role(block) == "Table" and (items := list(group))
    ]


def _blocks(draft: Draft, stop: Stop, doubtful: bool) -> list[Block]:
    """The stop itself, and then its form fields."""
    upright = draft.upright(stop.page_number)
    fields = [
        Block(item.key, "Form", upright.box(item.box), item.text, items=[item], depth=stop.depth + 1)
        for item in stop.items
        if item.kind == "annotation" and item.key
    ]
    key = next((item.key for item in stop.items if item.key and item.kind != "annotation"), "")
    if fields and not key and not stop.rows:
        return fields
    text = spoken([phrase for phrase in stop.phrases if phrase.role != "Form"])
    if stop.role in PICTURES:  # A long description keeps its paragraphs.
        text = draft.parts[stop.part].replacement or ""
    words, first = [] if stop.rows else said(draft, stop.items), stop.rows[0][0].row if stop.rows else 0
    rows = [[_cell(draft, cell, row, first) for cell in row] for row in stop.rows]
    try:
        lines = tuple(Grid(draft, stop.part).lines(stop.page_number, axis) for axis in (COLUMN, ROW) if rows)
    except Unfit:
        lines = ()
    box = upright.around(stop.items)
    is_continued = stop.page_number > 1 and (first > 0 or draft.items(stop.part)[0].page_number < stop.page_number)
    rest = (doubtful, stop.depth, is_continued, rows, first, lines)
    return [Block(key, stop.role, box, text, words, stop.items, *rest), *fields]


def _cell(draft: Draft, cell: StopCell, row: list[StopCell], first: int) -> Cell:
    usual = "Column" if all(each.is_header for each in row) else "Row"
    scope = (cell.scope or usual) if cell.is_header else ""
    return Cell(
        cell.row - first, cell.column, cell.row_span, cell.column_span, scope, cell.text, said(draft, cell.items)
    )
