"""Makes a suppression, tied to the element that its fingerprint stands for today."""

from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import select

from preflight.assessment.likeness import core_of, has_clues
from preflight.assessment.records import AppliedSuppression, Finding
from preflight.assessment.suppressions import Match
from preflight.platform.runtime import Db
from preflight.policy.suppressions import CreateSuppression, SuppressionRecord, active_suppressor, create_suppression
from preflight.scans.comparable import completed_scans
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan
from preflight.tenants.access import Actor


def suppress(db: Db, actor: Actor, request: CreateSuppression) -> SuppressionRecord:
    """Without the tie, fixing one of several identical elements would hand its suppression to the next."""
    match = request.match
    if not match.likeness and (found := finding_matched_by(db, actor, match.match())) and has_clues(found[1].likeness):
        request = request.model_copy(update={"match": match.model_copy(update={"likeness": found[1].likeness})})
    return create_suppression(db, actor, request)


def finding_matched_by(db: Db, actor: Actor, match: Match) -> tuple[str, Finding] | None:
    """The latest finding with this fingerprint, and the id of its scan."""
    if match.fingerprint and match.asset_key:
        for scan_id in db.scalars(completed_scans(actor, match.asset_key).with_only_columns(Scan.id)).all():
            query = select(FindingRow.finding).where(among(scan_id), FindingRow.fingerprint == match.fingerprint)
            if (finding := db.scalar(query)) and core_of(match.likeness) in ("", core_of(finding.likeness)):
                return scan_id, finding
    return None


def standing_suppressions(db: Db, scan: Scan, findings: Iterable[Finding]) -> dict[str, AppliedSuppression]:
    """What the next scan would make of these findings, by their ids."""
    suppressor = active_suppressor(db, scan.project_id, scan.environment, scan.record.asset_key)
    copies = [replace(each) for each in findings]
    for each in copies:
        suppressor.apply(
            [each], each.page.url if each.page else scan.target.url if scan.target else each.location.get("file")
        )
    return {each.id: each.suppression for each in copies if each.suppression}
