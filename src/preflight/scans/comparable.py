"""Finds what a scan can be compared with, and the findings behind a comparison."""

import hashlib
from collections.abc import Collection, Sequence

from sqlalchemy import Select, select

from preflight.assessment.baseline import Kind
from preflight.assessment.records import Finding
from preflight.platform.runtime import Db
from preflight.policy.rule_packs import find_rule_pack
from preflight.reports.model import ScanRecord
from preflight.scans.findings import among
from preflight.scans.inputs import CreateScan
from preflight.scans.reading import IS_LISTED, get_scan
from preflight.scans.subjects import subject_of
from preflight.scans.tables import Asset, FindingRow, Scan
from preflight.tenants.access import Actor

SCANS_CONSIDERED = 100


def comparable_scans(db: Db, actor: Actor, asset_key: str, kind: Kind) -> list[ScanRecord]:
    """Among the asset's latest completed scans, newest first."""
    return [record for record in _completed(db, actor, asset_key) if record.comparison_kind() == kind]


def key_apart_from_site(db: Db, actor: Actor, request: CreateScan) -> str | None:
    """A site and its start page have one key by default, so the page's result would take the site's place."""
    if request.asset_key or request.asset.type != "url":
        return request.asset_key
    key = subject_of(db, actor, request.asset).default_key
    return f"{key} (one page)" if any(record.site for record in _completed(db, actor, key)) else None


def last_result_for(db: Db, actor: Actor, request: CreateScan) -> str | None:
    """The baseline that a scan would be given, if there is one. It locks the upload, so use its own transaction."""
    key = request.asset_key or subject_of(db, actor, request.asset).default_key
    earlier = comparable_scans(db, actor, key, kind_of(db, actor, request))
    return earlier[0].id if earlier else None


def kind_of(db: Db, actor: Actor, request: CreateScan, *, crawls: bool = True) -> Kind:
    summary = subject_of(db, actor, request.asset, crawls=crawls).summary
    from_pack = find_rule_pack(db, actor, request.rule_pack_id).profiles if request.rule_pack_id else []
    viewport = summary.get("viewport", "desktop")
    return Kind.of(request.asset.type == "site", summary["type"], viewport, [*request.profiles, *from_pack])


def findings_with(db: Db, actor: Actor, scan_id: str, fingerprints: Collection[str]) -> list[Finding]:
    query = select(FindingRow.finding).where(among(get_scan(db, actor, scan_id).id))
    return list(db.scalars(query.where(FindingRow.fingerprint.in_(fingerprints)).order_by(FindingRow.position)))


def completed_scans(actor: Actor, asset_key: str) -> Select[ScanRecord]:
    """The asset's latest, newest first."""
    digest = hashlib.sha256(asset_key.encode()).hexdigest()
    asset = select(Asset.id).where(Asset.project_id == actor.project_id, Asset.key_sha256 == digest).scalar_subquery()
    query = select(Scan.record).where(
        Scan.asset_id == asset, Scan.status == "completed", Scan.environment.in_(actor.environments), IS_LISTED
    )
    return query.order_by(Scan.id.desc()).limit(SCANS_CONSIDERED)


def _completed(db: Db, actor: Actor, asset_key: str) -> Sequence[ScanRecord]:
    actor.require("scans:read")
    return db.scalars(completed_scans(actor, asset_key)).all()
