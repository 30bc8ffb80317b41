"""Text that something painted later hides, as a slide's background hides the placeholders of its template."""

from preflight.engines.pdf.geometry import area, intersection
from preflight.engines.pdf.model import Graphic, Page, Run
from preflight.engines.pdf.objects import Node

Covers = list[tuple[int, Graphic]]
_MAX_MASK_PIXELS = 25_000_000
_MIN_HEIGHT = 2  # points


def is_opaque(graphic: Graphic) -> bool:
    """Whether nothing shows through anywhere in its box."""
    return _is_solid(graphic) and not (graphic.image and graphic.image.get("/SMask"))


def _is_solid(graphic: Graphic) -> bool:
    """Opaque, unless it has a soft mask."""
    if graphic.ink.alpha < 1 or graphic.ink.blended or graphic.mark.hidden:
        return False
    if graphic.kind == "fill":
        return graphic.ink.fill[0] != "Pattern" and graphic.shape.fills_box
    image = graphic.image
    masked = not image or any(image.get(key) for key in ("/Mask", "/ImageMask", "/SMaskInData"))
    return not masked and graphic.shape.fills_box


def _lets_through(mask: Node) -> bool:
    """Exporters give a soft mask to every picture that has an alpha channel, even where all of that is solid."""
    if mask.integer("/Width") * mask.integer("/Height") > _MAX_MASK_PIXELS:
        return True
    samples = mask.data_if_readable()
    solid = b"\0" if mask.numbers("/Decode") == [1, 0] else b"\xff"
    return not samples or samples != solid * len(samples)


def covers_of(page: Page) -> Covers:
    """With their places in the order of painting."""
    covers = []
    for index in range(page.runs[0].graphics_below if page.runs else 0, len(page.graphics)):
        graphic = page.graphics[index]
        if (
            graphic.kind != "stroke"
            and b"c" not in graphic.shape.path
            and _is_solid(graphic)
            and graphic.box[3] - graphic.box[1] > _MIN_HEIGHT
        ):
            mask = graphic.image and graphic.image.node("/SMask")
            # A mask is decoded only where it matters.
            if not mask or (any(cover_over(run, [(index, graphic)]) for run in page.runs) and not _lets_through(mask)):
                covers.append((index, graphic))
    return covers


def cover_over(run: Run, covers: Covers) -> Graphic | None:
    for index, graphic in reversed(covers):
        if index < run.graphics_below:
            break
        if (
            (box := graphic.box)[1] < run.bottom
            and box[3] > run.top
            and area(intersection(box, run.box)) > 0.9 * area(run.box)
        ):
            return graphic
    return None
