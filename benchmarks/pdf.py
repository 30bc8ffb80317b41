"""The installed command on PDFs, against its peers and the first release: `python -m benchmarks.pdf`."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import first_release, verapdf
from benchmarks.accuracy.pdf import require_corpora
from benchmarks.accuracy.pdf_samples import LOOKS, Writer, print_with_chromium
from benchmarks.documents import EVERY_PROFILE, scan
from benchmarks.harness import CORPORA, EXAMPLES, Measured, Verdicts, in_turns, installed, measure
from preflight.engines.pdf.opening import count_pages

# So many sections of a sample report fill a page.
SECTIONS_PER_PAGE = 1.39
SMALL_ROUNDS = 11
# The package has no command, so this is the shortest program that gives each file's full report.
PAGE_VALIDATION = """
import page, sys
for file in sys.argv[1:]:
    print(page.validate_pdf(file, profile="ua1").to_json(), end="\\0")
"""


def validate(files: list[Path]) -> Measured:
    measured = measure(verapdf.command(files))
    if len(verapdf.failed_checks(measured.stdout)) != len({each.name for each in files}):
        sys.exit("veraPDF did not report on every file.")
    return measured


def validate_in_rust(files: list[Path]) -> Measured:
    measured = measure([installed("page-validation==0.11.0") / "python", "-c", PAGE_VALIDATION, *files])
    if measured.stdout.count(b"\0") != len(files):
        sys.exit("page-validation did not report on every file.")
    return measured


def compare(check: Verdicts, title: str, ours: Measured, theirs: Measured, must: float, peer: str = "veraPDF") -> None:
    ratio = theirs.cpu_seconds / ours.cpu_seconds
    costs = ", ".join(f"{each.cpu_seconds:.1f} s and {each.peak_megabytes:.0f} MB" for each in (ours, theirs))
    check(ratio >= must, f"{title}: {peer} takes {ratio:.2f} times the CPU (at least {must}; {costs})")


def real_files(check: Verdicts) -> None:
    files = sorted(CORPORA.glob("pdf-real/*/*.pdf"))
    theirs, fastest, conformance, default = in_turns(
        lambda: validate(files),
        lambda: validate_in_rust(files),
        lambda: scan(files, "--profile", "pdfua-1"),
        lambda: scan(files),
    )
    compare(check, f"pdfua-1 on {len(files)} real files", conformance, theirs, 7)
    compare(check, "The same", conformance, fastest, 1.3, "page-validation")
    compare(check, "The default profile on the same files", default, theirs, 3)


def small_file(check: Verdicts) -> None:
    files, old = [EXAMPLES / "faulty.pdf"], first_release.program()
    rounds = [(scan(files), scan(files, program=old)) for _ in range(SMALL_ROUNDS)]
    now, before = (median(each.wall_seconds for each in runs) for runs in zip(*rounds, strict=True))
    line = f"One small PDF, from start to exit: {now / before:.2f} of release 1.0.0b1's time"
    check(now / before <= 0.5, f"{line} (at most 0.5; {now:.2f} s, {before:.2f} s)")


def report_of(pages: int, folder: str) -> Path:
    """A tagged report of about that many pages."""
    path = Path(folder, f"{pages}.pdf")
    look = replace(LOOKS[0], sections=round(pages * SECTIONS_PER_PAGE))
    path.write_bytes(print_with_chromium([Writer(look, 1, office=False).html()])[0])
    return path


def long_file(check: Verdicts) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = report_of(490, folder)  # Intake takes 500.
        title = f"Every rule on {count_pages(path.read_bytes())} tagged pages"
        ours, theirs = in_turns(lambda: scan([path], "--profile", EVERY_PROFILE), lambda: validate([path]))
        compare(check, title, ours, theirs, 3)


def main(*names: str) -> int:
    require_corpora()
    check = Verdicts()
    for part in (real_files, small_file, long_file):
        if not names or part.__name__ in names:
            part(check)
    return check.status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
