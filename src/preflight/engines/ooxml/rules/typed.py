"""Recognizes list markers, columns and form blanks that are only typed."""

import re

_MARKER = (
    r"[ \t\xa0]*(?:(?P<bullet>[•◦▪▫■□●○‣⁃·➢➤►▶✓✔→◆❖・\uf020-\uf0ff])\s*|(?P<dash>[-–*+]|o(?=\t|  ))\s+"
    r"|[(（]?(?P<count>\d{1,3}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})(?:[.)]\s+|[．）、]\s*))(?=\S)"
)
ITEM = re.compile(_MARKER)
_ROMAN = {numeral: value for value, numeral in enumerate("i ii iii iv v vi vii viii ix x xi xii".split(), 1)}  # noqa: SIM905
_GAP = re.compile(r"[ \xa0]*\t[ \xa0\t]*|[ \xa0]{3,}")
BLANK = re.compile(r"_{5,}|(?:_ ){5,}|\.{8,}|…{3,}")


def marker_values(marker: re.Match[str]) -> set[tuple[str, int]]:
    count = marker["count"]
    if count is None:
        return {(marker["bullet"] or marker["dash"], 0)}
    if count.isdigit():
        return {("1", int(count))}
    letter, numeral = ("a", "i") if count.islower() else ("A", "I")
    values = {(numeral, _ROMAN[count.lower()])} if count.lower() in _ROMAN else set()
    return values | ({(letter, ord(count.lower()) - ord("a") + 1)} if len(count) == 1 else set())


def values_before(values: set[tuple[str, int]]) -> set[tuple[str, int]]:
    """What the marker of the item before would stand for."""
    return {(kind, max(0, value - 1)) for kind, value in values}


def typed_columns(line: str) -> int:
    marker = ITEM.match(line)
    cells = _GAP.split(line[marker.end() if marker else 0 :].strip())
    # Spaces after a full stop are a typist's habit, and a pair split by one tab is a term with its text.
    if len(cells) == 2 and "\t\t" not in line.strip() and "     " not in line.strip():
        return 1
    return 1 if any(len(cell) > 60 or BLANK.search(cell) for cell in cells) else len(cells)


def unmarked(line: str) -> str:
    """Without the marker of a typed list, which a real list takes out of the text."""
    marker = ITEM.match(line)
    return line[marker.end() :].lstrip() if marker else line
