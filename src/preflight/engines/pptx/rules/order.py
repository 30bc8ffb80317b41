"""The order in which a slide is read."""

from collections.abc import Iterator

from preflight.engines.ooxml.rules.base import Settings, numbered
from preflight.engines.pptx.model import FOOTERS, Deck, Shape, Slide
from preflight.engines.pptx.rules.base import Fault, repair, rule, slide_fault

# Each shape is compared with this many before it, which bounds the work on a crowded slide.
_LOOK_BACK = 50
# From this many slides on, a late title is a habit of the whole presentation, and is reported once.
_HABIT = 5


def with_text(slide: Slide) -> list[Shape]:
    """The outermost shapes that hold text, apart from footers."""
    found: dict[Shape, None] = {}
    for shape in slide.shapes:
        if shape.text and shape.placeholder not in FOOTERS and not (shape.graphic and shape.graphic.decorative):
            while shape.group:
                shape = shape.group
            found[shape] = None
    return list(found)


def belongs_before(first: Shape, second: Shape) -> bool:
    """Whether the layout plainly says so: it is the title, or it stands right above the other."""
    title = first.slide.title
    if first is title or second is title:
        return first is title
    if first.box is None or second.box is None or first.box[3] > second.box[1] + 2:
        return False
    shared = min(first.box[2], second.box[2]) - max(first.box[0], second.box[0])
    return shared > 0.6 * min(first.box[2] - first.box[0], second.box[2] - second.box[0])


def read_too_early(shapes: list[Shape]) -> Shape | None:
    pairs = ((earlier, later) for i, later in enumerate(shapes) for earlier in shapes[max(0, i - _LOOK_BACK) : i])
    return next((earlier for earlier, later in pairs if belongs_before(later, earlier)), None)


@rule(
    "reading-order",
    "Reading order may not match the layout",
    "major",
    "assisted",
    "1.3.2",
    repair(
        "Put the title first, and the rest in the order in which it is seen.",
        "Choose Review > Check Accessibility > Reading Order Pane, and drag the objects into order.",
        "Choose View > Navigator, and drag the objects into order.",
        "Press Tab to hear the order, and change it with Arrange > Order. What is at the back is read first.",
    ),
)
def reading_order(deck: Deck, settings: Settings) -> Iterator[Fault]:
    """Screen readers read from the back of a slide to its front. Finds text that is read before the title, or before
    text that stands right above it."""
    late_titles: list[Fault] = []
    for slide in deck.slides:
        shapes = with_text(slide)
        if slide.title in shapes[1:]:
            late_titles.append(slide_fault(slide, "Screen readers read this text before the slide's title.", shapes[0]))
        elif early := read_too_early(shapes):
            yield slide_fault(slide, "Screen readers read this text before text that is above it.", early)
    slides = [fault.place.slide for fault in late_titles if fault.place]
    if len(slides) < _HABIT:
        yield from late_titles
    else:
        message = f"Text is read before the title on {numbered('slide', [slide.number for slide in slides])}."
        first, *others = (fault.place for fault in late_titles if fault.place)
        yield Fault(message, "document", first, occurrences=len(slides), subject=tuple(slides), others=others)


RULES = (reading_order,)
