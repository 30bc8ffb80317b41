"""Reads Tesseract's hOCR: the words with their places, and the size and weight of each line."""

from statistics import median

import numpy as np
from lxml import etree
from numpy.typing import NDArray
from PIL.Image import Image

from preflight.engines.contract import Box
from preflight.repair.pdf.ocr.records import RecognizedPage, TextLine, Word
from preflight.repair.pdf.ocr.tesseract import TesseractFailed

Ink = NDArray[np.bool_]
_BOLD_STROKE = 1.3  # times that of the page's usual line
_MIN_PHOTO_SHARE = 0.03


def _properties(element: etree._Element) -> dict[str, list[float]]:
    entries = (entry.split() for entry in element.get("title", "").split(";"))
    return {
        name: list(map(float, values)) for name, *values in entries if name in ("bbox", "baseline", "x_size", "x_wconf")
    }


def read_hocr(data: bytes, picture: Image, scale: float, number: int, turns: int) -> RecognizedPage:
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise TesseractFailed("its answer could not be read") from error
    ink = np.asarray(picture) < 140
    lines: list[TextLine] = []
    strokes: list[float] = []
    for paragraph in root.iterfind(".//*[@class='ocr_par']"):
        own = []
        for element in paragraph:
            if (line := _line(element, ink, scale)) is not None:
                left, top, right, bottom = map(int, _properties(element)["bbox"])
                band = ink[top:bottom, left:right]
                strokes.append(band.sum() / max((band[:, 1:] & ~band[:, :-1]).sum(), 1) / scale)
                own.append(line)
        _even_out(own, 0.15)
        lines += own
    _even_out(lines, 0.12)
    weights = [stroke / line.size for stroke, line in zip(strokes, lines, strict=True)]
    usual = median(weights) if weights else 0
    for line, weight in zip(lines, weights, strict=True):
        line.bold = bool(weight > _BOLD_STROKE * usual)
    photos: list[Box] = []
    for element in root.iterfind(".//*[@class='ocr_photo']"):
        left, top, right, bottom = map(int, _properties(element)["bbox"])
        if (right - left) * (bottom - top) > _MIN_PHOTO_SHARE * ink.size and ink[top:bottom, left:right].mean() > 0.05:
            photos.append((left / scale, top / scale, right / scale, bottom / scale))
    rules = [_properties(element)["bbox"] for element in root.iterfind(".//*[@class='ocr_separator']")]
    boxes = [(left / scale, top / scale, right / scale, bottom / scale) for left, top, right, bottom in rules]
    return RecognizedPage(number, turns, lines, photos, boxes)


def _line(element: etree._Element, ink: Ink, scale: float) -> TextLine | None:
    properties = _properties(element)
    start, top, _, bottom = properties["bbox"]
    slope, rise = properties.get("baseline", (0, 0))
    words: list[Word] = []
    for each in element:
        if text := "".join("".join(map(str, each.itertext())).split()):
            word = _properties(each)
            left, high, right, low = map(int, word["bbox"])
            if not words and len(element) > 1 and len(text) < 3:
                text = _bullet(text, ink[high:low, left:right]) or text
            baseline = bottom + rise + slope * (left - start)
            words.append(Word(text, left / scale, right / scale, baseline / scale, int(word["x_wconf"][0])))
    # From the ascenders to the descenders is a little less than the size of the type.
    size = properties.get("x_size", [bottom - top])[0] / scale * 1.08
    return TextLine(sorted(words, key=lambda word: word.left), max(round(size * 2) / 2, 1)) if words else None


def _bullet(text: str, ink: Ink) -> str | None:
    """Tesseract knows no bullets, and reads them as the letters that they resemble."""
    if text in ("e", "©", "¢", "«", "®", "@", "°", "=", "*", "»", "m", "=#", '"') and ink.size:
        rows, columns = ink.any(axis=1).sum(), ink.any(axis=0).sum()
        if 0.7 * rows < columns < 1.4 * rows and ink.sum() > 0.7 * rows * columns:
            return "•"
    return "◦" if text in ("oO", "Oo", "°") and ink.shape[0] < 1.3 * ink.shape[1] < 50 else None


def _even_out(lines: list[TextLine], tolerance: float) -> None:
    """The measured size wavers from line to line, which would part paragraphs."""
    usual = median(line.size for line in lines for _ in line.words) if lines else 0
    for line in lines:
        if abs(line.size - usual) <= tolerance * usual:
            line.size = usual
