"""An organization's members and invitations."""

from fastapi import Response
from sqlalchemy import select

from preflight.console.forms import Form
from preflight.console.routing import action, page
from preflight.console.visit import Visit
from preflight.console.wording import ROLES
from preflight.monitors.tables import Monitor
from preflight.platform import mail
from preflight.platform.errors import invalid, not_found
from preflight.tenants.keys import revoke_key
from preflight.tenants.people import invitations
from preflight.tenants.people import members as people
from preflight.tenants.people.roles import SECTION_ROLES, Grant
from preflight.tenants.people.second_factor import take_away
from preflight.tenants.tables import User

MEMBER = "/console/members/{user_id}"


@page("/console/members", "manage")
def members(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        found, links = people.list_members(db, visit.member), invitations.list_invitations(db, visit.member)
    return visit.show("members.html", members=found, links=links, sections=_sections(visit))


def _sections(visit: Visit, own: tuple[str, ...] = ()) -> dict[str, str]:
    """With those that a member has and no site does, so that saving does not give them everything."""
    with visit.runtime.read() as db:
        ours = select(Monitor.sections).filter_by(organization_id=visit.member.organization_id, deleting=False)
        names = {each.name for sections in db.scalars(ours) for each in sections}
    return {each: each if each in names else f"{each} (no site has it now)" for each in sorted({*names, *own})}


def _grant(form: Form) -> Grant:
    role, sections = form.choice("role", ROLES), tuple(each[:200] for each in form.texts("sections"))
    if sections and role not in SECTION_ROLES:
        raise invalid("Only a viewer or a developer can be kept to sections. Untick them.", field="sections")
    return Grant(role, sections, form.ticked("may_publish"))


@action("/console/invitations", "manage", members)
def invite_member(visit: Visit) -> Response:
    email, grant = visit.form.text("email"), _grant(visit.form)
    with visit.runtime.write() as db:
        path = invitations.invite(db, visit.member, email, grant)
    message = f"Send this link to {email}. It works once, for 7 days, and is not shown again."
    if visit.runtime.settings.smtp_url:
        text = f"{visit.member.name} invites you to Preflight, which finds and fixes accessibility issues.\n\n"
        text += f"This link works once, for 7 days:\n{visit.base_url}{path}\n"
        try:
            mail.send(visit.runtime.settings, email, "Your invitation to Preflight", text)
            message = f"The invitation is sent to {email}. Its link works once, for 7 days, and is not shown again."
        except mail.NotSent as error:
            message = f"The invitation could not be mailed, because {error}. {message}"
    return visit.go(visit.url("members"), message, visit.base_url + path)


@action("/console/invitations/{invitation_id}/revoke", "manage", members)
def revoke_invitation(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        invitations.revoke_invitation(db, visit.member, visit.path["invitation_id"])
    return visit.go(visit.url("members"), "The link no longer works.")


@page(MEMBER, "manage")
def one_member(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        found = [each for each in people.list_members(db, visit.member) if each.id == visit.path["user_id"]]
        keys = people.keys_made_by(db, visit.member, visit.path["user_id"])
        if not found:
            raise not_found("member")
        user = db.get_one(User, found[0].id)
    visit.member.require_governing(found[0].role)
    return visit.show(
        "member.html",
        person=found[0],
        keys=keys,
        sections=_sections(visit, found[0].sections),
        has_factor=bool(user.totp_key),
        has_group_role=user.group_sections is not None,
    )


@action(MEMBER + "/role", "manage", one_member)
def change_role(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        person = people.change_role(db, visit.member, visit.path["user_id"], _grant(visit.form))
    lost_the_page = person.id == visit.member.id and not person.can("manage")
    return visit.go(visit.url("account" if lost_the_page else "members"), f"{person.name} has the role {person.role}.")


@action(MEMBER + "/reset", "manage", one_member)
def offer_password_reset(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        path = invitations.offer_password_reset(db, visit.member, visit.path["user_id"])
    message = "Send them this link. It works once, for 24 hours, and is not shown again."
    return visit.go(visit.url("one_member"), message, visit.base_url + path)


@action(MEMBER + "/second-factor", "manage", one_member)
def remove_second_factor(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        person = take_away(db, visit.member, visit.path["user_id"])
    return visit.go(visit.url("one_member"), f"{person.name} has no second factor now.")


@action(MEMBER + "/remove", "manage", one_member)
def remove_member(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        keys = people.keys_made_by(db, visit.member, visit.path["user_id"])
        person = people.remove_member(db, visit.member, visit.path["user_id"])
        revoked = [
            revoke_key(db, visit.member.actor(key.project_id), key.id)
            for key, _ in keys
            if key.id in visit.form.texts("revoke")
        ]
    about_keys = f" Of the API keys that they made, {len(revoked)} of {len(keys)} are revoked." if keys else ""
    return visit.go(visit.url("members"), f"{person.name} is no longer a member.{about_keys}")
