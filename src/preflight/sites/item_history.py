"""The scans that have looked at one item, alone or as part of a site."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from preflight.assessment.records import ScanResult, Summary
from preflight.inventory.items import find_item
from preflight.inventory.tables import Issue, Item, ItemScan
from preflight.platform.errors import not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.model import Failure, ScanRecord
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan
from preflight.sites.tables import SitePage
from preflight.tenants.access import Actor


@dataclass(frozen=True, slots=True)
class Look:
    """As it was sealed, without what people have decided since."""

    scan_id: str
    page_id: str | None
    version_id: str | None
    monitor_id: str | None
    # That of the scan, or in a site that of the page.
    status: str
    profiles: list[str]
    result: ScanResult | None
    summary: Summary | None
    failure: Failure | None
    at: datetime


def list_looks(db: Db, actor: Actor, item_id: str, page: PageRequest) -> Page[Look]:
    """Newest first."""

    def present(row: ItemScan, scan: ScanRecord, part: SitePage | None) -> Look:
        seen = part or scan
        ids = (row.scan_id, row.page_id, row.version_id, row.monitor_id)
        at = scan.completed_at or scan.created_at
        return Look(*ids, seen.status, scan.resolved_profiles, seen.result, seen.summary, seen.failure, at)

    query = select(ItemScan, Scan.record, SitePage).select_from(ItemScan).join(Scan)
    query = query.outerjoin(SitePage, SitePage.id == ItemScan.page_id)
    query = query.where(ItemScan.item_id == find_item(db, actor, item_id).id, ~Scan.deleting)
    return paginate(db, query, (ItemScan.scan_id,), page, present, descending=True)


def finding_of_issue(db: Db, actor: Actor, issue_id: str) -> tuple[Item, str | None]:
    """Its item, and the id of its finding in that item's latest scan, if that is kept and has it."""
    if (issue := db.get(Issue, issue_id)) is None:
        raise not_found("issue")
    item = find_item(db, actor, issue.item_id)
    same = select(FindingRow.id).where(FindingRow.fingerprint == issue.fingerprint)
    scan = db.get(Scan, item.scan_id) if item.scan_id else None
    page = db.get(SitePage, item.page_id) if item.page_id else None
    if scan is None or scan.deleting:
        return item, None
    return item, db.scalar(same.where(among(scan.id, page.positions if page else None)).limit(1))
