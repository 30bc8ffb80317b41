"""Erases uploads, scans, fixes, items, assets, projects and organizations. Every step can be repeated."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, select, update
from sqlalchemy.orm import InstrumentedAttribute

from preflight.connections.tables import Publication
from preflight.fixes.answers import erase_questions
from preflight.fixes.copies import let_go_of
from preflight.fixes.tables import Fix
from preflight.inventory.items import lock_inventory
from preflight.inventory.leaving import holds_work
from preflight.inventory.tables import Issue, Item, ItemScan, Version
from preflight.inventory.versions import versions_of
from preflight.platform import clock
from preflight.platform.jobs import Handler
from preflight.platform.runtime import Db
from preflight.retention.files import purge_source, purge_upload_now, purge_version
from preflight.retention.forgetting import forget_scan
from preflight.retention.requests import ERASE, RESOURCE_TYPES, hide_fix, hide_item, hide_scan, own_scans
from preflight.retention.tables import DeletionRequest
from preflight.scans.tables import Asset, FindingRow, Scan, StandingReview
from preflight.sites.tables import GroupRow, SitePage
from preflight.tenants.tables import AuditEntry, Organization, Project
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


def _erase_fix(bench: Workbench, fix_id: str) -> None:
    with bench.runtime.write() as db:
        if known := db.get(Fix, fix_id):
            lock_inventory(db, known.project_id)
        if (fix := db.lock(Fix, fix_id)) is None:
            return
        hide_fix(db, fix)
        # A site's document was fetched for its fixes alone.
        files = select(Version).where(Version.item_id == fix.item_id).order_by(Version.id.desc())
        ours = [each for each in db.scalars(files) if each.id in (fix.copy_id, fix.version_id)]
        for version in ours:
            let_go_of(db, version)
    for scan_id, upload_id in _listed(bench, select(Scan.id, Scan.upload_id).where(Scan.fix_id == fix_id)):
        if upload_id:  # Release 1.1.0b1 kept each result as one.
            _erase_upload(bench, upload_id)
        _erase_scan(bench, scan_id)
    for version in ours:
        purge_version(bench, version.id)
    with bench.runtime.write() as db:
        lock_inventory(db, fix.project_id)
        erase_questions(db, fix)
        db.change(delete(Event).where(Event.subject_id == fix_id))
        db.change(delete(Fix).where(Fix.id == fix_id))
        item = db.get(Item, fix.item_id)
        unscanned = item and not db.scalar(select(ItemScan.scan_id).where(ItemScan.item_id == item.id).limit(1))
        if item and unscanned and not (item.deleting or item.monitor_id or holds_work(db, item)):
            db.delete(item)
            _erase_if_unused(db, item.asset_id)


def _erase_scan(bench: Workbench, scan_id: str) -> None:
    runtime = bench.runtime
    with runtime.write() as db:
        if (scan := db.lock(Scan, scan_id)) is None:
            return
        hide_scan(db, scan)
    while forget_scan(bench, scan):
        bench.give_way()
    _delete_in_batches(bench, FindingRow.position, FindingRow.scan_id == scan_id)
    if scan.record.kind == "site":
        _delete_in_batches(bench, GroupRow.rank, GroupRow.scan_id == scan_id)
        _delete_in_batches(bench, SitePage.number, SitePage.scan_id == scan_id)
    runtime.store.delete_folder(scan.folder)
    with runtime.write() as db:
        lock_inventory(db, scan.project_id)
        db.change(delete(Event).where(Event.subject_id == scan_id))
        db.change(delete(Scan).where(Scan.id == scan_id))
        db.change(update(Fix).where(Fix.id == scan.fix_id, Fix.scan_id == scan_id).values(scan_id=None))
        _erase_if_unused(db, scan.asset_id)


def _erase_item(bench: Workbench, item_id: str) -> None:
    """A site's sealed reports are the site's, and stay."""
    with bench.runtime.write() as db:
        if known := db.get(Item, item_id):
            lock_inventory(db, known.project_id)
        if (item := db.lock(Item, item_id)) is None:
            return
        hide_item(db, item)
        scans, versions = db.scalars(own_scans(item_id)).all(), versions_of(db, item_id)
        fixes = db.scalars(select(Fix).where(Fix.item_id == item_id)).all()
        holders: list[Scan | Version | Fix] = [*scans, *versions, *fixes]
        uploads = {each.upload_id for each in holders}
        # One upload may have been scanned under two names.
        shared = select(Version.upload_id).join(Item).where(Version.upload_id.in_(uploads - {None}), ~Item.deleting)
        uploads -= set(db.scalars(shared))
    # First, since what names them is erased next, and this may be cut off and repeated.
    for upload_id in filter(None, uploads):
        _erase_upload(bench, upload_id)
    for fix in fixes:
        _erase_fix(bench, fix.id)
    for scan in scans:
        _erase_scan(bench, scan.id)
    for version in versions if item.is_document or fixes else ():
        bench.runtime.store.delete_folder(version.folder)
    for (publication,) in _listed(bench, select(Publication).filter_by(item_id=item_id)):
        bench.runtime.store.delete_folder(publication.folder)
    with bench.runtime.write() as db:
        lock_inventory(db, item.project_id)
        judged = select(Issue.fingerprint).where(Issue.item_id == item_id)
        reviews = delete(StandingReview).where(StandingReview.asset_id == item.asset_id)
        reviews = reviews.where(StandingReview.setting.startswith(f"{item.environment} "))
        # A site's verdicts, and its other pages' decisions, are not this item's.
        db.change(reviews.where(StandingReview.subject.in_(judged)) if item.url else reviews)
        db.change(delete(Event).where(Event.subject_id == item_id))
        db.change(delete(Item).where(Item.id == item_id))
        _erase_if_unused(db, item.asset_id)


def _erase_if_unused(db: Db, asset_id: str | None) -> None:
    """Its key may be a file's name or a URL, so an asset goes with its last scan and item."""
    unused = [~select(each.id).where(each.asset_id == asset_id).exists() for each in (Scan, Item)]
    db.change(delete(Asset).where(Asset.id == asset_id, ~Asset.deleting, *unused))


