"""Doubts: places that may read wrongly, as a fix raises them and as a fixed file records them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import holds_centre, transform

if TYPE_CHECKING:
    from preflight.engines.pdf.model import Page
    from preflight.engines.pdf.objects import Node

RULE = "pdf.doubtful-reading"


@dataclass(frozen=True, slots=True)
class Doubt:
    """One thing for a person to look at. Doubts with the same `kind` and `like` make one question."""

    kind: str  # a code that never changes, as in "table-header"
    page_number: int
    box: Box  # on the page as viewers show it: see `shown_box`
    reason: str  # a whole, plain sentence
    reading: str | None = None  # what a screen reader says there. None takes it from the finished tags
    like: str | None = None
    takes_text: bool = False  # it is about words or figures, so the right text answers it


def tilted_box(page: Page, box: Box) -> Box:
    """The analysis straightens a scan. This tilts a box of it back."""
    return next((transform(box, slant) for scan, slant in page.slants if holds_centre(scan, box)), box)


def shown_box(page: Page, box: Box) -> Box:
    """The analysis turns a page whose text runs sideways. This turns and tilts a box of that page back."""
    box, width, height = tilted_box(page, box), page.width, page.height
    for _ in range(page.turns % 4):
        box, width, height = transform(box, (0.0, -1.0, 1.0, 0.0, 0.0, width)), height, width
    return box


class Place(NamedTuple):
    page_number: int
    box: Box

    def meets(self, other: Place) -> bool:
        return self.page_number == other.page_number and (
            holds_centre(self.box, other.box) or holds_centre(other.box, self.box)
        )


State = Literal["open", "wrong", "right"]
_STATES: dict[str | None, State] = {"wrong": "wrong", "right": "right"}


@dataclass(frozen=True, slots=True)
class Query:
    """A doubt and its like, as one question, with what a person has said of it."""

    id: str
    kind: str
    reason: str
    places: tuple[Place, ...]
    reading: str | None = None
    takes_text: bool = False
    state: State = "open"
    text: str | None = None  # the right text, once it has been written

    def on_page(self, number: int) -> Query:
        return replace(self, places=tuple(place for place in self.places if place.page_number == number))


def fix_record(catalog: Node) -> Node:
    """PieceInfo is where ISO 32000 lets an application keep its own data. Editors leave it as it is."""
    return catalog.node("/PieceInfo").node("/Preflight").node("/Private")


def recorded_queries(catalog: Node) -> list[Query]:
    return [
        Query(
            node.text("/Id") or "",
            node.text("/Kind") or "",
            node.text("/Reason") or "",
            tuple(map(_place, node.nodes("/Places"))) or (_place(node),),
            node.text("/Reading"),
            node.get("/TakesText") is True,
            _STATES.get(node.name("/State"), "open"),
            node.text("/Text"),
        )
        for node in fix_record(catalog).nodes("/Doubts")
    ]


def unsettled_queries(catalog: Node) -> list[Query]:
    return [query for query in recorded_queries(catalog) if query.state != "right"]


def _place(node: Node) -> Place:
    left, top, right, bottom = [*node.numbers("/Box"), 0.0, 0.0, 0.0, 0.0][:4]
    return Place(max(node.integer("/Page"), 1), (left, top, right, bottom))
