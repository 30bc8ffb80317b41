"""Finds where a page blacks words out. To leave them out in silence would change what the sentence says."""

from collections import defaultdict
from collections.abc import Iterable

from preflight.engines.pdf.model import BLOT, Document, Run
from preflight.engines.pdf.semantic.model import Item
from preflight.engines.pdf.sight.suspects import core_of
from preflight.repair.pdf.web_version.pictures import Pictures

_MIN_LETTERS = 3


def blackouts(document: Document, shown: Iterable[Item], pictures: Pictures) -> set[tuple[Item, bool]]:
    """Each by the nearest text that shows, and whether it follows that text."""
    by_page: dict[int, list[Item]] = defaultdict(list)
    for item in shown:
        by_page[item.page_number].append(item)
    found = set()
    for number, items in by_page.items():
        page = document.pages[number - 1]
        for run in page.runs:
            if (
                run.unseen == "covered"
                and run.text.count(BLOT) >= _MIN_LETTERS
                and pictures.is_dark(page, core_of(run))
            ):
                found.add(_beside(run, items))
    return found


def _beside(run: Run, items: list[Item]) -> tuple[Item, bool]:
    if level := [item for item in items if abs(item.baseline - run.baseline) < run.size / 2]:
        nearest = min(level, key=lambda item: max(run.left - item.right, item.left - run.right))
        earlier = [item for item in level if abs(run.left - item.right) < run.size]
        return (earlier[-1], True) if earlier else (nearest, nearest.left < run.left)
    if above := [item for item in items if item.baseline < run.baseline]:
        return max(above, key=lambda item: (round(item.baseline), item.right)), True
    return items[0], False
