"""The folders that an organization may connect."""

from pathlib import Path

import click

from preflight.cli.admin.shared import columns_of, group, in_organization, reading, show, writing
from preflight.cli.admin.tenants import organization_option
from preflight.cli.terminal import UsageError

locations = group("locations", "Give an organization the folders that it may read and publish to.")


@locations.command("add")
@click.argument("name")
@click.argument("target", metavar="PATH-OR-RCLONE-REMOTE")
@organization_option
def add_location(name: str, target: str, organization: str | None) -> None:
    """The organization's owners and admins can then read and replace every document below it."""
    from preflight.connections import locations as stored
    from preflight.connections.contract import ConnectionFailure

    if target.startswith(("/", ".")) or ":" not in target:
        target = str(Path(target).resolve())
    try:
        if not stored.files_at(target).has_folder(""):
            raise UsageError("The remote has no such folder. Check it with `rclone lsd`.")
    except ConnectionFailure as failure:
        raise UsageError(failure.message) from failure
    with writing() as db:
        if target.startswith("/"):
            for own in filter(None, (db.settings.data_dir, db.runtime.store.folder)):
                if own.resolve().is_relative_to(target) or Path(target).is_relative_to(own.resolve()):
                    raise UsageError("This folder overlaps with Preflight's own data. Choose another.")
        show(columns_of(stored.add_location(db, in_organization(db, organization), name, target), "id", "name"))


@locations.command("list")
@organization_option
def list_locations(organization: str | None) -> None:
    """A remote is shown without its options, which may hold a password."""
    import re

    from preflight.connections import locations as stored

    with reading() as db:
        found = stored.list_locations(db, in_organization(db, organization))
        targets = [
            re.sub(r"^([^/,]*),.*", r"\1,…", db.vault.unseal(it.target).decode(), flags=re.DOTALL) for it in found
        ]
    show([{"id": each.id, "name": each.name, "target": target} for each, target in zip(found, targets, strict=True)])


@locations.command("remove")
@click.argument("name")
@organization_option
def remove_location(name: str, organization: str | None) -> None:
    """Its files stay. Its connections fail until a location has this name again."""
    from preflight.connections import locations as stored

    with writing() as db:
        stored.remove_location(db, in_organization(db, organization), name)
    show({"name": name, "removed": True})
