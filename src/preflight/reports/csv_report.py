"""Every finding as a row of CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from preflight.reports import wording
from preflight.reports.model import Report
from preflight.reports.text import printable

COLUMNS = (
    *("target", "url", "outcome", "severity", "title", "message", "where", "quoted", "path", "places"),
    *("baseline_state", "suppressed_because", "fix", "requirements", "rule_id", "fingerprint", "other_places"),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(report: Report, out: IO[bytes]) -> None:
    write_combined([report], out)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    rows = ([row.get(name) for name in COLUMNS] for report in reports for row in _rows(report))
    write_table(COLUMNS, rows, out)


def write_table(columns: Sequence[str], rows: Iterable[Iterable[object]], out: IO[bytes]) -> None:
    """With a byte order mark, without which Excel misreads accents."""
    line = io.StringIO()
    writer = csv.writer(line)
    writer.writerow(columns)
    out.write(line.getvalue().encode("utf-8-sig"))
    for row in rows:
        line.seek(0)
        line.truncate()
        writer.writerow(map(_cell, row))
        out.write(line.getvalue().encode())


def _cell(value: object) -> object:
    """A spreadsheet would run text that looks like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA_STARTS) else text


def _rows(report: Report) -> Iterator[dict[str, object]]:
    """What was not checked has rows too, so that an empty table always means that nothing was found."""
    target = {"target": wording.name_of(report)}
    if report.coverage is None:
        yield target | {"outcome": "not_scanned", "message": wording.explanation_of(report)}
    for each in report.limitations:
        if each.incomplete:
            yield target | {"outcome": "incomplete", "message": f"Some of it could not be checked. {each.text}"}
    for page in report.pages:
        if page.status != "completed":
            yield target | {"url": page.url, "outcome": "not_scanned", "message": wording.refusal_of(page)}
    for finding in report.findings:
        yield target | {
            **{name: getattr(finding, name) for name in ("severity", "title", "message", "rule_id", "fingerprint")},
            "url": finding.page.url if finding.page else None,
            "outcome": wording.state_of(finding),
            "where": wording.where_inside(finding),
            "quoted": wording.quoted(finding.location),
            "path": wording.path_to(finding.location),
            "places": finding.occurrences,
            "other_places": "\n".join(wording.other_places(finding)),
            "baseline_state": finding.baseline_state,
            "suppressed_because": finding.suppression.reason if finding.suppression else None,
            "fix": finding.repair.summary if finding.repair else None,
            "requirements": wording.cited(finding.requirements),
        }
