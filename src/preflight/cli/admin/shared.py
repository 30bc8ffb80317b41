"""What the operator's commands share."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from preflight.cli.terminal import UsageError

if TYPE_CHECKING:
    from preflight.platform.runtime import Db, Runtime
    from preflight.tenants.access import Actor


def group(name: str, text: str) -> click.Group:
    return click.Group(name, help=text)


@contextmanager
def opened(*, create: bool = False) -> Iterator["Runtime"]:
    from preflight.platform.database import DATABASE_FILE
    from preflight.platform.logs import configure_logs
    from preflight.platform.settings import Settings
    from preflight.service.schema import open_runtime

    settings = Settings()
    if not (create or settings.database_url or (settings.data_dir / DATABASE_FILE).exists()):
        raise UsageError(f"There is no data in {settings.data_dir}. Set PREFLIGHT_DATA_DIR as it is for the server.")
    os.umask(0o077)
    configure_logs("error")
    with closing(open_runtime(settings)) as runtime:
        yield runtime


@contextmanager
def reading() -> Iterator["Db"]:
    with opened() as runtime, runtime.read() as db:
        yield db


@contextmanager
def writing(*, create: bool = False) -> Iterator["Db"]:
    with opened(create=create) as runtime, runtime.write() as db:
        yield db


def in_organization(db: "Db", organization_id: str | None) -> "Actor":
    """With only one organization, it need not be named."""
    from preflight.tenants.access import operator
    from preflight.tenants.organizations import find_organization, list_organizations

    found = [find_organization(db, organization_id)] if organization_id else list_organizations(db)
    if len(found) != 1:
        raise UsageError("Name the organization with --organization. `preflight admin organizations list` shows them.")
    return operator(found[0].id)


def in_project(db: "Db", project_id: str | None) -> "Actor":
    """With only one project, it need not be named."""
    from preflight.tenants.access import operator
    from preflight.tenants.organizations import find_project, list_projects

    found = [find_project(db, project_id)] if project_id else list_projects(db, None)
    if len(found) != 1:
        raise UsageError("Name the project with --project. `preflight admin projects list` shows them.")
    return operator(found[0].organization_id, found[0].id)


def show(record: object, *, indent: int | None = 2) -> None:
    from preflight.platform import serial

    click.echo(json.dumps(serial.plain(record), indent=indent))


def columns_of(row: object, *names: str) -> dict[str, object]:
    return {name: getattr(row, name) for name in names}
