"""Items' issues, from when each was first seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from sqlalchemy import ColumnElement, Select, func, select

from preflight.engines.contract import Outcome
from preflight.inventory.items import ItemFilter
from preflight.inventory.other_pages import without_other_page
from preflight.inventory.tables import Issue, Item
from preflight.platform.paging import Page, PageRequest, paginate, read_cursor, write_cursor
from preflight.platform.runtime import Db
from preflight.reports.item_model import IssueGroupRecord, IssueRecord, IssueState, Judgment
from preflight.standards.rules import SEVERITIES, Severity
from preflight.tenants.access import Actor

# So that a list of groups costs the same in a large project.
MOST_COUNTED = 1000
_FEW_ITEMS = 300
Grouping = Literal["rule", "component"]
# As subqueries, so that the database walks the issues and never the items.
_NAME, _URL, _DELETING = (
    select(each).where(Item.id == Issue.item_id).scalar_subquery() for each in (Item.name, Item.url, Item.deleting)
)


@dataclass(frozen=True, slots=True)
class IssueFilter:
    """What is None or empty is no filter."""

    state: IssueState | None = None
    monitor_id: str | None = None
    section: str | None = None
    item_id: str | None = None
    rule_id: str | None = None
    component: str | None = None
    severity: Severity | None = None
    outcome: Outcome | None = None
    # "waiting" is an open finding for review that nobody has decided or suppressed.
    review: Judgment | Literal["waiting"] | None = None
    # These three are about its item, as in `ItemFilter`.
    q: str | None = None
    asset_id: str | None = None
    owners: Sequence[str] = ()

    def items(self, actor: Actor) -> Select[str] | None:
        """The ids of those that it is narrowed to."""
        items = ItemFilter(self.q, asset_id=self.asset_id, owners=self.owners).query(actor)
        return items.with_only_columns(Item.id).correlate(None) if self.q or self.asset_id or self.owners else None

    def conditions(self, actor: Actor, *, by_item: bool = True) -> list[ColumnElement[bool]]:
        """`by_item` has the database start from the items that it is narrowed to, which suits few."""
        items = self.items(actor)
        # Said so, the database goes by the item's own index.
        project = Issue.project_id.concat("") if self.item_id or (by_item and items is not None) else Issue.project_id
        found = [project == actor.project_id] + ([] if actor.live else [Issue.environment.in_(actor.environments)])
        found += [Issue.section.in_(actor.sections)] * bool(actor.sections)
        names = ("state", "monitor_id", "section", "item_id", "rule_id", "component")
        found += [getattr(Issue, name) == value for name in names if (value := getattr(self, name))]
        if self.severity:
            place = SEVERITIES.index(self.severity)
            found.append(Issue.rank.in_((place, place + len(SEVERITIES))))
        if outcome := "needs_review" if self.review else self.outcome:
            found.append(Issue.rank < len(SEVERITIES) if outcome == "failed" else Issue.rank >= len(SEVERITIES))
        if self.review == "waiting" and self.rule_id and self.component:
            found.append(Issue.waiting == f"{self.rule_id} {self.component}")
        elif self.review:
            found.append(
                Issue.waiting.concat("").is_not(None) if self.review == "waiting" else Issue.review == self.review
            )
        return found if items is None else [*found, (Issue.item_id if by_item else Issue.item_id.concat("")).in_(items)]

    def query(self, actor: Actor, *, by_item: bool = True) -> Select[Issue, str, str | None]:
        return select(Issue, _NAME, _URL).where(*self.conditions(actor, by_item=by_item), ~_DELETING)


def list_issues(db: Db, actor: Actor, page: PageRequest, wanted: IssueFilter) -> Page[IssueRecord]:
    """The worst first."""
    actor.require("scans:read")
    are_few = True
    if (items := wanted.items(actor)) is not None:
        if not (first := db.scalars(items.limit(_FEW_ITEMS)).all()):
            return Page([], None)
        are_few = len(first) < _FEW_ITEMS
    return paginate(
        db, wanted.query(actor, by_item=are_few), (Issue.rank, Issue.id), page, partial(present_issue, actor)
    )


def list_groups(db: Db, actor: Actor, page: PageRequest, wanted: IssueFilter, by: Grouping) -> Page[IssueGroupRecord]:
    """The findings that wait for a decision. It steps from group to group, and reads no more than it shows."""
    actor.require("scans:read")
    if wanted.items(actor) is not None:
        return _groups_of_items(db, actor, page, wanted, by)
    rule = wanted.rule_id
    ours = [Issue.project_id == actor.project_id, Issue.environment.in_(actor.environments)]
    ours += [Issue.section.concat("").in_(actor.sections)] * bool(actor.sections)
    # Said so, the database keeps to the index of the groups.
    narrowed = ("monitor_id", "section", "item_id")
    ours += [getattr(Issue, name).concat("") == value for name in narrowed if (value := getattr(wanted, name))]
    # A rule's id ends at a space, and "!" is the next character.
    within = [Issue.waiting < f"{rule}!"] if rule else []
    after = str(read_cursor(db.vault, page.context, page.cursor)[0]) if page.cursor else f"{rule or ''}"
    groups: list[IssueGroupRecord] = []
    following = select(Issue, _NAME, _URL).where(*ours, *within, ~_DELETING).order_by(Issue.waiting, Issue.id).limit(1)
    while row := db.execute(following.where(Issue.waiting > after)).first():
        if len(groups) == page.limit:
            return Page(groups, write_cursor(db.vault, page.context, [after]))
        first = row[0]
        after = f"{first.rule_id}!" if by == "rule" else first.waiting or ""
        # PostgreSQL takes no collation within BETWEEN.
        members = (
            select(Issue.id)
            .where(*ours, Issue.waiting >= first.waiting, Issue.waiting <= after)
            .limit(MOST_COUNTED + 1)
        )
        count = db.scalars(select(func.count()).select_from(members.subquery())).one()
        component = None if by == "rule" else first.component
        size = min(count, MOST_COUNTED), count > MOST_COUNTED
        groups.append(IssueGroupRecord(first.rule_id, component, *size, present_issue(actor, *row)))
    return Page(groups, None)


def _groups_of_items(
    db: Db, actor: Actor, page: PageRequest, wanted: IssueFilter, by: Grouping
) -> Page[IssueGroupRecord]:
    """Stepping through all groups would cost the most for those who have the least."""
    key = (Issue.rule_id if by == "rule" else Issue.waiting).concat("")
    ours = replace(wanted, review="waiting").conditions(actor)

    def present(count: int, first_id: str) -> IssueGroupRecord:
        first = present_issue(actor, *db.execute(select(Issue, _NAME, _URL).where(Issue.id == first_id)).one())
        return IssueGroupRecord(first.rule_id, None if by == "rule" else first.component, count, False, first)

    groups = (
        select(key.label("key"), func.count().label("size"), func.min(Issue.id).label("first"))
        .where(*ours)
        .group_by("key")
        .subquery()
    )
    return paginate(db, select(groups.c.size, groups.c.first), (groups.c.key,), page, present)


def present_issue(actor: Actor, issue: Issue, name: str, url: str | None) -> IssueRecord:
    own = (each for each in IssueRecord.__dataclass_fields__ if each not in ("name", "url", "message"))
    message = without_other_page(issue.rule_id, issue.message) if actor.sections else issue.message
    return IssueRecord(**{each: getattr(issue, each) for each in own}, name=name, url=url, message=message)
