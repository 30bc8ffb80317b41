"""A service's fixes, as the API gives them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from preflight.engines.contract import Location
from preflight.fixes.report import ScanFigures
from preflight.platform.progress import PageProgress
from preflight.repair.contract import Change, Choice, FixOptions, Guess, Note, QuestionKind
from preflight.reports.model import Failure

FixStatus = Literal["queued", "running", "fixed", "unchanged", "refused"]
OPEN: tuple[FixStatus, ...] = ("queued", "running")


@dataclass(frozen=True, slots=True)
class Look:
    """A person found a document of a sample right."""

    fix_id: str
    by: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Sample:
    batch_id: str
    # How many documents it was drawn from.
    documents: int
    drawn_by: str
    drawn_at: datetime
    looked_at: list[Look]
    # The ids of the fixes that nobody looked at.
    confirmed_by_sample: list[str]


@dataclass(frozen=True, slots=True)
class FixRecord:
    id: str
    project_id: str
    environment: str
    status: FixStatus
    name: str  # the file's, or its address on the site
    asset_type: str
    item_id: str
    version_id: str
    source_sha256: str
    source_scan_id: str | None
    page_id: str | None
    profiles: list[str]
    options: FixOptions
    failure: Failure | None
    changes: list[Change]
    notes: list[Note]
    before: ScanFigures | None
    after: ScanFigures | None
    open_questions: int
    answered: list[str]
    scan_id: str | None  # of the result
    # Whether its source and its result are there, and until when. None is then until they are deleted.
    has_files: bool
    files_retained_until: datetime | None
    created_at: datetime
    links: dict[str, str]
    # Where a rule fails more often after the fix than before it.
    why_more_failures: str | None = None
    progress: PageProgress | None = None  # while a long PDF is being fixed


@dataclass(frozen=True, slots=True)
class QuestionRecord:
    id: str
    fix_id: str
    kind: QuestionKind
    prompt: str
    location: Location
    suggestion: str | None
    rule_id: str | None
    nearby_text: str | None
    draft: str | None  # by a vision model, and never applied by itself
    picture_url: str | None
    answer: str | None
    # Of a doubt, as in `Question`.
    reason: str | None = None
    reading: str | None = None
    takes_text: bool = False
    other_places: list[Location] = field(default_factory=list)
    answer_id: str | None = None
    answered_by: str | None = None
    answered_at: datetime | None = None
    # Why the last answer could not be used.
    problem: str | None = None
    why_no_picture: str | None = None
    guesses: list[Guess] = field(default_factory=list)  # of a confirmation
    # Of a page's question, as in `Question`.
    reading_now: str | None = None
    choices: list[Choice] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Use:
    """An item whose fix has an answer in it."""

    id: str
    name: str
    fix_id: str


@dataclass(frozen=True, slots=True)
class AnswerRecord:
    id: str
    question_id: str
    environment: str
    kind: QuestionKind
    prompt: str
    picture_url: str | None
    answer: str
    # The id of a key or a member.
    author: str
    author_name: str | None
    answered_at: datetime
    # A list names the first hundred.
    items: list[Use]
    item_count: int
    # Of a confirmation that rests on a sample of this batch. Nobody has looked at its own document.
    batch_id: str | None = None
    # How many of `item_count` are pages.
    page_count: int = 0
