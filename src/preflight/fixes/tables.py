from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, String, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from preflight.engines.pdf.semantic.model import Model
from preflight.fixes.records import FixStatus, Sample
from preflight.fixes.report import ScanFigures
from preflight.inventory.tables import Item
from preflight.platform.inputs import Environment
from preflight.platform.progress import PageProgress
from preflight.platform.tables import CreatedAt, PrimaryId, Record, Sealed, Table
from preflight.repair.contract import Change, FixOptions, Note, Question, QuestionKind, TagEdit
from preflight.repair.series.patterns import Pattern
from preflight.reports.model import Failure
from preflight.scans.tables import Target
from preflight.standards.rules import AssetType
from preflight.tenants.tables import ProjectRow


@dataclass(frozen=True, slots=True)
class Result:
    """What the last finished round came to."""

    changed: bool = False
    changes: list[Change] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    before: ScanFigures | None = None
    after: ScanFigures | None = None
    edits: list[TagEdit] = field(default_factory=list)


class Fix(ProjectRow):
    """A job from one version of an item to another. It stays until it is deleted."""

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
    item_id: Mapped[str] = mapped_column(index=True, server_default="")
    version_id: Mapped[str] = mapped_column(index=True, server_default="")
    # What it was asked for on: an upload, or a page of a site's scan. Either may be gone.
    upload_id: Mapped[str | None] = mapped_column(index=True)
    source_scan_id: Mapped[str | None] = mapped_column(index=True)
    page_id: Mapped[str | None]
    # How to reach the site from which its source is fetched.
    site: Mapped[Target | None] = mapped_column(Record(Target))
    # How to sign in to the site. It is erased once the document has been fetched, or the fix has ended.
    sign_in: Mapped[bytes | None] = mapped_column(Sealed)
    profiles: Mapped[list[str]] = mapped_column(Record(list[str]))
    options: Mapped[FixOptions] = mapped_column(Record(FixOptions))
    edits: Mapped[list[TagEdit]] = mapped_column(Record(list[TagEdit]), default=list)
    # Those that people have undone and can redo.
    undone: Mapped[list[TagEdit] | None] = mapped_column(Record(list[TagEdit]), deferred=True)
    # Of a PDF: what its first pages look like, and the documents that look so too.
    design: Mapped[list[int] | None] = mapped_column(Record(list[int]), deferred=True)
    series_id: Mapped[str | None] = mapped_column(index=True)
    # What it costs, until it has been charged.
    owed: Mapped[int | None]
    failure: Mapped[Failure | None] = mapped_column(Record(Failure))
    result: Mapped[Result] = mapped_column(Record(Result), default=Result)
    progress: Mapped[PageProgress | None] = mapped_column(Record(PageProgress))
    # The version that it came to, which is its source where nothing changed, and the scan of that.
    copy_id: Mapped[str | None]
    scan_id: Mapped[str | None]
    evidence: Mapped[bytes | None] = mapped_column(deferred=True)
    created_by: Mapped[str]
    deleting: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]

    @property
    def is_of_page(self) -> bool:
        return self.asset_type == "url"

    def is_within(self, session: Session, sections: Collection[str], actor_id: str) -> bool:
        return session.scalar(select(Item.section).where(Item.id == self.item_id)) in sections


class FixPart(Table):
    """A row that goes when its fix does."""

    __abstract__ = True

    fix_id: Mapped[str] = mapped_column(ForeignKey("fixes.id", ondelete="CASCADE"), primary_key=True, sort_order=-1)


@dataclass(frozen=True, slots=True)
class Given:
    text: str
    by: str
    at: datetime
    batch_id: str | None = None


class AnswerRow(ProjectRow):
    """About a picture, wherever it is, or about one version. No round changes it, and it goes with its last fix."""

    __tablename__ = "answers"
    __table_args__ = (Index(None, "project_id", "id"), Index(None, "answered_by", "project_id", "answered_at"))

    id: Mapped[PrimaryId]
    environment: Mapped[Environment] = mapped_column(String)
    question_id: Mapped[str] = mapped_column(index=True)
    kind: Mapped[QuestionKind] = mapped_column(String)
    version_id: Mapped[str | None]
    text: Mapped[str]
    answered_by: Mapped[str]
    answered_at: Mapped[datetime]
    # The last that went into a file. It comes back if only the file can tell that a later one will not do.
    last_used: Mapped[Given | None] = mapped_column(Record(Given))
    # Of a confirmation that rests on a sample. Nobody has looked at its own document.
    batch_id: Mapped[str | None] = mapped_column(index=True)
    # Oldest first. The last comes back if this one is taken back.
    replaced: Mapped[list[Given]] = mapped_column(Record(list[Given]), default=list, server_default="[]")
    # Of a picture's answer from a member of only some sections: the one section that it holds for.
    section: Mapped[str | None]

    def is_within(self, session: Session, sections: Collection[str], actor_id: str) -> bool:
        using = select(Item.id).join(Fix, Fix.item_id == Item.id).join(QuestionRow).filter_by(answer_id=self.id)
        return session.scalar(using.where(Item.section.in_(sections)).limit(1)) is not None

    @property
    def given(self) -> Given:
        return Given(self.text, self.answered_by, self.answered_at, self.batch_id)

    def restore(self, earlier: Given) -> None:
        self.text, self.answered_by, self.answered_at = earlier.text, earlier.by, earlier.at
        self.batch_id, self.replaced = earlier.batch_id, [each for each in self.replaced if each.at < earlier.at]


