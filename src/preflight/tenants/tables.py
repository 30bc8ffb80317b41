from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, String, false, true
from sqlalchemy.orm import Mapped, Session, mapped_column

from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table

RETENTIONS = ("0h", "24h", "7d", "30d")
UNTIL_DELETED = "until_deleted"
Role = Literal["owner", "admin", "developer", "viewer", "billing"]
# How a session began. One that is "pending" has had the password, and waits for the second factor.
Way = Literal["password", "pending", "provider", "operator"]


class Organization(Table):
    __tablename__ = "organizations"

    id: Mapped[PrimaryId]
    name: Mapped[str]
    screenshots_allowed: Mapped[bool] = mapped_column(default=False)
    allowed_retentions: Mapped[list[str]] = mapped_column(Record(list[str]), default=lambda: list(RETENTIONS))
    # Whether a file may stay until it is deleted. It may not where 30 days are not allowed either.
    keeps_files: Mapped[bool] = mapped_column(default=True, server_default=true())
    # Of those who sign in with a password.
    requires_second_factor: Mapped[bool] = mapped_column(default=False, server_default=false())
    subscription_active: Mapped[bool] = mapped_column(default=True)
    monthly_allowance: Mapped[int | None]
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]

    @property
    def retentions(self) -> list[str]:
        """All that an upload may ask for, the shortest first."""
        timed = [each for each in RETENTIONS if each in self.allowed_retentions]
        return [*timed, UNTIL_DELETED] if self.keeps_files and RETENTIONS[-1] in timed else timed


class Project(Table):
    __tablename__ = "projects"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str] = mapped_column(ForeignKey("organizations.id"), index=True)
    name: Mapped[str]
    last_scan_number: Mapped[int] = mapped_column(default=0)
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]


class ProjectRow(Table):
    """A row that goes when its project does."""

    __abstract__ = True

    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"), index=True)

    def is_within(self, session: Session, sections: Collection[str], actor_id: str) -> bool:
        """Whether a member of only these sections may see it. Most rows are about the whole project."""
        return False


class ApiKey(ProjectRow):
    __tablename__ = "api_keys"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    name: Mapped[str]
    sha256: Mapped[str] = mapped_column(unique=True)
    # The prefix and last characters, by which a person tells keys apart.
    hint: Mapped[str]
    live: Mapped[bool]
    scopes: Mapped[frozenset[str]] = mapped_column(Record(frozenset[str]))
    created_at: Mapped[CreatedAt]
    revoked_at: Mapped[datetime | None]


class RateWindow(Table):
    __tablename__ = "rate_windows"

    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id", ondelete="CASCADE"), primary_key=True)
    ends_at: Mapped[datetime]
    taken: Mapped[int]


class IdempotencyRecord(Table):
    __tablename__ = "idempotency_records"

    # The digest of the API key's id, the method, the path and the idempotency key.
    id: Mapped[PrimaryId]
    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id", ondelete="CASCADE"), index=True)
    request_sha256: Mapped[str]
    # Sealed, since some responses hold a webhook's secret.
    response: Mapped[bytes | None] = mapped_column(Sealed)
    created_at: Mapped[CreatedAt] = mapped_column(index=True)


class User(Table):
    __tablename__ = "users"
    __table_args__ = (Index(None, "issuer", "subject", unique=True),)

    id: Mapped[PrimaryId]
    organization_id: Mapped[str] = mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"), index=True)
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    role: Mapped[Role] = mapped_column(String)
    # Empty for one who signs in through the provider alone.
    password_hash: Mapped[str]
    # With none, they see all. Those from the provider's groups go first, and are None where no group gave the role.
    sections: Mapped[list[str]] = mapped_column(Record(list[str]), default=list, server_default="[]")
    group_sections: Mapped[list[str] | None] = mapped_column(Record(list[str]))
    may_publish: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Who they are to the provider.
    issuer: Mapped[str | None]
    subject: Mapped[str | None]
    # The second factor: its key, the last period whose code was used, and the digests of the unused recovery codes.
    totp_key: Mapped[bytes | None] = mapped_column(Sealed)
    totp_period: Mapped[int | None]
    recovery_codes: Mapped[list[str] | None] = mapped_column(Record(list[str]))
    created_at: Mapped[CreatedAt]


class UserSession(Table):
    __tablename__ = "user_sessions"

    sha256: Mapped[PrimaryId]
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    expires_at: Mapped[datetime]
    way: Mapped[Way] = mapped_column(String, server_default="password")


class Invitation(Table):
    """A one-time link. With a user it sets a new password, and with no email it creates the first owner."""

    __tablename__ = "invitations"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str] = mapped_column(ForeignKey("organizations.id", ondelete="CASCADE"), index=True)
    sha256: Mapped[str] = mapped_column(unique=True)
    email: Mapped[str | None]
    role: Mapped[Role] = mapped_column(String)
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    sections: Mapped[list[str]] = mapped_column(Record(list[str]), default=list, server_default="[]")
    may_publish: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_by: Mapped[str]
    expires_at: Mapped[datetime]


class SignInWindow(Table):
    __tablename__ = "sign_in_windows"

    # A keyed digest of what is counted, since people type passwords where the email belongs.
    id: Mapped[PrimaryId]
    ends_at: Mapped[datetime] = mapped_column(index=True)
    attempts: Mapped[int]


class AuditEntry(Table):
    """Triggers refuse every change but one: deleting a project erases `reason` and `detail`."""

    __tablename__ = "audit_log"
    __table_args__ = (Index(None, "organization_id", "id"),)

    id: Mapped[PrimaryId]
    at: Mapped[CreatedAt]
    organization_id: Mapped[str | None]
    project_id: Mapped[str | None]
    actor: Mapped[str]
    action: Mapped[str]
    resource_id: Mapped[str]
    reason: Mapped[str | None]
    detail: Mapped[dict[str, Any] | None] = mapped_column(Record(dict[str, Any]))
