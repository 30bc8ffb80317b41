"""The CPU that tagging takes, beside OpenDataLoader's, and how it grows: `python -m benchmarks.pdf_tagging`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pikepdf

from benchmarks.accuracy.pdf_tagging import PREFLIGHT, answer_keys, stripped
from benchmarks.harness import Measured, Verdicts, installed, measure

PEER = "opendataloader-pdf==2.5.16"
# Ten times the pages may take this many times the CPU, beyond that of a run on one page.
MAX_GROWTH = 12.5


def _peer() -> Path:
    if not shutil.which("java"):
        sys.exit("OpenDataLoader needs java on the PATH.")
    return installed(PEER) / "opendataloader-pdf"


def _fix(files: list[Path], output: Path) -> Measured:
    """With nothing kept from an earlier run."""
    command = [PREFLIGHT, "fix", *files, "--output-dir", output, "--format", "json"]
    with tempfile.TemporaryDirectory() as cache:
        run = measure(command, env=os.environ | {"PREFLIGHT_CACHE_DIR": cache}, stderr=subprocess.DEVNULL)
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    if sum(any(change["rule_id"] == "pdf.tagged" for change in line["changes"]) for line in lines) != len(files):
        sys.exit("preflight fix did not tag every file.")
    return run


def _repeated(source: Path, pages: int, target: Path) -> Path:
    """Each page has its own stream, as in a real document."""
    with pikepdf.open(source) as pdf:
        originals = list(pdf.pages)
        for index in range(len(originals), pages):
            pdf.pages.append(originals[index % len(originals)])
            page = pdf.pages[-1]
            page.Contents, page.Annots = pdf.make_stream(page.Contents.read_bytes()), []
        del pdf.pages[pages:]
        pdf.save(target)
    return target


def main() -> int:
    verdict = Verdicts()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = stripped(answer_keys(), folder / "bare")
        options = ["-f", "tagged-pdf", "--table-method", "cluster", "-q", "-o", folder / "peer"]
        peer = measure([_peer(), *files, *options], stderr=subprocess.DEVNULL)
        if len(list((folder / "peer").glob("*.pdf"))) != len(files):
            sys.exit("OpenDataLoader did not tag every file.")
        ours = _fix(files, folder / "fixed")
        ratio = ours.cpu_seconds / peer.cpu_seconds
        verdict(
            ratio <= 1,
            f"{len(files)} files, with both scans and the checks: {ours.cpu_seconds:.1f} s of CPU, {ratio:.2f} of "
            f"OpenDataLoader's {peer.cpu_seconds:.1f} s (at most 1; the aim is 0.5)",
        )
        # A report with headings, lists, tables and figures.
        report = next(bare for key, bare in zip(answer_keys(), files, strict=True) if key.name == "fpki-imp.pdf")
        one, short, long = (_fix([_repeated(report, n, folder / f"{n}.pdf")], folder / "long") for n in (1, 50, 500))
        growth = (long.cpu_seconds - one.cpu_seconds) / (short.cpu_seconds - one.cpu_seconds)
        verdict(
            growth <= MAX_GROWTH,
            f"1, 50 and 500 pages: {one.cpu_seconds:.1f}, {short.cpu_seconds:.1f} and {long.cpu_seconds:.1f} s, "
            f"a growth of {growth:.1f} (at most {MAX_GROWTH}), and {long.peak_megabytes:.0f} MB",
        )
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
