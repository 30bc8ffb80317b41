"""Finds headings, and gives them levels."""

import re
from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

from preflight.engines.pdf.geometry import shared_height
from preflight.engines.pdf.layout.analysis.labels import LEADER, SECTION_NUMBER
from preflight.engines.pdf.layout.analysis.parts import Area, Look, Paragraph, Picture, Table
from preflight.engines.pdf.layout.lines import ends_sentence, letters_of
from preflight.engines.pdf.model import Document, Page

_WORD = re.compile(r"[^\W\d_]{2}")
_NUMBERED = re.compile(r"(?:\d{1,2}\.?|[IVX]{1,4}\.|[A-Z]\.) +[^\W\d_a-z]")
_DIVISION = re.compile(
    r"(?:chapter|part|section|appendix|annex|article|kapitel|chapitre|capítulo)\s+[\dA-Z]{1,4}\b", re.I
)
_MAX_LENGTH = 200
_MAX_LEVEL = 6
_THRESHOLD = 0.5


class _Style(NamedTuple):
    look: Look
    capitals: bool
    underlined: bool


def _style(paragraph: Paragraph) -> _Style:
    return _Style(paragraph.look, paragraph.text.isupper(), paragraph.lines[0].underlined)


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


def find_headings(pages: dict[Page, list[Area]], body: Look, bookmarks: dict[str, int]) -> None:
    flow = [area for areas in pages.values() for area in areas if not isinstance(area, Picture)]
    if is_deck(pages):
        _slide_titles(pages)
        return
    paragraphs = [area for area in flow if isinstance(area, Paragraph)]
    listed = {letters_of(LEADER.split(each.text)[0]) for each in paragraphs if each.kind == "contents"}
    named = (listed | bookmarks.keys()) - {""}
    scores: dict[Paragraph, float] = {}
    for index, area in enumerate(flow):
        if isinstance(area, Paragraph) and area.kind == "text" and _may_be_heading(area):
            before, following = flow[index - 1] if index else None, flow[index + 1 : index + 4]
            scores[area] = _score(area, before, following, body) + 0.45 * (letters_of(area.text) in named)
    # Headings of one style stand or fall together, and a style that sets prose sets no headings.
    by_style: dict[_Style, list[float]] = defaultdict(list)
    for paragraph in paragraphs:
        if paragraph.kind == "text" and paragraph.lines[0].uniformity > 0.8:
            by_style[_style(paragraph)].append(max(min(scores.get(paragraph, 0), 1), 0))
    means = {style: sum(found) / len(found) for style, found in by_style.items() if style != (body, False, False)}
    scores = {each: 0.65 * score + 0.35 * means.get(_style(each), score) for each, score in scores.items()}
    _keep_title_only(next(iter(pages.values())), scores, body, len(pages))
    for paragraph, score in scores.items():
        if score >= _THRESHOLD:
            paragraph.kind, paragraph.confidence = "heading", min(score, 0.95)
        elif score > 0.3:
            paragraph.confidence = min(paragraph.confidence, 1 - score)
    _set_levels([each for each in paragraphs if each.kind == "heading"], bookmarks)


def _keep_title_only(cover: list[Area], scores: dict[Paragraph, float], body: Look, page_count: int) -> None:
    """All on a cover is display type, and only its largest is a heading."""
    texts = [area for area in cover if isinstance(area, Paragraph) and area in scores]
    if page_count < 3 or not texts or len(cover) > 14 or sum(map(_is_matter, cover)) > 1:
        return
    title = max(texts, key=lambda each: each.look.size)
    if title.look.size > 1.25 * body.size:
        scores.update({each: min(scores[each], 0.4) for each in texts} | {title: 0.85})


def _may_be_heading(paragraph: Paragraph) -> bool:
    text, marker = paragraph.text, paragraph.marker
    if len(paragraph.lines) > 4 or len(text) > _MAX_LENGTH or not _WORD.search(text) or paragraph.rest:
        return False
    return paragraph.lines[0].main.upright and not (marker and not marker.positions)


def _score(paragraph: Paragraph, before: Area | None, following: list[Area], body: Look) -> float:
    after = following[0] if following else None
    return (
        _prominence(paragraph, after, body)
        - _like_prose(paragraph, before, body)
        - _out_of_place(paragraph, before, following)
    )


def _prominence(paragraph: Paragraph, after: Area | None, body: Look) -> float:
    """How far it stands out, by size, weight, font, colour, capitals, underlining and numbering."""
    look, text, first = paragraph.look, paragraph.text, paragraph.lines[0]
    below = after.look if isinstance(after, Paragraph) else body
    # Beside the text that it heads, which in a box or an abstract is not the body's.
    base = min(body.size, below.size) if isinstance(after, Paragraph) and len(after.text) > 80 else body.size
    ratio = look.size / (base or 1)
    score = 0.75 if ratio >= 1.28 else 0.55 if ratio >= 1.12 else 0.2 if ratio >= 1.04 else 0 if ratio > 0.88 else -0.3
    if look.bold and not body.bold:
        score += 0.55 if ratio < 1.12 else 0.25
    elif look.font != body.font and look.font != below.font:
        score += 0.25 if look.italic or first.main.font.states_weight else 0.5
    score += 0.2 * (look.colour != body.colour and look.colour != below.colour and not first.underlined)
    score += 0.3 * (text.isupper() and len(text) > 5) + 0.3 * (first.underlined and look.colour == body.colour)
    if SECTION_NUMBER.match(text) or _DIVISION.match(text) or _NUMBERED.match(text):
        score += 0.25 if score > 0.15 else 0
    elif paragraph.marker:
        score -= 0.2
    score = min(score, 1.0)
    if min(line.uniformity for line in paragraph.lines) < 0.8:
        score -= 0.5 if ratio < 1.12 else 0.15
    return score


