"""The worker's part of an upload: the malware scan, then intake in the sandbox."""

from dataclasses import replace

from preflight.pipeline.converting import convert
from preflight.platform.errors import Outage
from preflight.platform.failures import ScanFailure
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db, Runtime
from preflight.platform.storage import DamagedBlob
from preflight.reports.model import Failure
from preflight.uploads.intents import CHECK_MALWARE, NEVER, PURGE_SOURCE, VALIDATE, end_of, status_of
from preflight.uploads.malware import require_clean
from preflight.uploads.tables import MalwareScan, Upload, UploadStatus
from preflight.webhooks.events import emit
from preflight.workbench import Workbench

SCANNER_RETRY_SECONDS = 5
_LOST = Failure("upload_changed", "The stored content no longer matches its digest. Upload the file again.", "intake")
_BROKE = Failure("engine_unavailable", "The service could not check this file. Upload it again.", "intake")


def check_malware(bench: Workbench, upload_id: str) -> None:
    runtime = bench.runtime
    if not (upload := _waiting(runtime, upload_id, "uploaded")):
        return
    # A worker that lacks the setting must not wave through what the API promised to have scanned.
    verdict: MalwareScan = "clean" if runtime.settings.clamd else "unavailable"
    failure = None
    try:
        with runtime.store.open(upload.blob) as file:
            require_clean(runtime.settings, file)
    except ScanFailure as error:
        verdict = "infected" if error.code == "malware_detected" else "failed"
        failure = Failure(error.code, error.message, "malware_scan")
    except DamagedBlob:
        verdict, failure = "failed", _LOST
    except Outage as outage:
        if outage.code != "malware_scanner_unavailable":
            raise
        verdict = "unavailable"
    with runtime.write() as db:
        upload = db.lock(Upload, upload_id)
        if upload and upload.status == "uploaded" and upload.malware_scan in ("pending", "unavailable"):
            upload.malware_scan = verdict
            if failure:
                _reject(db, upload, failure)
            elif verdict == "unavailable":
                turn = f"{upload.organization_id}/intake"
                db.enqueue(CHECK_MALWARE, upload.id, turn=turn, delay=SCANNER_RETRY_SECONDS)


def validate(bench: Workbench, upload_id: str) -> None:
    runtime = bench.runtime
    if not (upload := _waiting(runtime, upload_id, "validating")):
        return None
    try:
        with bench.awaited():
            content = runtime.store.content(upload.blob)
            intake = bench.engines.inspect(content, upload.declared_media_type, upload.max_pages)
            if intake.old:  # Only its copy tells its pages, and whether it can be read.
                intake = replace(convert(bench.engines, content, intake.old).intake, media_type=intake.media_type)
    except ScanFailure as error:
        return _fail(runtime, upload_id, Failure(error.code, error.message, "intake"))
    except DamagedBlob:
        return _fail(runtime, upload_id, _LOST)
    with runtime.write() as db:
        upload = db.lock(Upload, upload_id)
        if upload and upload.status == "validating":
            upload.status, upload.intake = "ready", intake
            upload.expires_at = end_of(upload.retention) or NEVER
            _announce(db, upload)
    return None


def _waiting(runtime: Runtime, upload_id: str, status: UploadStatus) -> Upload | None:
    with runtime.read() as db:
        upload = db.get(Upload, upload_id)
    return upload if upload and status_of(upload) == status else None


def _give_up(bench: Workbench, upload_id: str) -> None:
    _fail(bench.runtime, upload_id, _BROKE)


def _fail(runtime: Runtime, upload_id: str, failure: Failure) -> None:
    with runtime.write() as db:
        upload = db.lock(Upload, upload_id)
        if upload and upload.status in ("uploaded", "validating"):
            _reject(db, upload, failure)


def _reject(db: Db, upload: Upload, failure: Failure) -> None:
    upload.status, upload.rejection = "rejected", failure
    db.enqueue(PURGE_SOURCE, upload.id, turn=upload.organization_id)
    _announce(db, upload)


def _announce(db: Db, upload: Upload) -> None:
    data = {
        "upload_id": upload.id,
        "status": upload.status,
        "rejection": upload.rejection,
        "retrieval_url": f"/v1/uploads/{upload.id}",
    }
    if upload.status == "ready":
        emit(db, upload.project_id, upload.environment, "upload.ready", upload.id, data)
    else:
        emit(db, upload.project_id, upload.environment, "upload.rejected", upload.id, data)


HANDLERS = [Handler(CHECK_MALWARE, check_malware, _give_up), Handler(VALIDATE, validate, _give_up)]
