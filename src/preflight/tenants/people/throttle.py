"""Limits guesses at passwords, across all processes."""

import math
from datetime import timedelta

from sqlalchemy import delete, select, update

from preflight.engines.common.wording import counted
from preflight.platform import clock, serial
from preflight.platform.errors import Refusal
from preflight.platform.runtime import Db
from preflight.tenants.tables import SignInWindow

WINDOW = timedelta(minutes=15)
# The tight limit is for one email from one address, so that a stranger cannot cheaply lock a person out.
PAIR_LIMIT, EMAIL_LIMIT, ADDRESS_LIMIT = 10, 100, 200


def count_attempt(db: Db, email: str, address: str, what: str = "passwords") -> None:
    """Commit this before the password is looked at, so that guesses sent together count too."""
    now = clock.now()
    for key, limit in _limits(db, email, address):
        db.create_missing(SignInWindow, [{"id": key, "ends_at": now + WINDOW, "attempts": 0}])
        window = db.lock_one(SignInWindow, key)
        if window.ends_at <= now:
            window.ends_at, window.attempts = now + WINDOW, 0
        if window.attempts >= limit:
            seconds = math.ceil((window.ends_at - now).total_seconds())
            message = f"Too many wrong {what}. Try again in {counted(math.ceil(seconds / 60), 'minute')}."
            raise Refusal(429, "rate_limited", message, retry_after=seconds)
        window.attempts += 1
    _forget_stale(db)


def is_first_use(db: Db, subject: str) -> bool:
    """True once for each subject, within the window."""
    key = db.vault.mac(serial.encode(["once", subject])).hex()
    _forget_stale(db)
    return bool(db.create_missing(SignInWindow, [{"id": key, "ends_at": clock.now() + WINDOW, "attempts": 1}]))


def _forget_stale(db: Db) -> None:
    now = clock.now()
    db.flush()
    stale = select(SignInWindow.id).where(SignInWindow.ends_at < now - WINDOW).with_for_update(skip_locked=True)
    db.change(delete(SignInWindow).where(SignInWindow.id.in_(stale.correlate(None))))


def forgive_attempt(db: Db, email: str, address: str) -> None:
    for key, _ in _limits(db, email, address):
        counted_up = update(SignInWindow).where(SignInWindow.id == key, SignInWindow.attempts > 0)
        db.change(counted_up.values(attempts=SignInWindow.attempts - 1))


def _limits(db: Db, email: str, address: str) -> list[tuple[str, int]]:
    """In the order in which they are locked."""
    subjects = {(email, address): PAIR_LIMIT, (email, None): EMAIL_LIMIT, (None, address): ADDRESS_LIMIT}
    return [(db.vault.mac(serial.encode(["sign-in", *each])).hex(), limit) for each, limit in subjects.items()]
