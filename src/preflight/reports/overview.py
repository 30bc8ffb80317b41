"""What a report says at its head, of one target or of many."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from preflight.assessment.gate import LOWERED, lowered_reason
from preflight.assessment.records import BaselineChanges, CoverageItem, Gate, GateReason, Summary
from preflight.engines.common.wording import counted
from preflight.engines.registry import find_rule
from preflight.reports import wording
from preflight.reports.model import Report
from preflight.reports.wording import COVERAGE, STANDINGS, Standing, standing_of

_STATUS_RANK = {status: rank for rank, status in enumerate(COVERAGE)}
_STANDING_RANK = {standing: rank for rank, standing in enumerate(STANDINGS)}

# For one target, and for several.
_PREDICATES: dict[Standing, tuple[str, str]] = {
    "not_scanned": ("was not scanned", "were not scanned"),
    "incomplete": ("could not be checked in full", "could not be checked in full"),
    "detected_failures": ("has failures", "have failures"),
    "review_required": ("needs review", "need review"),
    "no_detected_failures": ("has no detected failures", "have no detected failures"),
}


@dataclass(frozen=True, slots=True)
class Overview:
    name: str
    standing: Standing
    explanation: str
    gate: Gate | None
    # None where nothing was scanned.
    summary: Summary | None
    risk: int | None
    changes: BaselineChanges | None
    profiles: list[str]
    ended_at: datetime
    facts: list[tuple[str, str]]
    leniency: str


def ranked(reports: Iterable[Report]) -> list[Report]:
    """By risk. What was not scanned, or not in full, comes before all that has no failure."""

    def rank(report: Report) -> tuple[int, int, int, int]:
        summary = report.scan.summary or Summary()
        standing = _STANDING_RANK[standing_of(report)]
        return -(report.scan.risk_score or 0), standing, -summary.failures, -summary.needs_review

    return sorted(reports, key=rank)


def overview_of(reports: Sequence[Report]) -> Overview:
    scans = [report.scan for report in reports]
    shared = (
        list(dict.fromkeys(each for scan in scans for each in scan.resolved_profiles)),
        max(map(wording.ended_at, scans)),
    )
    if len(reports) == 1:
        report, scan = reports[0], scans[0]
        verdict = standing_of(report), wording.explanation_of(report), scan.quality_gate
        figures = scan.summary, wording.risk_of(scan), scan.baseline
        return Overview(
            wording.name_of(report),
            *verdict,
            *figures,
            *shared,
            _known(wording.facts_of(report)),
            wording.leniency_of(scan),
        )
    standings = Counter(standing_of(each) for each in reports if not each.scan.removed)
    decisive = {standing_of(each) for each in reports if not each.scan.passed_over} or set(standings)
    worst = min(decisive, key=_STANDING_RANK.__getitem__)
    standing = "incomplete" if worst == "not_scanned" and len(decisive) > 1 else worst
    risk = max(scan.risk_score or 0 for scan in scans)
    return Overview(
        counted(len(reports), "target"),
        standing,
        " ".join(_said_of(standings[each], each) for each in STANDINGS if standings[each]),
        _gate_of_all([scan.quality_gate for scan in scans if scan.quality_gate]),
        _sum_of_summaries([scan.summary for scan in scans if scan.summary]),
        risk or None if standing in ("incomplete", "not_scanned") else risk,
        sum_of_changes(reports),
        *shared,
        _known(wording.shared_facts_of(reports)),
        wording.leniency_of(*scans),
    )


def _said_of(count: int, standing: Standing) -> str:
    return f"{counted(count, 'target')} {_PREDICATES[standing][count > 1]}."


def coverage_of(reports: Iterable[Report]) -> list[CoverageItem]:
    """Each requirement with its worst status among the targets that were scanned."""
    alike: dict[tuple[str, str], list[CoverageItem]] = {}
    for report in reports:
        for item in report.coverage.items if report.coverage else ():
            alike.setdefault((item.profile, item.requirement_id), []).append(item)
    return [items[0] if len(items) == 1 else _worst_of(items) for items in alike.values()]


def checklist_of(items: Iterable[CoverageItem]) -> list[CoverageItem]:
    """What a person must check, once for all profiles that share it."""
    checks: dict[tuple[str, str], CoverageItem] = {}
    for item in items:
        if item.manual_procedure and item.status != "not_applicable":
            checks.setdefault((item.title, item.manual_procedure), item)
    return list(checks.values())


def rules_not_run(report: Report) -> dict[str, list[str]]:
    """By the reason."""
    reasons: dict[str, list[str]] = {}
    for run in report.coverage.rules if report.coverage else ():
        if run.status not in ("ran", "inapplicable"):
            if run.status == "disabled" and (rule := find_rule(run.rule_id)):
                reasons[f"“{rule.title}” was switched off by the rule settings."] = [run.rule_id]
                continue
            lead = {"partial": "Ran on some pages only.", "error": "Did not finish."}.get(run.status, "Did not run.")
            reasons.setdefault(f"{lead} {run.note or ''}".strip(), []).append(run.rule_id)
    return reasons


def rule_notes(report: Report) -> dict[str, list[str]]:
    """The rules that did not run, and those that examined a sample."""
    notes = rules_not_run(report)
    for run in report.coverage.rules if report.coverage else ():
        if run.status == "ran" and run.note:
            notes.setdefault(run.note, []).append(run.rule_id)
    return notes


def _worst_of(items: list[CoverageItem]) -> CoverageItem:
    return replace(
        min(items, key=lambda item: _STATUS_RANK[item.status]),
        rule_ids=sorted(set().union(*(item.rule_ids for item in items))),
        rules_not_run=sorted(set().union(*(item.rules_not_run for item in items))),
        finding_count=sum(item.finding_count for item in items),
        suppressed_count=sum(item.suppressed_count for item in items),
        manual_procedure=next(filter(None, (item.manual_procedure for item in items)), None),
    )


def _known(facts: wording.Facts) -> list[tuple[str, str]]:
    return [(label, value) for label, value in facts if value]


def _gate_of_all(gates: list[Gate]) -> Gate | None:
    statuses = Counter(gate.status for gate in gates)
    total = sum(each.count for gate in gates for each in gate.reasons if each.code == LOWERED)
    lowered = [lowered_reason(total)] if total else []
    for status in ("failed", "pending_acknowledgement"):
        if count := statuses[status]:
            return Gate(
                status,
                [GateReason(status, f"This applies to {count:,} of {counted(len(gates), 'target')}.", count), *lowered],
            )
    return Gate("passed", lowered) if gates else None


def _sum_of_summaries(summaries: list[Summary]) -> Summary | None:
    sums = {member.name: sum(getattr(each, member.name) for each in summaries) for member in fields(Summary)}
    return Summary(**sums) if summaries else None


def sum_of_changes(reports: Iterable[Report]) -> BaselineChanges | None:
    changes = [each.scan.baseline for each in reports if each.scan.baseline]
    sums = (sum(getattr(each, member.name) for each in changes) for member in fields(BaselineChanges)[1:])
    return BaselineChanges("", *sums) if changes else None
