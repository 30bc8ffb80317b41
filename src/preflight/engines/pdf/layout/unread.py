"""Finds the writing that a page shows but does not hold as text: scans, pasted scans, and letters drawn as shapes."""

from dataclasses import dataclass
from typing import Literal

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, grown, holds_centre, intersection, shared_height, shared_width, union
from preflight.engines.pdf.model import Document, Graphic, Page, Renderer, Run, view

SCALE = 1.5  # pixels to the point: enough to tell the strokes of 8 pt type apart
_MAX_STAMP_CHARACTERS = 60  # a page number or a date stamp on a scan
_MIN_LINES, _MIN_PASTED_LINES = 3, 4
_MIN_WIDTH, _MIN_HEIGHT = 180, 40  # points, of a picture that may be a scan
_MIN_CURVES = 400  # in the outlines of three lines of text
_MAX_PICTURES = 400


@dataclass(frozen=True, slots=True)
class Unread:
    page: Page
    box: Box
    kind: Literal["page", "picture", "outlines"]
    lines: int  # about how many it shows. 0 for a page that has nothing else, and was not looked at


def images_of(page: Page) -> list[Graphic]:
    return [graphic for graphic in page.graphics if graphic.kind == "image" and not graphic.mark.hidden]


def is_covered_by_images(page: Page) -> bool:
    return sum(area(image.box) for image in images_of(page)) >= 0.5 * page.width * page.height


def is_picture_only(page: Page) -> bool:
    characters = (len(run.text.strip()) for run in page.runs if not run.unseen)
    return is_covered_by_images(page) and sum(characters) <= _MAX_STAMP_CHARACTERS


def alternative(graphic: Graphic) -> str:
    element = graphic.mark.piece.element if graphic.mark.piece else None
    while element and element.replaced:
        if text := element.actual_text or element.alt:
            return text
        element = element.parent
    return ""


def text_layer(page: Page) -> list[Run]:
    """What was recognized: it paints nothing, or lies under the picture of the page."""
    large = [(at, each.box) for at, each in enumerate(page.graphics) if each.kind == "image"]
    large = [(at, box) for at, box in large if _is_whole(page, box)]

    def is_below(run: Run) -> bool:
        return any(run.graphics_below <= at and holds_centre(box, run.box) for at, box in large)

    return [run for run in page.runs if not run.unseen and (not run.painted or is_below(run))]


def _is_whole(page: Page, box: Box) -> bool:
    return area(box) >= 0.5 * page.width * page.height


def outlines_of(page: Page) -> list[Graphic]:
    """Enough small filled curves to be lines of letters."""
    fills = [each for each in page.graphics if each.kind == "fill" and len(each.shape.path) > 150]
    if sum(each.shape.path.count(b"c") for each in fills) < _MIN_CURVES:
        return []
    shown = [each for each in fills if not each.mark.hidden and not alternative(each)]
    # A tall one may be a whole paragraph.
    return [each for each in shown if each.box[3] - each.box[1] < 40 or each.shape.path.count(b"m") > 100]


@view
def unread_writing(document: Document) -> list[Unread]:
    found, renderer = list[Unread](), document.renderer
    seen: dict[object, int] = {}
    for page in document.pages:
        found += _unread_page(page, renderer) if is_picture_only(page) else _unread_parts(page, renderer, seen)
    return found


def _unread_page(page: Page, renderer: Renderer) -> list[Unread]:
    from preflight.engines.pdf.layout.writing import text_lines_in

    images, sheet = images_of(page), (0.0, 0.0, page.width, page.height)
    if not page.runs and not any(image.mark.artifact or image.mark.piece for image in images):
        return [Unread(page, sheet, "page", 0)]
    lines = text_lines_in(renderer.draw(page, sheet, SCALE, text=False)[0])
    is_unread = lines >= _MIN_LINES and sum(len(alternative(image)) for image in images) < 30 * lines
    return [Unread(page, sheet, "page", lines)] if is_unread else []


def _unread_parts(page: Page, renderer: Renderer, seen: dict[object, int]) -> list[Unread]:
    """`seen` has the lines of the pictures that were looked at, since a background recurs on every page."""
    found = []
    for box, group in _groups(page, images_of(page)[:_MAX_PICTURES], 1):
        is_whole = _is_whole(page, box)
        is_settled = any(map(alternative, group)) or (not is_whole and all(each.mark.artifact for each in group))
        if not is_settled and not _has_text_layer(page, box):
            key = (box, *(each.image.key if each.image else id(each) for each in group))
            if key not in seen:
                seen[key] = _lines_in(page, box, renderer, on_paper=not is_whole)
            if seen[key] >= (_MIN_LINES if is_whole else _MIN_PASTED_LINES):
                is_page = area(box) > 0.85 * page.width * page.height
                found.append(Unread(page, box, "page" if is_page else "picture", seen[key]))
    for box, group in _groups(page, outlines_of(page), 40):
        box = intersection(grown(box, 6), (0, 0, page.width, page.height))
        is_new = not any(area(intersection(box, each.box)) for each in found) and not _has_text_layer(page, box)
        if is_new and sum(each.shape.path.count(b"c") for each in group) >= _MIN_CURVES:
            lines = _lines_in(page, box, renderer, on_paper=False)
            found += [Unread(page, box, "outlines", lines)] * (lines >= _MIN_LINES)
    return found


def _groups(page: Page, graphics: list[Graphic], reach: float) -> list[tuple[Box, list[Graphic]]]:
    """Those that are large enough. A copier cuts a page into bands or layers."""
    groups: list[tuple[Box, list[Graphic]]] = []
    for graphic in graphics:
        box, members = intersection(graphic.box, (0, 0, page.width, page.height)), [graphic]
        while near := [g for g in groups if min(shared_width(g[0], box), shared_height(g[0], box)) > -reach]:
            groups = [group for group in groups if not any(group is each for each in near)]
            box = union([box, *(each for each, _ in near)])
            members, *others = sorted([members, *(each for _, each in near)], key=len, reverse=True)
            members += [each for other in others for each in other]
        groups.append((box, members))
    return [(box, own) for box, own in groups if box[2] - box[0] >= _MIN_WIDTH and box[3] - box[1] >= _MIN_HEIGHT]


def _has_text_layer(page: Page, box: Box) -> bool:
    return sum(len(run.text.strip()) for run in text_layer(page) if holds_centre(box, run.box)) > 20


def _lines_in(page: Page, box: Box, renderer: Renderer, *, on_paper: bool) -> int:
    """With `on_paper`, a screenshot, a chart or a poster has none: those are figures."""
    from preflight.engines.pdf.layout.writing import is_on_paper, text_lines_in

    pixels = renderer.draw(page, box, SCALE, text=False, parts=[box])[0]
    return text_lines_in(pixels) if not on_paper or is_on_paper(pixels) else 0
