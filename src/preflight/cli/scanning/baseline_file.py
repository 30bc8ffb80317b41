"""An earlier run's JSON output as the baseline of this one."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from preflight.assessment.baseline import Baseline
from preflight.assessment.extent import DAMAGED, Extent
from preflight.assessment.gate import gate_without_result
from preflight.assessment.plan import GatePolicy
from preflight.assessment.records import FIRST_RELEASE_TYPES
from preflight.cli.scanning.records import listed_only
from preflight.cli.scanning.targets import Target
from preflight.cli.scanning.texts import read_text
from preflight.cli.terminal import UsageError, note
from preflight.platform import clock, serial
from preflight.platform.ids import new_id
from preflight.platform.urls import path_of
from preflight.reports.comparison import compared, extent_of, marks_of
from preflight.reports.json_report import read_json
from preflight.reports.model import REMOVED, Failure, Report, ScanRecord, Transition
from preflight.standards.kinds import kind_named


class BaselineFile:
    def __init__(self, path: Path, targets: Sequence[Target]) -> None:
        try:
            reports = _read_reports(read_text(path))
        except (ValueError, serial.DecodeError, RecursionError):
            reports = []
        if not reports:
            raise UsageError(f"{path} is not the whole output of `preflight scan --format json`. Make it again.")
        self._reports = {each.scan.asset_key: each for each in reports if not each.scan.removed}
        self._known_types = next((each.coverage.known_types for each in reports if each.coverage), FIRST_RELEASE_TYPES)
        self._folders = {target.root for target in targets if target.in_folder}
        keys = {target.key for target in targets}
        self._unpaired = {key: each for key, each in self._reports.items() if key not in keys}
        self._of_one_folder = len({_folder_of(each) for each in self._reports.values()} - {None}) == 1

    def apply(self, target: Target, report: Report, policy: GatePolicy) -> Report:
        scan, earlier = report.scan, self._pair(report.scan)
        kind = kind_named(target.path)
        # Upgrading must not turn a gate red over files that the baseline's release never opened.
        never_opened = target.in_folder and kind and kind.type not in self._known_types and policy.block_on_new_only
        if scan.result is None:
            changes = self._baseline(earlier).compare([], Extent(frozenset())).changes if earlier else None
            report = replace(report, scan=replace(scan, baseline=changes))
            return listed_only(report) if never_opened else report
        if (
            earlier
            and earlier.scan.result
            and (aspect := scan.comparison_kind().difference(earlier.scan.comparison_kind()))
        ):
            message = f"The baseline of this target has another {aspect}. Make it again with this run's options."
            failure, gate = Failure("baseline_incompatible", message, "normalizing"), gate_without_result(policy)
            blank = replace(scan, result=None, risk_score=None, summary=None, coverage=None)
            return Report(scan=replace(blank, status="rejected", failure=failure, quality_gate=gate))
        return compared(
            report, self._baseline(earlier), replace(policy, fail_on_incomplete=False) if never_opened else policy
        )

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
            note(f"The baseline has {left_out:,} more findings, in targets that this run did not scan.")

    def _baseline(self, earlier: Report | None) -> Baseline:
        failure = earlier.scan.failure if earlier else None
        is_file = earlier is not None and "url" not in (earlier.scan.asset or {})
        # A file that could not be read hid nothing from the baseline that anyone accepted.
        if earlier is None or (
            failure and is_file and failure.code in (*DAMAGED, "fetch_failed", "unsupported_media_type")
        ):
            return Baseline(earlier.scan.id if earlier else "", Extent.of_nothing(self._known_types), [])
        return Baseline(earlier.scan.id, extent_of(earlier), marks_of(earlier))

    def _pair(self, scan: ScanRecord) -> Report | None:
        """By key. Else a URL pairs by its path, since a preview's host changes with each build, and a file that
        was only renamed pairs by its content."""
        if found := self._reports.get(scan.asset_key):
            return found
        if path := _url_path(scan):
            alike = [each for each in self._reports.values() if _url_path(each.scan) == path]
            alike = alike if len(alike) == 1 else []
        else:
            digest = scan.asset["sha256"] if scan.asset else None
            same = (each for each in self._unpaired.values() if each.scan.asset and each.scan.asset["sha256"] == digest)
            alike = list(filter(self._is_gone, same))
        if alike:
            self._unpaired.pop(alike[0].scan.asset_key, None)
        return alike[0] if alike else None

    def _is_gone(self, earlier: Report) -> bool:
        folder = _folder_of(earlier)
        folders = self._folders if self._of_one_folder else self._folders & {folder}
        return bool(folder and folders) and not any((each / earlier.scan.asset_key).exists() for each in folders)


def _folder_of(report: Report) -> Path | None:
    key, typed = report.scan.asset_key, report.target or ""
    is_file = "url" not in (report.scan.asset or {})
    return Path(typed.removesuffix(key)) if is_file and typed.endswith(key) else None


def _removal(earlier: Report, baseline: Baseline, extent: Extent) -> Report:
    now, was = clock.now(), earlier.scan
    record = ScanRecord(
        id=new_id("scn"),
        status="fetch_failed",
        asset=None,
        asset_key=was.asset_key,
        resolved_profiles=was.resolved_profiles,
        options=was.options,
        baseline=baseline.compare([], extent).changes,
        failure=REMOVED,
        state_transitions=[Transition("fetch_failed", now, REMOVED.code)],
        created_at=now,
        updated_at=now,
        completed_at=now,
    )
    return Report(scan=record, target=earlier.target)


def _url_path(scan: ScanRecord) -> str | None:
    url = scan.asset.get("url") if scan.asset else None
    return path_of(url) if url and url == scan.asset_key else None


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
