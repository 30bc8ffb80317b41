"""Ink that says something which the tags do not."""

from collections import Counter
from collections.abc import Iterator

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Doubt
from preflight.engines.pdf.geometry import area, grown, holds_centre, shared_width, union
from preflight.engines.pdf.model import Document, Graphic, Page, Run

_THIN = 2.5  # points
_MIN_CURVES = 25  # A frame with round corners has four or eight.
_MIN_SIDE = 24


def strokes(page: Page) -> Iterator[Box]:
    for graphic in page.graphics:
        left, top, right, bottom = graphic.box
        if graphic.kind in ("fill", "stroke") and bottom - top < _THIN < right - left and not graphic.mark.hidden:
            yield graphic.box
    for each in page.annotations:
        if each.subtype == "StrikeOut" and each.shown:
            middle = (each.box[1] + each.box[3]) / 2
            yield each.box[0], middle, each.box[2], middle


def struck_text(document: Document) -> Iterator[Doubt]:
    """A screen reader says words that are struck out as it says any others."""
    for page in document.pages:
        struck: list[Run] = []
        for box in strokes(page) if page.runs else ():
            y = (box[1] + box[3]) / 2
            near = page.runs_between(y + 1, y + 12)
            met = [run for run in near if _crosses(run, y) and shared_width(run.box, box) > run.size]
            # A rule that passes behind words reaches far beyond them.
            if met and sum(shared_width(run.box, box) for run in met) > 0.8 * (box[2] - box[0]):
                struck += met
        if struck:
            reason = "Words here are struck out, but a screen reader says them like any others."
            yield Doubt("struck-text", page.number, union(run.box for run in struck), reason, like="all")


def _crosses(run: Run, y: float) -> bool:
    is_read = run.mark.piece is not None and not run.mark.artifact and not run.mark.piece.element.replaced
    is_word = (
        sum(map(str.isalnum, run.text)) > 1 and run.mark.piece is not None and run.mark.piece.element.role != "Formula"
    )
    return is_read and is_word and run.upright and 0.17 * run.size < run.baseline - y < 0.45 * run.size


def unread_drawings(document: Document) -> Iterator[Doubt]:
    """Intricate shapes that were taken for decoration, and that no other page has."""
    curved = {page: [each for each in page.graphics if _is_unread_curve(each)] for page in document.pages}
    places = Counter(tuple(map(round, each.box)) for own in curved.values() for each in own)
    for page, own in curved.items():
        read = [
            each.box for each in page.graphics if each.mark.piece and not each.mark.artifact and area(each.box) > 400
        ][:200]
        own = [each for each in own if places[tuple(map(round, each.box))] == 1]
        own = [each for each in own if not any(holds_centre(grown(box, 6), each.box) for box in read)]
        if own and min((box := union(each.box for each in own))[2] - box[0], box[3] - box[1]) > _MIN_SIDE:
            reason = "Something is drawn here that is not read out. It was taken for decoration."
            yield Doubt("unread-ink", page.number, box, reason, like="all")


def _is_unread_curve(graphic: Graphic) -> bool:
    path = graphic.shape.path
    return graphic.mark.artifact and not graphic.mark.hidden and path.count(b"c") + path.count(b" l") / 4 > _MIN_CURVES
