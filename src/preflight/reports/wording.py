"""The words that all formats use for the same things."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Literal

from preflight.assessment.records import (
    BaselineChanges,
    CoverageStatus,
    Finding,
    Gate,
    Place,
    RequirementRef,
    ScanResult,
    Summary,
)
from preflight.engines.common.wording import counted
from preflight.repair.fixers import remedy_of
from preflight.reports.model import PageRecord, Report, ScanRecord
from preflight.reports.text import printable, readable_url
from preflight.standards.kinds import KINDS
from preflight.standards.profiles import profile_by_id
from preflight.standards.rules import SEVERITIES, AssetType

Standing = Literal[ScanResult, "not_scanned"]
FindingState = Literal["failed", "needs_review", "suppressed"]
Facts = Iterator[tuple[str, str | None]]

STANDINGS: dict[Standing, str] = {
    "not_scanned": "Not scanned",
    "incomplete": "Incomplete",
    "detected_failures": "Failures found",
    "review_required": "Review needed",
    "no_detected_failures": "No failures detected",
}
STATES: dict[FindingState, str] = {"failed": "Failed", "needs_review": "Needs review", "suppressed": "Suppressed"}
# Worst first.
COVERAGE: dict[CoverageStatus, str] = {
    "failed": "Failed",
    "needs_review": "Needs review",
    "not_run": "Not fully run",
    "manual_required": "Needs a manual check",
    "no_detected_failures": "No failures detected",
    "not_applicable": "Not applicable",
}
GATES = {"passed": "Passed", "failed": "Failed", "pending_acknowledgement": "Awaits acknowledgement"}
_DOCUMENT_NOUNS: dict[str, str] = {kind.engine: kind.title for kind in KINDS.values() if kind.is_document}
ASSET_TYPES: dict[AssetType, str] = {kind.type: kind.title for kind in KINDS.values()}
BASELINE_STATES = {"new": "New", "recurring": "Recurring", "not_compared": "Not compared"}
SEVERITY_NAMES = {name: name.capitalize() for name in SEVERITIES}
_MAX_NAME = 500


def standing_of(report: Report) -> Standing:
    return report.scan.result if report.scan.result and report.coverage else "not_scanned"


def state_of(finding: Finding) -> FindingState:
    return "suppressed" if finding.suppression else finding.outcome


def name_of(report: Report) -> str:
    asset = report.scan.asset
    name = report.target or (asset and (asset.get("file_name") or asset.get("url"))) or report.scan.asset_key
    return printable(readable_url(name) if asset and "url" in asset else name, _MAX_NAME)


def kind_of(scan: ScanRecord) -> str:
    return "Site" if scan.kind == "site" else ASSET_TYPES[scan.asset["type"]] if scan.asset else "File"


def spread_of(rule_id: str, count: int, otherwise: str) -> str:
    """Engines have rules of the same title, which this tells apart."""
    noun = _DOCUMENT_NOUNS.get(rule_id.partition(".")[0], otherwise)
    return f"{'on' if noun == 'page' else 'in'} {counted(count, noun)}"


def risk_of(scanned: ScanRecord | PageRecord) -> int | None:
    """None where 0 would pass off the unchecked as sound."""
    return scanned.risk_score or None if scanned.result in ("incomplete", None) else scanned.risk_score


def refusal_of(scanned: ScanRecord | PageRecord) -> str:
    return scanned.failure.message if scanned.failure else f"The scan gave no result: its status is {scanned.status}."


def explanation_of(report: Report) -> str:
    standing, summary = standing_of(report), report.scan.summary
    if standing == "not_scanned" or summary is None:
        return f"Nothing was checked. {refusal_of(report.scan)}"
    if standing == "incomplete":
        return f"Some of it could not be checked, so there may be more to find. So far: {tally_of(summary)}."
    if standing == "no_detected_failures":
        suppressed = f", apart from {summary.suppressed:,} suppressed" if summary.suppressed else ""
        return (
            f"The automated checks found nothing to fix{suppressed}. A person must still check what automation cannot."
        )
    return f"{tally_of(summary)}.".capitalize()


def tally_of(summary: Summary) -> str:
    failures = counted(summary.failures, "failure") if summary.failures else "no failures"
    review = f", and {counted(summary.needs_review, 'issue')} to review" if summary.needs_review else ""
    return failures + review


def gate_of(gate: Gate | None, leniency: str = "") -> str:
    return f"{GATES[gate.status]}. {reasons_of(gate, leniency)}".strip() if gate else "None was set."


def reasons_of(gate: Gate, leniency: str) -> str:
    said = [each.message for each in gate.reasons]
    return " ".join(said if gate.status == "failed" else [*said, leniency]).strip()


def leniency_of(*scans: ScanRecord) -> str:
    """Why a gate may have passed although there are failures, or a scan is incomplete."""
    return " ".join(dict.fromkeys(note for scan in scans for note in _leniency(scan)))


def _leniency(scan: ScanRecord) -> Iterator[str]:
    policy, summary = scan.gate_policy, scan.summary
    if policy and scan.result == "incomplete":
        yield "It is set to let an incomplete scan through."
    if not (policy and summary and summary.failures):
        return
    if not policy.block_on:
        yield "It is set not to block on failures of any severity."
    elif not any(getattr(summary, each) for each in policy.block_on):
        *first, last = policy.block_on
        yield f"It blocks only on {', '.join(first)}{' or ' * bool(first)}{last} failures."
    elif policy.block_on_new_only:
        yield "It blocks only on new failures."


def gap_of(report: Report) -> str | None:
    """Why this target makes a run incomplete, if it does."""
    if report.coverage is None:
        return None if report.scan.passed_over else refusal_of(report.scan)
    return " ".join(each.message for each in report.limitations if each.incomplete) or None


def automatic_fix_of(rule_id: str) -> str | None:
    remedy = remedy_of(rule_id)
    if remedy is None or remedy.how == "none":
        return None
    command = f"`preflight fix{f' {remedy.option}' if remedy.option else ''}`"
    return f"{command} can fix this{' once you answer its question' if remedy.how == 'question' else ''}."


def changes_of(changes: BaselineChanges) -> str:
    others = (
        (changes.removed, "removed with their page or document"),
        (changes.unchecked, "not checked this time"),
        (changes.not_compared, "not compared"),
    )
    always = f"{changes.new:,} new, {changes.recurring:,} recurring, {changes.resolved:,} resolved"
    return ", ".join([always, *(f"{count:,} {words}" for count, words in others if count)])


def where(finding: Finding) -> str:
    """As an author would look for it. `quoted` and `path_to` give the rest of the location."""
    parts = (readable_url(finding.page.url) if finding.page else None, where_inside(finding))
    return ", ".join(filter(None, parts))


def where_inside(finding: Finding) -> str:
    """Within its page or document."""
    return where_in(finding.location)


def where_in(place: Place) -> str:
    parts = [place.get("file")]
    parts.append(f"sheet “{place['sheet']}”" if place.get("sheet") else place.get("part"))
    if cells := place.get("cells"):
        parts.append(f"{'cell' if cells.isalnum() else 'cells'} {cells}")
    parts += [f"{word} {number}" for word, number in _numbers(place) if number]
    parts.append(f"{'titled' if 'slide' in place else 'under'} “{place['heading']}”" if place.get("heading") else None)
    parts.append(f"reached by: {place['state']}" if place.get("state") else None)
    parts.append(f"near “{place['near']}”" if place.get("near") else None)
    parts.append(f"“{place['name']}”" if place.get("name") else None)
    return ", ".join(filter(None, parts))


def _numbers(place: Place) -> list[tuple[str, int | None]]:
    return [
        ("slide", place["slide"]) if "slide" in place else ("page", place.get("page_number")),
        ("line", place.get("line")),
        ("table", place.get("table")),
        ("row", place.get("row")),
        ("column", place.get("column")),
        ("paragraph", None if "table" in place else place.get("paragraph")),
    ]


def other_places(finding: Finding) -> list[str]:
    """A line for each."""
    return [
        ", ".join(filter(None, (where_in(each), path_to(each), each.get("excerpt") and f"“{each['excerpt']}”")))
        for each in finding.other_places
    ]


def path_to(place: Place) -> str:
    path = place.get("selector") or place.get("structure_path") or ""
    return f"{path} (in the frame {place['frame']})" if place.get("frame") else path


def quoted(place: Place) -> str:
    return "\n".join(filter(None, (place.get("snippet"), place.get("excerpt"))))


@cache
def profile_title(profile_id: str) -> str:
    profile = profile_by_id(profile_id)
    return profile.title if profile else profile_id


def cited(requirements: Iterable[RequirementRef]) -> str:
    by_profile: dict[str, list[str]] = {}
    for each in requirements:
        by_profile.setdefault(each.profile, []).append(each.id)
    return "; ".join(f"{profile_title(profile)}: {', '.join(ids)}" for profile, ids in by_profile.items())


def ended_at(scan: ScanRecord) -> datetime:
    return (scan.completed_at or scan.updated_at).astimezone(UTC)


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def facts_of(report: Report) -> Facts:
    """What was scanned, and how."""
    scan, asset = report.scan, report.scan.asset
    yield "Scan", f"{scan.name} ({scan.id})"
    yield "Status", scan.status + (f" ({scan.failure.code})" if scan.failure else "")
    yield "Project", scan.project_id
    yield "Environment", scan.environment
    if asset:
        yield "Final URL", asset.get("final_url")
        yield "Viewport", asset.get("viewport")
        yield "SHA-256 of the URL" if "url" in asset else "SHA-256", asset["sha256"]
    yield "Pages found by", scan.site.discovery_method if scan.site else None
    yield "Baseline", scan.baseline.scan_id if scan.baseline else None
    yield from shared_facts_of([report])


def shared_facts_of(reports: Iterable[Report]) -> Facts:
    scans = [report.scan for report in reports]

    def distinct(values: Iterable[str]) -> str:
        return ", ".join(dict.fromkeys(values))

    yield "Ended", moment(max(map(ended_at, scans)))
    yield "Profiles", distinct(each for scan in scans for each in scan.resolved_profiles)
    yield "Rule pack", distinct(f"{pack.id}, version {pack.version}" for scan in scans if (pack := scan.rule_pack))
    yield "Depth", distinct(scan.options.depth for scan in scans)
    yield "Engines", distinct(" ".join(each) for scan in scans for each in sorted(scan.engine_versions.items()))
    for key, value in sorted({each for scan in scans for each in scan.metadata.items()}):
        yield f"Metadata: {key}", value
