"""Text that something painted later hides, as a slide's background hides the placeholders of its template."""

from preflight.engines.pdf.geometry import area, intersection
from preflight.engines.pdf.model import Graphic, Page, Run

Covers = list[tuple[int, Graphic]]


def is_opaque(graphic: Graphic) -> bool:
    """Whether nothing shows through anywhere in its box."""
    if graphic.ink.alpha < 1 or graphic.ink.blended or graphic.mark.hidden:
        return False
    if graphic.kind == "fill":
        return graphic.ink.fill[0] != "Pattern" and graphic.shape.fills_box
    image = graphic.image
    masked = not image or any(image.get(key) for key in ("/SMask", "/Mask", "/ImageMask", "/SMaskInData"))
    return not masked and graphic.shape.fills_box


def covers_of(page: Page) -> Covers:
    """With their places in the order of painting."""
    return [(index, graphic) for index, graphic in enumerate(page.graphics) if is_opaque(graphic)]


def cover_over(run: Run, covers: Covers) -> Graphic | None:
    for index, graphic in reversed(covers):
        if index < run.graphics_below:
            break
        if area(intersection(graphic.box, run.box)) > 0.9 * area(run.box):
            return graphic
    return None
