"""Tells whether two documents look alike, by how the lines of their first pages start, and where."""

from collections.abc import Collection

from preflight.engines.pdf.semantic.model import ROOT, Item, Model, items_in
from preflight.repair.corrections.upright import Upright
from preflight.repair.series.looks import digest, wording_of

_PAGES = 2
_STRIPS = 6  # across a page
_MOST_MARKS = 150
# Of the marks of the shorter document. Minutes of one board share their head and their headings, and little else.
MIN_SHARE, _MIN_MARKS = 0.2, 4


def design_of(pages: list[Model]) -> list[int]:
    marks: dict[int, None] = {}
    for model in pages[:_PAGES]:
        upright = Upright(model.pages[0])
        left, _, right, _ = upright.bounds
        items = [*items_in(model.parts, ROOT), *(item for passage in model.furniture for item in passage)]
        lines: list[list[Item]] = []
        for item in (each for each in items if each.kind == "text" and each.key):
            last = lines[-1][-1] if lines else None
            if not (last and abs(item.baseline - last.baseline) < item.size / 2 and item.left - last.right < item.size):
                lines.append([])
            lines[-1].append(item)
        for box, line in sorted(((upright.around(line), line) for line in lines), key=lambda each: each[0][1]):
            if start := wording_of(" ".join(item.text for item in line))[:2]:
                marks[digest(f"{start} {int(_STRIPS * (box[0] - left) / (right - left))}")] = None
    return list(marks)[:_MOST_MARKS]


def share_of(first: Collection[int], second: Collection[int]) -> float:
    shared = len(set(first).intersection(second))
    return shared / min(len(first), len(second)) if shared >= _MIN_MARKS else 0.0
