"""Time-based codes from an app (RFC 6238), and recovery codes, for those who sign in with a password."""

import hmac
import secrets

import pyotp
from sqlalchemy import delete

from preflight.platform import clock
from preflight.platform.errors import conflict, invalid
from preflight.platform.runtime import Db, Runtime
from preflight.tenants.audit import audit
from preflight.tenants.people.credentials import token_digest
from preflight.tenants.people.members import find_governed
from preflight.tenants.people.roles import Member
from preflight.tenants.people.sessions import open_session, pending_user, require_password
from preflight.tenants.people.throttle import count_attempt, forgive_attempt
from preflight.tenants.tables import User, UserSession

RECOVERY_CODES = 10
_PERIOD = 30
# No two of them look alike.
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
_WRONG = "That code is wrong, or has been used. Type the one that your app shows now."


def new_key() -> str:
    return pyotp.random_base32()


def address_of(key: str, member: Member) -> str:
    """What an app reads from the QR code."""
    return pyotp.TOTP(key).provisioning_uri(name=member.email, issuer_name="Preflight")


def _plain(code: str) -> str:
    return "".join(filter(str.isalnum, code)).lower()


def _period_of(key: str, code: str) -> int | None:
    """A phone's clock may be one period off."""
    now, counted = int(clock.now().timestamp()) // _PERIOD, pyotp.HOTP(key)
    periods = (now + 1, now, now - 1)
    return next(
        (each for each in periods if hmac.compare_digest(counted.at(each).encode(), _plain(code).encode())), None
    )


def _new_recovery_codes(user: User) -> list[str]:
    codes = [
        "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4)) for _ in range(RECOVERY_CODES)
    ]
    user.recovery_codes = [token_digest(_plain(each)) for each in codes]
    return codes


def _uses(db: Db, user: User, code: str) -> bool:
    """Each works once."""
    period = _period_of(db.vault.unseal(user.totp_key).decode(), code) if user.totp_key else None
    if period is not None and period > (user.totp_period or 0):
        user.totp_period = period
        return True
    if (digest := token_digest(_plain(code))) not in (user.recovery_codes or ()):
        return False
    user.recovery_codes = [each for each in user.recovery_codes or () if each != digest]
    audit(db, Member.of(user).actor(), "member.recovery_code_used", user.id, left=len(user.recovery_codes))
    return True


def _require_code(runtime: Runtime, user_id: str, code: str) -> None:
    """Guesses count for the member, wherever they come from: whoever makes them knows the password."""
    subject = f"code {user_id}"
    with runtime.write() as db:
        count_attempt(db, subject, subject, "codes")
    with runtime.write() as db:
        user = db.lock_one(User, user_id)
        if _uses(db, user, code):
            forgive_attempt(db, subject, subject)
            return
        audit(db, Member.of(user).actor(), "member.code_refused", user.id)
    raise invalid(_WRONG, field="code")


def finish_sign_in(runtime: Runtime, token: str, code: str) -> str:
    """Gives the token of a whole session."""
    with runtime.read() as db:
        user = pending_user(db, token)
    _require_code(runtime, user.id, code)
    with runtime.write() as db:
        user = pending_user(db, token)
        db.change(delete(UserSession).where(UserSession.sha256 == token_digest(token)))
        return open_session(db, Member.of(user), "password")


def turn_on(runtime: Runtime, by: Member, token: str, key: str, code: str, password: str, address: str) -> list[str]:
    """Gives the recovery codes. All their sessions end but this one."""
    require_password(runtime, by, password, address)
    if (period := _period_of(key, code)) is None:
        raise invalid(_WRONG, field="code")
    with runtime.write() as db:
        if (user := db.lock_one(User, by.id)).totp_key:
            raise conflict(
                "conflict", "You have a second factor already. If you lack its recovery codes, make new ones."
            )
        user.totp_key, user.totp_period = db.vault.seal(key.encode()), period
        db.change(delete(UserSession).where(UserSession.user_id == by.id, UserSession.sha256 != token_digest(token)))
        audit(db, by.actor(), "member.second_factor_added", by.id)
        return _new_recovery_codes(user)


def renew_recovery_codes(runtime: Runtime, by: Member, code: str) -> list[str]:
    _require_code(runtime, by.id, code)
    with runtime.write() as db:
        audit(db, by.actor(), "member.recovery_codes_renewed", by.id)
        return _new_recovery_codes(db.lock_one(User, by.id))


def turn_off(runtime: Runtime, by: Member, code: str) -> None:
    """Where the organization requires one, they must set up another before they go on."""
    _require_code(runtime, by.id, code)
    with runtime.write() as db:
        remove_factor(db, by, db.lock_one(User, by.id))


def take_away(db: Db, by: Member, user_id: str) -> Member:
    """For one who has lost the app and the codes."""
    if (user := find_governed(db, by, user_id)).id == by.id:
        raise conflict("conflict", "To turn off your own, give a code under Your account.")
    remove_factor(db, by, user)
    return Member.of(user)


def remove_factor(db: Db, by: Member, user: User) -> None:
    if user.totp_key:
        user.totp_key = user.totp_period = user.recovery_codes = None
        audit(db, by.actor(), "member.second_factor_removed", user.id)
