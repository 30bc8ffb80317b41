"""The service inside the test's process, where a test can move its clock and change its settings."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import asdict, replace

import uvicorn

from preflight.api.app import create_app
from preflight.api.connections import TimedProtocol
from preflight.console.app import mount_console
from preflight.platform.logs import configure_logs
from preflight.platform.settings import Settings
from preflight.service.schema import open_runtime
from preflight.service.worker import Worker
from preflight.tenants.access import SCOPES, operator
from preflight.tenants.keys import create_key
from preflight.tenants.organizations import OrganizationChange, bootstrap, change_organization
from tests.harness.backends import wait_until
from tests.harness.tenant import Tenant


@contextmanager
def serving(app):
    """Gives the address."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, lifespan="off", ws="none", http=TimedProtocol, timeout_keep_alive=300)
    )
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    wait_until(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = server.force_exit = True
        thread.join()


class Service:
    def __init__(self, runtime, bench, url):
        self.runtime, self.bench, self.url = runtime, bench, url

    def configure(self, **settings):
        self.runtime.settings = replace(self.runtime.settings, **settings)

    def tenant(self, **organization):
        with self.runtime.write() as db:
            tenant = Tenant(self.url, **asdict(bootstrap(db, "Tests")))
        self.change(tenant, **organization)
        return tenant

    def change(self, tenant, **organization):
        with self.runtime.write() as db:
            change_organization(db, operator(tenant.organization_id), OrganizationChange(**organization))

    def other_key(self, tenant, scopes=SCOPES, live=True):
        with self.runtime.write() as db:
            _, key = create_key(db, operator(tenant.organization_id, tenant.project_id), "Other", scopes, live=live)
        return Tenant(self.url, tenant.organization_id, tenant.project_id, key, "production" if live else "test")


@contextmanager
def running_service(**settings):
    configure_logs("warning")
    runtime = open_runtime(Settings(**{"drain_seconds": 5} | settings))
    worker = Worker(runtime)
    worker.start()
    app = create_app(runtime)
    mount_console(app, worker.bench.engines)
    try:
        with serving(app) as url:
            yield Service(runtime, worker.bench, url)
    finally:
        worker.stop()
        runtime.close()
