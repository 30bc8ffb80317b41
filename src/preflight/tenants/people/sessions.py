"""Signing in and out. Passwords are hashed with no transaction open."""

from datetime import timedelta

from sqlalchemy import delete, select

from preflight.platform import clock
from preflight.platform.errors import invalid
from preflight.platform.runtime import Db, Runtime
from preflight.tenants.audit import audit
from preflight.tenants.people.credentials import hash_password, new_token, normal_email, password_matches, token_digest
from preflight.tenants.people.roles import Member
from preflight.tenants.people.throttle import count_attempt, forgive_attempt
from preflight.tenants.tables import Invitation, Organization, User, UserSession

SESSION_LIFETIME = timedelta(days=14)
_USERS = select(User).join(Organization).where(~Organization.deleting)


def sign_in(runtime: Runtime, email: str, password: str, address: str) -> str:
    """Gives the session's token."""
    if proven := _proven(runtime, normal_email(email), password, address):
        with runtime.write() as db:
            user = db.lock(User, proven.id)
            # A reset while the old password was being checked ends this session too.
            if user and user.password_hash == proven.password_hash:
                return open_session(db, Member.of(user))
    raise invalid("The email or the password is wrong.")


def change_password(runtime: Runtime, by: Member, current: str, new: str, address: str) -> str:
    """Ends all of their sessions, and gives a new one's token."""
    if not _proven(runtime, by.email, current, address):
        raise invalid("The current password is wrong.", field="current_password")
    password_hash = hash_password(new)
    with runtime.write() as db:
        return open_session(db, set_password(db, by.id, password_hash))


def set_password(db: Db, user_id: str, password_hash: str) -> Member:
    user = db.lock_one(User, user_id)
    user.password_hash = password_hash
    db.change(delete(UserSession).where(UserSession.user_id == user.id))
    db.change(delete(Invitation).where(Invitation.user_id == user.id))
    member = Member.of(user)
    audit(db, member.actor(), "member.password_changed", user.id)
    return member


def open_session(db: Db, member: Member) -> str:
    token, now = new_token(), clock.now()
    db.change(delete(UserSession).where(UserSession.user_id == member.id, UserSession.expires_at <= now))
    db.add(UserSession(sha256=token_digest(token), user_id=member.id, expires_at=now + SESSION_LIFETIME))
    audit(db, member.actor(), "member.signed_in", member.id)
    return token


def member_of(db: Db, token: str) -> Member | None:
    live = (UserSession.sha256 == token_digest(token), UserSession.expires_at > clock.now())
    user = db.scalar(_USERS.join(UserSession).where(*live))
    return Member.of(user) if user else None


def sign_out(db: Db, by: Member, token: str) -> None:
    db.change(delete(UserSession).where(UserSession.sha256 == token_digest(token)))
    audit(db, by.actor(), "member.signed_out", by.id)


def _proven(runtime: Runtime, email: str, password: str, address: str) -> User | None:
    with runtime.write() as db:
        count_attempt(db, email, address)
        user = db.scalar(_USERS.where(User.email == email))
    matches = password_matches(user.password_hash if user else None, password)
    if user:
        with runtime.write() as db:
            if matches:
                forgive_attempt(db, email, address)
            else:
                audit(db, Member.of(user).actor(), "member.password_refused", user.id)
    return user if matches else None
