"""Settles worn letters by the words of the page's language. It chooses only among the letters that the reader saw."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from heapq import nlargest

from spellchecker import SpellChecker

from preflight.engines.common.language import primary_subtag
from preflight.repair.pdf.ocr.checking import read_alone
from preflight.repair.pdf.ocr.networks import Grey, Letter
from preflight.repair.pdf.ocr.records import Word
from preflight.repair.pdf.ocr.words import Measured

_SURE, _PLAIN = 0.995, 0.95
_WORN = 0.998  # the certainty of a page below which even its sure letters may be wrong
_BEAM = 300
_TRUST = 0.75  # The reader is surer than it should be, so its probabilities are raised to this power.
_HABIT = 0.5  # The same for the frequencies, which are those of speech: in a deed, a tract is no treat.
# How often a word occurs that is in no list, that may be a name, and that the page has elsewhere.
_UNKNOWN, _NAME, _ON_PAGE = 1e-11, 2e-9, 1e-4
_RARE = 2e-7
_LETTERS = re.compile(r"[^\W\d_]+")


@lru_cache(maxsize=2)
def _frequencies(language: str) -> tuple[dict[str, int], int]:
    words = SpellChecker(language=language).word_frequency
    return words.dictionary, words.total_words


def respell(lines: list[Measured], picture: Grey, language: str | None, certainty: float) -> None:
    """Never a figure. `certainty` is that of the whole page."""
    words = [(word, own) for each in lines for word, own in zip(each.line.words, each.letters, strict=False)]
    plain = [(word, own) for word, own in words if _is_word(word.text)]
    unsure = [(word, own) for word, own in plain if word.confidence < _SURE or certainty < _WORN]
    if not plain or (language := primary_subtag(language or "en")) not in SpellChecker.languages():
        return
    listed, total = _frequencies(language)
    found = [each for word, _ in plain for each in _LETTERS.findall(word.text.lower())]
    if sum(each in listed for each in found) < 0.5 * len(found):
        return
    sure = Counter(
        each for word, _ in plain if word.confidence >= _PLAIN for each in _LETTERS.findall(word.text.lower())
    )

    def frequency(text: str) -> float:
        share = _UNKNOWN if any(map(str.isdigit, text)) else 1.0
        for each in _LETTERS.findall(text):
            known = max(listed.get(each.lower(), 0) / total, _ON_PAGE * (sure[each.lower()] > 1))
            is_cased = each.islower() or each.isupper() or each.istitle()
            share *= max(known, _NAME if each[0].isupper() else _UNKNOWN) * (1 if is_cased else 0.01)
        return share

    for word, letters in unsure:
        _settle(word, letters, frequency)
    # A quick reading may drop a letter, and be sure of the rest.
    for each in lines if certainty >= _WORN else ():
        for index, word in enumerate(each.line.words):
            if word.text.isalpha() and len(word.text) > 3 and frequency(word.text) < _RARE:
                text, confidence = read_alone(each, index, picture)
                if text.isalpha() and len(text) >= len(word.text) and frequency(text) > 10 * frequency(word.text):
                    word.text, word.confidence = text, confidence


def _is_word(text: str) -> bool:
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    return letters > 3 * digits


def _settle(word: Word, letters: list[Letter], frequency: Callable[[str], float]) -> None:
    readings = [(1.0, "")]
    for index, letter in enumerate(letters):
        # A mark at the end of a word, such as a colon, may be taken for a letter.
        may_end = index == len(letters) - 1 and index > 2
        others = [(text, p) for text, p in letter.others if text.isalpha() or (may_end and text in ":;,.")]
        choices = [(letter.text, letter.probability), *(others if letter.text.isalnum() else ())]
        readings = nlargest(
            _BEAM, ((so_far * p**_TRUST, start + text) for so_far, start in readings for text, p in choices)
        )
    scores = [(probability * frequency(text) ** _HABIT, text) for probability, text in readings]
    best, text = max(scores)
    is_known = frequency(text) > _NAME
    if is_known or text == word.text:
        share = best / sum(score for score, _ in scores)
        word.text, word.confidence = text, round(share if is_known else min(share, word.confidence), 3)
