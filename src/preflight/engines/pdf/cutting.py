"""Cuts a run of text in two, where a cell, a label or a link ends inside it."""

from dataclasses import replace
from itertools import accumulate, pairwise

from preflight.engines.pdf.model import Run, Shown


def cut_at_character(run: Run, offset: int) -> list[Run]:
    """Its two parts, or the run alone where it cannot be cut there."""
    if not run.shown or not run.upright or run.mark.replaced or run.unseen:
        return [run]
    for index, shown in enumerate(run.shown):
        offset -= shown.after_gap and index > 0
        if offset < len(shown.text):
            lengths = accumulate(len(text) for text, _ in shown.measures()) if offset > 0 else ()
            return _cut(run, run.shown, index, sum(length <= offset for length in lengths))
        offset -= len(shown.text)
    return [run]


def cut_at_position(run: Run, x: float) -> list[Run]:
    """Each glyph goes to the side that its middle is on."""
    if not run.shown or not run.upright or run.mark.replaced or run.unseen or not run.left < x < run.right:
        return [run]
    for index, shown in enumerate(run.shown):
        if x < shown.right:
            edges = _edges(shown, shown.measures()) if x > shown.left else []
            return _cut(run, run.shown, index, sum(a + b < 2 * x for a, b in pairwise(edges)))
    return [run]


def _edges(shown: Shown, measures: list[tuple[str, float]]) -> list[float]:
    sums = [0.0, *accumulate(width for _, width in measures)]
    scale = (shown.right - shown.left) / sums[-1] if sums[-1] else 0.0
    return [shown.left + width * scale for width in sums]


def _cut(run: Run, strings: list[Shown], index: int, glyph: int) -> list[Run]:
    shown = strings[index]
    if 0 < glyph < shown.count:
        measures = shown.measures()
        x, length = _edges(shown, measures)[glyph], sum(len(text) for text, _ in measures[:glyph])
        head = replace(shown, count=glyph, text=shown.text[:length], right=x)
        first, count = shown.first + glyph, shown.count - glyph
        tail = replace(shown, first=first, count=count, text=shown.text[length:], left=x, after_gap=False)
        parts = [*strings[:index], head], [tail, *strings[index + 1 :]]
    else:
        index += glyph > 0
        parts = strings[:index], strings[index:]
    return [_run_of(run, part) for part in parts] if all(parts) else [run]


def _run_of(run: Run, strings: list[Shown]) -> Run:
    text = strings[0].text + "".join(" " * shown.after_gap + shown.text for shown in strings[1:])
    return replace(run, text=text, left=strings[0].left, right=strings[-1].right, shown=strings)
