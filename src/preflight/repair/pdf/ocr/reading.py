"""Reads one picture: turns and straightens it, and finds its words, rules, shading and figures."""

from dataclasses import dataclass, replace
from math import sqrt
from statistics import median

import cv2
import numpy as np
from PIL import Image

from preflight.engines.common.language import detect_language
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import Matrix, grown, holds_centre, inverse, multiply, union
from preflight.repair.journal import picture_id
from preflight.repair.pdf.ocr import languages, tesseract
from preflight.repair.pdf.ocr.checking import check
from preflight.repair.pdf.ocr.figures import find_figures, is_gibberish, mark_handwriting
from preflight.repair.pdf.ocr.ink import (
    FAINT,
    Mask,
    block,
    ink_of,
    marked_part,
    on_white,
    parts,
    rules_of,
    without_covered,
)
from preflight.repair.pdf.ocr.marks import name_bullets, overlooked, strays, without_leaders
from preflight.repair.pdf.ocr.networks import HEIGHT, Grey, Letter, certainty, read_line, text_map
from preflight.repair.pdf.ocr.records import POOR, UNREADABLE, Figure, Patch, Raster, Scan, Word
from preflight.repair.pdf.ocr.rows import across_blanks, in_rows
from preflight.repair.pdf.ocr.spelling import respell
from preflight.repair.pdf.ocr.straightening import lies_sideways, straightening, turning, warped
from preflight.repair.pdf.ocr.strips import CORE, Strip, strips_of
from preflight.repair.pdf.ocr.styles import set_styles
from preflight.repair.pdf.ocr.words import Measured, legibility, measure

_FINDING_SCALE, _FINDING_PIXELS = 0.45, 1_600_000
_SMALL_PRINT = 4.5  # the thickness of a line's core, in the finder's pixels, below which it looks closer
_MIN_LETTERS = 8  # beside a figure, for the page to be more than that figure
_SPECKS = 0.002  # the share of a blank page that dirt may cover
# A first reading is squeezed, and wide type more so, as long as each letter keeps this many of the reader's pixels.
_QUICK, _QUICKEST, _PITCH = 0.75, 0.55, 17
_UPRIGHT, _OWN_SCRIPT = 0.95, 0.9  # the certainty above which a page needs no turning over, and no other reader


@dataclass(frozen=True, slots=True)
class _Sheet:
    """A picture, upright and straight."""

    matrix: Matrix  # from the raster
    picture: Grey
    unruled: Grey
    legible: Grey  # with the rules that letters cross, since taking one out takes their tails too
    strips: list[Strip]
    rules: list[Box]
    shades: list[tuple[Box, float]]


def read_scan(patch: Patch, raster: Raster, language: str | None, installed: list[str]) -> tuple[Scan, str | None]:
    """With the name of Tesseract's data that it needs and did not have. `installed` is the data that there is."""
    grey = without_covered(np.frombuffer(raster.pixels, np.uint8).reshape(raster.height, raster.width))
    turns, found = 0, _text_map(grey)
    if lies_sideways((found > CORE).astype(np.uint8)):
        turns, found = 1, _text_map(np.rot90(grey, -1))
    sheet = _straightened(grey, turns, found)
    sure, stretch = _trial(sheet, upside_down=False)
    if sure < _UPRIGHT and (other := _trial(sheet, upside_down=True))[0] > max(sure + 0.03, UNREADABLE):
        turns, (sure, stretch) = turns + 2, other
        sheet = _straightened(grey, turns, np.rot90(found, 2))
    # A file in another script may have pages in Latin letters, and a copier may declare English for any.
    data = languages.data_for(language) if sure < _UPRIGHT else None
    if sure < _OWN_SCRIPT and any(map(languages.is_other_script, installed)):
        script, more = tesseract.script_and_turns(Image.fromarray(sheet.unruled))
        if choices := [each for each in languages.data_of_script(script) if each == data or each in installed]:
            data = data if data in choices else choices[0]
            sheet = _straightened(grey, turns + more, np.rot90(found, -more)) if more else sheet
    lines = _read_by_tesseract(sheet, data) if data and data in installed else _read(sheet, stretch)
    # The first reading tells the language well enough to choose a better reader.
    detected = detect_language(" ".join(each.text for each in lines))
    if (better := languages.data_for(detected)) and better != data and (better in installed or data not in installed):
        data = better
        lines = _read_by_tesseract(sheet, data) if data in installed else lines
    if data not in installed:
        respell(lines, sheet.legible, detected or language, _mean_certainty(lines))
    scan = _scan(patch, sheet, lines, is_own=data not in installed)
    is_diagram = not patch.is_page and _is_map(sheet, _usual_size(sheet))
    if (is_diagram or not _is_paper(grey)) and scan.state in ("read", "blank"):
        # A diagram, a photograph or a poster shows more than its words.
        whole = Figure((0, 0, *scan.size), picture_id(raster.pixels))
        scan = replace(scan, figures=[whole], rules=[], shades=[]) if scan.lines else replace(scan, state="picture")
    if (missing := data if data not in installed else None) and scan.state == "read":
        scan.confidence = min(scan.confidence, UNREADABLE)
    if scan.confidence < UNREADABLE:
        scan = replace(scan, lines=[], rules=[], shades=[], figures=[], state="unreadable")
    return _in_points(scan, raster.scale), missing


