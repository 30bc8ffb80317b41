"""The bullets and numbers that start the items of a list."""

import re
from typing import NamedTuple

_BULLETS = "•◦▪▫■□●○◆◇♦❖‣⁃∙·➢➤➔→►▶▸✓✔☐❑❏★\ue000-\uf8ff\ufffd\u3013"
_MARKER = re.compile(
    rf"(?P<bullet>[{_BULLETS}](?![{_BULLETS}])|[-–—*](?= |$)|o(?= [A-Z]|$))"
    r"|[(\[]?(?P<count>\d{1,3}|[A-Za-z]|[ivxl]{2,6}|[IVXL]{2,6})(?P<end>[.)\]])(?= |$|[A-Z][a-z])"
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


class Marker(NamedTuple):
    text: str
    # The ListNumbering values that it may stand for, with its position in each. "i." is the first or the ninth.
    positions: dict[str, int]

    def follows(self, previous: "Marker") -> bool:
        if not self.positions:
            return self.text == previous.text
        same_end = self.text[-1] == previous.text[-1]
        return same_end and any(previous.positions.get(kind) == at - 1 for kind, at in self.positions.items())


def marker_of(text: str) -> Marker | None:
    """The marker that the text starts with."""
    match = _MARKER.match(text)
    if not match:
        return None
    count, positions = match["count"], {}
    if count and count.isdecimal():
        positions["Decimal"] = int(count)
    elif count:
        case, letters = "Upper" if count.isupper() else "Lower", count.lower()
        if len(letters) == 1:
            positions[f"{case}Alpha"] = ord(letters) - 96
        if set(letters) <= _ROMAN.keys():
            values = [_ROMAN[letter] for letter in letters]
            positions[f"{case}Roman"] = sum(
                -v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)
            )
    return Marker(match[0], positions)
