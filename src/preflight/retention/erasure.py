"""Erases sources, scans, assets, projects and organizations. Every step can be repeated."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, select, update
from sqlalchemy.orm import InstrumentedAttribute

from preflight.fixes.tables import Fix, PageRow, QuestionRow
from preflight.platform import clock
from preflight.platform.jobs import Handler
from preflight.retention.requests import ERASE, RESOURCE_TYPES, hide_fix, hide_scan, is_being_scanned
from preflight.retention.tables import DeletionRequest
from preflight.scans.tables import Asset, FindingRow, Scan
from preflight.sites.tables import GroupRow, SitePage
from preflight.tenants.tables import AuditEntry, Organization, Project
from preflight.uploads.intents import PURGE_SOURCE, status_of
from preflight.uploads.tables import Upload
from preflight.webhooks.tables import Event
from preflight.workbench import Workbench

BATCH = 1000
RETRY_SECONDS = 600


def erase(bench: Workbench, request_id: str) -> None:
    with bench.runtime.read() as db:
        resource_id = db.get_one(DeletionRequest, request_id).resource_id
    _ERASERS[RESOURCE_TYPES[resource_id[:3]]](bench, resource_id)
    with bench.runtime.write() as db:
        request = db.lock_one(DeletionRequest, request_id)
        request.completed_at = request.completed_at or clock.now()
    bench.runtime.empty_journal()


def _try_again_later(bench: Workbench, request_id: str) -> None:
    with bench.runtime.write() as db:
        db.enqueue(ERASE, request_id, turn=db.get_one(DeletionRequest, request_id).organization_id, delay=RETRY_SECONDS)


def purge_source(bench: Workbench, upload_id: str) -> None:
    """Removes an upload's content once its time is up, and never under a running scan."""
    with bench.runtime.write() as db:
        upload = db.lock(Upload, upload_id)
        if upload is None or is_being_scanned(db, upload_id):
            return
        if upload.status == "ready" and upload.expires_at <= clock.now():
            upload.status = "deleting"
        upload.status = status_of(upload)
    if upload.status in ("deleting", "expired", "rejected"):
        bench.runtime.store.delete_folder(upload.folder)
        _purge_fixes_of(bench, upload_id)
        with bench.runtime.write() as db:
            db.change(
                update(Upload).where(Upload.id == upload_id, Upload.status == "deleting").values(status="deleted")
            )


def _purge_fixes_of(bench: Workbench, upload_id: str) -> None:
    """What was made from a source goes with it. The fix's record and its answers stay."""
    for fix_id, result_id in _listed(bench, select(Fix.id, Fix.result_upload_id).where(Fix.upload_id == upload_id)):
        with bench.runtime.write() as db:
            db.change(delete(PageRow).where(PageRow.fix_id == fix_id))
            emptied = {"question": None, "picture": None, "has_picture": False, "draft": None}
            db.change(update(QuestionRow).where(QuestionRow.fix_id == fix_id).values(emptied))
        _purge_now(bench, result_id)


def _purge_now(bench: Workbench, upload_id: str | None) -> None:
    if upload_id:
        with bench.runtime.write() as db:
            db.change(update(Upload).where(Upload.id == upload_id).values(expires_at=clock.now()))
        purge_source(bench, upload_id)


def _erase_fix(bench: Workbench, fix_id: str) -> None:
    with bench.runtime.write() as db:
        if (fix := db.lock(Fix, fix_id)) is None:
            return
        hide_fix(db, fix)
    for scan_id in fix.scan_ids:
        _erase_scan(bench, scan_id)
    _purge_now(bench, fix.result_upload_id)
    # A site's document was fetched for this fix alone.
    _purge_now(bench, fix.upload_id if fix.page_id else None)
    with bench.runtime.write() as db:
        db.change(delete(Event).where(Event.subject_id == fix_id))
        db.change(delete(Fix).where(Fix.id == fix_id))


