"""A copy of a presentation with only the slides that are asked about, as an audience sees them."""

from preflight.engines.contract import Box
from preflight.engines.ooxml.editing import detach
from preflight.engines.ooxml.markup import A, child, shown, truthy
from preflight.engines.ooxml.model import WHOLE
from preflight.engines.pptx.markup import P
from preflight.engines.pptx.model import Deck, Shape, Slide
from preflight.engines.pptx.reader import presentation, read_deck
from preflight.repair.contract import Subject
from preflight.repair.office.drawing.records import COVERED, LINKED, OFF_THE_SLIDE, Cutting, Layout, Proof
from preflight.repair.office.drawing.scratch import Scratch, omit

# These mean something only by what they point at or stand beside.
_PLAIN = ("shape", "line", "text box")


def proof_of(data: bytes, subjects: dict[str, Subject]) -> Proof:
    scratch, layout = Scratch(data), Layout()
    deck = read_deck(scratch)
    asked: dict[int, dict[str, list[Shape]]] = {}
    for name, subject in subjects.items():
        shapes = [deck.graphics[index].place for index in subject.graphics]
        asked.setdefault(subject.slide or shapes[0].slide.number, {})[name] = shapes
    kept = [slide for slide in deck.slides if slide.number in asked and not slide.hidden]
    for page, slide in enumerate(kept):
        for name, shapes in asked[slide.number].items():
            _lay_out(deck, slide, shapes, page, name, layout)
        _strip(scratch, slide)
    layout.pages = len(kept)
    root, numbers = presentation(scratch), {slide.number for slide in kept}
    for number, listed in enumerate(list(shown(child(root, P + "sldIdLst"))), 1):
        if number not in numbers:
            detach(listed)
    for name in ("custShowLst", "extLst"):  # They name the slides that are gone.
        detach(child(root, P + name))
    return Proof(scratch.finish(), layout)


def _lay_out(deck: Deck, slide: Slide, shapes: list[Shape], page: int, name: str, layout: Layout) -> None:
    boxes = [box for shape in shapes if (box := _shares(deck, shape))]
    # LibreOffice lays a chart out in its own way, so what was covered might come out.
    concealing = [each for each in slide.shapes if each.graphic and each.graphic.labels and each.graphic.conceals]
    masked = [box for shape in concealing if (box := _shares(deck, shape))]
    if shapes and not boxes:
        layout.withheld[name] = OFF_THE_SLIDE
    elif shapes and shapes[0].graphic and shapes[0].graphic.linked:
        layout.withheld[name] = LINKED
    elif any(shape in concealing for shape in shapes):
        layout.withheld[name] = COVERED
    elif len(shapes) == 1 and shapes[0].graphic and shapes[0].graphic.kind not in _PLAIN:
        layout.cuttings[name] = Cutting(page, boxes[0], masked=masked)
    else:
        layout.cuttings[name] = Cutting(page, WHOLE, boxes, masked)


def _shares(deck: Deck, shape: Shape) -> Box | None:
    """Of the part that is on the slide."""
    if shape.box is None:
        return None
    left, top, right, bottom = (shape.box[i] / (deck.width, deck.height)[i % 2] for i in range(4))
    is_outside = right < 0 or bottom < 0 or left > 1 or top > 1
    return None if is_outside else (max(left, 0), max(top, 0), min(right, 1), min(bottom, 1))


def _strip(scratch: Scratch, slide: Slide) -> None:
    for shape in (*slide.backdrop, *slide.shapes):
        omit([text for run in shape.unseen for text in run.iter(A + "t")])
    for cell in slide.root.iter(A + "tc"):
        if truthy(cell.get("hMerge")) or truthy(cell.get("vMerge")):
            for text in cell.iter(A + "t"):
                text.text = ""
    for field in slide.root.iter(A + "fld"):
        if field.get("type") == "slidenum" and (number := child(field, A + "t")) is not None:
            field.tag, number.text = A + "r", str(slide.number)
            field.attrib.clear()
    layout = scratch.related(slide.part, "slidelayout")
    for part in filter(None, (slide.part, layout, layout and scratch.related(layout, "slidemaster"))):
        if (root := scratch.xml(part)) is not None:
            scratch.strip(root, part)