def _like_prose(paragraph: Paragraph, before: Area | None, body: Look) -> float:
    text, size = paragraph.text, paragraph.look.size
    penalty = 0.45 * (text[-1] in ".,;" and len(text) > 25) + 0.1 * (text[-1] in ".,;:")
    penalty += 0.2 * (len(text) > 100) + 0.15 * (len(paragraph.lines) > 2) + 0.3 * ("@" in text or "://" in text)
    # Small capitals often read as lower case, so that alone says little.
    if text[0].islower():
        runs_on = (
            isinstance(before, Paragraph)
            and before.look.size == size
            and before.full
            and not ends_sentence(before.text)
        )
        penalty += 0.4 * runs_on + 0.6 * (size < 0.9 * body.size)
    return penalty


def _out_of_place(paragraph: Paragraph, before: Area | None, following: list[Area]) -> float:
    """A heading stands alone, above smaller text."""
    size, page, after = paragraph.look.size, paragraph.page, following[0] if following else None
    penalty = 0.5 * (after is None)
    if isinstance(after, Paragraph):
        if after.page is not page and after.look.size != size:
            penalty += 0.4
        elif _style(after) == _style(paragraph) and not (after.marker and paragraph.marker):
            penalty += 0.3
        elif after.look.size > 1.1 * size:
            penalty += 0.35
    for other in (before, after):
        if isinstance(other, Paragraph):
            beside = other.page is page and shared_height(other.box, paragraph.box) > 0.7 * size
            penalty += 0.4 * _are_items(paragraph, other) + 0.3 * (beside and len(other.lines) == 1)
    if isinstance(before, Paragraph) and before.page is page and before.look.size > 1.1 * size:
        heads_text = any(each.page is page and _is_matter(each) for each in following)
        penalty += 0.3 * (not heads_text and not ends_sentence(before.text) and not paragraph.marker)  # a subtitle
    return penalty


def _are_items(first: Paragraph, second: Paragraph) -> bool:
    """Numbered lines that follow each other with no text between them."""
    if not (first.marker and second.marker and first.look == second.look):
        return False
    return first.marker.follows(second.marker) or second.marker.follows(first.marker)


def _is_matter(area: Area) -> bool:
    return isinstance(area, Table) or (isinstance(area, Paragraph) and (len(area.text) > 90 or bool(area.marker)))


def _slide_titles(pages: dict[Page, list[Area]]) -> None:
    for index, (page, areas) in enumerate(pages.items()):
        texts = [each for each in areas if isinstance(each, Paragraph) and each.kind == "text"]
        candidates = [each for each in texts if _may_be_heading(each)]
        if not candidates:
            continue
        largest = max(each.look.size for each in candidates)
        high = [each for each in candidates if each.box[1] < 0.22 * page.height and each.look.size > 0.7 * largest]
        title = max(
            high or candidates, key=lambda each: (each.look.size - 0.03 * each.box[1] * bool(high), -each.box[1])
        )
        if high or title.look.size >= max(each.look.size for each in texts):
            title.kind, title.level, title.confidence = "heading", 2 if index else 1, 0.85 if high else 0.7
            areas.remove(title)
            areas.insert(0, title)


def _depth(paragraph: Paragraph) -> int:
    if number := SECTION_NUMBER.match(paragraph.text):
        return len(number[0].removesuffix(".").removesuffix(".0").split("."))
    return 1 if paragraph.text[0].isdecimal() and _NUMBERED.match(paragraph.text) else 0


def _set_levels(headings: list[Paragraph], bookmarks: dict[str, int]) -> None:
    """A heading is one level below the nearest earlier one that outranks it, so no level is skipped."""
    depths: dict[_Style, Counter[int]] = defaultdict(Counter)
    for heading in headings:
        if depth := _depth(heading):
            depths[_style(heading)][depth] += 1

    def outranks(upper: Paragraph, lower: Paragraph) -> bool:
        for level_of in (lambda each: bookmarks.get(letters_of(each.text), 0), _depth):
            if (first := level_of(upper)) and (second := level_of(lower)):
                return first < second
        return rank(upper) > rank(lower)

    def rank(heading: Paragraph) -> tuple[float, ...]:
        look, capitals, underlined = style = _style(heading)
        depth = _depth(heading) or min(depths[style], default=0)
        return look.size, look.bold, -depth if depth else -9, capitals, not look.italic, underlined

    trail: list[Paragraph] = []
    for heading in headings:
        while trail and not outranks(trail[-1], heading):
            trail.pop()
        trail.append(heading)
        heading.level = min(len(trail), _MAX_LEVEL)
