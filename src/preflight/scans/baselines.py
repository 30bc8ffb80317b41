"""Stored scans as baselines."""

import sys

from sqlalchemy import select

from preflight.assessment.baseline import Baseline, Mark
from preflight.assessment.extent import Extent
from preflight.assessment.records import Diff
from preflight.engines.contract import Limitation
from preflight.platform.errors import conflict
from preflight.platform.runtime import Db
from preflight.reports.model import ScanRecord
from preflight.scans.findings import among
from preflight.scans.reading import find_scan, get_scan, require_result
from preflight.scans.tables import FindingRow, Scan, ScanDetail
from preflight.tenants.access import Actor

BASELINE_GONE = Limitation("baseline_deleted", "The baseline was deleted meanwhile, so every finding counts as new.")


def require_comparable(record: ScanRecord, baseline: ScanRecord) -> None:
    if baseline.status != "completed":
        raise conflict("baseline_incompatible", f"The baseline is {baseline.status}. Choose a completed scan.")
    if aspect := record.comparison_kind().difference(baseline.comparison_kind()):
        raise conflict("baseline_incompatible", f"The baseline has another {aspect}. Choose a scan that matches.")


def extent_of(db: Db, scan_id: str | None) -> Extent | None:
    """None when there is no such scan any more."""
    return db.scalar(select(ScanDetail.extent).join(Scan).where(Scan.id == scan_id, ~Scan.deleting))


def marks_of(db: Db, scan_id: str, positions: range | None = None) -> list[Mark]:
    query = select(FindingRow.finding, FindingRow.scope).where(among(scan_id, positions)).order_by(FindingRow.position)
    rows = db.execute(query.execution_options(yield_per=2000))
    return [Mark.of(finding, sys.intern(scope)) for finding, scope in rows]


def load_baseline(db: Db, scan_id: str | None) -> Baseline | None:
    if scan_id is None or (extent := extent_of(db, scan_id)) is None:
        return None
    return Baseline(scan_id, extent, marks_of(db, scan_id))


def diff_scans(db: Db, actor: Actor, scan_id: str, baseline_id: str) -> Diff:
    scan = get_scan(db, actor, scan_id)
    earlier = find_scan(db, actor, baseline_id, "baseline scan")
    require_comparable(require_result(scan).record, earlier.record)
    baseline, extent = load_baseline(db, earlier.id), extent_of(db, scan.id)
    if baseline is None or extent is None:
        raise conflict("deletion_in_progress", "One of these scans is being deleted.")
    return baseline.compare(marks_of(db, scan.id), extent).diff
