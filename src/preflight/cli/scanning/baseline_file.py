"""An earlier run as the baseline of this one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from preflight.assessment.baseline import Baseline
from preflight.assessment.extent import DAMAGED, Extent, shared_faults
from preflight.assessment.gate import gate_without_result
from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import UNSTATED_KNOWN_TYPES
from preflight.cli.scanning import short_baseline
from preflight.cli.scanning.earlier import Earlier, url_path_of
from preflight.cli.scanning.targets import Target
from preflight.cli.scanning.texts import read_text
from preflight.cli.terminal import UsageError, note
from preflight.platform import clock, serial
from preflight.platform.ids import new_id
from preflight.reports.comparison import compared
from preflight.reports.json_report import read_json
from preflight.reports.model import REMOVED, Failure, Options, Report, ScanRecord, Transition


class BaselineFile:
    def __init__(self, path: Path, targets: Sequence[Target]) -> None:
        try:
            entries = _read(read_text(path))
        except (ValueError, KeyError, serial.DecodeError, RecursionError):
            entries = []
        if not entries:
            raise UsageError(
                f"{path} is not the whole output of `preflight baseline` or `preflight scan --format json`. "
                "Make it again."
            )
        self._entries = {each.key: each for each in entries}
        self._known_types = next((each.extent.known_types for each in entries if each.kind), UNSTATED_KNOWN_TYPES)
        self._template_faults = _template_faults(entries)
        self._folders = {target.root for target in targets if target.in_folder}
        keys = {target.key for target in targets}
        self._unpaired = {key: each for key, each in self._entries.items() if key not in keys}
        self._of_one_folder = len({each.folder for each in entries} - {None}) == 1

    def apply(self, report: Report, policy: GatePolicy) -> Report:
        scan, earlier = report.scan, self._pair(report.scan)
        if scan.result is None:
            changes = self._baseline(earlier).compare([], Extent(frozenset())).changes if earlier else None
            return replace(report, scan=replace(scan, baseline=changes))
        if earlier and earlier.kind and (aspect := scan.comparison_kind().difference(earlier.kind)):
            message = f"The baseline of this target has another {aspect}. Make it again with this run's options."
            failure, gate = Failure("baseline_incompatible", message, "normalizing"), gate_without_result(policy)
            blank = replace(scan, result=None, risk_score=None, summary=None, coverage=None)
            return Report(scan=replace(blank, status="rejected", failure=failure, quality_gate=gate))
        if (
            earlier
            and earlier.failure_code in ("unsupported_media_type", "legacy_word_format")
            and "converted_from" in (scan.asset or {})
        ):
            # Its issues were there when the baseline was made, by a run that could not convert it.
            return compared(report, Baseline(earlier.scan_id, Extent(frozenset()), []), policy)
        return compared(report, self._baseline(earlier), policy)

    def removed(self) -> Iterator[Report]:
        """Once all targets are done: an entry for each file that had findings and is gone from its folder."""
        left_out = 0
        for earlier in self._unpaired.values():
            baseline = self._baseline(earlier)
            if not self._is_gone(earlier):
                left_out += len(baseline.marks)
            elif baseline.marks:
                scopes = frozenset(mark.scope for mark in baseline.marks)
                yield _removal(earlier, baseline, Extent(frozenset(), gone=scopes))
        if left_out:
            note(f"The baseline has {left_out:,} more issues, in targets that this run did not scan.")

    def _baseline(self, earlier: Earlier | None) -> Baseline:
        # A file that could not be read hid nothing from the baseline that anyone accepted.
        unread = (*DAMAGED, "fetch_failed", "unsupported_media_type")
        if earlier is None or (earlier.is_file and earlier.failure_code in unread):
            nothing = Extent.of_nothing(self._known_types, self._template_faults)
            return Baseline(earlier.scan_id if earlier else "", nothing, [])
        return Baseline(earlier.scan_id, earlier.extent, earlier.marks)

    def _pair(self, scan: ScanRecord) -> Earlier | None:
        """By key. Else a URL pairs by its path, since a preview's host changes with each build, and a file that
        was only renamed pairs by its content."""
        if found := self._entries.get(scan.asset_key):
            return found
        if path := url_path_of(scan):
            alike = [each for each in self._entries.values() if each.url_path == path]
            alike = alike if len(alike) == 1 else []
        else:
            digest = scan.asset["sha256"] if scan.asset else None
            alike = [each for each in self._unpaired.values() if digest and each.sha256 == digest]
            alike = list(filter(self._is_gone, alike))
        if alike:
            self._unpaired.pop(alike[0].key, None)
        return alike[0] if alike else None

    def _is_gone(self, earlier: Earlier) -> bool:
        folders = self._folders if self._of_one_folder else self._folders & {earlier.folder}
        return bool(earlier.folder and folders) and not any((each / earlier.key).exists() for each in folders)


def _template_faults(entries: Sequence[Earlier]) -> frozenset[str]:
    """Of the pages taken as one site. 1.0.0b1 noted no templates, so there a fault counts that two pages share."""
    pages = [each for each in entries if each.kind and each.kind.asset_type in ("html", "url")]
    noted = Counter(fault for each in pages for fault in {mark.template for mark in each.marks} if fault)
    old = (each for each in pages if each.extent.sign_in_pages is None)
    repeated = Counter(fault for each in old for fault in {mark.fingerprint for mark in each.marks})
    return frozenset((*shared_faults(noted, len(pages)), *shared_faults(repeated, 2)))


def _removal(earlier: Earlier, baseline: Baseline, extent: Extent) -> Report:
    now = clock.now()
    record = ScanRecord(
        id=new_id("scn"),
        status="fetch_failed",
        asset=None,
        asset_key=earlier.key,
        resolved_profiles=earlier.profiles,
        options=Options(),
        baseline=baseline.compare([], extent).changes,
        failure=REMOVED,
        state_transitions=[Transition("fetch_failed", now, REMOVED.code)],
        created_at=now,
        updated_at=now,
        completed_at=now,
    )
    return Report(scan=record, target=earlier.typed)


def _read(text: str) -> list[Earlier]:
    if short_baseline.is_short(text):
        return short_baseline.decode(text)
    return [Earlier.of(each) for each in _read_reports(text) if not each.scan.removed]


def _read_reports(text: str) -> list[Report]:
    try:
        return [read_json(line) for line in text.split("\n") if line.strip()]
    except serial.DecodeError:
        pass
    # A formatter may have spread the reports over many lines, or gathered them in a list.
    documents, rest = [], text.strip()
    while rest:
        document, end = json.JSONDecoder().raw_decode(rest)
        documents += document if isinstance(document, list) else [document]
        rest = rest[end:].lstrip()
    return [read_json(json.dumps(document)) for document in documents]
