"""Takes a scan that is being erased out of its items. People's work stays, and so does all that a monitor follows."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from preflight.inventory.items import lock_inventory
from preflight.inventory.leaving import holds_work
from preflight.inventory.tables import Issue, Item, ItemScan
from preflight.platform import clock
from preflight.platform.runtime import Db
from preflight.scans.sightings import record_result
from preflight.scans.tables import Scan, StandingReview
from preflight.sites.sightings import SiteRecorder
from preflight.sites.tables import SitePage
from preflight.workbench import Workbench

_BATCH = 200


def forget_scan(bench: Workbench, scan: Scan) -> bool:
    """A batch at a time. False once none is left."""
    with bench.runtime.write() as db:
        lock_inventory(db, scan.project_id)
        # One that is being erased finds its scans by this link, until they are gone.
        seen = select(Item).join(ItemScan).where(ItemScan.scan_id == scan.id, ~Item.deleting)
        items = db.scalars(seen.limit(_BATCH)).all()
        db.change(delete(ItemScan).where(ItemScan.scan_id == scan.id, ItemScan.item_id.in_([it.id for it in items])))
        recorders: dict[str, SiteRecorder] = {}
        for item in items:
            was_latest = item.scan_id == scan.id
            if was_latest:
                item.scan_id = item.page_id = None
            if item.monitor_id is None and not _is_erased(db, item, scan) and was_latest:
                _fall_back(db, item, recorders)
    return bool(items)


def _is_erased(db: Db, item: Item, scan: Scan) -> bool:
    """It goes with its last scan. So do that scan's reviews where a person deletes it, but not where it expires."""
    others = select(ItemScan.scan_id).join(Scan).where(ItemScan.item_id == item.id, ~Scan.deleting)
    days, reviews = db.settings.report_retention_days, select(StandingReview.subject).filter_by(asset_id=scan.asset_id)
    has_expired = bool(days and scan.ended_at and scan.ended_at < clock.now() - timedelta(days=days))
    if db.scalar(others.limit(1)) or holds_work(db, item) or (has_expired and db.scalar(reviews.limit(1))):
        return False
    db.delete(item)
    return True


def _fall_back(db: Db, item: Item, recorders: dict[str, SiteRecorder]) -> None:
    """An item's issues quote its latest scan, so they go back to what the one before it found."""
    seen = select(ItemScan).join(Scan).where(ItemScan.item_id == item.id, ItemScan.version_id.is_not(None))
    seen = seen.where(Scan.status == "completed", ~Scan.deleting)
    if not (earlier := db.scalar(seen.order_by(ItemScan.scan_id.desc()).limit(1))):
        db.change(update(Issue).where(Issue.item_id == item.id).values({Issue.message: Issue.title, Issue.where: ""}))
        return
    db.change(delete(Issue).where(Issue.item_id == item.id))
    scan, item.checked_at, item.summary, item.result = db.get_one(Scan, earlier.scan_id), None, None, None
    item.derive()
    if earlier.page_id is None:
        record_result(db, scan)
    else:
        recorders[scan.id] = recorders.get(scan.id) or SiteRecorder.of_ended(db, scan)
        recorders[scan.id].see_again(db, item, db.get_one(SitePage, earlier.page_id))
