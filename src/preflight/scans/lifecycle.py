"""How a scan moves on, and the one place where it ends."""

import unicodedata
from dataclasses import replace

import structlog
from sqlalchemy import delete, select

from preflight.assessment.gate import acknowledged, gate_without_result
from preflight.assessment.records import Summary
from preflight.inventory.items import lock_inventory
from preflight.platform import clock, serial
from preflight.platform.errors import conflict
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.runtime import Db, Runtime
from preflight.reports.assembly import OPEN_STATUSES, failed, moved
from preflight.reports.model import Acknowledgement, OpenStatus, ScanRecord
from preflight.scans.jobs import FINISH_SITE, RECORD_RUN
from preflight.scans.reading import find_scan, require_result
from preflight.scans.sightings import record_failure
from preflight.scans.tables import PictureReading, PrivateInput, Scan
from preflight.tenants.access import Actor
from preflight.tenants.audit import audit
from preflight.uploads.intents import PURGE_SOURCE
from preflight.uploads.tables import Upload
from preflight.usage.ledger import settle
from preflight.usage.prices import Charges
from preflight.webhooks.events import emit
from preflight.workbench import Workbench

log = structlog.get_logger()
CANCELLED_BY_USER = "customer_cancelled"
_GAVE_UP = "The scan was stopped after several internal errors. Try again, and report it if it happens again."


def lock_open_scan(db: Db, scan_id: str) -> Scan | None:
    scan = db.lock(Scan, scan_id)
    return scan if scan and scan.ended_at is None else None


def lock_with_inventory(db: Db, scan_id: str) -> Scan | None:
    """A scan that is still open, for a change that reaches its items."""
    if project_id := db.scalar(select(Scan.project_id).where(Scan.id == scan_id)):
        lock_inventory(db, project_id)
    return lock_open_scan(db, scan_id)


def private_input(db: Db, scan: Scan) -> PrivateInput:
    sealed = scan.private_input
    return serial.decode(db.vault.unseal(sealed), PrivateInput) if sealed else PrivateInput()


def advance(runtime: Runtime, scan_id: str, *statuses: OpenStatus) -> ScanRecord | None:
    """None when the scan has ended meanwhile."""
    with runtime.write() as db:
        if not (scan := lock_open_scan(db, scan_id)):
            return None
        for status in statuses:
            scan.publish(moved(scan.record, status))
        return scan.record


def end_scan(db: Db, scan: Scan, record: ScanRecord, charges: Charges | None = None) -> None:
    """The caller holds the lock of a scan that is still open."""
    scan.publish(record)
    scan.private_input = None
    if record.site:
        db.change(delete(PictureReading).where(PictureReading.scan_id == scan.id))
    if scan.upload_id and (upload := db.lock(Upload, scan.upload_id)):
        if upload.retention == "0h":
            upload.expires_at = min(upload.expires_at, clock.now())
        if upload.expires_at <= clock.now():
            db.enqueue(PURGE_SOURCE, upload.id, turn=scan.organization_id)
    settle(db, scan.id, charges or {})
    if scan.target and scan.target.monitor_id:
        db.enqueue(RECORD_RUN, scan.id, scan.target.monitor_id, turn=scan.organization_id)
    event = {
        "scan_id": scan.id,
        "status": record.status,
        "result": record.result,
        "risk_score": record.risk_score,
        "quality_gate_status": record.quality_gate.status if record.quality_gate else "not_evaluated",
        "summary": record.summary or Summary(),
        "retrieval_url": record.links["self"],
    }
    emit(db, scan.project_id, scan.environment, "scan.completed", scan.id, event)
    seconds = (record.updated_at - record.created_at).total_seconds()
    log.info("scan_ended", scan_id=scan.id, status=record.status, result=record.result, seconds=seconds)


def fail_scan(
    runtime: Runtime, scan_id: str, failure: ScanFailure, only_while: tuple[OpenStatus, ...] = OPEN_STATUSES
) -> None:
    with runtime.write() as db:
        if (scan := lock_with_inventory(db, scan_id)) and scan.status in only_while:
            end_scan(db, scan, failed(scan.record, scan.plan, failure))
            record_failure(db, scan, is_gone=isinstance(failure, FetchFailure) and failure.http_status in (404, 410))


def give_up(bench: Workbench, scan_id: str) -> None:
    fail_scan(bench.runtime, scan_id, ScanFailure("engine_failed", "engine_unavailable", _GAVE_UP))


def cancel_scan(db: Db, actor: Actor, scan_id: str, reason: str | None = None) -> ScanRecord:
    actor.require("scans:write")
    scan = find_scan(db, actor, scan_id, lock=True)
    if scan.ended_at is None and not scan.stopping:
        reason = _plain(reason or "") or None
        if scan.record.site and scan.record.site.discovery_method:
            scan.stopping, scan.stop_reason = True, reason
            db.enqueue(FINISH_SITE, scan.id, turn=scan.organization_id)
        else:
            abandon(db, scan, reason)
        audit(db, actor, "scan.cancelled", scan.id, reason)
    return scan.record


def abandon(db: Db, scan: Scan, reason: str | None) -> None:
    """Cancels at once, with no report. The worker notices and stops its engine."""
    record = moved(scan.record, "cancelled", CANCELLED_BY_USER, reason)
    end_scan(db, scan, replace(record, quality_gate=gate_without_result(scan.plan.gate)))


def acknowledge(db: Db, actor: Actor, scan_id: str, note: str | None = None) -> ScanRecord:
    """Settles the scan's gate. Its sealed reports stay as they are."""
    actor.require("scans:write")
    scan = require_result(find_scan(db, actor, scan_id, lock=True))
    record, now = scan.record, clock.now()
    if record.status != "completed":
        raise conflict("scan_state_conflict", "A cancelled scan has no checklist to acknowledge. Scan again.")
    if record.acknowledgement is None:
        gate = record.quality_gate and acknowledged(record.quality_gate)
        done = Acknowledgement(actor.id, now, note)
        scan.publish(replace(record, quality_gate=gate, acknowledgement=done, updated_at=now))
        audit(db, actor, "scan.checklist_acknowledged", scan.id, note)
    return scan.record


def _plain(text: str) -> str:
    kept = (c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return " ".join("".join(kept).split())
