"""What an answer to a doubt means."""

import re
from dataclasses import dataclass

from preflight.repair.contract import DECORATIVE, NO, YES, Note

# A person who writes one of these seldom means that the page says so.
_UNCLEAR = frozenset({"y", "n", "ok", "okay", "correct", "incorrect", "right", "wrong", "true", "false", DECORATIVE})
_QUOTED = re.compile(r'["“„](.+)["”“]')
_VERDICTS = {YES: True, NO: False}


class UnfitAnswer(Exception):
    """Its message says what to answer instead."""

    def note(self, question_id: str, page: int | None) -> Note:
        about = f", about page {page}," if page else ""
        return Note("answer_not_used", f"The answer to {question_id}{about} was not used. {self}")


@dataclass(frozen=True, slots=True)
class Verdict:
    is_right: bool
    text: str | None = None  # which makes it right


def _word(answer: str) -> str:
    return answer.casefold().rstrip(".!")


def verdict_of(answer: str, *, takes_text: bool) -> Verdict:
    word = _word(answer)
    if word in _VERDICTS:
        return Verdict(_VERDICTS[word])
    if not takes_text:
        raise UnfitAnswer("Answer yes or no. This doubt is not about words, so other text cannot correct it.")
    if word in _UNCLEAR:
        raise UnfitAnswer(f'Answer yes or no, or give the right text. If the page says “{answer}”, write "{answer}".')
    quoted = _QUOTED.fullmatch(answer)
    return Verdict(True, quoted[1] if quoted and _word(quoted[1]) in (*_VERDICTS, *_UNCLEAR) else answer)
