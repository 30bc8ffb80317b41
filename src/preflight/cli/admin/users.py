"""The people who use the console."""

from typing import TYPE_CHECKING, Literal, get_args

import click

from preflight.cli.admin.shared import group, in_organization, reading, show, writing
from preflight.cli.admin.tenants import organization_option, yes_option
from preflight.cli.terminal import UsageError

if TYPE_CHECKING:
    from preflight.platform.runtime import Db
    from preflight.tenants.people.roles import Grant, Member

users = group("users", "List, invite and remove the console's users, and reset their passwords.")
RoleName = Literal["owner", "admin", "developer", "viewer", "billing"]
_DEFAULT_ADDRESS = "http://127.0.0.1:8000"
_sections_option = click.option("--section", "sections", multiple=True, help="Keep them to this section. It repeats.")
_publish_option = click.option("--publish", is_flag=True, help="Let a developer publish fixes.")


@users.command("list")
@organization_option
def list_users(organization: str | None) -> None:
    """With their roles."""
    from preflight.tenants.people.members import list_members

    with reading() as db:
        show(list_members(db, _operator_in(db, organization)))


@users.command("invite")
@click.argument("email")
@click.option("--role", default="viewer", show_default=True, type=click.Choice(get_args(RoleName)))
@_sections_option
@_publish_option
@organization_option
def invite_user(email: str, role: RoleName, sections: tuple[str, ...], publish: bool, organization: str | None) -> None:
    """Print a link by which they join. It works once, for 7 days."""
    from preflight.tenants.people.invitations import invite

    with writing() as db:
        path = invite(db, _operator_in(db, organization), email, _grant(role, sections, publish))
    _show_link(db, path)


@users.command("set-role")
@click.argument("email")
@click.argument("role", type=click.Choice(get_args(RoleName)))
@_sections_option
@_publish_option
def set_role(email: str, role: RoleName, sections: tuple[str, ...], publish: bool) -> None:
    """A listed group of the sign-in service gives its own again at their next sign-in."""
    from preflight.tenants.people.members import change_role

    with writing() as db:
        changed = change_role(db, *_operator_over(db, email), _grant(role, sections, publish))
    show(changed)


@users.command("reset-password")
@click.argument("email")
def reset_password(email: str) -> None:
    """Print a link by which they sign in, with a new password and no second factor. It works once, for 24 hours."""
    from preflight.tenants.people.invitations import offer_password_reset

    with writing() as db:
        path = offer_password_reset(db, *_operator_over(db, email))
    _show_link(db, path)


@users.command("remove")
@click.argument("email")
@yes_option
def remove_user(email: str, yes: bool) -> None:
    """Their sessions end at once."""
    from preflight.tenants.people.members import remove_member

    if yes or click.confirm(f"Remove {email}?", abort=True, err=True):
        with writing() as db:
            removed = remove_member(db, *_operator_over(db, email))
        show(removed)


def _grant(role: RoleName, sections: tuple[str, ...], may_publish: bool) -> "Grant":
    from preflight.tenants.people.roles import SECTION_ROLES, Grant

    if sections and role not in SECTION_ROLES:
        raise UsageError("Only a viewer or a developer can be kept to sections. Leave out --section.")
    return Grant(role, sections, may_publish)


def _operator_in(db: "Db", organization_id: str | None) -> "Member":
    from preflight.tenants.people.roles import Member

    return Member.operator(in_organization(db, organization_id).organization_id)


def _operator_over(db: "Db", email: str) -> tuple["Member", str]:
    from preflight.tenants.people.members import user_with_email

    if not (user := user_with_email(db, email)):
        raise UsageError(f"There is no user {email}. `preflight admin users list` shows them.")
    return _operator_in(db, user.organization_id), user.id


def _show_link(db: "Db", path: str) -> None:
    if not db.settings.base_url:
        click.echo(f"PREFLIGHT_BASE_URL is not set, so this link assumes {_DEFAULT_ADDRESS}.", err=True)
    show({"link": (db.settings.base_url or _DEFAULT_ADDRESS).rstrip("/") + path})
