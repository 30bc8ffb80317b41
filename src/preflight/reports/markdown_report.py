"""Markdown for a pull request's comment or a job's summary: the verdict, then what is new, then the rest."""

import heapq
import re
from collections.abc import Iterator, Sequence
from typing import IO

from preflight.assessment.records import Finding
from preflight.engines.common.wording import counted
from preflight.reports import wording
from preflight.reports.causes import causes_of, merged
from preflight.reports.model import DISCLAIMER, Report
from preflight.reports.overview import overview_of
from preflight.reports.text import printable
from preflight.standards.rules import SEVERITIES

# GitHub takes 65,536 characters in a comment.
MAX_CHARACTERS = 60_000
MAX_FAILURES = 50
MAX_PLACES = 10
MAX_GAPS = 100
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#!]")
# What GitHub and GitLab would turn into a mention or a link.
_REFERENCE = re.compile(r"(@|:(?=//)|www(?=\.))")


def write_markdown(report: Report, out: IO[bytes]) -> None:
    write_combined([report], out)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    room = MAX_CHARACTERS
    for line in _lines(reports):
        if (room := room - len(line) - 1) < 0:
            out.write(b"\nThe rest is left out, to fit a comment. The HTML and CSV reports have it.\n")
            break
        out.write(f"{line}\n".encode())
    out.write(f"\n_{DISCLAIMER}_\n".encode())


def _lines(reports: Sequence[Report]) -> Iterator[str]:
    overview = overview_of(reports)
    yield f"## Accessibility: {wording.STANDINGS[overview.standing]}\n"
    yield f"**{_text(overview.name)}**. {_text(overview.explanation)}\n"
    yield f"- Quality gate: {_text(wording.gate_of(overview.gate, overview.leniency))}"
    if overview.changes:
        yield f"- Since the baseline: {wording.changes_of(overview.changes)}."
    yield from _failures(reports, only_new=overview.changes is not None)
    yield from _gaps(reports)
    if causes := [
        each for each in merged(c for report in reports for c in causes_of(report)) if each.state != "suppressed"
    ]:
        yield "\n### All issues, by kind\n\n| Issue | Severity | Failures | To review | Rule |\n|---|---|--:|--:|---|"
        for each in causes:
            counts = f"{each.counts['failed']:,} | {each.counts['needs_review']:,}"
            yield f"| {_text(each.title)} | {each.severity} | {counts} | `{each.rule_id}` |"


def _failures(reports: Sequence[Report], *, only_new: bool) -> Iterator[str]:
    total = 0

    def wanted() -> Iterator[tuple[Report, Finding]]:
        nonlocal total
        for report in reports:
            for each in report.findings:
                if each.counts_as_failure and (each.baseline_state == "new" or not only_new):
                    total += 1
                    yield report, each

    worst = heapq.nsmallest(MAX_FAILURES, wanted(), key=lambda pair: SEVERITIES.index(pair[1].severity))
    if worst:
        yield f"\n### {counted(total, 'new failure' if only_new else 'failure')}\n"
        yield "| Severity | Issue | Where | How to fix it |\n|---|---|---|---|"
    for report, each in worst:
        name = wording.name_of(report) if len(reports) > 1 and "file" not in each.location else ""
        place = [name, wording.where(each), wording.quoted(each.location) or wording.path_to(each.location)]
        others = wording.other_places(each)
        place += [f"Also at {other}" for other in others[:MAX_PLACES]]
        if rest := others[MAX_PLACES:]:
            place.append(f"And at {len(rest):,} more, which the HTML and CSV reports list.")
        issue, fix = f"**{_text(each.title)}**<br>{_text(each.message)}", each.repair.summary if each.repair else ""
        yield f"| {each.severity} | {issue} | {'<br>'.join(_text(part) for part in place if part)} | {_text(fix)} |"
    if total > len(worst):
        yield f"\nThese are the worst {len(worst)}. The HTML and CSV reports have the others."


def _gaps(reports: Sequence[Report]) -> Iterator[str]:
    gaps = []
    for report in reports:
        causes = [each.text for each in report.limitations if each.incomplete or each.names]
        causes += [wording.refusal_of(report.scan)] if report.coverage is None else []
        gaps += [f"- **{_text(wording.name_of(report))}**: {_text(cause, 4000)}" for cause in causes]
    if gaps:
        yield "\n### Not checked\n"
        yield from gaps[:MAX_GAPS]
    if len(gaps) > MAX_GAPS:
        yield f"- And {len(gaps) - MAX_GAPS:,} more, which the HTML and CSV reports list."


def _text(text: str, limit: int = 300) -> str:
    plain = _MARKUP.sub(r"\\\g<0>", " ".join(printable(text, limit).split()))
    return _REFERENCE.sub(r"\1&#8203;", plain)
