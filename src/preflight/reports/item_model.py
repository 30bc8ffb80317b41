"""What the API says about a page or document. The client shares these."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from preflight.assessment.records import ScanResult, Summary
from preflight.engines.contract import Origin
from preflight.reports.model import Failure
from preflight.standards.indications import Indication
from preflight.standards.rules import AssetType, Severity

Decision = Literal["fix", "replace", "archive", "remove"]
IssueState = Literal["open", "fixed", "removed"]
Stage = Literal["not_scanned", "failing", "needs_person", "ready", "passing", "gone"]
Judgment = Literal["confirm", "dismiss"]


@dataclass(frozen=True, slots=True)
class FixState:
    """How the latest fix of a version stands."""

    id: str
    status: str
    open_questions: int
    # It waits for an answer or a correction, or is writing the last one in.
    needs_person: bool
    # The fixed copy, while it is kept, and the failures that it still has.
    copy_id: str | None = None
    failures_left: int | None = None


@dataclass(frozen=True, slots=True)
class ItemRecord:
    id: str
    project_id: str
    environment: str
    # Its address, or the name that it was uploaded under.
    name: str
    url: str | None
    asset_type: AssetType
    is_document: bool
    stage: Stage
    # These are of the present version, never of a fixed copy that has not taken its place. None until it is scanned.
    result: ScanResult | None
    risk_score: int | None
    summary: Summary | None
    # The requirements with a rule that its latest scan did not run.
    criteria_not_run: int
    # Why the latest look did not see it. The result is then an earlier one.
    failure: Failure | None
    version_id: str | None
    sha256: str | None
    # How many other documents of its monitor, or of none, have the same bytes.
    copies: int
    linked_from: list[str]
    first_seen_at: datetime
    changed_at: datetime | None
    checked_at: datetime | None
    # None once that scan has been deleted.
    scan_id: str | None
    page_id: str | None
    fix_id: str | None
    fix: FixState | None
    monitor_id: str | None
    section: str | None
    # Its own, or else that of its section.
    owner: str | None
    decision: Decision | None
    due: date | None
    note: str | None
    published: date | None
    in_use: bool | None
    # It has fields to fill in.
    is_form: bool
    legal_indications: list[Indication]
    # Of a page that came by a connection, where its authors edit it.
    editor_url: str | None = field(default=None, kw_only=True)
    # A check of this page alone is under way.
    checking: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class VersionRecord:
    id: str
    item_id: str
    kind: Literal["original", "fixed"]
    # Of a web page, the digest of what it showed.
    sha256: str
    size_bytes: int | None
    made_from: str | None
    # The fix that made it, or its own latest.
    fix_id: str | None
    # It is what the item's address or latest upload holds.
    is_present: bool
    has_file: bool
    # None where the file is kept until it is deleted.
    retained_until: datetime | None
    created_at: datetime
    # When Preflight published it, unless that was undone.
    published_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class IssueRecord:
    id: str
    item_id: str
    name: str
    url: str | None
    section: str | None
    state: IssueState
    rule_id: str
    title: str
    severity: Severity
    outcome: str
    message: str
    where: str
    fingerprint: str
    # The same for like findings, which one edit mends or one decision settles.
    component: str
    suppressed: bool
    review: Judgment | None
    first_seen_at: datetime
    closed_at: datetime | None
    # When it last came back, and how often it has.
    returned_at: datetime | None
    times_returned: int
    # On a page of a connected WordPress, where its element was written.
    origin: Origin | None = None


@dataclass(frozen=True, slots=True)
class IssueGroupRecord:
    """Like findings that wait for one decision."""

    rule_id: str
    # None where the group is all of the rule's.
    component: str | None
    count: int
    # It has more than `count`.
    has_more: bool
    example: IssueRecord


@dataclass(frozen=True, slots=True)
class ChangeRecord:
    """One change to plans or to decisions, as far as it touched one item."""

    id: str
    item_id: str
    kind: Literal["plan", "review"]
    by: str
    at: datetime
    # By member of the plan, or by the id of the issue.
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Changed:
    # `POST /v1/changes/{id}/undo` takes it. None where nothing had to change.
    change_id: str | None
    count: int
    # An undo leaves alone what has been changed again since.
    left_alone: int = 0


@dataclass(frozen=True, slots=True)
class StageCount:
    stage: Stage
    is_document: bool
    items: int
    failures: int
    needs_review: int
    # Those among the items with a requirement that was not run.
    partly_checked: int
