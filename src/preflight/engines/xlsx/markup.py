"""The namespace of SpreadsheetML, and its references to cells."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

X = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CORNER = r"\$?([A-Za-z]{0,3})\$?(\d{0,7})"
_AREA = re.compile(f"{_CORNER}(?::{_CORNER})?")
_MOST_AREAS = 20


@lru_cache(LAST_COLUMN)
def column_number(letters: str) -> int:
    """From 1. It is 0 for what is no column."""
    number = 0
    for letter in letters.upper() if letters.isascii() and letters.isalpha() and len(letters) <= 3 else "":
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(ord("A") + (number - 1) % 26) if number > 0 else ""


class Area(NamedTuple):
    """From 1, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        first, last = f"{column_letters(self.left)}{self.top}", f"{column_letters(self.right)}{self.bottom}"
        return first if first == last else f"{first}:{last}"

    def meets(self, other: "Area") -> bool:
        top, left, bottom, right = other
        return self.top <= bottom and top <= self.bottom and self.left <= right and left <= self.right


def areas(references: str) -> list[Area]:
    """From a list such as "A1:B2 D4", in which whole rows and columns may stand."""
    found = []
    for match in filter(None, map(_AREA.fullmatch, references.split())):
        left, top, right, bottom = match.groups() if match[3] is not None else match.groups()[:2] * 2
        rows = sorted((int(top or 1), int(bottom or LAST_ROW)))
        columns = sorted((column_number(left) or 1, column_number(right) or LAST_COLUMN))
        found.append(Area(rows[0], columns[0], rows[1], columns[1]))
    return found


def joined(pieces: Iterable[Area]) -> list[Area]:
    """With neighbours of the same width, and then those of the same height, made one. In reading order."""
    stacked: list[Area] = []
    for area in sorted(pieces, key=lambda each: (each.left, each.right, each.top)):
        last = stacked[-1] if stacked else None
        if last and (last.left, last.right) == (area.left, area.right) and area.top <= last.bottom + 1:
            stacked[-1] = last._replace(bottom=max(last.bottom, area.bottom))
        else:
            stacked.append(area)
    found: list[Area] = []
    for area in sorted(stacked, key=lambda each: (each.top, each.bottom, each.left)):
        last = found[-1] if found else None
        if last and (last.top, last.bottom) == (area.top, area.bottom) and area.left <= last.right + 1:
            found[-1] = last._replace(right=max(last.right, area.right))
        else:
            found.append(area)
    return sorted(found)


def unlisted(found: list[Area]) -> list[str]:
    """What `listed` only counts, in lists of the same length."""
    return [listed(found[start : start + _MOST_AREAS]) for start in range(_MOST_AREAS, len(found), _MOST_AREAS)]


def listed(found: list[Area]) -> str:
    more = f" and {len(found) - _MOST_AREAS:,} more" if len(found) > _MOST_AREAS else ""
    return ", ".join(map(str, found[:_MOST_AREAS])) + more
