"""The JSON report, written on one line and a finding at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO

from preflight.assessment.embeds import Embedded
from preflight.assessment.records import Coverage, Finding, RepairItem
from preflight.engines.contract import Limitation, PageLayout, PageView
from preflight.platform import serial
from preflight.reports.model import DISCLAIMER, SCHEMA_VERSION, IssueGroup, PageRecord, Report, ScanRecord
from preflight.standards.legal import LegalAssessment


@dataclass(slots=True)
class JsonReport:
    """The document that `write_json` writes."""

    schema_version: str
    scan: ScanRecord
    findings: list[Finding]
    coverage: Coverage | None
    repair_plan: list[RepairItem] | None
    legal: list[LegalAssessment]
    limitations: list[Limitation]
    disclaimer: str
    layouts: list[PageLayout] = field(default_factory=list)
    pages: list[PageRecord] = field(default_factory=list)
    issue_groups: list[IssueGroup] = field(default_factory=list)
    target: str | None = None
    views: list[PageView] = field(default_factory=list)
    embeds: list[Embedded] = field(default_factory=list)


def write_json(report: Report, out: IO[bytes]) -> None:
    head = {
        "schema_version": SCHEMA_VERSION,
        **({} if report.target is None else {"target": report.target}),
        "scan": report.scan,
        "coverage": report.coverage,
        "repair_plan": report.repair_plan,
        "legal": report.legal,
        "limitations": report.limitations,
        "layouts": report.layouts,
        "views": report.views,
        "embeds": report.embeds,
        "disclaimer": DISCLAIMER,
    }
    out.write(serial.encode(head).removesuffix(b"}"))
    if report.scan.kind == "site":
        _write_member("issue_groups", report.issue_groups, out)
        _write_member("pages", report.pages, out)
    _write_member("findings", report.findings, out)
    out.write(b"}\n")


def read_json(data: bytes | str) -> Report:
    """Raises `serial.DecodeError`."""
    document = serial.decode(data, JsonReport)
    return Report(**{name: getattr(document, name) for name in Report.__dataclass_fields__ if hasattr(document, name)})


def _write_member(name: str, records: Iterable[object], out: IO[bytes]) -> None:
    out.write(f',"{name}":['.encode())
    for index, record in enumerate(records):
        out.write(b"," + serial.encode(record) if index else serial.encode(record))
    out.write(b"]")
