"""Keeps account of one fixer's run: what it changed, what it asks, and what it left."""

import hashlib
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path

from preflight.engines.contract import Location
from preflight.platform.content import Content, sha256_of
from preflight.platform.failures import ScanFailure, rejected
from preflight.repair.contract import (
    FIX_FAILED,
    NO,
    YES,
    Basis,
    Change,
    FixRequest,
    FixResult,
    Guess,
    Note,
    Question,
    QuestionKind,
    Subject,
)

# Only some profiles or releases make these guesses, so a yes that was given without one of them does not cover it.
_GUESSED_BY_PROFILE = frozenset(
    {"pdf.table-headers", "pdf.unnumbered-heading", "pdf.language-match", "docx.heading-first-level"}
    | {"pdf.tags-useless"}
)
# A confirmation lists this many places of one sort of guess, and counts the others.
_MOST_PLACES = 200


def picture_id(*content: bytes) -> str:
    """The id of the question about a picture. It depends on the picture alone, so it is the same in every file."""
    return _question_id(b"picture", *content)


def _question_id(*parts: bytes) -> str:
    # The prefix keeps a spreadsheet from reading it as a number.
    return "q_" + hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]


@lru_cache(maxsize=8)
def _confirm_ids(key: str, subject: str) -> dict[frozenset[str], str]:
    """The id of the confirmation, for each choice of the guesses that depend on the profile."""
    rules = sorted(_GUESSED_BY_PROFILE)
    choices = (each for size in range(len(rules) + 1) for each in combinations(rules, size))
    return {
        frozenset(each): _question_id(key.encode(), b"confirm", " ".join((subject, *each)).encode()) for each in choices
    }


def _word(answer: str | None) -> str:
    return (answer or "").casefold().rstrip(".!")


def signed() -> ScanFailure:
    return rejected(
        "signed_document",
        "The file is signed, and any change would break its signature. Fix the unsigned original and sign it again, "
        "or pass --break-signatures.",
    )


def changes_forbidden(remedy: str) -> ScanFailure:
    return rejected("changes_forbidden", f"The file's permissions forbid changes. {remedy}")


