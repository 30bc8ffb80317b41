from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from preflight.platform.tables import CreatedAt, PrimaryId, Table


class DeletionRequest(Table):
    """It holds ids alone, and outlives what it deleted."""

    __tablename__ = "deletion_requests"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    project_id: Mapped[str | None]
    # The furthest that the one who asked could see.
    environment: Mapped[str]
    resource_id: Mapped[str] = mapped_column(index=True)
    created_at: Mapped[CreatedAt]
    completed_at: Mapped[datetime | None]
