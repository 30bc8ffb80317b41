"""Reads each amount, date and number a second way, and marks the words that may be wrong."""

import re
from collections import Counter

import cv2
import numpy as np

from preflight.repair.pdf.ocr.ink import Mask
from preflight.repair.pdf.ocr.networks import Grey, confidence, read_line
from preflight.repair.pdf.ocr.records import SURE_FIGURE, TextLine, Word
from preflight.repair.pdf.ocr.separators import settle_separators
from preflight.repair.pdf.ocr.strips import Strip
from preflight.repair.pdf.ocr.words import Measured

_SURE_WORD = 0.55
_SPECKS = ".,·'"
# What a listener needs of a figure: its digits, the marks between them, its currency and its sign.
_MEANING = re.compile(r"\d|(?<=\d)[.,:/-](?=\d)|[$€£%]|^[-(](?=[$€£]?\d)|(?<![^\W\d_])\.(?=\d)")
_NUMBER = re.compile(r"\d[\d.,]*\d")
_WELL_FORMED = re.compile(
    r"\d+(?:[.,]\d+)?|\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?|\d+(?:\.\d{1,2})+\.\d+|\d\d?(?:,\d\d?)+"
)
_MISREAD = re.compile(
    r"\d[.,]?[OoIlSB][.,]?\d|[$€£][OoIlSB]\d|\d[.,]\d?[Oo]{1,2}\b|^\.\d+[.,]\d|^[il]\d[\d,.]*$|^S\d{1,3}[,.]\d\d"
)
_AMOUNT = re.compile(r"[-(]*(?:[$€£]\d+|\d{1,3}(?=,\d{3})|\d+(?=\.\d\d))(?:,\d{3})*(?:\.\d\d)?\)?")
_TYPED_ONE = re.compile(r"(?<![^\W\d_])l(?=[.,]?\d)")  # A typewriter has one key for both.
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th),?")  # A quick reading drops some of their raised letters.
_AS_DIGITS = str.maketrans("OolI", "0011")
_MARKS = re.compile("[.,]")


def check(lines: list[Measured], picture: Grey, unread: Mask, *, again: bool) -> None:
    """`unread` marks even faint ink that is in no word.

    Without `again`, the lines are in a script that the built-in reader lacks, but for their plain figures.
    """
    for each in lines:
        _tidy_amount(each)
        for index, word in enumerate(each.line.words):
            if any(map(str.isdigit, word.text)) and (again or word.text.isascii()):
                _check_figure(each, index, picture)
            else:
                word.doubtful = word.confidence < _SURE_WORD and sum(map(str.isalpha, word.text)) > 2
    settle_separators([each.line for each in lines])
    for line in (each.line for each in lines):
        for word in line.words:
            word.doubtful |= bool(_meaning(word.text)) and _borders_on(unread, line, word)


def _tidy_amount(each: Measured) -> None:
    """An amount that stands alone has no space in it, and ends no sentence."""
    words = each.line.words
    if len(words) == 2 and words[0].text[-1] in ".," and _AMOUNT.fullmatch(text := words[0].text + words[1].text):
        # A typewriter's comma is as wide as a space.
        words[0].text, words[0].right = text, words.pop().right
        del each.strokes[1]
    own = [at for at, word in enumerate(words) if word.text.strip(_SPECKS)]
    if len(own) == 1 and _AMOUNT.fullmatch(text := words[own[0]].text.strip(_SPECKS)):
        each.line.words, each.strokes = [words[own[0]]], [each.strokes[own[0]]]
        each.line.words[0].text = text


def _borders_on(unread: Mask, line: TextLine, word: Word) -> bool:
    """The reader passes over digits that are smudged, and is sure of those that are left."""
    baseline, size = line.baseline_at(word.left), line.size
    band = unread[max(round(baseline - 0.65 * size), 0) : max(round(baseline), 0)]
    sides = (word.left - 0.8 * size, word.left), (word.right, word.right + 0.8 * size)
    heights = (band[:, max(round(left), 0) : max(round(right), 0)].sum(axis=0) for left, right in sides)
    return any((each > 0.3 * size).sum() > 0.25 * size for each in heights)


def _meaning(text: str) -> str:
    return "".join(_MEANING.findall(_TYPED_ONE.sub("1", text).replace("–", "-").replace("−", "-")))


def _is_well_formed(text: str) -> bool:
    numbers = _NUMBER.findall(text)
    return all(map(_WELL_FORMED.fullmatch, numbers)) and not (_MISREAD.search(text) or _TYPED_ONE.search(text))


def _check_figure(each: Measured, index: int, picture: Grey) -> None:
    word = each.line.words[index]
    first = word.text, word.confidence
    second = read_alone(each, index, picture)
    # Alone, one digit may pass for any sign. Its line has told the first reading more.
    if len(word.text) == 1 < len(each.line.words) and word.confidence > 0.99 and not _meaning(second[0]):
        return
    if _meaning(first[0]) == _meaning(second[0]) and _is_well_formed(word.text):
        word.text = second[0] if _ORDINAL.fullmatch(second[0]) and len(second[0]) > len(word.text) else word.text
        word.doubtful = max(first[1], second[1]) < SURE_FIGURE or min(first[1], second[1]) < _SURE_WORD
        return
    readings = [first, second, read_alone(each, index, picture, 1.75, 1.4, blur=True)]
    votes = Counter(_meaning(text) for text, _ in readings)
    votes[_meaning(f"${word.text[1:]}")] += 2 * word.text.startswith("S")
    text, confidence = max(
        (reading for reading in readings if len(_meaning(reading[0])) >= max(len(_meaning(word.text)) - 1, 1)),
        key=lambda reading: (_is_well_formed(reading[0]), votes[_meaning(reading[0])], reading is first, reading[1]),
        default=first,
    )
    # Only one of a comma and a full stop makes a number there, so a reading with the other casts no doubt.
    rivals = [
        other
        for other, _ in readings
        if _meaning(other) != _meaning(text)
        and (_is_well_formed(other) or _MARKS.sub("", _meaning(other)) != _MARKS.sub("", _meaning(text)))
    ]
    _take(word, text, confidence, rivals)


def _take(word: Word, text: str, confidence: float, rivals: list[str]) -> None:
    word.text, word.confidence, word.other = text, round(confidence, 3), next(filter(None, rivals), None)
    word.doubtful = bool(rivals) or confidence < _SURE_WORD or not _is_well_formed(text)


def read_alone(
    each: Measured, index: int, picture: Grey, height: float = 1.45, stretch: float = 1.1, *, blur: bool = False
) -> tuple[str, float]:
    """Without its neighbours, framed by its own size and drawn wider, so that the same slip is unlikely."""
    line = each.line
    word = line.words[index]
    left = max(word.left - 0.3 * line.size, (line.words[index - 1].right + word.left) / 2 if index else 0)
    after = line.words[index + 1 : index + 2]
    right = min([word.right + 0.3 * line.size, *((word.right + other.left) / 2 for other in after)])
    middle = line.baseline_at((left + right) / 2) - 0.32 * line.size
    strip = Strip(left, right, middle, 1.25 * line.size, line.slope)
    margin = max(round((height - 1.25) * line.size / 2), 1)
    cut = np.pad(strip.cut_from(picture), margin, constant_values=255)
    letters = read_line(cv2.GaussianBlur(cut, (0, 0), 0.03 * line.size) if blur else cut, stretch)
    text = "".join(letter.text for letter in letters)
    # Alone, these digits are as good as letters.
    return text.translate(_AS_DIGITS) if word.text.strip(".,)") in ("0", "1") else text, confidence(letters)
