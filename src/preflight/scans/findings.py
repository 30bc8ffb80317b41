"""Stores and lists findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Text, select, type_coerce

from preflight.assessment.records import BaselineState, Finding
from preflight.engines.contract import Outcome
from preflight.platform.errors import not_found
from preflight.platform.paging import Page, PageRequest, paginate
from preflight.platform.runtime import Db, Runtime
from preflight.policy.suppressions import anchor_suppressions
from preflight.scans.tables import FindingRow
from preflight.standards.rules import Automation, Severity

_BATCH = 1000
_COLUMNS = ("severity", "automation", "baseline_state", "rule_id", "outcome")


@dataclass(frozen=True, slots=True)
class FindingFilter:
    severity: Severity | None = None
    automation: Automation | None = None
    baseline_state: BaselineState | None = None
    rule_id: str | None = None
    outcome: Outcome | None = None
    suppressed: bool | None = None
    # The ids of findings to keep to, or to leave out.
    only: frozenset[str] | None = None
    without: frozenset[str] = frozenset()


def store_findings(db: Db, scan_id: str, findings: Sequence[Finding], *, start: int = 0, scope: str = "") -> None:
    rows: list[dict[str, Any]] = [
        {name: getattr(finding, name) for name in ("id", "fingerprint", *_COLUMNS)}
        | {"scan_id": scan_id, "position": position, "finding": finding}
        | {"scope": scope or finding.location.get("file", "")}
        for position, finding in enumerate(findings, start)
    ]
    if rows:
        anchor_suppressions(db, findings)
        db.flush()
        db.connection().execute(FindingRow.__table__.insert(), rows)  # type: ignore[attr-defined]


def among(scan_id: str, positions: range | None = None) -> ColumnElement[bool]:
    ours = FindingRow.scan_id == scan_id
    return ours if positions is None else ours & FindingRow.position.between(positions.start, positions.stop - 1)


def page_of_findings(
    db: Db, scan_id: str, wanted: FindingFilter, page: PageRequest, positions: range | None = None
) -> Page[Finding]:
    """The caller has checked that the actor may read the scan."""
    filters = [getattr(FindingRow, name) == value for name in _COLUMNS if (value := getattr(wanted, name))]
    if wanted.suppressed is not None:
        # Inside a JSON string these quotes would be escaped, so no text of a finding can match.
        marked = type_coerce(FindingRow.finding, Text).contains('"suppression":{')
        filters.append(marked if wanted.suppressed else ~marked)
    filters += [] if wanted.only is None else [FindingRow.id.in_(wanted.only)]
    filters += [FindingRow.id.not_in(wanted.without)] if wanted.without else []
    query = select(FindingRow.finding).where(among(scan_id, positions), *filters)
    return paginate(db, query, (FindingRow.position,), page, lambda finding: finding)


def find_finding(db: Db, scan_id: str, finding_id: str) -> Finding:
    # By id alone, or the planner may walk all of the scan's findings.
    row = db.scalar(select(FindingRow).where(FindingRow.id == finding_id.replace("\0", " ")))
    if row is None or row.scan_id != scan_id:
        raise not_found("finding")
    return row.finding


@dataclass(frozen=True, slots=True)
class StoredFindings:
    """All of a scan's, as often as asked for, with no transaction held between batches."""

    runtime: Runtime
    scan_id: str

    def __iter__(self) -> Iterator[Finding]:
        query = select(FindingRow.position, FindingRow.finding).where(among(self.scan_id))
        for _, finding in self.runtime.rows_in_batches(query, FindingRow.position, _BATCH):
            yield finding
