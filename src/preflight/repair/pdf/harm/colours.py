"""Whether a letter that was given another colour is harder to read than it was, by the page as PDFium draws it."""

from contextlib import closing
from ctypes import c_uint
from typing import Any

import numpy as np
from pypdfium2 import raw

from preflight.engines.common.contrast import Rgb, contrast_ratio
from preflight.engines.contract import Box
from preflight.engines.pdf.pixels import left_out, objects_of

_AMPLE = 4.5
_ROUNDING = 0.1


def _letters(page: Any) -> dict[tuple[int, ...], tuple[Rgb, Box]]:
    """By character and place."""
    found: dict[tuple[int, ...], tuple[Rgb, Box]] = {}
    channels = [c_uint() for _ in range(4)]
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            code = raw.FPDFText_GetUnicode(text, index)
            if code < 0x110000 and chr(code).isalnum() and raw.FPDFText_GetFillColor(text, index, *channels):
                box = text.get_charbox(index)
                red, green, blue, _ = (channel.value for channel in channels)
                found[code, round(box[0]), round(box[1])] = (red, green, blue), box
    return found


def is_harder_to_read(old: Any, new: Any, scale: float) -> bool:
    before, after = _letters(old), _letters(new)
    changed = [(before[key][0], *after[key]) for key in before.keys() & after.keys() if before[key][0] != after[key][0]]
    if not changed:
        return False
    with left_out(list(objects_of(new, raw.FPDF_PAGEOBJ_TEXT))):
        bitmap = new.render(scale=scale, may_draw_forms=False, draw_annots=False, rev_byteorder=True)
    pixels, converter = bitmap.to_numpy(), bitmap.get_posconv(new)
    for was, now, (left, bottom, right, top) in changed:
        xs, ys = zip(converter.to_bitmap(left, top), converter.to_bitmap(right, bottom), strict=True)
        rows, columns = (slice(max(min(ends), 0), max(max(ends) + 1, 0)) for ends in (ys, xs))
        if (behind := pixels[rows, columns, :3].reshape(-1, 3)).size:
            red, green, blue = np.median(behind, axis=0).tolist()
            if (
                contrast_ratio(now, (red, green, blue))
                < min(contrast_ratio(was, (red, green, blue)), _AMPLE) - _ROUNDING
            ):
                return True
    return False
