"""The people who use the console."""

from typing import TYPE_CHECKING, Literal, get_args

import click

from preflight.cli.admin.shared import group, in_organization, reading, show, writing
from preflight.cli.admin.tenants import organization_option, yes_option
from preflight.cli.terminal import UsageError

if TYPE_CHECKING:
    from preflight.platform.runtime import Db
    from preflight.tenants.people.roles import Member

users = group("users", "List, invite and remove the console's users, and reset their passwords.")
RoleName = Literal["owner", "admin", "developer", "viewer", "billing"]
_DEFAULT_ADDRESS = "http://127.0.0.1:8000"


@users.command("list")
@organization_option
def list_users(organization: str | None) -> None:
    """With their roles."""
    from preflight.tenants.people.members import list_members

    with reading() as db:
        show(list_members(db, _operator_in(db, organization)))


@users.command("invite")
@click.argument("email")
@click.option("--role", required=True, type=click.Choice(get_args(RoleName)))
@organization_option
def invite_user(email: str, role: RoleName, organization: str | None) -> None:
    """Print a link by which they join. It works once, for 7 days."""
    from preflight.tenants.people.invitations import invite

    with writing() as db:
        path = invite(db, _operator_in(db, organization), email, role)
    _show_link(db, path)


@users.command("reset-password")
@click.argument("email")
def reset_password(email: str) -> None:
    """Print a link by which they set a new password. It works once, for 24 hours."""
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
