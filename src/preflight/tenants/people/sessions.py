"""Signing in and out. Passwords are hashed with no transaction open."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, select

from preflight.platform import clock
from preflight.platform.errors import Refusal, forbidden, invalid
from preflight.platform.runtime import Db, Runtime
from preflight.tenants.audit import audit
from preflight.tenants.people.credentials import hash_password, new_token, normal_email, password_matches, token_digest
from preflight.tenants.people.roles import Member
from preflight.tenants.people.throttle import count_attempt, forgive_attempt
from preflight.tenants.tables import Invitation, Organization, User, UserSession, Way

SESSION_LIFETIME = timedelta(days=14)
# Groups are read at each sign-in, so a person who has left is out by the next day.
_LIFETIMES: dict[Way, timedelta] = {
    "password": SESSION_LIFETIME,
    "pending": timedelta(minutes=10),
    "provider": timedelta(hours=12),
    "operator": timedelta(hours=12),
}
NO_PASSWORDS = "Your organization has turned passwords off. Use single sign-on."
_USERS = select(User).join(Organization).where(~Organization.deleting)


@dataclass(frozen=True, slots=True)
class Presence:
    member: Member
    way: Way
    has_password: bool
    is_linked: bool
    # How many are unused. None without a second factor.
    recovery_codes: int | None
    # They must set up a second factor before they do anything else.
    lacks_factor: bool


def provider_organization(db: Db) -> str | None:
    """The one that signs in through the provider."""
    live = select(Organization.id).where(~Organization.deleting)
    named = db.settings.oidc_organization
    found = db.scalars(live.where(Organization.id == named) if named else live.limit(2)).all()
    return found[0] if db.settings.oidc_issuer and len(found) == 1 else None


def forbids_passwords(db: Db, organization_id: str) -> bool:
    """Where it is not known which organization is meant, all are."""
    return db.settings.oidc_required and provider_organization(db) in (None, organization_id)


def sign_in(runtime: Runtime, email: str, password: str, address: str) -> str:
    """Gives the session's token. It is pending if they have a second factor."""
    if proven := _proven(runtime, normal_email(email), password, address):
        with runtime.write() as db:
            user = db.lock(User, proven.id)
            # A reset while the old password was being checked ends this session too.
            if user and user.password_hash == proven.password_hash:
                return open_after_password(db, user)
    raise invalid("The email or the password is wrong.")


def change_password(runtime: Runtime, by: Member, current: str, new: str, address: str) -> str:
    """Ends all of their sessions, and gives a new one's token."""
    require_password(runtime, by, current, address)
    password_hash = hash_password(new)
    with runtime.write() as db:
        if forbids_passwords(db, by.organization_id):
            raise forbidden(NO_PASSWORDS)
        return open_session(db, set_password(db, by.id, password_hash), "password")


def require_password(runtime: Runtime, by: Member, password: str, address: str) -> None:
    if not _proven(runtime, by.email, password, address):
        raise invalid("The current password is wrong.", field="current_password")


def open_after_password(db: Db, user: User) -> str:
    if forbids_passwords(db, user.organization_id):
        raise invalid(NO_PASSWORDS)
    return open_session(db, Member.of(user), "pending" if user.totp_key else "password")


def set_password(db: Db, user_id: str, password_hash: str) -> Member:
    user = db.lock_one(User, user_id)
    user.password_hash = password_hash
    db.change(delete(UserSession).where(UserSession.user_id == user.id))
    db.change(delete(Invitation).where(Invitation.user_id == user.id))
    member = Member.of(user)
    audit(db, member.actor(), "member.password_changed", user.id)
    return member


def open_session(db: Db, member: Member, way: Way) -> str:
    token, now = new_token(), clock.now()
    db.change(delete(UserSession).where(UserSession.user_id == member.id, UserSession.expires_at <= now))
    db.add(UserSession(sha256=token_digest(token), user_id=member.id, expires_at=now + _LIFETIMES[way], way=way))
    if way != "pending":
        audit(db, member.actor(), "member.signed_in", member.id, way=way)
    return token


def _session(db: Db, token: str) -> tuple[User, Way, bool] | None:
    live = (UserSession.sha256 == token_digest(token), UserSession.expires_at > clock.now())
    query = _USERS.join(UserSession).where(*live).add_columns(UserSession.way, Organization.requires_second_factor)
    row = db.execute(query).first()
    # So that turning passwords off also ends the sessions that they began.
    if row is None or (row[1] in ("password", "pending") and forbids_passwords(db, row[0].organization_id)):
        return None
    return row[0], row[1], row[2]


def presence_of(db: Db, token: str) -> Presence | None:
    if (found := _session(db, token)) is None or found[1] == "pending":
        return None
    user, way, requires_factor = found
    has_password = bool(user.password_hash) and not forbids_passwords(db, user.organization_id)
    codes = len(user.recovery_codes or ()) if user.totp_key else None
    lacks_factor = requires_factor and has_password and way != "provider" and codes is None
    return Presence(Member.of(user), way, has_password, user.subject is not None, codes, lacks_factor)


def is_pending(db: Db, token: str) -> bool:
    return (found := _session(db, token)) is not None and found[1] == "pending"


def pending_user(db: Db, token: str) -> User:
    if (found := _session(db, token)) is None or found[1] != "pending":
        raise Refusal(401, "unauthenticated", "That took too long. Sign in again.")
    return found[0]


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
