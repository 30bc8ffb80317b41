"""Parts a picture's ink from its paper, and finds its rules and shading. There are three pixels to the point."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from preflight.engines.contract import Box
from preflight.repair.pdf.ocr.networks import Grey

Mask = NDArray[Any]  # 1 or 0 in each byte
INK, FAINT = 160, 205  # and darker, on white paper
_COARSE = 4  # Paper changes slowly, so it is worked out at a quarter of the size.
_LARGE = 500_000  # pixels
_DARK = 80  # What is no lighter than this all around is blacked out, whatever faintly shows in it.
_LEVEL, _UPRIGHT, _THICK = 60, 54, 11  # the least lengths of rules, and their greatest width


def block(width: int, height: int) -> Mask:
    return np.ones((height, width), np.uint8)


def parts(mask: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each pixel's part, counted from 1, and the left, top, width, height and area of each part."""
    if mask.size < _LARGE:
        return _parts(mask)
    # Most rows of a page are bare, and a few keep the others apart as well. OpenCV goes by pairs of rows.
    pairs = np.maximum.reduceat(mask.max(axis=1), np.arange(0, len(mask), 2)) > 0
    kept = np.flatnonzero(np.repeat(pairs | np.append(True, pairs[:-1]), 2)[: len(mask)])
    labels = np.zeros(mask.shape, np.int32)
    labels[kept], stats = _parts(mask[kept])
    stats[:, 1] = kept[stats[:, 1]]
    return labels, stats


def _parts(mask: Mask) -> tuple[NDArray[Any], NDArray[Any]]:
    count, labels = cv2.connectedComponents(mask, connectivity=8)
    # From the ends of the runs of each row. OpenCV's own sums visit every pixel, and take five times as long.
    width = mask.shape[1] + 1
    flat = cv2.copyMakeBorder(mask, 0, 0, 1, 0, cv2.BORDER_CONSTANT, value=(0,)).ravel()
    ends = np.append(np.flatnonzero(flat[1:] != flat[:-1]), [len(flat) - 1] * bool(flat[-1])).astype(np.intp)
    rows, lefts = np.divmod(ends[::2], width)
    own, lengths = labels[rows, lefts].astype(np.intp) - 1, ends[1::2] - ends[::2]
    left, top, right, bottom, area = np.repeat([[width], [len(mask)], [0], [0], [0]], count - 1, axis=1)
    np.minimum.at(left, own, lefts)
    np.minimum.at(top, own, rows)
    np.maximum.at(right, own, lefts + lengths)
    np.maximum.at(bottom, own, rows + 1)
    np.add.at(area, own, lengths)
    return labels, np.stack([left, top, right - left, bottom - top, area], axis=1)


