"""A fix's files: its source, fetched again where it is a site's, and its result."""

import hashlib
import io
from contextlib import closing
from datetime import datetime
from urllib.parse import unquote, urlsplit

from preflight.engines.intake.contract import MAX_BYTES, Intake
from preflight.engines.intake.signatures import container_of
from preflight.fixes.tables import Fix
from preflight.pipeline.examining import Examiner
from preflight.pipeline.sign_in import names_sign_in
from preflight.platform import clock, serial
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.ids import new_id
from preflight.platform.runtime import Runtime
from preflight.platform.storage import DamagedBlob
from preflight.scans.examiners import access_to
from preflight.scans.sources import kept
from preflight.scans.tables import PrivateInput, Scan, Target
from preflight.tenants.organizations import find_organization
from preflight.uploads.malware import require_clean
from preflight.uploads.tables import Upload
from preflight.uploads.validation import RETAINED_FOR
from preflight.usage.ledger import resize
from preflight.usage.prices import price
from preflight.workbench import Workbench

_NEEDS_SIGN_IN = (
    "The site gives this document only to those who sign in. Fix it again with a sign-in, or upload the file."
)
_SIGN_IN_FAILED = "The site did not accept the sign-in. Fix the document again with a new one, or upload the file."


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


def _download(bench: Workbench, fix: Fix, site: Target) -> bytes:
    runtime = bench.runtime
    private = serial.decode(runtime.vault.unseal(fix.sign_in), PrivateInput) if fix.sign_in else PrivateInput()
    with closing(Examiner(bench.engines, access_to(runtime.settings, site, private))) as examiner:
        locked = ScanFailure("fetch_failed", "login_required", _SIGN_IN_FAILED if fix.sign_in else _NEEDS_SIGN_IN)
        if not examiner.sign_in(site.url):
            raise locked
        try:
            fetched = examiner.fetcher.get_patiently(fix.name, MAX_BYTES)
        except FetchFailure as failure:
            if failure.http_status == 401 or (failure.http_status == 403 and site.had_login):
                raise locked from failure
            raise
    if hashlib.sha256(fetched.body).hexdigest() == fix.source_sha256:
        return fetched.body
    if container_of(fetched.body) == "html" and (site.had_login or names_sign_in(fetched.url)):
        raise locked
    message = "The document has changed since it was scanned. Scan the site again, or upload the file."
    raise ScanFailure("fetch_failed", "source_changed", message)


def _fetch(bench: Workbench, fix: Fix) -> str | None:
    runtime = bench.runtime
    with runtime.read() as db:
        if (scan := db.get(Scan, fix.source_scan_id)) is None or scan.target is None:
            return None
    data = _download(bench, fix, scan.target)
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
            current.upload_id, current.owed, current.sign_in = db.create(upload).id, cost, None
        return current.upload_id
