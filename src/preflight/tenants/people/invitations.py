"""One-time links, by which people join or set a new password. Only their digests are stored."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select

from preflight.platform import clock
from preflight.platform.errors import Refusal, invalid
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.tenants.audit import audit
from preflight.tenants.organizations import checked_name
from preflight.tenants.people.credentials import checked_email, new_token, token_digest
from preflight.tenants.people.members import find_governed, owners_of, user_with_email
from preflight.tenants.people.roles import Grant, Member
from preflight.tenants.people.second_factor import remove_factor
from preflight.tenants.people.sessions import (
    NO_PASSWORDS,
    forbids_passwords,
    open_after_password,
    open_session,
    set_password,
)
from preflight.tenants.tables import Invitation, Organization, User

INVITATION_LIFETIME = timedelta(days=7)
RESET_LIFETIME = timedelta(hours=24)
LINK_PATH = "/console/join/{token}"


def invite(db: Db, by: Member, email: str, grant: Grant) -> str:
    """Gives the link's path. An earlier invitation to the same email stops working."""
    by.require_governing(grant.role)
    email, grant = checked_email(email), grant.fitted()
    if (user := user_with_email(db, email)) and user.organization_id == by.organization_id:
        raise invalid("This person is a member already.", field="email")
    earlier = select(Invitation).where(Invitation.organization_id == by.organization_id, Invitation.email == email)
    for each in db.scalars(earlier).all():
        by.require_governing(each.role)
        db.delete(each)
    link = Invitation(email=email, role=grant.role, sections=list(grant.sections), may_publish=grant.may_publish)
    return _issue(db, by, "invitation.created", link, INVITATION_LIFETIME)


def invite_first_owner(db: Db) -> str | None:
    """For the oldest organization, while it has no owner."""
    oldest = db.scalar(select(Organization.id).where(~Organization.deleting).order_by(Organization.id).limit(1))
    if oldest is None or owners_of(db, oldest):
        return None
    return _issue(db, Member.operator(oldest), "invitation.created", Invitation(role="owner"), INVITATION_LIFETIME)


def offer_password_reset(db: Db, by: Member, user_id: str) -> str:
    user = find_governed(db, by, user_id)
    db.change(delete(Invitation).where(Invitation.user_id == user.id))
    link = Invitation(email=user.email, role=user.role, user_id=user.id)
    return _issue(db, by, "password_reset.offered", link, RESET_LIFETIME)


def list_invitations(db: Db, by: Member) -> Sequence[Invitation]:
    by.require("manage")
    query = select(Invitation).where(
        Invitation.organization_id == by.organization_id,
        Invitation.email.is_not(None),
        Invitation.expires_at > clock.now(),
    )
    return db.scalars(query.order_by(Invitation.id)).all()


def revoke_invitation(db: Db, by: Member, invitation_id: str) -> None:
    by.require("manage")
    link = db.lock(Invitation, invitation_id)
    if link is None or link.organization_id != by.organization_id:
        raise Refusal(404, "not_found", "There is no such invitation.")
    by.require_governing(link.role)
    db.delete(link)
    audit(db, by.actor(), "invitation.revoked", link.id)


def find_link(db: Db, token: str) -> Invitation:
    query = (
        select(Invitation).join(Organization).where(Invitation.sha256 == token_digest(token), ~Organization.deleting)
    )
    link = db.scalar(query)
    if link is None or link.expires_at <= clock.now() or (link.email is None and owners_of(db, link.organization_id)):
        raise Refusal(410, "link_expired", "This link was used, was withdrawn or has expired. Ask for a new one.")
    return link


def takes_password(db: Db, link: Invitation) -> bool:
    """The operator's link always does, so that an owner can get in while the provider is down."""
    return link.created_by == "operator" or not forbids_passwords(db, link.organization_id)


def use_link(db: Db, token: str, password_hash: str, name: str, email: str) -> str:
    """Gives the token of their session. Only the operator's link does without a second factor, and removes it."""
    db.lock(Organization, find_link(db, token).organization_id)
    # Again under the lock, since another request may have used it meanwhile.
    if not takes_password(db, link := find_link(db, token)):
        raise invalid(NO_PASSWORDS)
    db.delete(link)
    user_id = link.user_id or _join(db, link, password_hash, name, email)
    if link.user_id:
        set_password(db, user_id, password_hash)
    user = db.get_one(User, user_id)
    if link.created_by == "operator":
        remove_factor(db, Member.operator(link.organization_id), user)
        if forbids_passwords(db, link.organization_id):
            return open_session(db, Member.of(user), "operator")
    return open_after_password(db, user)


def _join(db: Db, link: Invitation, password_hash: str, name: str, email: str) -> str:
    member = Member(
        new_id("usr"), link.organization_id, link.role, checked_name(name), link.email or checked_email(email)
    )
    row = {each: getattr(member, each) for each in Member.__slots__} | {"password_hash": password_hash}
    if not db.create_missing(User, [row | {"sections": link.sections, "may_publish": link.may_publish}]):
        raise invalid("This email already has an account here. Sign in, or join with another email.", field="email")
    audit(db, member.actor(), "member.joined", member.id, email=member.email, role=member.role, invitation_id=link.id)
    return member.id


def _issue(db: Db, by: Member, action: str, link: Invitation, lifetime: timedelta) -> str:
    token, now = new_token(), clock.now()
    db.change(delete(Invitation).where(Invitation.organization_id == by.organization_id, Invitation.expires_at <= now))
    link.id, link.organization_id, link.created_by = new_id("inv"), by.organization_id, by.id
    link.sha256, link.expires_at = token_digest(token), now + lifetime
    db.add(link)
    audit(db, by.actor(), action, link.id, email=link.email, role=link.role)
    return LINK_PATH.format(token=token)
