"""Which member a person from the provider is, and which role their groups give them."""

from sqlalchemy import delete, select

from preflight.platform import clock
from preflight.platform.errors import Refusal
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db, Runtime
from preflight.platform.settings import GROUP_ROLE, Settings
from preflight.tenants.audit import audit
from preflight.tenants.people.credentials import checked_email, normal_email
from preflight.tenants.people.invitations import find_link
from preflight.tenants.people.members import note_new_role, user_with_email
from preflight.tenants.people.provider import Identity, refused
from preflight.tenants.people.roles import RIGHTS, Grant, Member
from preflight.tenants.people.sessions import open_session, provider_organization
from preflight.tenants.tables import Invitation, Organization, User, UserSession

_NO_GROUP = "you are in no group that may use Preflight, and have no invitation. Ask one of its admins."
_TOO_MANY_GROUPS = (
    "you are in more groups than the sign-in service will list. Ask the operator to have it send only those that are "
    "assigned to Preflight."
)
_UNVERIFIED = (
    "the sign-in service has not verified your email address. If you have a password, sign in with it, and link the "
    "two under Your account. Otherwise open your invitation's link, or ask an admin for one."
)


def grant_of(settings: Settings, groups: frozenset[str]) -> Grant | None:
    """The highest role. It is for all that any of its groups gives."""
    entries = [found for each in settings.oidc_roles if (found := GROUP_ROLE.fullmatch(each))]
    for role in RIGHTS:
        if sections := [each["section"] for each in entries if each["group"] in groups and each["role"] == role]:
            return Grant(role, () if None in sections else tuple(sections)).fitted()
    return None


def sign_in(runtime: Runtime, identity: Identity, *, linking: str | None, invitation: str | None) -> str:
    """Gives the session's token. `linking` is the member whose own session asked for this."""
    grant = grant_of(runtime.settings, identity.groups or frozenset())
    with runtime.write() as db:
        if (organization_id := provider_organization(db)) is None:
            message = "Single sign-on has no organization. Ask the operator to set PREFLIGHT_OIDC_ORGANIZATION."
            raise Refusal(503, "service_unavailable", message)
        db.lock(Organization, organization_id)
        link = find_link(db, invitation) if invitation else None
        user = _known(db, identity, linking or (link.user_id if link else None)) or _join(
            db, organization_id, identity, link, grant
        )
        if user.organization_id != organization_id:
            raise refused("your account belongs to an organization that does not use this sign-in service.")
        if user.subject != identity.subject or user.issuer != identity.issuer:
            user.issuer, user.subject = identity.issuer, identity.subject
            audit(db, Member.of(user).actor(), "member.linked", user.id, issuer=identity.issuer)
        if link and link.user_id == user.id:
            db.delete(link)
        if grant:
            before = Member.of(user)
            user.role, user.group_sections = grant.role, list(grant.sections)
            note_new_role(db, Member.of(user), user, before)
        if grant or user.group_sections is None:
            return open_session(db, Member.of(user), "provider")
        if identity.groups is not None:
            # They have left their group, so no other way in may keep its role.
            user.password_hash = ""
            db.change(delete(UserSession).where(UserSession.user_id == user.id))
            audit(db, Member.of(user).actor(), "member.group_left", user.id)
    raise refused(_TOO_MANY_GROUPS if identity.groups is None else _NO_GROUP)


def _known(db: Db, identity: Identity, own_id: str | None) -> User | None:
    """`own_id` is a member whom the person has shown to be, by a session or by a link for their password."""
    user = db.scalar(select(User).filter_by(issuer=identity.issuer, subject=identity.subject))
    if user and own_id not in (None, user.id):
        raise refused("that account of the sign-in service belongs to another member.")
    if user or own_id:
        return user or db.get(User, own_id)
    if not (identity.email and (user := user_with_email(db, identity.email))):
        return None
    if not identity.is_email_verified:
        raise refused(_UNVERIFIED)
    if user.issuer == identity.issuer:  # An address may have gone to a new person.
        raise refused("your email address belongs to a member who signs in as someone else. Ask an admin.")
    return user


def _join(db: Db, organization_id: str, identity: Identity, link: Invitation | None, grant: Grant | None) -> User:
    invited = select(Invitation).filter_by(organization_id=organization_id, email=normal_email(identity.email))
    waiting = db.scalar(invited.where(Invitation.user_id.is_(None), Invitation.expires_at > clock.now()))
    link = link or (waiting if identity.is_email_verified else None)
    if link is None and (identity.is_email_verified is False if grant else waiting):
        raise refused(_UNVERIFIED)
    if not (given := link or grant):
        raise refused(_TOO_MANY_GROUPS if identity.groups is None else _NO_GROUP)
    if not (email := (link and link.email) or identity.email):
        raise refused("the sign-in service gave no email address for you. Ask an admin for an invitation.")
    if user_with_email(db, email := checked_email(email)):
        raise refused("your email address has an account here already. Sign in to that one.")
    user = User(id=new_id("usr"), email=email, name=identity.name or email[:200], role=given.role, password_hash="")
    user.organization_id = link.organization_id if link else organization_id
    user.sections, user.may_publish = (link.sections, link.may_publish) if link else ([], False)
    db.create(user)
    audit(db, Member.of(user).actor(), "member.joined", user.id, email=email, role=user.role)
    if link:
        db.delete(link)
    return user
