"""Draws pages with PDFium, for the questions that only pixels answer."""

import ctypes
import io
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import grown, shared_height, shared_width, transform
from preflight.engines.pdf.model import Page
from preflight.engines.pdf.render import open_for_rendering, open_mended
from preflight.platform.content import Content

Pixels = NDArray[np.uint8]
MAX_SIDE_PX = 2400
_PHOTOGRAPH_PIXELS = 20_000
# What the pages that stay loaded may weigh, in pixels of their images. A page and each thing on it weigh some too.
_KEPT_WEIGHT, _PAGE_WEIGHT, _OBJECT_WEIGHT = 16_000_000, 100_000, 200


class Pdfium:
    """Of one file, which it opens only once a page is wanted.

    Decoding images is most of the work, and PDFium keeps them with their page. So pages stay loaded, up to a limit.
    """

    def __init__(self, data: Content, page_count: int) -> None:
        self._data, self._page_count = data, page_count
        self._drawn: Any = None
        self._kept: dict[int, Any] = {}
        self._room = _KEPT_WEIGHT

    def close(self) -> None:
        if self._drawn is not None:
            self._drawn.close()
        self._drawn, self._kept, self._room = None, {}, _KEPT_WEIGHT

    def _open(self) -> Any:
        if self._drawn is None:
            drawn = open_for_rendering(self._data)
            if len(drawn) != self._page_count:
                drawn.close()
                drawn = open_mended(self._data)
            self._drawn = drawn
        return self._drawn

    def draw(
        self, page: Page, box: Box, scale: float, *, text: bool = True, parts: list[Box] | None = None
    ) -> tuple[Pixels, float]:
        """The RGB pixels of a part of the page, and the scale that they came out at.

        Where only some `parts` of the box matter, images elsewhere are left out, which saves decoding them.
        """
        scale = min(scale, MAX_SIDE_PX / max(box[2] - box[0], box[3] - box[1], 1))
        with self.loaded(page) as source:
            hidden = [] if text else list(objects_of(source, raw.FPDF_PAGEOBJ_TEXT))
            with left_out(hidden + images_beside(source, page, parts)):
                return rendered(source, page, box, scale), scale

    @contextmanager
    def loaded(self, page: Page) -> Iterator[Any]:
        """PDFium's page, which is to be left as it was found."""
        if page.number in self._kept:
            yield self._kept[page.number]
            return
        source = self._open()[page.number - 1]
        if (weight := _weight(page)) <= self._room:
            self._kept[page.number], self._room = source, self._room - weight
            yield source
        else:
            with closing(source):
                yield source


def _weight(page: Page) -> int:
    images = {each.image.key: each.image for each in page.graphics if each.image}
    pixels = sum(abs(image.integer("/Width") * image.integer("/Height")) for image in images.values())
    objects = _KEPT_WEIGHT if page.crowded else len(page.runs) + len(page.graphics)
    return pixels + _PAGE_WEIGHT + _OBJECT_WEIGHT * objects


@contextmanager
def left_out(items: list[Any]) -> Iterator[None]:
    for item in items:
        raw.FPDFPageObj_SetIsActive(item, False)
    try:
        yield
    finally:
        for item in items:
            raw.FPDFPageObj_SetIsActive(item, True)


def rendered(source: Any, page: Page, box: Box, scale: float, *, annotations: bool = False) -> Pixels:
    _convert_inks(source, page)
    left, top, right, bottom = box
    width, height = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
    pixels = np.full((height, width, 3), 255, np.uint8)
    bitmap = raw.FPDFBitmap_CreateEx(width, height, raw.FPDFBitmap_BGR, pixels.ctypes.data, 3 * width)
    if not bitmap:
        raise pypdfium2.PdfiumError("The page is too large to draw.")
    place = (-round(left * scale), -round(top * scale), round(page.width * scale), round(page.height * scale))
    flags = raw.FPDF_REVERSE_BYTE_ORDER | (raw.FPDF_ANNOT if annotations else 0)
    raw.FPDF_RenderPageBitmap(bitmap, source, *place, page.turns, flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels


def objects_of(page: Any, kind: int, *, in_forms: bool = True) -> Iterator[Any]:
    """PDFium's own handles, since its wrappers take ten times as long to make."""
    pending = [raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw))]
    while pending:
        item = pending.pop()
        found = raw.FPDFPageObj_GetType(item)
        if found == kind:
            yield item
        elif found == raw.FPDF_PAGEOBJ_FORM and in_forms:
            pending += [raw.FPDFFormObj_GetObject(item, index) for index in range(raw.FPDFFormObj_CountObjects(item))]


def images_beside(source: Any, page: Page, parts: list[Box] | None) -> list[Any]:
    """Those that touch none of the parts."""
    if not parts or not any(graphic.kind == "image" for graphic in page.graphics):
        return []
    found = []
    for image in objects_of(source, raw.FPDF_PAGEOBJ_IMAGE, in_forms=False):
        box = grown(transform(pypdfium2.PdfObject(image, page=source).get_bounds(), page.matrix), 2)
        if not any(shared_width(box, part) > 0 and shared_height(box, part) > 0 for part in parts):
            found.append(image)
    return found


def _convert_inks(source: Any, page: Page) -> None:
    """PDFium takes five times as long as Pillow to put a print photograph through its colour profile."""
    sizes, masked = set[tuple[int, int]](), set[tuple[int, int]]()
    for node in () if page.crowded else (each.image for each in page.graphics if each.image):
        size = node.integer("/Width"), node.integer("/Height")
        if size[0] * size[1] < _PHOTOGRAPH_PIXELS:
            continue
        if not node.raw.keys().isdisjoint(("/SMask", "/Mask", "/Decode")):
            masked.add(size)  # A replacement would lose these.
        elif node.values("/Filter") == ["/DCTDecode"] and node.name("/ColorSpace") not in ("DeviceRGB", "DeviceGray"):
            sizes.add(size)
    if not (sizes := sizes - masked):
        return
    for item in objects_of(source, raw.FPDF_PAGEOBJ_IMAGE):
        image = pypdfium2.PdfImage(item, page=source)
        raw.FPDFPageObj_GetIsActive(item, is_active := ctypes.c_int())
        if is_active and image.get_filters() == ["DCTDecode"] and image.get_px_size() in sizes:
            _convert(image, source)


def _convert(image: Any, source: Any) -> None:
    from PIL import Image, ImageChops, ImageCms

    # What Pillow cannot read is left to PDFium.
    with suppress(OSError, Image.DecompressionBombError, ImageCms.PyCMSError):
        photograph, length = Image.open(io.BytesIO(image.get_data()), formats=["JPEG"]), ctypes.c_size_t()
        read = partial(raw.FPDFImageObj_GetIccProfileDataDecoded, image, source)
        if photograph.mode == "CMYK" and photograph.size == image.get_px_size() and read(None, 0, length):
            read(profile := (ctypes.c_ubyte * length.value)(), length.value, length)
            # Pillow expects the inks inverted, as Photoshop saves them. In a PDF they are not, unless /Decode says so.
            colours = _transform(bytes(profile)).apply(ImageChops.invert(photograph))
            image.set_bitmap(pypdfium2.PdfBitmap.from_pil(colours))


@lru_cache(maxsize=2)
def _transform(profile: bytes) -> Any:
    from PIL import ImageCms

    return ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), "CMYK", "RGB")
