"""Decisions on findings for review, made from a scan or from the inventory. Each reaches both."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from sqlalchemy import select

from preflight.assessment.likeness import pair
from preflight.assessment.records import Finding
from preflight.inventory.changes import changes_since, own_change, record_change
from preflight.inventory.following import sum_up
from preflight.inventory.inputs import Id, Ids, Name, SeenAt
from preflight.inventory.issues import IssueFilter
from preflight.inventory.items import lock_inventory
from preflight.inventory.plans import undo_plans
from preflight.inventory.tables import Issue, Item, ItemChange, ItemScan
from preflight.platform import clock
from preflight.platform.errors import conflict, invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.inputs import Input, Note, Storable
from preflight.platform.runtime import Db
from preflight.reports.item_model import Changed, Judgment
from preflight.reports.model import FindingDecision, Review
from preflight.scans.addenda import add_review
from preflight.scans.carrying import keep_review
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

# With None, the decision is taken back.
Steps = Sequence[tuple[Issue, Judgment | None]]


class Group(Input):
    """All the findings of a rule that wait for a decision, as far as the other members narrow them."""

    rule_id: Id
    component: Id | None = None
    monitor_id: Id | None = None
    item_id: Id | None = None
    section: Annotated[str, Field(max_length=200), Storable] | None = None
    asset_id: Id | None = None
    owners: list[Name] = Field(default_factory=list, max_length=20, description="Those of the findings' items.")


class DecideIssues(Input):
    ids: Ids | None = None
    group: Group | None = None
    decision: Literal["confirm", "dismiss", "reopen"]
    note: Note | None = None
    reviewer: Name | None = None
    seen_at: SeenAt = None

    @model_validator(mode="after")
    def _names_some(self) -> Self:
        if (self.ids is None) == (self.group is None):
            raise ValueError("give either ids or group")
        return self


def decide_issues(db: Db, actor: Actor, request: DecideIssues) -> Changed:
    """All of them, or none."""
    actor.require("scans:write")
    lock_inventory(db, actor.project_id)
    if request.group:
        issues = list(db.scalars(IssueFilter(**request.group.model_dump(), review="waiting").query(actor)))
        # Nobody has looked at what a later scan has added to the group.
        issues = [each for each in issues if not (request.seen_at and each.first_seen_at > request.seen_at)]
    else:
        issues = _named(db, actor, request.ids or [])
    decision = None if request.decision == "reopen" else request.decision
    if request.seen_at:
        other = {each.id for each in issues if each.review != decision}
        later = changes_since(db, list({each.item_id for each in issues}), request.seen_at)
        if any(not other.isdisjoint(each.after) for each in later):
            raise conflict("issue_changed", "Someone has decided this since you looked. Decide again to replace that.")
    changed = _decide(db, actor, [(each, decision) for each in issues], request.note, request.reviewer)
    if changed.change_id:
        subject = issues[0].item_id if len({each.item_id for each in issues}) == 1 else actor.project_id
        rules = sorted({each.rule_id for each in issues})
        audit(db, actor, "issue.decided", subject, decision=request.decision, findings=changed.count, rules=rules)
    return changed


def undo_change(db: Db, actor: Actor, change_id: str) -> Changed:
    """One's own, of plans or of decisions. The undo is a change too, so it can be undone."""
    rows = own_change(db, actor, change_id)
    changed = undo_plans(db, actor, rows) if rows[0][0].kind == "plan" else _undo_decisions(db, actor, rows)
    if changed.change_id:
        subject = rows[0][1].id if len(rows) == 1 else actor.project_id
        audit(db, actor, "item.change_undone", subject, of=rows[0][0].kind, undone=changed.count)
    return changed


