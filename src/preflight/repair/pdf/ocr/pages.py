"""Finds and draws what is to be recognized. Runs in the sandbox."""

from collections.abc import Iterable
from contextlib import closing
from math import sqrt

import pikepdf
from PIL import ImageDraw, ImageStat

from preflight.engines.common.language import detect_language
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, grown, holds_centre
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.unread import is_covered_by_images, text_layer, unread_writing
from preflight.engines.pdf.model import Document, Page
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import may_have_picture_page, read_document
from preflight.engines.pdf.render import open_for_rendering
from preflight.engines.pdf.sight.masking import Sight
from preflight.platform.content import Content
from preflight.repair.pdf.ocr.records import Patch, Raster, Survey
from preflight.repair.pdf.recognized import is_ours

_SCALE = 3.0  # pixels to the point
_MIN_PAGE_PIXELS, _MAX_PIXELS, _MAX_SIDE = 1_000_000, 9_000_000, 12_000
_SCAN_PIXELS = 400_000  # the least of a picture that may be the scan of a page


def survey(data: Content, reported: bool, retag: bool) -> Survey:
    """Unless a scan has `reported` some writing, there can only be a copier's text to improve on."""
    with open_pdf(data) as pdf, closing(Sight(pdf, data).taken_over()) as sight:
        if not reported and not ((retag or not _has_tags(pdf)) and _may_be_copied(pdf)):
            return Survey([], None)
        document = read_document(pdf, data, sight=sight)
        unread = [each for each in (unread_writing(document) if reported else ()) if not is_ours(each.page)]
        patches = [_patch(each.page, each.box, each.kind == "page") for each in unread]
        if retag or not document.tagged:
            patches += _copied_pages(document, {patch.number for patch in patches})
        # What a copier made of another script says nothing of the language.
        typed = (run for page in document.pages[:20] for run in page.runs if run.painted and not run.unseen)
        language = document.language or detect_language(join_runs(list(typed)))
        return Survey(sorted(patches, key=lambda patch: patch.number), language)


def _has_tags(pdf: pikepdf.Pdf) -> bool:
    root = pdf.Root.get("/StructTreeRoot")
    return isinstance(root, pikepdf.Dictionary) and "/K" in root


def _may_be_copied(pdf: pikepdf.Pdf) -> bool:
    def is_layered(page: Page) -> bool:
        return is_covered_by_images(page) and bool(text_layer(page))

    return _has_large_image(pdf) and may_have_picture_page(pdf, is_layered)


def _has_large_image(pdf: pikepdf.Pdf) -> bool:
    images = (each for each in pdf.objects if isinstance(each, pikepdf.Stream) and "/Width" in each)
    sizes: Iterable[tuple[object, object]] = ((each.get("/Width"), each.get("/Height")) for each in images)
    return any(type(width) is int and type(height) is int and width * height > _SCAN_PIXELS for width, height in sizes)


def _copied_pages(document: Document, taken: set[int]) -> list[Patch]:
    pages = [page for page in document.pages if page.number not in taken and is_covered_by_images(page)]
    layered = [page for page in pages if text_layer(page) and not is_ours(page) and not _is_typed_below(page)]
    return [_patch(page, (0, 0, page.width, page.height), True) for page in layered]


def _is_typed_below(page: Page) -> bool:
    """A watermark lies over typed text as a scan lies over a copier's, but lets it show."""
    is_painted = all(run.painted for run in text_layer(page))
    large = [each for each in page.graphics if each.image and area(each.box) >= 0.5 * page.width * page.height]
    masked = [each for each in large if each.image and {"/SMask", "/Mask", "/ImageMask"} & each.image.raw.keys()]
    return is_painted and all(each in masked or each.ink.alpha < 1 or each.ink.blended for each in large)


def _patch(page: Page, box: Box, is_page: bool) -> Patch:
    layer = dict.fromkeys(text_layer(page))
    typed = [
        run.box for run in page.runs if run not in layer and not run.unseen and run.text.strip() and _is_flat(run.box)
    ]
    typed += [each.box for each in page.annotations if each.shown and _holds_text(each.subtype, each.form_field.raw)]
    earlier = join_runs([run for run in layer if holds_centre(box, run.box)])
    return Patch(page.number, box, is_page, typed, earlier)


def _is_flat(box: Box) -> bool:
    """The box of a watermark that runs across the page holds much else."""
    return min(box[2] - box[0], box[3] - box[1]) < 40


def _holds_text(subtype: str, field: dict[str, object]) -> bool:
    return subtype == "FreeText" or (subtype == "Widget" and "/V" in field)


def rasters(data: Content, patches: list[Patch]) -> list[Raster]:
    """As viewers show them, with whatever covers them, and with paper in place of the real text."""
    found = []
    with open_for_rendering(data) as document:
        for patch in patches:
            with closing(document[patch.number - 1]) as page:
                (width, height), (left, top, right, bottom) = page.get_size(), patch.box
                size = max(area(patch.box), 1)
                scale = max(_SCALE, sqrt(_MIN_PAGE_PIXELS / size) if patch.is_page else 0)
                scale = min(scale, sqrt(_MAX_PIXELS / size), _MAX_SIDE / max(right - left, bottom - top, 1))
                margins = (left, max(height - bottom, 0), max(width - right, 0), top)
                picture = page.render(scale=scale, crop=margins, grayscale=True).to_pil().convert("L")
            paper, pen = ImageStat.Stat(picture).median[0], ImageDraw.Draw(picture)
            for box in patch.typed:
                pen.rectangle([(edge - patch.box[at % 2]) * scale for at, edge in enumerate(grown(box, 1))], paper)
            found.append(Raster(picture.width, picture.height, scale, picture.tobytes()))
    return found
