"""From a stored connection to the thing that reads and writes it."""

from preflight.connections.contract import ConnectionFailure, Source
from preflight.connections.folders import Folder, home_of
from preflight.connections.locations import files_at, location_named
from preflight.connections.tables import Connection
from preflight.platform.runtime import Db


def address_of(connection: Connection) -> str:
    """That below which its files are."""
    return home_of(connection.settings["location"], connection.settings.get("base_url"))


def open_source(db: Db, connection: Connection | None) -> Source:
    """It reaches nothing yet, and is used after the transaction has ended."""
    if connection is None:
        raise ConnectionFailure("connection_failed", "Its connection has been deleted.")
    name, _, below = connection.settings["location"].partition("/")
    if not (location := location_named(db, connection.organization_id, name)):
        message = f"This organization has no location named {name}. Ask the operator to add it."
        raise ConnectionFailure("connection_failed", message)
    return Folder(files_at(db.vault.unseal(location.target).decode()), below, address_of(connection))
