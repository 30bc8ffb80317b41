from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from preflight.assessment.embeds import Embedded
from preflight.assessment.extent import Extent
from preflight.assessment.plan import Plan
from preflight.assessment.records import Coverage, Finding, RepairItem
from preflight.engines.contract import Limitation, PageLayout, PageView, Viewport
from preflight.engines.web.journeys import App, Script
from preflight.engines.web.options import Wait
from preflight.platform.inputs import Environment
from preflight.platform.progress import PageProgress
from preflight.platform.storage import Blob
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table
from preflight.reports.model import Review, ScanRecord, ScanStatus
from preflight.standards.legal import LegalAssessment
from preflight.tenants.tables import ProjectRow


@dataclass(frozen=True, slots=True)
class Target:
    """How to reach a URL or site."""

    url: str
    viewport: Viewport = "desktop"
    wait: Wait | None = None
    max_pages: int = 1
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    include_documents: bool = False
    follow_links: bool = False
    # It was given a login or journeys, which are erased when it ends.
    had_login: bool = False
    has_journeys: bool = False
    document_origins: list[str] = field(default_factory=list)
    # Of the monitor whose run this is.
    monitor_id: str | None = None
    # A sample of each template's pages is checked at full depth. See `sites.sampling`.
    samples_templates: bool = False
    # Its monitor's connection lists further files. With a folder, that may be all that is read.
    connection_id: str | None = None
    crawls: bool = True


@dataclass(frozen=True, slots=True)
class PrivateInput:
    """Sealed while the scan is open, and erased when it ends."""

    html: str | None = field(default=None, repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    script: Script | None = field(default=None, repr=False)
    app: App | None = None


class Asset(ProjectRow):
    __tablename__ = "assets"
    __table_args__ = (UniqueConstraint("project_id", "key_sha256"),)

    id: Mapped[PrimaryId]
    key: Mapped[str]
    # A key may be longer than PostgreSQL can index.
    key_sha256: Mapped[str]
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]


class Scan(ProjectRow):
    __tablename__ = "scans"
    __table_args__ = (
        Index(None, "project_id", "id"),
        Index(None, "asset_id", "id"),
        Index(None, "ended_at", "organization_id"),
    )

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    environment: Mapped[Environment] = mapped_column(String)
    asset_id: Mapped[str] = mapped_column(ForeignKey("assets.id", ondelete="CASCADE"))
    upload_id: Mapped[str | None] = mapped_column(index=True)
    # Of the fix whose result it is. Such a scan says nothing of its asset, and no list has it.
    fix_id: Mapped[str | None] = mapped_column(index=True)
    # These three repeat the record, for queries. `publish` keeps them in step.
    status: Mapped[ScanStatus] = mapped_column(String)
    risk_score: Mapped[int | None]
    ended_at: Mapped[datetime | None]
    created_at: Mapped[CreatedAt]
    # A site that was cancelled stays open until its partial report is made.
    stopping: Mapped[bool] = mapped_column(default=False)
    progress: Mapped[PageProgress | None] = mapped_column(Record(PageProgress))
    stop_reason: Mapped[str | None]
    deleting: Mapped[bool] = mapped_column(default=False)
    record: Mapped[ScanRecord] = mapped_column(Record(ScanRecord))
    plan: Mapped[Plan] = mapped_column(Record(Plan))
    target: Mapped[Target | None] = mapped_column(Record(Target))
    legal: Mapped[list[LegalAssessment]] = mapped_column(Record(list[LegalAssessment]))
    private_input: Mapped[bytes | None] = mapped_column(Sealed, deferred=True)

    @property
    def folder(self) -> str:
        return f"{self.project_id}/{self.id}"

    @property
    def viewport(self) -> Viewport:
        return self.record.asset.get("viewport", "desktop") if self.record.asset else "desktop"

    @property
    def monitor_id(self) -> str | None:
        return self.target.monitor_id if self.target else None

    def publish(self, record: ScanRecord) -> None:
        self.record = record
        self.status, self.risk_score, self.ended_at = record.status, record.risk_score, record.completed_at


class ScanPart(Table):
    """A row that goes when its scan does."""

    __abstract__ = True

    scan_id: Mapped[str] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"), primary_key=True, sort_order=-1)


