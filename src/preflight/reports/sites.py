"""The bounded parts of a site that reports show. Each reads its stream once, and no further than it must."""

import heapq
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from preflight.assessment.records import Summary
from preflight.engines.common.wording import counted
from preflight.reports.model import IssueGroup, PageRecord, Report, is_about_pages
from preflight.standards.kinds import KINDS

TOP_FIXES = 10
NAMED_IN_HEADLINE = 5
Gap = Literal["failed", "document", "skipped", "cancelled"]


@dataclass(frozen=True, slots=True)
class LeadingGroups:
    groups: list[IssueGroup]
    # Of the whole site.
    summary: Summary
    # The findings of the groups that were wanted, but came after the limit.
    findings_left_out: int

    @property
    def top_fixes(self) -> list[IssueGroup]:
        return [
            group for group in self.groups[:TOP_FIXES] if group.outcome == "failed" and is_about_pages(group.rule_id)
        ]

    @property
    def failures_left_out(self) -> int:
        return self.summary.failures - sum(group.finding_count for group in self.groups if group.outcome == "failed")

    @property
    def promise(self) -> str:
        """What the top fixes would achieve. Empty where there are none."""
        removed, total = sum(group.finding_count for group in self.top_fixes), self.summary.failures
        if not removed:
            return ""
        subject = "This fix removes" if len(self.top_fixes) == 1 else f"These {len(self.top_fixes)} fixes remove"
        if removed == total:
            return f"{subject} every failure that was found."
        share = f"{100 * removed // total}%" if 100 * removed >= total else "under 1%"
        return f"{subject} {removed:,} of the {counted(total, 'failure')} found ({share})."

    @property
    def omission(self) -> str:
        """Empty where every group is listed."""
        if not self.findings_left_out:
            return ""
        return (
            f"Only the first {counted(len(self.groups), 'issue group')} are listed. The others hold "
            f"{counted(self.findings_left_out, 'issue')}; the CSV and JSON reports have them all."
        )


def leading_groups(report: Report, limit: int, *, pages_only: bool = False) -> LeadingGroups:
    summary, groups = report.scan.summary or Summary(), iter(report.issue_groups)
    if pages_only:
        groups = (group for group in groups if is_about_pages(group.rule_id))
    listed = list(islice(groups, limit))
    if pages_only:
        return LeadingGroups(listed, summary, sum(group.finding_count for group in groups))
    return LeadingGroups(
        listed, summary, summary.failures + summary.needs_review - sum(each.finding_count for each in listed)
    )


@dataclass(frozen=True, slots=True)
class PageLists:
    riskiest: list[PageRecord]
    documents: list[PageRecord]
    # Of "pages" and of "documents".
    scanned: Counter[str]
    gaps: dict[Gap, list[PageRecord]]
    gap_counts: Counter[Gap]
    # The first few that make the scan incomplete.
    incomplete: list[PageRecord]


def page_lists(report: Report, most_pages: int, most_documents: int) -> PageLists:
    heaps: dict[str, list[tuple[int, bool, int, int, PageRecord]]] = {"pages": [], "documents": []}
    lists = PageLists([], [], Counter(), {"failed": [], "document": [], "skipped": [], "cancelled": []}, Counter(), [])
    for number, page in enumerate(report.pages):
        if (page.status == "failed" or page.result == "incomplete") and len(lists.incomplete) < NAMED_IN_HEADLINE:
            lists.incomplete.append(page)
        if page.status == "completed":
            name, limit = ("documents", most_documents) if KINDS[page.asset_type].is_document else ("pages", most_pages)
            failures = page.summary.failures if page.summary else 0
            entry = (page.risk_score or 0, page.result == "incomplete", failures, -number, page)
            (heapq.heappush if len(heaps[name]) < limit else heapq.heappushpop)(heaps[name], entry)
            lists.scanned[name] += 1
        else:
            gap = _gap_of(page)
            lists.gap_counts[gap] += 1
            if lists.gap_counts[gap] <= (most_documents if gap == "document" else most_pages):
                lists.gaps[gap].append(page)
    lists.riskiest.extend(entry[-1] for entry in sorted(heaps["pages"], reverse=True))
    lists.documents.extend(entry[-1] for entry in sorted(heaps["documents"], reverse=True))
    return lists


def _gap_of(page: PageRecord) -> Gap:
    if page.status == "skipped":
        return (
            "document"
            if KINDS[page.asset_type].is_document or (page.failure and page.failure.code == "unsupported_document")
            else "skipped"
        )
    return "failed" if page.status == "failed" else "cancelled"
