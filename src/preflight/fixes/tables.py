from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column

from preflight.fixes.outcome import Standing
from preflight.fixes.records import FixStatus
from preflight.platform.inputs import Environment
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table
from preflight.repair.contract import Change, FixOptions, Note, Question, TagEdit
from preflight.repair.outline import OutlinePage
from preflight.reports.model import Failure
from preflight.standards.rules import AssetType
from preflight.tenants.tables import ProjectRow


@dataclass(frozen=True, slots=True)
class Result:
    """What the last finished round came to."""

    changed: bool = False
    changes: list[Change] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    before: Standing | None = None
    after: Standing | None = None
    edits: list[TagEdit] = field(default_factory=list)


class Fix(ProjectRow):
    """Its files are uploads, and so are kept, backed up and removed as all uploads are."""

    __tablename__ = "fixes"

    id: Mapped[PrimaryId]
    organization_id: Mapped[str]
    environment: Mapped[Environment] = mapped_column(String)
    status: Mapped[FixStatus] = mapped_column(String)
    # Each answer or edit starts a new round. A job of an earlier round writes nothing.
    round: Mapped[int] = mapped_column(default=0)
    name: Mapped[str]
    asset_type: Mapped[AssetType] = mapped_column(String)
    source_sha256: Mapped[str]
    # A site's document has none until it has been fetched.
    upload_id: Mapped[str | None] = mapped_column(index=True)
    source_scan_id: Mapped[str | None] = mapped_column(index=True)
    page_id: Mapped[str | None]
    linked_from: Mapped[list[str]] = mapped_column(Record(list[str]), default=list)
    # How to sign in to the site. It is erased once the document has been fetched, or the fix has ended.
    sign_in: Mapped[bytes | None] = mapped_column(Sealed)
    profiles: Mapped[list[str]] = mapped_column(Record(list[str]))
    options: Mapped[FixOptions] = mapped_column(Record(FixOptions))
    edits: Mapped[list[TagEdit]] = mapped_column(Record(list[TagEdit]), default=list)
    # What it costs, until it has been charged.
    owed: Mapped[int | None]
    failure: Mapped[Failure | None] = mapped_column(Record(Failure))
    result: Mapped[Result] = mapped_column(Record(Result), default=Result)
    result_upload_id: Mapped[str | None]
    # The scans of its results, oldest first, and that of the present one.
    scan_ids: Mapped[list[str]] = mapped_column(Record(list[str]), default=list)
    scan_id: Mapped[str | None]
    evidence: Mapped[bytes | None] = mapped_column(deferred=True)
    created_by: Mapped[str]
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]


class FixPart(Table):
    """A row that goes when its fix does."""

    __abstract__ = True

    fix_id: Mapped[str] = mapped_column(ForeignKey("fixes.id", ondelete="CASCADE"), primary_key=True, sort_order=-1)


class QuestionRow(FixPart):
    __tablename__ = "fix_questions"
    __table_args__ = (Index(None, "id"),)

    id: Mapped[PrimaryId]
    position: Mapped[int]
    kind: Mapped[str]
    # None where another fix's answer was used, so that this one never asked, and once the source is gone.
    question: Mapped[Question | None] = mapped_column(Record(Question))
    picture: Mapped[bytes | None] = mapped_column(deferred=True)
    has_picture: Mapped[bool] = mapped_column(default=False)
    draft: Mapped[str | None]
    answer: Mapped[str | None]
    answered_by: Mapped[str | None]
    answered_at: Mapped[datetime | None]


class PageRow(FixPart):
    """One page of a PDF's tags, so that a review reads no more than it shows."""

    __tablename__ = "fix_pages"

    number: Mapped[int] = mapped_column(primary_key=True)
    doubts: Mapped[int]
    outline: Mapped[OutlinePage] = mapped_column(Record(OutlinePage))
