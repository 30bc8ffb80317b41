from datetime import datetime
from typing import Literal

from sqlalchemy import Index, String
from sqlalchemy.orm import Mapped, mapped_column

from preflight.engines.intake.contract import MAX_PAGES, Intake
from preflight.platform.inputs import Environment
from preflight.platform.storage import Blob
from preflight.platform.tables import CreatedAt, PrimaryId, Record
from preflight.reports.model import Failure
from preflight.tenants.organizations import Retention
from preflight.tenants.tables import ProjectRow

UploadStatus = Literal[
    "awaiting_upload", "uploading", "uploaded", "validating", "ready", "rejected", "expired", "deleting", "deleted"
]
MalwareScan = Literal["not_configured", "pending", "unavailable", "clean", "infected", "failed"]


class Upload(ProjectRow):
    __tablename__ = "uploads"
    __table_args__ = (Index(None, "status", "expires_at"),)

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    environment: Mapped[Environment] = mapped_column(String)
    status: Mapped[UploadStatus] = mapped_column(String)
    file_name: Mapped[str]
    declared_media_type: Mapped[str]
    size_bytes: Mapped[int]
    sha256: Mapped[str]
    # The console takes longer documents than the API.
    max_pages: Mapped[int] = mapped_column(default=MAX_PAGES, server_default=str(MAX_PAGES))
    retention: Mapped[Retention] = mapped_column(String)
    # The intent's end until the upload is ready, and the source's after that.
    expires_at: Mapped[datetime]
    # The idempotent request that is writing, or wrote, the content.
    writer: Mapped[str | None]
    write_lease_ends_at: Mapped[datetime | None]
    malware_scan: Mapped[MalwareScan] = mapped_column(String)
    intake: Mapped[Intake | None] = mapped_column(Record(Intake))
    rejection: Mapped[Failure | None] = mapped_column(Record(Failure))
    created_at: Mapped[CreatedAt]

    @property
    def folder(self) -> str:
        return f"{self.project_id}/{self.id}"

    @property
    def blob(self) -> Blob:
        return Blob(f"{self.folder}/{self.sha256}", self.sha256, self.size_bytes)
