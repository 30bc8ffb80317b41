"""The glyphs that the text uses: that they exist, fit, and stand for the right characters."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from preflight.engines.common.language import detect_language
from preflight.engines.common.wording import counted
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Document, Run
from preflight.engines.pdf.rules.base import Fault, cite, condition, fix, has_text, rule
from preflight.engines.pdf.rules.common import PRIVATE_USE, is_artifact
from preflight.engines.pdf.rules.fonts import EMBED, each_font, used_fonts

if TYPE_CHECKING:
    from preflight.engines.pdf.fonts.font import Font

MAP_TEXT = fix(
    "Make each glyph stand for the character that it shows.",
    "retype the text with Edit PDF in another font, or give its tag the right Actual Text.",
    "use a Unicode font, with real characters in place of symbol-font ones, and export rather than print to PDF.",
)
_UNSPEAKABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd\ue000-\uf8ff\U000f0000-\U0010fffd]")
_MOJIBAKE = re.compile("[ÃÂ][\x80-\xbf]|â€")
_WORD = re.compile(r"[^\W\d_]{3,}")
_VOWELS = frozenset("aeiouyAEIOUY")
_LATIN = re.compile("[\x00-\u024f\u1e00-\u1eff]+")
_SYMBOL = re.compile(r"""[^\w.,\-–—/:()%$€£'’"“”•·*+=|…]""")
_SAMPLE_RUNS = 120
_MIN_GLYPHS = 9


def _glyph_fault(font: Font, codes: list[int], message: str, identifier: str, **cites: str) -> Fault:
    shown = font.shown
    first, *others = ([shown[code]] for code in codes)
    cited = condition(identifier) | cites
    return Fault(
        message, first, identifier, cited, occurrences=len(codes), name=font.name, identity=font.name, others=others
    )


@rule(
    "glyph-present",
    "Embedded font lacks a glyph that the text uses",
    "minor",
    cite("", "7.21.4.1", "8.4.5.5.1", "31-011 31-018"),
    EMBED,
    applies=used_fonts,
)
def glyph_present(document: Document) -> Iterator[Fault]:
    """A glyph that the program lacks, or that its cmaps do not reach, is drawn as a box or not at all."""

    def judge(font: Font) -> Iterator[Fault]:
        if font.file and (codes := [code for code in font.painted.first_use if font.holds_glyph(code) is False]):
            identifier = "31-018" if font.subtype == "TrueType" and not font.symbolic else "31-011"
            yield _glyph_fault(
                font, codes, f"The embedded font lacks {counted(len(codes), 'glyph')} in use.", identifier
            )
        if font.file and font.composite and (codes := [c for c in font.painted.first_use if font.cid(c) is None]):
            message = (
                "The font uses a predefined CMap, so its glyphs and their widths were not checked. "
                "Look at its text for boxes and gaps."
            )
            yield replace(_glyph_fault(font, codes, message, "unchecked", matterhorn="31-011"), review=True)

    return each_font(document, judge)


def wrong_widths(font: Font) -> dict[int, float]:
    """The program's width of each code that is declared to have another."""
    if not (font.file or font.subtype == "Type3") or not (font.composite or "/Widths" in font.node):
        return {}
    return {
        code: actual
        for code in font.painted.first_use
        if (actual := font.program_width(code)) is not None and abs(actual - font.painted.widths[code]) > 1
    }


@rule(
    "glyph-width",
    "Declared glyph width does not match the font",
    "info",
    cite("", "7.21.5", "8.4.5.6", "31-016"),
    EMBED,
    applies=used_fonts,
)
def glyph_width(document: Document) -> Iterator[Fault]:
    """The font dictionary and the font program agree on each width, to a thousandth of the font size."""

    def judge(font: Font) -> Iterator[Fault]:
        if wrong := wrong_widths(font):
            code, actual = next(iter(wrong.items()))
            declared = font.painted.widths[code]
            message = f"A glyph is declared {declared:g} wide, but is {actual:.0f} wide in the font program."
            yield _glyph_fault(font, list(wrong), message, "31-016")

    return each_font(document, judge)


@rule(
    "glyph-notdef",
    "Text uses the missing-glyph symbol",
    "minor",
    cite("", "7.21.8", "8.4.5.9", "31-030"),
    EMBED,
    applies=used_fonts,
)
def glyph_notdef(document: Document) -> Iterator[Fault]:
    """The .notdef glyph stands where the font had no glyph for a character."""

    def judge(font: Font) -> Iterator[Fault]:
        if codes := [code for code in font.shown if font.is_notdef(code)]:
            yield _glyph_fault(font, codes, "The text shows the font's .notdef glyph.", "31-030")

    return each_font(document, judge)


@rule(
    "unicode-map",
    "Glyph does not map to Unicode",
    "major",
    cite("", "7.21.7", "8.4.5.8", "10-001 17-003 31-027 31-028 31-029"),
    MAP_TEXT,
    applies=used_fonts,
)
def unicode_map(document: Document) -> Iterator[Fault]:
    """Speech, braille, search and copying all need the character that a glyph stands for."""

    def judge(font: Font) -> Iterator[Fault]:
        texts = font.unpainted.texts | font.painted.texts
        if codes := [code for code, text in texts.items() if text == "\ufffd" and font.text_of(code) is None]:
            piece = font.shown[codes[0]].mark.piece
            cited = "10-001" + (" 17-003" if piece and piece.element.role == "Formula" else "")
            cited += "" if font.to_unicode else " 31-027"
            message = f"The font gives no Unicode value for {counted(len(codes), 'glyph')} in use."
            yield _glyph_fault(font, codes, message, "10-001", matterhorn=cited)
        if font.composite and font.to_unicode and (codes := list(filter(font.to_unicode.overflows, texts))):
            message = (
                f"The Unicode value of {counted(len(codes), 'glyph')} in use is undefined: a range in the font's "
                "ToUnicode runs past its last byte. Most viewers continue the range, but some do not."
            )
            yield replace(_glyph_fault(font, codes, message, "range", matterhorn="10-001"), severity="minor")
        if codes := list(filter(font.is_known_by_convention, texts)):
            message = (
                f"The font has no Unicode value for {counted(len(codes), 'glyph')} in use, only a name that is not in "
                "the Adobe Glyph List. Most viewers guess from the name, but some do not."
            )
            yield replace(_glyph_fault(font, codes, message, "name", matterhorn="10-001"), severity="minor")
        everything = "".join(texts.values())
        for forbidden, identifier in (("\0", "31-028"), ("\ufeff", "31-029"), ("\ufffe", "31-029")):
            if forbidden in everything:
                codes = [code for code, text in texts.items() if forbidden in text]
                yield _glyph_fault(font, codes, f"The font maps a glyph to U+{ord(forbidden):04X}.", identifier)

    return each_font(document, judge)


def is_spoken(run: Run) -> bool:
    mark = run.mark
    return not (mark.artifact or mark.replaced or (mark.piece and mark.piece.element.replaced))


@rule(
    "private-use-text",
    "Private use character has no replacement text",
    "minor",
    cite(ua2="8.4.3"),
    MAP_TEXT,
    applies=has_text,
)
def private_use_text(document: Document) -> Iterator[Fault]:
    """Icons and symbol-font bullets often map to private use characters, which have no name to speak."""
    for page in document.pages:
        for run in page.runs:
            if not run.text.isascii() and PRIVATE_USE.search(run.text) and is_spoken(run):
                piece = run.mark.piece
                if piece and not is_artifact(piece.element):
                    yield Fault("The text has a private use character, and no ActualText or Alt.", [run])


def _garbling(text: str, *, is_code: bool) -> str | None:
    """Why the text of one font does not look like writing."""
    characters = "".join(text.split())
    unspeakable = _UNSPEAKABLE.findall(characters)
    # A font of bullets or icons repeats a few symbols, one at a time.
    if (
        len(set(unspeakable)) >= 5
        and len(unspeakable) > len(characters) * 0.1
        and len(characters) > 2 * text.count(" ")
    ):
        return f"{len(unspeakable) * 100 // len(characters)}% of its characters have no meaning in Unicode"
    if len(_MOJIBAKE.findall(text)) >= 3:
        return "it has sequences typical of text decoded in the wrong encoding"
    if len(characters) < 80 or len(_LATIN.sub("", characters)) > len(characters) * 0.1:
        return None
    if not is_code and len(set(characters)) >= 15 and len(_SYMBOL.findall(characters)) > len(characters) * 0.25:
        return "it is largely symbols"
    words = _WORD.findall(unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode())
    letters, distinct = "".join(words).lower(), set(words)
    if len(letters) < 60 or len(distinct) < 10:
        return None
    # In languages with Latin letters, these ten make up over half of any text, and nearly every word has a vowel.
    common = sum(map(letters.count, "etaoinsrlu")) / len(letters)
    voiceless = sum(map(_VOWELS.isdisjoint, distinct)) / len(distinct)
    if (common < 0.48 or voiceless > 0.25) and detect_language(text) is None:
        return "its letters do not form words"
    return None


def _widths_contradict(font: Font) -> bool:
    """In any Latin typeface, i is narrow and W is wide. Sound fonts correlate with the usual widths at 0.8 or more."""
    from statistics import correlation

    from preflight.engines.pdf.fonts.encodings import USUAL_WIDTHS

    glyphs = font.painted
    known = [code for code, text in glyphs.texts.items() if text in USUAL_WIDTHS and glyphs.widths[code]]
    usual, own = [USUAL_WIDTHS[glyphs.texts[code]] for code in known], [glyphs.widths[code] for code in known]
    if len(known) < _MIN_GLYPHS or len(set(own)) < 5 or max(usual) < 1.8 * min(usual):
        return False
    return correlation(usual, own) < 0.55


@rule(
    "garbled-text",
    "Text does not read as it looks",
    "critical",
    cite("1.1.1", "7.2", "", "08-001"),
    MAP_TEXT,
    applies=has_text,
    assisted=True,
)
def garbled_text(document: Document) -> Iterator[Fault]:
    """A wrong Unicode map, or poor text recognition, makes a screen reader speak nonsense for text that looks fine."""
    samples: dict[Font, list[Run]] = defaultdict(list)
    for page in document.pages:
        for run in page.runs:
            sample = samples[run.font]
            if len(sample) < _SAMPLE_RUNS and is_spoken(run):
                sample.append(run)

    def judge(font: Font) -> Iterator[Fault]:
        runs = samples.get(font)
        if not runs:
            return
        reason = _garbling(join_runs(runs)[:1200], is_code=font.fixed_pitch)
        if not reason and _widths_contradict(font):
            reason = "its glyphs are too wide or too narrow for the characters that they are said to be"
        if reason:
            first = [run for run in runs if run.text.strip()][:3]
            message = f"Text in this font may be garbled for a screen reader: {reason}."
            yield Fault(message, first, name=font.name, identity=font.name)

    return each_font(document, judge)
