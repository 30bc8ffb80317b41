"""Lays a baseline over a finished report. A baseline file never leaves the user's machine, while a scan may."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from preflight.assessment.baseline import Baseline, Mark
from preflight.assessment.extent import DAMAGED, Extent
from preflight.assessment.gate import GateCounts, evaluate_gate
from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import Coverage
from preflight.reports.model import PageRecord, Report, SiteProgress

# With these, a page's own address has said that it is no longer there.
GONE = ("not_found", "gone", "duplicate", "redirected_off_site")


def site_extent(coverage: Coverage, pages: Iterable[PageRecord], progress: SiteProgress) -> Extent:
    scopes: dict[str, Collection[str] | None] = {}
    damaged, gone, lost_links = set(), set(), False
    for page in pages:
        code = page.failure.code if page.failure else None
        if page.status == "completed":
            scopes[page.scope] = page.unchecked_rules
        elif code in GONE:
            gone.add(page.scope)
        else:
            scopes.setdefault(page.scope, None)
            damaged |= {page.scope} if code in DAMAGED else set()
        lost_links |= page.asset_type == "url" and (
            page.status in ("failed", "cancelled") or page.result == "incomplete"
        )
    return replace(
        Extent.of(coverage),
        scopes=scopes,
        met_every_scope=not progress.truncated,
        damaged=frozenset(damaged),
        gone=frozenset(gone - scopes.keys()),
        lost_links=lost_links,
        include=tuple(progress.include),
        exclude=tuple(progress.exclude),
    )


def extent_of(report: Report) -> Extent:
    if report.coverage is None:
        return Extent(frozenset())
    site = report.scan.site
    return site_extent(report.coverage, report.pages, site) if site else Extent.of(report.coverage)


def marks_of(report: Report) -> list[Mark]:
    scopes = {page.id: page.scope for page in report.pages}
    is_bundle = bool(report.coverage and report.coverage.unchecked_rules)
    return [
        Mark.of(each, scopes[each.page.id] if each.page else each.location.get("file", "") * is_bundle)
        for each in report.findings
    ]


def compared(report: Report, baseline: Baseline, policy: GatePolicy) -> Report:
    """The report must have a result."""
    scan, findings = report.scan, list(report.findings)
    comparison = baseline.compare(marks_of(report), extent_of(report))
    comparison.label(findings)
    labelled = {finding.id: finding for finding in findings}
    for group in report.issue_groups:
        group.examples = [labelled[example.id] for example in group.examples]
    counts = GateCounts(compared=True)
    for finding in findings:
        counts.add(finding)
    result = "incomplete" if comparison.limitations else scan.result
    manual_checks = scan.summary.manual_checks_required if scan.summary else 0
    gate = evaluate_gate(policy, counts, incomplete=result == "incomplete", manual_checks=manual_checks)
    return replace(
        report,
        findings=findings,
        limitations=[*comparison.limitations, *report.limitations],
        scan=replace(scan, result=result, quality_gate=gate, gate_policy=policy, baseline=comparison.changes),
    )
