"""What the command prints for each file, and in total."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import click

from preflight.cli.fixing.flags import Flags
from preflight.cli.terminal import as_written, printable
from preflight.engines.common.wording import counted
from preflight.engines.contract import Location
from preflight.fixes.question_sheets import guess_lines, place_of
from preflight.fixes.report import FixReport, Remaining, ScanFigures, why_more_failures
from preflight.platform import serial
from preflight.repair.contract import Change
from preflight.repair.fixers import remedy_of

_MOST_CHANGES = 12
_MOST_DOUBTS = 5
_COLOURS = {"fixed": "green", "unchanged": None, "refused": "red"}
_SUBJECTS = {
    "confirm": "to confirm the guesses",
    "check": "about places that may read wrongly",
    "title": "about titles",
    "label": "about labels",
    "name": "about names",
}
_MARKS = {"certain": "", "inferred": " (a guess, to be confirmed)", "answered": " (from your answers)"}


def json_line(target: str, output: str | None, outcome: FixReport) -> bytes:
    failure = outcome.failure
    questions = [
        {name: getattr(each, name) for name in ("id", "kind", "prompt", "suggestion", "rule_id", "nearby_text")}
        | {name: getattr(each, name) for name in ("reason", "reading", "takes_text")}
        | {"location": _place(each.location), "other_places": list(map(_place, each.other_places))}
        | {"guesses": [serial.plain(guess) | {"location": _place(guess.location)} for guess in each.guesses]}
        for each in outcome.questions
    ]
    line = {
        "target": as_written(target),
        "status": outcome.status,
        "output": as_written(output) if output else None,
        "html": as_written(outcome.web_path) if outcome.web_path else None,
        "failure": {"code": failure.code, "message": failure.message} if failure else None,
        "changes": [serial.plain(each) | {"location": _place(each.location)} for each in outcome.changes],
        "questions": questions,
        "before": outcome.before,
        "after": outcome.after,
        "why_more_failures": why_more_failures(outcome.before, outcome.after),
        "notes": outcome.notes,
    }
    return serial.encode(line) + b"\n"


def _failed(figures: ScanFigures, rule_id: str) -> int:
    return sum(rule.failed for rule in figures.rules if rule.rule_id == rule_id)


def _place(location: Location) -> dict[str, Any]:
    return {name: value for name, value in serial.plain(location).items() if value is not None}


@dataclass(slots=True)
class TextReport:
    flags: Flags
    statuses: Counter[str] = field(default_factory=Counter)
    before: int = 0
    after: int = 0
    changes: int = 0
    uncounted: int = 0
    left: Counter[tuple[str, str]] = field(default_factory=Counter)

    def file(self, target: str, output: str | None, outcome: FixReport) -> None:
        self.statuses[outcome.status] += 1
        status = click.style(outcome.status, fg=_COLOURS[outcome.status], bold=True)
        written = f" as {printable(as_written(output))}" if output else ""
        click.echo(f"{printable(as_written(target))}: {status}{written}")
        for line in self._details(outcome):
            click.echo(f"{'    ' if line[0] == ' ' else '  '}{printable(line)}")
        click.echo()

    def _details(self, outcome: FixReport) -> Iterator[str]:
        before, after = outcome.before, outcome.after
        if outcome.failure:
            yield outcome.failure.message
        if before and after:
            yield from self._results(outcome, before, after)
        if outcome.web_path:
            yield f"Web version: {as_written(outcome.web_path)}"
        yield from (f"Note: {note.message}" for note in outcome.notes)

    def _results(self, outcome: FixReport, before: ScanFigures, after: ScanFigures) -> Iterator[str]:
        self.before, self.after = self.before + before.summary.failures, self.after + after.summary.failures
        self.changes += sum(change.count for change in outcome.changes)
        self.left.update({(rule.rule_id, rule.title): rule.failed for rule in after.rules if rule.failed})
        yield f"Failures: {before.summary.failures:,} before, {after.summary.failures:,} after."
        if why := why_more_failures(before, after):
            self.uncounted += sum(max(rule.failed - _failed(before, rule.rule_id), 0) for rule in after.rules)
            yield why
        if after.result == "incomplete":
            yield "Part of the file could not be checked. `preflight scan` says which part."
        yield from self._changes(outcome.changes)
        asked = {question.rule_id for question in outcome.questions}
        if failing := [rule for rule in after.rules if rule.failed]:
            yield "Still to fix:"
            yield from (f" {rule.title} ({rule.failed:,}). {self._next_step(rule, asked)}" for rule in failing)
        if outcome.questions:
            kinds = Counter(
                _SUBJECTS.get(each.kind) or f"about {each.kind.replace('_', ' ')}" for each in outcome.questions
            )
            yield f"Open questions: {', '.join(f'{count:,} {kind}' for kind, count in kinds.items())}."
            if self.flags.verbose:
                for question in outcome.questions:
                    yield f" {question.id} {place_of(question)}: {question.prompt}"
                    yield from (f"   {line}" for line in (question.reading or "").splitlines())
                    yield from (f"   {line}" for line in guess_lines(question))
            else:
                doubts = [each for each in outcome.questions if each.kind == "check"]
                yield from (f" Check {place_of(each)}: {each.reason}" for each in doubts[:_MOST_DOUBTS])
        if after.summary.needs_review:
            yield f"Needs review: {counted(after.summary.needs_review, 'issue')}."

    def _changes(self, changes: list[Change]) -> Iterator[str]:
        shown = changes if self.flags.verbose or len(changes) <= _MOST_CHANGES + 1 else changes[:_MOST_CHANGES]
        if changes:
            yield "Changed:"
        for change in shown:
            yield f" {change.summary}{f' ({change.count:,} places)' if change.count > 1 else ''}{_MARKS[change.basis]}"
        if len(shown) < len(changes):
            yield f" And {len(changes) - len(shown):,} more, which --verbose lists."

    def _next_step(self, rule: Remaining, asked: set[str | None]) -> str:
        remedy = remedy_of(rule.rule_id)
        if rule.rule_id in asked:
            return "Answer the questions about this."
        if remedy and remedy.option and not getattr(self.flags, remedy.option[2:].replace("-", "_"), False):
            return f"Add {remedy.option}."
        return remedy.text if remedy and remedy.how == "none" else f"`preflight rules {rule.rule_id}` gives the steps."

    def total(self, questions: int) -> None:
        counts = ", ".join(f"{self.statuses[status]:,} {status}" for status in _COLOURS if self.statuses[status])
        click.echo(click.style(f"{counted(self.statuses.total(), 'file')}: {counts}.", bold=True))
        click.echo(f"Failures: {self.before:,} before, {self.after:,} after. {counted(self.changes, 'change')} made.")
        if self.uncounted and self.statuses.total() > 1:
            click.echo(f"Of the failures after, {self.uncounted:,} could not be counted before. Each file says why.")
        if self.left and self.statuses.total() > 1:
            click.echo("Still to fix:")
            for (rule_id, title), count in self.left.most_common():
                click.echo(f"  {title} ({count:,}), {rule_id}")
        if questions and (sheet := self.flags.questions):
            advice = f"Answer them in {sheet}, and run this again with --answers {sheet}."
            click.echo(printable(f"{counted(questions, 'open question')}. {advice}"))
        elif questions:
            click.echo(f"{counted(questions, 'open question')}. Add --questions questions.xlsx to answer them.")
