"""Outlines of the pages that have findings, for reports to draw."""

import base64
import io
from contextlib import suppress
from dataclasses import replace

import pypdfium2

from preflight.engines.contract import Box, Observation, PageLayout
from preflight.engines.pdf.model import Document, Page
from preflight.engines.pdf.render import open_for_rendering, page_picture
from preflight.platform.failures import ScanFailure

MAX_BOXES = 400
MAX_PICTURES = 40
PICTURE_WIDTH_PX = 700


def page_layouts(document: Document, observations: list[Observation], *, pictures: bool) -> list[PageLayout]:
    numbers = sorted({number for seen in observations if (number := seen.location.page_number)})
    layouts = [_layout(document.pages[number - 1]) for number in numbers]
    if pictures and layouts:
        # A page that cannot be drawn keeps its outline.
        with suppress(ScanFailure, pypdfium2.PdfiumError, ValueError), open_for_rendering(document.data) as drawn:
            for index, layout in enumerate(layouts[:MAX_PICTURES]):
                jpeg = io.BytesIO()
                page_picture(drawn, layout.page_number, PICTURE_WIDTH_PX).save(jpeg, "JPEG", quality=60)
                layouts[index] = replace(layout, picture_jpeg_base64=base64.b64encode(jpeg.getvalue()).decode())
    return layouts


def _whole(box: Box | list[float]) -> Box:
    return (box[0] // 1, box[1] // 1, box[2] // 1, box[3] // 1)


def _layout(page: Page) -> PageLayout:
    lines: list[list[float]] = []
    for run in page.runs:
        last = lines[-1] if lines else None
        if last and abs(last[3] - run.bottom) < run.size / 2 and -run.size < run.left - last[2] < run.size:
            last[2] = run.right
        elif run.text.strip() and len(lines) < MAX_BOXES:
            lines.append([run.left, run.top, run.right, run.bottom])
    images = [graphic for graphic in page.graphics if graphic.kind == "image"][:MAX_BOXES]
    size = round(page.width, 1), round(page.height, 1)
    return PageLayout(page.number, *size, list(map(_whole, lines)), [_whole(image.box) for image in images])
