"""JUnit XML: a suite for each target, and a case for each rule, or for each issue group of a site."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from preflight.assessment.records import Finding, RuleRun
from preflight.engines.common.wording import counted
from preflight.reports import wording
from preflight.reports.causes import Cause, causes_of
from preflight.reports.model import DISCLAIMER, IssueGroup, Report
from preflight.reports.overview import checklist_of, overview_of, rules_not_run
from preflight.reports.sites import leading_groups
from preflight.reports.text import printable

MAX_GROUPS = 1000
MAX_PLACES = 50
# Over many targets, a case's places would outgrow what CI servers take.
MAX_PLACES_COMBINED = 5
_MAX_DETAIL = 100_000

Mark = Literal["failure", "error", "skipped"]


@dataclass(frozen=True, slots=True)
class _Case:
    name: str
    # None for a case that passed.
    mark: Mark | None = None
    message: str = ""
    detail: str = ""


def write_junit(report: Report, out: IO[bytes]) -> None:
    write_combined([report], out)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    totals: Counter[Mark | None] = Counter()
    suites = []
    for report in reports:
        cases = list(_cases(report, brief=len(reports) > 1))
        totals.update(case.mark for case in cases)
        suites.append(_suite(report, cases))
    counts = "".join(f' {name}="{count}"' for name, count in _counts(totals).items())
    out.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="Preflight"{counts}>\n'.encode())
    out.writelines(suites)
    out.write(b"</testsuites>\n")


def _counts(marks: Counter[Mark | None]) -> dict[str, str]:
    counts = {"tests": marks.total(), "failures": marks["failure"], "errors": marks["error"]}
    return {name: str(count) for name, count in (counts | {"skipped": marks["skipped"]}).items()}


def _suite(report: Report, cases: list[_Case]) -> bytes:
    overview = overview_of([report])
    suite = Element("testsuite", {"name": overview.name, **_counts(Counter(case.mark for case in cases))})
    suite.set("timestamp", f"{overview.ended_at:%Y-%m-%dT%H:%M:%S}")
    properties = SubElement(suite, "properties")
    for name, value in [("Result", overview.standing), *overview.facts]:
        SubElement(properties, "property", name=printable(name), value=printable(value))
    for case in cases:
        element = SubElement(suite, "testcase", classname=overview.name, name=printable(case.name))
        if case.mark:
            SubElement(element, case.mark, message=printable(case.message)).text = printable(case.detail, _MAX_DETAIL)
    notes = [printable(each.text) for each in report.limitations]
    if report.scan.kind == "site":
        notes.insert(0, f"A site has one case for each issue group, and at most {MAX_GROUPS:,} of them.")
    SubElement(suite, "system-out").text = printable("\n".join([*notes, DISCLAIMER]), _MAX_DETAIL)
    indent(suite)
    return tostring(suite, "unicode").encode() + b"\n"


def _cases(report: Report, *, brief: bool) -> Iterator[_Case]:
    scan = report.scan
    if wording.standing_of(report) in ("not_scanned", "incomplete"):
        causes = "\n".join(printable(each.text) for each in report.limitations if each.incomplete)
        yield _Case(
            "The scan is complete", "skipped" if scan.passed_over else "error", wording.explanation_of(report), causes
        )
    else:
        yield _Case("The scan is complete")
    if gate := scan.quality_gate:
        yield _Case("Quality gate", None if gate.status == "passed" else "failure", wording.gate_of(gate))
    if not report.coverage:
        return
    if scan.kind == "site":
        yield from _site_cases(report)
        yield from _cases_not_run(report)
    else:
        found = causes_of(report)
        yield from (_of_cause(cause, MAX_PLACES_COMBINED if brief else MAX_PLACES) for cause in found)
        with_findings = {cause.rule_id for cause in found}
        others = [run for run in report.coverage.rules if run.rule_id not in with_findings]
        yield from _cases_not_run(report) if brief else map(_of_rule, others)
    left = counted(len(checklist_of(report.coverage.items)), "requirement")
    yield _Case("Manual checklist", "skipped", f"A person must check {left}, in whole or in part.")


def _cases_not_run(report: Report) -> Iterator[_Case]:
    if reasons := rules_not_run(report):
        detail = "\n".join(f"{why} Rules: {', '.join(ids)}." for why, ids in reasons.items())
        yield _Case("Rules that did not run", "skipped", counted(sum(map(len, reasons.values())), "rule"), detail)


def _of_rule(run: RuleRun) -> _Case:
    if run.status == "ran":
        return _Case(run.rule_id)
    if run.status == "inapplicable":
        return _Case(run.rule_id, "skipped", "The rule applies to nothing here.")
    lead = "It ran on some files only." if run.status == "partial" else "It did not run."
    return _Case(run.rule_id, "error" if run.status == "error" else "skipped", f"{lead} {run.note or ''}".strip())


def _of_cause(cause: Cause, limit: int) -> _Case:
    counts = ", ".join(f"{wording.STATES[state].lower()}: {count:,}" for state, count in cause.counts.items())
    mark: Mark = "failure" if cause.state == "failed" else "skipped"
    detail = _detail(cause.findings[:limit], cause.total, limit)
    return _Case(cause.rule_id, mark, f"{cause.title} ({cause.severity}; {counts})", detail)


def _site_cases(report: Report) -> Iterator[_Case]:
    leading = leading_groups(report, MAX_GROUPS)
    yield from map(_of_group, leading.groups)
    if leading.omission:
        yield _Case("Further issue groups", "failure" if leading.failures_left_out else "skipped", leading.omission)


def _of_group(group: IssueGroup) -> _Case:
    extent = f"{counted(group.finding_count, 'finding')} on {counted(group.page_count, 'page')}"
    return _Case(
        f"{group.rule_id} {group.component}",
        "failure" if group.outcome == "failed" else "skipped",
        f"{group.title} ({group.severity}; {wording.STATES[group.outcome].lower()}: {extent})",
        _detail(group.examples, group.finding_count),
    )


def _detail(findings: list[Finding], total: int, most: int = MAX_PLACES) -> str:
    """`most` is how many further places of each finding are listed."""
    lines = [line for finding in findings for line in _lines_of(finding, most)]
    if total > len(findings):
        lines.append(f"And {total - len(findings):,} more, which the JSON report lists.")
    if findings and (repair := findings[0].repair):
        lines += [f"Fix: {repair.summary}", *(f"  {step}" for step in repair.steps)]
    return "\n".join(lines)


def _lines_of(finding: Finding, most: int) -> Iterable[str]:
    yield f"{wording.STATES[wording.state_of(finding)]}: {printable(finding.message, 600)}"
    for part in (wording.where(finding), wording.path_to(finding.location), wording.quoted(finding.location)):
        if part:
            yield f"  {printable(part, 400)}"
    others = wording.other_places(finding)
    yield from (f"  Also at {printable(each, 400)}" for each in others[:most])
    if others[most:]:
        yield f"  And at {len(others) - most:,} more, which the JSON report lists."
