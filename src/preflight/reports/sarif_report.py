"""SARIF 2.1.0: one run, with a result for each finding, or for each issue group of a site, as GitHub takes it."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import IO, Any
from urllib.parse import quote

from preflight import __version__
from preflight.assessment.records import Finding, Place
from preflight.engines.common.wording import counted
from preflight.engines.contract import MAX_OTHER_PLACES
from preflight.platform import serial
from preflight.reports import wording
from preflight.reports.model import DISCLAIMER, IssueGroup, Report
from preflight.reports.overview import overview_of, rule_notes
from preflight.reports.sites import leading_groups
from preflight.reports.text import printable
from preflight.standards.rules import Severity

Json = dict[str, Any]

MAX_GROUPS = 5000
# GitHub refuses a file with more.
MAX_RESULTS = 25_000
MAX_TAGS = 20
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ORIGIN = re.compile(r"https?://(\[[\w:.]+\]|[\w.-]+)(:\d+)?", re.ASCII)
_LEVELS: dict[Severity, str] = {
    "blocker": "error",
    "critical": "error",
    "major": "error",
    "minor": "warning",
    "info": "note",
}
_RANKS = {"error": 0, "warning": 1, "note": 2, "none": 3}
_BASELINE_STATES = {"new": "new", "recurring": "unchanged"}
# Many viewers show results alone, where a scan without any would look like a pass.
_GAPS = {
    "not_scanned": ("preflight.not-scanned", "The target was not scanned"),
    "incomplete": ("preflight.incomplete", "The scan is incomplete"),
}
# The only fingerprint by which GitHub follows an alert.
_LINE_HASH = "primaryLocationLineHash"
_BY_GROUP = "A site has one result for each issue group, with examples as its locations."


def write_sarif(report: Report, out: IO[bytes]) -> None:
    write_combined([report], out)


def write_combined(reports: Sequence[Report], out: IO[bytes]) -> None:
    run = _Run()
    out.write(f'{{"$schema":"{_SCHEMA}","version":"2.1.0","runs":[{{"results":['.encode())
    for index, result in enumerate(run.worst(result for report in reports for result in run.results(report))):
        out.write(b"," * bool(index) + serial.encode(result))
    out.write(b"]," + serial.encode(run.description(reports)).removeprefix(b"{") + b"]}\n")


class _Run:
    """Gathers the rules and notices that its results give rise to."""

    def __init__(self) -> None:
        self._rules: dict[str, Json] = {}
        self._notices: list[Json] = []

    def worst(self, results: Iterable[Json]) -> list[Json]:
        counter = count()
        ranked = ((_RANKS[each["level"]], next(counter), each) for each in results)
        kept = sorted(heapq.nsmallest(MAX_RESULTS, ranked), key=lambda entry: entry[1])
        if left_out := next(counter) - len(kept):
            text = f"The {left_out:,} least severe results are left out. The CSV and JSON reports have them all."
            self._notices.append({"level": "warning", "message": _message(text)})
        return [entry[2] for entry in kept]

    def results(self, report: Report) -> Iterator[Json]:
        uri = _uri_of(report)
        whole = [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}]
        notices = [("error" if each.incomplete else "warning", each.text) for each in report.limitations]
        notices += [("warning", f"{why} Rules: {', '.join(ids)}.") for why, ids in rule_notes(report).items()]
        if report.scan.passed_over:
            notices.append(("warning", f"{wording.name_of(report)} was not scanned. {wording.refusal_of(report.scan)}"))
        elif gap := _GAPS.get(wording.standing_of(report)):
            causes = [each.text for each in report.limitations if each.incomplete]
            message = _message(" ".join([wording.explanation_of(report), *causes]))
            self._rules.setdefault(gap[0], {"id": gap[0], "shortDescription": _message(gap[1])})
            yield {
                "ruleId": gap[0],
                "kind": "fail",
                "level": "error",
                "message": message,
                "locations": whole,
                "partialFingerprints": {_LINE_HASH: _line_hash(uri, gap[0])},
            }
        if report.scan.kind == "site":
            leading = leading_groups(report, MAX_GROUPS)
            notices.append(("warning" if leading.omission else "note", f"{_BY_GROUP} {leading.omission}".strip()))
            yield from (self._of_group(group, uri) for group in leading.groups if group.examples)
        else:
            # GitHub ignores SARIF's own suppressions, and would raise an alert for each.
            yield from (self._of_finding(finding, uri) for finding in report.findings if not finding.suppression)
        if report.scan.summary and (suppressed := report.scan.summary.suppressed):
            left_out = counted(suppressed, "suppressed issue")
            notices.append(("note", f"This report leaves out {left_out}. The JSON report has everything."))
        self._notices += [{"level": level, "message": _message(text), "locations": whole} for level, text in notices]

    def description(self, reports: Sequence[Report]) -> Json:
        overview = overview_of(reports)
        version = reports[0].scan.engine_versions.get("preflight", __version__)
        invocation = {
            "executionSuccessful": overview.standing not in _GAPS,
            "endTimeUtc": f"{overview.ended_at:%Y-%m-%dT%H:%M:%SZ}",
            "toolExecutionNotifications": self._notices,
        }
        return {
            "tool": {"driver": {"name": "Preflight", "version": version, "rules": list(self._rules.values())}},
            "invocations": [invocation],
            "properties": {
                "result": overview.standing,
                "qualityGate": overview.gate.status if overview.gate else "not_evaluated",
                "scan": {printable(label): printable(value) for label, value in overview.facts},
                "disclaimer": DISCLAIMER,
            },
        }

    def _of_finding(self, finding: Finding, uri: str) -> Json:
        if finding.rule_id not in self._rules:
            self._rules[finding.rule_id] = _rule_of(finding)
        where = "" if "line" in finding.location else wording.where(finding) or wording.path_to(finding.location)
        place = f" (At {where}.)" if where else ""
        failed = finding.outcome == "failed"
        result: Json = {
            "ruleId": finding.rule_id,
            "kind": "fail" if failed else "review",
            # The standard allows no other level beside the kind "review".
            "level": _LEVELS[finding.severity] if failed else "none",
            "message": _message(finding.message + place),
            "locations": [_location_of(finding, uri)],
            "partialFingerprints": {
                "preflight/v1": finding.fingerprint,
                _LINE_HASH: _line_hash(uri, finding.fingerprint),
            },
            "occurrenceCount": finding.occurrences,
            "properties": {"severity": finding.severity, "requirements": wording.cited(finding.requirements)},
        }
        result |= _related([finding], uri)
        if state := _BASELINE_STATES.get(finding.baseline_state):
            result["baselineState"] = state
        return result

    def _of_group(self, group: IssueGroup, uri: str) -> Json:
        first = group.examples[0]
        result = self._of_finding(first, uri)
        # An example's state is not the group's.
        result.pop("baselineState", None)
        result |= _related(group.examples, uri)
        extent = (
            f"{counted(group.finding_count, 'finding')} {wording.spread_of(group.rule_id, group.page_count, 'page')}"
        )
        return result | {
            "level": _LEVELS[group.severity] if group.outcome == "failed" else "none",
            "message": _message(f"{extent}. For example: {first.message}"),
            "locations": [_location_of(example, uri) for example in group.examples],
            "partialFingerprints": {"preflightGroup/v1": group.component, _LINE_HASH: _line_hash("", group.component)},
            "occurrenceCount": group.finding_count,
            "properties": result["properties"] | {"severity": group.severity, "pageCount": group.page_count},
        }


def _related(findings: list[Finding], uri: str) -> Json:
    """The further places of merged findings."""
    others = []
    for finding in findings:
        file: Place = {"file": finding.location["file"]} if "file" in finding.location else {}
        others += [replace(finding, location=each | file) for each in finding.other_places]
    related = [_location_of(each, uri) | {"id": n} for n, each in enumerate(others[:MAX_OTHER_PLACES], 1)]
    return {"relatedLocations": related} if related else {}


def _rule_of(finding: Finding) -> Json:
    tags = [f"{standard}:{each}" for standard, cited in finding.references.items() for each in cited]
    rule = {
        "id": finding.rule_id,
        "shortDescription": _message(finding.title),
        "properties": {"tags": list(dict.fromkeys(["accessibility", *tags]))[:MAX_TAGS]},
    }
    if finding.repair:
        rule["help"] = _message("\n".join([finding.repair.summary, *finding.repair.steps]))
    return rule


def _location_of(finding: Finding, uri: str) -> Json:
    place = finding.location
    physical: Json = {"artifactLocation": {"uri": _uri(finding.page.url) if finding.page else uri}}
    if file := place.get("file"):
        physical["artifactLocation"]["uri"] = _uri(file)
    physical["region"] = {"startLine": place.get("line", 1)}
    if "line" in place and (snippet := place.get("snippet")):
        physical["region"]["snippet"] = {"text": printable(snippet)}
    details = {name: printable(value) if isinstance(value, str) else value for name, value in place.items()}
    details |= {"url": finding.page.url} if finding.page else {}
    location: Json = {"physicalLocation": physical, "properties": details}
    if path := wording.path_to(place):
        location["logicalLocations"] = [{"fullyQualifiedName": printable(path), "kind": "element"}]
    return location


def _line_hash(*parts: str) -> str:
    return f"{hashlib.sha256(' '.join(parts).encode()).hexdigest()[:16]}:1"


def _uri_of(report: Report) -> str:
    asset = report.scan.asset
    return _uri((asset and asset.get("url")) or report.target or wording.name_of(report))


def _uri(address: str) -> str:
    if origin := _ORIGIN.match(address):
        # GitHub takes only paths. The port is left out, since a preview's changes with each build.
        host, path = origin[1].strip("[]"), address[origin.end() :]
        return quote(host, errors="replace") + quote(
            path if path.startswith("/") else f"/{path}", "/%", errors="replace"
        )
    path_on_disk = PurePath(address)
    encoded = quote(path_on_disk.as_posix().encode(errors="replace"))
    return f"file://{encoded}" if path_on_disk.is_absolute() else encoded


def _message(text: str) -> Json:
    """Braces would be read as placeholders, and `[a](b)` as a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
