"""A scan's source, for as long as it is retained."""

import threading

from preflight.engines.runner import Engines
from preflight.platform import clock
from preflight.platform.errors import Refusal
from preflight.platform.failures import ScanFailure
from preflight.platform.runtime import Db, Runtime
from preflight.scans.reading import find_scan
from preflight.tenants.access import Actor
from preflight.uploads.tables import Upload

PICTURE_WIDTH_PX = 1100
# Each picture takes a process of the sandbox.
_drawing = threading.Semaphore(2)


def kept(db: Db, upload_id: str | None) -> Upload | None:
    upload = db.get(Upload, upload_id) if upload_id else None
    return upload if upload and upload.status == "ready" and upload.expires_at > clock.now() else None


def draw_page(runtime: Runtime, engines: Engines, actor: Actor, scan_id: str, page_number: int) -> bytes:
    actor.require("reports:read")
    with runtime.read() as db:
        source = kept(db, find_scan(db, actor, scan_id).upload_id)
    return picture_of(runtime, engines, source, page_number)


def picture_of(runtime: Runtime, engines: Engines, source: Upload | None, page_number: int) -> bytes:
    """A PNG, made in the sandbox and never stored."""
    intake = source.intake if source else None
    if not (source and intake and intake.asset_type == "pdf" and 1 <= page_number <= (intake.page_count or 0)):
        raise Refusal(404, "not_found", "There is no such page, or its PDF is no longer kept.")
    try:
        with _drawing:
            return engines.render_page(runtime.store.read(source.blob), page_number, PICTURE_WIDTH_PX)
    except ScanFailure as failure:
        raise Refusal(422, failure.code, failure.message) from failure
