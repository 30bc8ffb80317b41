"""One page's model as a review shows it."""

from dataclasses import dataclass, field
from itertools import takewhile

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Place, Query
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.semantic.stops import Stop, spoken, stops_of, text_of
from preflight.repair.cells import Fragment, fragments_of, lines_of


@dataclass(frozen=True, slots=True)
class Block:
    """What a screen reader stops at."""

    key: str  # that of its first item. One that holds only a link or a form field has none, and cannot be changed
    role: str
    box: Box
    text: str = ""
    doubtful: bool = False
    # The key and text of each line. A block can be split before any but the first.
    lines: list[tuple[str, str]] = field(default_factory=list)
    # Of a table: each cell's text, and whether it is a header.
    rows: list[list[tuple[str, bool]]] = field(default_factory=list)
    # Its lines, cut at wide gaps, so that it can become part of a table.
    fragments: list[Fragment] = field(default_factory=list)

    @property
    def header_rows(self) -> int:
        return len(list(takewhile(lambda row: all(is_header for _, is_header in row), self.rows)))

    @property
    def header_columns(self) -> int:
        body = self.rows[self.header_rows :]
        return min((len(list(takewhile(lambda cell: cell[1], row))) for row in body), default=0)


@dataclass(frozen=True, slots=True)
class OutlinePage:
    number: int
    width: float
    height: float
    blocks: list[Block]
    unread: list[str]
    doubts: list[Query]

    def is_at(self, block: Block, doubt: Query) -> bool:
        return any(map(Place(self.number, block.box).meets, doubt.places))


def outline_of(model: Model) -> OutlinePage:
    (page,) = model.pages
    blocks = [_block(stop, model.doubts) for stop in stops_of(model) if stop.page_number == page.number]
    return OutlinePage(page.number, page.width, page.height, blocks, list(map(text_of, model.furniture)), model.doubts)


def _block(stop: Stop, doubts: list[Query]) -> Block:
    return Block(
        next((item.key for item in stop.items if item.key), ""),
        stop.role,
        stop.box,
        spoken(stop.phrases),
        any(stop.place.meets(place) for query in doubts for place in query.places),
        [(line[0].key, join_runs(line)) for line in lines_of(stop)],
        [[(cell.text, cell.is_header) for cell in row] for row in stop.rows],
        fragments_of(stop),
    )