class QuestionRow(FixPart):
    __tablename__ = "fix_questions"
    __table_args__ = (Index(None, "id"), Index(None, "state", "fix_id", "position"))

    id: Mapped[PrimaryId]
    position: Mapped[int]
    kind: Mapped[QuestionKind] = mapped_column(String)
    # "dormant": another answer or a correction has made it moot. Its own answer holds again if that is taken back.
    state: Mapped[Literal["open", "answered", "dormant"]] = mapped_column(String, server_default="open")
    # None once the source is gone, since it quotes it.
    question: Mapped[Question | None] = mapped_column(Record(Question))
    picture: Mapped[bytes | None] = mapped_column(deferred=True)
    has_picture: Mapped[bool] = mapped_column(default=False)
    draft: Mapped[str | None]
    answer_id: Mapped[str | None] = mapped_column(index=True)
    # Why the last answer could not be used.
    problem: Mapped[str | None]


class Skip(FixPart):
    """A question that one person has put off, in every document that has it."""

    __tablename__ = "fix_skips"

    question_id: Mapped[PrimaryId]
    by: Mapped[str] = mapped_column("skipped_by", primary_key=True, index=True)


class PageRow(FixPart):
    """One page of a PDF's tags, so that a review reads no more than it shows."""

    __tablename__ = "fix_pages"

    number: Mapped[int] = mapped_column(primary_key=True)
    doubts: Mapped[int]
    model: Mapped[Model] = mapped_column(Record(Model))
    # Where it or a page beside it has corrections.
    uncorrected: Mapped[Model | None] = mapped_column(Record(Model), deferred=True)


class PatternRow(FixPart):
    """A correction of this fix, in the form in which like places can follow it."""

    __tablename__ = "fix_patterns"

    id: Mapped[PrimaryId]
    step: Mapped[str]
    pattern: Mapped[Pattern] = mapped_column(Record(Pattern))
    # Once it is accepted, later documents of the series get it as a guess.
    acceptance_id: Mapped[str | None] = mapped_column(index=True)
    accepted_by: Mapped[str | None]
    accepted_at: Mapped[datetime | None]
    # Those of the member who accepted it, beyond which it makes no guess.
    sections: Mapped[list[str] | None] = mapped_column(Record(list[str]))


class EmblemRow(FixPart):
    """A seal or a letterhead that this fix was the first to find in a scan."""

    __tablename__ = "fix_emblems"

    id: Mapped[PrimaryId]  # of its question
    look: Mapped[bytes]


class Batch(ProjectRow):
    """Documents with no doubt, of which a sample was drawn. It outlasts them, so that none is drawn a second time."""

    __tablename__ = "batches"

    id: Mapped[PrimaryId]
    drawn_by: Mapped[str]
    drawn_at: Mapped[CreatedAt]
    confirmed_by: Mapped[str | None]
    confirmed_at: Mapped[datetime | None]
    # As it stood when the batch was confirmed.
    sample: Mapped[Sample | None] = mapped_column(Record(Sample))

    def is_within(self, session: Session, sections: Collection[str], actor_id: str) -> bool:
        """Another's may hold documents of any section."""
        return self.drawn_by == actor_id


class BatchMember(Table):
    __tablename__ = "batch_members"

    batch_id: Mapped[str] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), primary_key=True)
    fix_id: Mapped[str] = mapped_column(primary_key=True, index=True)
    question_id: Mapped[str]  # of its confirmation
    # When the sample was drawn: of its guesses and corrections, and of those with its options and answers.
    digest: Mapped[str]
    whole_digest: Mapped[str]
    is_sampled: Mapped[bool]
    # That it is right is said by the answer to its confirmation.
    found_wrong_by: Mapped[str | None]
    found_wrong_at: Mapped[datetime | None]