def _erase_scan(bench: Workbench, scan_id: str) -> None:
    runtime = bench.runtime
    with runtime.write() as db:
        if (scan := db.lock(Scan, scan_id)) is None:
            return
        hide_scan(db, scan)
    for (fix_id,) in _listed(bench, select(Fix.id).where(Fix.source_scan_id == scan_id)):
        _erase_fix(bench, fix_id)
    _delete_in_batches(bench, FindingRow.position, FindingRow.scan_id == scan_id)
    if scan.record.kind == "site":
        _delete_in_batches(bench, GroupRow.rank, GroupRow.scan_id == scan_id)
        _delete_in_batches(bench, SitePage.number, SitePage.scan_id == scan_id)
    runtime.store.delete_folder(scan.folder)
    with runtime.write() as db:
        db.lock(Project, scan.project_id)
        db.change(delete(Event).where(Event.subject_id == scan_id))
        db.change(delete(Scan).where(Scan.id == scan_id))
        # Its key may be a file's name or a URL, so an asset goes with its last scan.
        others = select(Scan.id).where(Scan.asset_id == scan.asset_id).exists()
        db.change(delete(Asset).where(Asset.id == scan.asset_id, ~others, ~Asset.deleting))


def _erase_asset(bench: Workbench, asset_id: str) -> None:
    for scan_id, upload_id in _listed(bench, select(Scan.id, Scan.upload_id).where(Scan.asset_id == asset_id)):
        _purge_now(bench, upload_id)
        _erase_scan(bench, scan_id)
    with bench.runtime.write() as db:
        db.change(delete(Asset).where(Asset.id == asset_id))


def _erase_project(bench: Workbench, project_id: str) -> None:
    for (fix_id,) in _listed(bench, select(Fix.id).where(Fix.project_id == project_id)):
        _erase_fix(bench, fix_id)
    # Open ones first, so that they stop using workers and credits.
    scans = select(Scan.id).where(Scan.project_id == project_id).order_by(Scan.ended_at.is_not(None))
    for (scan_id,) in _listed(bench, scans):
        _erase_scan(bench, scan_id)
    with bench.runtime.write() as db:
        db.change(update(AuditEntry).where(AuditEntry.project_id == project_id).values(reason=None, detail=None))
        db.change(delete(Project).where(Project.id == project_id))
    bench.runtime.store.delete_folder(project_id)


def _erase_organization(bench: Workbench, organization_id: str) -> None:
    for (project_id,) in _listed(bench, select(Project.id).where(Project.organization_id == organization_id)):
        _erase_project(bench, project_id)
    with bench.runtime.write() as db:
        entries = update(AuditEntry).where(AuditEntry.organization_id == organization_id)
        db.change(entries.values(reason=None, detail=None))
        db.change(delete(Organization).where(Organization.id == organization_id))


def _listed(bench: Workbench, query: Select[*tuple[Any, ...]]) -> list[Any]:
    with bench.runtime.read() as db:
        return list(db.execute(query))


def _delete_in_batches(bench: Workbench, key: InstrumentedAttribute[int], ours: ColumnElement[bool]) -> None:
    """A large site in one statement would keep every other writer waiting."""
    deleted = BATCH
    while deleted == BATCH:
        bench.give_way()
        with bench.runtime.write() as db:
            batch = select(key).where(ours).order_by(key).limit(BATCH).correlate(None)
            deleted = db.change(delete(key.class_).where(ours, key.in_(batch)))


_ERASERS: dict[str, Callable[[Workbench, str], None]] = {
    "upload": purge_source,
    "scan": _erase_scan,
    "fix": _erase_fix,
    "asset": _erase_asset,
    "project": _erase_project,
    "organization": _erase_organization,
}
HANDLERS = [Handler(ERASE, erase, _try_again_later), Handler(PURGE_SOURCE, purge_source)]
