"""An earlier run's JSON output as the baseline of this one."""

import json
from dataclasses import replace
from pathlib import Path

from preflight.assessment.gate import gate_without_result
from preflight.assessment.plan import GatePolicy
from preflight.cli.scanning.texts import read_text
from preflight.cli.terminal import UsageError
from preflight.platform import serial
from preflight.platform.urls import path_of
from preflight.reports.comparison import compared
from preflight.reports.json_report import read_json
from preflight.reports.model import Failure, Report, ScanRecord


class BaselineFile:
    def __init__(self, path: Path) -> None:
        try:
            self._reports = {report.scan.asset_key: report for report in _read_reports(read_text(path))}
        except (ValueError, serial.DecodeError, RecursionError):
            self._reports = {}
        if not self._reports:
            raise UsageError(f"{path} is not the whole output of `preflight scan --format json`. Make it again.")

    def apply(self, report: Report, policy: GatePolicy) -> Report:
        scan, earlier = report.scan, self._pair(report.scan)
        if scan.result is None:
            return report
        if (
            earlier
            and earlier.scan.result
            and (aspect := scan.comparison_kind().difference(earlier.scan.comparison_kind()))
        ):
            message = f"The baseline of this target has another {aspect}. Make it again with this run's options."
            failure, gate = Failure("baseline_incompatible", message, "normalizing"), gate_without_result(policy)
            blank = replace(scan, result=None, risk_score=None, summary=None, coverage=None)
            return Report(scan=replace(blank, status="rejected", failure=failure, quality_gate=gate))
        return compared(report, earlier, policy)

    def _pair(self, scan: ScanRecord) -> Report | None:
        """A preview's host and port change with each build, so a URL also pairs by its path, where that is unique."""
        if found := self._reports.get(scan.asset_key):
            return found
        same_path = [
            each for each in self._reports.values() if _url_path(scan) and _url_path(each.scan) == _url_path(scan)
        ]
        return same_path[0] if len(same_path) == 1 else None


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
