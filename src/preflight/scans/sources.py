"""A scan's source, for as long as it is retained."""

import threading

from preflight.engines.runner import Engines
from preflight.platform.errors import Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.runtime import Runtime
from preflight.platform.storage import Blob
from preflight.scans.reading import find_scan
from preflight.tenants.access import Actor
from preflight.uploads.intents import kept_upload

PICTURE_WIDTH_PX = 1100
# Each picture takes a process of the sandbox.
_drawing = threading.Semaphore(2)


def draw_page(runtime: Runtime, engines: Engines, actor: Actor, scan_id: str, page_number: int) -> bytes:
    actor.require("reports:read")
    with runtime.read() as db:
        source = kept_upload(db, find_scan(db, actor, scan_id).upload_id)
    intake = source.intake if source else None
    pages = intake.page_count if intake and intake.asset_type == "pdf" else None
    return picture_of(runtime, engines, source.blob if source else None, pages, page_number)


def picture_of(runtime: Runtime, engines: Engines, pdf: Blob | None, pages: int | None, page_number: int) -> bytes:
    """A PNG, made in the sandbox and never stored."""
    if not (pdf and 1 <= page_number <= (pages or 0)):
        raise Refusal(404, "not_found", "There is no such page, or its PDF is no longer kept.")
    try:
        with _drawing:
            return engines.render_page(runtime.store.content(pdf), page_number, PICTURE_WIDTH_PX)
    except ScanFailure as failure:
        raise Refusal(422, failure.code, failure.message) from failure
