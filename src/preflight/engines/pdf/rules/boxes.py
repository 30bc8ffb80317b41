"""That figures, formulas and tables say where on the page they lie."""

from collections.abc import Iterator

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, area, intersection, union
from preflight.engines.pdf.model import Annotation, Document, Element, Graphic, Page, Run
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_role, rule

_ROLES = ("Figure", "Formula", "Table")


def _states_box(element: Element) -> bool:
    edges = element.attribute("Layout", "/BBox")
    return type(edges) is list and len(edges) == 4 and edges[0] != edges[2] and edges[1] != edges[3]


def missing_boxes(document: Document) -> list[tuple[Element, Page, Box]]:
    """With the box that each should state. One that runs over several pages has none."""
    found = []
    held: dict[Element | None, list[Annotation]] = {}
    for annotation in document.annotations():
        held.setdefault(annotation.element, []).append(annotation)
    for element in document.with_role(*_ROLES):
        if _states_box(element):
            continue
        items: list[Run | Graphic | Annotation] = []
        for piece in document.structure.pieces_of(element):
            items += [*piece.runs, *piece.graphics, *(held.get(piece.element, ()) if piece.mcid < 0 else ())]
        items = [item for item in items if item.box != NOWHERE]
        if len({item.page for item in items}) == 1:
            page = items[0].page
            box = intersection(union(item.box for item in items), (0, 0, page.width, page.height))
            if area(box) and min(box[2] - box[0], box[3] - box[1]) > 0.02:
                found.append((element, page, box))
    return found


@rule(
    "bounding-box",
    "Figure has no bounding box",
    "minor",
    cite(),
    fix(
        "Give the tag a BBox attribute.",
        "draw around the content with the Reading Order tool, and tag it again.",
        "export again with a current version of the program.",
    ),
    applies=has_role("Figure"),
    needs_tags=True,
    advisory=True,
)
def bounding_box(document: Document) -> Iterator[Fault]:
    """Magnifiers and programs that reflow a page find a figure by its box. PAC reports one that has none."""
    for element, _, _ in missing_boxes(document):
        if element.role == "Figure":
            yield Fault("This figure's tag does not say where on the page it lies.", element)
