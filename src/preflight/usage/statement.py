"""An organization's usage in one month."""

from dataclasses import dataclass
from typing import get_args

from sqlalchemy import func, select

from preflight.platform.errors import forbidden
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor
from preflight.usage.ledger import ThresholdState, allowance_of, current_period, remaining_in, threshold_state
from preflight.usage.prices import Component
from preflight.usage.tables import Account, LedgerEntry


@dataclass(frozen=True, slots=True)
class LedgerSummary:
    kind: str
    entries: int
    credits: int


@dataclass(frozen=True, slots=True)
class Usage:
    organization_id: str
    period: str
    allowance: int | None
    used: int
    reserved: int
    remaining: int | None
    components: dict[str, int]
    ledger: list[LedgerSummary]
    threshold_state: ThresholdState


def get_usage(db: Db, actor: Actor, organization_id: str, period: str | None = None) -> Usage:
    actor.require("usage:read")
    if organization_id != actor.organization_id:
        raise forbidden("This key belongs to another organization. GET /v1/me gives its organization_id.")
    period = period or current_period()
    account = db.get(Account, (organization_id, period)) or Account(
        organization_id=organization_id, period=period, used=0, reserved=0, granted=0
    )
    groups = db.execute(
        select(LedgerEntry.kind, LedgerEntry.component, func.count(), func.sum(LedgerEntry.credits))
        .where(LedgerEntry.organization_id == organization_id, LedgerEntry.period == period)
        .group_by(LedgerEntry.kind, LedgerEntry.component)
    ).all()
    ledger = [
        LedgerSummary(kind, sum(row[2] for row in rows), sum(int(row[3]) for row in rows))
        for kind in ("grant", "reserve", "settle", "release")
        if (rows := [row for row in groups if row[0] == kind])
    ]
    allowance = allowance_of(db, account)
    return Usage(
        organization_id=organization_id,
        period=period,
        allowance=allowance,
        used=account.used,
        reserved=account.reserved,
        remaining=remaining_in(db, account),
        components=dict.fromkeys(get_args(Component), 0) | {row[1]: int(row[3]) for row in groups if row[1]},
        ledger=ledger,
        threshold_state=threshold_state(account.used, allowance),
    )
