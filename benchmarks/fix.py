"""CPU and memory of `preflight fix` on 500 pages, against `preflight scan`: `python -m benchmarks.fix`."""

import json
import sys
import tempfile
from pathlib import Path

import pikepdf
from pikepdf import Dictionary, Name

from benchmarks.harness import PREFLIGHT, Verdicts, in_turns, measure
from benchmarks.pdf import report_of

MOST_SCANS, MOST_MEGABYTES = 4, 700


def spoil(path: Path) -> int:
    """Gives it the faults that real tagged files have most, on every page. Returns its number of pages."""
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        del pdf.pages[500:]
        for key in ("/Lang", "/Outlines", "/ViewerPreferences", "/Metadata"):
            pdf.Root[key] = Dictionary()
            del pdf.Root[key]
        for each in pdf.objects:
            if isinstance(each, Dictionary) and each.get("/Type") == "/StructElem":
                each.S = {"/H2": Name.H3, "/H3": Name.H4}.get(str(each.S), each.S)
                if each.S == "/TH" and "/A" in each:
                    del each.A
        for page in pdf.pages:
            page.contents_add(pdf.make_stream(b"q 0.5 G 36 20 m 400 20 l S Q\n"), prepend=True)
        pdf.save(path)
        return len(pdf.pages)


def main() -> int:
    report = Verdicts()
    with tempfile.TemporaryDirectory() as folder:
        source = report_of(520, folder)
        pages = spoil(source)
        scan, fix = in_turns(
            lambda: measure([PREFLIGHT, "scan", source, "--format", "json"]),
            lambda: measure([PREFLIGHT, "fix", source, "--format=json", "--output-dir", tempfile.mkdtemp(dir=folder)]),
        )
    line = json.loads(fix.stdout)
    changes = sum(change["count"] for change in line["changes"])
    report(line["status"] == "fixed" and not line["notes"], f"{pages} pages {line['status']}, with {changes} changes")
    ratio = fix.cpu_seconds / scan.cpu_seconds
    times = f"fix {fix.cpu_seconds:.1f} s of CPU, scan {scan.cpu_seconds:.1f} s"
    report(ratio <= MOST_SCANS, f"{times}: {ratio:.1f} times (at most {MOST_SCANS})")
    report(fix.peak_megabytes < MOST_MEGABYTES, f"{fix.peak_megabytes:.0f} MB at the peak (under {MOST_MEGABYTES})")
    return report.status


if __name__ == "__main__":
    sys.exit(main())
