"""The organization's usage, audit trail and settings."""

from fastapi import Response

from preflight.console.routing import action, page
from preflight.console.subjects import subjects_of
from preflight.console.visit import Visit
from preflight.platform import clock
from preflight.platform.errors import invalid
from preflight.retention import requests
from preflight.tenants.audit import list_audit
from preflight.tenants.organizations import OrganizationChange, change_organization, find_organization, list_projects
from preflight.tenants.tables import Organization
from preflight.usage.statement import get_usage


@page("/console/usage", "usage:read")
def usage(visit: Visit) -> Response:
    organization, now = _organization(visit), clock.now()
    first, last = (each.year * 12 + each.month - 1 for each in (min(organization.created_at, now), now))
    starts = [now.replace(month // 12, month % 12 + 1, 1) for month in range(last, first - 1, -1)]
    months = {f"{start:%Y-%m}": f"{start:%B %Y}" for start in starts}
    statement = visit.fetch(get_usage, organization.id, visit.chosen("period", months))
    return visit.show("usage.html", usage=statement, months=months, prices=visit.runtime.settings)


@page("/console/audit", "manage")
def audit_trail(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        entries = list_audit(db, visit.member.organization_id, visit.paging())
        projects = {each.id: each.name for each in list_projects(db, visit.member.organization_id)}
    names = visit.names({each.actor for each in entries.data})
    return visit.show(
        "audit.html", entries=entries, projects=projects, names=names, subjects=subjects_of(visit, entries.data)
    )


@page("/console/organization", "own")
def organization_settings(visit: Visit) -> Response:
    return visit.show("organization.html", organization=_organization(visit))


@action("/console/organization", "own", organization_settings)
def save_organization(visit: Visit) -> Response:
    """The allowance and the subscription are the operator's."""
    change = {
        "name": visit.form.text("name"),
        "screenshots_allowed": visit.form.ticked("screenshots_allowed"),
        "requires_second_factor": visit.form.ticked("requires_second_factor"),
        "keeps_files": visit.form.ticked("keeps_files"),
        "allowed_retentions": visit.form.texts("allowed_retentions"),
    }
    visit.change(change_organization, OrganizationChange.model_validate(change))
    return visit.go(visit.url("organization_settings"), "The settings are saved.")


@action("/console/organization/delete", "own", organization_settings)
def delete_organization(visit: Visit) -> Response:
    if visit.form.text("confirmation") != _organization(visit).name:
        raise invalid("That is not the organization's name, so nothing was deleted.", field="confirmation")
    visit.change(requests.delete_organization)
    return visit.go(visit.url("sign_in_form"), "The organization is deleted.")


def _organization(visit: Visit) -> Organization:
    with visit.runtime.read() as db:
        return find_organization(db, visit.member.organization_id)
