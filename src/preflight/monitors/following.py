"""Brings one item and its issues up to what a run saw."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from preflight.assessment.extent import Extent
from preflight.assessment.likeness import pair
from preflight.assessment.records import Finding, Summary
from preflight.monitors.sections import assign
from preflight.monitors.tables import Issue, Item, Monitor
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.reports.model import PageRecord
from preflight.reports.monitor_model import IssueState
from preflight.reports.wording import path_to, where_inside
from preflight.sites.territory import key_of
from preflight.standards.kinds import KINDS
from preflight.standards.rules import SEVERITIES

_SHOWN = 500


@dataclass(frozen=True, slots=True)
class Sighting:
    page: PageRecord
    scope: str
    content_digest: str | None
    findings: Sequence[Finding]


@dataclass(frozen=True, slots=True)
class Follower:
    """For one completed run. The caller holds the monitor's lock. Each step may be repeated."""

    scan_id: str
    at: datetime
    extent: Extent
    # People's decisions on findings for review, by fingerprint.
    reviews: Mapping[str, Literal["confirm", "dismiss"]]
    is_site: bool

    def meet(self, db: Db, monitor: Monitor, seen: Sighting) -> None:
        page = seen.page
        item = db.scalar(select(Item).where(Item.monitor_id == monitor.id, Item.scope_key == key_of(seen.scope)))
        if item and item.met_in == self.scan_id and (item.scan_id == self.scan_id or page.status != "completed"):
            return
        renamed = None if item else self._before_renaming(db, monitor, page)
        item = item or renamed or Item(id=new_id("itm"), monitor_id=monitor.id, first_seen_at=self.at)
        item.scope, item.scope_key, item.url = seen.scope, key_of(seen.scope), page.address
        item.present, item.met_in, item.failure, item.linked_from = True, self.scan_id, page.failure, page.linked_from
        if page.status == "completed" or item.result is None:
            item.asset_type = page.asset_type
            # A document in a format that no engine reads is skipped under the type of a page.
            item.is_document = KINDS[page.asset_type].is_document or page.status == "skipped"
        if page.status == "completed":
            item.changed_at = self.at if seen.content_digest != item.content_digest else item.changed_at
            item.sha256, item.content_digest = page.sha256 if item.is_document else None, seen.content_digest
            item.result, item.risk_score, item.checked_at = page.result, page.risk_score, self.at
            item.scan_id, item.page_id = self.scan_id, page.id or None
        item.sort()
        assign(db, item, monitor.sections)
        db.add(item)
        db.flush()
        if page.status == "completed":
            self._follow_issues(db, item, seen, was_renamed=renamed is not None)

    def lose(self, db: Db, item: Item) -> None:
        item.present = False
        for issue in db.scalars(select(Issue).where(Issue.item_id == item.id, Issue.state == "open")).all():
            self._move(issue, "removed")

    def _before_renaming(self, db: Db, monitor: Monitor, page: PageRecord) -> Item | None:
        if page.status != "completed" or page.asset_type == "url":
            return None
        same = select(Item).where(
            Item.monitor_id == monitor.id, Item.sha256 == page.sha256, Item.met_in != self.scan_id
        )
        copies = db.scalars(same.order_by(Item.present.desc(), Item.id))
        return next((each for each in copies.all() if self.extent.found_gone(each.scope)), None)

    def _follow_issues(self, db: Db, item: Item, seen: Sighting, *, was_renamed: bool) -> None:
        known = list(db.scalars(select(Issue).where(Issue.item_id == item.id).order_by(Issue.id)))
        pairs = _pair(seen.findings, known, by_place=was_renamed)
        doubted, current = {each.rule_id for each in seen.findings if each.lowered}, []
        for index, finding in enumerate(seen.findings):
            issue = pairs.get(index) or self._new_issue(db, item)
            if issue.state != "open":
                issue.returned_at, issue.times_returned = self.at, issue.times_returned + 1
                self._move(issue, "open")
            # A style sheet that did not load says nothing about a failure that was seen with it.
            if not (finding.lowered and issue.outcome == "failed"):
                _describe(issue, finding)
            issue.review = self.reviews.get(finding.fingerprint, issue.review)
            current.append(issue)
        met = {each.id for each in current}
        for issue in (each for each in known if each.state == "open" and each.id not in met):
            fate = self.extent.fate_of(issue.rule_id, seen.scope if self.is_site else "", issue.way)
            if fate == "resolved" and issue.rule_id not in doubted:
                self._move(issue, "fixed")
            else:
                current.append(issue)
        item.summary = _summary_of(current, seen.page.summary)
        if item.summary.failures and item.result == "no_detected_failures":
            item.result = "detected_failures"
        item.sort()

    def _new_issue(self, db: Db, item: Item) -> Issue:
        issue = Issue(id=new_id("iss"), monitor_id=item.monitor_id, item_id=item.id, section=item.section)
        issue.first_seen_at, issue.times_returned = self.at, 0
        self._move(issue, "open")
        db.add(issue)
        return issue

    def _move(self, issue: Issue, state: IssueState) -> None:
        issue.state, issue.changed_in, issue.closed_at = state, self.scan_id, None if state == "open" else self.at


def _pair(findings: Sequence[Finding], known: list[Issue], *, by_place: bool) -> dict[int, Issue]:
    """With the open issues first. A renamed document may have other fingerprints, and has the same places."""
    pairs: dict[int, Issue] = {}
    for issues in ([each for each in known if (each.state == "open") == is_open] for is_open in (True, False)):
        left = [index for index in range(len(findings)) if index not in pairs]
        pairs |= {left[new]: issues[old] for new, old in pair([findings[each] for each in left], issues).items()}
    taken = {each.id for each in pairs.values()}
    at_place: defaultdict[tuple[str, str, str], deque[Issue]] = defaultdict(deque)
    for issue in (each for each in known if by_place and each.id not in taken):
        at_place[issue.rule_id, issue.message, issue.where].append(issue)
    for index, finding in enumerate(findings if at_place else ()):
        if index not in pairs and (same := at_place[finding.rule_id, _stored(finding.message), _where(finding)]):
            pairs[index] = same.popleft()
    return pairs


def _stored(text: str) -> str:
    return text.replace("\0", " ")[:_SHOWN]


def _where(finding: Finding) -> str:
    return _stored(", ".join(filter(None, (where_inside(finding), path_to(finding.location)))))


def _describe(issue: Issue, finding: Finding) -> None:
    for name in ("fingerprint", "likeness", "way", "rule_id", "title", "severity", "outcome"):
        setattr(issue, name, getattr(finding, name))
    issue.message, issue.where = _stored(finding.message), _where(finding)
    issue.suppressed = finding.suppression is not None
    issue.rank = SEVERITIES.index(finding.severity) + len(SEVERITIES) * (finding.outcome != "failed")


def _summary_of(issues: Sequence[Issue], scanned: Summary | None) -> Summary:
    return Summary(
        **Counter[str](each.severity for each in issues if each.is_failure),
        manual_checks_required=scanned.manual_checks_required if scanned else 0,
        needs_review=sum(not (each.is_failure or each.is_set_aside) for each in issues),
        suppressed=sum(each.suppressed for each in issues),
    )
