"""What `preflight fix` makes of the public PDFs, by Poppler and veraPDF: `python -m benchmarks.accuracy.fixing`.

The peers' results are kept in .cache by each file's digest, so a second run asks them only about what changed.
"""

import argparse
import csv
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pikepdf

from benchmarks import verapdf
from benchmarks.harness import CORPORA, Verdicts
from preflight.engines.pdf.metadata import read_metadata
from preflight.engines.pdf.objects import Store, plain

CACHE = Path(__file__).parents[2] / ".cache/fixing"
PROGRAM = Path(sys.executable).parent / "preflight"
# The checks of veraPDF that stay failed while a question of that kind is open.
OPEN_CHECKS = {
    "alt_text": {"7.3-1", "7.7-1", "7.18.1-2"},
    "title": {"7.1-9"},
    "language": {"7.2-2", "7.2-21", "7.2-22", "7.2-24", "7.2-25", "7.2-33", "7.2-34"},
    "label": {"7.18.1-3"},
    "link_text": {"7.18.1-2", "7.18.5-2"},
}
# veraPDF looks for the PDF/UA identifier only once a file has XMP metadata.
REVEALED = {"5-1"}
STAND_INS = {"language": "en-US", "confirm": "yes", "check": "yes"}


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def cached(name: str, files: list[Path], ask: Callable[[list[Path]], list]) -> dict[Path, list]:
    folder = CACHE / name
    folder.mkdir(parents=True, exist_ok=True)
    places = {file: folder / digest(file) for file in files}
    if missing := [file for file, place in places.items() if not place.exists()]:
        for file, answer in zip(missing, ask(missing), strict=True):
            places[file].write_text(json.dumps(answer))
    return {file: json.loads(place.read_text()) for file, place in places.items()}


def ask_verapdf(files: list[Path]) -> list:
    failed = verapdf.failed_checks(subprocess.run(verapdf.command(files), capture_output=True).stdout)
    return [sorted(failed[file.name]) for file in files]


def ask_poppler(files: list[Path]) -> list:
    """A digest of each page's pixels."""
    found = []
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["pdftoppm", "-q", "-r", "72", file, f"{folder}/page"], check=False)
            found.append([digest(page) for page in sorted(Path(folder).iterdir())])
    return found


def fix(source: Path, output: Path, *flags: object) -> dict[str, dict]:
    shutil.rmtree(output, ignore_errors=True)
    command = [PROGRAM, "fix", source, "--output-dir", output, "--format", "json", "--jobs", "1", *flags]
    lines = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
    output.with_suffix(".ndjson").write_bytes(lines)
    return {Path(line["target"]).name: line for line in map(json.loads, lines.splitlines())}


def result_of(line: dict) -> Path:
    return Path(line["output"] or line["target"])


def claims_pdfua(path: Path) -> bool:
    with pikepdf.open(path) as pdf:
        return read_metadata(Store(pdf).node(plain(pdf.trailer)).node("/Root")).identification.get("part") == "1"


def is_set_aside(name: str) -> bool:
    """A third of the files, by name, on which the fixes were not tuned."""
    return hashlib.sha256(name.encode()).digest()[0] % 3 == 0


