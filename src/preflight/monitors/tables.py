from datetime import date, datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, String, true
from sqlalchemy.orm import Mapped, mapped_column

from preflight.platform.inputs import Environment
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table
from preflight.reports.monitor_model import Point, Section
from preflight.tenants.tables import ProjectRow


class Monitor(ProjectRow):
    """A schedule that feeds items. Its row is the lock of its runs, and is taken before the project's."""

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
    connection_id: Mapped[str | None]
    # False where it reads a folder alone. Its asset is then the folder's address.
    crawls: Mapped[bool] = mapped_column(default=True, server_default=true())
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]


class Run(Table):
    __tablename__ = "monitor_runs"
    __table_args__ = (Index(None, "monitor_id", "id"),)

    id: Mapped[PrimaryId]
    monitor_id: Mapped[str] = mapped_column(ForeignKey("monitors.id", ondelete="CASCADE"))
    point: Mapped[Point] = mapped_column(Record(Point))
    # None once the scan is pruned.
    scan_id: Mapped[str | None]
