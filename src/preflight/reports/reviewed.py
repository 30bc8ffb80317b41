"""A result as it stands after a person's decisions. Sealed reports, the risk and the gate never follow them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from preflight.assessment.coverage import summarize_coverage
from preflight.assessment.records import CoverageItem, Finding, RepairItem, RequirementRef, ScanResult, Summary
from preflight.reports.model import Decided, FindingDecision, PageRecord, Report, Review


def standing_decisions(reviews: Iterable[Review]) -> dict[str, tuple[Review, FindingDecision]]:
    """By the finding's id. The latest stands."""
    standing: dict[str, tuple[Review, FindingDecision]] = {}
    for review in reviews:
        standing |= {each.finding_id: (review, each) for each in review.findings}
        for finding_id in review.reopened:
            standing.pop(finding_id, None)
    return standing


def decided_among(findings: Iterable[Finding], reviews: Iterable[Review]) -> list[Decided]:
    decisions = standing_decisions(reviews)
    return [Decided(each, decisions[each.id][1]) for each in (findings if decisions else ()) if each.id in decisions]


def reviewed_figures(result: ScanResult, summary: Summary, decided: Sequence[Decided]) -> tuple[ScanResult, Summary]:
    open_ones = [each for each in decided if each.finding.suppression is None]
    confirmed: Counter[str] = Counter(each.finding.severity for each in open_ones if each.confirmed)
    failures = {severity: getattr(summary, severity) + count for severity, count in confirmed.items()}
    summary = replace(summary, needs_review=summary.needs_review - len(open_ones), **failures)
    if result == "incomplete":
        return result, summary
    result = "review_required" if summary.needs_review else "no_detected_failures"
    return "detected_failures" if summary.failures else result, summary


def reviewed_page(page: PageRecord, decided: Sequence[Decided]) -> PageRecord:
    """`decided` are those of its whole site."""
    ours = [each for each in decided if each.finding.page and each.finding.page.id == page.id]
    if not (ours and page.result and page.summary):
        return page
    result, summary = reviewed_figures(page.result, page.summary, ours)
    return replace(page, result=result, summary=summary)


def reviewed(report: Report, decided: Sequence[Decided]) -> Report:
    """A confirmed finding counts as a failure, and a dismissed one not at all. `findings` stay as they are."""
    scan, coverage = report.scan, report.coverage
    if not (decided and scan.result and scan.summary and coverage):
        return report
    result, summary = reviewed_figures(scan.result, scan.summary, decided)
    by_requirement: dict[RequirementRef, list[Decided]] = {}
    for each in decided:
        for requirement in each.finding.requirements:
            by_requirement.setdefault(requirement, []).append(each)
    items = [
        _item(each, by_requirement.get(RequirementRef(each.profile, each.requirement_id), []))
        for each in coverage.items
    ]
    profiles = {name: summarize_coverage(each for each in items if each.profile == name) for name in coverage.profiles}
    coverage = replace(coverage, items=items, summary=summarize_coverage(items), profiles=profiles)
    plan = report.repair_plan and [_repair(each, decided) for each in report.repair_plan]
    return replace(
        report,
        scan=replace(scan, result=result, summary=summary, coverage=coverage.summary),
        coverage=coverage,
        repair_plan=plan and [each for each in plan if each.failed_count or each.review_count],
    )


def _item(item: CoverageItem, decided: list[Decided]) -> CoverageItem:
    if not decided:
        return item
    dismissed = [each for each in decided if not each.confirmed]
    status, count = item.status, item.finding_count - len(dismissed)
    if len(dismissed) < len(decided):
        status = "failed"
    elif not count:
        status = "not_run" if item.rules_not_run else "no_detected_failures"
    suppressed = item.suppressed_count - sum(each.finding.suppression is not None for each in dismissed)
    return replace(item, status=status, finding_count=count, suppressed_count=suppressed)


def _repair(item: RepairItem, decided: Sequence[Decided]) -> RepairItem:
    ours = [each.confirmed for each in decided if each.finding.rule_id == item.rule_id and not each.finding.suppression]
    return replace(item, failed_count=item.failed_count + sum(ours), review_count=item.review_count - len(ours))
