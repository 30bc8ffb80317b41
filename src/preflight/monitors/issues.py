"""A monitor's issues, from when each was first seen."""

from dataclasses import asdict, dataclass

from sqlalchemy import Select, select

from preflight.engines.contract import Outcome
from preflight.monitors.managing import find_monitor
from preflight.monitors.tables import Issue, Item
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.monitor_model import IssueRecord, IssueState
from preflight.standards.rules import SEVERITIES, Severity
from preflight.tenants.access import Actor

URL_OF_ISSUE = select(Item.url).where(Item.id == Issue.item_id).scalar_subquery()


@dataclass(frozen=True, slots=True)
class IssueFilter:
    state: IssueState | None = None
    section: str | None = None
    item_id: str | None = None
    rule_id: str | None = None
    severity: Severity | None = None
    outcome: Outcome | None = None

    def query(self, monitor_id: str) -> Select[Issue, str]:
        equal = [getattr(Issue, name) == value for name, value in asdict(self).items() if value]
        # Said so, the database goes by the item's own index.
        ours = Issue.monitor_id.concat("") if self.item_id else Issue.monitor_id
        query = select(Issue, URL_OF_ISSUE).where(ours == monitor_id, *equal)
        if self.severity:
            place = SEVERITIES.index(self.severity)
            query = query.where(Issue.rank.in_((place, place + len(SEVERITIES))))
        if self.outcome:
            query = query.where(
                Issue.rank < len(SEVERITIES) if self.outcome == "failed" else Issue.rank >= len(SEVERITIES)
            )
        return query


def list_issues(db: Db, actor: Actor, monitor_id: str, page: PageRequest, wanted: IssueFilter) -> Page[IssueRecord]:
    query = wanted.query(find_monitor(db, actor, monitor_id).id)
    return paginate(db, query, (Issue.rank, Issue.id), page, present_issue)


def present_issue(issue: Issue, url: str) -> IssueRecord:
    names = (name for name in IssueRecord.__dataclass_fields__ if name != "url")
    return IssueRecord(**{name: getattr(issue, name) for name in names}, url=url)
