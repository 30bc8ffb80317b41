"""Observations, profiles and policy in; findings and a verdict out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from preflight.assessment.baseline import Baseline, Extent, Mark
from preflight.assessment.findings import Checked, Normalizer, worst_first
from preflight.assessment.plan import Plan
from preflight.assessment.records import BaselineChanges, Finding
from preflight.assessment.suppressions import Suppressor
from preflight.assessment.tally import Tally, Verdict
from preflight.engines.contract import EngineResult
from preflight.standards.rules import AssetType


@dataclass(frozen=True, slots=True)
class Assessment:
    findings: list[Finding]
    verdict: Verdict
    changes: BaselineChanges | None


def assess(
    plan: Plan,
    asset_type: AssetType,
    results: Mapping[str, EngineResult],
    *,
    url: str | None = None,
    suppressor: Suppressor | None = None,
    baseline: Baseline | None = None,
) -> Assessment:
    """`results` is keyed by scope: each file's path for a bundle, otherwise "" alone."""
    normalizer, tally = Normalizer(plan, asset_type), Tally(plan, asset_type, compared=baseline is not None)
    findings: list[Finding] = []
    marks: list[Mark] = []
    unchecked = {}
    for scope, result in results.items():
        found, checked = normalizer.findings(result, scope), normalizer.checked(result)
        for finding in found:
            if suppressor:
                suppressor.apply(finding, f"/{scope}" if scope else url)
            if baseline:
                finding.baseline_state = baseline.state_of(finding.fingerprint, finding.rule_id, scope)
            finding.location.pop("file", None)
            if scope:
                finding.location["file"] = scope
            marks.append((finding.fingerprint, finding.rule_id, scope))
        if scope:
            unchecked[scope] = unchecked_rules(checked)
        tally.add(found, checked)
        findings += found
    verdict = tally.verdict()
    verdict = replace(verdict, coverage=replace(verdict.coverage, unchecked_rules=unchecked))
    changes = count_changes(baseline, marks, Extent.of(verdict.coverage)) if baseline else None
    return Assessment(sorted(findings, key=worst_first), verdict, changes)


def unchecked_rules(checked: Checked) -> list[str]:
    return [rule_id for rule_id, check in checked.checks.items() if check.status in ("error", "skipped")]


def count_changes(baseline: Baseline, marks: Iterable[Mark], extent: Extent) -> BaselineChanges:
    diff = baseline.diff(marks, extent)
    return BaselineChanges(
        baseline.scan_id, len(diff.new), len(diff.recurring), len(diff.resolved), len(diff.not_compared)
    )
