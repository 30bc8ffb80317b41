"""A scan as the API and the reports publish it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from typing_extensions import NotRequired, TypedDict  # noqa: UP035

from preflight.assessment.baseline import Kind
from preflight.assessment.embeds import Embedded
from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import (
    BaselineChanges,
    Coverage,
    CoverageSummary,
    Finding,
    Gate,
    RepairItem,
    ScanResult,
    Summary,
)
from preflight.engines.contract import Limitation, Outcome, PageLayout, PageView, Viewport
from preflight.platform.failures import FailureStatus
from preflight.platform.urls import path_of
from preflight.standards.kinds import KINDS
from preflight.standards.legal import LegalAssessment
from preflight.standards.rules import AssetType, Depth, Severity

SCHEMA_VERSION = "1.0"
LISTING = "listing"
DISCLAIMER = (
    "Automated checks find some accessibility failures, never all. This report certifies nothing and is not legal "
    "advice. A person must check the rest."
)

OpenStatus = Literal["created", "awaiting_upload", "queued", "fetching", "scanning", "normalizing", "reporting"]
ScanStatus = Literal[OpenStatus, "completed", FailureStatus]
Conformance = Literal["supports", "partially_supports", "does_not_support", "not_applicable", "not_evaluated"]
PageStatus = Literal["queued", "active", "completed", "failed", "skipped", "cancelled"]


@dataclass(frozen=True, slots=True)
class Failure:
    code: str
    message: str
    phase: str


REMOVED = Failure("removed", "The file is gone since the baseline.", LISTING)


@dataclass(frozen=True, slots=True)
class Transition:
    status: ScanStatus
    at: datetime
    reason_code: str | None = None
    reason: str | None = None


class AssetSummary(TypedDict):
    type: AssetType
    sha256: str
    url: NotRequired[str]
    final_url: NotRequired[str]
    viewport: NotRequired[Viewport]
    upload_id: NotRequired[str]
    file_name: NotRequired[str]
    page_count: NotRequired[int]
    # The suffix of an old format, such as "doc". `type` is then that of its modern copy.
    converted_from: NotRequired[str]
    # The files of a bundle that were asked for, if not all.
    pages: NotRequired[list[str]]


@dataclass(frozen=True, slots=True)
class Options:
    include_repair_plan: bool = True
    include_screenshots: bool = False
    include_excerpts: bool = True
    compare_to_baseline: str | None = None
    depth: Depth = "full"
    explore: bool = False
    explore_fetches: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class RulePackPin:
    id: str
    version: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Acknowledgement:
    by: str
    at: datetime
    note: str | None


@dataclass(slots=True)
class Counters:
    """The six after `discovered` add up to it."""

    discovered: int = 0
    queued: int = 0
    active: int = 0
    completed: int = 0
    failed: int = 0
    skipped: int = 0
    cancelled: int = 0
    # Those among the completed whose earlier examination was reused.
    unchanged: int = 0


@dataclass(frozen=True, slots=True)
class SiteProgress:
    discovery_method: str | None
    warnings: list[str]
    deadline: datetime
    truncated: bool
    counters: Counters
    risk_method: str
    # The paths that the scan was told to keep to, and to leave out.
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class ScanRecord:
    """A local scan has no project, environment or links."""

    id: str
    kind: Literal["single", "site"] = "single"
    project_id: str | None = None
    sequence_number: int = 1
    name: str = "Scan 1"
    environment: str | None = None
    status: ScanStatus
    result: ScanResult | None = None
    risk_score: int | None = None
    quality_gate: Gate | None = None
    gate_policy: GatePolicy | None = None
    asset: AssetSummary | None
    asset_id: str | None = None
    asset_key: str
    summary: Summary | None = None
    coverage: CoverageSummary | None = None
    resolved_profiles: list[str]
    rule_pack: RulePackPin | None = None
    options: Options
    metadata: dict[str, str] = field(default_factory=dict)
    engine_versions: dict[str, str] = field(default_factory=dict)
    baseline: BaselineChanges | None = None
    # When it was examined, if it has not changed since an earlier scan.
    reused_from: datetime | None = None
    acknowledgement: Acknowledgement | None = None
    site: SiteProgress | None = None
    failure: Failure | None = None
    state_transitions: list[Transition]
    created_at: datetime
    updated_at: datetime
    completed_at: datetime | None = None
    links: dict[str, str] = field(default_factory=dict)

    @property
    def asset_type(self) -> AssetType:
        """Only a local file that intake refused has none."""
        if self.asset is None:
            raise LookupError("This target was refused before its type was known.")
        return self.asset["type"]

    @property
    def passed_over(self) -> bool:
        """It is a file of a folder that is listed, and counts neither for nor against the run."""
        return self.failure is not None and self.failure.phase == LISTING

    @property
    def removed(self) -> bool:
        """It stands for a file of the baseline that is gone."""
        return self.failure == REMOVED

    def comparison_kind(self) -> Kind:
        viewport = self.asset.get("viewport", "desktop") if self.asset else None
        # What a URL gives is not known when its baseline is chosen.
        asset_type = "url" if "url" in (self.asset or {}) else self.asset_type
        return Kind.of(self.kind == "site", asset_type, viewport, self.resolved_profiles)


@dataclass(slots=True)
class PageRecord:
    """A page of a site, or a document that it links."""

    id: str
    url: str
    asset_type: AssetType
    status: PageStatus
    attempts: int = 0
    result: ScanResult | None = None
    risk_score: int | None = None
    summary: Summary | None = None
    failure: Failure | None = None
    linked_from: list[str] = field(default_factory=list)
    final_url: str | None = None
    # Of the document as fetched.
    sha256: str | None = None
    # The rules that broke or were passed over here, besides those that the scan's depth leaves out everywhere.
    unchecked_rules: list[str] = field(default_factory=list)
    # A document on another origin.
    external: bool = False
    # Why its result is incomplete.
    gaps: list[str] = field(default_factory=list)
    # When it was examined, if it has not changed since an earlier scan.
    reused_from: datetime | None = None

    @property
    def address(self) -> str:
        """By which fingerprints and suppressions know it. A document may be served from anywhere."""
        return (
            self.final_url if self.status == "completed" and self.final_url and self.asset_type == "url" else self.url
        )

    @property
    def scope(self) -> str:
        return scope_of(self.address, external=self.external)


def scope_of(normal_url: str, *, external: bool = False) -> str:
    """What names a page in fingerprints and comparisons. It is the same on whichever host the site is served."""
    return normal_url if external else path_of(normal_url)


@dataclass(slots=True)
class IssueGroup:
    """What one edit fixes on a site's pages, or one rule in one document. Suppressed findings are in no group."""

    id: str
    rule_id: str
    title: str
    outcome: Outcome
    severity: Severity
    component: str
    finding_count: int
    page_count: int
    examples: list[Finding]
    # It is in a part or a style that several pages share.
    in_template: bool = False


