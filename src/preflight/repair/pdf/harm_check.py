"""Checks that a fixed PDF looks, reads and works as its source does."""

import ctypes
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import product
from typing import Any

import numpy as np
import pikepdf
import pypdfium2
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.pixels import objects_of
from preflight.engines.pdf.render import MAX_SIDE_PX, open_for_rendering
from preflight.platform.content import Content, reader
from preflight.platform.progress import report_pages
from preflight.repair.contract import Comparison, Harm
from preflight.repair.pdf.harm.archival import broken_claim
from preflight.repair.pdf.harm.colours import is_harder_to_read
from preflight.repair.pdf.harm.digests import Digests
from preflight.repair.pdf.harm.losses import losses

# The fixes that change what a page draws, or draws it with.
_DRAWING = (
    "pdf.untagged-text",
    "pdf.word-spaces",
    "pdf.glyph-width",
    "pdf.font-encoding",
    "pdf.font-cid-map",
    "pdf.figure-alt",
)
_RESTYLING = ("pdf.font-embedded", "pdf.contrast")
# A glyph of a string that was split may land a hundred-thousandth of a point away, which can tint its edge.
_FAINT, _MAX_STRAY_PIXELS = 48, 12
_MARGIN_PX = 4
# Close up, anything may lie half a point from where it was.
_CLOSE_UP, _LEEWAY_PX = 2, 1
# The renderer makes up spaces, and drops the hyphen at the end of a line, by how the text is divided.
_UNSTEADY = re.compile("[\\s\x00-\x1f\xad\u200b\ufffe-]")


def compare(source: Content, comparison: Comparison) -> list[Harm]:
    try:
        fixed = pikepdf.open(reader(comparison.fixed), attempt_recovery=False)
    except pikepdf.PdfError:
        return [Harm("the file does not open")]
    with fixed, open_pdf(source) as original:
        if len(fixed.pages) != len(original.pages):
            return [Harm("the number of pages differs")]
        changed = {change.rule_id for change in comparison.changes}
        harms = [Harm(f"its {area} differ") for area in losses(original, fixed, changed)]
        if (original.is_encrypted, original.allow) != (fixed.is_encrypted, fixed.allow):
            harms.append(Harm("its security settings differ"))
        harms += broken_claim(original, fixed)
        before, after = Digests(original), Digests(fixed)
        # A page that is drawn from the very same objects need not be drawn to know that it looks the same.
        touched = [index for index in range(len(fixed.pages)) if not before.draws_as(after, index)]
    return harms or ([harm] if touched and (harm := next(_page_harms(source, comparison, touched), None)) else [])


def _page_harms(source: Content, comparison: Comparison, indices: list[int]) -> Iterator[Harm]:
    changed = {change.rule_id for change in comparison.changes}
    restyled = not changed.isdisjoint(_RESTYLING)
    with open_for_rendering(source) as before, open_for_rendering(comparison.fixed) as after:
        for index in indices:
            report_pages("comparing", index, len(before))
            old, new = _load(before, index), _load(after, index)
            if old is None:
                continue
            if new is None:
                yield Harm(f"page {index + 1} cannot be drawn", _DRAWING)
                continue
            with closing(old), closing(new):
                for page in (old, new) if "pdf.scanned-page" in changed else ():
                    _restore_superseded(page)
                scale = min(1.0, MAX_SIDE_PX / 2 / max(*old.get_size(), 1))
                if restyled and is_harder_to_read(old, new, scale):
                    yield Harm(f"text on page {index + 1} is then harder to read", ("pdf.contrast",))
                elif not _looks_alike(old, new, scale, restyled=restyled):
                    yield Harm(f"page {index + 1} looks different", (*_DRAWING, *_RESTYLING))
                elif not any(_reads_alike(count(old), count(new), changed) for count in (_characters, _once_a_place)):
                    yield Harm(f"the text of page {index + 1} differs", (*_DRAWING, *_RESTYLING, "pdf.unicode-map"))


def _load(document: Any, index: int) -> Any:
    try:
        return document[index]
    except pypdfium2.PdfiumError:
        return None


def _looks_alike(old: Any, new: Any, scale: float, *, restyled: bool) -> bool:
    """Where fonts or colours were to change, everything but the text has to look the same."""
    images = _images(old), _images(new)
    if images[0] and _checksums(images[0]) == _checksums(images[1]):
        _blank([*images[0], *images[1]])
    differing = _differing(old, new, scale, restyled)
    if differing is not None and differing.sum() > _MAX_STRAY_PIXELS:
        # Splitting a string can tip a glyph over the edge of a pixel, and PDFium then sizes a bitmap glyph anew.
        differing = _differing(old, new, scale * _CLOSE_UP, restyled, leeway=True)
    return differing is not None and int(differing.sum()) <= _MAX_STRAY_PIXELS


