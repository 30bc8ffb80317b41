"""Stores reviews as signed addenda to a scan's evidence, and reads them back."""

import hashlib
import json
from collections.abc import Collection
from itertools import islice

from sqlalchemy import select

from preflight.platform import serial
from preflight.platform.runtime import Db
from preflight.reports.evidence import sign
from preflight.reports.model import SCHEMA_VERSION, Decided, Review
from preflight.reports.reviewed import standing_decisions
from preflight.scans.signing_keys import current_key
from preflight.scans.tables import Artifact, FindingRow, ReviewRow

_BATCH = 500


def add_review(db: Db, review: Review) -> ReviewRow:
    """The caller holds the scan's lock."""
    earlier = select(ReviewRow.addendum).where(ReviewRow.scan_id == review.scan_id).order_by(ReviewRow.id.desc())
    previous = db.scalar(earlier.limit(1))
    manifest = {
        "schema_version": SCHEMA_VERSION,
        "type": "review",
        "extends": {"evidence_sha256": db.get_one(Artifact, (review.scan_id, "evidence")).blob.sha256},
        # A chain, so that a review cannot be left out unnoticed.
        "previous_addendum_sha256": hashlib.sha256(previous).hexdigest() if previous else None,
        **json.loads(serial.encode(review)),
    }
    addendum = sign(manifest, current_key(db))
    return db.create(ReviewRow(scan_id=review.scan_id, id=review.id, review=review, addendum=addendum))


def reviews_of(db: Db, scan_id: str) -> list[Review]:
    return list(db.scalars(select(ReviewRow.review).where(ReviewRow.scan_id == scan_id).order_by(ReviewRow.id)))


def decided_in(db: Db, scan_id: str) -> list[Decided]:
    decisions = standing_decisions(reviews_of(db, scan_id))
    ids, decided = iter(decisions), []
    while batch := list(islice(ids, _BATCH)):
        findings = db.scalars(select(FindingRow.finding).where(FindingRow.id.in_(batch)))
        decided += [Decided(each, decisions[each.id][1]) for each in findings]
    return decided


def decided_by_scan(db: Db, scan_ids: Collection[str]) -> dict[str, list[Decided]]:
    """Of those among the scans that have reviews."""
    found: dict[str, list[Decided]] = {}
    ids = iter(scan_ids)
    while batch := list(islice(ids, _BATCH)):
        reviewed = db.scalars(select(ReviewRow.scan_id).where(ReviewRow.scan_id.in_(batch)).distinct()).all()
        found |= {each: decided_in(db, each) for each in reviewed}
    return found
