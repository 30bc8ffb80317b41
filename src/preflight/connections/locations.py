"""The places that an operator lets an organization connect."""

import re

from sqlalchemy import select

from preflight.connections.folders import Files
from preflight.connections.local_files import LocalFiles
from preflight.connections.remote_files import RemoteFiles
from preflight.connections.tables import Location
from preflight.platform.errors import conflict, invalid, not_found
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit


def files_at(target: str) -> Files:
    return LocalFiles(target) if target.startswith("/") else RemoteFiles(target)


def add_location(db: Db, operator: Actor, name: str, target: str) -> Location:
    """`target` is an absolute path, or an rclone remote."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}", name):
        raise invalid("A location's name has up to 50 letters, digits, hyphens and underscores, such as town-files.")
    if location_named(db, operator.organization_id, name):
        raise conflict("name_taken", f"This organization has a location named {name}. Remove it first.")
    sealed = db.vault.seal(target.encode())
    location = db.create(Location(id=new_id("loc"), organization_id=operator.organization_id, name=name, target=sealed))
    audit(db, operator, "location.added", location.id, name=name)
    return location


def remove_location(db: Db, operator: Actor, name: str) -> None:
    """Its connections fail from then on, until a location has this name again."""
    if not (location := location_named(db, operator.organization_id, name)):
        raise not_found("location")
    audit(db, operator, "location.removed", location.id, name=name)
    db.delete(location)


def location_named(db: Db, organization_id: str, name: str) -> Location | None:
    return db.scalar(select(Location).filter_by(organization_id=organization_id, name=name))


def list_locations(db: Db, actor: Actor) -> list[Location]:
    actor.require("publish:write")
    return list(db.scalars(select(Location).filter_by(organization_id=actor.organization_id).order_by(Location.name)))