def _is_paper(grey: Grey) -> bool:
    some = grey[::8, ::8].astype(np.int16)
    return bool((np.abs(some - np.median(some)) < 40).mean() > 0.55)


def _text_map(grey: Grey) -> Grey:
    found = np.zeros(grey.shape, np.uint8)
    marked = marked_part(np.ascontiguousarray(grey))
    found[marked] = _text_map_of_all(grey[marked])
    return found


def _text_map_of_all(grey: Grey) -> Grey:
    grey, largest = np.ascontiguousarray(grey), sqrt(_FINDING_PIXELS / grey.size)
    found = text_map(grey, scale := min(_FINDING_SCALE, largest))
    cores = parts((found[::2, ::2] > CORE).astype(np.uint8))[1]
    thickness = 2 * cores[:, 4] / cores[:, 2:4].max(axis=1, initial=1)
    if len(cores) > 10 and np.median(thickness) * scale < _SMALL_PRINT and largest > 1.2 * scale:
        return text_map(grey, min(largest, 1))
    return found


def _straightened(grey: Grey, turns: int, found: Grey) -> _Sheet:
    """`found` is the map of the text once the picture is turned."""
    turned, found = np.ascontiguousarray(np.rot90(grey, -turns)), np.ascontiguousarray(found)
    dark = cv2.adaptiveThreshold(turned, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 25)
    a, b, c, d, e, f = straightening(dark, (found > CORE).astype(np.uint8))
    height, width = turned.shape
    # Room for the corners that swing out.
    across, down = round(abs(c) * height / 2), round(abs(b) * width / 2)
    matrix, size = (a, b, c, d, e + across, f + down), (width + 2 * across, height + 2 * down)
    picture, shades = on_white(warped(turned, matrix, size, int(np.median(turned[::8, ::8]))))
    found = warped(found, matrix, size, 0)
    rules, ruled = rules_of(picture, (found > CORE).astype(np.uint8))
    unruled = picture | cv2.dilate(ruled, block(3, 3)) * np.uint8(255)
    tails = cv2.dilate(ruled & cv2.dilate((found > CORE).astype(np.uint8), block(1, 21)), block(3, 3))
    upright = cv2.morphologyEx(ruled, cv2.MORPH_OPEN, block(1, 25))
    legible = np.where(tails > cv2.dilate(upright, block(3, 3)), picture, unruled)
    matrix = multiply(turning(turns, *grey.shape[::-1]), matrix)
    return _Sheet(matrix, picture, unruled, legible, strips_of(found, rules), rules, shades)


def _trial(sheet: _Sheet, *, upside_down: bool) -> tuple[float, float]:
    """How well the starts of its longest lines are read, and the stretch that its type allows."""
    longest = sorted(sheet.strips, key=lambda strip: (strip.left - strip.right) / strip.height)[:3]
    cuts = [each.between(each.left, min(each.right, each.left + 9 * each.height)) for each in longest]
    if not cuts:
        return 1.0, _QUICK
    lines = [(read_line(np.rot90(each.cut_from(sheet.legible), 2 * upside_down).copy()), each) for each in cuts]
    sure = float(np.mean([legibility(letters, cut) for letters, cut in lines]))
    densities = [sum(1 + (each.space == 1) for each in own) * cut.height / (cut.right - cut.left) for own, cut in lines]
    stretch = min(max(_PITCH * median(densities) / HEIGHT, _QUICKEST), _QUICK)
    return sure, stretch if sure > POOR else _QUICK


def _read(sheet: _Sheet, stretch: float) -> list[Measured]:
    lines: list[Measured] = []
    pieces = [without_leaders(strip, sheet.unruled) for strip in sheet.strips]
    lines += [leader for _, leaders in pieces for leader in leaders]
    for strip in (strip for strips, _ in pieces for strip in strips):
        cut = strip.cut_from(sheet.legible)
        own = stretch if cut.shape[1] > 6 * len(cut) else 1
        letters = read_line(cut, own)
        # This line may be in another type than the page's longest.
        if own < _QUICK and certainty(letters) < POOR:
            letters = read_line(cut, _QUICK)
        if line := measure(letters, strip, sheet.unruled):
            lines.append(line)
    return lines


