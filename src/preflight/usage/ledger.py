"""Reserves credits when a scan is admitted, and settles or releases them when it ends."""

from typing import Literal

from sqlalchemy import select

from preflight.platform import clock
from preflight.platform.errors import Refusal, invalid
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.tenants.tables import Organization, Project
from preflight.usage.prices import Charges
from preflight.usage.tables import Account, LedgerEntry, Reservation
from preflight.webhooks.events import emit

ThresholdState = Literal["ok", "warning", "exhausted"]


def current_period() -> str:
    return f"{clock.now():%Y-%m}"


def allowance_of(db: Db, account: Account) -> int | None:
    monthly = db.get_one(Organization, account.organization_id).monthly_allowance
    return None if monthly is None else monthly + account.granted


def remaining_in(db: Db, account: Account) -> int | None:
    allowance = allowance_of(db, account)
    return None if allowance is None else max(allowance - account.used - account.reserved, 0)


def threshold_state(used: int, allowance: int | None) -> ThresholdState:
    if allowance is None or used * 5 < allowance * 4:
        return "ok"
    return "warning" if used < allowance else "exhausted"


def reserve(db: Db, organization_id: str, scan_id: str, credits: int) -> None:
    account = _lock_account(db, organization_id, current_period())
    remaining = remaining_in(db, account)
    if remaining is not None and credits > remaining:
        raise Refusal(
            429,
            "quota_exceeded",
            f"Too few credits are left this month (needed: {credits}, left: {remaining}). Ask the operator for more.",
            retry_after=3600,
            required=credits,
            remaining=remaining,
        )
    reservation = db.create(
        Reservation(scan_id=scan_id, organization_id=organization_id, period=account.period, credits=0)
    )
    _hold(db, account, reservation, credits)


def ceiling(db: Db, scan_id: str) -> int | None:
    """The most that this scan could hold. It stays true until the transaction ends."""
    reservation = db.get_one(Reservation, scan_id)
    remaining = remaining_in(db, _lock_account(db, reservation.organization_id, reservation.period))
    return None if remaining is None else reservation.credits + remaining


def resize(db: Db, scan_id: str, credits: int) -> bool:
    """Makes the scan hold this many, or changes nothing if the balance cannot cover them."""
    most = ceiling(db, scan_id)
    if most is not None and credits > most:
        return False
    reservation = db.get_one(Reservation, scan_id)
    _hold(db, db.get_one(Account, (reservation.organization_id, reservation.period)), reservation, credits)
    return True


def settle(db: Db, scan_id: str, charges: Charges) -> None:
    """Charges for the work done, never more than is held, and releases the rest."""
    reservation = db.get_one(Reservation, scan_id)
    account = _lock_account(db, reservation.organization_id, reservation.period)
    allowance = allowance_of(db, account)
    state_before = threshold_state(account.used, allowance)
    for component, asked in charges.items():
        if credits := min(asked, reservation.credits):
            reservation.credits -= credits
            account.reserved -= credits
            account.used += credits
            _enter(db, account, "settle", credits, scan_id, component)
    _hold(db, account, reservation, 0)
    db.delete(reservation)
    if (state := threshold_state(account.used, allowance)) != state_before:
        data = {
            "organization_id": account.organization_id,
            "period": account.period,
            "threshold_state": state,
            "allowance": allowance,
            "used": account.used,
        }
        for project_id in db.scalars(select(Project.id).where(Project.organization_id == account.organization_id)):
            emit(db, project_id, "test", "usage.threshold_reached", account.organization_id, data)


def grant(db: Db, actor: Actor, credits: int, reason: str | None = None) -> str:
    """Adds to this month's allowance. Returns the grant's id."""
    if not 0 < credits <= 10**15:
        raise invalid("A grant is a positive number of credits.")
    account = _lock_account(db, actor.organization_id, current_period())
    account.granted += credits
    grant_id = _enter(db, account, "grant", credits)
    audit(db, actor, "credits.granted", grant_id, reason, credits=credits, period=account.period)
    return grant_id


def _lock_account(db: Db, organization_id: str, period: str) -> Account:
    account = db.lock(Account, (organization_id, period))
    if account is None:
        db.create_missing(Account, [{"organization_id": organization_id, "period": period}])
    return account or db.lock_one(Account, (organization_id, period))


def _hold(db: Db, account: Account, reservation: Reservation, credits: int) -> None:
    if change := credits - reservation.credits:
        account.reserved += change
        reservation.credits = credits
        _enter(db, account, "reserve" if change > 0 else "release", abs(change), reservation.scan_id)


def _enter(
    db: Db, account: Account, kind: str, credits: int, scan_id: str | None = None, component: str | None = None
) -> str:
    entry = LedgerEntry(
        id=new_id("cgr" if kind == "grant" else "led"),
        organization_id=account.organization_id,
        period=account.period,
        kind=kind,
        credits=credits,
        component=component,
        scan_id=scan_id,
    )
    db.add(entry)
    return entry.id
