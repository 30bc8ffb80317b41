"""Assesses one scanned page against the scan's plan, suppressions and baseline."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from sqlalchemy import select

from preflight.assessment.assess import unchecked_rules
from preflight.assessment.baseline import Baseline
from preflight.assessment.findings import Checked, Normalizer, worst_first
from preflight.assessment.records import Finding, PageRef, ScanResult, Summary
from preflight.assessment.tally import Tally, Verdict
from preflight.platform.runtime import Db
from preflight.platform.urls import path_of
from preflight.policy.suppressions import active_suppressor
from preflight.scans.baselines import extent_of, marks_of
from preflight.scans.tables import Scan
from preflight.sites.tables import SitePage
from preflight.sites.territory import key_of
from preflight.sites.visits import Scanned
from preflight.standards.rules import AssetType


@dataclass(frozen=True, slots=True)
class Judgement:
    findings: list[Finding]
    checked: Checked
    result: ScanResult
    risk_score: int | None
    summary: Summary
    unchecked_rules: list[str]
    resolved: int


def page_verdict(scan: Scan, asset_type: AssetType, findings: list[Finding], checked: Checked) -> Verdict:
    tally = Tally(scan.plan, asset_type, compared=scan.record.options.compare_to_baseline is not None)
    tally.add(findings, checked)
    return tally.verdict()


class Judge:
    """Made once for a run of pages."""

    def __init__(self, db: Db, scan: Scan) -> None:
        self._runtime = db.runtime
        self._scan = scan
        self._suppressor = active_suppressor(db, scan.project_id, scan.environment, scan.record.asset_key)
        self._baseline_id = scan.record.options.compare_to_baseline
        self._extent = extent_of(db, self._baseline_id)
        self._normalizer: Callable[[AssetType], Normalizer] = cache(lambda kind: Normalizer(scan.plan, kind))

    def judge(self, page: SitePage, visit: Scanned) -> Judgement:
        scope, normalizer = path_of(visit.address), self._normalizer(visit.asset_type)
        findings, checked = normalizer.findings(visit.result, scope), normalizer.checked(visit.result)
        baseline, reference = self._baseline_at(visit.address), PageRef(page.id, page.url)
        for finding in findings:
            finding.page = reference
            self._suppressor.apply(finding, visit.address)
            if baseline:
                finding.baseline_state = baseline.state_of(finding.fingerprint, finding.rule_id, scope)
        findings.sort(key=worst_first)
        unchecked, present = unchecked_rules(checked), {finding.fingerprint for finding in findings}
        examined = checked.checks.keys() - unchecked
        marks = baseline.marks.items() if baseline else ()
        verdict = page_verdict(self._scan, visit.asset_type, findings, checked)
        return Judgement(
            findings,
            checked,
            verdict.result,
            verdict.risk_score,
            verdict.summary,
            [rule_id for rule_id in unchecked if not normalizer.is_too_deep(rule_id)],
            sum(fingerprint not in present and rule_id in examined for fingerprint, (rule_id, _) in marks),
        )

    def _baseline_at(self, url: str) -> Baseline | None:
        """With the findings of this one page alone."""
        if self._baseline_id is None or self._extent is None:
            return None
        same_page = select(SitePage).where(SitePage.scan_id == self._baseline_id, SitePage.scope_key == key_of(url))
        with self._runtime.read() as db:
            earlier = db.scalar(same_page)
            marks = marks_of(db, self._baseline_id, earlier.positions) if earlier else ()
            return Baseline.of(self._baseline_id, self._extent, marks)
