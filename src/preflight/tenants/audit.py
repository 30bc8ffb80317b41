"""The append-only record of who changed what, when and why."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select

from preflight.platform.ids import new_id
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor
from preflight.tenants.tables import AuditEntry


@dataclass(frozen=True, slots=True)
class AuditRecord:
    at: datetime
    project_id: str | None
    actor: str
    action: str
    resource_id: str
    reason: str | None
    detail: dict[str, Any] | None


def audit(db: Db, actor: Actor, action: str, resource_id: str, reason: str | None = None, **detail: Any) -> None:
    """It commits with the change, or not at all."""
    db.add(
        AuditEntry(
            id=new_id("aud"),
            organization_id=actor.organization_id or None,
            project_id=actor.project_id or None,
            actor=actor.id,
            action=action,
            resource_id=resource_id,
            reason=reason,
            detail=detail or None,
        )
    )


def differences(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """The detail of an entry about changed settings."""
    changed = (name for name in sorted(before | after) if before.get(name) != after.get(name))
    return {name: {"from": before.get(name), "to": after.get(name)} for name in changed}


def list_audit(db: Db, organization_id: str | None, page: PageRequest) -> Page[AuditRecord]:
    """Newest first. With no organization, the entries about the installation itself."""

    def present(entry: AuditEntry) -> AuditRecord:
        return AuditRecord(
            entry.at, entry.project_id, entry.actor, entry.action, entry.resource_id, entry.reason, entry.detail
        )

    query = select(AuditEntry).where(AuditEntry.organization_id == organization_id)
    return paginate(db, query, (AuditEntry.id,), page, present, descending=True)
