"""Organizations, projects, keys, credits and the audit log."""

from typing import Any

import click

from preflight.cli.admin.shared import columns_of, group, in_organization, in_project, reading, show, writing
from preflight.cli.terminal import UsageError

organizations = group("organizations", "List, create, change and delete organizations.")
projects = group("projects", "List, create and delete projects.")
keys = group("keys", "List, create and revoke API keys.")
credits = group("credits", "Show usage and grant credits.")

organization_option = click.option("--organization", metavar="ID", help="Needed if there are several.")
project_option = click.option("--project", metavar="ID", help="Needed if there are several.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")
_ORGANIZATION = (
    "id",
    "name",
    "monthly_allowance",
    "allowed_retentions",
    "keeps_files",
    "screenshots_allowed",
    "subscription_active",
)
_PROJECT = ("id", "organization_id", "name", "created_at")


@click.command()
@click.option("--name", default="Default")
@click.option("--json", "as_json", is_flag=True)
def bootstrap(name: str, as_json: bool) -> None:
    """Create an organization, a project and a live key with all scopes."""
    from preflight.tenants.organizations import bootstrap as create_all

    with writing(create=True) as db:
        made = create_all(db, name)
    if as_json:
        show(made, indent=None)
    else:
        click.echo(f"Organization: {made.organization_id}\nProject:      {made.project_id}")
        click.echo(f"API key:      {made.api_key}   (shown only now)")


@click.command()
@organization_option
@click.option("--installation", is_flag=True, help="Changes to the service's own keys.")
@click.option("--limit", type=click.IntRange(1), default=100)
def audit(organization: str | None, installation: bool, limit: int) -> None:
    """Print the audit log, newest first, an entry a line."""
    from preflight.platform.paging import PageRequest
    from preflight.tenants.audit import list_audit

    with reading() as db:
        # A deleted organization's entries can still be read.
        owner = None if installation else organization or in_organization(db, None).organization_id
        for entry in list_audit(db, owner, PageRequest("admin", limit=limit)).data:
            show(entry, indent=None)


@organizations.command("list")
def list_organizations() -> None:
    """With their settings."""
    from preflight.tenants.organizations import list_organizations as listed

    with reading() as db:
        show([columns_of(each, *_ORGANIZATION) for each in listed(db)])


@organizations.command("create")
@click.option("--name", required=True)
def create_organization(name: str) -> None:
    """With no project yet."""
    from preflight.tenants.organizations import create_organization as create

    with writing(create=True) as db:
        organization = create(db, name)
    show(columns_of(organization, *_ORGANIZATION))


@organizations.command("set")
@organization_option
@click.option("--name")
@click.option("--allowance", metavar="CREDITS", help="For each month, or `none` for no limit.")
@click.option("--retentions", help="Those allowed, of 0h,24h,7d,30d.")
@click.option("--keep-files/--no-keep-files", default=None, help="Whether files may stay until they are deleted.")
@click.option("--screenshots/--no-screenshots", default=None, help="Whether scans may keep a screenshot.")
@click.option("--active/--suspended", default=None, help="Suspended, it can only read.")
def change_organization(
    organization: str | None,
    name: str | None,
    allowance: str | None,
    retentions: str | None,
    keep_files: bool | None,
    screenshots: bool | None,
    active: bool | None,
) -> None:
    """Change the settings that are given."""
    from pydantic import ValidationError

    from preflight.tenants.organizations import OrganizationChange
    from preflight.tenants.organizations import change_organization as change

    given: dict[str, Any] = {"name": name, "screenshots_allowed": screenshots, "subscription_active": active}
    given["keeps_files"] = keep_files
    given["allowed_retentions"] = retentions and retentions.replace(",", " ").split()
    given = {field: value for field, value in given.items() if value is not None}
    if allowance is not None:
        given["monthly_allowance"] = None if allowance.lower() == "none" else allowance
    try:
        wanted = OrganizationChange.model_validate(given)
    except ValidationError as error:
        raise UsageError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from None
    with writing() as db:
        changed = change(db, in_organization(db, organization), wanted)
    show(columns_of(changed, *_ORGANIZATION))


