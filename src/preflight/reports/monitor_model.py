"""What the API says about a monitor. The client shares these."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from preflight.assessment.records import ScanResult, Summary
from preflight.reports.model import Failure
from preflight.standards.indications import Indication
from preflight.standards.rules import AssetType, Severity

Decision = Literal["fix", "replace", "archive", "remove"]
IssueState = Literal["open", "fixed", "removed"]


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    include: list[str]
    owner: str | None = None


@dataclass(slots=True)
class Standing:
    """The figures of a site, or of one section, after a run."""

    pages: int = 0
    # Seen whole in their latest look, with no failure.
    pages_without_failures: int = 0
    documents: int = 0
    documents_without_failures: int = 0
    # The pages and documents that their latest look did not see whole.
    not_seen: int = 0
    open_failures: int = 0
    by_severity: dict[str, int] = field(default_factory=dict)
    needs_review: int = 0
    # These four count the failures that the run found changed.
    new: int = 0
    returned: int = 0
    fixed: int = 0
    removed: int = 0


@dataclass(frozen=True, slots=True)
class Point:
    id: str
    at: datetime
    # None where the run could not start. The scan itself may have been pruned.
    scan_id: str | None
    # The figures of a failed run are those of the run before.
    status: Literal["completed", "failed"]
    failure: Failure | None
    standing: Standing
    sections: dict[str, Standing]


@dataclass(frozen=True, slots=True)
class MonitorRecord:
    id: str
    project_id: str
    environment: str
    name: str
    schedule: str
    timezone: str
    paused: bool
    sections: list[Section]
    target_date: date | None
    # Without its login and journeys.
    asset: dict[str, Any]
    profiles: list[str]
    has_login: bool
    next_run_at: datetime | None
    running_scan_id: str | None
    # Of the last run that was completed.
    last_scan_id: str | None
    last_run: Point | None
    created_at: datetime
    links: dict[str, str]


@dataclass(frozen=True, slots=True)
class ItemRecord:
    id: str
    url: str
    asset_type: AssetType
    # None until it has been scanned.
    result: ScanResult | None
    risk_score: int | None
    summary: Summary | None
    # Why the latest run did not scan it. The result is then an earlier one.
    failure: Failure | None
    sha256: str | None
    # How many other documents have the same bytes.
    copies: int
    linked_from: list[str]
    first_seen_at: datetime
    changed_at: datetime | None
    checked_at: datetime | None
    scan_id: str | None
    page_id: str | None
    section: str | None
    # Its own, or else that of its section.
    owner: str | None
    decision: Decision | None
    due: date | None
    note: str | None
    published: date | None
    in_use: bool | None
    legal_indications: list[Indication]


@dataclass(frozen=True, slots=True)
class IssueRecord:
    id: str
    item_id: str
    url: str
    section: str | None
    state: IssueState
    rule_id: str
    title: str
    severity: Severity
    outcome: str
    message: str
    where: str
    fingerprint: str
    suppressed: bool
    review: Literal["confirm", "dismiss"] | None
    first_seen_at: datetime
    closed_at: datetime | None
    # When it last came back, and how often it has.
    returned_at: datetime | None
    times_returned: int


@dataclass(frozen=True, slots=True)
class Progress:
    # None until a run has been completed.
    standing: Standing | None
    target_date: date | None
    # In failures closed per week: on balance over the last eight weeks, and to have none left by the target date.
    pace: float | None
    pace_needed: float | None
    # At the present pace.
    done_by: date | None
