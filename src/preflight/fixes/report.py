"""What fixing one file came to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from preflight.assessment.records import ScanResult, Summary
from preflight.engines.pdf.semantic.model import Model
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import NO_WEB_VERSION, Change, Note, Question

if TYPE_CHECKING:
    from preflight.pipeline.examined import Examined
    from preflight.pipeline.judging import Judgement


@dataclass(frozen=True, slots=True)
class Remaining:
    """The findings of one rule."""

    rule_id: str
    title: str
    failed: int
    needs_review: int


@dataclass(frozen=True, slots=True)
class ScanFigures:
    """One scan, in short."""

    summary: Summary
    result: ScanResult
    risk_score: int | None
    rules: list[Remaining]

    @classmethod
    def of(cls, judgement: "Judgement") -> "ScanFigures":
        findings = [finding for finding in judgement.findings if not finding.suppression]
        counts = Counter((finding.rule_id, finding.outcome) for finding in findings)
        titles = {finding.rule_id: finding.title for finding in findings}
        rules = [
            Remaining(rule_id, title, counts[rule_id, "failed"], counts[rule_id, "needs_review"])
            for rule_id, title in titles.items()
        ]
        verdict = judgement.verdict
        return cls(verdict.summary, verdict.result, verdict.risk_score, rules)


@dataclass(slots=True)
class FixReport:
    status: Literal["fixed", "unchanged", "refused"]
    data: bytes | None = field(default=None, repr=False)  # of a fixed file
    failure: ScanFailure | None = None
    changes: list[Change] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    before: ScanFigures | None = None
    after: ScanFigures | None = None
    pages: list[Model] = field(default_factory=list, repr=False)
    # For a service, which seals these in place of scanning again: the source, and the result.
    examined: "tuple[Examined, Examined] | None" = field(default=None, repr=False)
    recalled: list[Question] = field(default_factory=list)
    reading_view: bytes | None = field(default=None, repr=False)
    web_version: bytes | None = field(default=None, repr=False)
    # Where the command has put that.
    web_path: str | None = None

    @property
    def is_done(self) -> bool:
        """A scan that could not see everything never counts as one that found nothing."""
        after = None if any(note.code == NO_WEB_VERSION for note in self.notes) else self.after
        return after is not None and not (after.summary.failures or after.result == "incomplete" or self.questions)
