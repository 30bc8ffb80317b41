"""Tells a hyphen that only breaks a word at the end of a line from one that belongs to the text."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from functools import cached_property, lru_cache
from typing import Literal

from spellchecker import SpellChecker

from preflight.engines.common.language import primary_subtag

# The word is closed up, or keeps its hyphen, or the hyphen stands for a word's end, as in "pre- and post-war".
Mending = Literal["closed", "hyphenated", "suspended"]
BROKEN = re.compile(r"(?<=[^\W\d_])[-\u2010\u00ad]\s*$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD, _TAIL = re.compile(r"[^\W\d_]*$"), re.compile(r"[^\W\d_]*")
_ADDRESS = re.compile(r"[/@]|\w\.\w")
_CONJUNCTIONS = frozenset({"and", "or", "to", "und", "oder", "bzw", "och", "eller", "og", "en", "of", "et", "ou", "ja"})


@lru_cache(maxsize=2)
def _dictionary(language: str) -> Container[str]:
    return SpellChecker(language=language).word_frequency.dictionary if language in SpellChecker.languages() else ()


def _halves(before: str, after: str) -> tuple[str, str]:
    head, tail = _HEAD.search(BROKEN.sub("", before)[-40:]), _TAIL.match(after.lstrip())
    return head[0] if head else "", tail[0] if tail else ""


class Hyphens:
    """How the document spells a word elsewhere counts most, and then a dictionary."""

    def __init__(self, texts: Iterable[str], breaks: list[tuple[str, str]], language: str | None) -> None:
        """`breaks` has the text before and after each end of a line that has a hyphen."""
        self._breaks = [_halves(before.lower(), after.lower()) for before, after in breaks]
        self._language = primary_subtag(language or "en")
        self._used = Counter(word for text in (texts if breaks else ()) for word in _WORD.findall(text.lower()))
        self._used.subtract(half for pair in self._breaks for half in pair)

    def _is_word(self, word: str) -> bool:
        return self._used[word] > 0 or word in _dictionary(self._language)

    @cached_property
    def _breaks_words(self) -> bool:
        """Most word processors break none unless they are told to."""
        return any(self._is_word(a + b) and not (self._is_word(a) and self._is_word(b)) for a, b in self._breaks)

    def mending(self, before: str, after: str) -> Mending:
        if before.rstrip().endswith("\u00ad"):
            return "closed"
        head, tail = _halves(before, after)
        whole, compound = (head + tail).lower(), f"{head}-{tail}".lower()
        is_address = _ADDRESS.search(before.split()[-1] + "".join(after.split()[:1]))
        if tail in _CONJUNCTIONS and after.lstrip()[len(tail) :][:1] in ("", " ") and not self._is_word(whole):
            return "suspended"
        if not tail or is_address or (tail[0].isupper() and not (head.isupper() and tail.isupper())):
            return "hyphenated"
        if self._used[whole] > 0 or self._used[compound] > 0:
            return "closed" if self._used[whole] > self._used[compound] else "hyphenated"
        are_words = self._is_word(head.lower()) and self._is_word(tail.lower())
        if self._is_word(whole):
            return "closed" if self._breaks_words or not are_words else "hyphenated"
        return "closed" if self._breaks_words and not are_words else "hyphenated"
