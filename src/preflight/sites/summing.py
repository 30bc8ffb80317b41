"""Adds up a closed site scan, a page at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from sqlalchemy import select, update
from sqlalchemy.orm import undefer

from preflight.assessment.checked import Checked
from preflight.assessment.extent import Extent
from preflight.assessment.records import Finding
from preflight.assessment.risk import site_risk_score
from preflight.assessment.suppressions import Suppressor
from preflight.assessment.tally import Tally, Verdict
from preflight.pipeline.judging import verdict_of
from preflight.platform.runtime import Db
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan
from preflight.sites.across import AcrossPages
from preflight.sites.groups import Grouper
from preflight.sites.omissions import WARNING_OF
from preflight.sites.tables import SitePage
from preflight.standards.kinds import DOCUMENT_TYPES
from preflight.usage.prices import Charges, Component
from preflight.workbench import Workbench

BATCH = 50
FINDINGS_BATCH = 500


class SiteSum:
    def __init__(self, bench: Workbench, scan: Scan, suppressor: Suppressor, baseline: Extent | None) -> None:
        documents = DOCUMENT_TYPES if scan.target and scan.target.include_documents else ()
        self.tally = Tally(scan.plan, "url", *documents, compared=baseline is not None)
        self._baseline = baseline
        self.groups = Grouper()
        self.risks: list[int] = []
        self.baseline_states: Counter[str] = Counter()
        self.charges: Charges = {}
        self.contents: dict[str, str] = {}
        # The documents that were not scanned, by the warning that says why.
        self.omitted: defaultdict[str, list[str]] = defaultdict(list)
        # The baseline's scopes of the documents that have another now.
        self.renamed: set[str] = set()
        self._web_pages = 0
        self._bench = bench
        self._scan = scan
        self._suppressor = suppressor
        self._across = AcrossPages(bench, scan, suppressor, baseline)

    def add_all_pages(self) -> None:
        query = select(SitePage.number, SitePage).where(SitePage.scan_id == self._scan.id)
        for _, page in self._bench.runtime.rows_in_batches(
            query.options(undefer(SitePage.checked)), SitePage.number, BATCH
        ):
            self._bench.give_way()
            if page.checked:
                self._add(page, page.checked)
                self.contents[page.present().scope] = page.content_digest or page.id
            elif page.failure and (warning := WARNING_OF.get(page.failure.code)):
                self.omitted[warning].append(page.url)
        self._mark_template_faults()

    def verdict(self) -> Verdict:
        verdict = self.tally.verdict()
        faults = sorted({*verdict.coverage.template_faults, *self.groups.on_most(self._web_pages)})
        coverage = replace(verdict.coverage, template_faults=faults)
        return replace(verdict, coverage=coverage, risk_score=site_risk_score(self.risks))

    def _mark_template_faults(self) -> None:
        """Each page could only guess, from what holds the fault. Now it is known what recurs."""
        if not (right := self.groups.misjudged()):
            return
        runtime, scan_id = self._bench.runtime, self._scan.id
        query = select(FindingRow.position, FindingRow.finding).where(FindingRow.scan_id == scan_id)
        wrong = (
            (position, replace(finding, in_template=not finding.in_template))
            for position, finding in runtime.rows_in_batches(query, FindingRow.position, FINDINGS_BATCH)
            if right.get(finding.component, finding.in_template) != finding.in_template
        )
        while batch := list(islice(wrong, FINDINGS_BATCH)):
            self._bench.give_way()
            with runtime.write() as db:
                self._replace(db, batch)

    def _replace(self, db: Db, findings: Iterable[tuple[int, Finding]]) -> None:
        for position, finding in findings:
            row = update(FindingRow).where(FindingRow.scan_id == self._scan.id, FindingRow.position == position)
            db.change(row.values(finding=finding))

    def _add(self, page: SitePage, checked: Checked) -> None:
        query = select(FindingRow.position, FindingRow.finding).where(among(self._scan.id, page.positions))
        with self._bench.runtime.read() as db:
            findings = dict(db.execute(query.order_by(FindingRow.position)).all())
        checked, resolved = self._across.judge(page, findings, checked)
        self._suppress_anew(page, findings, checked)
        self.tally.add(findings.values(), checked, page.url)
        for position, finding in findings.items():
            self.groups.add(page.number, position, finding)
            self.baseline_states[finding.baseline_state] += 1
            self.baseline_states["grown"] += finding.grown_from is not None
        self.baseline_states["resolved"] += page.resolved + resolved
        if page.renamed_from and page.renamed_from not in self.renamed:
            self.renamed.add(page.renamed_from)
        elif self._baseline and self._baseline.lacked(checked.scope):
            self.baseline_states["on_new_pages"] += sum(
                each.baseline_state == "recurring" for each in findings.values()
            )
        self.risks.append(page.risk_score or 0)
        self._web_pages += page.asset_type == "url"
        component: Component = "web_pages" if page.asset_type == "url" else "document_pages"
        self.charges[component] = self.charges.get(component, 0) + page.credits

    def _suppress_anew(self, page: SitePage, findings: dict[int, Finding], checked: Checked) -> None:
        """The suppressions that count are those active when the scan ends, which may be days after this page."""
        before = {position: finding.suppression for position, finding in findings.items()}
        self._suppressor.apply(list(findings.values()), page.present().address)
        changed = {position: each for position, each in findings.items() if each.suppression != before[position]}
        if not changed:
            return
        verdict = verdict_of(self._scan.plan, page.asset_type, [(list(findings.values()), checked)])
        page.risk_score = verdict.risk_score
        figures = {"result": verdict.result, "risk_score": verdict.risk_score, "summary": verdict.summary}
        with self._bench.runtime.write() as db:
            db.change(update(SitePage).where(SitePage.id == page.id).values(figures))
            self._replace(db, changed.items())
