"""Cuts the pictures from the printed pages of a proof."""

import pypdfium2
from PIL import Image, ImageChops, ImageDraw

from preflight.engines.contract import Box
from preflight.engines.ooxml.model import WHOLE
from preflight.repair.office.drawing.records import Cutting, Layout
from preflight.repair.office.pictures import COVER
from preflight.repair.thumbnails import MAX_SIZE, thumbnail

_MOST_PIXELS_A_POINT = 6
_SEARCH_PX, _MARGIN_PX = 1200, 8
_OUTLINE = (214, 0, 0)


def cut(printed: bytes, layout: Layout) -> dict[str, bytes]:
    with pypdfium2.PdfDocument(printed) as document:
        # With a page more or less, a question might get the picture of something else.
        if len(document) != layout.pages:
            return {}
        pictures = ((name, _picture(document[each.page], each)) for name, each in layout.cuttings.items())
        return {name: thumbnail(picture) for name, picture in pictures if picture}


def _picture(page: pypdfium2.PdfPage, cutting: Cutting) -> Image.Image | None:
    if cutting.mark not in page.get_textpage().get_text_bounded() or not (box := cutting.box or _drawn_part(page)):
        return None
    (left, top, right, bottom), (width, height) = box, page.get_size()
    size = (right - left) * width, (bottom - top) * height
    if min(size) < 1:
        return None
    scale = min(MAX_SIZE[0] / size[0], MAX_SIZE[1] / size[1], _MOST_PIXELS_A_POINT)
    crop = left * width, (1 - bottom) * height, (1 - right) * width, top * height
    picture: Image.Image = page.render(scale=scale, crop=crop, draw_annots=False).to_pil().convert("RGB")

    def around(part: Box, margin: int) -> Box:
        a, b, c, d = ((part[i] - box[i % 2]) * (width, height)[i % 2] * scale for i in range(4))
        return a - margin, b - margin, c + margin, d + margin

    pen = ImageDraw.Draw(picture)
    for part in cutting.masked:
        pen.rectangle(around(part, 2), COVER[:3])
    for part in cutting.outlined:
        pen.rectangle(around(part, 5), outline="white", width=4)
        pen.rectangle(around(part, 4), outline=_OUTLINE, width=2)
    # An empty slide is what it is. An empty object was not drawn.
    return picture if box == WHOLE or _marks(picture) else None


def _marks(picture: Image.Image) -> tuple[int, int, int, int] | None:
    """The box of all that differs from its corner."""
    return ImageChops.difference(picture, Image.new("RGB", picture.size, picture.getpixel((0, 0)))).getbbox()


def _drawn_part(page: pypdfium2.PdfPage) -> Box | None:
    whole = page.render(scale=_SEARCH_PX / max(page.get_size()), draw_annots=False).to_pil().convert("RGB")
    # A page's colour may stop short of its last pixel.
    if not (marks := _marks(whole.crop((2, 2, whole.width - 2, whole.height - 2)))):
        return None
    margins = (-_MARGIN_PX, -_MARGIN_PX, _MARGIN_PX, _MARGIN_PX)
    left, top, right, bottom = (min(max((marks[i] + 2 + margins[i]) / whole.size[i % 2], 0), 1) for i in range(4))
    return left, top, right, bottom
