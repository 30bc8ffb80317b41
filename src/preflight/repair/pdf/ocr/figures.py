"""Finds seals, stamps, signatures, handwriting, maps and photographs, and keeps their scraps out of the text."""

from statistics import median

import cv2
import numpy as np

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, grown, holds_centre, intersection, shared_height, shared_width, union
from preflight.repair.journal import picture_id
from preflight.repair.pdf.ocr.ink import Mask, block, parts
from preflight.repair.pdf.ocr.likeness import look_of
from preflight.repair.pdf.ocr.networks import Grey
from preflight.repair.pdf.ocr.records import Figure
from preflight.repair.pdf.ocr.words import Measured

_ASKEW = 0.05  # the slope of a line that was not printed with the page
_UNEVEN = 0.05
_SURE, _LEGIBLE, _LEGIBLE_WORDS = 0.995, 0.88, 0.97
_SENTENCE = 30  # letters. A line as long as this is no label
_MIN_SIDE, _MIN_INK = 45, 600  # pixels
_EDGE = 0.03  # of the page, where a copier leaves shadows


def mark_handwriting(lines: list[Measured]) -> None:
    """The reader reads much of it well, so its look must tell: it wanders, and its size does not widen its strokes."""
    body, stroke = _body_size(lines), median([width for each in lines for width in each.strokes] or [0.0])
    # On a worn page, print is unsure too.
    sure = min(_SURE, 1 - 4 * (1 - median([each.certainty for each in lines] or [1.0])))
    for each in lines:
        signs = (each.unevenness > _UNEVEN) + (each.unevenness > 2 * _UNEVEN) + (abs(each.line.slope) > _ASKEW / 3)
        is_thin = median(each.strokes) < stroke * (each.line.size / body) ** 0.35
        signs += (each.line.size > 1.4 * body and is_thin) * (3 if each.unevenness > 0.6 * _UNEVEN else 1)
        doubts = (each.certainty < sure) + (each.certainty < sure + _LEGIBLE - _SURE)
        if each.line.size > 1.4 * body and is_thin:
            is_date = sum(map(str.isdigit, each.text)) > max(0.7 * each.length, 4)
            doubts += 2 * (is_date or min(word.confidence for word in each.line.words) < _LEGIBLE)
        each.line.handwritten = each.length > 0 and signs > 0 and signs + doubts >= 3


def _body_size(lines: list[Measured]) -> float:
    return median([each.line.size for each in lines for _ in range(each.length)] or [36.0])


def is_gibberish(each: Measured, usual: float) -> bool:
    """`usual` is the certainty of the page's print: a faint page has poor lines that are text all the same."""
    if each.line.handwritten and each.length < _SENTENCE:
        return each.certainty < (_LEGIBLE if any(map(str.isdigit, each.text)) else _LEGIBLE_WORDS)
    if each.length < 3:
        return each.certainty < (0.7 if each.length else 0.8)
    return each.certainty < min(usual - 0.2, 0.75 if each.length < _SENTENCE else 0.6)


def find_figures(
    lines: list[Measured], scraps: list[Measured], unread: list[Box], rest: Mask, picture: Grey
) -> tuple[list[Figure], list[Measured]]:
    """The figures, and the lines that are no part of one. `rest` is the ink that is in no line and no rule."""
    seeds = _drawings(rest) + unread
    seeds += [each.line.box for each in scraps if each.length > 2]
    # A stamp is pressed on askew.
    seeds += [each.line.box for each in lines if abs(each.line.slope) > _ASKEW and 3 < each.length < _SENTENCE]
    figures = []
    for box in _merged(seeds):
        inside = [each for each in lines if holds_centre(box, each.line.box)]
        labels = [each for each in inside if _is_label(each, box)]
        prose = sum(area(each.line.box) for each in inside if each not in labels)
        if prose > 0.25 * area(box) or sum(each.length >= _SENTENCE for each in inside) > 5:
            continue  # A frame, or the dirt between lines.
        box = intersection(union([box, *(each.line.box for each in labels)]), (0, 0, picture.shape[1], len(picture)))
        left, top, right, bottom = map(round, box)
        if max(right - left, bottom - top) < 1.5 * _MIN_SIDE or min(right - left, bottom - top) < _MIN_SIDE / 2:
            continue
        lines = [each for each in lines if each not in labels]
        own = picture[top:bottom, left:right]
        # Two stamps may differ only in their dates, and two maps in one line.
        within = [each for each in (*labels, *scraps) if holds_centre(box, each.line.box)]
        is_dated = any(each.certainty > 0.6 and sum(map(str.isdigit, each.text)) > 4 for each in within)
        is_emblem = area(box) < 0.12 * picture.size and top < 0.25 * len(picture) and not is_dated
        figures.append(Figure(box, picture_id(own.tobytes()), look_of(own) if is_emblem else None))
    return figures, lines


def _is_label(each: Measured, figure: Box) -> bool:
    """Print that is read well stays text, as does the name under a signature, unless it lies well within."""
    box = each.line.box
    if each.length >= _SENTENCE or area(intersection(box, grown(figure, 10))) < 0.7 * area(box):
        return False
    is_odd = each.line.handwritten or abs(each.line.slope) > _ASKEW / 2
    return is_odd or each.certainty < _LEGIBLE or each.length < 3


def _drawings(rest: Mask) -> list[Box]:
    height, width = rest.shape
    labels, stats = parts(rest)
    x, y, across, down, amount = stats.T
    at_edge = (x < _EDGE * width) | (y < _EDGE * height) | (x + across > (1 - _EDGE) * width)
    at_edge |= y + down > (1 - _EDGE) * height
    is_thin = amount < 14 * np.maximum(across, down)
    is_shadow = at_edge & (is_thin | (np.minimum(across, down) < 2 * _MIN_SIDE) | (amount < 0.1 * across * down))
    # A punched hole, or a box that blacks something out.
    is_blot = (amount > 0.7 * across * down) & (np.minimum(across, down) < 2 * _MIN_SIDE)
    is_hole = ((x < 0.1 * width) | (x > 0.88 * width) | (y < 0.06 * height)) & (np.maximum(across, down) < 100)
    is_hole &= amount > 0.25 * across * down
    is_stroke = np.minimum(across, down) < 0.04 * np.maximum(across, down) + 5
    kept = (amount >= 25) & ~(is_shadow | is_blot | is_hole | is_stroke)
    mask = np.concatenate([[False], kept])[labels].astype(np.uint8)
    large = kept & (np.minimum(across, down) > 0.6 * _MIN_SIDE) & (np.maximum(across, down) > _MIN_SIDE)
    found: list[Box] = []
    for left, top, wide, high, _ in parts(cv2.dilate(mask, block(31, 21)))[1].tolist():
        has_large = large & (x >= left) & (x < left + wide) & (y >= top) & (y < top + high)
        if has_large.any() and mask[top : top + high, left : left + wide].sum() > _MIN_INK:
            found.append((left + 12, top + 7, left + wide - 12, top + high - 7))
    return found


def _merged(boxes: list[Box]) -> list[Box]:
    found: list[Box] = []
    for box in boxes:
        while near := [each for each in found if shared_width(each, box) > -40 and shared_height(each, box) > -20]:
            found = [each for each in found if each not in near]
            box = union([box, *near])
        found.append(box)
    return sorted(found, key=lambda box: (box[1], box[0]))
