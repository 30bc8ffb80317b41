"""Reads bare pixels with the networks that read scans. A picture has no one paper, so each line gets its own."""

from math import sqrt
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from preflight.engines.common.contrast import Rgb, contrast_ratio
from preflight.engines.web.pictures.records import Line, Pixels, Reading
from preflight.repair.pdf.ocr import languages, tesseract
from preflight.repair.pdf.ocr.ink import block
from preflight.repair.pdf.ocr.networks import HEIGHT, Grey, Letter, read_line, text_map
from preflight.repair.pdf.ocr.strips import Strip, strips_of
from preflight.repair.pdf.ocr.words import legibility, measure

Colours = NDArray[Any]
MAX_LINES = 120
_MARGIN = 24
_FINDING_PIXELS = 700_000
_SURE = 0.8
# A stroke of less than this many pixels may cover none whole, and then shows only this share of its colour.
_THIN, _COVERAGE = 2.2, 0.7
_ILLEGIBLE = "much of its text could not be made out. It may be ornate, very small, or in another script"


def recognize(pixels: Pixels, language: str | None) -> Reading:
    given = np.frombuffer(pixels.data, np.uint8).reshape(pixels.height, pixels.width, 4)
    given = np.pad(given, ((_MARGIN, _MARGIN), (_MARGIN, _MARGIN), (0, 0)), "edge")
    picture = _flattened(given)
    strips = strips_of(text_map(picture, min(sqrt(_FINDING_PIXELS / given[..., 0].size), 1.5)), [])
    largest = sorted(strips, key=lambda each: -each.height)[:MAX_LINES]
    data = languages.data_for(language)
    data = data if data and data in tesseract.installed_data() else None
    read = {strip: _line(strip, picture, given[..., 3], data) for strip in largest}
    lines = sorted(filter(None, read.values()), key=lambda line: (line.box[1] + line.box[3], line.box[0]))
    lost = sum(_length(strip) for strip, line in read.items() if not line and _length(strip) > 4)
    gap = None
    if len(strips) > MAX_LINES:
        gap = f"it has more than {MAX_LINES} lines"
    elif lost > max(15, 0.3 * sum(map(_length, largest))):
        gap = _ILLEGIBLE
    return Reading(_in_rows(lines), _plainness(picture, strips), gap)


def _length(strip: Strip) -> float:
    return (strip.right - strip.left) / strip.height


def _flattened(given: Colours) -> Colours:
    """On white, or on black if what it draws is light."""
    colours, opacity = given[..., :3], given[..., 3:]
    if opacity.min() == 255:
        return np.ascontiguousarray(colours)
    drawn = colours[opacity[..., 0] > 127]
    ground, share = 0 if drawn.size and drawn.mean() > 170 else 255, opacity.astype(np.float32) / 255
    return np.asarray(colours * share + ground * (1 - share), np.uint8)


