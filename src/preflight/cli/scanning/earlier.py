"""One target of an earlier run, as much of it as a comparison needs."""

from dataclasses import dataclass
from pathlib import Path

from preflight.assessment.baseline import Kind, Mark
from preflight.assessment.extent import Extent
from preflight.platform.urls import path_of
from preflight.reports.comparison import extent_of, marks_of
from preflight.reports.model import Report, ScanRecord


@dataclass(frozen=True, slots=True)
class Earlier:
    scan_id: str
    key: str
    typed: str | None
    is_file: bool
    # Of a URL that has no other key.
    url_path: str | None
    sha256: str | None
    profiles: list[str]
    # None where it had no result.
    kind: Kind | None
    failure_code: str | None
    extent: Extent
    marks: list[Mark]

    @classmethod
    def of(cls, report: Report) -> "Earlier":
        scan = report.scan
        return cls(
            scan.id,
            scan.asset_key,
            report.target,
            "url" not in (scan.asset or {}),
            url_path_of(scan),
            scan.asset["sha256"] if scan.asset else None,
            scan.resolved_profiles,
            scan.comparison_kind() if scan.result else None,
            scan.failure.code if scan.failure else None,
            extent_of(report),
            marks_of(report),
        )

    @property
    def folder(self) -> Path | None:
        typed = self.typed or ""
        return Path(typed.removesuffix(self.key)) if self.is_file and typed.endswith(self.key) else None


def url_path_of(scan: ScanRecord) -> str | None:
    url = scan.asset.get("url") if scan.asset else None
    return path_of(url) if url and url == scan.asset_key else None
