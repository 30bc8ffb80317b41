"""Organizations, projects, keys, credits and the audit log."""

from typing import Annotated, Any

import typer
from typer import Option

from preflight.cli.admin.shared import columns_of, group, in_organization, in_project, reading, show, writing
from preflight.cli.terminal import UsageError

organizations = group("organizations", "List, create, change and delete organizations.")
projects = group("projects", "List, create and delete projects.")
keys = group("keys", "List, create and revoke API keys.")
credits = group("credits", "Show usage and grant credits.")

Name = Annotated[str, Option()]
OrganizationId = Annotated[str | None, Option("--organization", metavar="ID", help="Needed if there are several.")]
ProjectId = Annotated[str | None, Option("--project", metavar="ID", help="Needed if there are several.")]
Confirmed = Annotated[bool, Option("--yes", help="Do not ask.")]
_ORGANIZATION = ("id", "name", "monthly_allowance", "allowed_retentions", "screenshots_allowed", "subscription_active")
_PROJECT = ("id", "organization_id", "name", "created_at")


def bootstrap(name: Name = "Default", as_json: Annotated[bool, Option("--json")] = False) -> None:
    """Create an organization, a project and a live key with all scopes."""
    from preflight.tenants.organizations import bootstrap as create_all

    with writing(create=True) as db:
        made = create_all(db, name)
    if as_json:
        show(made, indent=None)
    else:
        typer.echo(f"Organization: {made.organization_id}\nProject:      {made.project_id}")
        typer.echo(f"API key:      {made.api_key}   (shown only now)")


def audit(
    organization: OrganizationId = None,
    installation: Annotated[bool, Option("--installation", help="Changes to the service's own keys.")] = False,
    limit: Annotated[int, Option(min=1)] = 100,
) -> None:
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
def create_organization(name: Name) -> None:
    """With no project yet."""
    from preflight.tenants.organizations import create_organization as create

    with writing(create=True) as db:
        organization = create(db, name)
    show(columns_of(organization, *_ORGANIZATION))


@organizations.command("set")
def change_organization(
    organization: OrganizationId = None,
    name: Annotated[str | None, Option()] = None,
    allowance: Annotated[str | None, Option(metavar="CREDITS", help="For each month, or `none` for no limit.")] = None,
    retentions: Annotated[str | None, Option(help="Those allowed, of 0h,24h,7d,30d.")] = None,
    screenshots: Annotated[bool | None, Option(help="Whether scans may keep a screenshot.")] = None,
    active: Annotated[bool | None, Option("--active/--suspended", help="Suspended, it can only read.")] = None,
) -> None:
    """Change the settings that are given."""
    from pydantic import ValidationError

    from preflight.tenants.organizations import OrganizationChange
    from preflight.tenants.organizations import change_organization as change

    given: dict[str, Any] = {"name": name, "screenshots_allowed": screenshots, "subscription_active": active}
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
def delete_organization(organization: Annotated[str, typer.Argument(metavar="ID")], yes: Confirmed = False) -> None:
    """Erase it with all its projects and users. A worker does the erasing."""
    from preflight.retention.requests import delete_organization as delete

    if yes or typer.confirm(f"Erase {organization} and all that it holds?", abort=True, err=True):
        with writing() as db:
            deletion = delete(db, in_organization(db, organization))
        show(deletion)


@projects.command("list")
def list_projects(organization: Annotated[str | None, Option(metavar="ID")] = None) -> None:
    """Of one organization, or of all."""
    from preflight.tenants.organizations import list_projects as listed

    with reading() as db:
        show([columns_of(each, *_PROJECT) for each in listed(db, organization)])


@projects.command("create")
def create_project(name: Name, organization: OrganizationId = None) -> None:
    """With no key yet."""
    from preflight.tenants.organizations import create_project as create

    with writing() as db:
        project = create(db, in_organization(db, organization), name)
    show(columns_of(project, *_PROJECT))


@projects.command("delete")
def delete_project(project: Annotated[str, typer.Argument(metavar="ID")], yes: Confirmed = False) -> None:
    """Erase it with all its scans, files and keys. A worker does the erasing."""
    from preflight.retention.requests import delete_project as delete

    if yes or typer.confirm(f"Erase {project} and all that it holds?", abort=True, err=True):
        with writing() as db:
            deletion = delete(db, in_project(db, project))
        show(deletion)


@keys.command("list")
def list_keys(project: ProjectId = None) -> None:
    """Without the keys themselves, which are not stored."""
    from preflight.tenants.keys import list_keys as listed

    with reading() as db:
        show(listed(db, in_project(db, project)))


@keys.command("create")
def create_key(
    name: Name = "Key",
    project: ProjectId = None,
    scope: Annotated[list[str] | None, Option(help="Repeats. Default: all.")] = None,
    test: Annotated[bool, Option("--test", help="An ap_test_ key, for test and staging only.")] = False,
) -> None:
    """The key is shown only now."""
    from preflight.tenants.access import SCOPES
    from preflight.tenants.keys import create_key as create

    scopes = ",".join(scope).split(",") if scope else SCOPES
    with writing() as db:
        record, text = create(db, in_project(db, project), name, scopes, live=not test)
    show(columns_of(record, "id", "project_id", "name", "scopes") | {"api_key": text})


@keys.command("revoke")
def revoke_key(key_id: Annotated[str, typer.Argument(metavar="ID")], project: ProjectId = None) -> None:
    """It stops working at once."""
    from preflight.tenants.keys import revoke_key as revoke
    from preflight.tenants.tables import ApiKey

    with writing() as db:
        key = db.get(ApiKey, key_id)
        record = revoke(db, in_project(db, project or (key.project_id if key else None)), key_id)
    show(record)


@credits.command("show")
def show_usage(
    organization: OrganizationId = None, period: Annotated[str | None, Option(metavar="YYYY-MM")] = None
) -> None:
    """By default this month's."""
    from preflight.usage.statement import get_usage

    with reading() as db:
        actor = in_organization(db, organization)
        show(get_usage(db, actor, actor.organization_id, period))


@credits.command("grant")
def grant_credits(amount: int, organization: OrganizationId = None, reason: str | None = None) -> None:
    """Add to this month's allowance."""
    from preflight.usage.ledger import grant

    with writing() as db:
        grant_id = grant(db, in_organization(db, organization), amount, reason)
    show({"id": grant_id, "credits": amount})
