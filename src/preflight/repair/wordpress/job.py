"""One post while it is being fixed."""

from collections import Counter
from dataclasses import replace

from preflight.engines.common.wording import collapse, excerpt
from preflight.engines.contract import Location
from preflight.platform import serial
from preflight.repair.contract import NO, YES, Choice, FixRequest, Question, QuestionKind
from preflight.repair.journal import Journal
from preflight.repair.objections import objection_to
from preflight.repair.wordpress.markup import Markup, Node
from preflight.repair.wordpress.passages import is_editable, paragraphs_of, passages_of
from preflight.repair.wordpress.post import ANSWERED_RULES, Context, Post
from preflight.repair.wordpress.splices import Splices

# Characters of markup, words on each side, and characters of text.
_NEAR, _NEARBY_WORDS, _NEARBY_LENGTH = 2000, 20, 400


class PostRepair:
    def __init__(self, data: bytes, request: FixRequest) -> None:
        self.post = Post.of(data)
        self.context = serial.decode(request.prepared, Context) if request.prepared else Context()
        # No change is made unasked, so what one profile calls advice is offered under all.
        self.journal = Journal(data, replace(request, rule_ids=frozenset(ANSWERED_RULES)))
        self.markup = Markup("" if self.post.builder else self.post.content)
        self.splices = Splices(self.post.content)
        self.passages = passages_of(self.markup)
        self.paragraphs = list(paragraphs_of(self.markup, self.passages))
        self.library = {each.id: each for each in self.post.library}
        self._subjects: Counter[tuple[str, str]] = Counter()

    def editable(self, *names: str) -> list[Node]:
        markup = self.markup
        return [each for each in markup.named(*names) if is_editable(markup, each, each.start, each.inner_start)]

    def question_id(self, kind: QuestionKind, *subject: str) -> str:
        """By what is asked about, never by its place, so that an answer outlasts edits elsewhere in the post."""
        key = kind, "\0".join(subject)
        self._subjects[key] += 1
        return self.journal.question_id(kind, f"{key[1]}\0{self._subjects[key]}")

    def answer(self, question: Question) -> str | None:
        """None once it has been asked."""
        answer = collapse("".join(filter(str.isprintable, collapse(self.journal.answer(question.id) or ""))))
        if answer and (reason := objection_to(question, answer)):
            self.journal.note("answer_unusable", f"“{excerpt(answer, 60)}” ({question.id}) was not used. {reason}")
            answer = ""
        if self.journal.lacks(question.id, answered=bool(answer)):
            self.journal.ask(question, answered=bool(answer))
        return answer or None

    def propose(self, rule_id: str, why: str, now: str, then: str, choices: list[Choice] | None = None) -> str | None:
        """Gives yes, no or one of the choices. `now` and `then` are what a screen reader says."""
        others = "".join(f", or “{each.answer}”" for each in choices or ())
        question = Question(
            self.question_id("check", rule_id, now, then),
            "check",
            f"“{excerpt(now, 80)}” {why} Should it become “{excerpt(then, 80)}”? Answer yes or no{others}.",
            Location(excerpt=excerpt(now)),
            rule_id=rule_id,
            reason=why,
            reading=then,
            reading_now=now,
            choices=choices or [],
        )
        answer = self.answer(question)
        return answer and answer.casefold().rstrip(".!")

    def agrees(self, rule_id: str, why: str, now: str, then: str) -> bool:
        return self.propose(rule_id, why, now, then) == YES

    def changed(self, rule_id: str, summary: str, before: str, after: str) -> None:
        self.journal.changed(rule_id, "answered", summary, before=before, after=after)

    def nearby(self, node: Node) -> str | None:
        before = self.markup.text(max(node.start - _NEAR, 0), node.start).split()[-_NEARBY_WORDS:]
        after = self.markup.text(node.start, node.end + _NEAR).split()[:_NEARBY_WORDS]
        return excerpt(" ".join(before + after), _NEARBY_LENGTH) or None


def is_refusal(answer: str | None) -> bool:
    return (answer or "").casefold().rstrip(".!") == NO
