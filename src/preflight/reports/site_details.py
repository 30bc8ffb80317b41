"""The findings behind the issues and pages that a site's report lists, from one pass over all of them."""

from collections.abc import Iterable
from dataclasses import dataclass

from preflight.assessment.records import Finding
from preflight.reports.causes import Cause, add_finding, keep_findings
from preflight.reports.model import IssueGroup, PageRecord, Report

MAX_PLACES_OF_AN_ISSUE = 1000
MAX_PLACES_OF_ALL_ISSUES = 20_000
MAX_FINDINGS_OF_A_CAUSE = 50
MAX_FINDINGS_OF_ALL_PAGES = 10_000


@dataclass(frozen=True, slots=True)
class SiteDetails:
    # By component.
    places: dict[str, list[Finding]]
    # By page id, and then by rule.
    causes: dict[str, dict[str, Cause]]


def site_details(report: Report, groups: Iterable[IssueGroup], pages: Iterable[PageRecord]) -> SiteDetails:
    details = SiteDetails({}, {page.id: {} for page in pages})
    room, shares = MAX_PLACES_OF_ALL_ISSUES, {}
    # The smallest first, so that one template's places crowd out no other issue's.
    ordered = sorted(groups, key=lambda group: group.finding_count)
    for index, group in enumerate(ordered):
        shares[group.component] = min(group.finding_count, MAX_PLACES_OF_AN_ISSUE, room // (len(ordered) - index))
        details.places[group.component] = []
        room -= shares[group.component]
    for finding in report.findings:
        places = details.places.get(finding.component)
        if places is not None and len(places) < shares[finding.component] and not finding.suppression:
            places.append(finding)
        if finding.page and (causes := details.causes.get(finding.page.id)) is not None:
            del add_finding(causes, finding).findings[MAX_FINDINGS_OF_A_CAUSE:]
    keep_findings([each for causes in details.causes.values() for each in causes.values()], MAX_FINDINGS_OF_ALL_PAGES)
    return details
