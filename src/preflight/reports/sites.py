"""The bounded parts of a site that reports show. Each reads its stream once, and no further than it must."""

import heapq
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from preflight.assessment.records import Summary
from preflight.reports.model import IssueGroup, PageRecord, Report
from preflight.reports.text import counted
from preflight.standards.kinds import KINDS

TOP_FIXES = 10
Gap = Literal["failed", "document", "skipped", "cancelled"]


@dataclass(frozen=True, slots=True)
class LeadingGroups:
    groups: list[IssueGroup]
    # Of the whole site.
    summary: Summary

    @property
    def top_fixes(self) -> list[IssueGroup]:
        return [group for group in self.groups[:TOP_FIXES] if group.outcome == "failed"]

    @property
    def failures_left_out(self) -> int:
        return self.summary.failures - sum(group.finding_count for group in self.groups if group.outcome == "failed")

    @property
    def findings_left_out(self) -> int:
        return self.summary.failures + self.summary.needs_review - sum(group.finding_count for group in self.groups)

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
            f"{counted(self.findings_left_out, 'finding')}; the JSON report and the data ZIP have them all."
        )


def leading_groups(report: Report, limit: int) -> LeadingGroups:
    return LeadingGroups(list(islice(report.issue_groups, limit)), report.scan.summary or Summary())


@dataclass(frozen=True, slots=True)
class PageLists:
    riskiest: list[PageRecord]
    gaps: dict[Gap, list[PageRecord]]
    gap_counts: Counter[Gap]


def page_lists(report: Report, limit: int) -> PageLists:
    """Each list holds at most `limit` pages."""
    heap: list[tuple[int, bool, int, int, PageRecord]] = []
    gaps: dict[Gap, list[PageRecord]] = {"failed": [], "document": [], "skipped": [], "cancelled": []}
    counts: Counter[Gap] = Counter()
    for number, page in enumerate(report.pages):
        if page.status == "completed":
            failures = page.summary.failures if page.summary else 0
            entry = (page.risk_score or 0, page.result == "incomplete", failures, -number, page)
            (heapq.heappush if len(heap) < limit else heapq.heappushpop)(heap, entry)
            continue
        gap = _gap_of(page)
        counts[gap] += 1
        if counts[gap] <= limit:
            gaps[gap].append(page)
    return PageLists([entry[-1] for entry in sorted(heap, reverse=True)], gaps, counts)


def _gap_of(page: PageRecord) -> Gap:
    if page.status == "skipped":
        return (
            "document"
            if KINDS[page.asset_type].is_document or (page.failure and page.failure.code == "unsupported_document")
            else "skipped"
        )
    return "failed" if page.status == "failed" else "cancelled"
