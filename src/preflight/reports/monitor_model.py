"""What the API says about a monitor. The client shares these."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from preflight.reports.item_model import IssueRecord, ItemRecord
from preflight.reports.model import Failure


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
    # The failures since the point before. With the first three added to its `open_failures`, and the last three
    # taken away, that is this one's.
    new: int = 0
    returned: int = 0
    # By a person, by a later scan, or as a suppression ended.
    confirmed: int = 0
    fixed: int = 0
    removed: int = 0
    # Suppressed, or no longer certain.
    set_aside: int = 0
    # Those among the ones without failures that have findings for a person to decide.
    pages_in_review: int = 0
    documents_in_review: int = 0
    # Those among `not_seen` that the run tried and could not get.
    unreached: int = 0
    # The requirements with a rule that was run on no page, and those with one that was run on some only.
    criteria_not_run: int = 0
    criteria_sampled: int = 0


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
    # Why the figures of a completed run are lower than the site may be.
    warning: str | None = None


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
    rule_pack_id: str | None
    options: dict[str, Any]
    has_login: bool
    next_run_at: datetime | None
    running_scan_id: str | None
    # Of the last run that was completed.
    last_scan_id: str | None
    last_run: Point | None
    created_at: datetime
    links: dict[str, str]
    connection_id: str | None = None
    # False where it reads a folder alone.
    crawls: bool = True


@dataclass(frozen=True, slots=True)
class MonitorItem(ItemRecord):
    url: str


@dataclass(frozen=True, slots=True)
class MonitorIssue(IssueRecord):
    url: str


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
