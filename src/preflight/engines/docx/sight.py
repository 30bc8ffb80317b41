"""Finds the runs that a sighted reader may not see: for their colour, their size, or a shape in front of them."""

from bisect import bisect_left
from collections.abc import Iterator

from preflight.engines.docx.model import Document, Graphic, Paragraph, RunFormat, Section, Story, Table
from preflight.engines.docx.pages import extents
from preflight.engines.ooxml.colours import BLACK, Paint
from preflight.engines.ooxml.model import WHOLE
from preflight.engines.ooxml.sight import SMALLEST_SIZE, is_seen

# Pages are not laid out. The estimate of a distance may be out by this share of it.
_ERROR = 0.25


def paper_of(document: Document, paragraph: Paragraph, format_: RunFormat) -> Paint:
    return format_.background or paragraph.format.background or paragraph.backdrop or document.page


def _shows(format_: RunFormat, paper: Paint) -> bool:
    if format_.colour is None and not format_.highlighted:
        return format_.size >= SMALLEST_SIZE
    return is_seen(format_.colour or BLACK, (paper,), format_.size)


def look_at(document: Document) -> None:
    covered = {paragraph for cover in _covers(document) for paragraph in cover}
    shown: set[tuple[RunFormat, int]] = set()
    for paragraph in document.written:
        behind = id(paragraph.format.background or paragraph.backdrop)
        unseen = set(range(len(paragraph.runs))) if paragraph in covered else set()
        for index, (text, format_) in enumerate(paragraph.runs):
            if (format_, behind) in shown:
                continue
            if _shows(format_, paper_of(document, paragraph, format_)):
                shown.add((format_, behind))
            elif not text.isspace():
                unseen.add(index)
        paragraph.unseen = unseen or ()
        box = paragraph.box if unseen else None
        while box:
            box.conceals, box = True, box.paragraph.box
    for graphic in document.graphics:
        paragraph = graphic.paragraph
        graphic.stand_on((paragraph.format.background or paragraph.backdrop or document.page,))
        if paragraph in covered and not graphic.may_cover:
            graphic.covers, graphic.conceals = (WHOLE,), True
    for link in document.links:
        link.conceals = any(index in link.place.unseen for index in link.runs)


def _covers(document: Document) -> Iterator[list[Paragraph]]:
    """For each opaque object that floats in front of the text, the paragraphs that may be under it."""
    covers = [graphic for graphic in document.graphics if graphic.may_cover]
    if not covers:
        return
    section = next(block for block in document.blocks if isinstance(block, Section))
    placed = {
        paragraph: extent
        for block, top, bottom in extents(document)
        for paragraph, extent in _spread(block, top, bottom)
    }
    flow = sorted(placed, key=placed.__getitem__)
    tallest = max((bottom - top for top, bottom in placed.values()), default=0.0)
    held: dict[tuple[Story, Graphic | None], list[Paragraph]] = {}
    for paragraph in document.written:
        held.setdefault((paragraph.story, paragraph.box), []).append(paragraph)
    floating = (each for each in document.graphics if each.floating and each.paragraph in placed)
    reaches = {each: _reach(each, placed[each.paragraph][0], section) for each in floating}
    uncovered = {each: reach for each, reach in reaches.items() if each.picture or each.text or each.labels}
    for cover in covers:
        if cover not in reaches:
            # A header, a note or a text box is short.
            yield held.pop((cover.paragraph.story, cover.paragraph.box), [])
            continue
        top, bottom = reaches[cover]
        start, stop = (bisect_left(flow, edge, key=lambda each: placed[each][0]) for edge in (top - tallest, bottom))
        yield [paragraph for paragraph in flow[start:stop] if top < placed[paragraph][1]]
        for other in [each for each, (above, below) in uncovered.items() if above < bottom and top < below]:
            if other is not cover and other.layer <= cover.layer and not _side_by_side(cover, other):
                del uncovered[other]
                other.covers, other.conceals = (WHOLE,), True
                yield held.get((other.paragraph.story, other), [])


def _side_by_side(one: Graphic, other: Graphic) -> bool:
    known = one.left_from and one.left_from == other.left_from
    return bool(known) and (one.left + one.width <= other.left or other.left + other.width <= one.left)


def _spread(block: Paragraph | Table, top: float, bottom: float) -> Iterator[tuple[Paragraph, tuple[float, float]]]:
    if isinstance(block, Paragraph):
        yield block, (top, bottom)
        return
    height = (bottom - top) / len(block.rows)
    for number, row in enumerate(block.rows):
        for inner in (inner for cell in row.cells for inner in cell.blocks):
            yield from _spread(inner, top + number * height, top + (number + 1) * height)


def _reach(graphic: Graphic, anchor: float, section: Section) -> tuple[float, float]:
    """The highest that its top may be, and the lowest that its bottom may be. It is on its anchor's page."""
    if graphic.top_from == "paragraph":
        top, distance = anchor + graphic.top, abs(graphic.top)
    elif graphic.top_from and anchor < section.height * (1 - _ERROR):
        top = graphic.top - section.top_margin * (graphic.top_from == "page")
        distance = max(0.0, top)
    else:
        return anchor - section.height, anchor + section.height
    slack = distance * _ERROR + graphic.thickness / 2
    return top - slack, top + graphic.height + slack
