"""Tells the commas of amounts from their full stops. In small print a pixel parts the two, so the column must tell."""

import re
from collections import Counter

from preflight.repair.pdf.ocr.records import SURE_FIGURE, TextLine, Word

_AMOUNT = re.compile(r"([-(]*[$€£]?-?)(\d{1,3}(?:[.,;]\d{3})*)(?:[.,:](\d\d))?(\)?)")
_MARK = re.compile("[.,:;]")
_TIME, _FRACTION = re.compile(r"\d\d?:\d\d"), re.compile(r"\.\d+")
_MIN_ALIKE, _MAJORITY, _UNIFORM = 4, 0.55, 0.75


def settle_separators(lines: list[TextLine]) -> None:
    """By the habit of the page. A column that keeps to another, as rates of three decimals do, is left alone."""
    words = [(word, line.size) for line in lines for word in line.words if not _TIME.fullmatch(word.text)]
    numbers = [(word, size) for word, size in words if _AMOUNT.fullmatch(word.text) or _FRACTION.fullmatch(word.text)]
    marks = {id(word): _thousands_mark(word.text) for word, _ in numbers}
    votes = Counter(mark for mark in marks.values() if mark in (".", ","))
    usual, count = votes.most_common(1)[0] if votes else ("", 0)
    for word, size in numbers:
        if own := marks[id(word)]:
            column = [marks[id(each)] for each, _ in numbers if _are_aligned(word, each, size)]
            is_odd = column.count(own) < _UNIFORM * len(column)
            if own == "-":
                word.doubtful |= is_odd
            elif count >= _MIN_ALIKE and count > _MAJORITY * votes.total() and (own == usual or is_odd):
                _settle(word, usual)


def _are_aligned(first: Word, second: Word, size: float) -> bool:
    return min(abs(first.left - second.left), abs(first.right - second.right)) < size / 2


def _thousands_mark(text: str) -> str:
    """The one that it has or implies, if any. A minus where it starts with a full stop, which may be one."""
    if _FRACTION.fullmatch(text):
        return "-"
    if not (marks := _MARK.findall(text)):
        return ""
    if len(_MARK.split(text)[-1].rstrip(")")) == 3:
        return str(marks[-1])
    return "." if marks[-1] == "," else ","


def _settle(word: Word, mark: str) -> None:
    found = _AMOUNT.fullmatch(word.text)
    assert found is not None
    start, whole, cents, end = found.groups()
    text = start + _MARK.sub(mark, whole) + (f"{'.' if mark == ',' else ','}{cents}" if cents else "") + end
    if text == word.text and word.other is None:
        return
    if word.other and _MARK.sub("", word.other) != _MARK.sub("", text):
        word.text = text  # Its digits are in doubt too.
    elif text in (word.text, word.other) or len(_MARK.findall(text)) > 1:
        word.text, word.other, word.doubtful = text, None, word.confidence < SURE_FIGURE
    else:
        # It is a good number as it was read, though not like its neighbours. A rate may stand among amounts.
        word.text, word.other, word.doubtful = text, word.text, True
