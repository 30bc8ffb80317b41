"""A project's assets, each with its latest result."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import case, func, select
from sqlalchemy.orm import aliased

from preflight.assessment.records import ScanResult, Summary
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.model import Decided, ScanRecord, ScanStatus
from preflight.reports.reviewed import reviewed_figures
from preflight.scans.addenda import decided_by_scan
from preflight.scans.tables import Asset, Scan
from preflight.standards.rules import AssetType
from preflight.tenants.access import Actor

AssetOrder = Literal["risk", "recent"]


@dataclass(frozen=True, slots=True)
class AssetRecord:
    id: str
    project_id: str
    asset_key: str
    asset_type: AssetType
    kind: str
    latest_scan_id: str
    status: ScanStatus
    result: ScanResult | None
    risk_score: int | None
    summary: Summary | None
    scanned_at: datetime
    created_at: datetime
    # The scan that the result, risk and summary are from. It is an earlier one where the latest failed.
    result_scan_id: str | None = None
    # As they stand after a person's decisions on the findings for review.
    reviewed_result: ScanResult | None = None
    reviewed_summary: Summary | None = None


def list_assets(
    db: Db, actor: Actor, project_id: str, page: PageRequest, sort: AssetOrder = "recent"
) -> Page[AssetRecord]:
    """By risk, an asset with no result comes last."""
    actor.require_listing("scans:read", project_id)
    latest, measured = aliased(Scan), aliased(Scan)
    # A scan that is running or was cancelled stands for its asset only when there is no other.
    latest_id = _last_scan(actor, lambda scan: scan.ended_at.is_not(None) & (scan.status != "cancelled"))
    query = (
        select(Asset, latest.record, measured.record)
        .select_from(Asset)
        .join(latest, latest.id == latest_id)
        .join(measured, measured.id == _last_scan(actor, lambda scan: scan.status == "completed", otherwise=latest.id))
        .where(Asset.project_id == actor.project_id, ~Asset.deleting)
    )
    order: tuple[Any, ...] = (func.coalesce(measured.risk_score, -1), latest.id) if sort == "risk" else (latest.id,)
    rows = paginate(db, query, order, page, lambda *row: row, descending=True)
    decided = decided_by_scan(db, [row[2].id for row in rows.data])
    return Page(
        [_present(asset, last, scan, decided.get(scan.id, [])) for asset, last, scan in rows.data], rows.next_cursor
    )


def _last_scan(actor: Actor, preferred: Callable[[type[Scan]], Any], otherwise: Any = None) -> Any:
    other = aliased(Scan)
    is_listed = ~other.deleting & other.fix_id.concat("").is_(None)
    ours = (other.asset_id == Asset.id, other.environment.in_(actor.environments), is_listed)
    best = func.max(case((preferred(other), other.id)))
    chosen = best if otherwise is not None else func.coalesce(best, func.max(other.id))
    found = select(chosen).where(*ours).correlate(Asset).scalar_subquery()
    return found if otherwise is None else func.coalesce(found, otherwise)


def _present(asset: Asset, latest: ScanRecord, scan: ScanRecord, decided: list[Decided]) -> AssetRecord:
    result, summary = (
        reviewed_figures(scan.result, scan.summary, decided) if scan.result and scan.summary else (None, None)
    )
    return AssetRecord(
        id=asset.id,
        project_id=asset.project_id,
        asset_key=asset.key,
        asset_type=latest.asset_type,
        kind=latest.kind,
        latest_scan_id=latest.id,
        status=latest.status,
        result=scan.result,
        risk_score=scan.risk_score,
        summary=scan.summary,
        scanned_at=latest.completed_at or latest.created_at,
        created_at=asset.created_at,
        result_scan_id=scan.id if scan.result else None,
        reviewed_result=result,
        reviewed_summary=summary,
    )
