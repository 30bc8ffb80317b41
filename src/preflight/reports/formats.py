"""The report formats. A renderer is imported when it is first used."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Literal

from preflight.reports.model import Report

FormatName = Literal["json", "html", "xlsx", "acr", "openacr", "sarif", "junit", "markdown", "csv", "data", "evidence"]
WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SECTION_508 = "us-section-508-ict"
# The HTML report's own policy, which allows its one script and style by digest, narrows this further.
HTML_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; sandbox allow-scripts allow-modals"
)


@dataclass(frozen=True, slots=True)
class Format:
    media_type: str
    suffix: str


FORMATS: dict[FormatName, Format] = {
    "json": Format("application/vnd.service.report+json", ".json"),
    "html": Format("text/html", ".html"),
    "xlsx": Format(WORKBOOK, ".xlsx"),
    "acr": Format(WORKBOOK, "-acr.xlsx"),
    "openacr": Format("application/yaml", "-openacr.yaml"),
    "sarif": Format("application/sarif+json", ".sarif"),
    "junit": Format("application/xml", "-junit.xml"),
    "markdown": Format("text/markdown", ".md"),
    "csv": Format("text/csv", ".csv"),
    "data": Format("application/zip", "-data.zip"),
    "evidence": Format("application/vnd.service.evidence+json", "-evidence.json"),
}
COMBINED: tuple[FormatName, ...] = ("html", "xlsx", "acr", "openacr", "sarif", "junit", "markdown", "csv")


def covers_section_508(profile_ids: Iterable[str]) -> bool:
    return any(profile_id.startswith(f"{SECTION_508}@") for profile_id in profile_ids)


def conformance_formats(profile_ids: Sequence[str]) -> tuple[FormatName, ...]:
    """Those that can be made on request. OpenACR's catalog is that of Section 508."""
    if covers_section_508(profile_ids):
        return "acr", "openacr"
    return ("acr",) if any(each.startswith("wcag-") for each in profile_ids) else ()


def formats_of(profile_ids: Iterable[str], *, site: bool) -> list[FormatName]:
    """What a finished scan seals, besides its evidence."""
    names: list[FormatName] = ["json", "html", "xlsx", "sarif", "junit", "markdown", "csv"]
    if covers_section_508(profile_ids):
        names += ["acr", "openacr"]
    return [*names, "data"] if site else names


def write_report(name: FormatName, report: Report, out: IO[bytes]) -> None:
    write: Callable[[Report, IO[bytes]], None] = getattr(
        import_module(f"preflight.reports.{name}_report"), f"write_{name}"
    )
    write(report, out)


def write_combined(name: FormatName, reports: Sequence[Report], out: IO[bytes]) -> None:
    """One report of several targets, worst first. A single target gets its own report."""
    from preflight.reports.overview import ranked

    if name not in COMBINED or not reports:
        raise ValueError(f"A combined report needs at least one target, and one of the formats {', '.join(COMBINED)}.")
    if len(reports) == 1:
        write_report(name, reports[0], out)
    else:
        import_module(f"preflight.reports.{name}_report").write_combined(ranked(reports), out)
