"""Suppressions: audited exceptions, which may expire."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, select, true

from preflight.assessment.likeness import anchors_of, lasting
from preflight.assessment.plan import RuleSetting
from preflight.assessment.records import Finding
from preflight.assessment.suppressions import Match, Suppression, Suppressor
from preflight.platform import clock, serial
from preflight.platform.errors import forbidden, invalid
from preflight.platform.ids import new_id
from preflight.platform.inputs import Input, ProjectId, Reason
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.policy.inputs import MatchInput, Moment
from preflight.policy.registry import require_known_rules
from preflight.policy.tables import SuppressionRow
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit

SuppressionState = Literal["active", "expired", "revoked"]


class CreateSuppression(Input):
    project_id: ProjectId
    reason: Reason
    match: MatchInput
    expires_at: Moment | None = None


class RevokeSuppression(Input):
    reason: Reason | None = None


@dataclass(frozen=True, slots=True)
class SuppressionRecord:
    id: str
    project_id: str
    state: SuppressionState
    reason: str
    match: dict[str, str]
    expires_at: datetime | None
    created_by: str
    created_at: datetime
    revoked_at: datetime | None


def create_suppression(db: Db, actor: Actor, request: CreateSuppression) -> SuppressionRecord:
    actor.require("rule-packs:write", request.project_id)
    if request.match.rule_id:
        require_known_rules({request.match.rule_id: RuleSetting()})
    if request.expires_at and request.expires_at <= clock.now():
        raise invalid("expires_at has already passed. Give a time in the future, or none.")
    row = db.create(
        SuppressionRow(
            id=new_id("sup"),
            project_id=actor.project_id,
            live=actor.live,
            reason=request.reason,
            match=request.match.match(),
            expires_at=request.expires_at,
            created_by=actor.id,
        )
    )
    record = _present(row)
    audit(db, actor, "suppression.created", row.id, row.reason, match=record.match, expires_at=row.expires_at)
    return record


def revoke_suppression(db: Db, actor: Actor, suppression_id: str, reason: str | None = None) -> SuppressionRecord:
    actor.require("rule-packs:write")
    row = actor.find(db, SuppressionRow, suppression_id, "suppression", lock=True)
    if row.live and not actor.live:
        raise forbidden("This suppression applies to production, so an ap_test_ key cannot revoke it.")
    if row.revoked_at is None:
        row.revoked_at = clock.now()
        audit(db, actor, "suppression.revoked", row.id, reason)
    return _present(row)


def list_suppressions(
    db: Db, actor: Actor, project_id: str, state: Literal[SuppressionState, "all"], page: PageRequest
) -> Page[SuppressionRecord]:
    actor.require_listing("rule-packs:read", project_id)
    query = select(SuppressionRow).where(SuppressionRow.project_id == project_id, _in_state(state))
    return paginate(db, query, (SuppressionRow.id,), page, _present, descending=True)


def is_suppressed_already(db: Db, actor: Actor, match: Match) -> bool:
    ours = (SuppressionRow.project_id == actor.project_id, SuppressionRow.live, _in_state("active"))
    return match in db.scalars(select(SuppressionRow.match).where(*ours)).all()


def active_suppressor(db: Db, project_id: str, environment: str, asset_key: str) -> Suppressor:
    query = select(SuppressionRow).where(SuppressionRow.project_id == project_id, _in_state("active"))
    rows = db.scalars((query.where(SuppressionRow.live) if environment == "production" else query).order_by("id"))
    active = (Suppression(row.id, row.reason, row.match, row.expires_at, row.seen_as) for row in rows)
    return Suppressor(active, asset_key)


def anchor_suppressions(db: Db, findings: Iterable[Finding]) -> None:
    """A suppression that holds no anchors takes those of its finding, and can then follow it."""
    seen = {each.suppression.id: each for each in findings if each.suppression and anchors_of(each.likeness)}
    for suppression_id in sorted(seen):
        row = db.get(SuppressionRow, suppression_id)
        if row and row.match.fingerprint and not anchors_of(row.seen_as or row.match.likeness):
            row.seen_as = lasting(seen[suppression_id].likeness)


def _in_state(state: str) -> ColumnElement[bool]:
    standing, expiry = SuppressionRow.revoked_at.is_(None), SuppressionRow.expires_at
    return {
        "active": standing & (expiry.is_(None) | (expiry > clock.now())),
        "expired": standing & (expiry <= clock.now()),
        "revoked": ~standing,
    }.get(state, true())


def _present(row: SuppressionRow) -> SuppressionRecord:
    expired = row.expires_at is not None and row.expires_at <= clock.now()
    return SuppressionRecord(
        id=row.id,
        project_id=row.project_id,
        state="revoked" if row.revoked_at else "expired" if expired else "active",
        reason=row.reason,
        match={name: value for name, value in serial.plain(row.match).items() if value is not None},
        expires_at=row.expires_at,
        created_by=row.created_by,
        created_at=row.created_at,
        revoked_at=row.revoked_at,
    )
