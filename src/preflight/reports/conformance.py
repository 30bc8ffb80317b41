"""What the scans and a person's reviews say of each row of a conformance report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from preflight.assessment.records import CoverageItem, RequirementRef
from preflight.engines.common.wording import counted
from preflight.reports.causes import Cause, causes_of, merged
from preflight.reports.formats import SECTION_508, conformance_formats
from preflight.reports.model import Conformance, Decided, Report, RequirementVerdict, Review
from preflight.reports.overview import coverage_of
from preflight.reports.reviewed import decided_among, reviewed
from preflight.reports.wording import COVERAGE, moment, standing_of
from preflight.standards.kinds import KINDS
from preflight.standards.section508 import AcrRow, acr_rows

Component = Literal["web", "electronic-docs"]

LEVELS: dict[Conformance, str] = {
    "supports": "Supports",
    "partially_supports": "Partially Supports",
    "does_not_support": "Does Not Support",
    "not_applicable": "Not Applicable",
    "not_evaluated": "Not Evaluated",
}
PURPOSE = (
    "This is evidence for the author of an Accessibility Conformance Report, not a finished one. Only a person sets "
    "a conformance level: that a scan detected no failure does not mean that a criterion is supported."
)
# The levels that a failure rules out.
CLEAN_LEVELS = ("supports", "not_applicable")
_NOT_TESTED = "Not tested"


@dataclass(frozen=True, slots=True)
class Answer:
    row: AcrRow
    # None where no scan tested the row.
    item: CoverageItem | None
    status: str
    evidence: str
    verdict: RequirementVerdict | None
    reviewer: str | None


@dataclass(slots=True)
class _Notes:
    faults: list[str] = field(default_factory=list)
    decided: list[Decided] = field(default_factory=list)


def component_of(report: Report) -> Component | None:
    asset = report.scan.asset
    return None if asset is None else "electronic-docs" if KINDS[asset["type"]].is_document else "web"


def is_required(row: AcrRow, component: Component) -> bool | None:
    """None outside the WCAG tables."""
    return row.required_for_web_content if component == "web" else row.required_for_documents


def signature_of(review: Review) -> str:
    carried = ", carried over from an earlier scan of the same content" * bool(review.carried_from)
    return f"{review.reviewer or review.created_by}, {moment(review.created_at)}{carried}"


def after_review(reports: Sequence[Report]) -> list[Report]:
    """With the findings that a reviewer dismissed taken out, and those that they confirmed counted as failures."""
    after = []
    for report in reports:
        decided = decided_among(report.findings, report.reviews)
        after.append(replace(reviewed(report, decided), decided=decided) if decided else report)
    return after


def is_wcag_alone(reports: Sequence[Report]) -> bool:
    return conformance_formats([each for report in reports for each in report.scan.resolved_profiles]) == ("acr",)


def contradiction(level: Conformance) -> str:
    return f"Warning: the verdict is “{LEVELS[level]}”, but the scan has failures of this criterion."


def answers_of(reports: Sequence[Report], *, wcag_alone: bool = False) -> list[Answer]:
    """One for each row. Section 508's own profile speaks first; a WCAG profile fills in what that leaves out."""
    items: dict[str, CoverageItem] = {}
    for each in sorted(coverage_of(reports), key=lambda each: not each.profile.startswith(f"{SECTION_508}@")):
        if _counts_criteria(each.profile):
            items.setdefault(each.requirement_id, each)
    verdicts = {
        verdict.requirement_id: (verdict, signature_of(review))
        for report in reports
        for review in report.reviews
        for verdict in review.requirements
        if _counts_criteria(verdict.profile)
    }
    notes, caveat = _notes_of(reports), _caveat_of(reports)
    answers = []
    for row in _wcag_rows(items.values()) if wcag_alone else acr_rows():
        item = items.get(row.id)
        status, evidence = _NOT_TESTED, "The scan has no evidence on this."
        if item:
            status = COVERAGE[item.status] + (" in what was checked" if caveat and _is_clean(item) else "")
            evidence = " ".join([*_evidence(item, notes.get(RequirementRef(item.profile, row.id), _Notes())), *caveat])
        verdict, reviewer = verdicts.get(row.id, (None, None))
        if item and item.status == "failed" and verdict and verdict.verdict in CLEAN_LEVELS:
            evidence = f"{contradiction(verdict.verdict)} {evidence}"
        answers.append(Answer(row, item, status, evidence, verdict, reviewer))
    return answers


def _wcag_rows(items: Iterable[CoverageItem]) -> list[AcrRow]:
    """A table for each level, as in a VPAT."""
    ordered = sorted(items, key=lambda each: (each.level or "", [n.zfill(3) for n in each.requirement_id.split(".")]))
    return [
        AcrRow("", f"Level {each.level}", each.requirement_id, each.title, "", (), each.level, None, None)
        for each in ordered
    ]


def _counts_criteria(profile_id: str) -> bool:
    """Other standards have clauses with the same numbers as WCAG's criteria."""
    return profile_id.startswith((f"{SECTION_508}@", "wcag-"))


def _is_clean(item: CoverageItem) -> bool:
    return item.status in ("no_detected_failures", "not_applicable")


def _caveat_of(reports: Sequence[Report]) -> list[str]:
    gaps = sum(standing_of(report) in ("incomplete", "not_scanned") for report in reports)
    if len(reports) == 1:
        return ["The scan is incomplete."] * gaps
    return [f"Of {len(reports):,} targets, {gaps:,} could not be scanned in full."] if gaps else []


def _notes_of(reports: Sequence[Report]) -> dict[RequirementRef, _Notes]:
    notes: dict[RequirementRef, _Notes] = {}
    for cause in merged(cause for report in reports for cause in _causes_left(report)):
        for requirement in cause.requirements:
            notes.setdefault(requirement, _Notes()).faults.append(cause.title)
    for each in (each for report in reports for each in report.decided):
        for requirement in each.finding.requirements:
            notes.setdefault(requirement, _Notes()).decided.append(each)
    return notes


def _causes_left(report: Report) -> list[Cause]:
    dismissed = {each.finding.id for each in report.decided if not each.confirmed}
    return causes_of(replace(report, findings=(each for each in report.findings if each.id not in dismissed)))


def _evidence(item: CoverageItem, notes: _Notes) -> Iterable[str]:
    if item.finding_count:
        kind = ", still to be reviewed" if item.status == "needs_review" else ""
        yield f"{counted(item.finding_count, 'issue')}{kind}."
        if notes.faults:
            yield f"Checks: {'; '.join(dict.fromkeys(notes.faults))}."
    elif notes.decided:
        yield "No issue is left after review. Rules test only a part of a criterion."
    elif not item.rule_ids:
        yield "No rule tests this."
    elif item.status == "no_detected_failures":
        yield f"{counted(len(item.rule_ids), 'rule')} detected no failure. Rules test only a part of a criterion."
    elif not item.rules_not_run:
        yield "The rules found nothing to test."
    if item.suppressed_count:
        yield f"Suppressed, and counted here: {item.suppressed_count:,}."
    if notes.decided:
        confirmed = sum(each.confirmed for each in notes.decided)
        yield f"A reviewer confirmed {confirmed:,} and dismissed {len(notes.decided) - confirmed:,}."
        said = (("Confirmed" if each.confirmed else "Dismissed", each) for each in notes.decided if each.decision.note)
        yield from dict.fromkeys(f"{word} ({each.finding.title}): “{each.decision.note}”" for word, each in said)
    if item.rules_not_run:
        yield f"Rules that did not run in full: {', '.join(item.rules_not_run)}."
