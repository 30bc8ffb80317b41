"""Findings by the rule that found them, in the order in which to repair them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from preflight.assessment.records import Finding, RequirementRef
from preflight.assessment.risk import WEIGHTS
from preflight.reports.model import Report
from preflight.reports.sites import leading_groups
from preflight.reports.wording import FindingState, state_of
from preflight.standards.rules import SEVERITIES, Repair, Severity

# A site's findings are too many to read again, so the examples of this many issue groups stand for them.
SAMPLED_GROUPS = 200


@dataclass(slots=True)
class Cause:
    rule_id: str
    title: str
    severity: Severity
    repair: Repair | None
    requirements: dict[RequirementRef, None] = field(default_factory=dict)
    counts: Counter[FindingState] = field(default_factory=Counter)
    # The pages of a site, or the targets of a combined report.
    spread: int = 1
    findings: list[Finding] = field(default_factory=list)

    @property
    def state(self) -> FindingState:
        return "failed" if self.counts["failed"] else "needs_review" if self.counts["needs_review"] else "suppressed"

    @property
    def total(self) -> int:
        return sum(self.counts.values())


def causes_of(report: Report) -> list[Cause]:
    """A site's have no findings."""
    if report.scan.kind == "site":
        return [
            Cause(
                item.rule_id,
                item.title,
                item.severity,
                item.repair,
                dict.fromkeys(item.requirements),
                Counter({"failed": item.failed_count, "needs_review": item.review_count}),
                item.page_count,
            )
            for item in report.repair_plan or ()
        ]
    causes: dict[str, Cause] = {}
    for finding in report.findings:
        add_finding(causes, finding)
    planned = [causes.pop(item.rule_id) for item in report.repair_plan or () if item.rule_id in causes]
    return planned + list(causes.values())


def add_finding(causes: dict[str, Cause], finding: Finding) -> Cause:
    if (cause := causes.get(finding.rule_id)) is None:
        cause = causes[finding.rule_id] = Cause(finding.rule_id, finding.title, finding.severity, finding.repair)
    cause.requirements.update(dict.fromkeys(finding.requirements))
    cause.counts[state_of(finding)] += 1
    cause.findings.append(finding)
    return cause


def causes_with_findings(report: Report) -> list[Cause]:
    """A site's have examples."""
    causes = {cause.rule_id: cause for cause in causes_of(report)}
    for group in leading_groups(report, SAMPLED_GROUPS).groups:
        if group.rule_id not in causes or report.repair_plan is None:
            cause = causes.setdefault(group.rule_id, Cause(group.rule_id, group.title, group.severity, None))
            cause.counts[group.outcome] += group.finding_count
        causes[group.rule_id].findings += group.examples
    return list(causes.values())


def merged(causes: Iterable[Cause]) -> list[Cause]:
    """Over several targets, without their findings."""
    sums: dict[str, Cause] = {}
    for cause in causes:
        if (total := sums.get(cause.rule_id)) is None:
            total = sums[cause.rule_id] = replace(cause, requirements={}, counts=Counter(), spread=0, findings=[])
        elif _gravity(cause) < _gravity(total):
            total.severity = cause.severity
        total.requirements |= cause.requirements
        total.counts.update(cause.counts)
        total.spread += cause.state != "suppressed"
    return sorted(sums.values(), key=_benefit, reverse=True)


def _gravity(cause: Cause) -> tuple[bool, bool, int]:
    return cause.state == "suppressed", cause.state != "failed", SEVERITIES.index(cause.severity)


def _benefit(cause: Cause) -> tuple[bool, int, int]:
    weight, failed = WEIGHTS[cause.severity], cause.counts["failed"]
    return bool(failed) and cause.severity == "blocker", weight * failed, weight * cause.counts["needs_review"]


def keep_findings(causes: Sequence[Cause], budget: int) -> int:
    """Cuts the longest lists first, so that a common fault crowds out no rare one. Returns how many are left."""
    sizes = sorted(len(cause.findings) for cause in causes)
    share, room = budget, budget
    for index, size in enumerate(sizes):
        if size * (len(sizes) - index) > room:
            share = max(1, room // (len(sizes) - index))
            break
        room -= size
    room = budget
    for cause in causes:
        del cause.findings[min(share, room) :]
        room -= len(cause.findings)
    return budget - room
