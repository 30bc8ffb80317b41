import hashlib
from collections.abc import Collection
from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, String, false
from sqlalchemy.orm import Mapped, Session, mapped_column

from preflight.assessment.records import ScanResult, Summary
from preflight.engines.contract import Origin
from preflight.platform.inputs import Environment
from preflight.platform.storage import Blob
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Table
from preflight.reports.item_model import Decision, FixState, IssueState, Judgment, Stage
from preflight.reports.model import Failure
from preflight.reports.text import readable_url
from preflight.standards.rules import AssetType, Severity
from preflight.tenants.tables import ProjectRow

PLAN = ("owner", "decision", "due", "note", "published", "in_use")
# Each order's index holds these too, so that a filter which matches little reads no row that it does not return.
_FILTERED = ("stage", "asset_type", "is_document", "monitor_id", "section", "responsible", "decision")
# PostgreSQL bounds the size of an index's entry.
_SORTED_BYTES = 500


def key_of_name(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


class Item(ProjectRow):
    """A page or document. One that is gone keeps its row, with its issues and people's work."""

    __tablename__ = "items"
    __table_args__ = (
        Index(None, "name_key", "project_id"),
        Index(None, "sha256", "project_id"),
        Index(None, "scope_key", "monitor_id"),
        Index(None, "asset_id", "scope_key"),
        Index("ix_items_by_failures", "project_id", "rank", "id", *_FILTERED),
        Index("ix_items_by_stage", "project_id", "stage", "rank", "id", *_FILTERED[1:]),
        Index("ix_items_by_name", "project_id", "sort_name", "id", *_FILTERED),
        Index("ix_items_by_age", "project_id", "age", "id", *_FILTERED),
        Index("ix_items_by_due", "project_id", "due_order", "id", *_FILTERED),
        Index(
            "ix_items_counted",
            *("project_id", "stage", "is_document", "environment", "monitor_id", "section"),
            *("rank", "in_review", "criteria_not_run"),
        ),
    )

    id: Mapped[PrimaryId]
    environment: Mapped[Environment] = mapped_column(String)
    name: Mapped[str]
    name_key: Mapped[str]
    url: Mapped[str | None]
    editor_url: Mapped[str | None]
    # A check of this page alone is under way.
    checking: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Its path on its site, which stays the same on another host. An upload's is empty.
    scope: Mapped[str]
    scope_key: Mapped[str]
    # The scope that its fingerprints were made with. A renamed document keeps it.
    known_as: Mapped[str | None]
    # What last brought it. While a monitor has it, no other scan changes its result.
    asset_id: Mapped[str | None]
    monitor_id: Mapped[str | None]
    asset_type: Mapped[AssetType] = mapped_column(String)
    is_document: Mapped[bool]
    is_form: Mapped[bool]
    present: Mapped[bool]
    deleting: Mapped[bool]
    linked_from: Mapped[list[str]] = mapped_column(Record(list[str]))
    first_seen_at: Mapped[datetime]

    version_id: Mapped[str | None]
    sha256: Mapped[str | None]
    content_digest: Mapped[str | None]
    changed_at: Mapped[datetime | None]
    fix_id: Mapped[str | None] = mapped_column(index=True)
    fix: Mapped[FixState | None] = mapped_column(Record(FixState))

    result: Mapped[ScanResult | None] = mapped_column(String)
    risk_score: Mapped[int | None]
    summary: Mapped[Summary | None] = mapped_column(Record(Summary))
    criteria_not_run: Mapped[int]
    failure: Mapped[Failure | None] = mapped_column(Record(Failure))
    checked_at: Mapped[datetime | None]
    # The scan that last asked for it, and the one that last saw it.
    met_in: Mapped[str | None]
    scan_id: Mapped[str | None] = mapped_column(index=True)
    page_id: Mapped[str | None]

    section: Mapped[str | None]
    section_owner: Mapped[str | None]
    # False until its monitor has put its present address in a section.
    placed: Mapped[bool]
    owner: Mapped[str | None]
    decision: Mapped[Decision | None] = mapped_column(String)
    due: Mapped[date | None]
    note: Mapped[str | None]
    published: Mapped[date | None]
    in_use: Mapped[bool | None]

    # `derive` keeps the rest in step. Each order ascends, and is never NULL.
    stage: Mapped[Stage | None] = mapped_column(String)
    responsible: Mapped[str | None]
    in_review: Mapped[int]
    sort_name: Mapped[str]
    rank: Mapped[int]
    age: Mapped[int]
    due_order: Mapped[int]

    def is_within(self, session: Session, sections: Collection[str], actor_id: str) -> bool:
        return self.section in sections

    def derive(self) -> None:
        """Call it after any change."""
        self.name_key, self.fix_id = key_of_name(self.name), self.fix.id if self.fix else None
        self.stage, self.responsible = None if self.deleting else self._stage(), self.owner or self.section_owner
        shown = readable_url(self.name) if self.url else self.name
        self.sort_name = shown.casefold().encode()[:_SORTED_BYTES].decode(errors="ignore")
        summary = self.summary if self.present and self.summary else Summary()
        self.rank, self.in_review = -summary.failures, summary.needs_review
        self.age = int((self.changed_at or self.first_seen_at).timestamp())
        self.due_order = (self.due or date.max).toordinal()

    def _stage(self) -> Stage:
        if not self.present:
            return "gone"
        if self.fix and self.fix.needs_person:
            return "needs_person"
        if self.fix and self.fix.copy_id not in (None, self.version_id):
            return "ready"
        if self.summary and self.summary.failures:
            return "failing"
        if self.summary is None or self.failure:
            return "not_scanned"
        return "needs_person" if self.summary.needs_review or self.result == "incomplete" else "passing"


class ItemPart(Table):
    """A row that goes when its item does."""

    __abstract__ = True

    item_id: Mapped[str] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), index=True)


