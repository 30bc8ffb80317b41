"""Times the installed command on documents."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import PREFLIGHT, Measured, Verdicts, in_turns, measure

EVERY_PROFILE = "pdfua-1,pdfua-2,wcag-2.2-aaa,best-practices"


def scan(files: list[Path], *options: str, program: Path = PREFLIGHT) -> Measured:
    """A refused file would cost nothing, so each must have its result."""
    measured = measure([program, "scan", *files, "--format", "json", *options], stderr=subprocess.DEVNULL)
    statuses = [json.loads(line)["scan"]["status"] for line in measured.stdout.splitlines()]
    if statuses != ["completed"] * len(files):
        sys.exit(f"Only {statuses.count('completed')} of {len(files)} files were scanned.")
    return measured


def parse(files: list[Path]) -> Measured:
    measured = measure([sys.executable, Path(__file__).with_name("bare_parse.py"), *files])
    if measured.status:
        sys.exit("The bare parse failed.")
    return measured


def against_bare_parse(
    check: Verdicts, title: str, data: bytes, suffix: str, *, copies: int, most: float, megabytes: int = 300
) -> float:
    """Returns the CPU seconds a file. With enough copies, neither process's start decides the ratio."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.{suffix}") for number in range(copies)]
        for file in files:
            file.write_bytes(data)
        floor, ours = in_turns(lambda: parse(files), lambda: scan(files, "--profile", EVERY_PROFILE, "--jobs", "1"))
    ratio, each = ours.cpu_seconds / floor.cpu_seconds, ours.cpu_seconds / copies
    check(ratio <= most, f"{title}: {each:.2f} s of CPU a file, {ratio:.1f} times a bare parse (at most {most})")
    check(ours.peak_megabytes < megabytes, f"{title}: {ours.peak_megabytes:.0f} MB (under {megabytes})")
    return each
