"""Brings one item and its issues up to what a scan saw. The caller holds the project's lock."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import select

from preflight.assessment.changes import content_of, depends_on_styles, restyled, same_content
from preflight.assessment.extent import HELD_BACK, Extent
from preflight.assessment.likeness import pair
from preflight.assessment.plan import Plan
from preflight.assessment.records import Finding, ScanResult, Summary
from preflight.inventory.identity import Origin
from preflight.inventory.tables import Issue, Item, ItemScan, Version
from preflight.inventory.versions import make_present, version_with
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.reports.item_model import IssueState, Judgment
from preflight.reports.model import Failure
from preflight.reports.wording import path_to, where_inside
from preflight.standards.kinds import KINDS
from preflight.standards.rules import SEVERITIES, AssetType

_SHOWN = 500


@dataclass(frozen=True, slots=True)
class Sighting:
    """One page or document, as a scan saw it."""

    asset_type: AssetType
    content_digest: str
    result: ScanResult | None
    risk_score: int | None
    summary: Summary | None
    findings: Sequence[Finding]
    # People's decisions that hold for it, by fingerprint.
    reviews: Mapping[str, Judgment] = field(default_factory=dict)
    page_id: str | None = None
    # By which the scan's extent knows it. Only a site's pages have one.
    scope: str = ""
    known_as: str = ""
    # Exploring it did not send a request that might have shown more.
    held_back: bool = False
    is_form: bool = False
    criteria_not_run: int = 0
    # A WordPress page's version is its post, so that a fix outlasts a change of the menu around it.
    post_sha256: str | None = None


@dataclass(frozen=True, slots=True)
class _Change:
    """Since the item was last seen."""

    content: bool
    styles: bool
    # A document has been replaced, and not by its own fixed copy.
    file: bool
    # A fixed copy has given way to its original, as after an undo.
    undone: bool

    def outdates(self, issue: Issue, finding: Finding) -> bool:
        """Whether what a person dismissed may no longer be what is there."""
        says_more = self.content and issue.message != _stored(finding.message)
        return self.file or says_more or (self.styles and depends_on_styles(issue.rule_id))


@dataclass(frozen=True)
class Follower:
    """For one scan. Each step may be repeated."""

    origin: Origin
    # None for the look that a fix takes at a file which has not been scanned.
    scan_id: str | None
    at: datetime
    plan: Plan
    extent: Extent
    viewport: str | None = None
    _mapped: dict[AssetType, frozenset[str]] = field(default_factory=dict, init=False)

    def see(self, db: Db, item: Item, seen: Sighting) -> None:
        # A look that could not read the post says nothing about it.
        unread = db.get(Version, item.version_id or "") if item.editor_url and not seen.post_sha256 else None
        version = unread or version_with(db, item, seen.post_sha256 or content_of(seen.content_digest))
        self.note(db, item, seen.page_id, version.id)
        if not self._may_change(item) or (self.scan_id and item.scan_id == self.scan_id):
            return
        is_changed = not same_content(item.content_digest, seen.content_digest)
        new_look = restyled(item.content_digest, seen.content_digest)
        item.asset_type, item.is_document = seen.asset_type, KINDS[seen.asset_type].is_document
        item.present, item.failure, item.content_digest, item.is_form = True, None, seen.content_digest, seen.is_form
        item.result, item.risk_score, item.summary = seen.result, seen.risk_score, seen.summary
        item.met_in = item.scan_id = self.scan_id
        item.page_id, item.checked_at, item.criteria_not_run = seen.page_id, self.at, seen.criteria_not_run
        is_other_file = is_changed and item.is_document and version.made_from is None
        last = db.get(Version, item.version_id or "") if item.version_id != version.id else None
        make_present(db, item, version, self.at)
        change = _Change(is_changed, new_look, is_other_file, last is not None and last.made_from == version.id)
        sum_up(item, self._follow_issues(db, item, seen, change))
        item.known_as = seen.known_as

    def miss(self, db: Db, item: Item, why: Failure, page_id: str | None = None) -> None:
        """Its address did not show it. That says nothing about its issues."""
        self.note(db, item, page_id, None)
        if self._may_change(item) and not (self.scan_id and item.scan_id == self.scan_id):
            item.met_in, item.failure = self.scan_id, why
            item.derive()

    def lose(self, db: Db, item: Item, page_id: str | None = None) -> None:
        """Its own address has said that it is gone."""
        self.note(db, item, page_id, None)
        if self._may_change(item) and not (self.scan_id and item.scan_id == self.scan_id):
            item.met_in, item.present, item.failure = self.scan_id, False, None
            item.derive()
            for issue in db.scalars(select(Issue).where(Issue.item_id == item.id)).all():
                if issue.state == "open":
                    self._move(issue, "removed")
                    issue.derive()

    def note(self, db: Db, item: Item, page_id: str | None, version_id: str | None) -> None:
        """Puts the scan in the item's history."""
        if self.scan_id:
            row = db.get(ItemScan, (item.id, self.scan_id))
            row = row or ItemScan(item_id=item.id, scan_id=self.scan_id, monitor_id=self.origin.monitor_id)
            if version_id or not row.version_id:
                row.page_id, row.version_id = page_id, version_id
            db.add(row)

    def _may_change(self, item: Item) -> bool:
        return self.origin.may_change(item) and not (item.checked_at and item.checked_at > self.at)

    def _follow_issues(self, db: Db, item: Item, seen: Sighting, change: _Change) -> list[Issue]:
        known = list(db.scalars(select(Issue).where(Issue.item_id == item.id).order_by(Issue.id)))
        pairs = _pair(seen.findings, known, by_place=item.known_as != seen.known_as)
        doubted, met = {each.rule_id for each in seen.findings if each.lowered}, {}
        for index, finding in enumerate(seen.findings):
            issue = pairs.get(index) or self._new_issue(db, item)
            if issue.state != "open":
                issue.returned_at, issue.times_returned = self.at, issue.times_returned + 1
                issue.uncounted = issue.uncounted or "returned"
                self._move(issue, "open")
            if issue.review == "dismiss" and change.outdates(issue, finding):
                issue.review = None
            # A style sheet that did not load says nothing about a failure that was seen with it.
            if not (finding.lowered and issue.outcome == "failed"):
                _describe(issue, finding)
            issue.review, issue.viewport = seen.reviews.get(finding.fingerprint, issue.review), self.viewport
            if seen.held_back and issue.way == "explore":
                issue.way = HELD_BACK  # It shows without what is held back.
            met[issue.id] = issue
        for issue in (each for each in known if each.state == "open" and each.id not in met):
            if issue.rule_id not in doubted:
                fate = self._fate_of(issue, seen, is_changed=change.content)
                # The original may lack the tags that the copy's issue was in, so that its rule can never close it.
                self._move(issue, "removed" if change.undone and item.is_document and fate == "open" else fate)
        issues = list(({each.id: each for each in known} | met).values())
        for issue in issues:
            issue.derive()
        return issues

    def _fate_of(self, issue: Issue, seen: Sighting, *, is_changed: bool) -> IssueState:
        """Of an open issue that the scan did not find."""
        is_monitored = self.origin.monitor_id is not None
        if not self.plan.setting(issue.rule_id).enabled:
            return "removed"
        if seen.asset_type not in self._mapped:
            self._mapped[seen.asset_type] = self.plan.mapped_rules(seen.asset_type)
        if issue.rule_id not in self._mapped[seen.asset_type]:
            # The same content has it still, whichever standards one scan happens to choose.
            return "removed" if is_monitored or is_changed else "open"
        if (seen.held_back and issue.way == "explore") or not (is_monitored or issue.viewport in (None, self.viewport)):
            return "open"
        way = "explore" if issue.way == HELD_BACK else issue.way
        fate = self.extent.fate_of(issue.rule_id, seen.scope or issue.file or "", way)
        return "open" if fate == "unchecked" else "fixed" if fate == "resolved" else "removed"

    def _new_issue(self, db: Db, item: Item) -> Issue:
        issue = Issue(id=new_id("iss"), item_id=item.id, project_id=item.project_id, environment=item.environment)
        issue.monitor_id, issue.section, issue.first_seen_at = item.monitor_id, item.section, self.at
        issue.state, issue.times_returned, issue.counted, issue.uncounted = "open", 0, False, "new"
        db.add(issue)
        return issue

    def _move(self, issue: Issue, state: IssueState) -> None:
        issue.state, issue.closed_at = state, None if state == "open" else self.at


