"""Draws pages with PDFium, for the questions that only pixels answer."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pikepdf
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from preflight.engines.common.contrast import Rgb
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import grown, shared_height, shared_width, transform
from preflight.engines.pdf.model import Document, Page, Paint
from preflight.engines.pdf.objects import Store, as_text, is_reference
from preflight.engines.pdf.reading.tokens import numbers
from preflight.engines.pdf.render import open_for_rendering, open_mended

Pixels = NDArray[np.uint8]
MAX_SIDE_PX = 2400
_SWATCHES_PER_ROW = 256


class Renderer:
    """Opens the file only once a page is wanted."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._drawn: Any = None

    def close(self) -> None:
        if self._drawn is not None:
            self._drawn.close()

    def _open(self) -> Any:
        if self._drawn is None:
            self._drawn = open_for_rendering(self._document.data)
            if len(self._drawn) != len(self._document.pages):
                self._drawn.close()
                self._drawn = open_mended(self._document.data)
        return self._drawn

    def draw(
        self,
        page: Page,
        box: Box,
        scale: float,
        *,
        text: bool = True,
        parts: list[Box] | None = None,
        true_colours: bool = True,
    ) -> tuple[Pixels, float]:
        """The RGB pixels of a part of the page, and the scale that they came out at.

        Where only some `parts` of the box matter, images elsewhere are left out, which saves decoding them.
        """
        left, top, right, bottom = box
        scale = min(scale, MAX_SIDE_PX / max(right - left, bottom - top, 1))
        width, height = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
        source = self._open()[page.number - 1]
        try:
            for item in () if text else objects_of(source, raw.FPDF_PAGEOBJ_TEXT):
                raw.FPDFPageObj_SetIsActive(item, False)
            if parts and any(graphic.kind == "image" for graphic in page.graphics):
                _hide_images(source, page, parts)
            if not true_colours and _has_plain_cmyk_jpegs(page):
                _convert_roughly(source)
            bitmap = pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, rev_byteorder=True)
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            place = (-round(left * scale), -round(top * scale), round(page.width * scale), round(page.height * scale))
            raw.FPDF_RenderPageBitmap(bitmap, source, *place, 0, raw.FPDF_REVERSE_BYTE_ORDER)
            return bitmap.to_numpy().copy(), scale
        finally:
            source.close()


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


def _hide_images(source: Any, page: Page, parts: list[Box]) -> None:
    for image in objects_of(source, raw.FPDF_PAGEOBJ_IMAGE, in_forms=False):
        box = grown(transform(pypdfium2.PdfObject(image, page=source).get_bounds(), page.matrix), 2)
        if not any(shared_width(box, part) > 0 and shared_height(box, part) > 0 for part in parts):
            raw.FPDFPageObj_SetIsActive(image, False)


def _has_plain_cmyk_jpegs(page: Page) -> bool:
    """With no mask or decoding table, which a replacement would lose."""
    jpegs = [each.image for each in page.graphics if each.image and each.image.values("/Filter") == ["/DCTDecode"]]
    plain = all(image.raw.keys().isdisjoint(("/SMask", "/Mask", "/Decode")) for image in jpegs)
    return plain and any(image.name("/ColorSpace") == "DeviceCMYK" for image in jpegs)


def _convert_roughly(source: Any) -> None:
    """PDFium takes ten times as long as Pillow to turn the inks of a print photograph into colours."""
    from PIL import Image, ImageChops

    for item in objects_of(source, raw.FPDF_PAGEOBJ_IMAGE):
        image = pypdfium2.PdfImage(item, page=source)
        if image.get_filters() == ["DCTDecode"]:
            # What Pillow cannot read is left to PDFium.
            with suppress(OSError, Image.DecompressionBombError):
                photograph = Image.open(io.BytesIO(image.get_data()), formats=["JPEG"])
                if photograph.mode == "CMYK":
                    # Pillow expects the inks inverted, as Photoshop saves them. In a PDF they seldom are.
                    image.set_bitmap(pypdfium2.PdfBitmap.from_pil(ImageChops.invert(photograph).convert("RGB")))


def _native(store: Store, value: Any) -> Any:
    if is_reference(value):
        return store.native(value)
    if isinstance(value, list):
        return pikepdf.Array([_native(store, entry) for entry in value])
    if isinstance(value, dict):
        return pikepdf.Dictionary({key: _native(store, entry) for key, entry in value.items() if key[0] == "/"})
    if isinstance(value, str) and value[0] == "b":
        return pikepdf.String(bytes.fromhex(value[2:]))
    if isinstance(value, str):
        text = as_text(value)
        return (
            pikepdf.String(text)
            if text is not None
            else pikepdf.Object.parse(value.removeprefix("n:").replace(" ", "#20").encode())
        )
    return value


def resolve_colours(document: Document, paints: Iterable[Paint]) -> dict[Paint, Rgb]:
    """As a viewer shows them. Inks, profiles and spot colours are painted as swatches and read back."""
    found: dict[Paint, Rgb] = {}
    swatches = []
    for paint in set(paints):
        space, values = paint[0], [min(max(value, 0), 1) * 255 for value in numbers(paint[1])] or [0.0]
        if space in ("DeviceGray", "DeviceRGB"):
            red, green, blue = values[-3:] if space == "DeviceRGB" and len(values) >= 3 else values[-1:] * 3
            found[paint] = (round(red), round(green), round(blue))
        elif space != "Pattern":
            swatches.append(paint)
    if swatches:
        pixels = _paint_swatches(document, swatches)
        for index, paint in enumerate(swatches):
            red, green, blue = pixels[-1 - index // _SWATCHES_PER_ROW, index % _SWATCHES_PER_ROW, :3].tolist()
            found[paint] = (red, green, blue)
    return found


def _paint_swatches(document: Document, paints: list[Paint]) -> Pixels:
    store, saved = document.catalog.store, io.BytesIO()
    with pikepdf.new() as sheet:
        page = sheet.add_blank_page(page_size=(_SWATCHES_PER_ROW, len(paints) // _SWATCHES_PER_ROW + 3))
        spaces, steps = {}, []
        for index, (space, operands) in enumerate(paints):
            name = f"/{space}"
            if isinstance(space, int) and name not in spaces:
                holder = store.pdf.make_indirect(pikepdf.Array([_native(store, document.colour_spaces[space])]))
                spaces[name] = sheet.copy_foreign(holder)[0]
            colour = " ".join(f"{value:f}" for value in numbers(operands)) + " scn" * bool(operands)
            steps.append(f"{name} cs {colour} {index % _SWATCHES_PER_ROW} {index // _SWATCHES_PER_ROW} 1 1 re f")
        page.obj.Resources = pikepdf.Dictionary(ColorSpace=pikepdf.Dictionary(spaces))
        page.obj.Contents = sheet.make_stream("\n".join(steps).encode())
        sheet.save(saved, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    with pypdfium2.PdfDocument(saved.getvalue()) as drawn:
        pixels: Pixels = drawn[0].render(rev_byteorder=True).to_numpy().copy()
    return pixels
