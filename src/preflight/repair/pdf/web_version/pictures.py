"""Cuts pictures out of the drawn page. The file's own image data may hold parts that are cropped or covered."""

import base64
import io
from contextlib import ExitStack
from math import sqrt
from typing import Any

import pypdfium2
from PIL import Image

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, intersection
from preflight.engines.pdf.model import Document, Page
from preflight.engines.pdf.pixels import Pixels, rendered
from preflight.repair.pdf.markup.elements import Element, element

_SCALE = 2.0  # pixels to the point
_SMALL, _SMALL_SCALE = 20_000, 3.0  # square points
_MAX_SIDE_PX = 1600
_DARK = 64  # of 255
# In all, which keeps the page of a long document to some tens of megabytes.
_MAX_PIXELS = 200_000_000
_CSS_PIXELS = 1.5  # to the point, since the page's text is larger than print


class Pictures:
    def __init__(self, document: Document, total_area: float) -> None:
        self._document = document
        self._share = min(sqrt(_MAX_PIXELS / max(total_area * _SCALE**2, 1)), 1)
        # One page may hold hundreds of figures, and loading it is most of the work.
        self._loaded, self._source = ExitStack(), dict[int, Any]()
        self.undrawn: set[int] = set()

    def close(self) -> None:
        self._source.clear()
        self._loaded.close()

    def pixels(self, page: Page, box: Box, scale: float) -> Pixels | None:
        """With the page's annotations, which may black out a part."""
        try:
            if page.number not in self._source:
                self.close()
                self._source[page.number] = self._loaded.enter_context(self._document.renderer.loaded(page))
            return rendered(self._source[page.number], page, box, scale, annotations=True)
        except pypdfium2.PdfiumError:
            self.undrawn.add(page.number)
            return None

    def is_dark(self, page: Page, box: Box) -> bool:
        pixels = self.pixels(page, box, 1.0)
        return pixels is not None and bool((pixels.max(axis=2) < _DARK).mean() > 0.9)

    def image(self, page: Page, box: Box, alt: str | None) -> Element | None:
        left, top, right, bottom = box = intersection(box, (0, 0, page.width, page.height))
        width, height = right - left, bottom - top
        if min(width, height) <= 0:
            return None
        scale = min((_SMALL_SCALE if area(box) < _SMALL else _SCALE) * self._share, _MAX_SIDE_PX / max(width, height))
        if (pixels := self.pixels(page, box, scale)) is None:
            return None
        Image.fromarray(pixels).save(saved := io.BytesIO(), "WEBP", quality=80, method=2)
        source = f"data:image/webp;base64,{base64.b64encode(saved.getvalue()).decode()}"
        size = (str(max(round(side * _CSS_PIXELS), 1)) for side in (width, height))
        return element("img", alt=alt, width=next(size), height=next(size), src=source)
