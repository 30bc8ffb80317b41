"""The characters of TeX's bitmap fonts, whose glyphs are named only for their codes, as in "a28".

A code means what it does in TeX's text encodings, OT1 and T1, where the glyph has that character's proportions.
"""

import re
import unicodedata
from string import ascii_uppercase, digits
from typing import NamedTuple

from preflight.engines.pdf.fonts.font import Font

_METRICS = re.compile(rb"\s*((?:-?\d*\.?\d+\s+){6})d1")
Span = tuple[float, float]
# Where the bottom and the top of each character lie, in ems above the baseline.
_BASE, _BELOW, _ANY = (-0.05, 0.05), (-0.3, -0.09), (-0.3, 0.05)
_SHORT, _TALL = (0.38, 0.56), (0.57, 0.85)
_SHAPES: dict[str, tuple[Span, Span]] = {
    character: shape
    for characters, shape in (
        ("acemnorsuvwxz:", (_BASE, _SHORT)),
        ("bdhiklt!?&%" + ascii_uppercase + digits, ((-0.07, 0.05), _TALL)),
        ("gpqy;", (_BELOW, _SHORT)),
        ("fjJQ()[]/$@#", (_ANY, _TALL)),
        (".", (_BASE, (0.05, 0.2))),
        (",", (_BELOW, (0.05, 0.2))),
        ("-–—", ((0.12, 0.32), (0.2, 0.38))),
        ("‘’“”*", ((0.25, 0.55), _TALL)),
        ("=", ((0.08, 0.22), (0.3, 0.48))),
        ("+", ((-0.15, 0.1), (0.5, 0.68))),
    )
    for character in characters
}
_MARKS = {39: "’", 96: "‘", 34: "”", 92: "“", 123: "–", 124: "—", 16: "“", 17: "”", 21: "–", 22: "—"}
_LIGATURES = {first + index: text for first in (11, 27) for index, text in enumerate(("ff", "fi", "fl", "ffi", "ffl"))}
_LIGATURE_WIDTHS = {2: (0.48, 0.72), 3: (0.72, 0.98)}
_BETA = 12  # the code of fi, and of a letter with the proportions of an italic one
_AGREEMENT = 0.9


class _Glyph(NamedTuple):
    width: float
    bottom: float
    top: float

    def fits(self, bottom: Span, top: Span) -> bool:
        return bottom[0] <= self.bottom <= bottom[1] and top[0] <= self.top <= top[1]


def _glyphs(font: Font) -> dict[int, _Glyph]:
    matrix, found = font.node.numbers("/FontMatrix"), {}
    for code, name in font.differences.items() if font.subtype == "Type3" and len(matrix) == 6 else ():
        procedure = font.node.node("/CharProcs").node(f"/{name}")
        if name == f"a{code}" and (metrics := _METRICS.match(procedure.data_if_readable())):
            width, _, _, bottom, _, top = map(float, metrics[1].split())
            found[code] = _Glyph(width * matrix[0], bottom * matrix[3], top * matrix[3])
    return found


def _is_ligature(glyph: _Glyph, code: int, glyphs: dict[int, _Glyph]) -> bool:
    """It is about as wide as its letters. Greek letters have these codes in the fonts for mathematics."""
    letters = _LIGATURES[code]
    if ord("f") not in glyphs:
        least, most = _LIGATURE_WIDTHS[len(letters)]
        return glyph.fits(_BASE if code == _BETA else _ANY, _TALL) and least <= glyph.width <= most
    apart = sum(glyphs.get(ord(letter), glyphs[ord("f")]).width for letter in letters)
    return glyph.fits(_ANY, _TALL) and 0.82 * apart <= glyph.width <= 1.08 * apart


def _is_accented(glyph: _Glyph, character: str, glyphs: dict[int, _Glyph]) -> bool:
    """It is just as wide as its base letter, and reaches beyond it. Cyrillic fonts have other letters here."""
    base = glyphs.get(ord(unicodedata.normalize("NFD", character)[0]))
    if base is None or abs(base.width - glyph.width) > 0.002:
        return False
    return glyph.bottom < base.bottom - 0.1 if character in "çÇ" else glyph.top > base.top + 0.1


def bitmap_texts(font: Font) -> dict[int, str]:
    glyphs, texts = _glyphs(font), {}
    for code, glyph in glyphs.items():
        character = _MARKS.get(code, chr(code))
        if character in _SHAPES and glyph.fits(*_SHAPES[character]):
            texts[code] = character
        elif code in _LIGATURES and _is_ligature(glyph, code, glyphs):
            texts[code] = _LIGATURES[code]
        elif code >= 0xC0 and _is_accented(glyph, character, glyphs):
            texts[code] = character
    plain = [code for code in glyphs if code < 128 and chr(code).isalnum()]
    return texts if plain and sum(code in texts for code in plain) >= _AGREEMENT * len(plain) else {}