class Version(ItemPart):
    """It outlives its file, so that the same bytes find their answers again."""

    __tablename__ = "versions"

    id: Mapped[PrimaryId]
    project_id: Mapped[str]
    kind: Mapped[Literal["original", "fixed"]] = mapped_column(String)
    sha256: Mapped[str]
    size_bytes: Mapped[int | None]
    file_name: Mapped[str | None]
    page_count: Mapped[int | None]
    # A fixed copy's source, and the fix that made it.
    made_from: Mapped[str | None] = mapped_column(index=True)
    made_by: Mapped[str | None]
    fix: Mapped[FixState | None] = mapped_column(Record(FixState))
    # A fix of it has been charged.
    is_paid: Mapped[bool]
    # Its file is that of an upload, or stands in its own folder, or neither.
    upload_id: Mapped[str | None] = mapped_column(index=True)
    is_stored: Mapped[bool]
    folder_name: Mapped[str] = mapped_column(index=True)
    # The file that a fix wrote is kept for as long as its source. One that was fetched may have an end of its own.
    lives_by_source: Mapped[bool] = mapped_column(default=False)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    published_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]

    @property
    def folder(self) -> str:
        return f"{self.project_id}/{self.folder_name}"

    @property
    def blob(self) -> Blob:
        return Blob(f"{self.folder}/{self.sha256}", self.sha256, self.size_bytes or 0)


class ItemScan(Table):
    """An item's history."""

    __tablename__ = "item_scans"
    __table_args__ = (Index(None, "scan_id", "page_id"),)

    item_id: Mapped[str] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), primary_key=True)
    scan_id: Mapped[str] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"), primary_key=True)
    page_id: Mapped[str | None]
    version_id: Mapped[str | None]
    monitor_id: Mapped[str | None]


class Issue(ItemPart):
    __tablename__ = "issues"
    __table_args__ = (
        Index("ix_issues_by_rank", "project_id", "rank", "id", "monitor_id"),
        Index("ix_issues_by_state", "project_id", "state", "rank", "id", "monitor_id"),
        Index("ix_issues_by_rule", "project_id", "rule_id", "rank", "id", "monitor_id", "state"),
        Index("ix_issues_by_section", "project_id", "section", "rank", "id", "monitor_id", "state"),
        Index("ix_issues_waiting", "project_id", "waiting", "id", "monitor_id", "section", "environment"),
        Index("ix_issues_by_origin", "project_id", "origin", "state"),
        Index(None, "uncounted", "monitor_id"),
        Index(None, "counted_in"),
    )

    id: Mapped[PrimaryId]
    # These four are its item's.
    project_id: Mapped[str]
    environment: Mapped[Environment] = mapped_column(String)
    monitor_id: Mapped[str | None]
    section: Mapped[str | None]

    state: Mapped[IssueState] = mapped_column(String)
    fingerprint: Mapped[str]
    likeness: Mapped[str | None]
    component: Mapped[str]
    # How it was seen: by what way, in which viewport, and in which file of a bundle.
    way: Mapped[str | None]
    viewport: Mapped[str | None]
    file: Mapped[str | None]
    rule_id: Mapped[str]
    title: Mapped[str]
    severity: Mapped[Severity] = mapped_column(String)
    outcome: Mapped[str]
    # Failures come first, and the most severe first among them.
    rank: Mapped[int]
    message: Mapped[str]
    where: Mapped[str] = mapped_column("place")
    origin: Mapped[Origin | None] = mapped_column(String)
    suppressed: Mapped[bool]
    review: Mapped[Judgment | None] = mapped_column(String)
    first_seen_at: Mapped[datetime]
    closed_at: Mapped[datetime | None]
    returned_at: Mapped[datetime | None]
    times_returned: Mapped[int]

    # `derive` keeps these in step. It is an open failure; or it waits for a decision, in the group "RULE COMPONENT".
    failing: Mapped[bool]
    waiting: Mapped[str | None]
    # Whether its monitor's last point has it among the open failures, and as what the next may add it.
    counted: Mapped[bool]
    uncounted: Mapped[Literal["new", "returned", "confirmed"] | None] = mapped_column(String)
    # The run whose point last counted a change of it, and as which member of `Standing`.
    counted_in: Mapped[str | None]
    counted_as: Mapped[str | None]

    def derive(self) -> None:
        """Call it after any change."""
        counts = self.state == "open" and not self.suppressed
        self.failing = counts and (self.outcome == "failed" or self.review == "confirm")
        is_undecided = counts and not self.failing and self.review is None
        self.waiting = f"{self.rule_id} {self.component}" if is_undecided else None
        if self.monitor_id is None:
            self.counted, self.uncounted = False, None
        elif self.failing != self.counted:
            self.uncounted = self.uncounted or "confirmed"


class ItemChange(Table):
    """What one person's change did to one item, so that it can be undone, and is not overwritten unseen."""

    __tablename__ = "item_changes"
    __table_args__ = (Index(None, "item_id", "id"),)

    id: Mapped[PrimaryId]
    item_id: Mapped[str] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), primary_key=True)
    kind: Mapped[Literal["plan", "review"]] = mapped_column(String)
    by: Mapped[str] = mapped_column("made_by")
    at: Mapped[CreatedAt]
    before: Mapped[dict[str, Any]] = mapped_column("was", Record(dict[str, Any]))
    after: Mapped[dict[str, Any]] = mapped_column("became", Record(dict[str, Any]))
