"""Decides from the drawn page which letters of a run show."""

import re
from itertools import accumulate, pairwise
from math import hypot

import numpy as np
from numpy.typing import NDArray

from preflight.engines.common.contrast import Rgb
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, intersection, transform, union
from preflight.engines.pdf.model import Run, Unseen
from preflight.engines.pdf.sight.plates import Plates
from preflight.engines.pdf.sight.suspects import NEAR_COLOUR, Suspicion, core_of

Verdicts = list[Unseen | None]  # one for each character
# The least change of red, green or blue that the eye makes out. Black ink on a black box differs by up to 35.
_ON_LIGHT, _ON_DARK = 8, 40
_DARK, _PAPER = 64, 240
_INK = 20  # from the paper of a faint scan
_LAST_LATIN_OR_CYRILLIC = "\u052f"
_WORD = re.compile(r"\S+")


def letter_edges(run: Run) -> list[float]:
    """From the left of its first character to the right of its last. At an angle, as shares of its length."""
    if run.frame:
        length = hypot(*run.frame[:2]) or 1
        return [edge / length for edge in _spread(run, run.text, 0, length)]
    if run.shown and not run.mark.replaced:
        edges = [run.left]
        for shown in run.shown:
            edges += [shown.left] * shown.after_gap
            edges += _spread(run, shown.text, shown.left, shown.right)[1:]
        if len(edges) == len(run.text) + 1:
            return edges
    return _spread(run, run.text, run.left, run.right)


def _spread(run: Run, text: str, left: float, right: float) -> list[float]:
    known = (run.font.unpainted if run.ink.mode == 3 else run.font.painted).widths_by_text()
    widths = [known.get(letter, 280 if letter == " " else 500) * run.size / 1000 for letter in text]
    excess, spaces = right - left - sum(widths), text.strip().count(" ")
    if spaces and 0 < excess < spaces * run.size:  # Justified text is widened at its spaces.
        widths = [
            width + (letter == " ") * excess / text.count(" ") for letter, width in zip(text, widths, strict=True)
        ]
    scale = (right - left) / (sum(widths) or 1)
    return [left, *(left + width * scale for width in accumulate(widths))]


def _letter_boxes(run: Run) -> list[Box]:
    _, top, _, bottom = core_of(run)
    if run.upright:
        return [(a + 0.2 * (b - a), top, b - 0.2 * (b - a), bottom) for a, b in pairwise(letter_edges(run))]
    if run.frame is None:
        return [run.box] * len(run.text)
    return [
        transform((a + 0.2 * (b - a), 0, b - 0.2 * (b - a), 0.5), run.frame) for a, b in pairwise(letter_edges(run))
    ]


def meets_own_colour(run: Run, colour: Rgb, plates: Plates) -> bool:
    """Whether the ground is like its ink anywhere, for the width of a letter."""
    distance = np.abs(plates.part(plates.ground, core_of(run)) - colour).max(axis=2) * run.ink.alpha
    return not distance.size or bool((distance.max(axis=0) <= NEAR_COLOUR).sum() >= 0.3 * run.size * plates.scale)


def painted_letters(run: Run, suspicion: Suspicion, plates: Plates, stacked: str | None) -> Verdicts:
    """A letter shows if the page would look different without it. `stacked` is its plate, where text lies on text."""
    sheet = (0.0, 0.0, run.page.width, run.page.height)
    has_letters = any(map(str.isalnum, run.text))
    own = getattr(plates, stacked or "whole")
    verdicts: dict[int, Unseen | None] = {}
    on_paper: set[int] = set()
    for index, (letter, box) in enumerate(zip(run.text, _letter_boxes(run), strict=True)):
        if letter.isspace() or (has_letters and not letter.isalnum()):
            continue
        covered = any(area(intersection(box, cover)) > 0 for cover in suspicion.covers)
        if area(intersection(box, sheet)) < 0.4 * area(box):
            verdicts[index] = "outside"
        elif not (covered or suspicion.clipped or suspicion.faint) or not _can_be_drawn(run, letter, suspicion, box):
            verdicts[index] = None
        else:
            box = box if has_letters or not run.upright else (box[0], run.top, box[2], run.bottom)
            ground = plates.part(plates.ground, box)
            least = _ON_DARK if ground.size and ground.max() < _DARK else _ON_LIGHT
            rows = (np.abs(plates.part(own, box) - ground) > least).any(axis=(1, 2))
            tall = has_letters and run.upright and letter <= _LAST_LATIN_OR_CYRILLIC
            shows = not rows.size or bool(rows.mean() >= 0.35 if tall else rows.any())
            if not shows and stacked and not covered and not _is_outside_clip(run, box) and not suspicion.faint:
                # Nothing could hide it, so it was only drawn on the other plate.
                shows = bool((np.abs(plates.part(plates.whole, box) - ground) > least).any())
            if shows and stacked == "lower":  # Blocks may be typed over it.
                shows = bool(np.ptp(plates.part(plates.whole, box), axis=(0, 1)).max() > least)
            verdicts[index] = None if shows else _reason(run, covered, ground, box)
            if not shows and not _is_outside_clip(run, box) and (plates.part(plates.whole, box) > _DARK).any():
                on_paper.add(index)
    hidden = [verdict for verdict in verdicts.values() if verdict]
    if run.mark.replaced:  # Its text is not that of its glyphs, so it is seen or not as a whole.
        is_blacked = len(hidden) - len(on_paper) > 2 and "covered" in hidden
        return [hidden[0] if hidden and (is_blacked or len(hidden) == len(verdicts)) else None] * len(run.text)
    # Where three layers of text lie on each other, the ink of another may pass for its own.
    core = core_of(run)
    if stacked and len(hidden) > len(verdicts) / 2 and any(intersection(core, box) == core for box in suspicion.covers):
        return [hidden[0]] * len(run.text)
    return _filled(run, verdicts, on_paper)


