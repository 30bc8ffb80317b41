"""Text that is no words."""

from collections.abc import Iterator

from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.fonts.font import UNMAPPED
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.blocks import blocks_by_page
from preflight.engines.pdf.locating import locate
from preflight.engines.pdf.model import Document
from preflight.engines.pdf.rules.glyphs import garbled_text

_MIN_UNREADABLE = 3


def non_words(document: Document) -> Iterator[Doubt]:
    reason = "The text here looks right on the page, but what a screen reader gets seems to be no words."
    for fault in garbled_text.judge(document):
        location = locate(document, fault)[0]
        if location.page_number and location.bbox:
            yield Doubt("non-words", location.page_number, location.bbox, reason, like="all")
    for page, blocks in blocks_by_page(document).items():
        spoken = (block for block in blocks if not block.element.replaced and "figure" not in block.context)
        if boxes := [block.box for block in spoken if UNMAPPED * _MIN_UNREADABLE in block.text]:
            yield Doubt("non-words", page.number, union(boxes), reason, like="all")