def sum_up(item: Item, issues: Sequence[Issue]) -> None:
    """From all its issues, with people's decisions."""
    if item.summary and item.present:
        item.summary = replace(
            Summary(**Counter[str](each.severity for each in issues if each.failing)),
            manual_checks_required=item.summary.manual_checks_required,
            needs_review=sum(each.waiting is not None for each in issues),
            suppressed=sum(each.suppressed and each.state == "open" for each in issues),
        )
        if item.result != "incomplete":
            item.result = "review_required" if item.summary.needs_review else "no_detected_failures"
            item.result = "detected_failures" if item.summary.failures else item.result
    item.derive()


def _pair(findings: Sequence[Finding], known: list[Issue], *, by_place: bool) -> dict[int, Issue]:
    """With the open issues first. Under another path, or scanned alone, a page has other fingerprints altogether,
    and has the same places."""
    pairs: dict[int, Issue] = {}
    ordered = [[each for each in known if (each.state == "open") == is_open] for is_open in (True, False)]
    for issues in ordered:
        left = [index for index in range(len(findings)) if index not in pairs]
        pairs |= {left[new]: issues[old] for new, old in pair([findings[each] for each in left], issues).items()}
    at_place: defaultdict[tuple[str, str, str], deque[Issue]] = defaultdict(deque)
    for issue in (*ordered[0], *ordered[1]) if by_place and not pairs else ():
        at_place[issue.rule_id, issue.message, issue.where].append(issue)
    for index, finding in enumerate(findings if at_place else ()):
        if same := at_place[finding.rule_id, _stored(finding.message), _where(finding)]:
            pairs[index] = same.popleft()
    return pairs


def _stored(text: str) -> str:
    return text.replace("\0", " ")[:_SHOWN]


def _where(finding: Finding) -> str:
    return _stored(", ".join(filter(None, (where_inside(finding), path_to(finding.location)))))


def _describe(issue: Issue, finding: Finding) -> None:
    for name in ("fingerprint", "likeness", "component", "way", "rule_id", "title", "severity", "outcome"):
        setattr(issue, name, getattr(finding, name))
    issue.message, issue.where, issue.file = _stored(finding.message), _where(finding), finding.location.get("file")
    issue.suppressed, issue.origin = finding.suppression is not None, finding.origin or issue.origin
    issue.rank = SEVERITIES.index(finding.severity) + len(SEVERITIES) * (finding.outcome != "failed")