def judge_findings(db: Db, actor: Actor, scan: Scan, decided: Sequence[tuple[Finding, Judgment | None]]) -> None:
    """Gives the items' issues what was decided on a scan, however old that is."""
    by_page: defaultdict[str | None, list[tuple[Finding, Judgment | None]]] = defaultdict(list)
    for finding, decision in decided:
        by_page[finding.page.id if finding.page else None].append((finding, decision))
    steps: list[tuple[Issue, Judgment | None]] = []
    for page_id, given in by_page.items():
        seen = select(ItemScan.item_id).filter_by(scan_id=scan.id, page_id=page_id)
        issues = db.scalars(select(Issue).where(Issue.item_id.in_(seen), Issue.outcome == "needs_review")).all()
        steps += [(issues[old], given[new][1]) for new, old in pair([each for each, _ in given], issues).items()]
    _apply(db, actor, steps)


def _named(db: Db, actor: Actor, ids: Sequence[str]) -> list[Issue]:
    issues = list(db.scalars(IssueFilter().query(actor).where(Issue.id.in_(ids))))
    if len(issues) < len(set(ids)):
        raise not_found("issue")
    if failed := next((each for each in issues if each.outcome == "failed"), None):
        raise invalid(
            f"{failed.id} is a definite failure, so it needs no review. Fix it, or suppress it with a reason."
        )
    return issues


def _undo_decisions(db: Db, actor: Actor, rows: Sequence[tuple[ItemChange, Item]]) -> Changed:
    given = [(db.get(Issue, key), change.before[key], it) for change, _ in rows for key, it in change.after.items()]
    steps = [(issue, before) for issue, before, after in given if issue and issue.review == after]
    return replace(_decide(db, actor, steps, None, None), left_alone=len(given) - len(steps))


def _decide(db: Db, actor: Actor, steps: Steps, note: str | None, reviewer: str | None) -> Changed:
    """Each item's latest scan gets the decisions as a signed addendum, where it is still there."""
    steps = [(issue, decision) for issue, decision in steps if issue.review != decision]
    by_scan: defaultdict[str | None, dict[str, Judgment | None]] = defaultdict(dict)
    for issue, decision in steps:
        by_scan[db.get_one(Item, issue.item_id).scan_id][issue.fingerprint] = decision
    for scan_id in sorted(filter(None, by_scan)):
        if (scan := db.lock(Scan, scan_id)) and not scan.deleting:
            if scan.ended_at is None:
                raise conflict("scan_not_completed", "The scan that found these is just ending. Try again shortly.")
            _sign(db, Review(new_id("rev"), scan.id, actor.id, reviewer, clock.now(), [], []), by_scan[scan_id], note)
    return _apply(db, actor, steps)


def _sign(db: Db, review: Review, decisions: Mapping[str, Judgment | None], note: str | None) -> None:
    doubts = (
        select(FindingRow.id, FindingRow.fingerprint).where(among(review.scan_id)).filter_by(outcome="needs_review")
    )
    for finding_id, fingerprint in db.execute(doubts.order_by(FindingRow.position)).all():
        if decision := decisions.get(fingerprint):
            review.findings.append(FindingDecision(finding_id, fingerprint, decision, note))
        elif fingerprint in decisions:
            review.reopened.append(finding_id)
    if review.findings or review.reopened:
        add_review(db, review)
        keep_review(db, db.get_one(Scan, review.scan_id), review)


def _apply(db: Db, actor: Actor, steps: Steps) -> Changed:
    differences: dict[str, tuple[dict[str, Judgment | None], dict[str, Judgment | None]]] = {}
    for issue, decision in steps:
        if issue.review != decision:
            before, after = differences.setdefault(issue.item_id, ({}, {}))
            before[issue.id], after[issue.id], issue.review = issue.review, decision, decision
            issue.derive()
    for item_id in differences:
        sum_up(db.get_one(Item, item_id), db.scalars(select(Issue).where(Issue.item_id == item_id)).all())
    return Changed(record_change(db, actor, "review", differences), sum(len(each) for each, _ in differences.values()))
