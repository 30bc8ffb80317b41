"""Parts the letters of a strip into words, and measures them by their ink."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from preflight.repair.pdf.ocr.ink import FAINT, INK, Mask, block, parts
from preflight.repair.pdf.ocr.networks import Grey, Letter, certainty, confidence
from preflight.repair.pdf.ocr.records import TextLine, Word
from preflight.repair.pdf.ocr.strips import Strip

_TALL, _SHORT = 0.7, 0.48  # the heights of capitals and of small letters, as shares of the type's size
_SMALL_LETTERS = frozenset("acegmnopqrsuvwxyzаевгжзиклмнопстхчшыьэюя")
# Leaders, and the blanks of a form.
_FILLER = re.compile(r"[.·…]{3,}|…+|_+")
LEADER = "...."


@dataclass(slots=True, eq=False)
class Measured:
    """A line in the picture's pixels, with what tells its style and whether it is print."""

    line: TextLine
    certainty: float
    strokes: list[float]  # the width of each word's
    unevenness: float  # how far its letters stand off the baseline, in sizes
    letters: list[list[Letter]] = field(default_factory=list)  # of each word, as it was first read

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.line.words)

    @property
    def length(self) -> int:
        return sum(map(str.isalnum, self.text))


def legibility(letters: list[Letter], strip: Strip) -> float:
    """Their certainty, which is less where they are too few to fill the strip."""
    room = (strip.right - strip.left) / strip.height
    return certainty(letters) * min(len(letters) / (0.9 * room), 1) if room > 3 else certainty(letters)


def measure(letters: list[Letter], strip: Strip, picture: Grey) -> Measured | None:
    """`picture` has no rules. None where the strip holds no ink or no letters."""
    grey = strip.cut_from(picture)
    ink, shapes = _own_ink(grey)
    if not letters or not shapes:
        return None
    baseline, size, unevenness = _baseline_and_size(shapes, "".join(each.text for each in letters), len(grey))
    band = slice(max(round(baseline - 0.8 * size), 0), round(baseline + 0.15 * size) + 1)
    # A smudge is no space.
    inked = ink[band].any(axis=0) | ((grey[band] < FAINT).sum(axis=0) > 0.45 * size)
    words, strokes, spelt = [], [], []
    for own, start, end in _words(letters, inked, size):
        columns = _columns(own, inked, start, end, size)
        text = "".join(each.text for each in own)
        if is_filler := bool(_FILLER.fullmatch(text)):
            text = "" if "_" in text else LEADER if end - start > 1.3 * size else "…"
        if text and columns:
            left, right = min(columns), max(columns) + 1
            origin = round(strip.left)
            words.append(Word(text, origin + left, origin + right, 1.0 if is_filler else confidence(own)))
            spelt.append(own)
            strokes.append(_stroke(grey[:, left:right], ink[:, left:right]))
    if not words:
        return None
    top = strip.middle_at((words[0].left + words[-1].right) / 2) - strip.height / 2
    return Measured(TextLine(words, top + baseline, size, strip.slope), certainty(letters), strokes, unevenness, spelt)


def _columns(word: list[Letter], inked: Mask, start: int, end: int, size: float) -> list[int]:
    """Those of its ink. A faint letter leaves none, and what stands apart from its letters is no part of it."""
    first, last = word[0].x - 0.3 * size, word[-1].x + 0.3 * size
    columns = start + np.flatnonzero(inked[start:end])
    groups = np.split(columns, np.flatnonzero(np.diff(columns) > 0.25 * size) + 1) if len(columns) else []
    edges = [int(edge) for each in groups if each[-1] >= first and each[0] <= last for edge in (each[0], each[-1])]
    edges = [min(max(edge, round(first - size)), round(last + size)) for edge in edges]
    return edges + [round(each.x) for each in word if each.text.isalnum() and start <= each.x < end]


