"""Changes to a connection that its monitors and publications have a say in."""

from sqlalchemy import select

from preflight.connections.managing import find_connection, present
from preflight.connections.records import UNDER_WAY, ConnectionRecord
from preflight.connections.tables import Connection, Publication
from preflight.monitors.tables import Monitor
from preflight.platform.errors import conflict
from preflight.platform.runtime import Db
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit, differences

_PLACE = ("location", "base_url", "url")


def change_connection(db: Db, actor: Actor, tried: Connection) -> ConnectionRecord:
    connection = find_connection(db, actor, tried.id, lock=True)
    before, after = ({"name": each.name, **each.settings} for each in (connection, tried))
    changes = differences(before, after)
    if not changes.keys().isdisjoint(_PLACE):
        standing = select(Publication.id).filter_by(connection_id=connection.id).where(Publication.status != "refused")
        if monitors_of(db, connection.id) or db.scalar(standing.where(Publication.status != "undone").limit(1)):
            message = "A monitor or a publication rests on this connection's place. Make a new connection for another."
            raise conflict("connection_in_use", message)
    detail = changes | ({"password": "replaced"} if tried.password != connection.password else {})
    connection.name, connection.settings, connection.password = tried.name, tried.settings, tried.password
    audit(db, actor, "connection.changed", connection.id, None, **detail)
    return present(connection)


def delete_connection(db: Db, actor: Actor, connection_id: str) -> None:
    """What it has published stays where it is, and can no longer be undone."""
    connection = find_connection(db, actor, connection_id, lock=True)
    if monitors := monitors_of(db, connection.id):
        raise conflict("connection_in_use", f"The monitor “{monitors[0].name}” reads this connection. Delete it first.")
    busy = Publication.status.in_(UNDER_WAY) | Publication.undoing
    if db.scalar(select(Publication.id).where(Publication.connection_id == connection.id, busy).limit(1)):
        raise conflict("connection_in_use", "A publication to this connection is under way. Wait for it to end.")
    db.delete(connection)
    audit(db, actor, "connection.deleted", connection.id)


def monitors_of(db: Db, connection_id: str) -> list[Monitor]:
    return list(db.scalars(select(Monitor).filter_by(connection_id=connection_id, deleting=False).order_by(Monitor.id)))
