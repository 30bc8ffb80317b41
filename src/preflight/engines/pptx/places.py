"""Says where a fault is: in an author's terms, and in those of a fix."""

from collections import Counter

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Box, Location, PageLayout
from preflight.engines.ooxml.rules.base import NEAR_LENGTH, once
from preflight.engines.ooxml.rules.contrast import Weak
from preflight.engines.pptx.model import Deck, Shape, Slide, SlideLink
from preflight.engines.pptx.rules.base import Fault

_MOST_BOXES = 300


def _on_slide(deck: Deck, box: Box | None) -> Box | None:
    if box is None:
        return None
    left, top, right, bottom = max(0.0, box[0]), max(0.0, box[1]), min(deck.width, box[2]), min(deck.height, box[3])
    return (
        (round(left, 1), round(top, 1), round(right, 1), round(bottom, 1)) if left <= right and top <= bottom else None
    )


def opening_shape(slide: Slide) -> Shape:
    return slide.title or next((shape for shape in slide.shapes if shape.text), slide.whole)


def opening_words(slide: Slide) -> str:
    """Those that are seen. A note beside the slide is not how the slide opens."""
    shapes = (each for each in slide.shapes if any(map(str.isalnum, each.seen)))
    return slide.title.seen if slide.title else next((shape.seen for shape in shapes), "")


def _quotation(fault: Fault, shape: Shape) -> str:
    """A fault's own excerpt may be cut from anywhere in the text."""
    return shape.seen if shape.seen != shape.text else fault.excerpt or shape.text


def locate(deck: Deck, fault: Fault) -> Location:
    shape = fault.place
    if shape is None:
        return Location(part="presentation", excerpt=excerpt(fault.excerpt or "") or None)
    slide, quoted = shape.slide, excerpt(_quotation(fault, shape)) or None
    first = fault.subject[0] if isinstance(fault.subject, list) else None
    cell = first.subject[0].cell if isinstance(first, Weak) and first.subject else None
    return Location(
        slide=slide.number,
        page_number=slide.number,
        bbox=_on_slide(deck, shape.box),
        part="layout or master" if shape.inherited else None,
        heading=excerpt(slide.title.seen) if slide.title else None,
        name=excerpt(shape.name) or None,
        excerpt=quoted,
        row=cell.row if cell else None,
        column=cell.column if cell else None,
        near=None if quoted or slide.title else excerpt(opening_words(slide), NEAR_LENGTH) or None,
    )


@once
def _addresses(deck: Deck) -> dict[object, str]:
    found: dict[object, str] = {}
    seen: Counter[str] = Counter()

    def add(item: object, address: str) -> None:
        seen[address] += 1
        found[item] = address if seen[address] == 1 else f"{address}/{seen[address]}"

    for shape in (*(shape for slide in deck.slides for shape in slide.shapes), *deck.inherited):
        number = shape.id[:12] if shape.id.isdigit() else "0"
        add(shape, f"slide/{shape.slide.number}/{'inherited' if shape.inherited else 'shape'}/{number}")
    for link in deck.links:
        add(link, f"{found[link.place]}/link")
    return found


def address_of(deck: Deck, fault: Fault) -> str:
    """The slide's number and the shape's id, as in "slide/3/shape/7"."""
    if fault.place is None:
        return "presentation"
    subject = fault.subject if isinstance(fault.subject, SlideLink) else fault.place
    return _addresses(deck).get(subject) or f"slide/{fault.place.slide.number}"


def sketch(deck: Deck, slide: Slide) -> PageLayout:
    def boxes(shapes: list[Shape]) -> list[Box]:
        return [box for shape in shapes[:_MOST_BOXES] if (box := _on_slide(deck, shape.box))]

    drawn = [s for s in slide.shapes if s.graphic and s.graphic.kind != "group" and not s.text]
    return PageLayout(slide.number, deck.width, deck.height, boxes([s for s in slide.shapes if s.text]), boxes(drawn))
