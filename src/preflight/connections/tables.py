from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ForeignKey, String, UniqueConstraint, false
from sqlalchemy.orm import Mapped, Session, mapped_column

from preflight.connections.records import ConnectionType, Live, PublicationStatus, PublishedFile
from preflight.platform.inputs import Environment
from preflight.platform.storage import Blob
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table
from preflight.reports.model import Failure
from preflight.tenants.tables import ProjectRow


class Location(Table):
    """A path or an rclone remote that the operator has given an organization."""

    __tablename__ = "locations"
    __table_args__ = (UniqueConstraint("organization_id", "name"),)

    id: Mapped[PrimaryId]
    organization_id: Mapped[str] = mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"))
    name: Mapped[str]
    # A remote may hold a password.
    target: Mapped[bytes] = mapped_column(Sealed)
    created_at: Mapped[CreatedAt]


class Connection(ProjectRow):
    __tablename__ = "connections"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    # "staging" when a test key made it.
    environment: Mapped[Environment] = mapped_column(String)
    name: Mapped[str]
    type: Mapped[ConnectionType] = mapped_column(String)
    settings: Mapped[dict[str, str]] = mapped_column(Record(dict[str, str]))
    password: Mapped[bytes | None] = mapped_column(Sealed)
    created_at: Mapped[CreatedAt]


class Publication(ProjectRow):
    """A person's choice to put a fixed copy in its place. What it writes or replaces is first kept in its folder."""

    __tablename__ = "publications"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    environment: Mapped[Environment] = mapped_column(String)
    item_id: Mapped[str] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), index=True)
    url: Mapped[str]
    connection_id: Mapped[str] = mapped_column(index=True)
    fix_id: Mapped[str]
    status: Mapped[PublicationStatus] = mapped_column(String)
    failure: Mapped[Failure | None] = mapped_column(Record(Failure))
    # What the item held when it was last read, and the copy that was chosen.
    source_sha256: Mapped[str]
    copy: Mapped[Blob] = mapped_column(Record(Blob))
    # The name of a copy that goes beside its original.
    modern_name: Mapped[str | None]
    with_web_version: Mapped[bool]
    changes_links: Mapped[bool] = mapped_column(default=False, server_default=false())
    open_questions: Mapped[int]
    # Each is noted before it is written, so that an undo finds it whatever happens.
    files: Mapped[list[PublishedFile]] = mapped_column(Record(list[PublishedFile]), default=list)
    kept: Mapped[list[Blob]] = mapped_column(Record(list[Blob]), default=list)
    notes: Mapped[list[str]] = mapped_column(Record(list[str]), default=list)
    live: Mapped[Live | None] = mapped_column(String)
    live_message: Mapped[str | None]
    live_checked_at: Mapped[datetime | None]
    # The public may not have the copy yet, so a monitor reads the item's address, and not its folder.
    awaited: Mapped[bool] = mapped_column(default=False)
    undoing: Mapped[bool] = mapped_column(default=False)
    evidence: Mapped[bytes | None] = mapped_column(deferred=True)
    created_by: Mapped[str]
    created_at: Mapped[CreatedAt]
    published_at: Mapped[datetime | None]
    undone_by: Mapped[str | None]
    undone_at: Mapped[datetime | None]

    def is_within(self, session: Session, sections: Collection[str], actor_id: str) -> bool:
        """It is found through its item, which decides."""
        return True

    @property
    def folder(self) -> str:
        return f"{self.project_id}/{self.id}"

    def blob(self, sha256: str) -> Blob:
        return next(each for each in self.kept if each.sha256 == sha256)