def _coarse(picture: Grey) -> Grey:
    size = [max(side // _COARSE, 1) for side in picture.shape[::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def marked_part(picture: Grey) -> tuple[slice, slice]:
    """Its rows and columns, without the bare margins."""
    contrast = cv2.morphologyEx(_coarse(picture), cv2.MORPH_GRADIENT, block(3, 3))
    marks = cv2.morphologyEx((contrast > 14).astype(np.uint8), cv2.MORPH_OPEN, block(5, 5))
    x, y, width, height = (side * _COARSE for side in cv2.boundingRect(marks))
    return slice(max(y - 64, 0), y + height + 64), slice(max(x - 64, 0), x + width + 64)


def without_covered(picture: Grey) -> Grey:
    """Raising the contrast must not bring out what a marker has struck."""
    covered = cv2.morphologyEx((picture < _DARK).astype(np.uint8), cv2.MORPH_OPEN, block(27, 15))
    return picture * (1 - covered)


def on_white(picture: Grey) -> tuple[Grey, list[tuple[Box, float]]]:
    """Dark ink on white paper, whatever the two were, and the shaded panels that this took away."""
    picture, shades = _with_panels_inverted(picture)
    # Shading is as long as a row or higher than a line. What is neither may be a smudged word.
    small = _coarse(picture)
    closed = [cv2.morphologyEx(small, cv2.MORPH_CLOSE, block(*size)) for size in ((49, 7), (13, 13))]
    paper = cv2.blur(np.minimum(*closed), (3, 3))
    usual = max(float(np.median(paper)), 1)
    shaded = cv2.morphologyEx((paper < 0.95 * usual).astype(np.uint8), cv2.MORPH_OPEN, block(15, 7))
    for x, y, width, height, area in parts(shaded)[1].tolist():
        if area > 0.85 * width * height and area < 0.5 * paper.size and width > height:
            box = (x * _COARSE, y * _COARSE, (x + width) * _COARSE, (y + height) * _COARSE)
            shades.append((box, round(float(np.median(paper[y : y + height, x : x + width])) / usual, 1)))
    # A large dark thing is no paper.
    paper = cv2.resize(np.where(paper < 0.45 * usual, usual, paper).astype(np.uint8), picture.shape[::-1])
    even = cv2.divide(picture, paper, scale=255)
    marks = even[::2, ::2][even[::2, ::2] < 215]
    darkest = min(float(np.percentile(marks, 10)), 150) if marks.size else 0
    table = np.clip((np.arange(256) - darkest) * 255 / (245 - darkest), 0, 255).astype(np.uint8)
    return cv2.LUT(even, table), shades


def _with_panels_inverted(picture: Grey) -> tuple[Grey, list[tuple[Box, float]]]:
    """Light text on a dark band, as in the head of a table."""
    small = _coarse(picture)
    dark = (small < 0.55 * np.percentile(small, 90)).astype(np.uint8)
    solid = cv2.morphologyEx(cv2.morphologyEx(dark, cv2.MORPH_CLOSE, block(5, 3)), cv2.MORPH_OPEN, block(20, 8))
    picture, shades = picture.copy(), list[tuple[Box, float]]()
    for x, y, width, height, area in parts(solid)[1].tolist():
        if area > 0.85 * width * height and dark[y : y + height, x : x + width].mean() > 0.7:
            left, top, right, bottom = (edge * _COARSE for edge in (x, y, x + width, y + height))
            inner = picture[top + 4 : bottom - 4, left + 4 : right - 4].astype(np.float32)
            ground = float(np.median(inner))
            if (np.abs(inner - ground) < 30).mean() > 0.6:  # A photograph has no plain ground.
                picture[max(top - 4, 0) : bottom + 4, max(left - 4, 0) : right + 4] = 255
                lit = np.clip((inner - ground - 30) / max(225 - ground, 1), 0, 1)
                picture[top + 4 : bottom - 4, left + 4 : right - 4] = 255 - 255 * lit
                shades.append(((left, top, right, bottom), round(ground / 255, 1)))
    return picture, shades


def ink_of(picture: Grey) -> Mask:
    return (picture < INK).astype(np.uint8)


def rules_of(picture: Grey, text: Mask) -> tuple[list[Box], Mask]:
    """The ruled lines and underlines, and their pixels. `text` holds the cores of the lines of text."""
    faint = (picture < FAINT).astype(np.uint8)
    boxes, pixels = list[Box](), np.zeros_like(faint)
    for is_level in (True, False):
        along, sway, gap = (block(_LEVEL, 1), block(1, 2), block(9, 1))
        if not is_level:
            along, sway, gap = (block(1, _UPRIGHT), block(2, 1), block(1, 9))
        long = cv2.morphologyEx(cv2.dilate(faint, sway), cv2.MORPH_OPEN, along)
        if not long.any():
            continue
        labels, stats = parts(cv2.morphologyEx(long, cv2.MORPH_CLOSE, gap))
        for label, (x, y, width, height, area) in enumerate(stats.tolist(), 1):
            window = slice(y, y + height), slice(x, x + width)
            own = labels[window] == label
            if area > _THICK * max(width, height) or _is_of_letters(faint, text, own, (x, y), is_level):
                continue
            pixels[window] |= own
            middle = (y + height / 2) if is_level else (x + width / 2)
            boxes.append(
                (x, middle - 1, x + width, middle + 1) if is_level else (middle - 1, y, middle + 1, y + height)
            )
    return boxes, pixels


def _is_of_letters(faint: Mask, text: Mask, own: Mask, corner: tuple[int, int], is_level: bool) -> bool:
    """Serifs and blurred letters run together into lines, and a large letter has a long stem."""
    (x, y), (height, width) = corner, own.shape
    on_text = text[y : y + height, x : x + width][own].mean()
    if not is_level:
        return bool(on_text > 0.45 and height < 2 * _UPRIGHT and own.sum() > 5 * height)
    beside = max(
        faint[max(y - 3, 0), x : x + width].mean(), faint[min(y + height + 2, len(faint) - 1), x : x + width].mean()
    )
    return bool(on_text > 0.7 or (beside > 0.3 and width < 3 * _LEVEL))
