"""The workbook from which a person writes a Section 508 or WCAG conformance report."""

from collections.abc import Iterator, Sequence
from typing import IO

from preflight.reports import wording
from preflight.reports.conformance import LEVELS, PURPOSE, Answer, after_review, answers_of, is_wcag_alone, signature_of
from preflight.reports.model import DISCLAIMER, Report
from preflight.reports.overview import Overview, overview_of
from preflight.reports.workbook import Cell, open_book
from preflight.standards.section508 import AcrRow

_LEVEL = "Conformance level"
_DUTY = "Required by Section 508"
_CRITERIA = {
    "Criterion": 11,
    "Title": 34,
    "Table": 30,
    _DUTY: 24,
    _LEVEL: 20,
    "Remarks and explanations": 44,
    "Scan status": 21,
    "Findings": 11,
    "Scan evidence": 64,
    "What a person must check": 64,
    "Reviewed by": 30,
}
_TARGETS = {"Target": 70, "Result": 22, "Explanation": 90}
_TERMS = {
    "supports": "At least one way of using the product meets the criterion, with no known defect.",
    "partially_supports": "A part of the product fails the criterion.",
    "does_not_support": "Most of the product fails the criterion.",
    "not_applicable": "The criterion has no bearing on the product.",
    "not_evaluated": "Untested. Use this for Level AAA only.",
}


def write_acr(report: Report, out: IO[bytes]) -> None:
    write_combined([report], out)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    reports = after_review(reports)
    overview = overview_of(reports)
    wcag_alone = is_wcag_alone(reports)
    answers = answers_of(reports, wcag_alone=wcag_alone)
    standard = "WCAG" if wcag_alone else "Section 508"
    columns = {name: width for name, width in _CRITERIA.items() if name != _DUTY or not wcag_alone}
    with open_book(out, f"{standard} evidence: {overview.name}", overview.ended_at) as book:
        book.cover("Read me", f"Evidence for a {standard} conformance report").add_facts(_about(overview, reports))
        criteria = book.table("Criteria", columns, (_row(each, not wcag_alone) for each in answers))
        criteria.offer(list(columns).index(_LEVEL), list(LEVELS.values()))
        if len(reports) > 1:
            rows = (
                (wording.name_of(each), wording.STANDINGS[wording.standing_of(each)], wording.explanation_of(each))
                for each in reports
            )
            book.table("Targets", _TARGETS, rows)


def _about(overview: Overview, reports: Sequence[Report]) -> Iterator[tuple[str, Cell]]:
    yield "Target", overview.name
    yield "Purpose", PURPOSE
    yield "Result", f"{wording.STANDINGS[overview.standing]}. {overview.explanation}"
    if len(reports) == 1:
        yield from (("Limitation", each.text) for each in reports[0].limitations)
    yield from (("Review", f"{signature_of(each)} ({each.id})") for report in reports for each in report.reviews)
    yield from ((label, _TERMS[level]) for level, label in LEVELS.items())
    yield from overview.facts
    yield "Notice", DISCLAIMER


def _row(answer: Answer, with_duty: bool) -> list[Cell]:
    row, item, verdict = answer.row, answer.item, answer.verdict
    return [
        *(row.id, row.title, row.chapter_label),
        *([_duty(row)] if with_duty else []),
        *((LEVELS[verdict.verdict], verdict.note) if verdict else (None, None)),
        answer.status,
        item.finding_count if item else None,
        answer.evidence,
        item.manual_procedure if item else None,
        answer.reviewer,
    ]


def _duty(row: AcrRow) -> str:
    if row.wcag_level is None:
        return "Where the chapter applies"
    return "Yes" if row.required_for_documents else "For web content only" if row.required_for_web_content else "No"
