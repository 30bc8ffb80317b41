"""Recovers the characters that glyphs stand for, from what the embedded program says of them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pikepdf import Dictionary

from preflight.engines.pdf.fonts.encodings import text_of_name
from preflight.engines.pdf.fonts.font import UNMAPPED, UNNAMED, Font
from preflight.engines.pdf.fonts.programs import Compact, TrueType
from preflight.repair.pdf.cmaps import unicode_cmap
from preflight.repair.pdf.fonts.bitmaps import bitmap_texts
from preflight.repair.pdf.fonts.dictionaries import fonts_in_use
from preflight.repair.pdf.fonts.files import DamagedFont, font_errors, open_truetype
from preflight.repair.pdf.job import PdfRepair

_FORBIDDEN = re.compile("[\0\ufeff\ufffe]")
_CONTROL = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f]")


def _substitutions(program: Any) -> Iterator[tuple[str, list[str]]]:
    """Each glyph that stands for others, as a ligature or a variant does."""
    lookups = program["GSUB"].table.LookupList if "GSUB" in program else None
    for table in (table for lookup in (lookups.Lookup if lookups else ()) for table in lookup.SubTable):
        table = getattr(table, "ExtSubTable", table)
        for first, ligatures in getattr(table, "ligatures", {}).items():
            yield from ((ligature.LigGlyph, [first, *ligature.Component]) for ligature in ligatures)
        yield from ((new, [old]) for old, new in getattr(table, "mapping", {}).items() if isinstance(new, str))


def _truetype_texts(data: bytes, wanted: set[int | str | None]) -> dict[int | str | None, str]:
    """By glyph index. A glyph with several characters takes the lowest, which is the plain one."""
    program = open_truetype(data)
    order = program.getGlyphOrder()
    texts: dict[str, str] = {}
    tables = program["cmap"].tables if "cmap" in program else []
    unicode = [table for table in tables if table.isUnicode() and not table.isSymbol()]
    for table in unicode or [table for table in tables if table.isSymbol()]:
        for point, name in sorted(table.cmap.items()):
            if point >= 32 and (unicode or point >= 0xF000):
                texts.setdefault(name, unicodedata.normalize("NFKC" if 0xFB00 <= point < 0xFB07 else "NFC", chr(point)))
    names = {glyph: order[glyph] for glyph in wanted if isinstance(glyph, int) and 0 < glyph < len(order)}
    if not texts.keys() >= set(names.values()):
        for name, parts in _substitutions(program):
            if all(part in texts for part in parts):
                texts.setdefault(name, "".join(texts[part] for part in parts))
    has_names = "post" in program and program["post"].formatType == 2
    found = {glyph: texts.get(name) or (has_names and text_of_name(name)) for glyph, name in names.items()}
    return {glyph: text for glyph, text in found.items() if text}


def _recovered(font: Font, codes: list[int]) -> dict[int, str]:
    glyphs = {code: font.program_glyph(code) for code in codes}
    known: dict[int | str | None, str] = {
        glyph: text for glyph in glyphs.values() if isinstance(glyph, str) and (text := text_of_name(glyph))
    }
    if isinstance(font.program, TrueType):
        with suppress(DamagedFont), font_errors():
            known = _truetype_texts(font.file.data_if_readable(), set(glyphs.values()))
    elif font.composite and not isinstance(font.program, Compact):
        return {}
    found = {code: known[glyph] for code, glyph in glyphs.items() if glyph in known}
    named = {code: text for code in codes if not font.composite and (text := text_of_name(font.glyph_name(code) or ""))}
    return {
        code: text for code, text in (found | named).items() if not (_FORBIDDEN.search(text) or _CONTROL.search(text))
    }


def _mapped(font: Font) -> dict[int, str]:
    """All that the present map says, since a form field may use codes that no page shows."""
    cmap = font.to_unicode
    if not cmap:
        return {}
    codes = {*cmap.singles, *(code for first, last, _ in cmap.ranges[:1000] for code in range(first, last + 1)[:256])}
    texts = {code: cmap.text(code) for code in codes if code < (0x10000 if font.composite else 0x100)}
    return {code: text for code, text in texts.items() if text and not _FORBIDDEN.search(text)}


def unicode_maps_for_tagging(job: PdfRepair) -> None:
    """The tagger goes by the words, so a font that gives none at all is worth reading the pages once more."""
    if not job.has_tags and any(
        isinstance(each, Dictionary) and each.get("/Subtype") in ("/Type0", "/Type3") and "/ToUnicode" not in each
        for each in job.pdf.objects
    ):
        unicode_maps(job)
        job.pages_changed()


def unicode_maps(job: PdfRepair) -> None:
    for font in fonts_in_use(job):
        if font.composite and not font.has_two_byte_codes:
            continue
        texts = font.unpainted.texts | font.painted.texts
        lost = [code for code, text in texts.items() if text == UNMAPPED or _FORBIDDEN.search(text)]
        overflows = font.composite and font.to_unicode and any(map(font.to_unicode.overflows, texts))
        doubtful = lost + [code for code, text in texts.items() if _CONTROL.search(text)]
        found = _recovered(font, doubtful) if doubtful else {}
        guesses = bitmap_texts(font) if doubtful and job.may_guess else {}
        guessed = {code: guesses[code] for code in doubtful if code in guesses and code not in found}
        found |= guessed
        # A joiner that was mapped to the byte order mark keeps its meaning as the word joiner.
        found |= {code: "\u2060" for code in lost if texts[code] == "\ufeff" and code not in found}
        if found or overflows or any(map(font.is_known_by_convention, texts)):
            kept = {code: text for code, text in texts.items() if code not in lost and text != UNNAMED}
            cmap = unicode_cmap(_mapped(font) | kept | found, 2 if font.composite else 1)
            job.native(font.node).ToUnicode = job.pdf.make_stream(cmap)
            if found:
                job.pages_changed()
            summary = "Mapped a font's glyphs to characters, so that screen readers can read its text."
            if guessed:
                summary = "Mapped the glyphs of a bitmap font to characters, by their codes in TeX and their shapes."
            job.journal.changed("pdf.unicode-map", "inferred" if guessed else "certain", summary, job.locate(font))
