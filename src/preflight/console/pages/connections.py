"""The folders and sites that a project reads and publishes to."""

from fastapi import Response

from preflight.connections import managing
from preflight.connections.contract import ConnectionFailure
from preflight.connections.inputs import ChangeConnection, CreateConnection
from preflight.connections.locations import list_locations
from preflight.console.routing import PROJECT, action, page
from preflight.console.scan_form import address_from
from preflight.console.visit import Visit
from preflight.monitors.inputs import CreateMonitor
from preflight.monitors.managing import create_monitor
from preflight.monitors.running import start_run
from preflight.publishing import connections as changing
from preflight.standards.selectors import DEFAULT_PROFILE

CONNECTION = PROJECT + "/connections/{connection_id}"
_WEEKLY = "0 3 * * 1"


@page(PROJECT + "/connections", "publish:write")
def connections(visit: Visit) -> Response:
    found = visit.fetch(managing.list_connections, visit.actor.project_id, visit.paging())
    locations = {each.name: each.name for each in visit.fetch(list_locations)}
    return visit.show("connections.html", found=found, locations=locations)


@action(PROJECT + "/connections", "publish:write", connections)
def connect_folder(visit: Visit) -> Response:
    form = visit.form
    location = "/".join(filter(None, (form.text("root"), form.text("location").strip("/"))))
    settings = {"location": location, "base_url": form.text("base_url") or None}
    return _connect(visit, "folder", form.text("name") or location[:200], settings)


@action(PROJECT + "/wordpress-connections", "publish:write", connections)
def connect_wordpress(visit: Visit) -> Response:
    url = address_from(visit.form)
    settings = {"url": url, "username": visit.form.text("username"), "password": visit.form.text("password")}
    return _connect(visit, "wordpress", url.partition("://")[2].rstrip("/")[:200], settings)


@page(CONNECTION, "publish:write")
def one_connection(visit: Visit) -> Response:
    with visit.runtime.read() as db:
        connection = managing.get_connection(db, visit.actor, visit.path["connection_id"])
        monitors = changing.monitors_of(db, connection.id)
    try:
        lacks_plugin, trouble = managing.lacks_plugin(visit.runtime, visit.actor, connection.id), None
    except ConnectionFailure as failure:
        lacks_plugin, trouble = False, failure.message
    return visit.show(
        "connection.html", connection=connection, monitors=monitors, lacks_plugin=lacks_plugin, trouble=trouble
    )


@action(CONNECTION, "publish:write", one_connection)
def save_connection(visit: Visit) -> Response:
    form = visit.form
    settings = {name: form.text(name) or None for name in ("location", "base_url", "url", "username") if name in form}
    settings |= {"password": form.text("password")} if form.text("password") else {}
    change = ChangeConnection(name=form.text("name"), settings=settings)
    visit.change(
        changing.change_connection,
        managing.tried_change(visit.runtime, visit.actor, visit.path["connection_id"], change),
    )
    return visit.go(visit.url("one_connection"), "The connection works, and is saved.")


@action(CONNECTION + "/watch", "publish:write", one_connection)
def watch_connection(visit: Visit) -> Response:
    with visit.runtime.write() as db:
        connection = managing.find_connection(db, visit.actor, visit.path["connection_id"], lock=True)
        if watching := changing.monitors_of(db, connection.id):
            return visit.go(visit.url("monitor_progress", monitor_id=watching[0].id), "It is already being watched.")
        asset = {"type": "site", "url": address_from(visit.form)} if visit.form.text("url") else None
        request = {"project_id": connection.project_id, "environment": "production", "profiles": [DEFAULT_PROFILE]}
        request |= {"name": connection.name, "schedule": _WEEKLY, "connection_id": connection.id}
        monitor = create_monitor(db, visit.actor, CreateMonitor.model_validate({**request, "asset": asset}))
        start_run(db, visit.actor, monitor.id)
    return visit.go(visit.url("monitor_progress", monitor_id=monitor.id), "It is being checked, and will be each week.")


@action(CONNECTION + "/delete", "publish:write", one_connection)
def delete_connection(visit: Visit) -> Response:
    visit.change(changing.delete_connection, visit.path["connection_id"])
    return visit.go(visit.url("connections"), "The connection is deleted. Its files are as they were.")


def _connect(visit: Visit, kind: str, name: str, settings: object) -> Response:
    body = {"project_id": visit.actor.project_id, "name": name, "type": kind, "settings": settings}
    tried = managing.tried_new(visit.runtime, visit.actor, CreateConnection.model_validate(body))
    connection = visit.change(managing.create_connection, tried)
    return visit.go(visit.url("one_connection", connection_id=connection.id), "It is connected.")
