"""Takes the scan of one page or file into the inventory. The caller holds the project's lock."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select

from preflight.assessment.extent import HELD_BACK, Extent
from preflight.assessment.records import Coverage, Finding
from preflight.engines.contract import Limitation
from preflight.inventory.following import Follower, Sighting
from preflight.inventory.identity import Address, Origin, enrol
from preflight.inventory.tables import Item, ItemScan
from preflight.inventory.versions import make_present, version_of_upload
from preflight.pipeline.stand_ins import STAND_IN
from preflight.platform import clock
from preflight.platform.runtime import Db
from preflight.platform.urls import normalize_url
from preflight.reports.model import Failure, scope_of
from preflight.scans.carrying import decisions_on
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan, ScanDetail
from preflight.uploads.tables import Upload

# Each is inapplicable to a document with no fields.
_ABOUT_FIELDS = ("pdf.field-label", "docx.control-name", "xlsx.control-name")


def origin_of_scan(scan: Scan) -> Origin:
    return Origin(scan.project_id, scan.environment, scan.asset_id, scan.monitor_id)


def follower_of(scan: Scan, extent: Extent | None = None) -> Follower:
    at, extent = scan.ended_at or clock.now(), extent or Extent(frozenset())
    return Follower(origin_of_scan(scan), scan.id, at, scan.plan, extent, scan.viewport)


def has_fields(statuses: Mapping[str, str]) -> bool:
    return any(statuses.get(each) == "ran" for each in _ABOUT_FIELDS)


def criteria_not_run(coverage: Coverage) -> int:
    return len({each.requirement_id for each in coverage.items if each.rules_not_run})


def item_of_scan(db: Db, scan: Scan) -> Item | None:
    """It is in the inventory from its admission on. None while it is being deleted."""
    if item := db.scalar(select(Item).join(ItemScan).where(ItemScan.scan_id == scan.id)):
        return None if item.deleting else item
    address = Address(scan.record.asset_key)
    if scan.target:
        url = normalize_url(scan.target.url, keep_route=True)
        address = Address(url, url, scope_of(url))
    item = enrol(db, origin_of_scan(scan), address, scan.record.asset_type, scan.record.created_at)
    upload = db.get(Upload, scan.upload_id) if scan.upload_id else None
    version = version_of_upload(db, item, upload) if upload else None
    if version and item.version_id is None:
        make_present(db, item, version, scan.record.created_at)
    follower_of(scan).note(db, item, None, version.id if version else None)
    return item


def record_result(db: Db, scan: Scan, findings: Sequence[Finding] | None = None) -> None:
    """Of a completed scan, whose findings are read if they are not given."""
    record, detail = scan.record, db.get_one(ScanDetail, scan.id)
    if (item := item_of_scan(db, scan)) is None or record.asset is None:
        return None
    follower = follower_of(scan, detail.extent)
    if stand_in := stand_in_among(detail.limitations):
        return follower.miss(db, item, stand_in)
    if findings is None:
        findings = db.scalars(select(FindingRow.finding).where(among(scan.id)).order_by(FindingRow.position)).all()
    digest = ((detail.contents or {}).get("") if scan.target else None) or record.asset["sha256"]
    seen = Sighting(
        *(record.asset_type, digest, record.result, record.risk_score, record.summary, findings),
        reviews=decisions_on(db, scan, findings, digest),
        held_back=HELD_BACK in detail.extent.ways,
        is_form=has_fields({each.rule_id: each.status for each in detail.coverage.rules}),
        criteria_not_run=criteria_not_run(detail.coverage),
    )
    return follower.see(db, item, seen)


def record_failure(db: Db, scan: Scan, *, is_gone: bool = False) -> None:
    if scan.record.failure and scan.record.kind == "single" and (item := item_of_scan(db, scan)):
        if is_gone:
            follower_of(scan).lose(db, item)
        else:
            follower_of(scan).miss(db, item, scan.record.failure)


def stand_in_among(limitations: Sequence[Limitation]) -> Failure | None:
    """A page such as one for maintenance says nothing about the page that it stands in for."""
    return next((Failure(STAND_IN, each.message, "fetching") for each in limitations if each.code == STAND_IN), None)
