"""The examiner that a worker uses for one scan."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from sqlalchemy import update

from preflight.connections.reading import ConnectedFiles, files_of_run
from preflight.engines.web.journeys import Script
from preflight.engines.web.options import Login
from preflight.pipeline.examining import Access, Examiner
from preflight.platform import serial
from preflight.platform.content import Content, reader
from preflight.platform.errors import Outage
from preflight.platform.failures import FetchFailure
from preflight.platform.settings import Settings
from preflight.platform.urls import origin_of
from preflight.scans.inputs import SignIn
from preflight.scans.readings import StoredReadings
from preflight.scans.shelves import reuse_for
from preflight.scans.subjects import private_input_of
from preflight.scans.tables import PrivateInput, Scan, Target
from preflight.uploads.malware import require_clean
from preflight.workbench import Workbench


@contextmanager
def examiner_for(bench: Workbench, scan: Scan, private: PrivateInput) -> Iterator[Examiner]:
    """It stops when the scan is told to. An upload or inline page has no network."""
    settings, target = bench.runtime.settings, scan.target
    access = Access(viewport=scan.viewport, script=private.script or Script())
    if target:
        access = replace(access_to(settings, target, private), files=connected_files(bench, scan))
    screen, reuse = partial(_screen, settings), reuse_for(bench, scan)
    readings = StoredReadings(bench.runtime, scan.id) if scan.record.site else None
    with (
        bench.watch(scan.id) as stop,
        closing(
            Examiner(bench.engines, access, cancel=stop, screen=screen, reuse=reuse, readings=readings)
        ) as examiner,
    ):
        yield examiner


def visitor_of(bench: Workbench, target: Target, sign_in: SignIn | None) -> closing[Examiner]:
    """For a look at a site outside any scan."""
    private = (private_input_of(sign_in) if sign_in else None) or PrivateInput()
    return closing(Examiner(bench.engines, access_to(bench.runtime.settings, target, private)))


def connected_files(bench: Workbench, scan: Scan) -> ConnectedFiles | None:
    if not (scan.target and scan.target.connection_id):
        return None
    return files_of_run(scan.id, bench.runtime, scan.target.connection_id, not scan.target.crawls)


def access_to(settings: Settings, target: Target, private: PrivateInput) -> Access:
    home = origin_of(target.url)
    login = Login(home, private.headers, private.cookies) if private.headers or private.cookies else None
    return Access(settings.scan_egress(), target.viewport, login, private.script or Script(), home)


def share_login(bench: Workbench, scan_id: str, private: PrivateInput, examiner: Examiner) -> None:
    """Keeps the signed-in state for the site's other jobs, so that they need not each sign in."""
    if private.script and private.script.login and (state := examiner.state) and state != private.script.state:
        sealed = bench.runtime.vault.seal(serial.encode(replace(private, script=replace(private.script, state=state))))
        with bench.runtime.write() as db:
            db.change(update(Scan).where(Scan.id == scan_id, Scan.ended_at.is_(None)).values(private_input=sealed))


def _screen(settings: Settings, download: Content) -> None:
    try:
        require_clean(settings, reader(download))
    except Outage as outage:
        raise FetchFailure(outage.code, outage.message, transient=True) from outage