def _erase_upload(bench: Workbench, upload_id: str) -> None:
    """Its record stays, to say that it was deleted."""
    purge_upload_now(bench, upload_id)
    with bench.runtime.write() as db:
        db.change(update(Upload).where(Upload.id == upload_id).values(file_name="deleted", intake=None))


def _erase_asset(bench: Workbench, asset_id: str) -> None:
    hidden = select(Item.id).where(Item.asset_id == asset_id, Item.deleting)
    for (item_id,) in _listed(bench, hidden.where(Item.is_document | Item.id.in_(select(Fix.item_id)))):
        _erase_item(bench, item_id)
    for scan_id, upload_id in _listed(bench, select(Scan.id, Scan.upload_id).where(Scan.asset_id == asset_id)):
        if upload_id:
            _erase_upload(bench, upload_id)
        _erase_scan(bench, scan_id)
    _delete_in_batches(bench, Item.id, (Item.asset_id == asset_id) & Item.deleting)
    with bench.runtime.write() as db:
        db.change(delete(Asset).where(Asset.id == asset_id))


def _erase_project(bench: Workbench, project_id: str) -> None:
    for (fix_id,) in _listed(bench, select(Fix.id).where(Fix.project_id == project_id)):
        _erase_fix(bench, fix_id)
    # Open ones first, so that they stop using workers and credits.
    scans = select(Scan.id).where(Scan.project_id == project_id).order_by(Scan.ended_at.is_not(None))
    for (scan_id,) in _listed(bench, scans):
        _erase_scan(bench, scan_id)
    _delete_in_batches(bench, Item.id, Item.project_id == project_id)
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


def _delete_in_batches(bench: Workbench, key: InstrumentedAttribute[Any], ours: ColumnElement[bool]) -> None:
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
    "item": _erase_item,
    "asset": _erase_asset,
    "project": _erase_project,
    "organization": _erase_organization,
}
HANDLERS = [Handler(ERASE, erase, _try_again_later)]
