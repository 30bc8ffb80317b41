from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, String
from sqlalchemy.orm import Mapped, mapped_column

from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed
from preflight.tenants.tables import ProjectRow

EventType = Literal[
    "scan.completed",
    "fix.completed",
    "publication.completed",
    "upload.ready",
    "upload.rejected",
    "usage.threshold_reached",
    "webhook.test",
]
# For an endpoint that names none. A receiver that was written for these is not sent a newer kind unasked.
DEFAULT_EVENTS: tuple[EventType, ...] = (
    "scan.completed",
    "upload.ready",
    "upload.rejected",
    "usage.threshold_reached",
    "webhook.test",
)
DeliveryStatus = Literal["pending", "succeeded", "failed", "cancelled"]


class Endpoint(ProjectRow):
    __tablename__ = "webhook_endpoints"

    id: Mapped[PrimaryId]
    # The furthest that it hears of: "staging" when a test key made it.
    environment: Mapped[str]
    url: Mapped[str]
    description: Mapped[str | None]
    # Empty means all, those of later versions too.
    events: Mapped[list[EventType]] = mapped_column(Record(list[EventType]))
    enabled: Mapped[bool] = mapped_column(default=True)
    secret: Mapped[bytes] = mapped_column(Sealed)
    previous_secret: Mapped[bytes | None] = mapped_column(Sealed)
    previous_secret_expires_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]


class Event(ProjectRow):
    __tablename__ = "webhook_events"

    id: Mapped[PrimaryId]
    # The scan or upload that it tells of, and is deleted with.
    subject_id: Mapped[str] = mapped_column(index=True)
    body: Mapped[bytes]


class Delivery(ProjectRow):
    __tablename__ = "webhook_deliveries"

    id: Mapped[PrimaryId]
    environment: Mapped[str]
    event_id: Mapped[str] = mapped_column(ForeignKey("webhook_events.id", ondelete="CASCADE"), index=True)
    event_type: Mapped[EventType] = mapped_column(String)
    endpoint_id: Mapped[str] = mapped_column(ForeignKey("webhook_endpoints.id", ondelete="CASCADE"), index=True)
    # Of its last attempt, or for its first. None where 1.1.0b1 sent it to an address that was since replaced.
    url: Mapped[str | None]
    generation: Mapped[int]
    status: Mapped[DeliveryStatus] = mapped_column(String, default="pending", index=True)
    attempts: Mapped[int] = mapped_column(default=0)
    next_attempt_at: Mapped[datetime | None]
    last_attempt_at: Mapped[datetime | None] = mapped_column(index=True)
    last_response_status: Mapped[int | None]
    last_error: Mapped[str | None]
    created_at: Mapped[CreatedAt]
