"""Finds what the finder of lines passes over: bullets, boxes to tick, and a figure that stands alone in its cell."""

from collections.abc import Iterator
from itertools import groupby

import cv2
import numpy as np

from preflight.engines.contract import Box
from preflight.repair.pdf.ocr.ink import Mask, block, ink_of, parts
from preflight.repair.pdf.ocr.networks import Grey, certainty, read_line
from preflight.repair.pdf.ocr.records import TextLine, Word
from preflight.repair.pdf.ocr.strips import Strip
from preflight.repair.pdf.ocr.words import LEADER, Measured, legibility, measure

_BULLET_LIKE = frozenset("·•●∙.⋅°oO0○◦■▪□◆*")
_BOXES = frozenset("□☐☑☒⊠⊡▢")
_MAX_STRAYS, _MIN_DOTS, _MIN_LETTERS = 400, 5, 5


def without_leaders(strip: Strip, picture: Grey) -> tuple[list[Strip], list[Measured]]:
    """Its parts, and the rows of dots between them, after which the reader loses the next sign or digit."""
    ink = ink_of(strip.cut_from(picture))[round(0.2 * strip.height) : round(0.9 * strip.height)]
    spans = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()

    def is_dot(span: list[int]) -> bool:
        rows = np.flatnonzero(ink[:, span[0] : span[1]].any(axis=1))
        return bool(max(span[1] - span[0], int(np.ptp(rows)) + 1) < 0.22 * strip.height and rows[0] > 0.3 * len(ink))

    strips, leaders, start = [], [], strip.left
    for are_dots, group in groupby(spans, is_dot):
        if are_dots and len(dots := list(group)) >= _MIN_DOTS:
            left, right = strip.left + dots[0][0], strip.left + dots[-1][1]
            strips.append(strip.between(start, left - 1))
            own, start = strip.between(left, right), right + 1
            line = TextLine([Word(LEADER, left, right, 1.0)], own.middle + 0.22 * own.height, 0.7 * own.height)
            leaders.append(Measured(line, 1.0, [0.0], 0.0))
    strips.append(strip.between(start, strip.right))
    return [each for each in strips if not leaders or each.right - each.left > 0.45 * each.height], leaders


def name_bullets(lines: list[Measured], ink: Mask) -> None:
    """The reader takes them for the letters and signs that they resemble."""
    for each in lines:
        line, word = each.line, each.line.words[0]
        if word.text[0] in "·•●∙" and len(word.text) > 1 and word.text[1].isalpha():
            line.words.insert(0, Word("•", word.left, word.left + 0.3 * line.size, 1.0))
            each.strokes.insert(0, each.strokes[0])
            word.text, word.left = word.text[1:], min(word.left + 0.6 * line.size, word.right - 1)
        elif word.text in _BULLET_LIKE | _BOXES and len(line.words) > 1:
            left, top, right, bottom = (max(round(edge), 0) for edge in line.box_of(word, word))
            if sign := _sign(ink[top:bottom, left:right], line.size, may_be_box=word.text in _BOXES):
                word.text, word.confidence = sign, 1.0


