"""Projects and their API keys."""

from fastapi import Response

from preflight.console.routing import PROJECT, action, page
from preflight.console.visit import Visit
from preflight.platform.errors import invalid
from preflight.retention import requests
from preflight.tenants import keys, organizations


@page("/console", "member")
def home(visit: Visit) -> Response:
    if not visit.can("scans:read"):
        return visit.go(visit.url("usage"))
    return visit.go(visit.url("overview" if visit.project else "projects"))


@page("/console/projects", "scans:read")
def projects(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        found = organizations.list_projects(db, visit.member.organization_id)
    return visit.show("projects.html", projects=sorted(found, key=lambda each: each.name.casefold()))


@action("/console/projects", "manage", projects)
def create_project(visit: Visit) -> Response:
    project = visit.change(organizations.create_project, visit.form.text("name"))
    return visit.go(visit.url("overview", project_id=project.id), "The project is ready.")


@page(PROJECT + "/settings", "manage")
def project_settings(visit: Visit) -> Response:
    return visit.show("project_settings.html")


@action(PROJECT + "/rename", "manage", project_settings)
def rename_project(visit: Visit) -> Response:
    visit.change(organizations.rename_project, visit.form.text("name"))
    return visit.go(visit.url("project_settings"), "The name is saved.")


@action(PROJECT + "/delete", "manage", project_settings)
def delete_project(visit: Visit) -> Response:
    if visit.project is None or visit.form.text("confirmation") != visit.project.name:
        raise invalid("That is not the project's name, so nothing was deleted.", field="confirmation")
    visit.change(requests.delete_project)
    return visit.go(visit.url("projects"), "The project is deleted.")


@page(PROJECT + "/keys", "manage")
def api_keys(visit: Visit) -> Response:
    return visit.show("keys.html", keys=visit.fetch(keys.list_keys)[::-1])


@action(PROJECT + "/keys", "manage", api_keys)
def create_key(visit: Visit) -> Response:
    form = visit.form
    name = organizations.checked_name(form.text("name"))
    _, text = visit.change(keys.create_key, name, form.texts("scopes"), live=not form.ticked("test_only"))
    return visit.go(visit.url("api_keys"), "Copy the new key now. It is not shown again.", text)


@action(PROJECT + "/keys/{key_id}/revoke", "manage", api_keys)
def revoke_key(visit: Visit) -> Response:
    visit.change(keys.revoke_key, visit.path["key_id"])
    return visit.go(visit.url("api_keys"), "The key is revoked.")
