"""Compares a report with an earlier one, for baselines that are files and not stored scans."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from preflight.assessment.assess import count_changes
from preflight.assessment.baseline import Baseline, Extent, Mark
from preflight.assessment.gate import evaluate_gate
from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import Coverage
from preflight.platform.urls import path_of
from preflight.reports.model import PageRecord, Report, SiteProgress

_ABSENT = ("not_found", "gone")


def site_extent(coverage: Coverage, pages: Iterable[PageRecord], progress: SiteProgress) -> Extent:
    scopes: dict[str, Collection[str] | None] = {}
    for page in pages:
        if page.status == "completed":
            scopes[path_of(page.address)] = page.unchecked_rules
        elif not (page.failure and page.failure.code in _ABSENT):
            scopes.setdefault(path_of(page.url), None)
    return Extent.of(coverage, scopes, truncated=progress.truncated)


def compared(report: Report, earlier: Report | None, policy: GatePolicy) -> Report:
    """With no earlier report the asset did not exist then, so all its findings are new."""
    scan, findings = report.scan, list(report.findings)
    if scan.summary is None:
        return report
    marks = _marks(report)
    baseline = Baseline.of(earlier.scan.id, _extent(earlier), _marks(earlier)) if earlier else None
    for finding, mark in zip(findings, marks, strict=True):
        finding.baseline_state = baseline.state_of(*mark) if baseline else "new"
    failures = [finding for finding in findings if finding.counts_as_failure]
    gate = evaluate_gate(
        policy,
        Counter(finding.severity for finding in failures),
        Counter(finding.severity for finding in failures if finding.baseline_state == "new"),
        incomplete=scan.result == "incomplete",
        manual_checks=scan.summary.manual_checks_required,
    )
    states = {finding.id: finding.baseline_state for finding in findings}
    for example in (each for group in report.issue_groups for each in group.examples):
        example.baseline_state = states[example.id]
    changes = count_changes(baseline, marks, _extent(report)) if baseline else None
    return replace(report, findings=findings, scan=replace(scan, quality_gate=gate, baseline=changes))


def _extent(report: Report) -> Extent:
    if report.coverage is None:
        return Extent(frozenset())
    return (
        site_extent(report.coverage, report.pages, report.scan.site) if report.scan.site else Extent.of(report.coverage)
    )


def _marks(report: Report) -> list[Mark]:
    paths = {page.id: path_of(page.address) for page in report.pages}
    is_bundle = bool(report.coverage and report.coverage.unchecked_rules)
    return [
        (
            each.fingerprint,
            each.rule_id,
            paths[each.page.id] if each.page else each.location.get("file", "") * is_bundle,
        )
        for each in report.findings
    ]
