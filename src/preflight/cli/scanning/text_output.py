"""Results for a terminal: by rule, worst first, with place and fix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

from click import style

from preflight.assessment.likeness import has_clues, lasting
from preflight.assessment.records import Finding, Place, Summary
from preflight.cli.terminal import printable
from preflight.engines.common.wording import counted
from preflight.reports import wording
from preflight.reports.model import Report, ScanRecord
from preflight.reports.overview import sum_of_changes
from preflight.standards.rules import SEVERITIES

PLACES, GROUPS, PAGES = 3, 15, 10
_COLOURS = {"blocker": "red", "critical": "red", "major": "yellow", "minor": "cyan", "info": "cyan", "review": "blue"}
_RESULTS = {
    "detected_failures": "Failures found",
    "review_required": "Review needed",
    "no_detected_failures": "No failures detected",
    "incomplete": "Incomplete",
}


def text_lines(reports: Sequence[Report], *, verbose: bool, new_only: bool) -> Iterator[str]:
    listed = [each for each in reports if each.scan.passed_over]
    reports = [each for each in reports if not each.scan.passed_over]
    for report in sorted(reports, key=lambda each: (each.scan.result is not None, -(each.scan.risk_score or 0))):
        scan = report.scan
        yield style(printable(report.target or scan.asset_key), bold=True, underline=True)
        if scan.summary is None:
            cause = f"{scan.failure.message} ({scan.failure.code})" if scan.failure else f"It was {scan.status}."
            yield f"  {style('Not scanned.', fg='red', bold=True)} {printable(cause)}\n"
            continue
        yield from _site(report, verbose) if scan.site else _by_rule(report, verbose, new_only)
        for limitation in report.limitations:
            label = style("Incomplete:", fg="red") if limitation.incomplete else "Note:"
            yield f"  {label} {printable(limitation.message)}"
            yield from (f"    {printable(name)}" for name in limitation.names)
        yield from _verdict(scan, scan.summary)
    yield from _listed(listed)
    if len(reports) > 1:
        yield _total(reports)
    if len(reports) + len(listed) > 1 and (changes := sum_of_changes([*reports, *listed])):
        yield f"Since the baseline, in all: {wording.changes_of(changes)}."
    yield style("Automated checks find some failures, never all. This certifies nothing.", dim=True)


def _listed(reports: Sequence[Report]) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for report in reports:
        by_cause.setdefault(wording.refusal_of(report.scan), []).append(report.target or report.scan.asset_key)
    for cause, names in by_cause.items():
        yield f"{style('Not scanned.', fg='yellow', bold=True)} {printable(cause)}"
        yield from (f"  {printable(name)}" for name in names)
        yield ""


def _by_rule(report: Report, verbose: bool, new_only: bool) -> Iterator[str]:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in report.findings:
        known = new_only and finding.baseline_state == "recurring"
        if verbose or not (finding.suppression or known):
            groups.setdefault((finding.rule_id, _label(finding)), []).append(finding)
    for findings in groups.values():
        findings.sort(key=lambda finding: finding.baseline_state != "new")
        yield from _group(findings, len(findings), counted(len(findings), "place"), verbose)


def _site(report: Report, verbose: bool) -> Iterator[str]:
    if new := [each for each in report.findings if each.baseline_state == "new" and each.counts_as_failure]:
        yield style(f"  {counted(len(new), 'new failure')}:", bold=True)
        yield from (
            f"    {each.title} ({each.rule_id}) at {_place(each)}" for each in new[: None if verbose else PAGES]
        )
        yield f"    and {len(new) - PAGES:,} more\n" if len(new) > PAGES and not verbose else ""
    groups = list(report.issue_groups)
    for group in groups if verbose else groups[:GROUPS]:
        extent = f"{counted(group.finding_count, 'place')} {wording.spread_of(group.rule_id, group.page_count, 'page')}"
        extent += ", in a template" * group.in_template
        yield from _group(group.examples[: None if verbose else 1], 0, extent, verbose)
    if len(groups) > GROUPS and not verbose:
        yield f"  And {counted(len(groups) - GROUPS, 'more issue group')}: use --verbose, or --output report.html.\n"
    unseen = (page for page in report.pages if page.status == "failed" or page.gaps)
    for page in islice(unseen, None if verbose else PAGES):
        label, cause = ("Not scanned:", page.failure.message) if page.failure else ("Incomplete:", " ".join(page.gaps))
        yield f"  {style(label, fg='red')} {printable(f'{page.url} {cause}')}"
    if site := report.scan.site:
        count, method = site.counters, (site.discovery_method or "").replace("_", " ")
        fates = f"{count.completed} scanned, {count.failed} failed, {count.skipped} skipped"
        yield f"  Pages and documents: {fates}. Found by {method}."


def _group(findings: list[Finding], total: int, extent: str, verbose: bool) -> Iterator[str]:
    first, label = findings[0], _label(findings[0])
    cited = "".join(f", WCAG {', '.join(each)}" for name, each in first.references.items() if name == "wcag")
    badge = style(label, fg=_COLOURS.get(label), bold=True)
    yield f"  {badge} {style(first.title, bold=True)} {style(f'({first.rule_id}{cited}; {extent})', dim=True)}"
    said = None
    for finding in findings if verbose else findings[:PLACES]:
        if finding.message != said:
            yield f"    {printable(said := finding.message)}"
        yield f"      {style('new ', fg='red') * (finding.baseline_state == 'new')}at {_place(finding)}"
        others = wording.other_places(finding)
        yield from (f"         and {printable(each)}" for each in (others if verbose else others[:PLACES]))
        if others[PLACES:] and not verbose:
            yield f"         and {len(others) - PLACES:,} more, which --verbose lists"
        if finding.grown_from:
            yield f"         It has spread from {counted(finding.grown_from, 'place')} to {finding.occurrences:,}."
        if verbose:
            yield style(f"         fingerprint {finding.fingerprint}", dim=True)
            if has_clues(finding.likeness):
                yield style(f"         likeness {lasting(finding.likeness)}", dim=True)
    if total > PLACES and not verbose:
        yield f"      and {total - PLACES} more"
    if first.repair:
        yield f"    {style('Fix:', fg='green')} {first.repair.summary}"
        yield from (f"      - {step}" for step in first.repair.steps if verbose)
    if automatic := wording.automatic_fix_of(first.rule_id):
        yield style(f"    {automatic}", dim=True)
    yield ""


def _label(finding: Finding) -> str:
    return "suppressed" if finding.suppression else finding.severity if finding.outcome == "failed" else "review"


def _place(finding: Finding) -> str:
    place = finding.location
    file, line = finding.page.url if finding.page else place.get("file"), place.get("line")
    quoted = place.get("excerpt")
    inside = cast("Place", {name: value for name, value in place.items() if name not in ("file", "line")})
    parts = [
        f"{file}:{line}" if file and line and not finding.page else file or (line and f"line {line}"),
        wording.where_inside(replace(finding, location=inside)),
        _cut(place.get("selector") or place.get("structure_path") or ""),
        f'"{_cut(quoted)}"' if quoted else _cut(place.get("snippet", "")),
    ]
    return printable(", ".join(str(part) for part in parts if part)) or "the whole document"


def _verdict(scan: ScanRecord, summary: Summary) -> Iterator[str]:
    counts = [f"{count} {severity}" for severity in SEVERITIES if (count := getattr(summary, severity))]
    counts += [
        f"{count} {what}"
        for count, what in ((summary.needs_review, "to review"), (summary.suppressed, "suppressed"))
        if count
    ]
    risk = "" if scan.risk_score is None else f" Risk {scan.risk_score} of 100."
    yield f"  {style(_RESULTS[scan.result or 'incomplete'], bold=True)}{': ' * bool(counts)}{', '.join(counts)}.{risk}"
    if coverage := scan.coverage:
        unrun = f" The rules for {coverage.not_run} did not run in full." * bool(coverage.not_run)
        requirements = f"{counted(coverage.total, 'requirement')} in {', '.join(scan.resolved_profiles)}"
        yield f"  Of {requirements}, only a person can check {coverage.manual_required}.{unrun}"
    if changes := scan.baseline:
        yield f"  Since the baseline: {wording.changes_of(changes)}."
    if gate := scan.quality_gate:
        status = style(
            f"Gate {gate.status.replace('_', ' ')}.", fg="green" if gate.status == "passed" else "red", bold=True
        )
        yield f"  {status} {wording.reasons_of(gate, wording.leniency_of(scan))}".rstrip()
    yield ""


def _total(reports: Sequence[Report]) -> str:
    scanned = [each.scan for each in reports if each.scan.result]
    passed = sum(bool(scan.quality_gate and scan.quality_gate.status == "passed") for scan in scanned)
    outcome = (
        f"{passed} passed the gate, {len(scanned) - passed} did not, {len(reports) - len(scanned)} could not be scanned"
    )
    return style(f"{len(reports)} targets: {outcome}.", bold=True)


def _cut(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"