def _own_ink(grey: Grey) -> tuple[Mask, list[list[int]]]:
    """Without specks, and without what reaches in from the lines above and below."""
    labels, stats = parts((grey < max(INK, (int(grey.min()) + 255) // 2)).astype(np.uint8))
    _, top, _, height, area = stats.T
    bottom, rows = top + height, len(grey)
    own = (area >= 4) & ~((top == 0) & (bottom < 0.4 * rows)) & ~((bottom == rows) & (top > 0.65 * rows))
    ink = np.concatenate([[False], own])[labels].astype(np.uint8)
    # Worn letters fall apart.
    mended = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, block(3, rows // 14 * 2 + 1), borderValue=(0,))
    return ink, parts(mended | ink)[1].tolist()


def _baseline_and_size(shapes: list[list[int]], text: str, rows: int) -> tuple[float, float, float]:
    tallest = float(np.percentile([shape[3] for shape in shapes], 90))
    bodies = [shape for shape in shapes if shape[3] >= max(0.5 * tallest, 0.2 * rows)]
    letters = [letter for letter in text if letter.isalnum()]
    if not bodies or not letters:
        return 0.72 * rows, 0.7 * rows, 0.0
    bottoms = np.array([top + height for _, top, _, height, _ in bodies])
    baseline = float(np.percentile(bottoms, 35))
    heights = [baseline - shape[1] for shape in bodies]
    tall = sum(letter not in _SMALL_LETTERS and letter not in "tij" for letter in letters) / len(letters)
    if tall:
        size = float(np.percentile(heights, 100 - 45 * tall)) / (0.85 if letters[0] > "\u2e80" else _TALL)
    else:
        size = min(heights) / _SHORT if len(heights) < 4 else float(np.percentile(heights, 25)) / _SHORT
    size = max(size, 0.5 * rows)
    return baseline, size, float(np.median(np.abs(bottoms - np.median(bottoms)))) / size


def _words(letters: list[Letter], inked: Mask, size: float) -> list[tuple[list[Letter], int, int]]:
    """Each with the columns between which its ink lies. The reader drops some spaces, which the ink still shows."""
    edges = np.flatnonzero(np.diff(inked, prepend=True, append=True))
    blanks = [(start, end) for start, end in edges.reshape(-1, 2).tolist() if start > 0 and end < len(inked)]
    fillers = {at for found in _FILLER.finditer("".join(each.text[0] for each in letters)) for at in found.span()}
    middles, gaps = [sum(each) / 2 for each in blanks], []
    for before, letter in pairwise(letters):
        between = blanks[bisect(middles, before.x - 0.1 * size) : bisect(middles, letter.x + 0.1 * size)]
        between = [
            (max(start, round(before.x - 0.2 * size)), min(end, round(letter.x + 0.2 * size))) for start, end in between
        ]
        middle = round((before.x + letter.x) / 2)
        gaps.append(max(between, key=lambda each: each[1] - each[0], default=(middle, middle)))
    spaces = [end - start for (start, end), letter in zip(gaps, letters[1:], strict=True) if letter.space == 1]
    usual = median(spaces) if len(spaces) > 2 else 0.5 * size
    found, first, left = [], 0, 0
    for index, (start, end) in enumerate(gaps, 1):
        before, letter, width = letters[index - 1], letters[index], end - start
        # One gap parts two words only, though the places of narrow letters leave it open which.
        is_widest = index == len(gaps) or gaps[index] != (start, end) or letter.space >= letters[index + 1].space
        within_figure = f"{before.text}{letter.text}".strip(".,").isdigit()
        is_space = (
            (letter.space == 1 and not (within_figure and width < 0.2 * size))
            or (is_widest and width > 0.85 * size)
            or (is_widest and letter.space > 0.02 and width > max(0.8 * usual, 0.25 * size) and not within_figure)
        )
        in_leader = before.text in ".·…" and letter.text in ".·…"
        if (is_space or index in fillers) and start > left and not in_leader:
            found.append((letters[first:index], left, start))
            first, left = index, end
    return [*found, (letters[first:], left, len(inked))]


def _stroke(grey: Grey, ink: Mask) -> float:
    """Twice its area over its outline."""
    darkness = (255 - grey.astype(np.float32)) * cv2.dilate(ink, np.ones((3, 3), np.uint8))
    darkness = np.pad(np.minimum(darkness / max(float(darkness.max(initial=0)), 1) * 1.15, 1), 1)
    outline = np.hypot(np.diff(darkness, axis=0)[:, 1:], np.diff(darkness, axis=1)[1:]).sum()
    return float(2 * darkness.sum() / max(outline, 1))
