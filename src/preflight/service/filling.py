"""Takes what an earlier release scanned, fixed and reviewed into the inventory, in the migration's transaction."""

from sqlalchemy import func, select

from preflight.fixes.standing import publish_standing
from preflight.fixes.tables import Fix
from preflight.inventory.tables import Item, Version
from preflight.monitors.tables import Monitor
from preflight.platform.runtime import Db
from preflight.scans.carrying import keep_review
from preflight.scans.sightings import item_of_scan, record_failure, record_result
from preflight.scans.tables import ReviewRow, Scan
from preflight.sites.sightings import SiteRecorder
from preflight.sites.tables import Site
from preflight.uploads.intents import kept_upload

FIRST_WITH_ITEMS = "0007"


def fill_inventory(db: Db) -> None:
    """Each asset's latest result gives its items their issues. Its earlier scans of one page or file are history."""
    for item_id in db.scalars(select(Item.id)).all():
        db.get_one(Item, item_id).derive()
    for key in db.execute(select(ReviewRow.scan_id, ReviewRow.id).order_by(ReviewRow.id)).all():
        review = db.get_one(ReviewRow, tuple(key)).review
        keep_review(db, db.get_one(Scan, review.scan_id), review)
    sources = db.execute(select(Version.id, Version.upload_id).where(Version.id.in_(select(Fix.version_id)))).all()
    ours = (~Scan.deleting, Scan.fix_id.is_(None))
    results = select(func.max(Scan.id)).select_from(Scan).where(*ours, Scan.status == "completed")
    # A site and its first page have one key.
    results = results.outerjoin(Site).group_by(Scan.asset_id, Scan.environment, Site.scan_id.is_(None))
    latest = set(db.scalars(results))
    # A run that had ended, and was still to be recorded.
    unrecorded = set(db.scalars(select(Monitor.running_scan_id)))
    for scan_id in db.scalars(select(Scan.id).where(*ours).order_by(Scan.id)).all():
        scan = db.get_one(Scan, scan_id)
        if scan.monitor_id is None or scan_id in unrecorded:
            _record(db, scan, has_result=scan_id in latest or (scan_id in unrecorded and scan.status == "completed"))
    for version_id, upload_id in sources:
        # A fix's files stay for the time that they were promised.
        version = db.get_one(Version, version_id)
        version.upload_id = upload_id if kept_upload(db, upload_id) else version.upload_id or upload_id
        publish_standing(db, version_id)


def _record(db: Db, scan: Scan, *, has_result: bool) -> None:
    if scan.record.kind == "single":
        item_of_scan(db, scan)
        if has_result:
            record_result(db, scan)
        record_failure(db, scan)
    elif has_result:
        recorder = SiteRecorder.of_ended(db, scan)
        while recorder.step(db):
            db.flush()
