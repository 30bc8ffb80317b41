"""What fixing one file came to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from preflight.assessment.records import ScanResult, Summary
from preflight.engines.common.wording import counted
from preflight.engines.pdf.semantic.model import Model
from preflight.platform.content import Content
from preflight.platform.failures import ScanFailure
from preflight.repair.contract import NO_WEB_VERSION, Change, Note, Question
from preflight.standards.rules import AssetType

if TYPE_CHECKING:
    from preflight.pipeline.examined import Examined
    from preflight.pipeline.judging import Judgement

_MOST_NAMED = 3
_NO_TAGS = ("pdf.tagged", "pdf.scanned-page", "pdf.tags-useless", "pdf.untagged-text", "pdf.untagged-graphics")
_UNTAGGED = "not new, but could not be counted while the original lacked tags"
_UNCHECKED = "not new, but could not be counted until other issues were fixed"
_CAUSES = {
    "pdf.doubtful-reading": "at places that a person found to read wrongly",
    **dict.fromkeys(("pdf.contrast", "pdf.contrast-enhanced"), "the same pale text, which is now counted tag by tag"),
    **dict.fromkeys(("pdf.ua1-identifier", "pdf.ua2-identifier"), _UNCHECKED),
}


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


def why_more_failures(before: ScanFigures | None, after: ScanFigures | None) -> str | None:
    """For the rules that fail more often in the copy. A fix that caused a failure would have been left out."""
    if before is None or after is None:
        return None
    had = Counter({rule.rule_id: rule.failed for rule in before.rules})
    causes: dict[str, list[tuple[int, str]]] = {}
    for rule in after.rules:
        if (more := rule.failed - had[rule.rule_id]) > 0:
            cause = _CAUSES.get(rule.rule_id) or (_UNTAGGED if any(had[each] for each in _NO_TAGS) else _UNCHECKED)
            causes.setdefault(cause, []).append((more, rule.title))
    return " ".join(_explained(cause, sorted(rules, reverse=True)) for cause, rules in causes.items()) or None


def _explained(cause: str, rules: list[tuple[int, str]]) -> str:
    named = [f"“{title}” ({count:,})" for count, title in rules[:_MOST_NAMED]]
    named += [f"{sum(count for count, _ in rules[_MOST_NAMED:]):,} more"] * (len(rules) > _MOST_NAMED)
    total = sum(count for count, _ in rules)
    return f"{counted(total, 'failure')} of the copy {'is' if total == 1 else 'are'} {cause}: {', '.join(named)}."


@dataclass(slots=True)
class FixReport:
    status: Literal["fixed", "unchanged", "refused"]
    data: Content | None = field(default=None, repr=False)  # of a fixed file
    failure: ScanFailure | None = None
    changes: list[Change] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    answered: list[str] = field(default_factory=list)
    before: ScanFigures | None = None
    after: ScanFigures | None = None
    pages: list[Model] = field(default_factory=list, repr=False)
    uncorrected: list[Model] = field(default_factory=list, repr=False)
    # For a service, which seals these in place of scanning again: the source, and the result.
    examined: "tuple[Examined, Examined] | None" = field(default=None, repr=False)
    recalled: list[Question] = field(default_factory=list)
    reading_view: bytes | None = field(default=None, repr=False)
    web_version: bytes | None = field(default=None, repr=False)
    # Where the command has put that.
    web_path: str | None = None
    asset_type: AssetType | None = None
    is_converted: bool = False  # from an old format

    @property
    def is_done(self) -> bool:
        """A scan that could not see everything never counts as one that found nothing."""
        after = None if any(note.code == NO_WEB_VERSION for note in self.notes) else self.after
        return after is not None and not (after.summary.failures or after.result == "incomplete" or self.questions)
