"""The installed command with each report format, against the JSON report as a floor: `python -m benchmarks.reports`."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import PREFLIGHT, Measured, Verdicts, measure
from preflight.reports.formats import COMBINED, FORMATS, SECTION_508, FormatName
from tests.docx.builder import PROSE, docx, p, picture

FEW, MANY = 1000, 10_000
NAMES: tuple[FormatName, ...] = ("json", *COMBINED)
MOST_GROWTH = 12
MOST_TIMES_JSON = 4
_PER_PARAGRAPH = 20


def document(count: int) -> bytes:
    """Each picture lacks alt text."""
    pictures = [picture(name=f"Picture {number}", size=(40, 40)) for number in range(count)]
    return docx(PROSE, *(p(*pictures[start : start + _PER_PARAGRAPH]) for start in range(0, count, _PER_PARAGRAPH)))


def scans(folder: Path, count: int) -> dict[FormatName, Measured]:
    (source := folder / f"{count}.docx").write_bytes(document(count))
    runs = {}
    for name in NAMES:
        report = folder / f"{count}{FORMATS[name].suffix}"
        command = [PREFLIGHT, "scan", source, "--profile", SECTION_508, "--format", name, "-o", report]
        with (log := folder / "errors.txt").open("wb") as errors:
            runs[name] = measure(command, stderr=errors)
        if runs[name].status != 1 or not report.exists():
            sys.exit(f"The scan for the {name} report ended with status {runs[name].status}.\n{log.read_text()}")
    found = len(json.loads((folder / f"{count}.json").read_bytes())["findings"])
    if found < count:
        sys.exit(f"The report has {found:,} findings, and should have {count:,}.")
    return runs


def main() -> int:
    verdict = Verdicts()
    with tempfile.TemporaryDirectory() as folder:
        few, many = (scans(Path(folder), count) for count in (FEW, MANY))
    for name, run in many.items():
        growth, times_json = (run.cpu_seconds / other.cpu_seconds for other in (few[name], many["json"]))
        verdict(
            growth <= MOST_GROWTH and times_json <= MOST_TIMES_JSON,
            f"{name}, {MANY:,} findings: {run.cpu_seconds:.1f} s of CPU, {run.peak_megabytes:.0f} MB; "
            f"{growth:.1f} times that for {FEW:,} (at most {MOST_GROWTH}), "
            f"{times_json:.1f} times that with JSON (at most {MOST_TIMES_JSON})",
        )
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
