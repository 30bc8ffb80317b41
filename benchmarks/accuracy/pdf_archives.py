"""Whether a fixed PDF/A file is still one, by veraPDF: `python -m benchmarks.accuracy.pdf_archives`.

The sources are the public files that claim PDF/A, and files made for each part and level. Those that veraPDF fails
before the fix are left out.
"""

import csv
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pikepdf

from benchmarks import verapdf
from benchmarks.accuracy.fixing import STAND_INS, fix
from benchmarks.harness import CORPORA, Verdicts
from tests.pdf import archives

CASES = Path(__file__).parents[2] / "tests/cases"
FLAVOURS = ("1a", "1b", "2a", "2b", "2u", "3a", "3b", "4")
# Files of other programs: Chromium's, pdfTeX's, Typst's, and a scan.
BORROWED = ("merged-tagged", "joined-words", "type3-ligatures", "shared-mcid", "skewed-scan")


def sources() -> Iterator[tuple[str, str, bytes]]:
    """Each with its flavour and name."""
    made = {f"notice-{tagged}": (archives.notice(tagged=tagged), 3) for tagged in (True, False)}
    made |= {f"inks-{tagged}": (archives.in_inks(tagged=tagged), 4) for tagged in (True, False)}
    made |= {name: ((CASES / f"{name}.pdf").read_bytes(), 3) for name in BORROWED}
    for flavour in FLAVOURS:
        for name, (data, components) in made.items():
            yield flavour, name, archives.as_pdfa(data, flavour, components)
    yield "1b", "many-links", archives.as_pdfa(archives.with_many_links(8400), "1b")
    for file in sorted(CORPORA.glob("pdf-*/**/*.pdf")):
        with pikepdf.open(file) as pdf:
            packet = pdf.open_metadata()
            flavour = (packet.get("pdfaid:part", "") + packet.get("pdfaid:conformance", "")).lower()
        if flavour:
            yield flavour, file.stem, file.read_bytes()


def failed_checks(folder: Path) -> dict[str, set[str]]:
    """Each file's name starts with its flavour."""
    groups, failed = defaultdict(list), {}
    for file in sorted(folder.glob("*.pdf")):
        groups[file.name.partition("-")[0]].append(file)
    for flavour, files in groups.items():
        failed |= verapdf.failed_checks(subprocess.run(verapdf.command(files, flavour), capture_output=True).stdout)
    return failed


def check(label: str, folder: Path, lines: dict[str, dict], report: Verdicts) -> None:
    for name, line in lines.items():
        left_out = [note for note in line["notes"] if note["code"] in ("fix_left_out", "fix_failed")]
        for trouble in (*left_out, *filter(None, [line["failure"]])):
            print(f"      {name}: {trouble['message']}")
    failed = failed_checks(folder)
    broken = {name: sorted(checks) for name, checks in failed.items() if checks}
    parts = dict(sorted(Counter(name[0] for name in failed).items()))
    refused = sum(line["status"] == "refused" for line in lines.values())
    figures = f"{len(failed) - len(broken)} of {len(failed)} fixed copies pass, by part {parts}; {refused} refused"
    report(not broken and not refused and len(parts) == 4, f"{label}: {figures} {broken or ''}")


def main() -> int:
    report = Verdicts()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (source := work / "source").mkdir()
        for flavour, name, data in sources():
            (source / f"{flavour}-{name}.pdf").write_bytes(data)
        verdicts = failed_checks(source)
        for name in filter(verdicts.get, verdicts):
            (source / name).unlink()
        print(f"      veraPDF passes {sum(not checks for checks in verdicts.values())} of {len(verdicts)} sources")
        lines = fix(source, work / "default", "--profile", "wcag-2.2-aa,pdfua-1")
        check("by default", work / "default", lines, report)
        kinds = {each["id"]: each["kind"] for line in lines.values() for each in line["questions"]}
        with (work / "answers.csv").open("w", newline="") as sheet:
            rows = [(key, STAND_INS.get(kind, "What a person would write here")) for key, kind in kinds.items()]
            csv.writer(sheet).writerows([("id", "answer"), *rows])
        flags = ("--answers", work / "answers.csv", "--fix-contrast", "--embed-fonts", "--declare-pdfua")
        check("with answers and options", work / "answered", fix(source, work / "answered", *flags), report)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
