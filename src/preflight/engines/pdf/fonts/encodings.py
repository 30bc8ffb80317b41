"""The glyph names of the base encodings, and what glyph names mean."""

from functools import cache

from fontTools import agl
from fontTools.encodings.MacRoman import MacRoman
from fontTools.encodings.StandardEncoding import StandardEncoding

NOTDEF = ".notdef"
_NAMES_BEYOND_AGLFN = {0xA0: "space", 0xAD: "hyphen", 0xB2: "twosuperior", 0xB3: "threesuperior", 0xB9: "onesuperior"}


def _win_ansi_name(code: int) -> str:
    if code < 32:
        return NOTDEF
    character = bytes([code]).decode("cp1252", "replace")
    name: str = _NAMES_BEYOND_AGLFN.get(code) or agl.UV2AGL.get(ord(character), "bullet")
    return name


BASE_ENCODINGS: dict[str, list[str]] = {
    "WinAnsiEncoding": [_win_ansi_name(code) for code in range(256)],
    "MacRomanEncoding": [NOTDEF] * 32 + ["space" if name == "nbspace" else name for name in MacRoman[32:]],
    "StandardEncoding": list(StandardEncoding),
}
MAC_CODES = {name: code for code, name in reversed(list(enumerate(BASE_ENCODINGS["MacRomanEncoding"])))}


@cache
def text_of_name(name: str) -> str | None:
    text: str = agl.toUnicode(name)
    return text or None


def is_in_glyph_list(name: str) -> bool:
    return name == NOTDEF or name in agl.LEGACY_AGL2UV


# In thousandths of the font size, as in Helvetica and the fonts that share its metrics.
_BY_WIDTH = {
    191: "'", 222: 'ijl', 260: '|', 278: ' !,./:;I[\\]ft', 333: '()-`r', 334: '{}', 355: '"', 389: '*', 469: '^',
    500: 'Jcksvxyz', 556: '#$0123456789?L_abdeghnopqu', 584: '+<=>~', 611: 'FTZ',
    667: '&ABEKPSVXY', 722: 'CDHNRUw', 778: 'GOQ', 833: 'Mm', 889: '%', 944: 'W', 1015: '@',
}  # fmt: skip
USUAL_WIDTHS = {character: width for width, characters in _BY_WIDTH.items() for character in characters}


def estimated_width(text: str, fixed_pitch: bool) -> float:
    """For the standard fonts, which may come without widths. Good enough to place a box."""
    return 600 if fixed_pitch else USUAL_WIDTHS.get(text, 556)
