"""Gives each page of a closed site scan the findings that come from comparing it with the others."""

from dataclasses import replace

from sqlalchemy import delete, select, update

from preflight.assessment.baseline import Mark
from preflight.assessment.checked import Checked
from preflight.assessment.extent import Extent
from preflight.assessment.records import Finding, PageRef
from preflight.assessment.suppressions import Suppressor
from preflight.engines.contract import Check, EngineResult
from preflight.engines.web.catalog.site import RULE_IDS
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge, verdict_of
from preflight.scans.findings import among, store_findings
from preflight.scans.tables import FindingRow, Scan
from preflight.sites.baselines import baseline_at
from preflight.sites.consistency import Habits
from preflight.sites.tables import SitePage
from preflight.workbench import Workbench

_BATCH = 50
_ALONE = Check("skipped", "This rule compares pages, and the scan had only one.")


class AcrossPages:
    def __init__(self, bench: Workbench, scan: Scan, suppressor: Suppressor, baseline: Extent | None) -> None:
        self._bench = bench
        self._scan = scan
        self._suppressor = suppressor
        self._baseline = baseline
        self._rules = scan.plan.request("url").rule_ids.intersection(RULE_IDS)
        self._habits = Habits()
        query = select(SitePage.number, SitePage.checked).where(SitePage.scan_id == scan.id)
        for _, checked in bench.runtime.rows_in_batches(query, SitePage.number, _BATCH) if self._rules else ():
            bench.give_way()
            if checked and checked.outline:
                self._habits.add(checked.scope, checked.outline)

    def judge(self, page: SitePage, findings: dict[int, Finding], checked: Checked) -> tuple[Checked, int]:
        """Adds to `findings`, by position. Gives the page's checks, and how many of the baseline's are gone."""
        if not (self._rules and checked.outline):
            return checked, 0
        compared = self._habits.pages > 1
        seen = list(self._habits.departures(checked.scope, checked.outline)) if compared else []
        examined, url = Examined("url", {"": EngineResult(seen)}), page.present().address
        plan = self._scan.plan
        found = (
            judge(examined, plan, suppressor=self._suppressor, url=url, scope=checked.scope).findings if seen else []
        )
        for finding in found:
            finding.page = PageRef(page.id, page.url)
        resolved = self._compare_with_baseline(found, checked) if compared else 0
        after = replace(
            checked, checks=checked.checks | dict.fromkeys(self._rules, Check("ran") if compared else _ALONE)
        )
        # An earlier run of this job may have stored them.
        stored = {position: each for position, each in findings.items() if each.rule_id in self._rules}
        if after != checked or list(map(_gist, stored.values())) != list(map(_gist, found)):
            for position in stored:
                del findings[position]
            start = max(findings, default=page.positions.start - 1) + 1
            findings.update(enumerate(found, start))
            self._store(page, after, list(findings.values()), found, start, replacing=bool(stored))
        return after, resolved

    def _compare_with_baseline(self, found: list[Finding], checked: Checked) -> int:
        baseline_id = self._scan.record.options.compare_to_baseline
        if not (baseline_id and self._baseline):
            return 0
        with self._bench.runtime.read() as db:
            baseline = baseline_at(db, baseline_id, self._baseline, checked.scope)
        baseline = replace(baseline, marks=[mark for mark in baseline.marks if mark.rule_id in self._rules])
        partly_seen = frozenset([checked.scope] if checked.partly_seen else [])
        extent = Extent(self._rules, {checked.scope: ()}, partly_seen=partly_seen)
        comparison = baseline.compare([Mark.of(finding, checked.scope) for finding in found], extent)
        comparison.label(found)
        return comparison.changes.resolved

    def _store(
        self,
        page: SitePage,
        checked: Checked,
        findings: list[Finding],
        added: list[Finding],
        start: int,
        *,
        replacing: bool,
    ) -> None:
        unchecked = [rule for rule in page.unchecked_rules if rule not in self._rules]
        unchecked += [rule for rule in checked.unchecked_rules if rule in self._rules]
        changes: dict[str, object] = {"checked": checked, "unchecked_rules": unchecked}
        verdict = verdict_of(self._scan.plan, page.asset_type, [(findings, checked)])
        changes |= {"result": verdict.result, "summary": verdict.summary}
        with self._bench.runtime.write() as db:
            if replacing:
                ours = among(self._scan.id, page.positions), FindingRow.rule_id.in_(self._rules)
                db.change(delete(FindingRow).where(*ours))
            if db.change(update(SitePage).where(SitePage.id == page.id).values(changes)):
                store_findings(db, self._scan.id, added, start=start, scope=checked.scope)


def _gist(finding: Finding) -> tuple[str, str, str]:
    return finding.fingerprint, finding.message, finding.baseline_state
