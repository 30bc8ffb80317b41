"""Adds up documents or pages into one verdict. Its memory does not grow with the number of findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from preflight.assessment.checked import Checked
from preflight.assessment.coverage import coverage_item, rule_status, summarize_coverage
from preflight.assessment.embeds import Embedded, EmbedList
from preflight.assessment.extent import shared_faults
from preflight.assessment.gate import GateCounts, evaluate_gate
from preflight.assessment.plan import GatePolicy, Plan
from preflight.assessment.records import (
    AppliedSuppression,
    Coverage,
    Finding,
    Gate,
    RepairItem,
    RequirementRef,
    RuleRun,
    ScanResult,
    Summary,
)
from preflight.assessment.risk import WEIGHTS, risk_score
from preflight.engines.contract import Limitation
from preflight.standards.kinds import KINDS
from preflight.standards.rules import SEVERITIES, AssetType, Severity

MAX_WORDINGS_OF_A_LIMITATION = 20


@dataclass(frozen=True, slots=True)
class Verdict:
    result: ScanResult
    risk_score: int | None
    summary: Summary
    gate: Gate | None
    gate_policy: GatePolicy | None
    coverage: Coverage
    repair_plan: list[RepairItem] | None
    limitations: list[Limitation]
    engine_versions: dict[str, str]
    suppressions: list[AppliedSuppression]
    embeds: list[Embedded]


@dataclass(slots=True)
class _Cause:
    example: Finding
    requirements: dict[RequirementRef, None] = field(default_factory=dict)
    failed: Counter[Severity] = field(default_factory=Counter)
    review: Counter[Severity] = field(default_factory=Counter)
    pages: int = 0


class Tally:
    """The first asset type is the scan's own; the others are those of a site's documents."""

    def __init__(self, plan: Plan, *asset_types: AssetType, compared: bool = False) -> None:
        self._plan = plan
        self._asset_types = asset_types
        self._gate_counts = GateCounts(compared)
        self._causes: dict[str, _Cause] = {}
        self._pages = 0
        self.ways: set[str] = set()
        self._template_pages: Counter[str] = Counter()
        self._partly_seen: list[str] = []
        self._sign_in_pages: list[str] = []
        self._by_requirement: defaultdict[RequirementRef, Counter[str]] = defaultdict(Counter)
        self._statuses: defaultdict[str, defaultdict[str, int]] = defaultdict(partial(defaultdict, int))
        self._notes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._limitations: defaultdict[str, Counter[Limitation]] = defaultdict(Counter)
        self._embeds = EmbedList()
        self._versions: dict[str, str] = {}
        self._suppressions: Counter[AppliedSuppression] = Counter()

    def add(self, findings: Iterable[Finding], checked: Checked, url: str | None = None) -> None:
        """One document or page. A site's has a `url`."""
        self._embeds.add(checked.embeds, url or checked.scope)
        findings = list(findings)
        rules_found = {finding.rule_id for finding in findings if self._count(finding)}
        self._pages += 1
        self.ways.update(checked.ways)
        self._template_pages.update({finding.component for finding in findings if finding.in_template})
        for rule_id in rules_found:
            self._causes[rule_id].pages += 1
        for rule_id, check in checked.checks.items():
            self._statuses[rule_id][check.status] += 1
            if check.note:
                self._notes[rule_id].setdefault(check.status, check.note)
        for limitation in checked.limitations:
            self.limit(limitation)
        self._versions |= checked.engine_versions
        if checked.partly_seen:
            self._partly_seen.append(checked.scope)
        if any(each.code == "sign_in_form" for each in checked.limitations):
            self._sign_in_pages.append(checked.scope)

    def limit(self, limitation: Limitation) -> None:
        wordings = self._limitations[limitation.code]
        if limitation not in wordings and len(wordings) >= MAX_WORDINGS_OF_A_LIMITATION:
            limitation = replace(
                limitation, message="There are more issues of this kind. Each page's own report lists them.", names=()
            )
        wordings[limitation] += 1

    def verdict(self) -> Verdict:
        coverage = self._coverage()
        failures = self._gate_counts.failures
        summary = Summary(
            **{str(severity): count for severity, count in failures.items()},
            manual_checks_required=coverage.summary.manual_required,
            needs_review=sum(cause.review.total() for cause in self._causes.values()),
            suppressed=self._suppressions.total(),
        )
        if not any(run.status in ("ran", "inapplicable", "partial") for run in coverage.rules):
            self._limitations["nothing_checked"] = Counter([Limitation("nothing_checked", "No rule ran.", True)])
        limitations = [
            replace(each, message=f"{each.message} ({count} times)") if count > 1 else each
            for wordings in self._limitations.values()
            for each, count in wordings.items()
        ]
        incomplete = any(each.incomplete for each in limitations)
        result: ScanResult = "review_required" if summary.needs_review else "no_detected_failures"
        return Verdict(
            result="incomplete" if incomplete else "detected_failures" if failures else result,
            risk_score=risk_score(
                {(rule, severity): n for rule, cause in self._causes.items() for severity, n in cause.failed.items()}
            ),
            summary=summary,
            gate=evaluate_gate(
                self._plan.gate,
                self._gate_counts,
                incomplete=incomplete,
                manual_checks=summary.manual_checks_required,
            )
            if self._plan.gate
            else None,
            gate_policy=self._plan.gate,
            coverage=coverage,
            repair_plan=self._repair_plan() if self._plan.include_repair_plan else None,
            limitations=sorted(limitations, key=lambda each: not each.incomplete),
            engine_versions=self._versions,
            suppressions=sorted(self._suppressions, key=lambda each: each.id),
            embeds=self._embeds.listed(),
        )

    def _count(self, finding: Finding) -> bool:
        """True unless it is suppressed."""
        for requirement in finding.requirements:
            counts = self._by_requirement[requirement]
            counts[finding.outcome] += 1
            counts["suppressed"] += finding.suppression is not None
        if finding.suppression:
            self._suppressions[finding.suppression] += 1
            return False
        cause = self._causes.get(finding.rule_id) or self._causes.setdefault(finding.rule_id, _Cause(finding))
        cause.requirements.update(dict.fromkeys(finding.requirements))
        (cause.failed if finding.outcome == "failed" else cause.review)[finding.severity] += 1
        self._gate_counts.add(finding)
        return True

    def _coverage(self) -> Coverage:
        requirements = list(self._plan.requirements(*self._asset_types))
        rule_ids = {rule_id for _, requirement in requirements for rule_id in requirement.rule_ids} | set(
            self._statuses
        )
        runs = {rule_id: self._run(rule_id) for rule_id in sorted(rule_ids)}
        found = {(each.profile, each.id): counts for each, counts in self._by_requirement.items()}
        nothing = Counter(failed=0, needs_review=0, suppressed=0)
        items = [
            coverage_item(profile, requirement, runs, found.get((profile, requirement.id), nothing))
            for profile, requirement in requirements
        ]
        profiles = {
            profile: summarize_coverage(item for item in items if item.profile == profile)
            for profile in self._plan.profile_ids
        }
        return Coverage(
            summarize_coverage(items),
            items,
            profiles,
            list(runs.values()),
            partly_seen=self._partly_seen,
            sign_in_pages=self._sign_in_pages,
            known_types=tuple(KINDS),
            ways=sorted(self.ways),
            template_faults=shared_faults(self._template_pages, self._pages),
        )

    def _run(self, rule_id: str) -> RuleRun:
        if not self._plan.setting(rule_id).enabled:
            return RuleRun(rule_id, "disabled", "Switched off by the rule settings.")
        notes = self._notes.get(rule_id)
        note = next(filter(None, map(notes.get, ("error", "skipped", "ran", "inapplicable"))), None) if notes else None
        return RuleRun(rule_id, rule_status(self._statuses[rule_id]), note)

    def _repair_plan(self) -> list[RepairItem]:
        """Certain failures first, and of those the ones whose repair removes the most weight."""

        def benefit(cause: _Cause) -> tuple[int, ...]:
            weights = (
                sum(WEIGHTS[severity] * n for severity, n in each.items()) for each in (cause.failed, cause.review)
            )
            return (cause.failed["blocker"], *weights)

        return [
            RepairItem(
                rule_id=cause.example.rule_id,
                title=cause.example.title,
                severity=min(cause.failed or cause.review, key=SEVERITIES.index),
                failed_count=cause.failed.total(),
                review_count=cause.review.total(),
                page_count=cause.pages,
                requirements=list(cause.requirements),
                repair=cause.example.repair,
            )
            for cause in sorted(self._causes.values(), key=benefit, reverse=True)
            if cause.example.repair
        ]