def _line(strip: Strip, picture: Colours, opacity: Grey, data: str | None) -> Line | None:
    cut = strip.cut_from(picture)
    zoom = max(HEIGHT / len(cut), 1)
    grey = cv2.resize(_dark_on_white(cut), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    whole = Strip(0, grey.shape[1], len(grey) / 2, len(grey))
    letters = _by_tesseract(grey, data) if data else []
    # A page in another script may well show Latin letters.
    if legibility(letters, whole) < _SURE:
        letters = read_line(cv2.resize(cut, grey.shape[::-1], interpolation=cv2.INTER_CUBIC))
    measured = measure(letters, whole, grey) if legibility(letters, whole) >= _SURE else None
    if not (measured and measured.length):
        return None
    words = [word for word in measured.line.words if sum(map(str.isalnum, word.text)) > 2]
    is_thin = np.median(measured.strokes) / zoom < _THIN
    spans = (slice(max(int(word.left / zoom) - 3, 0), int(word.right / zoom) + 4) for word in words)
    # What was read cannot be all one colour, so such a word was measured beside its letters.
    pairs = [
        pair
        for span in spans
        if cut[:, span].size and contrast_ratio(*(pair := _colours(cut[:, span], is_thin))) > 1.15
    ]
    ink, ground = min(pairs or [_colours(cut, is_thin)], key=lambda pair: contrast_ratio(*pair))
    height, width = (side - 2 * _MARGIN for side in opacity.shape)
    left, top, right, bottom = (edge - _MARGIN for edge in strip.box)
    return Line(
        measured.text,
        (round(left / width, 4), round(top / height, 4), round(right / width, 4), round(bottom / height, 4)),
        round(float(measured.line.size) / zoom / height, 4),
        bool(abs(strip.slope) < 0.015),
        ink,
        ground if np.median(strip.cut_from(opacity)) > 250 else None,
    )


def _by_tesseract(grey: Grey, data: str) -> list[Letter]:
    """It gives the places of words, so their letters are spread evenly."""
    found = tesseract.lines_of(Image.fromarray(np.pad(grey, _MARGIN, constant_values=255)), data)
    return [
        Letter(letter, float(x) - _MARGIN, word.confidence, float(index == 0))
        for word in sorted((word for line in found for word in line), key=lambda each: each.box[0])
        for index, (letter, x) in enumerate(
            zip(word.text, np.linspace(*word.box[::2], 2 * len(word.text) + 1)[1::2], strict=True)
        )
    ]


def _ink_and_ground(cut: Colours) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The ground is what its edges show, and the ink what differs most from that."""
    ground = np.median(np.concatenate([cut[0], cut[-1], cut[:, 0], cut[:, -1]]), axis=0).astype(np.float32)
    middle = cut[len(cut) // 5 : len(cut) - len(cut) // 5].reshape(-1, 3).astype(np.float32)
    distances = np.abs(middle - ground) @ np.array([0.3, 0.55, 0.15], np.float32)
    return np.median(middle[distances >= np.percentile(distances, 96)], axis=0), ground


def _inkiness(cut: Colours, ink: NDArray[np.float32], ground: NDArray[np.float32]) -> NDArray[np.float32]:
    """From 0 on the ground to 1 in the ink."""
    way = ink - ground
    shares: NDArray[np.float32] = np.clip((cut - ground) @ way / max(float(way @ way), 1), 0, 1)
    return shares


def _dark_on_white(cut: Colours) -> Grey:
    return (255 - 255 * _inkiness(cut, *_ink_and_ground(cut))).astype(np.uint8)


def _colours(cut: Colours, is_thin: object) -> tuple[Rgb, Rgb]:
    """A word's ink, and the ground next to it, which may be an outline or a shadow."""
    ink, ground = _ink_and_ground(cut)
    inked = (_inkiness(cut, ink, ground) > 0.6).astype(np.uint8)
    beside = cv2.dilate(inked, block(7, 7)) > cv2.dilate(inked, block(3, 3))
    choices = [ground, np.median(cut[beside], axis=0)] if beside.any() else [ground]
    ink = np.clip(ground + (ink - ground) / _COVERAGE, 0, 255) if is_thin else ink
    return _rgb(ink), max(map(_rgb, choices), key=lambda each: contrast_ratio(_rgb(ink), each))


def _rgb(colour: NDArray[Any]) -> Rgb:
    red, green, blue = map(round, colour.tolist())
    return red, green, blue


def _in_rows(lines: list[Line]) -> list[Line]:
    """From the top down, and each row from the left."""
    rows: list[list[Line]] = []
    for line in lines:
        if rows and abs(sum(line.box[1::2]) - sum(rows[-1][0].box[1::2])) < min(line.size, rows[-1][0].size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [line for row in rows for line in sorted(row, key=lambda each: each.box[0])]


def _plainness(picture: Colours, strips: list[Strip]) -> float:
    beside = np.zeros(picture.shape[:2], bool)
    beside[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = True
    for left, top, right, bottom in (each.box for each in strips):
        beside[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1] = False
    rest = picture[::3, ::3][beside[::3, ::3]].astype(np.int16)
    return round(float((np.abs(rest - np.median(rest, axis=0)).max(axis=1) < 24).mean()), 3) if rest.size else 1.0
