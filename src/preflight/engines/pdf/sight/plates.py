"""Draws a part of a page, with its annotations, with and without its text."""

import ctypes
from collections.abc import Iterator
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import IDENTITY, Matrix, area, multiply, transform
from preflight.engines.pdf.model import Page
from preflight.engines.pdf.pixels import Pixels, images_beside, left_out, rendered

_MAX_PIXELS, _MAX_SIDE = 20_000_000, 30_000
_MAX_STACKED = 3000  # pieces of text among which those that lie on each other are looked for


class Plates:
    """Each is drawn when it is first wanted. `source` is PDFium's page. With `parts`, only those come out right."""

    def __init__(self, source: Any, page: Page, box: Box, scale: float, parts: list[Box] | None = None) -> None:
        self._source, self._page, self._box = source, page, box
        self.scale = min(scale, sqrt(_MAX_PIXELS / max(area(box), 1)), _MAX_SIDE / max(page.width, page.height))
        self._text = list(_text_objects(source.raw))
        self._needless = images_beside(source, page, parts)

    def part(self, pixels: Pixels, box: Box) -> NDArray[np.int16]:
        x0, y0, x1, y1 = (max(round((edge - self._box[index % 2]) * self.scale), 0) for index, edge in enumerate(box))
        return pixels[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)].astype(np.int16)

    @cached_property
    def whole(self) -> Pixels:
        return self._without([])

    @cached_property
    def ground(self) -> Pixels:
        return self._without([item for item, _ in self._text])

    @cached_property
    def lower(self) -> Pixels:
        """With only the text that later text lies on."""
        return self._without([item for (item, _), low in zip(self._text, self._is_lower, strict=True) if not low])

    @cached_property
    def upper(self) -> Pixels:
        """With all the other text."""
        return self._without([item for (item, _), low in zip(self._text, self._is_lower, strict=True) if low])

    @cached_property
    def _is_lower(self) -> list[bool]:
        if not 0 < len(self._text) <= _MAX_STACKED:
            return [False] * len(self._text)
        boxes = np.array([transform(_bounds(item), multiply(outer, self._page.matrix)) for item, outer in self._text])
        lower = set(lying_on(boxes)[0].tolist())
        return [index in lower for index in range(len(boxes))]

    def _without(self, items: list[Any]) -> Pixels:
        with left_out(items + self._needless):
            return rendered(self._source, self._page, self._box, self.scale, annotations=True)


def lying_on(boxes: NDArray[np.float64]) -> tuple[NDArray[np.intp], ...]:
    """The earlier and the later of each two boxes of text that share more than neighbours or close lines do."""
    boxes = boxes.astype(np.float32)
    sides = (boxes[:, 2:] - boxes[:, :2]).min(axis=1)
    least = np.minimum.outer(sides, sides)
    down = np.minimum.outer(boxes[:, 3], boxes[:, 3]) - np.maximum.outer(boxes[:, 1], boxes[:, 1])
    across = np.minimum.outer(boxes[:, 2], boxes[:, 2]) - np.maximum.outer(boxes[:, 0], boxes[:, 0])
    return tuple(np.triu((down > 0.4 * least) & (across > 0.4 * least) & (least > 0), 1).nonzero())


def _bounds(item: Any) -> list[float]:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *edges)
    return [edge.value for edge in edges]


def _text_objects(page: Any) -> Iterator[tuple[Any, Matrix]]:
    """In the order of painting, each with the matrix of the forms around it."""
    pending = [(raw.FPDFPage_GetObject(page, at), IDENTITY) for at in reversed(range(raw.FPDFPage_CountObjects(page)))]
    while pending:
        item, outer = pending.pop()
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            yield item, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX())
            inner = multiply((own.a, own.b, own.c, own.d, own.e, own.f), outer)
            count = raw.FPDFFormObj_CountObjects(item)
            pending += [(raw.FPDFFormObj_GetObject(item, at), inner) for at in reversed(range(count))]
