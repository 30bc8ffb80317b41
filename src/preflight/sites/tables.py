from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ForeignKey, Index, String, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from preflight.assessment.checked import Checked
from preflight.assessment.records import ScanResult, Summary
from preflight.assessment.suppressions import Suppression
from preflight.engines.contract import PageLayout
from preflight.platform.tables import PrimaryId, Record, Table
from preflight.reports.model import Failure, IssueGroup, PageRecord, PageStatus
from preflight.scans.tables import ScanPart
from preflight.standards.rules import AssetType

# A page's findings stand at `number` times this, and onward.
POSITIONS_PER_PAGE = 1 << 32


@dataclass(frozen=True, slots=True)
class Sampled:
    """A page that is checked at full depth."""

    # Empty until it has been seen.
    template: str = ""
    # The runs in a row that have not found it.
    missed: int = 0


class Site(ScanPart):
    """The state of one crawl. The scan's row is its lock."""

    __tablename__ = "sites"

    origin: Mapped[str]
    robots: Mapped[str] = mapped_column(deferred=True)
    # None where 1.0.0b1 read it, which it did as the scan began.
    robots_read_at: Mapped[datetime | None]
    crawl_delay_ms: Mapped[int]
    follows_links: Mapped[bool]
    # A lane is one job that works through pages. Each has a token, and only those listed here may go on.
    lanes: Mapped[list[str]] = mapped_column(Record(list[str]), default=list)
    # No page is fetched before this: the crawl delay, or a pause that the server asked for.
    not_before: Mapped[datetime | None]
    page_count: Mapped[int] = mapped_column(default=0)
    document_count: Mapped[int] = mapped_column(default=0)
    # The documents that this scan could never check, and so only lists. They are not in `document_count`.
    listed_count: Mapped[int] = mapped_column(default=0, server_default="0")
    credits: Mapped[int] = mapped_column(default=0)
    # By the pages' `url_key`. None until the first page is taken, and in a scan that does not sample.
    sample: Mapped[dict[str, Sampled] | None] = mapped_column(Record(dict[str, Sampled]))
    # Set when page work ends for good: the suppressions that are active at that moment.
    closed_with: Mapped[list[Suppression] | None] = mapped_column(Record(list[Suppression]))


class SitePage(Table):
    __tablename__ = "site_pages"
    __table_args__ = (
        UniqueConstraint("scan_id", "number"),
        UniqueConstraint("scan_id", "url_key"),
        UniqueConstraint("scan_id", "scope_key"),
        Index(None, "scan_id", "status", "number"),
        Index(None, "scan_id", "sha256"),
    )

    id: Mapped[PrimaryId]
    scan_id: Mapped[str] = mapped_column(ForeignKey("scans.id", ondelete="CASCADE"))
    number: Mapped[int]
    url: Mapped[str]
    url_key: Mapped[str]
    # The key of the URL at which it was scanned, after redirects.
    scope_key: Mapped[str | None]
    asset_type: Mapped[AssetType] = mapped_column(String)
    status: Mapped[PageStatus] = mapped_column(String)
    external: Mapped[bool] = mapped_column(default=False, server_default=false())
    # What its path has before the date in which it ends.
    calendar: Mapped[str | None]
    content_digest: Mapped[str | None]
    # Links followed from a page that discovery gave.
    depth: Mapped[int]
    # While it is active: the lane's token, then that of this run of the lane.
    claim: Mapped[str | None]
    not_before: Mapped[datetime | None]
    attempts: Mapped[int] = mapped_column(default=0)
    credits: Mapped[int]
    linked_from: Mapped[list[str]] = mapped_column(Record(list[str]))
    editor_url: Mapped[str | None]
    # Of what WordPress has stored for it.
    post_sha256: Mapped[str | None]
    final_url: Mapped[str | None]
    sha256: Mapped[str | None]
    failure: Mapped[Failure | None] = mapped_column(Record(Failure))
    result: Mapped[ScanResult | None] = mapped_column(String)
    risk_score: Mapped[int | None]
    summary: Mapped[Summary | None] = mapped_column(Record(Summary))
    unchecked_rules: Mapped[list[str]] = mapped_column(Record(list[str]), default=list)
    gaps: Mapped[list[str]] = mapped_column(Record(list[str]), default=list, server_default="[]")
    reused_from: Mapped[datetime | None]
    # These two are as in `renames.Past`.
    renamed_from: Mapped[str | None]
    known_as: Mapped[str | None]
    # The baseline's findings on this page that are gone.
    resolved: Mapped[int] = mapped_column(default=0)
    checked: Mapped[Checked | None] = mapped_column(Record(Checked), deferred=True)
    layouts: Mapped[list[PageLayout] | None] = mapped_column(Record(list[PageLayout]), deferred=True)

    @property
    def positions(self) -> range:
        return range(self.number * POSITIONS_PER_PAGE, (self.number + 1) * POSITIONS_PER_PAGE)

    def present(self) -> PageRecord:
        return PageRecord(**{name: getattr(self, name) for name in PageRecord.__dataclass_fields__})


class GroupRow(ScanPart):
    __tablename__ = "issue_groups"

    rank: Mapped[int] = mapped_column(primary_key=True)
    # Without its examples, which stand among the findings at these positions.
    issue: Mapped[IssueGroup] = mapped_column(Record(IssueGroup))
    examples: Mapped[list[int]] = mapped_column(Record(list[int]))
