"""The life of a server or worker process."""

import os
import signal
import socket
import sys
import threading
from pathlib import Path
from shutil import which

import structlog
import uvicorn
from sqlalchemy import select

from preflight.api.app import create_app
from preflight.api.connections import TimedProtocol
from preflight.cli.example import ExampleSite, example_project, serve_example, watch_example
from preflight.cli.terminal import UsageError
from preflight.console.app import mount_console
from preflight.engines.web.browser import INSTALL_ADVICE, find_browser
from preflight.platform.logs import configure_logs
from preflight.platform.runtime import Runtime
from preflight.platform.settings import Settings
from preflight.scans.tables import SigningKey
from preflight.service.schema import open_runtime
from preflight.service.worker import Worker
from preflight.tenants.organizations import bootstrap
from preflight.tenants.people.invitations import invite_first_owner
from preflight.tenants.tables import AuditEntry
from preflight.workbench import Workbench

log = structlog.get_logger()
REQUEST_DRAIN_SECONDS = 20


def run_server(host: str, port: int, *, with_worker: bool, example: Path | None = None) -> None:
    listener, settings, site = _listen(host, port), _configure(), None
    if example:
        is_new = not (settings.database_url or any(settings.data_dir.glob("*")))
        if site := serve_example(example, settings.data_dir, is_new=is_new):
            settings = Settings(egress_allow=(*settings.egress_allow, site.host))
    runtime, asked_to_stop = open_runtime(settings), _catch_signals()
    app = create_app(runtime)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        http=TimedProtocol,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=REQUEST_DRAIN_SECONDS,
    )
    worker = _start_worker(runtime) if with_worker else None
    engines = (worker.bench if worker else Workbench(runtime)).engines
    mount_console(app, engines)
    shown_host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    _welcome(runtime, runtime.settings.base_url or f"http://{shown_host}:{listener.getsockname()[1]}", site)
    try:
        if not asked_to_stop.is_set():
            uvicorn.Server(config).run([listener])
    finally:
        _stop(runtime, worker)
        if not worker:
            engines.close()


def run_worker() -> None:
    runtime, asked_to_stop = open_runtime(_configure()), _catch_signals()
    worker = _start_worker(runtime)
    # With a timeout, since a signal that lands on another thread does not wake this one.
    while not asked_to_stop.wait(0.5):
        pass
    _stop(runtime, worker)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise UsageError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with --host or --port."
        ) from None
    # Accepted connections inherit it. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _configure() -> Settings:
    os.umask(0o077)
    settings = Settings()
    configure_logs(settings.log_level)
    return settings


def _catch_signals() -> threading.Event:
    """The first signal drains. A second ends the process at once, which loses nothing."""
    asked = threading.Event()

    def handle(_number: int, _frame: object) -> None:
        if asked.is_set():
            os._exit(1)
        asked.set()

    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, handle)
    return asked


def _start_worker(runtime: Runtime) -> Worker:
    if runtime.settings.worker_takes != "documents":
        if find_browser(runtime.settings.browser) is None:
            log.warning("no_browser", advice=f"Documents can be scanned, and web pages cannot. {INSTALL_ADVICE}")
        elif os.geteuid() == 0:
            log.warning("browser_not_sandboxed", advice="As root the browser has no sandbox. Run as another user.")
    worker = Worker(runtime)
    worker.start()
    return worker


def _welcome(runtime: Runtime, address: str, site: ExampleSite | None) -> None:
    with runtime.write() as db:
        # Of servers that start together, one gets this lock first.
        db.execute(select(SigningKey.kid).with_for_update())
        is_new = db.scalar(select(AuditEntry.id).where(AuditEntry.organization_id.is_not(None)).limit(1)) is None
        first = bootstrap(db, "Default") if is_new else None
        owner_link = invite_first_owner(db)
        example = example_project(db, first.organization_id) if site and first else None
    if example:
        owner_link = f"{owner_link}?back=/console/projects/{example.project_id}"
    lines = [f"Preflight is running at {address}"]
    if owner_link:
        lines.append(f"  Console:       {address.rstrip('/')}{owner_link}   (creates the owner; works once)")
    if site:
        lines.append(f"  Example site:  {site.url}   (a copy to scan, fix and publish to)")
    lines.append(f"  API reference: {address}/docs")
    if first:
        lines += [f"  Project:       {first.project_id}", f"  API key:       {first.api_key}   (shown only now)"]
    else:
        lines.append("  For a new API key, see `preflight admin keys create --help`.")
    command = sys.argv[0] if sys.argv[0].endswith("preflight") and not which("preflight") else "preflight"
    sample = "examples/faulty.pdf" if Path("examples/faulty.pdf").exists() else "FILE-OR-URL"
    lines += [
        "Try:",
        f"  PREFLIGHT_API_KEY={first.api_key if first else 'KEY'} {command} scan --server {address} {sample}",
    ]
    print("\n".join(lines), flush=True)
    if site and example:
        watch_example(runtime, example, site)


def _stop(runtime: Runtime, worker: Worker | None) -> None:
    if worker and not worker.stop():
        # Python would wait for the jobs' threads.
        os._exit(0)
    runtime.close()
