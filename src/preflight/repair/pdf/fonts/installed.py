"""Finds the installed font that a PDF names, or an open one with the same widths."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont

from preflight.repair.pdf.fonts.files import DamagedFont, font_errors

# The sandbox can read the first two. The others are macOS's.
FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "/System/Library/Fonts/Supplemental")
_SANS, _SERIF, _MONO = ("liberationsans", "arimo"), ("liberationserif", "tinos"), ("liberationmono", "cousine")
_SAME_WIDTHS = {
    **dict.fromkeys(("arial", "helvetica", "helv"), _SANS),
    **dict.fromkeys(("timesnewroman", "times"), _SERIF),
    **dict.fromkeys(("couriernew", "courier"), _MONO),
    **dict.fromkeys(("arialnarrow", "helveticanarrow"), ("liberationsansnarrow",)),
    **dict.fromkeys(("verdana", "zapfdingbats"), ("dejavusans",)),
    "calibri": ("carlito",),
    "cambria": ("caladea",),
    "georgia": ("gelasio",),
}
_STYLE = re.compile(r"(?:ps|mt|bold|italic|oblique|regular|(?<!timesnew)roman)+$")
# The bits of fsType, the part of a font's licence that software can read.
_LEVELS, _RESTRICTED, _NO_SUBSETS, _BITMAPS_ONLY = 0xF, 0x2, 0x100, 0x200


@dataclass(frozen=True, slots=True)
class Typeface:
    family: str
    bold: bool
    italic: bool


@dataclass(frozen=True, slots=True)
class Installed:
    path: Path
    name: str
    typeface: Typeface
    may_embed: bool
    may_subset: bool


def typeface_of(name: str) -> Typeface:
    """ "TimesNewRomanPS-BoldMT" and "Times New Roman,Bold" are the same."""
    letters = re.sub(r"[^a-z0-9]", "", name.lower())
    family = _STYLE.sub("", letters)
    style = letters[len(family) :]
    return Typeface(family, "bold" in style, "italic" in style or "oblique" in style)


@cache
def _files() -> list[Path]:
    found: list[Path] = []
    for folder in FOLDERS:
        with suppress(OSError):
            found += sorted(Path(folder).rglob("*.[tT][tT][fF]"))
    return found


@cache
def _describe(path: Path) -> Installed | None:
    with suppress(DamagedFont), font_errors(), TTFont(path, lazy=True) as program:
        name, rights = program["name"].getDebugName(6), program["OS/2"].fsType if "OS/2" in program else 0
        if "glyf" in program and "fvar" not in program:
            allowed = rights & _LEVELS != _RESTRICTED and not rights & _BITMAPS_ONLY
            return Installed(path, name, typeface_of(name), allowed, not rights & _NO_SUBSETS)
    return None


def candidates(name: str, *, any_will_do: bool = False) -> Iterator[Installed]:
    """The font itself first."""
    wanted = typeface_of(name)
    for family in (wanted.family, *_SAME_WIDTHS.get(wanted.family, ()), *(_SANS if any_will_do else ())):
        # Opening every font of a system would take seconds, and a file's name starts as its family's does.
        for path in _files():
            found = _describe(path) if family and path.name.lower().startswith(family[:3]) else None
            if found and found.typeface == Typeface(family, wanted.bold, wanted.italic):
                yield found
