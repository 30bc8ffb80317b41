"""Compares a declared language with the language that a text is written in."""

import re
from functools import cache

import pycld2

MIN_LETTERS = 40
_MAX_CHARACTERS = 50_000
_MIN_PERCENT = 85
# The detector refuses control characters, surrogates and noncharacters.
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]")
_ADDRESSES = re.compile(r"(?<!\S)(?=\S*(?:://|@|www\.))\S+")
_MODERN_CODE = {"iw": "he", "jw": "jv", "in": "id", "ji": "yi", "fil": "tl", "mo": "ro"}
# Languages so close that the detector cannot be trusted to tell them apart.
_NEIGHBOURS = (
    {"no", "nb", "nn", "da"},
    {"hr", "bs", "sr", "sh", "cnr"},
    {"id", "ms"},
    {"cs", "sk"},
    {"es", "gl"},
    {"pt", "gl"},
    {"en", "sco"},
    {"zh", "cmn", "yue"},
    {"xh", "zu"},
)


def primary_subtag(tag: str) -> str:
    code = re.split(r"[-_]", tag.strip().lower())[0]
    return _MODERN_CODE.get(code, code)


@cache
def _detectable() -> frozenset[str]:
    names = set(pycld2.DETECTED_LANGUAGES)
    return frozenset(primary_subtag(code) for name, code in pycld2.LANGUAGES if name in names).union(*_NEIGHBOURS)


def detect_language(text: str, *, min_letters: int = MIN_LETTERS) -> str | None:
    """The primary subtag of the text's language, or None where the text is too short or mixed to tell."""
    prose = _ADDRESSES.sub(" ", _UNREADABLE.sub(" ", text[:_MAX_CHARACTERS]))
    # An ideograph or syllable carries about as much as three letters.
    if sum(3 if c >= "\u2e80" else 1 for c in prose[: min_letters * 50] if c.isalpha()) < min_letters:
        return None
    reliable, _, ((_, code, percent, _), *_) = pycld2.detect(prose, isPlainText=True)
    if not reliable or percent < _MIN_PERCENT or code == "un" or code.startswith("xx"):
        return None
    return primary_subtag(code)


def differing_language(declared: str, text: str, *, min_letters: int = MIN_LETTERS) -> str | None:
    """The detected language, only where it is clearly not the declared one."""
    expected = primary_subtag(declared)
    if expected not in _detectable():
        return None
    detected = detect_language(text, min_letters=min_letters)
    if detected is None or detected == expected:
        return None
    return None if any({expected, detected} <= group for group in _NEIGHBOURS) else detected
