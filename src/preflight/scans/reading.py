"""Finding and listing scans."""

from sqlalchemy import Text, bindparam, func, select, type_coerce

from preflight.platform.errors import conflict, not_found
from preflight.platform.inputs import Environment
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db
from preflight.reports.model import ScanRecord, ScanStatus
from preflight.scans.tables import Scan
from preflight.tenants.access import Actor

IS_LISTED = ~Scan.deleting & Scan.fix_id.concat("").is_(None)
_RECORD_TEXT = select(Scan.environment, type_coerce(Scan.record, Text)).where(
    Scan.id == bindparam("id"), Scan.project_id == bindparam("project_id"), ~Scan.deleting
)


def find_scan(db: Db, actor: Actor, scan_id: str, kind: str = "scan", *, lock: bool = False) -> Scan:
    scan = actor.find(db, Scan, scan_id, kind, lock=lock)
    if scan.deleting:
        raise not_found(kind)
    return scan


def require_result(scan: Scan) -> Scan:
    if scan.record.result is None:
        remedy = "It has no result, and says why." if scan.ended_at else "Wait until it is completed."
        raise conflict("scan_not_completed", f"This scan is {scan.status}. {remedy}")
    return scan


def get_scan(db: Db, actor: Actor, scan_id: str) -> Scan:
    actor.require("scans:read")
    return find_scan(db, actor, scan_id)


def get_scan_json(db: Db, actor: Actor, scan_id: str) -> bytes:
    """The record as it is stored. Clients poll this more than all else."""
    actor.require("scans:read")
    parameters = {"id": scan_id.replace("\0", " "), "project_id": actor.project_id}
    row = db.connection().execute(_RECORD_TEXT, parameters).first()
    if row is None or row[0] not in actor.environments:
        raise not_found("scan")
    return str(row[1]).encode()


def list_scans(
    db: Db,
    actor: Actor,
    project_id: str,
    page: PageRequest,
    *,
    environment: Environment | None = None,
    status: ScanStatus | None = None,
    asset_id: str | None = None,
) -> Page[ScanRecord]:
    actor.require_listing("scans:read", project_id)
    actor.require("scans:read", environment=environment)
    query = select(Scan.record).where(
        Scan.project_id == project_id,
        IS_LISTED,
        Scan.environment.in_([environment] if environment else actor.environments),
        *([Scan.status == status] if status else []),
        *([Scan.asset_id == asset_id] if asset_id else []),
    )
    return paginate(db, query, (Scan.id,), page, lambda record: record, descending=True)


def count_open_scans(db: Db, actor: Actor) -> int:
    actor.require("scans:read")
    if actor.sections:
        return 0
    # Said so, the database goes by the index of their ends.
    ours = (Scan.project_id.concat("") == actor.project_id, Scan.environment.in_(actor.environments))
    return db.scalars(select(func.count()).where(Scan.ended_at.is_(None), *ours, ~Scan.deleting)).one()
