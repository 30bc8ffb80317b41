"""Keeps people's decisions and verdicts apart from any scan, and gives them to each scan of the same content."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import ColumnElement, select

from preflight.assessment.changes import content_of, depends_on_styles, restyled
from preflight.assessment.records import CoverageItem, Finding
from preflight.platform.ids import new_id
from preflight.platform.runtime import Db
from preflight.reports.item_model import Judgment
from preflight.reports.model import Review
from preflight.scans.addenda import add_review
from preflight.scans.findings import among
from preflight.scans.tables import FindingRow, Scan, ScanDetail, StandingReview

_BATCH = 500


class _Contents:
    """The digests of what one scan saw."""

    def __init__(self, db: Db, scan: Scan) -> None:
        self._by_scope = db.scalar(select(ScanDetail.contents).where(ScanDetail.scan_id == scan.id)) or {}
        asset = scan.record.asset
        # A file's own digest also serves for the scans of 1.0.0b1, which kept no other.
        self._of_file = asset["sha256"] if asset and "url" not in asset else None

    def at(self, scope: str) -> str | None:
        return self._of_file or self._by_scope.get(scope)

    def whole(self) -> str | None:
        if self._of_file or not self._by_scope:
            return self._of_file
        pages = sorted((scope, *digest.partition("/")[::2]) for scope, digest in self._by_scope.items())
        content, styles = _digest(f"{scope} {it}" for scope, it, _ in pages), [look for _, _, look in pages if look]
        return f"{content}/{_digest(styles)}" if styles else content


def keep_review(db: Db, scan: Scan, review: Review) -> None:
    """Of the scan on which it was given."""
    contents, bare = _Contents(db, scan), replace(review, requirements=[], findings=[], reopened=[], carried_from=None)

    def keep(subject: str, digest: str | None, places: int, entry: Review | None) -> None:
        key = {"asset_id": scan.asset_id, "setting": _setting_of(scan), "subject": subject}
        key["content"] = content_of(digest)
        if (row := db.get(StandingReview, key)) and row.review.created_at > review.created_at:
            return
        if entry and digest:
            db.merge(StandingReview(**key, digest=digest, places=places, review=entry))
        elif row:
            db.delete(row)

    decisions = {each.finding_id: each for each in review.findings}
    ids = [*decisions, *review.reopened]
    for start in range(0, len(ids), _BATCH):
        query = select(FindingRow.scope, FindingRow.finding).where(FindingRow.id.in_(ids[start : start + _BATCH]))
        for scope, finding in db.execute(query).all():
            entry = replace(bare, findings=[decisions[finding.id]]) if finding.id in decisions else None
            keep(finding.fingerprint, contents.at(scope), finding.occurrences, entry)
    if review.requirements:
        items, whole = _requirements_of(db, scan), contents.whole()
        for verdict in review.requirements:
            subject = _subject_of(verdict.profile, verdict.requirement_id)
            keep(subject, whole, items[subject].finding_count, replace(bare, requirements=[verdict]))
    db.flush()


def carry_reviews(db: Db, scan: Scan) -> None:
    """Gives a scan that has just been completed, as addenda of its own, all that holds for what it saw."""
    rows = {(each.subject, each.content): each for each in db.scalars(select(StandingReview).where(_of_asset(scan)))}
    if not rows:
        return
    contents = _Contents(db, scan)
    carried: dict[tuple[datetime, str, str], Review] = {}

    def part_of(row: StandingReview, digest: str) -> Review:
        if "/" not in row.digest:
            row.digest = digest  # From now on, a change of its styles is noticed.
        given = row.review
        fresh = replace(given, scan_id=scan.id, requirements=[], findings=[], carried_from=given.scan_id)
        return carried.setdefault((given.created_at, given.created_by, given.scan_id), fresh)

    doubts = select(FindingRow.scope, FindingRow.finding).where(among(scan.id), FindingRow.outcome == "needs_review")
    for scope, finding in db.execute(doubts.execution_options(yield_per=2000)):
        digest = contents.at(scope) or ""
        if (row := rows.get((finding.fingerprint, content_of(digest)))) and _holds_for(row, finding, digest):
            part_of(row, digest).findings.append(replace(row.review.findings[0], finding_id=finding.id))
    whole = contents.whole() or ""
    for subject, item in _requirements_of(db, scan).items():
        row = rows.get((subject, content_of(whole)))
        # A newer rule may find in a page what the person did not know of.
        if row and not restyled(row.digest, whole) and (scan.target is None or item.finding_count <= row.places):
            part_of(row, whole).requirements.append(replace(row.review.requirements[0], profile=item.profile))
    for _, review in sorted(carried.items()):
        add_review(db, replace(review, id=new_id("rev")))


def decisions_on(db: Db, scan: Scan, findings: Sequence[Finding], digest: str) -> dict[str, Judgment]:
    """By fingerprint, for one page or document of the scan."""
    doubts = {each.fingerprint: each for each in findings if each.outcome == "needs_review"}
    subjects, found = list(doubts), {}
    for start in range(0, len(subjects), _BATCH):
        about = StandingReview.subject.in_(subjects[start : start + _BATCH])
        query = select(StandingReview).where(_of_asset(scan), about, StandingReview.content == content_of(digest))
        for row in db.scalars(query):
            if _holds_for(row, doubts[row.subject], digest):
                found[row.subject] = row.review.findings[0].decision
    return found


def _holds_for(row: StandingReview, finding: Finding, digest: str) -> bool:
    looks_different = restyled(row.digest, digest) and depends_on_styles(finding.rule_id)
    return row.places == finding.occurrences and not looks_different


def _of_asset(scan: Scan) -> ColumnElement[bool]:
    return (StandingReview.asset_id == scan.asset_id) & (StandingReview.setting == _setting_of(scan))


def _setting_of(scan: Scan) -> str:
    return f"{scan.environment} {scan.viewport}"


def _subject_of(profile: str, requirement_id: str) -> str:
    """A verdict holds under every version of its profile."""
    return f"{profile.partition('@')[0]} {requirement_id}"


def _requirements_of(db: Db, scan: Scan) -> Mapping[str, CoverageItem]:
    items = db.get_one(ScanDetail, scan.id).coverage.items
    return {_subject_of(each.profile, each.requirement_id): each for each in items}


def _digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
