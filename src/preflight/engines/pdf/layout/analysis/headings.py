"""Gives headings their levels."""

import re
from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

from preflight.engines.pdf.layout.analysis.labels import SECTION_NUMBER
from preflight.engines.pdf.layout.analysis.parts import Area, Look, Paragraph
from preflight.engines.pdf.layout.lines import letters_of
from preflight.engines.pdf.model import Document, Page

_NUMBERED = re.compile(r"(?:\d{1,2}\.?|[IVX]{1,4}\.|[A-Z]\.) +[^\W\d_a-z]")
_MAX_LEVEL = 6


class Style(NamedTuple):
    look: Look
    capitals: bool
    underlined: bool


def style_of(paragraph: Paragraph) -> Style:
    return Style(paragraph.look, paragraph.text.isupper(), paragraph.lines[0].underlined)


def bookmark_levels(document: Document) -> dict[str, int]:
    """By the letters of each title."""
    levels: dict[str, int] = {}
    pending, seen = [(document.catalog.node("/Outlines").node("/First"), 1)], set()
    while pending:
        node, level = pending.pop()
        if node and node.key not in seen:
            seen.add(node.key)
            levels.setdefault(letters_of(node.text("/Title") or ""), level)
            pending += [(node.node("/Next"), level), (node.node("/First"), level + 1)]
    return levels


def is_deck(pages: dict[Page, list[Area]]) -> bool:
    """Whether most pages are wide, with large type."""

    def is_slide(page: Page) -> bool:
        sizes = [line.size for area in pages[page] if isinstance(area, Paragraph) for line in area.lines]
        large = not sizes or median(sizes) > 0.024 * page.height or max(sizes) > 0.048 * page.height
        return page.width > 1.2 * page.height and large and len(sizes) < 50

    return sum(map(is_slide, pages)) > 0.7 * len(pages)


def set_levels(pages: dict[Page, list[Area]], bookmarks: dict[str, int]) -> None:
    by_page = [
        [each for each in areas if isinstance(each, Paragraph) and each.kind == "heading"] for areas in pages.values()
    ]
    if not is_deck(pages):
        _by_rank([each for headings in by_page for each in headings], bookmarks)
        return
    level = 1
    for areas, headings in zip(pages.values(), by_page, strict=True):
        if headings:
            # A slide's title is read first, wherever it was painted.
            title = max(headings, key=lambda each: each.heading)
            areas.remove(title)
            areas.insert(0, title)
            for each in headings:
                each.level = level + (each is not title)
            level = 2


def _depth(paragraph: Paragraph) -> int:
    if number := SECTION_NUMBER.match(paragraph.text):
        return len(number[0].removesuffix(".").removesuffix(".0").split("."))
    return 1 if paragraph.text[0].isdecimal() and _NUMBERED.match(paragraph.text) else 0


def _by_rank(headings: list[Paragraph], bookmarks: dict[str, int]) -> None:
    """A heading is one level below the nearest earlier one that outranks it, so no level is skipped."""
    depths: dict[Style, Counter[int]] = defaultdict(Counter)
    for heading in headings:
        if depth := _depth(heading):
            depths[style_of(heading)][depth] += 1

    def outranks(upper: Paragraph, lower: Paragraph) -> bool:
        for level_of in (lambda each: bookmarks.get(letters_of(each.text), 0), _depth):
            if (first := level_of(upper)) and (second := level_of(lower)):
                return first < second
        return rank(upper) > rank(lower)

    def rank(heading: Paragraph) -> tuple[float, ...]:
        look, capitals, underlined = style = style_of(heading)
        depth = _depth(heading) or min(depths[style], default=0)
        return look.size, look.bold, -depth if depth else -9, capitals, not look.italic, underlined

    trail: list[Paragraph] = []
    for heading in headings:
        while trail and not outranks(trail[-1], heading):
            trail.pop()
        trail.append(heading)
        heading.level = min(len(trail), _MAX_LEVEL)
