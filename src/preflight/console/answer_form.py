"""The form of the queue: one question, or a screen of small ones."""

from dataclasses import dataclass

from preflight.console.forms import Form
from preflight.fixes.queue import MOST_ON_A_SCREEN, Key, Turn
from preflight.platform.errors import invalid
from preflight.repair.contract import DECORATIVE, NO, YES

ACCEPT = "accept"


@dataclass(frozen=True, slots=True)
class Entry:
    """What the form holds for one question."""

    text: str
    # What the field started with, so that leaving it is told from typing it.
    offered: str
    # Its boxes that are ticked, or the value of the button that was pressed.
    marks: tuple[str, ...] = ()
    fault: str | None = None

    @classmethod
    def of(cls, turn: Turn, answer: str | None = None) -> "Entry":
        offered, answer = " ".join(turn.offered.split()), answer or turn.question.answer
        if answer == DECORATIVE or (turn.question.kind == "check" and answer == NO):
            return cls(offered, offered, (answer,))
        if answer == offered or (turn.question.kind == "check" and answer == YES):
            return cls(offered, offered, (ACCEPT,))
        return cls(answer or offered, offered)

    @property
    def is_typed(self) -> bool:
        return self.text not in ("", self.offered)


def entries_of(form: Form) -> dict[Key, Entry]:
    fix_ids = form.texts("fix") or [form.text("only")]
    keys = list(zip(fix_ids, form.texts("question"), strict=False))[:MOST_ON_A_SCREEN]
    if not form.ticked("many"):
        return {key: Entry(form.text("answer"), form.text("was"), tuple(form.texts("chosen"))) for key in keys}
    return {
        key: Entry(form.text(f"answer-{at}"), form.text(f"was-{at}"), tuple(form.texts(f"mark-{at}")))
        for at, key in enumerate(keys, 1)
    }


def answer_to_one(turn: Turn, entry: Entry) -> str:
    if not entry.marks:
        if text := _accepted(turn, entry):
            return text
        raise invalid("Write an answer, or skip the question.")
    if turn.question.takes_text and entry.is_typed and entry.text != turn.question.answer:
        raise invalid("You have written the right text. Choose “Save and go on”, or empty the field.")
    return entry.marks[0]


def answer_among_many(turn: Turn, entry: Entry, *, accepts_all: bool) -> str | None:
    """None for one that was left alone. What is offered counts only once it is accepted."""
    if verdict := next((each for each in entry.marks if each in (DECORATIVE, NO)), None):
        if entry.is_typed or ACCEPT in entry.marks:
            box = "Decorative" if verdict == DECORATIVE else "Reads wrongly"
            raise invalid(f"This has both a text and a tick at “{box}”. Keep one of the two.")
        return verdict
    return _accepted(turn, entry) if entry.is_typed or accepts_all or ACCEPT in entry.marks else None


def _accepted(turn: Turn, entry: Entry) -> str | None:
    if turn.question.kind != "check" or not entry.text:
        return entry.text or None
    if not entry.is_typed:
        return YES
    # It would be taken for a verdict, and the misread word would stay.
    if entry.text.casefold().rstrip(".!") in (YES, NO):
        raise invalid(f'This field takes the right text. If the page says “{entry.text}”, write "{entry.text}".')
    return entry.text
