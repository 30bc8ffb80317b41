"""The colours of a PDF's inks, as a viewer shows them."""

import io
from typing import Any

import pikepdf
import pypdfium2

from preflight.engines.common.contrast import Rgb
from preflight.engines.pdf.model import Document, Paint, view
from preflight.engines.pdf.objects import Store, as_text, is_reference
from preflight.engines.pdf.pixels import Pixels
from preflight.engines.pdf.tokens import numbers

_SWATCHES_PER_ROW = 256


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


@view
def colours_of(document: Document) -> dict[Paint, Rgb]:
    """Inks, profiles and spot colours are painted as swatches and read back."""
    found: dict[Paint, Rgb] = {}
    swatches = []
    for paint in {paint for ink in document.inks for paint in (ink.fill, ink.stroke)}:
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