def _beyond_neighbours(
    own: NDArray[np.uint8], other: NDArray[np.uint8], suspect: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Of the suspect pixels, those whose colour the other picture does not reach within the leeway."""
    rows, columns = suspect.nonzero()
    low = high = other[rows, columns]
    for down, across in product(range(-_LEEWAY_PX, _LEEWAY_PX + 1), repeat=2):
        near = other[(rows + down).clip(0, other.shape[0] - 1), (columns + across).clip(0, other.shape[1] - 1)]
        low, high = np.minimum(low, near), np.maximum(high, near)
    colours, beyond = own[rows, columns].astype(np.int16), np.zeros_like(suspect)
    beyond[rows, columns] = ((colours + _FAINT < low) | (colours - _FAINT > high)).any(axis=1)
    return beyond


def _differing(old: Any, new: Any, scale: float, restyled: bool, *, leeway: bool = False) -> NDArray[np.bool_] | None:
    """The pixels that differ. None where the pages' sizes do."""
    first, second = (page.render(scale=scale, may_draw_forms=False) for page in (old, new))
    before, after = first.to_numpy(), second.to_numpy()
    if before.shape != after.shape:
        return None
    if np.array_equal(before, after):
        return np.zeros((1, 1), bool)
    if leeway:  # A thin stroke may be one dark pixel wide, or two pale ones.
        before, after = (np.asarray(Image.fromarray(each).filter(ImageFilter.BoxBlur(1))) for each in (before, after))
    differing = (np.abs(before.astype(np.int16) - after) > _FAINT).any(axis=2)
    if leeway:
        differing = _beyond_neighbours(before, after, differing) | _beyond_neighbours(after, before, differing)
    for page, bitmap in ((old, first), (new, second)) if restyled else ():
        converter = bitmap.get_posconv(page)
        for left, bottom, right, top in _text_boxes(page):
            xs, ys = zip(converter.to_bitmap(left, top), converter.to_bitmap(right, bottom), strict=True)
            rows, columns = (slice(max(min(ends) - _MARGIN_PX, 0), max(max(ends) + _MARGIN_PX, 0)) for ends in (ys, xs))
            differing[rows, columns] = False
    return np.asarray(differing)


def _images(page: Any) -> list[Any]:
    return [pypdfium2.PdfImage(item, page=page) for item in objects_of(page, pypdfium2.raw.FPDF_PAGEOBJ_IMAGE)]


def _checksums(images: list[Any]) -> list[int]:
    return [zlib.crc32(image.get_data(decode_simple=False)) for image in images]


def _blank(images: list[Any]) -> None:
    """Decoding images is most of the work. One translucent pixel shows the place, clip and order of each as well."""
    pixel = pypdfium2.PdfBitmap.new_native(1, 1, pypdfium2.raw.FPDFBitmap_BGRA)
    pixel.fill_rect((255, 0, 255, 100), 0, 0, 1, 1)
    for image in images:
        image.set_bitmap(pixel)


def _text_boxes(page: Any) -> Iterator[tuple[float, float, float, float]]:
    """Those of annotations too, whose appearances use fonts."""
    for item in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
        yield item.get_bounds()
    with closing(page.get_textpage()) as text:
        yield from map(text.get_rect, range(text.count_rects()))
    box = pypdfium2.raw.FS_RECTF()
    for index in range(pypdfium2.raw.FPDFPage_GetAnnotCount(page)):
        annotation = pypdfium2.raw.FPDFPage_GetAnnot(page, index)
        if pypdfium2.raw.FPDFAnnot_GetRect(annotation, box):
            yield box.left, box.bottom, box.right, box.top
        pypdfium2.raw.FPDFPage_CloseAnnot(annotation)


def _restore_superseded(page: Any) -> None:
    """A copier's text that new text stands for is replaced by nothing when it is read, but must still be there."""
    raw, length = pypdfium2.raw, ctypes.c_ulong()
    for item in objects_of(page, raw.FPDF_PAGEOBJ_TEXT):
        for mark in [raw.FPDFPageObj_GetMark(item, at) for at in range(raw.FPDFPageObj_CountMarks(item))]:
            if raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, length) and not length.value:
                raw.FPDFPageObjMark_RemoveParam(item, mark, b"ActualText")


def _characters(page: Any) -> Counter[str]:
    with closing(page.get_textpage()) as text:
        return Counter(_UNSTEADY.sub("", text.get_text_range()))


def _once_a_place(page: Any) -> Counter[str]:
    """The renderer reads words that are painted twice in one place only once, unless just one copy was divided."""
    with closing(page.get_textpage()) as text:
        placed = {
            (
                chr(min(pypdfium2.raw.FPDFText_GetUnicode(text, at), sys.maxunicode)),
                *map(round, text.get_charbox(at)[:2]),
            )
            for at in range(text.count_chars())
        }
    return Counter(_UNSTEADY.sub("", "".join(letter for letter, *_ in placed)))


def _reads_alike(before: Counter[str], after: Counter[str], changed: set[str]) -> bool:
    if "pdf.unicode-map" in changed:
        # Glyphs that had no character now have one, so what stood in for it is gone.
        return after.total() >= before.total() * 0.9
    return before <= after if "pdf.scanned-page" in changed else before == after