class ScanDetail(ScanPart):
    """What a scan with a result found out, besides its findings."""

    __tablename__ = "scan_outcomes"

    coverage: Mapped[Coverage] = mapped_column(Record(Coverage))
    repair_plan: Mapped[list[RepairItem] | None] = mapped_column(Record(list[RepairItem]))
    limitations: Mapped[list[Limitation]] = mapped_column(Record(list[Limitation]))
    layouts: Mapped[list[PageLayout]] = mapped_column(Record(list[PageLayout]))
    extent: Mapped[Extent] = mapped_column(Record(Extent), deferred=True)
    # A digest of each page or file as it was seen, by its scope. 1.0.0b1 kept none.
    contents: Mapped[dict[str, str] | None] = mapped_column(Record(dict[str, str]), deferred=True)
    # Releases before 1.2 kept none.
    embeds: Mapped[list[Embedded] | None] = mapped_column(Record(list[Embedded]), deferred=True)


class ViewRow(ScanPart):
    __tablename__ = "page_views"

    number: Mapped[int] = mapped_column(primary_key=True)
    page: Mapped[str]
    view: Mapped[PageView] = mapped_column(Record(PageView))


class PictureReading(Table):
    __tablename__ = "picture_readings"

    # A digest of the scan's id and the picture.
    id: Mapped[PrimaryId]
    scan_id: Mapped[str] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"), index=True)
    # None while it is being read.
    reading: Mapped[bytes | None] = mapped_column(Sealed)


class FindingRow(ScanPart):
    __tablename__ = "findings"

    position: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(index=True)
    fingerprint: Mapped[str]
    rule_id: Mapped[str]
    scope: Mapped[str]
    severity: Mapped[str]
    outcome: Mapped[str]
    automation: Mapped[str]
    baseline_state: Mapped[str]
    finding: Mapped[Finding] = mapped_column(Record(Finding))


class Artifact(ScanPart):
    """A report, the evidence, a page's report or the screenshot."""

    __tablename__ = "artifacts"

    name: Mapped[PrimaryId]
    blob: Mapped[Blob] = mapped_column(Record(Blob))
    expires_at: Mapped[datetime | None] = mapped_column(index=True)


class ReviewRow(ScanPart):
    __tablename__ = "reviews"

    id: Mapped[PrimaryId]
    review: Mapped[Review] = mapped_column(Record(Review))
    addendum: Mapped[bytes]


class StandingReview(Table):
    """The latest that a person has said of one finding or requirement, for one content. It outlives its scan."""

    __tablename__ = "standing_reviews"

    asset_id: Mapped[str] = mapped_column(ForeignKey("assets.id", ondelete="CASCADE"), primary_key=True)
    # The environment and the viewport.
    setting: Mapped[PrimaryId]
    # A fingerprint, or a profile's name and a requirement with a space between them.
    subject: Mapped[PrimaryId]
    content: Mapped[PrimaryId]
    # With the digest of its styles, if it has any. See `assessment.changes`.
    digest: Mapped[str]
    # The finding's occurrences, or the requirement's findings.
    places: Mapped[int]
    # With this one entry.
    review: Mapped[Review] = mapped_column(Record(Review))


class KeptExamination(Table):
    """See `pipeline.reuse`. It goes when the asset that it was made for does."""

    __tablename__ = "kept_examinations"

    project_id: Mapped[PrimaryId]
    key: Mapped[PrimaryId]
    asset_id: Mapped[str] = mapped_column(ForeignKey("assets.id", ondelete="CASCADE"), index=True)
    data: Mapped[bytes]
    created_at: Mapped[CreatedAt] = mapped_column(index=True)


class SigningKey(Table):
    __tablename__ = "signing_keys"

    kid: Mapped[PrimaryId]
    # Unique, so that processes which start together agree on one key.
    generation: Mapped[int] = mapped_column(unique=True)
    public_jwk: Mapped[dict[str, str]] = mapped_column(Record(dict[str, str]))
    # Erased when the key is retired.
    private_key: Mapped[bytes | None] = mapped_column(Sealed)
    created_at: Mapped[CreatedAt]
    retired_at: Mapped[datetime | None]
