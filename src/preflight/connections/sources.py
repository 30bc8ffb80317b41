"""From a stored connection to the thing that reads and writes it."""

from preflight.connections.contract import ConnectionFailure, Source
from preflight.connections.folders import Folder, home_of
from preflight.connections.locations import files_at, location_named
from preflight.connections.tables import Connection
from preflight.connections.wordpress.rest import Rest
from preflight.connections.wordpress.site import WordPress
from preflight.platform.runtime import Db, Runtime


def address_of(connection: Connection) -> str:
    """That below which its files are."""
    if connection.type == "wordpress":
        return connection.settings["url"]
    return home_of(connection.settings["location"], connection.settings.get("base_url"))


def open_wordpress(runtime: Runtime, connection_id: str | None) -> WordPress:
    with runtime.read() as db:
        source = open_source(db, db.get(Connection, connection_id or ""))
    if not isinstance(source, WordPress):
        raise ConnectionFailure("not_connected", "Only the pages of a connected WordPress can be corrected.")
    return source


def open_source(db: Db, connection: Connection | None) -> Source:
    """It reaches nothing yet, and is used after the transaction has ended."""
    if connection is None:
        raise ConnectionFailure("connection_failed", "Its connection has been deleted.")
    if connection.type == "wordpress":
        login = connection.settings["username"], db.vault.unseal(connection.password or b"").decode()
        return WordPress(Rest(address_of(connection), *login, db.settings.scan_egress()))
    name, _, below = connection.settings["location"].partition("/")
    if not (location := location_named(db, connection.organization_id, name)):
        message = f"This organization has no location named {name}. Ask the operator to add it."
        raise ConnectionFailure("connection_failed", message)
    return Folder(files_at(db.vault.unseal(location.target).decode()), below, address_of(connection))
