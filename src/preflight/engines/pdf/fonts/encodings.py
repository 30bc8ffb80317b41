"""The glyph names of the base encodings, and what glyph names mean."""

import ctypes
from functools import cache, lru_cache

import pypdfium2
from fontTools import agl
from fontTools.encodings.MacRoman import MacRoman
from fontTools.encodings.StandardEncoding import StandardEncoding
from pypdfium2 import raw

from preflight.engines.pdf.fonts.mathematical import text_of_tex_name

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
    return text or text_of_tex_name(name)


def is_in_glyph_list(name: str) -> bool:
    return name == NOTDEF or name in agl.LEGACY_AGL2UV


# In thousandths of the font size, as in Helvetica and the fonts that share its metrics.
_BY_WIDTH = {
    191: "'", 222: 'ijl', 260: '|', 278: ' !,./:;I[\\]ft', 333: '()-`r', 334: '{}', 355: '"', 389: '*', 469: '^',
    500: 'Jcksvxyz', 556: '#$0123456789?L_abdeghnopqu', 584: '+<=>~', 611: 'FTZ',
    667: '&ABEKPSVXY', 722: 'CDHNRUw', 778: 'GOQ', 833: 'Mm', 889: '%', 944: 'W', 1015: '@',
}  # fmt: skip
USUAL_WIDTHS = {character: width for width, characters in _BY_WIDTH.items() for character in characters}


@lru_cache(maxsize=4096)
def standard_width(font_name: str, text: str, fixed_pitch: bool) -> float:
    """The standard fonts may come without widths. PDFium knows theirs, and takes Helvetica's for any other font."""
    with pypdfium2.PdfDocument.new() as holder:
        font = raw.FPDFText_LoadStandardFont(holder.raw, font_name.encode(errors="replace"))
        if not font:
            return 600 if fixed_pitch else USUAL_WIDTHS.get(text, 556)
        raw.FPDFFont_GetGlyphWidth(font, ord(text[:1] or "n"), 1000.0, width := ctypes.c_float())
        raw.FPDFFont_Close(font)
    return width.value