@organizations.command("delete")
@click.argument("organization", metavar="ID")
@yes_option
def delete_organization(organization: str, yes: bool) -> None:
    """Erase it with all its projects and users. A worker does the erasing."""
    from preflight.retention.requests import delete_organization as delete

    if yes or click.confirm(f"Erase {organization} and all that it holds?", abort=True, err=True):
        with writing() as db:
            deletion = delete(db, in_organization(db, organization))
        show(deletion)


@projects.command("list")
@click.option("--organization", metavar="ID")
def list_projects(organization: str | None) -> None:
    """Of one organization, or of all."""
    from preflight.tenants.organizations import list_projects as listed

    with reading() as db:
        show([columns_of(each, *_PROJECT) for each in listed(db, organization)])


@projects.command("create")
@click.option("--name", required=True)
@organization_option
def create_project(name: str, organization: str | None) -> None:
    """With no key yet."""
    from preflight.tenants.organizations import create_project as create

    with writing() as db:
        project = create(db, in_organization(db, organization), name)
    show(columns_of(project, *_PROJECT))


@projects.command("delete")
@click.argument("project", metavar="ID")
@yes_option
def delete_project(project: str, yes: bool) -> None:
    """Erase it with all its scans, files and keys. A worker does the erasing."""
    from preflight.retention.requests import delete_project as delete

    if yes or click.confirm(f"Erase {project} and all that it holds?", abort=True, err=True):
        with writing() as db:
            deletion = delete(db, in_project(db, project))
        show(deletion)


@keys.command("list")
@project_option
def list_keys(project: str | None) -> None:
    """Without the keys themselves, which are not stored."""
    from preflight.tenants.keys import list_keys as listed

    with reading() as db:
        show(listed(db, in_project(db, project)))


@keys.command("create")
@click.option("--name", default="Key")
@project_option
@click.option("--scope", multiple=True, help="Repeats. Default: all.")
@click.option("--test", is_flag=True, help="An ap_test_ key, for test and staging only.")
def create_key(name: str, project: str | None, scope: tuple[str, ...], test: bool) -> None:
    """The key is shown only now."""
    from preflight.tenants.access import SCOPES
    from preflight.tenants.keys import create_key as create

    scopes = ",".join(scope).split(",") if scope else SCOPES
    with writing() as db:
        record, text = create(db, in_project(db, project), name, scopes, live=not test)
    show(columns_of(record, "id", "project_id", "name", "scopes") | {"api_key": text})


@keys.command("revoke")
@click.argument("key_id", metavar="ID")
@project_option
def revoke_key(key_id: str, project: str | None) -> None:
    """It stops working at once."""
    from preflight.tenants.keys import revoke_key as revoke
    from preflight.tenants.tables import ApiKey

    with writing() as db:
        key = db.get(ApiKey, key_id)
        record = revoke(db, in_project(db, project or (key.project_id if key else None)), key_id)
    show(record)


@credits.command("show")
@organization_option
@click.option("--period", metavar="YYYY-MM")
def show_usage(organization: str | None, period: str | None) -> None:
    """By default this month's."""
    from preflight.usage.statement import get_usage

    with reading() as db:
        actor = in_organization(db, organization)
        show(get_usage(db, actor, actor.organization_id, period))


@credits.command("grant")
@click.argument("amount", type=int)
@organization_option
@click.option("--reason")
def grant_credits(amount: int, organization: str | None, reason: str | None) -> None:
    """Add to this month's allowance."""
    from preflight.usage.ledger import grant

    with writing() as db:
        grant_id = grant(db, in_organization(db, organization), amount, reason)
    show({"id": grant_id, "credits": amount})
