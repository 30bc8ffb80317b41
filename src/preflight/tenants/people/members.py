"""An organization's members."""

from collections.abc import Collection

from sqlalchemy import delete, select

from preflight.platform.errors import Refusal, conflict
from preflight.platform.runtime import Db
from preflight.tenants.audit import audit
from preflight.tenants.organizations import checked_name
from preflight.tenants.people.credentials import normal_email
from preflight.tenants.people.roles import Grant, Member
from preflight.tenants.tables import ApiKey, AuditEntry, Invitation, Organization, Project, User


def list_members(db: Db, by: Member) -> list[Member]:
    by.require("manage")
    users = db.scalars(select(User).where(User.organization_id == by.organization_id).order_by(User.email))
    return [Member.of(user) for user in users]


def user_with_email(db: Db, email: str) -> User | None:
    return db.scalar(select(User).where(User.email == normal_email(email)))


def owners_of(db: Db, organization_id: str) -> list[str]:
    return list(db.scalars(select(User.id).where(User.organization_id == organization_id, User.role == "owner")))


def find_governed(db: Db, by: Member, user_id: str) -> User:
    """Holds the organization's lock, so that two owners cannot each remove the other."""
    by.require("manage")
    db.lock(Organization, by.organization_id)
    user = db.lock(User, user_id)
    if user is None or user.organization_id != by.organization_id:
        raise Refusal(404, "not_found", "There is no such member.")
    by.require_governing(user.role)
    return user


def change_role(db: Db, by: Member, user_id: str, grant: Grant) -> Member:
    """It stands in place of what a group gave, until a group gives a role again."""
    user, grant = find_governed(db, by, user_id), grant.fitted()
    by.require_governing(grant.role)
    if user.role != grant.role:
        _keep_an_owner(db, user)
    before = Member.of(user)
    user.role, user.sections, user.may_publish = grant.role, list(grant.sections), grant.may_publish
    user.group_sections = None
    note_new_role(db, by, user, before)
    return Member.of(user)


def note_new_role(db: Db, by: Member, user: User, before: Member) -> None:
    if (now := Member.of(user)) != before:
        _void_links(db, user)
        detail = {"role": now.role, "was": before.role, "sections": now.sections, "may_publish": now.may_publish}
        audit(db, by.actor(), "member.role_changed", user.id, None, **{name: it for name, it in detail.items() if it})


def remove_member(db: Db, by: Member, user_id: str) -> Member:
    user = find_governed(db, by, user_id)
    # The operator can always invite another owner.
    if by.id != "operator":
        _keep_an_owner(db, user)
    _void_links(db, user)
    db.delete(user)
    audit(db, by.actor(), "member.removed", user.id, name=user.name, email=user.email)
    return Member.of(user)


def rename_self(db: Db, by: Member, name: str) -> None:
    user = db.get_one(User, by.id)
    user.name = checked_name(name)
    audit(db, by.actor(), "member.renamed", user.id, name=user.name)


def names_of(db: Db, organization_id: str, ids: Collection[str]) -> dict[str, str]:
    """Of the users and keys among these ids. The audit trail remembers those who have left."""
    users = select(User.id, User.name).where(User.organization_id == organization_id, User.id.in_(ids))
    keys = select(ApiKey.id, ApiKey.name).where(ApiKey.organization_id == organization_id, ApiKey.id.in_(ids))
    names = {key_id: f"API key “{name}”" for key_id, name in db.execute(keys)}
    removals = (AuditEntry.organization_id == organization_id, AuditEntry.action == "member.removed")
    if unknown := set(ids) - names.keys() - {user_id for user_id, _ in db.execute(users)} - {"operator"}:
        for entry in db.scalars(select(AuditEntry).where(*removals, AuditEntry.resource_id.in_(unknown))):
            if detail := entry.detail:
                names[entry.resource_id] = f"{detail.get('name') or detail.get('email')} (no longer a member)"
    return names | dict(db.execute(users).all()) | {"operator": "The operator"}


def keys_made_by(db: Db, by: Member, user_id: str) -> list[tuple[ApiKey, Project]]:
    """Those that still work. They belong to their project, so they outlast the member."""
    by.require("manage")
    ours = AuditEntry.organization_id == by.organization_id
    made = select(AuditEntry.resource_id).where(ours, AuditEntry.actor == user_id, AuditEntry.action == "key.created")
    query = (
        select(ApiKey, Project).join(Project).where(ApiKey.id.in_(made), ApiKey.revoked_at.is_(None), ~Project.deleting)
    )
    return [(key, project) for key, project in db.execute(query.order_by(ApiKey.id))]


def _keep_an_owner(db: Db, leaving: User) -> None:
    if owners_of(db, leaving.organization_id) == [leaving.id]:
        raise conflict("conflict", "An organization needs an owner. Make someone else an owner first.")


def _void_links(db: Db, user: User) -> None:
    """A link made by or for them under the old role would be a way back to it, or up to the new one."""
    db.change(delete(Invitation).where((Invitation.created_by == user.id) | (Invitation.user_id == user.id)))
