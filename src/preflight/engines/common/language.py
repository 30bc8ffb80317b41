"""Compares a declared language with the language that a text is written in."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any

from preflight.engines.common.language_names import NAMES

MIN_LETTERS = 40
_MAX_CHARACTERS = 50_000
# A long text is judged by pieces from all through it, so that one in two languages is given neither.
_PIECE_CHARACTERS, _MAX_PIECES, _MIN_SHARE = 200, 12, 0.85
# The model holds all its languages equally likely. Names and jargon often read as a rare one, so those must be surer.
WIDESPREAD = frozenset(
    "ar bg cs da de el en es fa fi fr he hi hr hu id it ja ko nl no pl pt ro ru sk sv th tr uk vi zh".split()  # noqa: SIM905
)
_LIKELY, _NEARLY_SURE, _SURE = 0.7, 0.99, 0.9995
# The model divides its probability between these and their nearest neighbours.
_TWINS, _LIKELY_TWIN = frozenset({"bs", "hr", "id", "ms"}), 0.45
# Garbled text and abbreviations read as one of these, but lack its accents.
_ACCENTED = frozenset({"az", "cs", "hu", "lt", "lv", "mt", "pl", "ro", "sk", "tr", "vi"})
_PUNCTUATION = ".,;:!?\"'()“”„«»"
_ACCENT = re.compile(r"[\u00c0-\u036f\u1e00-\u1eff]")
_UNREADABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]")
# Addresses, markup, and the names and numbers of programs.
_CODE = re.compile(r"://|@|[_=<>\\]|[a-z]\.[a-z]{2}|\d[A-Za-z]+\d")
# A text with one of these in about every two lines is in its declared language, and needs no model.
_COMMON_WORDS = {
    "en": (" the ", " and "),
    "de": (" und ", " der "),
    "fr": (" les ", " des ", " est "),
    "es": (" los ", " las "),
    "it": (" della ", " che "),
    "nl": (" het ", " een "),
}
_CHARACTERS_PER_COMMON_WORD = 200
_LATIN = re.compile(r"[A-Za-z]+")
_OTHER_SCRIPTS = re.compile(r"[\u0370-\u1dff]+")
_EAST_ASIAN = re.compile(r"[\u3040-\ud7ff]+")
# The model lacks these languages and would name another, but each has a script or some frequent letters of its own.
_OWN_LETTERS = {
    "as": re.compile(r"[\u09f0\u09f1]"),
    "bo": re.compile(r"[\u0f40-\u0fbc]"),
    "dv": re.compile(r"[\u0780-\u07b1]"),
    "or": re.compile(r"[\u0b05-\u0b4d]"),
    "ug": re.compile(r"[\u06ad\u06c7\u06c8\u06cb]"),
}
_CHARACTERS_PER_OWN_LETTER = 40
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
    {"nl", "af"},
    {"xh", "zu"},
    {"bo", "dz"},
)
# A short text in Assamese or Uyghur may have none of its own letters.
DETECTABLE = frozenset(NAMES).union(*_NEIGHBOURS) - {"as", "ug"}


@lru_cache(256)
def primary_subtag(tag: str) -> str:
    code = re.split(r"[-_]", tag.strip().lower())[0]
    return _MODERN_CODE.get(code, code)


def detect_language(text: str, *, min_letters: int = MIN_LETTERS) -> str | None:
    """The primary subtag of the text's language, or None where the text is too short or mixed to tell."""
    prose = _prose(text, min_letters)
    if not prose:
        return None
    count = max(1, min(_MAX_PIECES, len(prose) // _PIECE_CHARACTERS))
    step = max(1, len(prose) // count)
    pieces = (prose[start : start + min(step, 2 * _PIECE_CHARACTERS)] for start in range(0, count * step, step))
    votes = Counter(filter(None, map(_language_of_piece, pieces)))
    if votes.total() * 2 < count:
        return None
    language = votes.most_common(1)[0][0]
    agreeing = sum(number for other, number in votes.items() if are_close(language, other))
    return language if agreeing >= _MIN_SHARE * votes.total() else None


def _prose(text: str, min_letters: int) -> str:
    """The text's words, or nothing where they are too few."""
    words = _UNREADABLE.sub(" ", text[:_MAX_CHARACTERS]).split()
    prose = " ".join(word for word in words if word.isalpha() or _is_prose(word))
    letters = 0
    for character in filter(str.isalpha, prose):
        # An ideograph or syllable carries about as much as three letters.
        letters += 3 if character >= "\u2e80" else 1
        if letters >= min_letters:
            return prose
    return ""


def _is_prose(word: str) -> bool:
    """Numbers, signs and code are in no language."""
    return any(map(str.isalpha, word)) and not (word.isascii() and _CODE.search(word))


def _language_of_piece(piece: str) -> str | None:
    if not piece.isascii() and _is_in_another_script(piece):
        # With a few names in Latin letters left in, the model takes Chinese or Georgian for Hindi.
        piece = _LATIN.sub(" ", piece)
        for code, letters in _OWN_LETTERS.items():
            if len(letters.findall(piece)) * _CHARACTERS_PER_OWN_LETTER > len(piece):
                return code
    words = _distinct_words(piece)
    language, probability = _guess(words)
    if language is None or (language in _ACCENTED and not _ACCENT.search(piece)):
        return None
    if probability > 0.5 and any(word in f" {piece.lower()} " for word in _COMMON_WORDS.get(language, ())):
        return language
    least, enough = (_LIKELY, _NEARLY_SURE) if language in WIDESPREAD else (_NEARLY_SURE, _SURE)
    if probability >= enough:
        return language
    steady = _LIKELY
    if language in _TWINS:
        least = steady = _LIKELY_TWIN
    if probability < least:
        return None
    # A guess that rests on one or two words does not last when the start or the end is left out.
    third = len(words) // 3
    guesses = map(_guess, (words[third:], words[:-third] if third else words))
    return (
        language if all(each and are_close(each, language) and chance >= steady for each, chance in guesses) else None
    )


def _distinct_words(text: str) -> list[str]:
    """Repeated words, as in a table of contents, mislead the model, whatever their case."""
    return list(dict.fromkeys(word.strip(_PUNCTUATION) for word in text.lower().split()))


def _is_in_another_script(piece: str) -> bool:
    latin, other, east_asian = (sum(map(len, each.findall(piece))) for each in (_LATIN, _OTHER_SCRIPTS, _EAST_ASIAN))
    return other + 3 * east_asian > latin


def _guess(words: list[str]) -> tuple[str | None, float]:
    result = _detector().FindLanguage(" ".join(words))
    # Its guesses at romanized Russian, Hindi and the like are mostly lists of names.
    unknown = result.language == "und" or result.language.endswith("-Latn")
    return None if unknown else primary_subtag(result.language), result.probability


@cache
def _detector() -> Any:
    import gcld3

    return gcld3.NNetLanguageIdentifier(min_num_bytes=10, max_num_bytes=1000)


def are_close(one: str, other: str) -> bool:
    return one == other or any(one in group and other in group for group in _NEIGHBOURS)


def _has_common_words(language: str, text: str) -> bool:
    return sum(map(text.count, _COMMON_WORDS.get(language, ()))) * _CHARACTERS_PER_COMMON_WORD >= len(text)


def doubtful_words(expected: str, text: str, min_letters: int) -> list[str]:
    """The words of a short text that does not read as the expected language. For any other text, no words."""
    if expected not in DETECTABLE or _has_common_words(expected, text):
        return []
    prose = _prose(text, min_letters)
    if not 0 < len(prose) < _PIECE_CHARACTERS:
        return []
    words = _distinct_words(prose)
    guess, _ = _guess(words)
    return [] if guess and are_close(expected, guess) else words


def differing_language(declared: str, text: str, *, min_letters: int = MIN_LETTERS) -> str | None:
    """The detected language, only where it is clearly not the declared one."""
    expected = primary_subtag(declared)
    if expected not in DETECTABLE or _has_common_words(expected, text):
        return None
    detected = detect_language(text, min_letters=min_letters)
    return None if detected is None or are_close(expected, detected) else detected