def _can_be_drawn(run: Run, letter: str, suspicion: Suspicion, box: Box) -> bool:
    """A letter whose font this machine lacks leaves no ink either. For it, only the places of things tell."""
    if run.font.file or run.font.subtype == "Type3" or letter <= _LAST_LATIN_OR_CYRILLIC:
        return True
    small = (cover for cover in suspicion.covers if cover[3] - cover[1] < 4 * run.size)
    return _is_outside_clip(run, box) or any(intersection(box, cover) == box for cover in small)


def _is_outside_clip(run: Run, box: Box) -> bool:
    return run.clip is not None and area(intersection(box, run.clip.box)) < 0.6 * area(box)


def _reason(run: Run, covered: bool, ground: NDArray[np.int16], box: Box) -> Unseen:
    if _is_outside_clip(run, box):
        return "outside"
    return "covered" if covered or ground.min() < _PAPER else "white"


def _filled(run: Run, verdicts: dict[int, Unseen | None], on_paper: set[int]) -> Verdicts:
    """Spaces and signs go with the letters beside them."""
    judged = list(verdicts)
    # A letter's place is known only roughly, so one or two may be missed on bare paper, in a word that shows.
    for word in _WORD.finditer(run.text):
        own = [index for index in range(*word.span()) if index in verdicts]
        missed = [index for index in own if verdicts[index]]
        if len(missed) <= min(2, len(own) - 1) and on_paper.issuperset(missed):
            verdicts.update(dict.fromkeys(missed))
    found, last = [], verdicts[judged[0]] if judged else None
    for index in range(len(run.text)):
        found.append(last := verdicts.get(index, last))
    return found


def recognized_letters(run: Run, plates: Plates) -> Verdicts:
    """Text that paints nothing is seen where a picture shows writing in its place. It lies there only roughly."""
    found: Verdicts = [None] * len(run.text)
    boxes = _letter_boxes(run)
    for word in _WORD.finditer(run.text):
        own = boxes[word.start() : word.end()]
        box = union(own)
        verdict: Unseen | None = None
        if _is_blacked_out(run, box, plates):
            verdict = "covered"
        else:
            reach = 0.3 * run.size
            around = plates.part(
                plates.ground, (box[0] - reach / 2, box[1] - reach, box[2] + reach / 2, box[3] + reach)
            )
            verdict = None if _shows_writing(around, len(own) if run.upright else 1) else "unpainted"
        end = len(run.text) - len(run.text[word.end() :].lstrip())
        found[word.start() : end] = [verdict] * (end - word.start())
    return found


def _is_blacked_out(run: Run, box: Box, plates: Plates) -> bool:
    """Whether half of it is solid black, in stretches that are wider than any stroke."""
    pixels = plates.part(plates.ground, box)
    # One colour rules out most words, in a fraction of the time.
    if not pixels.size or 2 * np.count_nonzero(pixels[..., 1] < _DARK) <= pixels[..., 1].size:
        return False
    dark = pixels.max(axis=2) < _DARK
    solid = dark.all(axis=0 if run.upright or dark.shape[1] > dark.shape[0] else 1)
    lengths = np.diff(np.flatnonzero(np.diff(solid, prepend=False, append=False)))[::2]
    return bool(lengths[lengths > 0.8 * run.size * plates.scale].sum() > len(solid) / 2)


def _shows_writing(pixels: NDArray[np.int16], letters: int) -> bool:
    """Strokes and paper take turns along a word."""
    if not pixels.size:
        return False
    grey = (pixels[..., 0] + pixels[..., 1] + pixels[..., 2]) // 3  # NumPy is slow to sum a short axis.
    low, high = int(grey.min()), int(grey.max())
    if high - low < _INK:
        return False
    ink = grey < (low + high) / 2
    edges = (ink[:, 1:] != ink[:, :-1]) & (np.abs(np.diff(grey, axis=1)) > (high - low) / 10)
    return int(edges.sum(axis=1).max(initial=0)) > 0.7 * letters
