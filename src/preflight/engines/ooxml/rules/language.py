"""The declared language, and whether the text is written in it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeAlias

from preflight.engines.common.language import differing_language
from preflight.engines.ooxml.model import OfficeFile, P
from preflight.engines.ooxml.rules.base import Fault, Settings, Template, template

EAST_ASIAN = re.compile(r"[\u1100-\u11ff\u2e80-\ud7af\uf900-\ufaff]")
_SHORTEST_PASSAGE = 50
_SAMPLE = 6000

# A place's text in one declared language.
Passage: TypeAlias = tuple[P, str | None, str]


class Languages(Generic[P]):
    """`role` says where a place holds "code" or "contents", which are in no language."""

    def __init__(
        self,
        passages: list[Passage[P]],
        default: str | None,
        identity: Callable[[P], str],
        role: Callable[[P], str | None] = lambda _: None,
    ) -> None:
        self.passages, self._default, self._identity, self._role = passages, default, identity, role
        lengths: dict[str | None, int] = {}
        for _, language, text in passages:
            lengths[language] = lengths.get(language, 0) + len(text)
        self.lengths = Counter(lengths)

    def sample(self, declared: str | None) -> str:
        """Taken from all through the text in this language."""
        texts = [text for place, tag, text in self.passages if tag == declared and self._role(place) != "code"]
        return " ".join(text[:600] for text in texts[:: max(1, self.lengths[declared] // _SAMPLE)])

    @cached_property
    def mismatch(self) -> tuple[str, str] | None:
        """The language declared for most of the text and the one that it is written in, where they differ."""
        declared = self.lengths.most_common(1)[0][0] if self.lengths else None
        if declared is None:
            return None
        detected = differing_language(declared, self.sample(declared), min_letters=80)
        return (declared, detected) if detected else None

    def missing(self) -> Iterator[Fault[P]]:
        if self._default:
            return
        if not any(self.lengths):
            yield Fault("No language is set in the defaults, the styles or the text.", "document", certain=True)
        elif (share := self.lengths[None] / (self.lengths.total() or 1)) > 0.1:
            yield Fault(
                f"The document has no default language, and {share:.0%} of its text has none of its own.", "document"
            )

    def wrong(self) -> Iterator[Fault[P]]:
        if self.mismatch:
            declared, detected = self.mismatch
            message = f"Most of the text is set to {_code(declared)} but reads as {detected}."
            yield Fault(message, "document", subject=self.mismatch)

    def unmarked_passages(self) -> Iterator[Fault[P]]:
        for place, declared, text in self.passages:
            # East Asian scripts say as much in a third of the characters.
            if declared is None or len(text) < (_SHORTEST_PASSAGE if text.isascii() else _SHORTEST_PASSAGE // 3):
                continue
            if self._role(place) in ("code", "contents"):
                continue
            detected = differing_language(declared, text[:1000])
            if detected and (self.mismatch is None or detected != self.mismatch[1]):
                message = f"The passage is set to {_code(declared)} but reads as {detected}."
                yield Fault(message, self._identity(place), place, excerpt=text, subject=(declared, detected))


def language_rules(
    languages: Callable[[Any], Languages[Any]], applies: Callable[[Any], object]
) -> tuple[Template, Template, Template]:
    @template("language", "Document does not state its language", "major", "automated", "3.1.1", applies=applies)
    def language(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
        """Screen readers choose a voice by the text's language. The language in the file's properties does not
        count."""
        return languages(file).missing()

    @template(
        "language-mismatch", "Stated language does not match the text", "major", "assisted", "3.1.1", applies=applies
    )
    def language_mismatch(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
        """Compares the language set for most of the text with the one that a detector finds in it."""
        return languages(file).wrong()

    @template(
        "language-of-parts", "Passage in another language is not marked", "minor", "assisted", "3.1.2", applies=applies
    )
    def language_of_parts(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
        """Looks at each passage that is long enough to tell, by the language set for its script."""
        return languages(file).unmarked_passages()

    return language, language_mismatch, language_of_parts


def _code(language: str) -> str:
    """The tag is the document's own text, and messages quote none."""
    return language if re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,4}){0,2}", language) else "another language"
