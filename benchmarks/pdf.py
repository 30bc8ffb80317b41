"""CPU and memory of PDF scans, against veraPDF on the same files: `python -m benchmarks.pdf`."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks import verapdf
from benchmarks.accuracy.pdf import CORPORA, require_corpora
from benchmarks.accuracy.pdf_samples import LOOKS, Writer, print_with_chromium
from preflight.engines.pdf.opening import count_pages

# A whole run in a new interpreter, as veraPDF's includes the start of Java.
SCAN = """
import sys
from pathlib import Path
from benchmarks.accuracy.pdf import findings
for name in sys.argv[2:]:
    findings(Path(name).read_bytes(), *sys.argv[1].split())
"""
EVERY_PROFILE = "pdfua-1 pdfua-2 wcag-2.2-aaa best-practices"
SECTIONS_PER_PAGE = 1.46


def measure(command: list[str], succeeded: tuple[int, ...]) -> tuple[float, int]:
    """CPU seconds and peak megabytes, of the process and all that it waited for."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in succeeded:
        sys.exit(f"{command[0]} ended with status {process.returncode}.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def compare(title: str, profiles: str, files: list[Path]) -> None:
    ours, our_peak = measure([sys.executable, "-c", SCAN, profiles, *map(str, files)], (0,))
    theirs, their_peak = measure(verapdf.command(files), (0, 1))  # 1: a file does not conform
    print(f"{title:36} {ours:7.1f} {our_peak:7} {theirs:9.1f} {their_peak:10} {theirs / ours:10.1f}")


def report_of(pages: int, folder: str) -> Path:
    path = Path(folder, f"{pages}.pdf")
    look = replace(LOOKS[0], sections=round(pages * SECTIONS_PER_PAGE))
    path.write_bytes(print_with_chromium([Writer(look, 1, office=False).html()])[0])
    return path


def main() -> None:
    require_corpora()
    print(f"{'':36} {'CPU s':>7} {'peak MB':>7} {'veraPDF s':>9} {'veraPDF MB':>10} {'times less':>10}")
    real = sorted(CORPORA.glob("pdf-real/*/*.pdf"))
    compare(f"pdfua-1, {len(real)} real files", "pdfua-1", real)
    with tempfile.TemporaryDirectory() as folder:
        long = report_of(500, folder)
        compare(f"every rule, {count_pages(long.read_bytes())} tagged pages", EVERY_PROFILE, [long])


if __name__ == "__main__":
    main()