def _read_by_tesseract(sheet: _Sheet, data: str) -> list[Measured]:
    lines = []
    for words in tesseract.lines_of(Image.fromarray(sheet.unruled), data):
        left, top, right, bottom = grown(union(word.box for word in words), 4)
        strip = Strip(left, right, (top + bottom) / 2, bottom - top)
        # Its confidence runs lower than the built-in reader's for words that are as surely right.
        sure = [min(word.confidence + 0.07, 1) for word in words]
        letters = [Letter(c, 0, each, 0) for word, each in zip(words, sure, strict=True) for c in word.text]
        if line := measure(letters, strip, sheet.unruled):
            line.line.words = [Word(w.text, w.box[0], w.box[2], each) for w, each in zip(words, sure, strict=True)]
            line.strokes, line.unevenness = [float(np.mean(line.strokes))] * len(words), 0.0
            lines.append(line)
    return lines


def _without(ink: Mask, lines: list[Measured]) -> Mask:
    rest = ink.copy()
    for line in (each.line for each in lines):
        for word in line.words:
            left, top, right, bottom = (
                max(round(edge), 0) for edge in grown(line.box_of(word, word), 0.12 * line.size)
            )
            rest[top:bottom, left:right] = 0
    return rest


def _mean_certainty(lines: list[Measured]) -> float:
    return sum(each.certainty * each.length for each in lines) / (sum(each.length for each in lines) or 1)


def _scan(patch: Patch, sheet: _Sheet, read: list[Measured], *, is_own: bool) -> Scan:
    """In pixels."""
    ink, usual = ink_of(sheet.unruled), _mean_certainty(read)
    mark_handwriting(read)
    name_bullets(read, ink)
    scraps = [each for each in read if is_gibberish(each, usual)]
    lines = [each for each in read if each not in scraps]
    size = _usual_size(sheet)
    more, missed = overlooked(_without(ink, read), sheet.unruled, size)
    lines += more
    lines += strays(lines, _without(ink, lines), sheet.unruled)
    figures, lines = find_figures(lines, scraps, missed, _without(ink, lines), sheet.picture)
    unread = _without((sheet.unruled < FAINT).astype(np.uint8), lines)
    check(lines, sheet.unruled, unread, again=is_own)
    set_styles(lines)
    rules = [rule for rule in sheet.rules if not any(holds_centre(each.box, rule) for each in figures)]
    in_order, rules = across_blanks(in_rows([each.line for each in lines]), rules)
    height, width = ink.shape
    scan = Scan(patch, inverse(sheet.matrix), (width, height), in_order, rules, sheet.shades, figures)
    written = sum(strip.right - strip.left for strip in sheet.strips)
    kept = sum(word.right - word.left for each in lines for word in each.line.words)
    if written > 25 * size and (kept < 0.3 * written or usual < UNREADABLE) and not _is_map(sheet, size):
        scan.confidence = 0.0
    elif any(each.length for each in lines):
        scan.confidence = round(_mean_certainty(lines), 3)
    if sum(each.length for each in lines) < _MIN_LETTERS and (figures or not lines):
        inner = ink_of(sheet.picture)[height // 20 : -height // 20, width // 20 : -width // 20]
        is_blank = not (lines or figures or scraps) and inner.sum() <= _SPECKS * inner.size
        scan = replace(scan, lines=[], rules=[], shades=[], figures=[], state="blank" if is_blank else "picture")
    return scan


def _usual_size(sheet: _Sheet) -> float:
    return 0.7 * float(np.median([strip.height for strip in sheet.strips] or [50]))


def _is_map(sheet: _Sheet, size: float) -> bool:
    """Its labels are no page of text, however badly they are read."""
    lengths = np.array([strip.right - strip.left for strip in sheet.strips])
    return bool(lengths[lengths > 9 * size].sum() < 0.3 * lengths.sum())


def _in_points(scan: Scan, scale: float) -> Scan:
    def shrunk(box: Box) -> Box:
        left, top, right, bottom = (round(float(edge) / scale, 2) for edge in box)
        return (left, top, right, bottom)

    for line in scan.lines:
        line.baseline, line.size = round(float(line.baseline) / scale, 2), max(round(line.size / scale * 2) / 2, 1)
        for word in line.words:
            word.left, _, word.right, _ = shrunk((word.left, 0, word.right, 0))
    for figure in scan.figures:
        figure.box = shrunk(figure.box)
    a, b, c, d, e, f = scan.to_page
    scan.to_page = (a, b, c, d, e / scale + scan.patch.box[0], f / scale + scan.patch.box[1])
    scan.size = shrunk((0, 0, *scan.size))[2:]
    scan.rules, scan.shades = list(map(shrunk, scan.rules)), [(shrunk(box), grey) for box, grey in scan.shades]
    return scan
