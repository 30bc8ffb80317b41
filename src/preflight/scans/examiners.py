"""The examiner that a worker uses for one scan."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from preflight.engines.web.options import Login
from preflight.pipeline.examining import Access, Examiner
from preflight.platform.errors import Outage
from preflight.platform.failures import FetchFailure
from preflight.platform.settings import Settings
from preflight.platform.urls import origin_of
from preflight.scans.tables import PrivateInput, Scan
from preflight.uploads.malware import require_clean
from preflight.workbench import Workbench


@contextmanager
def examiner_for(bench: Workbench, scan: Scan, private: PrivateInput) -> Iterator[Examiner]:
    """It stops when the scan is told to. An upload or inline page has no network."""
    settings, target = bench.runtime.settings, scan.target
    access = Access(viewport=scan.record.asset.get("viewport", "desktop") if scan.record.asset else "desktop")
    if target:
        has_login = private.headers or private.cookies
        login = Login(origin_of(target.url), private.headers, private.cookies) if has_login else None
        access = Access(settings.scan_egress(), target.viewport, login)
    with (
        bench.watch(scan.id) as stop,
        closing(Examiner(bench.engines, access, cancel=stop, screen=partial(_screen, settings))) as examiner,
    ):
        yield examiner


def _screen(settings: Settings, download: bytes) -> None:
    try:
        require_clean(settings, io.BytesIO(download))
    except Outage as outage:
        raise FetchFailure(outage.code, outage.message, transient=True) from outage
