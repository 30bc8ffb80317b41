"""A small site for a new service to try itself on: a copy of a folder, served on this machine alone."""

import shutil
import socket
import threading
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import structlog

from preflight.connections.inputs import CreateConnection
from preflight.connections.locations import add_location
from preflight.connections.managing import create_connection, tried_new
from preflight.monitors.inputs import CreateMonitor
from preflight.monitors.managing import create_monitor
from preflight.monitors.running import start_run
from preflight.platform.runtime import Db, Runtime
from preflight.standards.selectors import DEFAULT_PROFILE
from preflight.tenants.access import Actor, operator
from preflight.tenants.organizations import create_project

log = structlog.get_logger()
NAME = "Example site"
_HOST = "127.0.0.1"


class _Files(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")  # so that a published file shows at once
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """The service's log is about the service."""


class _Server(ThreadingHTTPServer):
    def handle_error(self, request: socket.socket | tuple[bytes, socket.socket], client_address: object) -> None:
        """A browser that has seen enough hangs up."""


@dataclass(frozen=True, slots=True)
class ExampleSite:
    folder: Path
    host: str  # with its port

    @property
    def url(self) -> str:
        return f"http://{self.host}/"


def serve_example(source: Path, data_dir: Path, *, is_new: bool) -> ExampleSite | None:
    """Only a new service gets one. It keeps its port, which is part of the addresses of its items."""
    folder, port_file = data_dir / "example/site", data_dir / "example/port"
    if is_new:
        shutil.copytree(source, folder)
    elif not port_file.exists():
        return None
    port = 0 if is_new else int(port_file.read_text())
    try:
        server = _Server((_HOST, port), partial(_Files, directory=str(folder)))
    except OSError:
        log.warning("example_not_served", advice=f"Another program has the example site's port, {port}.")
        return None
    port_file.write_text(str(server.server_port))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return ExampleSite(folder, f"{_HOST}:{server.server_port}")


def example_project(db: Db, organization_id: str) -> Actor:
    """The example has a project of its own, so that it can be deleted alone."""
    return operator(organization_id, create_project(db, operator(organization_id), NAME).id)


def watch_example(runtime: Runtime, actor: Actor, site: ExampleSite) -> None:
    """The first run starts at once."""
    with runtime.write() as db:
        add_location(db, actor, "example", str(site.folder))
    named = {"project_id": actor.project_id, "name": NAME}
    folder = {"type": "folder", "settings": {"location": "example", "base_url": site.url}}
    tried = tried_new(runtime, actor, CreateConnection.model_validate(named | folder))
    watched = {
        "environment": "production",
        "asset": {"type": "site", "url": site.url, "include_documents": True},
        "profiles": [DEFAULT_PROFILE],
        "schedule": "0 3 * * 1",
    }
    with runtime.write() as db:
        connected = {"connection_id": create_connection(db, actor, tried).id}
        start_run(db, actor, create_monitor(db, actor, CreateMonitor.model_validate(named | watched | connected)).id)
