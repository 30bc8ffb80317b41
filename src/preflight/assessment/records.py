"""What an assessment says, in the shape that the API and the reports publish."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from typing_extensions import TypedDict

from preflight.engines.contract import Box, Origin, Outcome
from preflight.standards.rules import AssetType, Automation, Repair, Severity

BaselineState = Literal["new", "recurring", "not_compared"]
ScanResult = Literal["detected_failures", "review_required", "no_detected_failures", "incomplete"]
CoverageStatus = Literal[
    "failed", "needs_review", "no_detected_failures", "manual_required", "not_applicable", "not_run"
]
# "partial": it ran on some pages or files, and not on others.
RuleStatus = Literal["ran", "inapplicable", "partial", "skipped", "disabled", "error"]

# What a stored result or baseline without `known_types` means: the kinds that release 1.0.0b1 could scan.
UNSTATED_KNOWN_TYPES: tuple[AssetType, ...] = ("pdf", "docx", "url", "html")


class Place(TypedDict, total=False):
    """A finding's location. `engines.contract.Location` explains the members."""

    selector: str
    frame: str
    snippet: str
    file: str
    line: int
    page_number: int
    structure_path: str
    bbox: Box
    part: str
    heading: str
    paragraph: int
    name: str
    excerpt: str
    slide: int
    sheet: str
    cells: str
    table: int
    row: int
    column: int
    near: str
    state: str


@dataclass(frozen=True, slots=True)
class RequirementRef:
    profile: str
    id: str


@dataclass(frozen=True, slots=True)
class AppliedSuppression:
    id: str
    reason: str
    expires_at: datetime | None


@dataclass(frozen=True, slots=True)
class PageRef:
    id: str
    url: str


@dataclass(slots=True)
class Finding:
    id: str
    rule_id: str
    fingerprint: str
    outcome: Outcome
    automation: Automation
    severity: Severity
    title: str
    message: str
    requirements: list[RequirementRef]
    references: dict[str, list[str]]
    location: Place
    repair: Repair | None
    # How many like places it stands for.
    occurrences: int
    # The same for all that one edit fixes, on whichever page. In a document, for all findings of one rule.
    component: str
    baseline_state: BaselineState = "not_compared"
    suppression: AppliedSuppression | None = None
    page: PageRef | None = None
    # By which a later scan tells it from its twins. See `assessment.likeness`.
    likeness: str | None = None
    # Its places in the baseline, where it counts as new because it has spread.
    grown_from: int | None = None
    # It would be a failure, but a style sheet that could change it was not loaded.
    lowered: bool = False
    # The same thing recurs across the pages of its site or bundle. Of one page alone: it lies in a part that pages
    # usually share, or comes from a shared style.
    in_template: bool = False
    # What the scan had to do to see it, if more than opening the page: one of `Coverage.ways`.
    way: str | None = None
    # `preflight fix` can make the change, or needs an answer to a question first.
    fixable: Literal["fix", "question"] | None = None
    # The places that it stands for besides `location`, in the same page or file.
    other_places: list[Place] = field(default_factory=list)
    # Only on a page of a connected WordPress.
    origin: Origin | None = None

    @property
    def counts_as_failure(self) -> bool:
        return self.outcome == "failed" and self.suppression is None


@dataclass(frozen=True, slots=True)
class Summary:
    """The severities count unsuppressed failed findings."""

    blocker: int = 0
    critical: int = 0
    major: int = 0
    minor: int = 0
    info: int = 0
    manual_checks_required: int = 0
    needs_review: int = 0
    suppressed: int = 0

    @property
    def failures(self) -> int:
        return self.blocker + self.critical + self.major + self.minor + self.info


# Not frozen, which would take three times as long to make: a scan has hundreds.
@dataclass(slots=True)
class CoverageItem:
    profile: str
    requirement_id: str
    title: str
    level: str | None
    automation: Automation
    status: CoverageStatus
    rule_ids: list[str]
    rules_not_run: list[str]
    finding_count: int
    suppressed_count: int
    manual_procedure: str | None


@dataclass(frozen=True, slots=True)
class CoverageSummary:
    """The statuses add up to `total`."""

    total: int = 0
    failed: int = 0
    needs_review: int = 0
    no_detected_failures: int = 0
    manual_required: int = 0
    not_applicable: int = 0
    not_run: int = 0


@dataclass(frozen=True, slots=True)
class RuleRun:
    rule_id: str
    status: RuleStatus
    # Why it did not run, or what it sampled.
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Coverage:
    summary: CoverageSummary
    items: list[CoverageItem]
    profiles: dict[str, CoverageSummary]
    rules: list[RuleRun]
    # For a bundle: each file with the rules that did not check it. A site's pages carry their own.
    unchecked_rules: dict[str, list[str]] = field(default_factory=dict)
    # The paths of the pages or files whose content was not all seen; "" stands for a single asset.
    partly_seen: list[str] = field(default_factory=list)
    # Likewise, those that were a sign-in form at an address that does not say so. 1.0.0b1 did not note them.
    sign_in_pages: list[str] | None = None
    # The kinds of asset that this release could scan.
    known_types: tuple[AssetType, ...] = UNSTATED_KNOWN_TYPES
    # What was done besides opening pages: "explore", "routes", or "journey NAME".
    ways: list[str] = field(default_factory=list)
    # The components of the faults in a template that are on several pages, or on the only one.
    template_faults: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class GateReason:
    code: str
    message: str
    count: int


@dataclass(frozen=True, slots=True)
class Gate:
    status: Literal["passed", "failed", "pending_acknowledgement"]
    reasons: list[GateReason]


@dataclass(frozen=True, slots=True)
class RepairItem:
    """One cause: all the unsuppressed findings of one rule."""

    rule_id: str
    title: str
    severity: Severity
    failed_count: int
    review_count: int
    page_count: int
    requirements: list[RequirementRef]
    repair: Repair


@dataclass(frozen=True, slots=True)
class Diff:
    new: list[str]
    recurring: list[str]
    resolved: list[str]
    not_compared: list[str]
    # Of the baseline's findings: their page or document is gone, or this scan did not look where they were.
    removed: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class BaselineChanges:
    scan_id: str
    new: int
    recurring: int
    resolved: int
    not_compared: int
    removed: int = 0
    unchecked: int = 0
    # Those of `new` that the baseline holds in fewer places.
    grown: int = 0
    # Those of `recurring` that are accepted faults of a template, on a page that the baseline lacks.
    on_new_pages: int = 0
