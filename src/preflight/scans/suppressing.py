"""Makes a suppression, tied to the element that its fingerprint stands for today."""

from sqlalchemy import select

from preflight.assessment.likeness import has_clues
from preflight.platform.runtime import Db
from preflight.policy.suppressions import CreateSuppression, SuppressionRecord, create_suppression
from preflight.scans.comparing import completed_scans
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan
from preflight.tenants.access import Actor


def suppress(db: Db, actor: Actor, request: CreateSuppression) -> SuppressionRecord:
    """Without the tie, fixing one of several identical elements would hand its suppression to the next."""
    match = request.match
    if match.fingerprint and match.asset_key and not match.likeness:
        for scan_id in db.scalars(completed_scans(actor, match.asset_key).with_only_columns(Scan.id)).all():
            query = select(FindingRow.finding).where(among(scan_id), FindingRow.fingerprint == match.fingerprint)
            if finding := db.scalar(query):
                likeness = finding.likeness if has_clues(finding.likeness) else None
                request = request.model_copy(update={"match": match.model_copy(update={"likeness": likeness})})
                break
    return create_suppression(db, actor, request)
