"""One run of fixes over one Office file."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from preflight.engines.common.wording import collapse, excerpt
from preflight.engines.contract import Location
from preflight.engines.ooxml.editing import Draft, writable
from preflight.engines.ooxml.package import Package
from preflight.engines.ooxml.rules.base import Fault, File, OfficeRule
from preflight.engines.ooxml.sight import OMITTED
from preflight.repair.contract import Basis, FixRequest, Question, QuestionKind, Subject
from preflight.repair.journal import Journal
from preflight.repair.objections import length_of

_NEARBY_LENGTH = 400


@dataclass(frozen=True, slots=True)
class Engine(Generic[File]):
    """What fixes need of the engine that reads a kind of file."""

    rules: Sequence[OfficeRule]
    read: Callable[[Package], File]
    locate: Callable[[File, Fault[Any]], Location]
    address_of: Callable[[File, Fault[Any]], str]
    # The text around a fault, for the person who answers a question about it.
    nearby: Callable[[File, Fault[Any]], str]
    # Whether the fault is in a part that its owner has locked.
    is_locked: Callable[[Fault[Any]], bool] = lambda _: False
    # Why nobody sees the fault's place, as a clause.
    why_unseen: Callable[[Fault[Any]], str | None] = lambda _: None


class OfficeRepair(Generic[File]):
    """Rules are named here without their engine, as in "image-alt"."""

    def __init__(self, data: bytes, request: FixRequest, engine: Engine[File]) -> None:
        self.draft, self.journal, self._engine = Draft(data), Journal(data, request), engine
        self.file = engine.read(self.draft)
        self.earlier_guesses, self.guessed = self.file.inferred, Counter(self.file.inferred)
        self.options = request.options
        self._rules = {each.rule.id.partition(".")[2]: each for each in engine.rules}
        self._stale = False

    @property
    def may_guess(self) -> bool:
        """False once a person has turned the guesses down. What can be asked is asked instead."""
        return not self.journal.guesses_refused

    @property
    def guessed_rule_ids(self) -> list[str]:
        return [self.rule_id(name) for name in self.guessed if name in self._rules]

    def rule_id(self, name: str) -> str:
        return self._rules[name].rule.id

    def wants(self, name: str) -> bool:
        return self.journal.wants(self.rule_id(name))

    def run(self, fixes: Mapping[str, Callable[["OfficeRepair[File]"], None]]) -> bool:
        """Each fix sees the file as the one before left it. Returns whether any changed it."""
        changed = False
        for name, fix in fixes.items():
            self.journal.run(self.rule_id(name), lambda fix=fix: fix(self))  # type: ignore[misc]
            if self._stale:
                self.file, self._stale, changed = self._engine.read(self.draft), False, True
        return changed

    def faults(self, name: str) -> list[Fault[Any]]:
        rule = self._rules[name]
        if not rule.applies(self.file):
            return []
        found = list(rule.find(self.file, {each.name: each.default for each in rule.rule.parameters}))
        if any(map(self._engine.is_locked, found)):
            self.journal.note(
                "part_protected", "Protected content was not changed. Remove the protection, and fix the file again."
            )
        return [fault for fault in found if not self._engine.is_locked(fault)]

    def is_unseen(self, fault: Fault[Any]) -> bool:
        return self._engine.why_unseen(fault) is not None

    def changed(self, name: str, basis: Basis, summary: str, fault: Fault[Any] | None = None) -> None:
        self._stale = True
        if basis == "inferred":
            self.guessed[name] += 1
        location = self._engine.locate(self.file, fault) if fault else None
        self.journal.changed(self.rule_id(name), basis, summary, location)

    def question_id(self, kind: QuestionKind, fault: Fault[Any]) -> str:
        return self.journal.question_id(kind, self._engine.address_of(self.file, fault))

    def answer(
        self,
        name: str,
        kind: QuestionKind,
        fault: Fault[Any],
        prompt: str,
        suggestion: str | None = None,
        *,
        objection: Callable[[str], str | None] = lambda _: None,
        question_id: str | None = None,
        picture: Callable[[], bytes | Subject | None] = lambda: None,
    ) -> str | None:
        """The answer to a question, or None once it has been asked. `objection` says why an answer will not do."""
        question_id = question_id or self.question_id(kind, fault)
        answer = writable(self.journal.answer(question_id) or "")
        if answer and (reason := objection(answer)):
            self.journal.note("answer_unusable", f"“{excerpt(answer, 60)}” ({question_id}) was not used. {reason}")
            answer = ""
        if self.wants(name) and self.journal.lacks(question_id, answered=bool(answer)):
            location = self._engine.locate(self.file, fault)
            nearby = excerpt(self._engine.nearby(self.file, fault), _NEARBY_LENGTH) or None
            shown, why = picture() if self.journal.wants_picture(question_id) else None, None
            if shown and (unseen := self._engine.why_unseen(fault)):
                shown, why = None, f"There is no picture, since {unseen}."
            if isinstance(shown, Subject):
                self.journal.undrawn[question_id], shown = shown, None
            offered, rule_id = _offered(suggestion), self.rule_id(name)
            question = Question(
                question_id, kind, prompt, location, offered, rule_id, nearby, shown, why_no_picture=why
            )
            self.journal.ask(question, answered=bool(answer))
        return answer or None


def _offered(suggestion: str | None) -> str | None:
    """Without the marks for unseen words, which nobody should copy into an answer."""
    if suggestion and OMITTED in suggestion:
        return collapse(suggestion.replace(OMITTED, " ")) or None
    return suggestion or None


def at_most(length: int) -> Callable[[str], str | None]:
    return lambda answer: f"It can have {length} characters at most." if length_of(answer) > length else None
