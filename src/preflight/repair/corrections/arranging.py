"""Arranges loose words in rows and columns, for a person who has said that they are a table."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from preflight.repair.corrections.upright import middle
from preflight.repair.corrections.words import Word, lines_of

_CURRENCIES = ("$", "€", "£")


@dataclass(frozen=True, slots=True)
class _Phrase:
    """Words on one line, with no wide gap between them."""

    words: list[Word]

    @property
    def left(self) -> float:
        return self.words[0].box[0]

    @property
    def right(self) -> float:
        return self.words[-1].box[2]


def _phrases(line: list[Word]) -> list[_Phrase]:
    found = [_Phrase(line[:1])]
    for before, word in pairwise(line):
        # A currency sign belongs to its amount, however far apart they stand.
        is_apart = word.box[0] - before.box[2] >= 0.9 * word.size and before.text not in _CURRENCIES
        if is_apart or before.text.endswith("...."):
            found.append(_Phrase([]))
        found[-1].words.append(word)
    return found


def arranged(words: list[Word]) -> list[list[list[Word]]]:
    """Rows of cells."""
    lines = lines_of(words)
    phrases = list(map(_phrases, lines))
    columns = _columns(phrases)
    gaps = [middle(below[0].box, 1) - middle(above[0].box, 1) for above, below in pairwise(lines)]
    phrases = [[part for each in line for part in _parted(each, columns)] for line in phrases]
    placed = [[(_column_of(each, columns), each) for each in line] for line in phrases]
    rows = list[list[list[Word]]]()
    for line, is_new in zip(placed, _starts(placed, gaps, len(columns)), strict=True):
        if is_new:
            rows.append([[] for _ in columns])
        for column, each in line:
            rows[-1][column] += each.words
    return rows


def _starts(lines: list[list[tuple[int, _Phrase]]], gaps: list[float], width: int) -> list[bool]:
    """Whether each line starts a row. A cell's text wraps closer than rows stand, or else the first column tells."""
    if not gaps:
        return [True]
    apart = [True, *(gap > 1.5 * min(gaps) for gap in gaps)]
    full = Counter(row for row, line in zip(accumulate(apart), lines, strict=True) if len(line) > 1)
    if sum(apart) > 2 and set(full.values()) == {1}:
        return apart
    usual = median([gap for line, gap in zip(lines[1:], gaps, strict=True) if len(line) > 1] or [0])
    starts = [True]
    for (before, line), gap in zip(pairwise(lines), gaps, strict=True):
        column, first = line[0][0], line[0][1].words[0]
        goes_on = first.text[:1].islower() and width > 1 and 1 in (len(line), len(before))
        is_rest = len(line) == 1 or not any(word.text[:1].isdigit() for _, each in line for word in each.words)
        wraps = is_rest if column else goes_on or (len(line) == 1 and gap < 0.85 * usual)
        starts.append(not (wraps and gap < 1.6 * first.size))
    return starts


def _columns(lines: list[list[_Phrase]]) -> list[tuple[float, float]]:
    """The fullest lines go first, since a cell of another line may span two columns."""
    columns: list[tuple[float, float]] = []
    most = max(map(len, lines))
    for line in sorted(lines, key=len, reverse=True):
        for each in line if len(line) > 1 or most == 1 else ():
            met = [at for at, (left, right) in enumerate(columns) if left < each.right and each.left < right]
            if not met:
                columns.append((each.left, each.right))
            elif len(met) == 1 and len(line) == most:
                columns[met[0]] = min(columns[met[0]][0], each.left), max(columns[met[0]][1], each.right)
    return sorted(columns)


def _parted(phrase: _Phrase, columns: list[tuple[float, float]]) -> list[_Phrase]:
    """Cut where it goes from one column to the next by more than a space."""
    found = [_Phrase(phrase.words[:1])]
    for before, word in pairwise(phrase.words):
        sides = {_column_of(_Phrase([each]), columns) for each in (before, word)}
        if len(sides) == 2 and word.box[0] - before.box[2] > 0.45 * word.size and before.text not in _CURRENCIES:
            found.append(_Phrase([]))
        found[-1].words.append(word)
    return found


def _column_of(phrase: _Phrase, columns: list[tuple[float, float]]) -> int:
    shared = [min(right, phrase.right) - max(left, phrase.left) for left, right in columns]
    return shared.index(max(shared))