def _sign(ink: Mask, size: float, *, may_be_box: bool) -> str | None:
    x, y, width, height = cv2.boundingRect(ink) if ink.size else (0, 0, 0, 0)
    if not (0.7 * height < width < 1.4 * height and 0.2 * size < height < 1.3 * size):
        return None
    shape = ink[y : y + height, x : x + width]
    if shape.mean() > 0.68:
        return "•" if height < 0.75 * size else None
    rim = max(round(0.2 * height), 2)
    inner = shape[rim:-rim, rim:-rim].mean() if min(width, height) > 2 * rim else 1
    sides = (shape[:rim], shape[-rim:], shape.T[:rim], shape.T[-rim:])
    if may_be_box and height > 0.5 * size and all(side.mean(axis=1).max() > 0.85 for side in sides):
        return "☐" if inner < 0.06 else "☒"
    return "◦" if height < 0.55 * size and shape[height // 2, width // 2] == 0 and shape.mean() > 0.3 else None


def overlooked(rest: Mask, picture: Grey, size: float) -> tuple[list[Measured], list[Box]]:
    """Rows of letters that are in no line: those that can be read after all, and the boxes of the others.

    The reader gives nothing at all for a script that it lacks. `size` is that of the page's usual type.
    """
    labels, stats = parts(rest)
    is_letter = (stats[:, 3] > 0.35 * size) & (stats[:, 3] < 1.4 * size) & (stats[:, 2] < 5 * size)
    is_letter &= (stats[:, 4] < 0.8 * stats[:, 2] * stats[:, 3]) & (stats[:, 2] > 0.2 * size)
    if is_letter.sum() < _MIN_LETTERS:
        return [], []
    xs, ys = (stats[is_letter, :2] + stats[is_letter, 2:4] / 2).T
    letters = np.concatenate([[False], is_letter])[labels].astype(np.uint8)
    lines, unread = [], list[Box]()
    for x, y, width, height, _ in parts(cv2.dilate(letters, block(round(1.6 * size), 1)))[1].tolist():
        if ((xs > x) & (xs < x + width) & (ys > y) & (ys < y + height)).sum() >= _MIN_LETTERS and width > 2 * height:
            strip = Strip(x + 0.4 * size, x + width - 0.4 * size, y + height / 2, height + 0.4 * size)
            read = read_line(strip.cut_from(picture)) if height < 1.7 * size else []
            if legibility(read, strip) > 0.85 and (line := measure(read, strip, picture)):
                lines.append(line)
            elif len(read) < _MIN_LETTERS or any(each.text.isalnum() for each in read):  # unlike a row of stars
                unread.append(strip.box)
    return lines, unread


def strays(lines: list[Measured], rest: Mask, picture: Grey) -> Iterator[Measured]:
    """`rest` is the ink that is in no line. Only what stands level with a line is taken, since dirt lies anywhere."""
    if not lines:
        return
    baselines, sizes = np.array([(each.line.baseline, each.line.size) for each in lines]).T
    body = float(np.median(sizes))
    reach = max(round(0.25 * body), 1)
    groups = parts(cv2.dilate(rest, block(2 * reach + 1, 3)))[1]
    for x, y, width, height, _ in groups[np.argsort(-groups[:, 4], kind="stable")[:_MAX_STRAYS]].tolist():
        left, right, top, bottom = x + reach, x + width - reach, y + 1, y + height - 1
        rise = (baselines - (top + bottom) / 2) / sizes
        level = [lines[at] for at in np.flatnonzero((rise > 0.1) & (rise < 0.55))]
        if not level or right <= left or bottom - top > 1.3 * body or right - left > 8 * body:
            continue
        line = min(level, key=lambda each: abs(each.line.words[0].left - right)).line
        size, leads = line.size, 0 < line.words[0].left - right < 3.5 * line.size
        strip = Strip(left - 0.3 * size, right + 0.3 * size, line.baseline - 0.32 * size, 1.45 * size)
        sign = _sign(rest[top:bottom, left:right], size, may_be_box=True)
        is_bar = right - left > 1.9 * (bottom - top) and rest[top:bottom, left:right].mean() > 0.65
        if not sign and is_bar and bottom - top < 0.18 * size and 0.22 * size < right - left < 1.1 * size:
            # In a table, a dash stands for nothing, below the figures of its column.
            in_column = sum(abs(each.line.words[-1].right - right) < size for each in lines) > 2
            sign = "-" if leads or (in_column and line.words[0].left < left) else None
        if sign and (leads or sign in "☐☒-"):
            yield Measured(TextLine([Word(sign, left, right, 1.0)], line.baseline, size), 1.0, [0.0], 0.0)
        elif bottom - top > 0.5 * size and 0.04 * rest.shape[1] < left < 0.96 * rest.shape[1]:
            letters = read_line(strip.cut_from(picture))
            is_sure = certainty(letters) > 0.9 and any(each.text.isalnum() or each.text in "$✓✔√" for each in letters)
            if is_sure and (found := measure(letters, strip, picture)):
                yield found
