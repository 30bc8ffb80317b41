"""Makes a scan's reports once, signs their digests, and ends the scan with them."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from preflight.assessment.extent import Extent
from preflight.assessment.records import AppliedSuppression
from preflight.platform import serial
from preflight.platform.errors import Outage
from preflight.platform.runtime import Db, Runtime
from preflight.platform.storage import Blob
from preflight.reports.evidence import digest_of, sign
from preflight.reports.formats import FormatName, formats_of, write_report
from preflight.reports.model import DISCLAIMER, SCHEMA_VERSION, Report
from preflight.scans.carrying import carry_reviews
from preflight.scans.lifecycle import end_scan, lock_with_inventory
from preflight.scans.sightings import record_result
from preflight.scans.signing_keys import current_key
from preflight.scans.tables import Artifact, Scan, ScanDetail
from preflight.scans.views import store_views
from preflight.usage.prices import Charges

SCREENSHOT, VIEW_PICTURE = "screenshot", "view_picture"
SCREENSHOT_LIFETIME = timedelta(hours=24)


@dataclass(frozen=True, slots=True)
class Ending:
    """All that a scan with a result leaves behind."""

    report: Report
    extent: Extent
    suppressions: list[AppliedSuppression]
    charges: Charges
    contents: dict[str, str]
    # Of a page as it was fetched.
    fetched_sha256: str | None = None
    screenshot: bytes | None = None
    # Joins the transaction that ends the scan.
    store_more: Callable[[Db], None] = field(default=lambda db: None)
    # The longer screenshot on which the console marks the screen reader's view. It expires with the other.
    view_picture: bytes | None = None


def store_report(runtime: Runtime, scan: Scan, name: FormatName, report: Report) -> Blob:
    with runtime.store.scratch_file() as file:
        try:
            write_report(name, report, file)
        except OSError as error:
            raise Outage("storage_unavailable", "The service's disk is full. Try again later.") from error
        return runtime.store.put(scan.folder, file)


def seal(runtime: Runtime, scan: Scan, ending: Ending) -> None:
    """Changes nothing if the scan was cancelled, or ended by another worker, while the reports were made."""
    blobs = write_reports(runtime, scan, ending)
    with runtime.write() as db:
        if still_open := lock_with_inventory(db, scan.id):
            end_with(db, still_open, ending, blobs)
            return
        kept = {blob.key for blob in db.scalars(select(Artifact.blob).where(Artifact.scan_id == scan.id))}
    with suppress(Outage):  # The sweep for orphans comes to them later.
        for key in {blob.key for blob in blobs.values()} - kept:
            runtime.store.delete(key)


def write_reports(runtime: Runtime, scan: Scan, ending: Ending) -> dict[str, Blob]:
    report, record = ending.report, ending.report.scan
    formats, path = formats_of(record.resolved_profiles, site=record.kind == "site"), record.links["self"]
    record.links = record.links | {f"report_{name}": f"{path}/reports/{name}" for name in formats}
    record.links["evidence"] = f"{path}/reports/evidence"
    if ending.screenshot:
        record.links[SCREENSHOT] = f"{path}/{SCREENSHOT}"
    blobs: dict[str, Blob] = {name: store_report(runtime, scan, name, report) for name in formats}
    with runtime.read() as db:
        evidence = sign(_manifest(scan, ending, blobs), current_key(db))
    blobs["evidence"] = runtime.store.put(scan.folder, io.BytesIO(evidence))
    if ending.screenshot:
        blobs[SCREENSHOT] = runtime.store.put(scan.folder, io.BytesIO(ending.screenshot))
    if ending.view_picture:
        blobs[VIEW_PICTURE] = runtime.store.put(scan.folder, io.BytesIO(ending.view_picture))
    return blobs


def end_with(db: Db, scan: Scan, ending: Ending, blobs: dict[str, Blob]) -> None:
    report = ending.report
    for name, blob in blobs.items():
        expires_at = report.scan.updated_at + SCREENSHOT_LIFETIME if name in (SCREENSHOT, VIEW_PICTURE) else None
        db.add(Artifact(scan_id=scan.id, name=name, blob=blob, expires_at=expires_at))
    db.add(
        ScanDetail(
            scan_id=scan.id,
            coverage=report.coverage,
            repair_plan=report.repair_plan,
            limitations=report.limitations,
            layouts=report.layouts,
            extent=ending.extent,
            contents=ending.contents,
            embeds=report.embeds,
        )
    )
    if report.scan.kind == "single":
        store_views(db, scan.id, report.views)
    ending.store_more(db)
    end_scan(db, scan, report.scan, ending.charges)
    carry_reviews(db, scan)
    if report.scan.kind == "single" and scan.fix_id is None:
        record_result(db, scan, list(report.findings))


def _manifest(scan: Scan, ending: Ending, blobs: dict[str, Blob]) -> Any:
    record = ending.report.scan
    profiles = [
        {"id": each.id, "sha256": digest_of(each.summary() | {"status": None}), "mapping_sha256": each.sha256}
        for each in scan.plan.profiles
    ]
    manifest = {
        "schema_version": SCHEMA_VERSION,
        "type": "scan",
        "scan_id": scan.id,
        "project_id": scan.project_id,
        "organization_id": scan.organization_id,
        "environment": scan.environment,
        "kind": record.kind,
        "created_at": record.created_at,
        "completed_at": record.completed_at,
        "options": record.options,
        "target": scan.target,
        "asset_key": record.asset_key,
        "source": {**(record.asset or {}), "fetched_sha256": ending.fetched_sha256},
        "profiles": profiles,
        "rule_pack": record.rule_pack,
        "gate_policy": scan.plan.gate,
        "suppressions": ending.suppressions,
        "reused": record.site.counters.unchanged if record.site else int(record.reused_from is not None),
        "engine_versions": record.engine_versions,
        "status": record.status,
        "result": record.result,
        "risk_score": record.risk_score,
        "summary": record.summary,
        "quality_gate": record.quality_gate,
        "artifacts": [{"format": name, "sha256": b.sha256, "size_bytes": b.size_bytes} for name, b in blobs.items()],
        "disclaimer": DISCLAIMER,
    }
    return serial.decode(serial.encode(manifest), dict[str, Any])
