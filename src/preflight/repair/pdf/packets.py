"""Finds the documents that were joined into a packet, so that each is tagged as what it is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import ceil

import pikepdf

from preflight.engines.pdf.model import Document, Page
from preflight.engines.pdf.objects import Node, Store
from preflight.engines.pdf.reading.document import blank_pages
from preflight.repair.pdf.recognized import FONTS

# The analysis takes several times the memory of the pages that it is given.
MAX_PAGES_AT_ONCE = 500
_MIN_PAGES, _MIN_DOCUMENTS = 21, 3
_STRETCH = 3  # pages. Fewer without tags are pages that their author's tags left out.
_MOST = 0.8
_SCAN = frozenset({"scan"})


@dataclass(frozen=True, slots=True)
class PacketPart:
    pages: range  # their numbers
    is_tagged: bool
    continues: bool = False  # a document that is too long to be taken at once


def parts_of(pdf: pikepdf.Pdf, with_tags: Document | None) -> list[PacketPart]:
    """There are none where the file is one document, short enough to be taken at once."""
    count = len(pdf.pages)
    starts = _starts_by_fonts(list(blank_pages(Store(pdf)))) if count >= _MIN_PAGES else set()
    tagged = _tagged(with_tags.pages, starts) if with_tags else [False] * count
    starts |= {number for number, (before, own) in enumerate(pairwise(tagged), 2) if before != own}
    if count <= MAX_PAGES_AT_ONCE and (not starts or all(tagged)):
        return []
    parts = []
    for start, end in pairwise([1, *sorted(starts), count + 1]):
        length = ceil((end - start) / ceil((end - start) / MAX_PAGES_AT_ONCE))
        cuts = pairwise([*range(start, end, length), end])
        parts += [PacketPart(range(*each), tagged[start - 1], each[0] > start) for each in cuts]
    return parts


def batches_of(parts: list[PacketPart]) -> Iterator[list[PacketPart]]:
    """To read the pages once has a cost of its own, so short parts go together."""
    batch: list[PacketPart] = []
    for part in parts:
        if sum(len(each.pages) for each in (*batch, part)) > MAX_PAGES_AT_ONCE:
            yield batch
            batch = []
        batch.append(part)
    yield from filter(None, [batch])


def _tagged(pages: list[Page], starts: set[int]) -> list[bool]:
    """A page with nothing to read goes with the one before it."""
    states: list[bool | None] = []
    for page in pages:
        is_tagged = any(item.mark.piece or item.mark.registered for own in (page.runs, page.graphics) for item in own)
        is_loose = any(run.mark.is_loose and run.text.strip() for run in page.runs)
        is_new = not states or page.number in starts
        states.append(True if is_tagged else False if is_loose else None if is_new else states[-1])
    for index in reversed(range(len(states) - 1)):
        states[index] = states[index + 1] if states[index] is None else states[index]
    found: list[bool] = []
    for is_tagged, group in groupby(states, lambda state: state is not False):
        length = len(list(group))
        is_document = length >= _STRETCH or len(found) + 1 in starts or (not found and length + 1 in starts)
        found += [is_tagged or not is_document] * length
    return found


def _starts_by_fonts(pages: list[Page]) -> set[int]:
    """Each document brings its own fonts along. A stamp that numbers the packet's pages has one on all of them."""
    known: dict[str | int, frozenset[str]] = {}
    fonts = [_fonts_in(page.node.holder_of("/Resources").node("/Resources"), known) for page in pages]
    uses = Counter(font for own in fonts for font in own)
    fonts = [frozenset(font for font in own if uses[font] < 0.9 * len(pages)) for own in fonts]
    last = {font: index for index, own in enumerate(fonts) for font in own - _SCAN}
    starts, reach = [0], -1
    for index, own in enumerate(fonts):
        if own and index > max(reach, 0) and not own == fonts[index - 1] == _SCAN:
            starts.append(index)
        reach = max([reach, *(last[font] for font in own - _SCAN)])
    # Some programs give each page its own fonts, and in any document a rare font comes and goes.
    documents = [fonts[start:end] for start, end in pairwise([*starts, len(pages)])]
    evident = [own for own in documents if len(own) > 1 and _has_main_font(own)]
    is_packet = len(documents) >= _MIN_DOCUMENTS and sum(map(len, evident)) >= _MOST * len(pages)
    return {start + 1 for start in starts[1:]} if is_packet and len(evident) > 1 else set()


def _has_main_font(pages: list[frozenset[str]]) -> bool:
    return max(Counter(font for own in pages for font in own).values(), default=0) > len(pages) / 2


def _fonts_in(resources: Node, known: dict[str | int, frozenset[str]], depth: int = 0) -> frozenset[str]:
    """With those of its forms, in which some programs wrap each page that they join."""
    if resources.key not in known:
        known[resources.key] = frozenset()
        fonts = resources.node("/Font").children()
        own = {"scan" if font.name("/BaseFont") in FONTS else font.reference or "" for font in fonts} - {""}
        forms = (each.node("/Resources") for each in resources.node("/XObject").children() if depth < 3)
        known[resources.key] = frozenset(own).union(*(_fonts_in(each, known, depth + 1) for each in forms if each))
    return known[resources.key]
