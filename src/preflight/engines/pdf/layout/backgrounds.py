"""Measures the contrast of each run of text with what lies behind it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from preflight.engines.common.contrast import Rgb, contrast_ratio, luminance, required_ratio
from preflight.engines.pdf.colours import colours_of
from preflight.engines.pdf.geometry import intersection, union
from preflight.engines.pdf.layout.lines import is_bold
from preflight.engines.pdf.model import BLOT, Document, Graphic, Page, Paint, Renderer, Run
from preflight.engines.pdf.overlaps import meetings
from preflight.engines.pdf.pixels import Pixels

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
    extremes: tuple[Rgb, ...] = ()  # the darkest and the lightest of a background that was sampled


def needed(run: Run, *, enhanced: bool) -> float:
    # Scaled type comes out a hair under its nominal size.
    return required_ratio(run.size + 0.1, bold=is_bold(run), enhanced=enhanced)


def _is_readable(run: Run) -> bool:
    """Whether it is words or figures that someone can see, or could if they had another colour than the paper."""
    if not run.painted or run.size < 2:
        return False
    return BLOT in run.text if run.unseen == "white" else not run.unseen and any(map(str.isalnum, run.text))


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
    shapes = np.array([page.graphics[index].box for index in indices])
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        batch = runs[start : start + _RUNS_AT_ONCE]
        boxes = np.array([run.box for run in batch])
        rows, columns, sides = meetings(boxes, shapes)
        shares = sides.prod(axis=1) / (boxes[rows, 2:] - boxes[rows, :2]).prod(axis=1).clip(1e-6)
        found: list[list[tuple[int, float]]] = [[] for _ in batch]
        for row, column, share in zip(rows.tolist(), columns.tolist(), shares.tolist(), strict=True):
            found[row].append((indices[column], share))
        yield from zip(batch, found, strict=True)


def _is_solid_box(graphic: Graphic) -> bool:
    return graphic.kind == "fill" and graphic.ink.alpha == 1 and not graphic.ink.blended and graphic.shape.fills_box


def _plain_background(run: Run, layers: list[tuple[int, float]], colours: dict[Paint, Rgb]) -> Rgb | None:
    """None where it takes pixels to tell."""
    cover = 0.0
    for index, share in reversed(layers):
        graphic = run.page.graphics[index]
        if share > 1 - _NEGLIGIBLE_COVER and index < run.graphics_below and _is_solid_box(graphic):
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
    shades = behind[np.argsort(other)]
    extremes = tuple(tuple(shades[place].tolist()) for place in (len(shades) // 50, -1 - len(shades) // 50))
    return Contrast(run, *measured[0], measured[1][2], exact, extremes)


def _page_contrasts(page: Page, colours: dict[Paint, Rgb], renderer: Renderer) -> Iterator[Contrast]:
    unsettled = []
    for run, layers in _layers(page, [run for run in page.runs if run.ink.text_paint in colours and _is_readable(run)]):
        colour, ink = colours[run.ink.text_paint], run.ink
        above = sum(share for index, share in layers if index >= run.graphics_below)
        outlined = ink.mode in (2, 6) and ink.stroke != ink.fill
        exact = not ink.blended and not outlined and above < 0.5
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


def patterned_runs(page: Page) -> list[Run]:
    """Those that are painted with a gradient or a pattern, and so have no one colour to measure."""
    return [run for run in page.runs if run.ink.text_paint[0] == "Pattern" and _is_readable(run)]


def weak_contrasts(document: Document) -> list[Contrast]:
    """Every run that misses even the enhanced ratio, in the order of painting on each page."""
    colours = colours_of(document)
    found = []
    for page in document.pages:
        contrasts = _page_contrasts(page, colours, document.renderer)
        weak = {each.run: each for each in contrasts if each.ratio < needed(each.run, enhanced=True)}
        found += [weak[run] for run in page.runs if run in weak]
    return found