def gather(folder: Path, *, tagged: bool, part: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file in sorted([*(CORPORA / "pdf-real").rglob("*.pdf"), *(CORPORA / "pdf-gov").rglob("*.pdf")]):
        with pikepdf.open(file) as pdf:
            has_tags = bool(pdf.Root.get("/StructTreeRoot", {}).get("/K"))
        name = f"{file.parent.name}-{file.name}"
        if has_tags == tagged and (part == "all" or is_set_aside(name) == (part == "aside")):
            shutil.copy(file, folder / name)


def check_default(work: Path, report: Verdicts) -> None:
    lines = fix(work / "source", work / "default", "--profile", "wcag-2.2-aa,pdfua-1")
    fixed = {name: line for name, line in lines.items() if line["status"] == "fixed"}
    for name, line in lines.items():
        troubles = [note["message"] for note in line["notes"] if note["code"] in ("fix_left_out", "fix_failed")]
        for message in troubles + ([line["failure"]["message"]] if line["failure"] else []):
            print(f"      {name}: {message}")
    pairs = {name: (Path(line["target"]), result_of(line)) for name, line in fixed.items()}
    looks, faults = {}, {}
    for side in zip(*pairs.values(), strict=True):
        looks |= cached("poppler", list(side), ask_poppler)
        faults |= cached("verapdf", list(side), ask_verapdf)
    differing = [name for name, (source, copy) in pairs.items() if looks[source] != looks[copy]]
    pages = sum(len(looks[source]) for source, _ in pairs.values())
    report(not differing, f"{len(fixed)} of {len(lines)} fixed; of {pages} pages, Poppler differs in {differing}")
    worse = {}
    for name, (source, copy) in pairs.items():
        excused = REVEALED.union(*(OPEN_CHECKS.get(each["kind"], ()) for each in fixed[name]["questions"]))
        if new := set(faults[copy]) - set(faults[source]) - excused:
            worse[name] = sorted(new)
    report(not worse, f"new faults by veraPDF, apart from open questions: {worse}")
    again = fix(work / "default", work / "again", "--profile", "wcag-2.2-aa,pdfua-1")
    changed = {name: [c["rule_id"] for c in line["changes"]] for name, line in again.items() if line["output"]}
    report(not changed, f"changed by a second fix: {changed}")
    scans = [[line[side]["rules"] for line in lines.values() if line["after"]] for side in ("before", "after")]
    before, after = (sum(rule["failed"] for rules in side for rule in rules) for side in scans)
    print(f"      failures under WCAG 2.2 AA and PDF/UA-1: {before} before, {after} after")


def check_answered(work: Path, report: Verdicts) -> None:
    """The stand-in answers show that the files can conform, and say nothing of what a person would write."""
    asked = [json.loads(line)["questions"] for line in (work / "default.ndjson").read_text().splitlines()]
    kinds = {question["id"]: question["kind"] for questions in asked for question in questions}
    with (work / "answers.csv").open("w", newline="") as sheet:
        rows = [(key, STAND_INS.get(kind, "What a person would write here")) for key, kind in kinds.items()]
        csv.writer(sheet).writerows([("id", "answer"), *rows])
    flags = ("--answers", work / "answers.csv", "--embed-fonts", "--declare-pdfua")
    lines = fix(work / "source", work / "answered", *flags)
    results = {
        name: result_of(line)
        for name, line in lines.items()
        if (line["failure"] or {}).get("code") != "signed_document"
    }
    faults = cached("verapdf", list(results.values()), ask_verapdf)
    failing = {name: faults[path] for name, path in results.items() if faults[path]}
    for name, checks in failing.items():
        line = lines[name]
        reasons = [each["message"] for each in (*line["notes"], *filter(None, [line["failure"]]))]
        print(f"      {name}: {' '.join(checks)}. {' '.join(reasons)}")
    aside = [name for name in results if is_set_aside(name)]
    passed = len(results) - len(failing)
    figures = f"{passed} of {len(results)} unsigned files pass veraPDF with {len(kinds)} answers"
    report(passed >= 0.9 * len(results), f"{figures}; {len(set(aside) - set(failing))} of the {len(aside)} set aside")
    false_claims = [name for name in failing if claims_pdfua(results[name])]
    report(not false_claims, f"fail and claim PDF/UA: {false_claims}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=("tagged", "untagged"), action="append")
    parser.add_argument("--part", choices=("all", "tuning", "aside"), default="all")
    parser.add_argument("--keep", type=Path, help="a folder in which the fixed files stay")
    given, report = parser.parse_args(), Verdicts()
    with tempfile.TemporaryDirectory() as scratch:
        for kind in given.kind or ("tagged", "untagged"):
            print(f"The {kind} files of pdf-real and pdf-gov:", flush=True)
            work = (given.keep or Path(scratch)) / kind
            gather(work / "source", tagged=kind == "tagged", part=given.part)
            check_default(work, report)
            check_answered(work, report)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
