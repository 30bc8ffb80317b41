"""Carries a person's decisions and verdicts on to the next scan, where what they judged has not changed."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import select

from preflight.assessment.records import Finding
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.reports.model import RequirementVerdict, Review
from preflight.reports.reviewed import standing_decisions
from preflight.scans.addenda import add_review, reviews_of
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Outcome, ReviewRow, Scan

# Far enough back to pass over a week of scans that found the page broken or changed.
_SCANS_CONSIDERED = 10


def carry_reviews(db: Db, scan: Scan, contents: Mapping[str, str]) -> None:
    """`contents` has a digest for each page or file of the scan, which has just been completed."""
    alike = (Scan.asset_id == scan.asset_id, Scan.environment == scan.environment, Scan.id != scan.id, ~Scan.deleting)
    query = select(Scan).where(*alike, Scan.id.in_(select(ReviewRow.scan_id))).order_by(Scan.id.desc())
    for earlier in db.scalars(query.limit(_SCANS_CONSIDERED)).all():
        if carried := _carried(db, earlier, scan, contents):
            for review in carried:
                add_review(db, review)
            return


def _carried(db: Db, earlier: Scan, scan: Scan, contents: Mapping[str, str]) -> list[Review]:
    before, now = earlier.record.asset, scan.record.asset
    if not (before and now) or before.get("viewport", "desktop") != now.get("viewport", "desktop"):
        return []
    then = db.scalar(select(Outcome.contents).where(Outcome.scan_id == earlier.id)) or {}
    # A file's own digest also serves for the scans of 1.0.0b1, which kept no other.
    same_file = "url" not in now and before["sha256"] == now["sha256"]
    unchanged = {scope for scope, digest in contents.items() if same_file or then.get(scope) == digest}
    # A renamed document has a scope in each scan that the other lacks. Fingerprints keep all others apart.
    gone = {digest: scope for scope, digest in then.items() if scope not in contents}
    for scope, digest in contents.items():
        unchanged |= {scope, gone[digest]} if scope not in then and digest in gone else set()
    if not unchanged:
        return []
    reviews, (old, new) = reviews_of(db, earlier.id), (_doubts(db, each.id, unchanged) for each in (earlier, scan))
    decisions, verdicts = standing_decisions(reviews), {}
    if same_file or (then == contents and _fingerprints(db, earlier.id) == _fingerprints(db, scan.id)):
        verdicts = _standing_verdicts(db, reviews, scan)
    carried = []
    for review in reviews:
        given = [verdict for by, verdict in verdicts.values() if by is review]
        decided = [
            replace(each, finding_id=new[each.fingerprint].id)
            for each in review.findings
            if decisions[each.finding_id][1] is each and _is_same(old.get(each.fingerprint), new.get(each.fingerprint))
        ]
        if given or decided:
            moved = replace(review, id=new_id("rev"), scan_id=scan.id, carried_from=earlier.id)
            carried.append(replace(moved, requirements=given, findings=decided))
    return carried


def _standing_verdicts(
    db: Db, reviews: list[Review], scan: Scan
) -> dict[tuple[str, str], tuple[Review, RequirementVerdict]]:
    """Under the scan's own versions of the profiles."""
    items = db.get_one(Outcome, scan.id).coverage.items
    profiles = {(each.profile.partition("@")[0], each.requirement_id): each.profile for each in items}
    return {
        key: (review, replace(verdict, profile=profiles[key]))
        for review in reviews
        for verdict in review.requirements
        if (key := (verdict.profile.partition("@")[0], verdict.requirement_id)) in profiles
    }


def _doubts(db: Db, scan_id: str, scopes: set[str]) -> dict[str, Finding]:
    query = select(FindingRow.scope, FindingRow.finding).where(among(scan_id), FindingRow.outcome == "needs_review")
    return {finding.fingerprint: finding for scope, finding in db.execute(query) if scope in scopes}


def _fingerprints(db: Db, scan_id: str) -> set[str]:
    return set(db.scalars(select(FindingRow.fingerprint).where(among(scan_id))))


def _is_same(old: Finding | None, new: Finding | None) -> bool:
    return old is not None and new is not None and old.occurrences == new.occurrences
