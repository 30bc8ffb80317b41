from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from preflight.assessment.records import ScanResult, Summary
from preflight.platform.inputs import Environment
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table
from preflight.reports.model import Failure
from preflight.reports.monitor_model import Decision, IssueState, Point, Section
from preflight.standards.rules import AssetType, Severity
from preflight.tenants.tables import ProjectRow


class Monitor(ProjectRow):
    """Its row is the lock of its runs, items and issues."""

    __tablename__ = "monitors"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    environment: Mapped[Environment] = mapped_column(String)
    name: Mapped[str]
    schedule: Mapped[str]
    timezone: Mapped[str]
    sections: Mapped[list[Section]] = mapped_column(Record(list[Section]))
    target_date: Mapped[date | None]
    # The request of each run, as the API takes it. The members of its asset that hold secrets are sealed apart.
    request: Mapped[dict[str, Any]] = mapped_column(Record(dict[str, Any]))
    secrets: Mapped[bytes | None] = mapped_column(Sealed)
    # None while it is paused.
    next_run_at: Mapped[datetime | None] = mapped_column(index=True)
    # Until the run has been recorded.
    running_scan_id: Mapped[str | None]
    last_scan_id: Mapped[str | None]
    last_run: Mapped[Point | None] = mapped_column(Record(Point))
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]


class MonitorPart(Table):
    __abstract__ = True

    id: Mapped[PrimaryId] = mapped_column(sort_order=-2)
    monitor_id: Mapped[str] = mapped_column(ForeignKey("monitors.id", ondelete="CASCADE"), sort_order=-1)


class Run(MonitorPart):
    __tablename__ = "monitor_runs"
    __table_args__ = (Index(None, "monitor_id", "id"),)

    point: Mapped[Point] = mapped_column(Record(Point))
    # None once the scan is pruned.
    scan_id: Mapped[str | None]


class Item(MonitorPart):
    """A page or document. One that is gone keeps its row, with its issues."""

    __tablename__ = "monitor_items"
    __table_args__ = (
        UniqueConstraint("monitor_id", "scope_key"),
        Index(None, "monitor_id", "sha256"),
        *(Index(None, "monitor_id", "present", order, "id") for order in ("sort_url", "rank", "age", "due_order")),
        *(
            Index(None, "monitor_id", "present", column, "rank", "id")
            for column in ("is_document", "asset_type", "section", "responsible", "decision")
        ),
    )

    scope: Mapped[str]
    scope_key: Mapped[str]
    url: Mapped[str]
    asset_type: Mapped[AssetType] = mapped_column(String)
    is_document: Mapped[bool]
    present: Mapped[bool]
    result: Mapped[ScanResult | None] = mapped_column(String)
    risk_score: Mapped[int | None]
    summary: Mapped[Summary | None] = mapped_column(Record(Summary))
    failure: Mapped[Failure | None] = mapped_column(Record(Failure))
    sha256: Mapped[str | None]
    content_digest: Mapped[str | None]
    linked_from: Mapped[list[str]] = mapped_column(Record(list[str]))
    first_seen_at: Mapped[datetime]
    changed_at: Mapped[datetime | None]
    checked_at: Mapped[datetime | None]
    # The run that last met it, and the one that last scanned it.
    met_in: Mapped[str]
    scan_id: Mapped[str | None]
    page_id: Mapped[str | None]
    section: Mapped[str | None]
    owner: Mapped[str | None]
    # Its owner, or else that of its section.
    responsible: Mapped[str | None]
    decision: Mapped[Decision | None] = mapped_column(String)
    due: Mapped[date | None]
    note: Mapped[str | None]
    published: Mapped[date | None]
    in_use: Mapped[bool | None]
    # The orders of the list. Each ascends, and none is ever NULL or too long for an index.
    sort_url: Mapped[str]
    rank: Mapped[int]
    age: Mapped[int]
    due_order: Mapped[int]

    def sort(self) -> None:
        """Call it after any change."""
        self.sort_url, self.rank = self.url[:500], -(self.summary.failures if self.summary else 0)
        self.age = int((self.changed_at or self.first_seen_at).timestamp())
        self.due_order = (self.due or date.max).toordinal()


class Issue(MonitorPart):
    __tablename__ = "monitor_issues"
    __table_args__ = (
        Index(None, "monitor_id", "rank", "id"),
        *(Index(None, "monitor_id", column, "rank", "id") for column in ("state", "rule_id", "section")),
        Index(None, "monitor_id", "changed_in"),
        Index(None, "monitor_id", "id"),
    )

    item_id: Mapped[str] = mapped_column(ForeignKey("monitor_items.id", ondelete="CASCADE"), index=True)
    # That of its item.
    section: Mapped[str | None]
    state: Mapped[IssueState] = mapped_column(String)
    fingerprint: Mapped[str]
    likeness: Mapped[str | None]
    way: Mapped[str | None]
    rule_id: Mapped[str]
    title: Mapped[str]
    severity: Mapped[Severity] = mapped_column(String)
    outcome: Mapped[str]
    # Failures come first, and the most severe first among them.
    rank: Mapped[int]
    message: Mapped[str]
    where: Mapped[str] = mapped_column("place")
    suppressed: Mapped[bool]
    review: Mapped[Literal["confirm", "dismiss"] | None] = mapped_column(String)
    first_seen_at: Mapped[datetime]
    closed_at: Mapped[datetime | None]
    returned_at: Mapped[datetime | None]
    times_returned: Mapped[int]
    # The run in which its state last changed.
    changed_in: Mapped[str]

    @property
    def is_failure(self) -> bool:
        return (self.outcome == "failed" or self.review == "confirm") and not self.is_set_aside

    @property
    def is_set_aside(self) -> bool:
        return self.suppressed or (self.review == "dismiss" and self.outcome != "failed")
