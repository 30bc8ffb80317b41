"""What a finished scan gives its readers."""

from dataclasses import dataclass

from preflight.platform import clock
from preflight.platform.errors import Refusal, conflict
from preflight.platform.runtime import Db
from preflight.platform.storage import Blob
from preflight.reports.formats import FORMATS, FormatName
from preflight.reports.model import Report
from preflight.scans.findings import StoredFindings
from preflight.scans.reading import find_scan, get_scan, require_result
from preflight.scans.sealing import SCREENSHOT, VIEW_PICTURE
from preflight.scans.tables import Artifact, Scan, ScanDetail
from preflight.tenants.access import Actor

_ONLY_FOR = {
    "acr": "scans with the profile us-section-508-ict. For a WCAG scan, ask for /reviews/acr",
    "openacr": "scans with the profile us-section-508-ict",
    "data": "site scans",
}


@dataclass(frozen=True, slots=True)
class Download:
    blob: Blob
    media_type: str
    file_name: str


def get_detail(db: Db, actor: Actor, scan_id: str) -> ScanDetail:
    return db.get_one(ScanDetail, require_result(get_scan(db, actor, scan_id)).id)


def stored_report(db: Db, scan: Scan) -> Report:
    """A site's pages and groups are left out."""
    outcome = db.get_one(ScanDetail, scan.id)
    return Report(
        scan=scan.record,
        findings=StoredFindings(db.runtime, scan.id),
        coverage=outcome.coverage,
        repair_plan=outcome.repair_plan,
        legal=scan.legal,
        limitations=outcome.limitations,
        layouts=outcome.layouts,
    )


def get_report(db: Db, actor: Actor, scan_id: str, name: FormatName) -> Download:
    actor.require("reports:read")
    scan = require_result(find_scan(db, actor, scan_id))
    if artifact := db.get(Artifact, (scan.id, name)):
        return Download(artifact.blob, FORMATS[name].media_type, scan.id + FORMATS[name].suffix)
    if f"report_{name}" in scan.record.links or name == "evidence":
        raise conflict("report_artifact_state_conflict", "This report is lost. Ask the operator to restore a backup.")
    raise Refusal(404, "not_found", f"This scan has no {name} report. It is made for {_ONLY_FOR.get(name, 'others')}.")


def get_screenshot(db: Db, actor: Actor, scan_id: str) -> Download:
    return Download(_picture(db, actor, scan_id, SCREENSHOT), "image/png", f"{scan_id}.png")


def get_view_picture(db: Db, actor: Actor, scan_id: str) -> Download:
    return Download(_picture(db, actor, scan_id, VIEW_PICTURE), "image/jpeg", f"{scan_id}.jpg")


def has_view_picture(db: Db, actor: Actor, scan_id: str) -> bool:
    return _unexpired(db, get_scan(db, actor, scan_id), VIEW_PICTURE) is not None


def _picture(db: Db, actor: Actor, scan_id: str, name: str) -> Blob:
    actor.require("reports:read")
    if blob := _unexpired(db, require_result(find_scan(db, actor, scan_id)), name):
        return blob
    raise Refusal(404, "not_found", "There is no screenshot. One is made on request, and kept for 24 hours.")


def _unexpired(db: Db, scan: Scan, name: str) -> Blob | None:
    artifact = db.get(Artifact, (scan.id, name))
    return None if artifact is None or (artifact.expires_at and artifact.expires_at <= clock.now()) else artifact.blob
