"""The hours and the memory for a town's 3,000 documents, from a sample: `python -m benchmarks.estate [SIZE]`.

The mix is an assumption, and public test files are shorter than many towns' own. So the cost of a page is given too.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from benchmarks.accuracy.pdf import require_corpora
from benchmarks.accuracy.pdf_facts import is_crash
from benchmarks.harness import CORPORA, PREFLIGHT, Measured, Verdicts, measure

ESTATE, SAMPLE = 3000, 60
# The share of each kind, and where its files are.
MIX = (
    (0.50, ("pdf-gov/**/*.pdf", "pdf-real/gsa/*.pdf")),
    (0.20, ("pdf-scans/*.pdf",)),
    (0.15, ("docx/**/*.docx",)),
    (0.10, ("xlsx/**/*.xlsx",)),
    (0.05, ("pptx/**/*.pptx",)),
)
MIN_BUSY, MAX_MEGABYTES = 0.75, 2500


def draw(size: int, folder: Path) -> None:
    random = Random(1)
    for kind, (share, patterns) in enumerate(MIX):
        files = sorted(file for pattern in patterns for file in CORPORA.glob(pattern))
        for number, file in enumerate(random.sample(files, round(share * size))):
            shutil.copy(file, folder / f"{number:03}-{kind}{file.suffix}")


def run(*arguments: object, cache: str) -> tuple[Measured, list[dict]]:
    command = [PREFLIGHT, *arguments, "--jobs", 2, "--format", "json"]
    measured = measure(command, env=os.environ | {"PREFLIGHT_CACHE_DIR": cache}, stderr=subprocess.DEVNULL)
    return measured, [json.loads(line) for line in measured.stdout.splitlines()]


def main(size: str = str(SAMPLE)) -> int:
    require_corpora()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    check = Verdicts()
    with tempfile.TemporaryDirectory() as name:
        (sources := Path(name, "sources")).mkdir()
        draw(int(size), sources)
        count = len(list(sources.iterdir()))
        scan, scans = run("scan", sources, cache=name)
        fix, fixes = run("fix", sources, "--output-dir", Path(name, "fixed"), cache=name)
    pages = sum((each["scan"]["asset"] or {}).get("page_count") or 0 for each in scans)
    refused = [each for each in fixes if each["status"] == "refused"]
    is_whole = len(scans) == len(fixes) == count and not any(map(is_crash, fixes))
    check(is_whole, f"{count} documents of {pages} pages, with no crash. {len(refused)} are refused a fix")
    for title, each in (("scan", scan), ("fix, with both scans", fix)):
        hours, a_page = each.wall_seconds * ESTATE / count / 3600, each.cpu_seconds / pages
        cost = f"{hours:.2f} hours for {ESTATE:,} on two cores, {a_page:.3f} s of CPU a page"
        check(each.peak_megabytes < MAX_MEGABYTES, f"{title}: {cost}, {each.peak_megabytes:.0f} MB")
    busy = fix.cpu_seconds / 2 / fix.wall_seconds
    check(busy >= MIN_BUSY, f"The fix keeps the cores {busy:.0%} busy (at least {MIN_BUSY:.0%})")
    return check.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
