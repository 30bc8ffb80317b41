"""Measures the contrast of each run of text with what lies behind it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from preflight.engines.common.contrast import Rgb, contrast_ratio, luminance, required_ratio
from preflight.engines.pdf.geometry import area, intersection, union
from preflight.engines.pdf.layout.covers import is_opaque
from preflight.engines.pdf.layout.lines import is_bold
from preflight.engines.pdf.layout.pixels import Pixels, Renderer, resolve_colours
from preflight.engines.pdf.model import Document, Page, Paint, Run

WHITE: Rgb = (255, 255, 255)
_LINEAR = np.array([luminance((value, value, value)) for value in range(256)])
_WEIGHTS = np.array([0.2126, 0.7152, 0.0722])
_NEGLIGIBLE_COVER = 0.15  # underlines and cell borders
_RUNS_AT_ONCE = 200
_ratio = lru_cache(maxsize=4096)(contrast_ratio)


@dataclass(slots=True, eq=False)
class Contrast:
    """Where the background varies, `ratio` is that of its worse part, and `best` that of its better part."""

    run: Run
    colour: Rgb
    background: Rgb
    ratio: float
    best: float
    exact: bool  # false where blending, an outline or something painted later may change what is seen


def needed(run: Run, *, enhanced: bool) -> float:
    # Scaled type comes out a hair under its nominal size.
    return required_ratio(run.size + 0.1, bold=is_bold(run), enhanced=enhanced)


def _paint(run: Run) -> Paint:
    return run.ink.stroke if run.ink.mode in (1, 5) else run.ink.fill


def _is_readable(run: Run) -> bool:
    """Whether it is words or figures that someone can see."""
    if not run.visible or run.size < 2 or not any(map(str.isalnum, run.text)):
        return False
    shown = run.clip.box if run.clip else (0, 0, run.page.width, run.page.height)
    return area(intersection(run.box, shown)) > 0.4 * area(run.box) and run.right > 0 and run.left < run.page.width


def _over(colour: Rgb, background: Rgb, alpha: float) -> Rgb:
    if alpha >= 1:
        return colour
    red, green, blue = (
        round(own * alpha + behind * (1 - alpha)) for own, behind in zip(colour, background, strict=True)
    )
    return (red, green, blue)


def _layers(page: Page, runs: list[Run]) -> Iterator[tuple[Run, list[tuple[int, float]]]]:
    """For each run, the graphics that overlap it: their index, and the share of the run that they cover."""
    # A thin stroke paints only the edge of its box.
    indices = [
        index
        for index, g in enumerate(page.graphics)
        if not g.mark.hidden and (g.kind != "stroke" or g.shape.margin * max(map(abs, g.shape.matrix[:4])) > 1.5)
    ]
    if not indices:
        yield from ((run, []) for run in runs)
        return
    shapes = np.array([page.graphics[index].box for index in indices])[None]
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        batch = runs[start : start + _RUNS_AT_ONCE]
        boxes = np.array([run.box for run in batch])[:, None]
        sides = (np.minimum(boxes[..., 2:], shapes[..., 2:]) - np.maximum(boxes[..., :2], shapes[..., :2])).clip(0)
        shares = sides.prod(axis=2) / (boxes[..., 2:] - boxes[..., :2]).prod(axis=2).clip(1e-6)
        found: list[list[tuple[int, float]]] = [[] for _ in batch]
        rows, columns = shares.nonzero()
        for row, column, share in zip(rows.tolist(), columns.tolist(), shares[rows, columns].tolist(), strict=True):
            found[row].append((indices[column], share))
        yield from zip(batch, found, strict=True)


def _plain_background(run: Run, layers: list[tuple[int, float]], colours: dict[Paint, Rgb]) -> Rgb | None:
    """None where it takes pixels to tell."""
    cover = 0.0
    for index, share in reversed(layers):
        graphic = run.page.graphics[index]
        if (
            share > 1 - _NEGLIGIBLE_COVER
            and index < run.graphics_below
            and graphic.kind == "fill"
            and is_opaque(graphic)
        ):
            return colours.get(graphic.ink.fill)
        if (cover := cover + share) > _NEGLIGIBLE_COVER:
            return None
    return None if run.page.crowded else WHITE


def _sampled(run: Run, colour: Rgb, pixels: Pixels, exact: bool) -> Contrast:
    behind = pixels.reshape(-1, 3)[:: max(pixels.size // 1500, 1) | 1]
    front = (np.array(colour) * run.ink.alpha + behind * (1 - run.ink.alpha)).clip(0, 255).astype(np.uint8)
    own, other = _LINEAR[front] @ _WEIGHTS + 0.05, _LINEAR[behind] @ _WEIGHTS + 0.05
    order = np.argsort(np.maximum(own, other) / np.minimum(own, other))
    measured = []
    for place in (len(order) // 4, len(order) * 17 // 20):
        red, green, blue = behind[order[place]].tolist()
        seen = _over(colour, (red, green, blue), run.ink.alpha)
        measured.append((seen, (red, green, blue), _ratio(seen, (red, green, blue))))
    return Contrast(run, *measured[0], measured[1][2], exact)


def _page_contrasts(page: Page, colours: dict[Paint, Rgb], renderer: Renderer) -> Iterator[Contrast]:
    unsettled = []
    for run, layers in _layers(page, [run for run in page.runs if _paint(run) in colours and _is_readable(run)]):
        colour, ink = colours[_paint(run)], run.ink
        above = [(page.graphics[index], share) for index, share in layers if index >= run.graphics_below]
        if any(share > 0.9 and is_opaque(graphic) for graphic, share in above):
            continue
        outlined = ink.mode in (2, 6) and ink.stroke != ink.fill
        exact = not ink.blended and not outlined and sum(share for _, share in above) < 0.5
        background = _plain_background(run, layers, colours)
        if background is not None:
            seen = _over(colour, background, ink.alpha)
            ratio = _ratio(seen, background)
            # A failure on anything but bare paper is confirmed from pixels.
            if ratio >= 4.5 or not layers:
                yield Contrast(run, seen, background, ratio, ratio, exact)
                continue
        unsettled.append((run, colour, exact))
    if not unsettled:
        return
    whole = intersection(union(run.box for run, _, _ in unsettled), (0, 0, page.width, page.height))
    pixels, scale = renderer.draw(page, whole, 1.0, text=False, parts=[run.box for run, _, _ in unsettled])
    for run, colour, exact in unsettled:
        inner = (
            (run.left, run.top + run.size * 0.15, run.right, run.bottom - run.size * 0.2) if run.upright else run.box
        )
        x0, y0, x1, y1 = (max(round((edge - whole[index % 2]) * scale), 0) for index, edge in enumerate(inner))
        if (part := pixels[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)]).size:
            yield _sampled(run, colour, part, exact)


def weak_contrasts(document: Document) -> list[Contrast]:
    """Every run that misses even the enhanced ratio, in the order of painting on each page."""
    colours = resolve_colours(document, [paint for ink in document.inks for paint in (ink.fill, ink.stroke)])
    found = []
    with closing(Renderer(document)) as renderer:
        for page in document.pages:
            weak = {
                c.run: c for c in _page_contrasts(page, colours, renderer) if c.ratio < needed(c.run, enhanced=True)
            }
            found += [weak[run] for run in page.runs if run in weak]
    return found
