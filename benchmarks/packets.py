"""The cost of a large agenda packet: `python -m benchmarks.packets [PAGES]`, of 3,000 pages unless told.

It is scanned and fixed, and so is one of a tenth its size. Of each hundred pages, 69 are typed and have no tags,
30 are tagged and one is a scan. Every fifth has a photograph, which makes up the 400 MB.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pikepdf

from benchmarks.harness import PREFLIGHT, Measured, Verdicts, measure
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_PAGES
from tests.pdf.packets import PARTS, packet

BYTES_A_PAGE = 400_000_000 // 3000
MAX_MEGABYTES, MAX_GROWTH = 2000, 1.2
REFUSAL_SECONDS, CAP_MB = 10, 512


def run(command: str, source: Path, **options) -> Measured:
    """With nothing kept from an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--output-dir", source.parent / "fixed"] * (command == "fix")
        environment = os.environ | {"PREFLIGHT_CACHE_DIR": folder}
        arguments = [PREFLIGHT, command, source, "--format", "json", *flags]
        return measure(arguments, env=environment, stderr=subprocess.DEVNULL, **options)


def cost(source: Path, pages: int) -> tuple[float, float]:
    """The CPU of all processes for each page, and their peak of memory."""
    scan, fix = run("scan", source), run("fix", source)
    scanned, line = json.loads(scan.stdout)["scan"], json.loads(fix.stdout)
    if scanned["result"] != "detected_failures" or line["status"] != "fixed" or line["notes"]:
        sys.exit(f"{pages} pages: {scanned['failure'] or line['failure'] or line['notes']}")
    left = {rule["rule_id"] for rule in line["after"]["rules"] if rule["failed"]} - {"pdf.figure-alt"}
    with pikepdf.open(line["output"]) as pdf, pdf.open_outline() as outline:
        if left or len(outline.root) != len(PARTS) * pages // 100:
            sys.exit(f"{pages} pages: the copy has {len(outline.root)} bookmarks at the top, and fails {left}.")
    print(
        f"      {pages:,} pages, {source.stat().st_size / 1e6:.0f} MB: scan {scan.cpu_seconds:.1f} s of CPU and "
        f"{scan.peak_megabytes:,.0f} MB; fix {fix.cpu_seconds:.1f} s and {fix.peak_megabytes:,.0f} MB",
        flush=True,
    )
    return (scan.cpu_seconds + fix.cpu_seconds) / pages, max(scan.peak_megabytes, fix.peak_megabytes)


def growth(verdict: Verdicts, small: Path, large: Path, pages: int) -> None:
    # The machine's speed drifts during the long run, so a short one goes before it and after it.
    (before, _), (long, peak), (after, _) = (
        cost(*each) for each in ((small, pages // 10), (large, pages), (small, pages // 10))
    )
    ratio = 2 * long / (before + after)
    verdict(ratio <= MAX_GROWTH, f"A page costs {ratio:.2f} times the CPU of one in the short packet (at most 1.2)")
    verdict(peak < MAX_MEGABYTES, f"The peak of all processes is {peak:,.0f} MB (under {MAX_MEGABYTES:,})")


def past_the_limits(verdict: Verdicts, large: Path) -> None:
    longer, heavier = large.with_name("longer.pdf"), large.with_name("heavier.pdf")
    with pikepdf.open(large) as pdf:
        for _ in range(MAX_DOCUMENT_PAGES + 1 - len(pdf.pages)):
            pdf.add_blank_page()
        pdf.save(longer)
    os.truncate(large.rename(heavier), MAX_DOCUMENT_BYTES + 1)
    capped = partial(resource.setrlimit, resource.RLIMIT_DATA, (CAP_MB << 20,) * 2)
    for source, name, code in ((longer, "page", "page_limit_exceeded"), (heavier, "byte", "asset_too_large")):
        refusal = run("fix", source, preexec_fn=capped)
        found = (json.loads(refusal.stdout)["failure"] or {}).get("code")
        verdict(
            found == code and refusal.wall_seconds < REFUSAL_SECONDS,
            f"One {name} past the limit, with {CAP_MB} MB a process: {found} in {refusal.wall_seconds:.1f} s",
        )


def main(pages: str = "3000") -> int:
    verdict, count = Verdicts(), int(pages)
    if count % 1000:
        sys.exit("Give whole thousands of pages.")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.pdf"), Path(folder, "large.pdf")
        for path, own in ((small, count // 10), (large, count)):
            path.write_bytes(packet(own, own * BYTES_A_PAGE).save())
        growth(verdict, small, large, count)
        past_the_limits(verdict, large)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
