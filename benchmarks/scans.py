"""The cost of fixing scans: `python -m benchmarks.scans [peer [PAGES] | growth [PAGES]]`.

`peer` compares it with OCRmyPDF's on real scans. `growth` compares a file of PAGES, 50 unless told, with one ten
times as long. Their pages are short, so that it ends within minutes; `growth 5` is quicker still.
"""

import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import pikepdf
from PIL import Image, ImageDraw, ImageFont

from benchmarks.harness import CORPORA, PREFLIGHT, Measured, Verdicts, installed, measure
from training.pages.words import Words

PEER_PAGES, PAGES = 20, 50
MAX_GROWTH, MAX_MEGABYTES = 11, 1500


def _fix(source: Path, pages: int) -> Measured:
    """With nothing kept from an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        command = [PREFLIGHT, "fix", source, "--output-dir", Path(folder, "fixed"), "--format", "json"]
        run = measure(command, env=os.environ | {"PREFLIGHT_CACHE_DIR": folder}, stderr=subprocess.DEVNULL)
    changes = json.loads(run.stdout)["changes"]
    if sum(change["count"] for change in changes if change["rule_id"] == "pdf.scanned-page") < 0.8 * pages:
        sys.exit(f"The pages of {source.name} were not recognized.")
    return run


def real_scans(target: Path, count: int) -> None:
    """First pages, of files from all over the set."""
    sources = sorted((CORPORA / "pdf-scans").glob("*.pdf"))
    opened = [pikepdf.open(sources[index * len(sources) // count]) for index in range(count)]
    with pikepdf.new() as pdf:
        pdf.pages.extend(each.pages[0] for each in opened)
        pdf.save(target)


def _short_scans(target: Path, count: int) -> None:
    """Letter pages at 200 dpi, each with four lines of its own."""
    font, opened = ImageFont.load_default(30), []
    with pikepdf.new() as pdf:
        for seed in range(count):
            words, picture = Words(Random(seed)), Image.new("1", (1700, 2200), 1)
            text = "\n".join(f"{words.sentence(6, 9)} {words.value('money')}" for _ in range(4))
            ImageDraw.Draw(picture).multiline_text((200, 700), text, font=font, spacing=14)
            picture.save(saved := io.BytesIO(), "PDF", resolution=200)
            opened.append(pikepdf.open(saved))
            pdf.pages.append(opened[-1].pages[0])
        pdf.save(target)


def peer(verdict: Verdicts, folder: Path, pages: int = PEER_PAGES) -> None:
    real_scans(source := folder / "real.pdf", pages)
    # Without PDF/A, which would have it run Ghostscript as well.
    program = installed("ocrmypdf==17.13.0") / "ocrmypdf"
    theirs = measure([program, "-q", "--deskew", "--force-ocr", "--output-type", "pdf", source, folder / "peer.pdf"])
    if theirs.status:
        sys.exit("OCRmyPDF failed. It needs Tesseract with its English data.")
    ours = _fix(source, pages)
    verdict(
        ours.cpu_seconds <= theirs.cpu_seconds,
        f"{pages} real pages: {ours.cpu_seconds:.1f} s of CPU and {ours.peak_megabytes:.0f} MB; OCRmyPDF "
        f"{theirs.cpu_seconds:.1f} s. That is {ours.cpu_seconds / theirs.cpu_seconds:.2f} of it (at most 1)",
    )


def growth(verdict: Verdicts, folder: Path, pages: int = PAGES) -> None:
    for count in (pages, 10 * pages):
        _short_scans(folder / f"{count}.pdf", count)
    # The machine's speed drifts during the long run, so a short one goes before it and after it.
    before, long, after = (_fix(folder / f"{count}.pdf", count) for count in (pages, 10 * pages, pages))
    ratio = 2 * long.cpu_seconds / (before.cpu_seconds + after.cpu_seconds)
    verdict(
        ratio <= MAX_GROWTH,
        f"{10 * pages} pages: {long.cpu_seconds:.1f} s of CPU, {ratio:.1f} times that of {pages} (at most "
        f"{MAX_GROWTH}; {before.cpu_seconds:.1f} s before and {after.cpu_seconds:.1f} s after)",
    )
    verdict(long.peak_megabytes < MAX_MEGABYTES, f"They take {long.peak_megabytes:.0f} MB (under {MAX_MEGABYTES:,})")


def main(only: str = "", *pages: str) -> int:
    verdict, parts = Verdicts(), {"": (peer, growth), "peer": (peer,), "growth": (growth,)}
    with tempfile.TemporaryDirectory() as folder:
        for part in parts[only]:
            part(verdict, Path(folder), *map(int, pages))
    return verdict.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
