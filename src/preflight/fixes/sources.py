"""A fix's files: its source, fetched again where it is a site's, and its result."""

import hashlib
import io
import threading
from contextlib import closing
from datetime import datetime
from urllib.parse import unquote, urlsplit

from preflight.engines.intake.contract import MAX_BYTES, Intake
from preflight.fixes.reading import kept
from preflight.fixes.tables import Fix
from preflight.pipeline.fetching import Fetcher
from preflight.platform import clock
from preflight.platform.failures import ScanFailure
from preflight.platform.ids import new_id
from preflight.platform.runtime import Runtime
from preflight.platform.storage import DamagedBlob
from preflight.tenants.organizations import find_organization
from preflight.uploads.malware import require_clean
from preflight.uploads.tables import Upload
from preflight.uploads.validation import RETAINED_FOR
from preflight.usage.ledger import resize
from preflight.usage.prices import price
from preflight.workbench import Workbench


def source_of(bench: Workbench, fix: Fix) -> tuple[Upload, bytes]:
    upload_id = fix.upload_id or _fetch(bench, fix)
    with bench.runtime.read() as db:
        upload = kept(db, upload_id)
    if upload is None:
        raise ScanFailure("fetch_failed", "source_expired", "The source is no longer kept. Start a new fix.")
    try:
        return upload, bench.runtime.store.read(upload.blob)
    except DamagedBlob as damage:
        raise ScanFailure("fetch_failed", "source_artifact_state_conflict", damage.message) from damage


def stored(runtime: Runtime, fix: Fix, data: bytes, name: str, intake: Intake, until: datetime) -> Upload:
    """The caller adds the row. If it never does, the sweep for orphans removes the bytes."""
    upload = Upload(
        id=new_id("upl"),
        project_id=fix.project_id,
        organization_id=fix.organization_id,
        environment=fix.environment,
        status="ready",
        file_name=name,
        declared_media_type=intake.media_type,
        size_bytes=len(data),
        # With "0h", its scan would remove it before anyone could download it.
        retention=next(
            (key for key, span in RETAINED_FOR.items() if key != "0h" and clock.now() + span >= until), "30d"
        ),
        expires_at=until,
        malware_scan="clean" if runtime.settings.clamd else "not_configured",
        intake=intake,
    )
    upload.sha256 = runtime.store.put(upload.folder, io.BytesIO(data)).sha256
    return upload


def _fetch(bench: Workbench, fix: Fix) -> str | None:
    runtime = bench.runtime
    with closing(Fetcher(runtime.settings.scan_egress(), None, threading.Event())) as fetcher:
        data = fetcher.get_patiently(fix.name, MAX_BYTES).body
    if hashlib.sha256(data).hexdigest() != fix.source_sha256:
        message = "The document has changed since it was scanned, or needs a login. Scan again, or upload the file."
        raise ScanFailure("fetch_failed", "source_changed", message)
    require_clean(runtime.settings, io.BytesIO(data))
    intake = bench.engines.inspect(data, None)
    with runtime.read() as db:
        allowed = find_organization(db, fix.organization_id).allowed_retentions
    longest = max(span for key, span in RETAINED_FOR.items() if key in allowed)
    name = "".join(filter(str.isprintable, unquote(urlsplit(fix.name).path).rpartition("/")[2]))[-200:] or "document"
    name += "" if name.lower().endswith(f".{intake.asset_type}") else f".{intake.asset_type}"
    upload = stored(runtime, fix, data, name, intake, clock.now() + longest)
    cost = sum(price(runtime.settings, intake.asset_type, intake.page_count or 1).values())
    with runtime.write() as db:
        if (current := db.lock(Fix, fix.id)) is None or current.deleting or current.owed is None:
            return None
        if current.upload_id is None:
            if not resize(db, fix.id, cost):
                raise ScanFailure("rejected", "quota_exceeded", "Too few credits are left. Ask the operator for more.")
            current.upload_id, current.owed = db.create(upload).id, cost
        return current.upload_id