class Journal:
    def __init__(self, source: Content, request: FixRequest) -> None:
        self.request = request
        # What the ids of this file's questions rest on. A fixed copy may put its source's in its place.
        self.source_key = self._own_key = request.source_sha256 or sha256_of(source)
        self.has_recognized_text = False
        self._changes: dict[tuple[str, Basis, str, str | None, str | None], Change] = {}
        self._questions: dict[str, Question] = {}
        self._recalled: dict[str, Question] = {}
        self._notes: dict[Note, None] = {}
        self._applied: dict[str, None] = {}
        self._answered: dict[str, None] = {}
        self._running = ""
        self._guesses: dict[str, list[Guess]] = {}
        self.undrawn: dict[str, Subject] = {}

    def run(self, name: str, fix: Callable[[], object]) -> None:
        """Runs one fix, unless it is left out. It is named for the rule that it answers."""
        if name not in self.request.left_out:
            self._running = name
            try:
                fix()
            except (ScanFailure, MemoryError):
                raise
            except Exception as error:  # One fix must not cost the others. The caller reports it, and leaves it out.
                place = traceback.extract_tb(error.__traceback__)[-1]
                cause = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
                raise ScanFailure("engine_failed", FIX_FAILED, f"{name}: {cause}") from error

    @property
    def changes(self) -> list[Change]:
        return list(self._changes.values())

    @property
    def questions(self) -> list[Question]:
        return list(self._questions.values())

    def changed(
        self,
        rule_id: str,
        basis: Basis,
        summary: str,
        location: Location | None = None,
        count: int = 1,
        *,
        before: str | None = None,
        after: str | None = None,
    ) -> None:
        """Changes with the same rule, basis and summary are counted together."""
        # A fix that forgets this is left out and reported, like any other with a bug.
        assert basis != "inferred" or not self.guesses_refused, "A person has turned the guesses down."
        self._applied[self._running or rule_id] = None
        key = (rule_id, basis, summary, before, after)
        first = self._changes.get(key) or Change(rule_id, basis, summary, location or Location(), 0, before, after)
        self._changes[key] = replace(first, count=first.count + count)
        if basis == "inferred":
            self.guessed(rule_id, Guess(summary, location or Location(), count))

    def guessed(self, sort: str, guess: Guess) -> None:
        """Lists it in the confirmation, beside the others of its sort."""
        self._guesses.setdefault(sort, []).append(guess)

    def _listed_guesses(self) -> list[Guess]:
        listed = []
        for guesses in self._guesses.values():
            counts: Counter[tuple[str, Location]] = Counter()
            for each in guesses:
                counts[each.summary, each.location] += each.count
            listed += [Guess(*key, count) for key, count in list(counts.items())[:_MOST_PLACES]]
            if rest := list(counts.values())[_MOST_PLACES:]:
                listed.append(Guess("Made more guesses of that sort.", count=sum(rest)))
        return listed

    def note(self, code: str, message: str) -> None:
        self._notes[Note(code, message)] = None

    def question_id(self, kind: QuestionKind, subject: str = "") -> str:
        """`subject` tells this file's questions apart, and must not depend on the options or on other answers."""
        return _question_id(self.source_key.encode(), kind.encode(), subject.encode(errors="replace"))

    def own_question_id(self, kind: QuestionKind, subject: str) -> str:
        """For what a fixed copy's source was not asked, so that no answer about the source covers it."""
        return _question_id(self._own_key.encode(), kind.encode(), subject.encode(errors="replace"))

    def answer(self, question_id: str) -> str | None:
        answer = self.request.answers.get(question_id)
        if answer is not None:
            self._answered[question_id] = None
        return answer

    def wants(self, rule_id: str) -> bool:
        """Whether a question about this rule is asked. Where it is not, no picture need be made for it."""
        return rule_id in self.request.rule_ids

    def has_asked(self, question_id: str) -> bool:
        return question_id in self._questions

    def wants_picture(self, question_id: str) -> bool:
        return self.request.options.pictures and question_id not in self.request.pictured

    def lacks(self, question_id: str, *, answered: bool) -> bool:
        """Whether the question is still to be put into words. One with an answer is only on request."""
        if answered:
            return question_id in self.request.recall and question_id not in self._recalled
        return not self.has_asked(question_id)

    def ask(self, question: Question, *, answered: bool = False) -> None:
        if question.rule_id is None or self.wants(question.rule_id):
            (self._recalled if answered else self._questions).setdefault(question.id, question)

    def _confirmations(self, key: str) -> dict[frozenset[str], str]:
        # A yes to a few changes is no yes to a whole new tree, or to text that was read from pictures.
        return _confirm_ids(key, "retag" * self.request.options.retag + "ocr" * self.has_recognized_text)

    @property
    def _refusals(self) -> list[str]:
        """A no holds under every profile. An edited copy asks under its own key."""
        ids = (each for key in {self.source_key, self._own_key} for each in self._confirmations(key).values())
        return [each for each in ids if _word(self.request.answers.get(each)) == NO]

    @property
    def guesses_refused(self) -> bool:
        return bool(self.request.answers and self._refusals)

    def confirm(self, guesses: list[str], rule_ids: Iterable[str] = ()) -> bool:
        """Whether a person has confirmed the guesses, which were made for these rules. If not, it asks."""
        # After a no, a shorter list under the same id would let a yes to that list bring back what was refused.
        if refusals := self._refusals:
            self._answered |= dict.fromkeys(sorted(refusals))
            return False
        made, ids = _GUESSED_BY_PROFILE.intersection(rule_ids), self._confirmations(self.source_key)
        if YES in [_word(self.answer(each)) for shown, each in ids.items() if shown >= made]:
            return True
        if guesses:
            prompt = f"Check these guesses in the fixed file, and answer yes if they are right. {' '.join(guesses)}"
            self.ask(Question(ids[made], "confirm", prompt, guesses=self._listed_guesses()))
        return False

    def result(self, data: Content | None) -> FixResult:
        notes, applied, answered = list(self._notes), list(self._applied), list(self._answered)
        recalled = list(self._recalled.values())
        return FixResult(data, self.changes, self.questions, notes, applied, answered, recalled, undrawn=self.undrawn)
