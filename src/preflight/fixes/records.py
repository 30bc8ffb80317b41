"""A service's fixes, as the API gives them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from preflight.engines.contract import Location
from preflight.fixes.outcome import Standing
from preflight.repair.contract import Change, FixOptions, Note, QuestionKind
from preflight.reports.model import Failure

FixStatus = Literal["queued", "running", "fixed", "unchanged", "refused"]
OPEN: tuple[FixStatus, ...] = ("queued", "running")


@dataclass(frozen=True, slots=True)
class FixRecord:
    id: str
    project_id: str
    environment: str
    status: FixStatus
    name: str  # the file's, or its address on the site
    asset_type: str
    source_sha256: str
    source_scan_id: str | None
    page_id: str | None
    profiles: list[str]
    options: FixOptions
    failure: Failure | None
    changes: list[Change]
    notes: list[Note]
    before: Standing | None
    after: Standing | None
    open_questions: int
    answered: list[str]
    scan_id: str | None  # of the result
    files_retained_until: datetime | None
    created_at: datetime
    links: dict[str, str]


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
