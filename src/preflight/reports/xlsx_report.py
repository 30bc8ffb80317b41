"""The workbook for triage."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from preflight.assessment.embeds import Embedded
from preflight.assessment.records import CoverageItem, Finding, Summary
from preflight.engines.common.wording import counted
from preflight.reports import views, wording
from preflight.reports.causes import Cause, causes_of, causes_with_findings, keep_findings, merged
from preflight.reports.model import DISCLAIMER, IssueGroup, PageRecord, Report
from preflight.reports.overview import Overview, coverage_of, overview_of, rule_notes
from preflight.reports.sites import LeadingGroups, leading_groups
from preflight.reports.workbook import Book, Cell, open_book
from preflight.standards.rules import SEVERITIES, Repair

MAX_FINDINGS = 100_000
MAX_GROUPS = 5000

Facts = Iterable[tuple[str, Cell]]

_FIGURES = {"Result": 20, "Risk": 8, **{name.capitalize(): 10 for name in SEVERITIES}, "Needs review": 15}
_TARGETS = {"Target": 60, "Rank": 8, "Type": 16, **_FIGURES, "Gate": 12, "Fix first": 50, "Not checked": 70}
_PAGES = {"URL": 70, "Type": 16, "Status": 12, **_FIGURES, "Reason": 50, "Linked from": 70}
_FIX = {"Fix": 60, "Requirements": 34, "Rule": 28}
_PLAN = {"Check": 44, "Order": 9, "Severity": 11, "Failures": 11, "Needs review": 15}
_GROUPS = {"Check": 44, "Rank": 8, "Outcome": 14, "Severity": 11, "Findings": 11, "Pages": 9, "Example": 60}
_FINDINGS = {
    "Check": 36,
    "Outcome": 14,
    "Severity": 11,
    "Where": 34,
    "What is wrong": 56,
    "Excerpt": 44,
    "Element": 34,
    "Places": 9,
    "Baseline": 14,
    "Suppressed because": 24,
    **_FIX,
    "Fingerprint": 68,
}
_EMBEDS = {"Address": 70, "Kind": 22, "Name": 40, "State": 26, "Seconds": 11, "Pages": 9, "First pages": 70}
_PAGES_IN_A_CELL = 20
_COVERAGE = {
    "Requirement": 15,
    "Title": 40,
    "Profile": 26,
    "Level": 8,
    "Status": 21,
    "Findings": 11,
    "Suppressed": 13,
    "Automation": 13,
    "What a person must check": 70,
    "Rules that did not run": 40,
}


def write_xlsx(report: Report, out: IO[bytes]) -> None:
    overview = overview_of([report])
    with open_book(out, f"Accessibility report: {overview.name}", overview.ended_at) as book:
        summary = book.cover("Summary", "Accessibility report")
        summary.add_facts(_verdict(overview))
        if wording.standing_of(report) != "not_scanned":
            summary.add_facts(_add_site(book, report) if report.scan.kind == "site" else _add_single(book, report))
            _add_embeds(book, [report])
            book.table("Coverage", _COVERAGE, map(_coverage_row, coverage_of([report])))
        summary.add_facts([*_gaps(report), *_legal(report), *overview.facts, ("Notice", DISCLAIMER)])


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    overview = overview_of(reports)
    targets = [(report, causes_with_findings(report)) for report in reports]
    causes = [cause for _, found in targets for cause in found]
    omission = _omission(causes)
    with open_book(out, f"Accessibility report: {overview.name}", overview.ended_at) as book:
        legal = dict.fromkeys(fact for report in reports for fact in _legal(report))
        coverage = ("Coverage", "That sheet gives each requirement's worst status among the targets that were scanned.")
        facts = [*_verdict(overview), *omission, coverage, *legal, *overview.facts, ("Notice", DISCLAIMER)]
        book.cover("Summary", "Accessibility report").add_facts(facts)
        book.table("Targets", _TARGETS, (_target_row(rank, *each) for rank, each in enumerate(targets, 1)))
        _add_plan(book, merged(causes), "Targets")
        rows = (
            [wording.name_of(report), *_finding_row(finding)]
            for report, found in targets
            for cause in found
            for finding in cause.findings
        )
        book.table("Findings", {"Target": 44} | _FINDINGS, rows)
        _add_embeds(book, reports)
        book.table("Coverage", _COVERAGE, map(_coverage_row, coverage_of(reports)))


def _add_single(book: Book, report: Report) -> Facts:
    """Returns what the summary should say of these sheets."""
    causes = causes_of(report)
    omission = _omission(causes)
    _add_plan(book, causes)
    book.table("Findings", _FINDINGS, (_finding_row(finding) for cause in causes for finding in cause.findings))
    return omission


def _add_site(book: Book, report: Report) -> Facts:
    """Returns what the summary should say of these sheets."""
    leading = leading_groups(report, MAX_GROUPS)
    groups = list(enumerate(leading.groups, 1))
    book.table("Pages", _PAGES, map(_page_row, report.pages))
    book.table("Issue groups", _GROUPS | _FIX, (_group_row(*each) for each in groups))
    examples = ([rank, *_finding_row(finding)] for rank, group in groups for finding in group.examples)
    book.table("Findings", {"Group": 9} | _FINDINGS, examples)
    _add_plan(book, causes_of(report), "Pages")
    return _site_facts(report, leading)


def _add_embeds(book: Book, reports: Sequence[Report]) -> None:
    if embeds := views.embeds_of(reports):
        book.table("Recordings and embeds", _EMBEDS, map(_embed_row, embeds))


def _embed_row(each: Embedded) -> list[Cell]:
    kind, state = views.EMBED_KINDS[each.kind], views.EMBED_STATES[each.state]
    return [each.url, kind, each.name, state, each.seconds, each.page_count, "\n".join(each.pages[:_PAGES_IN_A_CELL])]


def _add_plan(book: Book, causes: list[Cause], spread: str | None = None) -> None:
    planned = [cause for cause in causes if cause.repair and cause.state != "suppressed"]
    rows = (
        [
            *(cause.title, order, cause.severity, cause.counts["failed"], cause.counts["needs_review"]),
            *([cause.spread] if spread else []),
            *(_steps(cause.repair), wording.cited(cause.requirements), cause.rule_id),
        ]
        for order, cause in enumerate(planned, 1)
    )
    book.table("Repair plan", _PLAN | ({spread: 10} if spread else {}) | _FIX, rows)


def _verdict(overview: Overview) -> Facts:
    yield "Target", overview.name
    yield "Result", f"{wording.STANDINGS[overview.standing]}. {overview.explanation}"
    yield "Quality gate", wording.gate_of(overview.gate, overview.leniency)
    yield "Risk, 0 to 100", "Unknown" if overview.risk is None else overview.risk
    if summary := overview.summary:
        yield "Failures", ", ".join(f"{getattr(summary, name):,} {name}" for name in SEVERITIES)
        yield "Needs review", summary.needs_review
        yield "Suppressed", summary.suppressed
    if overview.changes:
        yield "Since the baseline", wording.changes_of(overview.changes)


def _site_facts(report: Report, leading: LeadingGroups) -> Facts:
    yield "Fix first", leading.promise
    for rank, group in enumerate(leading.top_fixes, 1):
        extent = f"{counted(group.finding_count, 'failure')} on {counted(group.page_count, 'page')}"
        yield f"Fix {rank}", f"{group.title}: {extent}. {_example(group)}"
    if site := report.scan.site:
        names = ("discovered", "completed", "failed", "skipped", "cancelled")
        yield "Pages and documents", ", ".join(f"{getattr(site.counters, name):,} {name}" for name in names)
    yield "Left out", leading.omission
    yield "Left out", "The sheet Findings has examples of each issue group. The JSON report has every issue."


def _omission(causes: list[Cause]) -> Facts:
    """Cuts the findings to what a workbook should hold, and says so."""
    total, kept = sum(cause.total for cause in causes), keep_findings(causes, MAX_FINDINGS)
    notice = f"The sheet Findings lists {kept:,} of {total:,} issues. The JSON report has them all."
    return [("Left out", notice)] if kept < total else []


def _gaps(report: Report) -> Facts:
    yield from (("Not checked" if each.incomplete else "Limitation", each.text) for each in report.limitations)
    yield from (("Limitation", f"{why} Rules: {', '.join(ids)}.") for why, ids in rule_notes(report).items())


def _legal(report: Report) -> Facts:
    for assessment in report.legal:
        label = f"Legal context: {wording.profile_title(assessment.profile)}"
        yield label, "Declared." if assessment.status == "declared" else "Not assessed: nothing was declared."
        yield from ((label, f"{each.message} ({each.article})") for each in assessment.indications)


def _figures(result: str, risk: int | None, summary: Summary | None) -> list[Cell]:
    return [result, risk, *(getattr(summary, name, None) for name in (*SEVERITIES, "needs_review"))]


def _target_row(rank: int, report: Report, causes: list[Cause]) -> list[Cell]:
    scan, standing = report.scan, wording.standing_of(report)
    gaps = [wording.refusal_of(scan)] if standing == "not_scanned" else [each.text for each in report.limitations]
    return [
        *(wording.name_of(report), rank, wording.kind_of(scan)),
        *_figures(wording.STANDINGS[standing], wording.risk_of(scan), scan.summary),
        wording.GATES[scan.quality_gate.status] if scan.quality_gate else None,
        next((cause.repair.summary for cause in causes if cause.repair and cause.state == "failed"), None),
        "\n".join(gaps),
    ]


def _page_row(page: PageRecord) -> list[Cell]:
    return [
        *(page.url, wording.ASSET_TYPES[page.asset_type], page.status),
        *_figures(wording.STANDINGS[page.result or "not_scanned"], wording.risk_of(page), page.summary),
        page.failure.message if page.failure else None,
        "\n".join(page.linked_from),
    ]


def _group_row(rank: int, group: IssueGroup) -> list[Cell]:
    first = next(iter(group.examples), None)
    return [
        *(group.title, rank, wording.STATES[group.outcome], group.severity, group.finding_count, group.page_count),
        _example(group),
        *((_steps(first.repair), wording.cited(first.requirements)) if first else (None, None)),
        group.rule_id,
    ]


def _example(group: IssueGroup) -> str:
    parts = [(each.message, wording.where(each), wording.path_to(each.location)) for each in group.examples[:1]]
    return "\n".join(part for each in parts for part in each if part)


def _finding_row(finding: Finding) -> Iterator[Cell]:
    yield from (finding.title, wording.STATES[wording.state_of(finding)], finding.severity)
    yield "\n".join([wording.where(finding), *wording.other_places(finding)])
    yield from (finding.message, wording.quoted(finding.location), wording.path_to(finding.location))
    yield from (finding.occurrences, wording.BASELINE_STATES[finding.baseline_state])
    yield finding.suppression.reason if finding.suppression else None
    yield finding.repair.summary if finding.repair else None
    yield from (wording.cited(finding.requirements), finding.rule_id, finding.fingerprint)


def _coverage_row(item: CoverageItem) -> list[Cell]:
    return [
        *(item.requirement_id, item.title, item.profile, item.level, wording.COVERAGE[item.status]),
        *(item.finding_count, item.suppressed_count, item.automation, item.manual_procedure),
        ", ".join(item.rules_not_run),
    ]


def _steps(repair: Repair | None) -> str | None:
    if repair is None:
        return None
    return "\n".join([repair.summary, *(f"• {step}" for step in repair.steps)])
