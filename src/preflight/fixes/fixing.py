"""The one way to fix a file, for the command and for a service's job."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module

from preflight.assessment.plan import Plan
from preflight.assessment.suppressions import Suppressor
from preflight.engines.intake.contract import Intake
from preflight.engines.runner import Engines
from preflight.fixes.harm import new_faults
from preflight.fixes.modernizing import Modern, modernized
from preflight.fixes.report import FixReport, ScanFigures
from preflight.pipeline.converting import as_converted
from preflight.pipeline.examined import Examined
from preflight.pipeline.examining import Examiner
from preflight.pipeline.judging import Judgement, judge
from preflight.pipeline.posts import examine_post
from preflight.pipeline.reuse import key_of
from preflight.pipeline.sources import File
from preflight.platform import serial
from preflight.platform.content import Content, as_bytes, sha256_of
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import (
    FIX_FAILED,
    NO_WEB_VERSION,
    Comparison,
    FixOptions,
    FixRequest,
    FixResult,
    Harm,
    Memory,
    Note,
    TagEdit,
)
from preflight.repair.fixers import FIXERS, POST_FIXER
from preflight.repair.office.drawing.drawer import illustrate
from preflight.standards.kinds import document_titles

# Each attempt fixes and checks the whole file, so the search for a harmful fix has to end somewhere.
MAX_ATTEMPTS = 30
PDFUA = "pdfua-1"
_DECLARATION = "pdf.ua1-identifier"
_POST = Intake("application/json", "url")


@dataclass(frozen=True, slots=True)
class OfPost:
    """Says that the source is a WordPress post."""

    # The ids of its questions rest on this, and not on its digest, so that their answers outlast an edit.
    key: str
    context: str


@dataclass(frozen=True, slots=True)
class Order:
    """What holds for every file of a run. To declare PDF/UA-1, the plan must have that profile."""

    plan: Plan
    options: FixOptions
    answers: dict[str, str]
    edits: list[TagEdit] = field(default_factory=list)
    review: bool = False
    memory: Memory | None = None
    recall: frozenset[str] = frozenset()
    pictured: frozenset[str] = frozenset()
    html: bool = False
    post: OfPost | None = None


@dataclass(frozen=True, slots=True)
class _Scan:
    examined: Examined
    judgement: Judgement


@dataclass(frozen=True, slots=True)
class _Attempt:
    result: FixResult
    left_out: frozenset[str]
    after: _Scan | None
    harms: list[Harm]


def fix_file(
    engines: Engines,
    data: Content,
    order: Order,
    *,
    name: str = "",
    suppressor: Suppressor | None = None,
    cancel: threading.Event | None = None,
) -> FixReport:
    """`name` is the file's path, for suppressions and the reading view. A file that cannot be fixed is refused."""
    try:
        run = _Run(engines, data, order, name, suppressor, cancel)
    except ScanFailure as failure:
        return FixReport("refused", failure=failure)
    try:
        return run.report()
    except ScanFailure as failure:
        return FixReport("refused", failure=failure, before=ScanFigures.of(run.before.judgement))


