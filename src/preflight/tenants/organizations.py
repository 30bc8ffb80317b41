"""Organizations and their projects. Callers have checked that the actor manages the organization."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import select

from preflight.platform.errors import invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.inputs import Input
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor, operator
from preflight.tenants.audit import audit
from preflight.tenants.keys import create_key
from preflight.tenants.tables import Organization, Project

TimedRetention = Literal["0h", "24h", "7d", "30d"]
Retention = Literal[TimedRetention, "until_deleted"]


@dataclass(frozen=True, slots=True)
class Bootstrap:
    organization_id: str
    project_id: str
    api_key: str


class OrganizationChange(Input):
    """Only the members that are given change. An allowance of None is no limit."""

    name: Annotated[str, Field(min_length=1, max_length=200)] = "unchanged"
    requires_second_factor: bool = False
    screenshots_allowed: bool = False
    allowed_retentions: Annotated[list[TimedRetention], Field(min_length=1)] = Field(default_factory=list)
    keeps_files: bool = True
    subscription_active: bool = True
    monthly_allowance: Annotated[int, Field(ge=0, le=10**15)] | None = None


def bootstrap(db: Db, name: str) -> Bootstrap:
    organization = create_organization(db, name)
    project = create_project(db, operator(organization.id), name)
    _, key = create_key(db, operator(organization.id, project.id), "First key")
    return Bootstrap(organization.id, project.id, key)


def create_organization(db: Db, name: str) -> Organization:
    organization = db.create(Organization(id=new_id("org"), name=checked_name(name)))
    audit(db, operator(organization.id), "organization.created", organization.id)
    return organization


def change_organization(db: Db, actor: Actor, change: OrganizationChange) -> Organization:
    organization = find_organization(db, actor.organization_id)
    values = change.model_dump(exclude_unset=True)
    for name, value in values.items():
        setattr(organization, name, checked_name(value) if name == "name" else value)
    audit(db, replace(actor, project_id=""), "organization.changed", organization.id, **values)
    return organization


def find_organization(db: Db, organization_id: str) -> Organization:
    organization = db.get(Organization, organization_id)
    if organization is None or organization.deleting:
        raise not_found("organization")
    return organization


def list_organizations(db: Db) -> Sequence[Organization]:
    return db.scalars(select(Organization).where(~Organization.deleting).order_by(Organization.id)).all()


def create_project(db: Db, actor: Actor, name: str) -> Project:
    find_organization(db, actor.organization_id)
    project = db.create(Project(id=new_id("prj"), organization_id=actor.organization_id, name=checked_name(name)))
    audit(db, replace(actor, project_id=project.id), "project.created", project.id)
    return project


def rename_project(db: Db, actor: Actor, name: str) -> Project:
    project = find_project(db, actor.project_id)
    project.name = checked_name(name)
    audit(db, actor, "project.renamed", project.id, name=project.name)
    return project


def find_project(db: Db, project_id: str) -> Project:
    project = db.get(Project, project_id)
    if project is None or project.deleting:
        raise not_found("project")
    return project


def list_projects(db: Db, organization_id: str | None) -> Sequence[Project]:
    """With no organization, those of all."""
    query = select(Project).where(~Project.deleting).order_by(Project.id)
    return db.scalars(
        query if organization_id is None else query.where(Project.organization_id == organization_id)
    ).all()


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    # Persian and Indic scripts need their joiners.
    if not 1 <= len(name) <= 200 or not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise invalid("A name has 1 to 200 printable characters.")
    return name
