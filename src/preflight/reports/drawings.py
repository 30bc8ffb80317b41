"""Drawings of PDF pages, on which the HTML report marks where a fault lies."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from preflight.assessment.records import Finding
from preflight.engines.contract import Box, PageLayout

MAX_PAGES = 1000
MAX_PICTURES = 60
_BASE64 = re.compile("[A-Za-z0-9+/=]+")


@dataclass(frozen=True, slots=True)
class Drawing:
    id: str
    width: int
    height: int
    # SVG path data.
    text: str
    images: str
    picture: str | None


@dataclass(frozen=True, slots=True)
class Mark:
    page: Drawing
    outline: str
    # Such as "top left".
    region: str


class Drawings:
    """Each page is drawn once, however many findings lie on it."""

    def __init__(self) -> None:
        self.pages: list[Drawing] = []
        self.left_out = False
        self._marks: dict[int, Mark] = {}
        self._pictures = 0

    def add(self, layouts: Iterable[PageLayout], findings: Iterable[Finding]) -> None:
        """Of one document."""
        known = {each.page_number: each for each in layouts if 1 <= each.width < 1e6 and 1 <= each.height < 1e6}
        drawn: dict[int, Drawing] = {}
        for finding in findings:
            number, box = finding.location.get("page_number"), finding.location.get("bbox")
            if number not in known or not box or not _is_finite(box):
                continue
            if number not in drawn and len(self.pages) < MAX_PAGES:
                drawn[number] = self._draw(known[number])
            if page := drawn.get(number):
                self._marks[id(finding)] = _mark(page, box)
            else:
                self.left_out = True

    def mark_of(self, finding: Finding) -> Mark | None:
        return self._marks.get(id(finding))

    def _draw(self, layout: PageLayout) -> Drawing:
        self.pages.append(draw(f"page-{len(self.pages)}", layout, pictured=self._pictures < MAX_PICTURES))
        self._pictures += self.pages[-1].picture is not None
        return self.pages[-1]


def draw(name: str, layout: PageLayout, *, pictured: bool = True) -> Drawing:
    picture = layout.picture_jpeg_base64
    picture = picture if picture and pictured and _BASE64.fullmatch(picture) else None
    size = round(layout.width), round(layout.height)
    return Drawing(name, *size, path_of(layout.text), path_of(layout.images), picture)


def _mark(page: Drawing, box: Box) -> Mark:
    """Kept on the page, and large enough to see."""
    margin = max(page.width, page.height) / 100
    left, right = sorted(min(max(each, margin), page.width - margin) for each in box[::2])
    top, bottom = sorted(min(max(each, margin), page.height - margin) for each in box[1::2])
    row = ("top", "middle", "bottom")[min(2, max(0, int(1.5 * (top + bottom) / page.height)))]
    column = (" left", "", " right")[min(2, max(0, int(1.5 * (left + right) / page.width)))]
    return Mark(page, path_of([(left - margin, top - margin, right + margin, bottom + margin)]), row + column)


def path_of(boxes: Iterable[Box]) -> str:
    return "".join("M{0:.0f} {1:.0f}H{2:.0f}V{3:.0f}H{0:.0f}z".format(*box) for box in boxes if _is_finite(box))


def _is_finite(box: Box) -> bool:
    return all(map(math.isfinite, box))