class _Run:
    def __init__(
        self,
        engines: Engines,
        data: Content,
        order: Order,
        name: str,
        suppressor: Suppressor | None,
        cancel: threading.Event | None,
    ) -> None:
        self._sandbox = engines.sandbox
        self._data, self._order, self._name, self._suppressor, self._cancel = data, order, name, suppressor, cancel
        self._engines, self._intake = engines, _POST if order.post else engines.inspect(data, None)
        if not (order.post or self._intake.asset_type in FIXERS):
            message = f"Only {document_titles()} files can be fixed. `preflight scan` says what to change in this one."
            raise ScanFailure("unsupported", "not_fixable", message)
        self._fixer = POST_FIXER if order.post else FIXERS[self._intake.asset_type]
        self._notes: list[Note] = []
        self._attempts = 0
        self._modern = modern = self._modernized()
        if modern:
            self._data, self._intake, self._notes = modern.data, modern.intake, modern.notes
        # What the fixes start from, and what the user gave.
        self._start = self.before = self._judged(self._examine_source())
        if modern:
            self.before = self._judged(as_converted(self._start.examined, modern.old, modern.source_sha256))

    def _modernized(self) -> Modern | None:
        old, order = self._intake.old, self._order
        memory = order.memory if order.review else None
        if old is None:
            return None
        return modernized(self._engines, self._data, self._name, old, order.options, memory, self._cancel)

    def _examine_source(self) -> Examined:
        """Once for all the rounds of a service's fix."""
        plan, memory = self._order.plan, self._order.memory if self._order.review else None
        key = key_of(plan, [self._intake.asset_type]) if memory else ""
        if memory and (kept := memory.get(key)):
            return serial.decode(kept, Examined)
        examined = self._examine(self._data)
        if memory and all(check.status != "error" for check in examined.results[""].checks.values()):
            memory.put(key, serial.encode(examined))
        return examined

    def _examine(self, data: Content) -> Examined:
        with closing(Examiner(self._engines, cancel=self._cancel)) as examiner:
            if post := self._order.post:
                return examine_post(self._engines, examiner, data, post.context, self._order.plan)
            return examiner.examine(File(data, self._intake), self._order.plan)

    def _judged(self, examined: Examined) -> _Scan:
        plan = self._order.plan.narrowed_to(examined.asset_type)
        return _Scan(examined, judge(examined, plan, suppressor=self._suppressor, url=f"/{self._name}"))

    @cached_property
    def _request(self) -> FixRequest:
        order, fixer = self._order, self._fixer
        request = FixRequest(order.plan.request(self._intake.asset_type).rule_ids, order.options, order.answers)
        request = replace(request, edits=order.edits, review=order.review, recall=order.recall, pictured=order.pictured)
        request = replace(request, source_sha256=self._modern.source_sha256 if self._modern else None)
        if order.post:
            return replace(request, source_sha256=order.post.key, prepared=order.post.context)
        if fixer.prepare:
            found = any(finding.rule_id == fixer.prepare_for for finding in self.before.judgement.findings)
            reported = found or fixer.prepare_for not in request.rule_ids
            module, _, name = fixer.prepare.partition(":")
            prepare: Callable[..., str | None] = getattr(import_module(module), name)
            prepared = prepare(self._sandbox, self._data, request, reported, order.memory, self._cancel)
            return replace(request, prepared=prepared)
        return request

    def report(self) -> FixReport:
        attempt = self._harmless(frozenset())
        if self._order.options.declare_pdfua and not attempt.result.questions and (faults := _pdfua_faults(attempt)):
            self._notes.append(Note("pdfua_not_declared", f"PDF/UA-1 was not declared, since {faults}."))
            attempt = self._harmless(attempt.left_out | {_DECLARATION})
        result, after = attempt.result, attempt.after or self._start
        if modern := self._modern:
            result = replace(result, data=result.data or modern.data, changes=[modern.change, *result.changes])
        web_version = self._web_version(result.data or self._data)
        if result.undrawn:
            kind, memory = self._intake.asset_type, self._order.memory
            digest = self._request.source_sha256 or sha256_of(self._data)
            result = illustrate(self._engines, kind, as_bytes(self._data), digest, result, memory, self._cancel)
        return FixReport(
            "unchanged" if result.data is None else "fixed",
            result.data,
            changes=result.changes,
            questions=result.questions,
            notes=list(dict.fromkeys(result.notes + self._notes)),
            answered=result.answered,
            pages=result.pages,
            uncorrected=result.uncorrected,
            before=ScanFigures.of(self.before.judgement),
            after=ScanFigures.of(after.judgement),
            examined=(self.before.examined, after.examined) if self._order.review else None,
            recalled=result.recalled,
            reading_view=self._reading_view(result.data or self._data),
            web_version=web_version,
            asset_type=self._intake.asset_type,
            is_converted=self._modern is not None,
        )

    def _web_version(self, data: Content) -> bytes | None:
        if not (self._order.html and self._fixer.web_version):
            return None
        try:
            return self._sandbox.call(
                self._fixer.web_version, data, self._name, None, returns=bytes, cancel=self._cancel
            )
        except ScanFailure as failure:
            if self._cancel and self._cancel.is_set():
                raise
            self._notes.append(Note(NO_WEB_VERSION, f"No web version was written. {failure.message}"))
            return None

    def _reading_view(self, data: Content) -> bytes | None:
        if not (self._order.options.reading_view and self._fixer.reading_view):
            return None
        return self._sandbox.call(self._fixer.reading_view, data, self._name, returns=bytes, cancel=self._cancel)

    def _harmless(self, left_out: frozenset[str]) -> _Attempt:
        """Leaves out one fix after another, the likeliest first, until no harm is left."""
        attempt = self._attempt(left_out)
        while attempt.harms:
            harm, applied = attempt.harms[0], attempt.result.applied
            suspects = dict.fromkeys([*(name for name in harm.suspects if name in applied), *reversed(applied)])
            trials = ((name, self._attempt(attempt.left_out | {name})) for name in suspects)
            name, attempt = next(((name, trial) for name, trial in trials if harm not in trial.harms), ("", attempt))
            if not name:
                raise self._harmful(harm)
            self._notes.append(Note("fix_left_out", f"The fix for {name} was left out, since {harm.message}."))
        return attempt

    def _attempt(self, left_out: frozenset[str]) -> _Attempt:
        self._attempts += 1
        if self._attempts > MAX_ATTEMPTS:
            raise self._harmful(Harm(f"{MAX_ATTEMPTS} attempts did not find the fix that changes it"))
        request = replace(self._request, left_out=left_out)
        try:
            result = self._sandbox.call(self._fixer.fix, self._data, request, returns=FixResult, cancel=self._cancel)
        except ScanFailure as failure:
            name, _, cause = failure.message.partition(": ")
            if failure.code != FIX_FAILED or name in left_out:
                raise
            message = f"The fix for {name} was left out, since it stopped with {cause}. Please report this."
            self._notes.append(Note(FIX_FAILED, message))
            return self._attempt(left_out | {name})
        if result.data is None:
            return _Attempt(result, left_out, self._start, [])
        return _Attempt(result, left_out, *self._check(result, result.data))

    def _check(self, result: FixResult, fixed: Content) -> tuple[_Scan | None, list[Harm]]:
        comparison = Comparison(fixed, self._order.options, result.changes)
        if harms := self._sandbox.call(
            self._fixer.compare, self._data, comparison, returns=list[Harm], cancel=self._cancel
        ):
            return None, harms
        # Its kind and pages are those of its source, as the comparison has just shown.
        after = self._judged(self._examine(fixed))
        excused = {*self._fixer.revealed, *(question.rule_id for question in result.questions)}
        return after, new_faults(self._start.judgement, after.judgement, excused)

    def _harmful(self, harm: Harm) -> ScanFailure:
        what, remedy = "file", "Export it again from its source, and fix that."
        if self._order.post:
            what, remedy = "page", "Correct it in WordPress's editor."
        message = f"The {what} cannot be fixed without harm: {harm.message}. {remedy}"
        return ScanFailure("engine_failed", "fix_would_harm", message)


def _pdfua_faults(attempt: _Attempt) -> str | None:
    """Why the file must not claim PDF/UA-1. A suppression hides a fault from a report, but does not fix it."""
    after = attempt.after.judgement if attempt.after else None
    if after is None or not any(profile.startswith(f"{PDFUA}@") for profile in after.verdict.coverage.profiles):
        return None
    if after.verdict.result == "incomplete":
        return "the file could not be scanned in full"
    if disabled := [run.rule_id for run in after.verdict.coverage.rules if run.status == "disabled"]:
        return f"{disabled[0]} is switched off"
    failing = {
        finding.rule_id
        for finding in after.findings
        if finding.outcome == "failed" and any(each.profile.startswith(f"{PDFUA}@") for each in finding.requirements)
    }
    return f"these rules still fail: {', '.join(sorted(failing))}" if failing else None
