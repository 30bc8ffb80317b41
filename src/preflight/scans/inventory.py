"""A project's assets, each with its latest result."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Select, case, func, select
from sqlalchemy.orm import aliased

from preflight.assessment.records import ScanResult, Summary
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.model import ScanRecord, ScanStatus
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


def list_assets(
    db: Db, actor: Actor, project_id: str, page: PageRequest, sort: AssetOrder = "recent", containing: str = ""
) -> Page[AssetRecord]:
    """By risk, an asset with no result comes last."""
    actor.require_listing("scans:read", project_id)
    order: tuple[Any, ...] = (func.coalesce(Scan.risk_score, -1), Scan.id) if sort == "risk" else (Scan.id,)
    query = _with_latest_scan(actor)
    query = query.where(Asset.key.icontains(containing, autoescape=True)) if containing else query
    return paginate(db, query, order, page, _present, descending=True)


def _with_latest_scan(actor: Actor) -> Select[Asset, ScanRecord]:
    """A scan that is running or was cancelled stands for its asset only when there is no other."""
    other = aliased(Scan)
    told_something = case((other.ended_at.is_not(None) & (other.status != "cancelled"), other.id))
    latest = select(func.coalesce(func.max(told_something), func.max(other.id))).where(
        other.asset_id == Asset.id, other.environment.in_(actor.environments), ~other.deleting
    )
    return (
        select(Asset, Scan.record)
        .join(Scan, Scan.id == latest.correlate(Asset).scalar_subquery())
        .where(Asset.project_id == actor.project_id, ~Asset.deleting)
    )


def _present(asset: Asset, scan: ScanRecord) -> AssetRecord:
    return AssetRecord(
        id=asset.id,
        project_id=asset.project_id,
        asset_key=asset.key,
        asset_type=scan.asset_type,
        kind=scan.kind,
        latest_scan_id=scan.id,
        status=scan.status,
        result=scan.result,
        risk_score=scan.risk_score,
        summary=scan.summary,
        scanned_at=scan.completed_at or scan.created_at,
        created_at=asset.created_at,
    )