def is_about_pages(rule_id: str) -> bool:
    return rule_id.startswith(f"{KINDS['url'].engine}.")


@dataclass(frozen=True, slots=True)
class RequirementVerdict:
    profile: str
    requirement_id: str
    verdict: Conformance
    note: str | None = None


@dataclass(frozen=True, slots=True)
class FindingDecision:
    finding_id: str
    fingerprint: str
    decision: Literal["confirm", "dismiss"]
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Decided:
    finding: Finding
    decision: FindingDecision

    @property
    def confirmed(self) -> bool:
        return self.decision.decision == "confirm"


@dataclass(frozen=True, slots=True)
class Review:
    """What a person decided. Where reviews differ, the later one stands."""

    id: str
    scan_id: str
    # The key or user that recorded it, and the name of the person as they gave it.
    created_by: str
    reviewer: str | None
    created_at: datetime
    requirements: list[RequirementVerdict]
    findings: list[FindingDecision]
    # The earlier scan, of the same content, on which it was given.
    carried_from: str | None = None
    # The ids of the findings whose decision it takes back.
    reopened: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Report:
    """All that a renderer gets. Each iterable can be read more than once; a site's may be too large to hold.

    Findings come worst first; in a site, page by page. Issue groups come by the benefit of their repair.
    A local target that was refused has a report too, with `scan.failure` and no coverage.
    """

    scan: ScanRecord
    findings: Iterable[Finding] = ()
    coverage: Coverage | None = None
    repair_plan: list[RepairItem] | None = None
    legal: list[LegalAssessment] = field(default_factory=list)
    limitations: list[Limitation] = field(default_factory=list)
    layouts: list[PageLayout] = field(default_factory=list)
    views: list[PageView] = field(default_factory=list)
    embeds: list[Embedded] = field(default_factory=list)
    pages: Iterable[PageRecord] = ()
    issue_groups: Iterable[IssueGroup] = ()
    # As it was typed on the command line.
    target: str | None = None
    # Oldest first. Only the reviewed copies of the ACR have any; sealed reports never do.
    reviews: list[Review] = field(default_factory=list)
    # Once the figures follow those reviews: the findings that they decide.
    decided: list[Decided] = field(default_factory=list)
