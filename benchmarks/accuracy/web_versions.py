"""The web versions of `tagging.txt` and `pdf-hard`, once answered: `python -m benchmarks.accuracy.web_versions`.

Each is scanned at depth `full` on a phone, and compared with the text of its PDF's tags. The answers are stand-ins.
"""

import argparse
import csv
import json
import shutil
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

from lxml import html

from benchmarks.accuracy.fixing import PROGRAM, STAND_INS, fix, result_of
from benchmarks.harness import CORPORA, Verdicts
from preflight.engines.pdf.opening import open_pdf
from preflight.engines.pdf.reading.document import read_document
from preflight.engines.pdf.rules.common import is_artifact

ROUNDS = 3  # An answer may bring up a new question.


def answered(work: Path) -> dict[str, dict]:
    (work / "source").mkdir(parents=True, exist_ok=True)
    listed = [CORPORA / name for name in (CORPORA / "tagging.txt").read_text().split()]
    for file in [*listed, *(CORPORA / "pdf-hard").glob("*.pdf")]:
        shutil.copy(file, work / "source")
    answers: dict[str, str] = {}
    for _ in range(ROUNDS):
        with (work / "answers.csv").open("w", newline="") as sheet:
            csv.writer(sheet).writerows([("id", "answer"), *answers.items()])
        lines = fix(work / "source", work / "fixed", "--html", "--break-signatures", "--answers", work / "answers.csv")
        asked = [each for line in lines.values() for each in line["questions"] if each["id"] not in answers]
        if not asked:
            break
        answers |= {each["id"]: STAND_INS.get(each["kind"], f"The words for {each['id'][2:8]}") for each in asked}
    return lines


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def tagged_text(pdf: Path) -> Counter[str]:
    """From the engine's own reading, which knows nothing of the model: each run that shows, or what stands for it."""
    data, pieces = pdf.read_bytes(), Counter[str]()
    with open_pdf(data) as opened:
        structure = read_document(opened, data).structure
        for tag in structure.elements:
            held = list(structure.pieces_of(tag)) if tag.replaced and not (tag.parent and tag.parent.replaced) else []
            if any(piece.graphics or any(not run.unseen for run in piece.runs) for piece in held):
                pieces[letters(tag.actual_text or tag.alt or "")] += 1
        for piece in structure.pieces:
            tag = piece.element
            while tag and tag.role != "Formula":
                tag = tag.parent
            if not (tag or piece.element.replaced or is_artifact(piece.element)):
                shown = (run for run in piece.runs if not run.unseen and "dings" not in run.font.name.lower())
                pieces.update(letters(run.text) for run in shown if run.text.strip() != "o")  # Word's hollow bullet
    del pieces[""]
    return pieces


def missing_from(page: Path, pieces: Counter[str]) -> Counter[str]:
    main = html.parse(page).find(".//main")
    text = letters("".join(main.xpath(".//text() | .//@alt | .//@alttext")))
    return Counter({piece: lack for piece, count in pieces.items() if (lack := count - text.count(piece)) > 0})


def check_text(lines: dict[str, dict], report: Verdicts) -> None:
    total = lost = 0
    for name, line in lines.items():
        if line["html"]:
            pieces = tagged_text(result_of(line))
            missing = missing_from(Path(line["html"]), pieces)
            total += sum(len(piece) * count for piece, count in pieces.items())
            lost += sum(len(piece) * count for piece, count in missing.items())
            if missing:
                print(f"      {name} lacks {[piece[:60] for piece in missing][:8]}")
    report(not lost, f"of {total:,} letters and digits in the tags, {lost:,} are missing from the web versions")


def check_scans(pages: list[Path], report: Verdicts) -> None:
    passed, to_review = 0, Counter[str]()
    for page in pages:
        command = [PROGRAM, "scan", page, "--depth", "full", "--viewport", "mobile", "--format", "json"]
        scan = json.loads(subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout)
        failed = Counter(each["rule_id"] for each in scan["findings"] if each["outcome"] == "failed")
        to_review.update(each["rule_id"] for each in scan["findings"] if each["outcome"] == "needs_review")
        result = scan["scan"]["result"]
        if failed or result == "incomplete":
            print(f"      {page.name}: {result} {dict(failed)}", flush=True)
        passed += not failed and result != "incomplete"
    report(passed == len(pages), f"{passed} of {len(pages)} pass a full scan on a phone; to review: {dict(to_review)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which the web versions stay")
    given, report = parser.parse_args(), Verdicts()
    with tempfile.TemporaryDirectory() as scratch:
        lines = answered(given.keep or Path(scratch))
        without = [name for name, line in lines.items() if not line["html"]]
        report(
            lines and not without, f"{len(lines) - len(without)} of {len(lines)} PDFs have a web version; not {without}"
        )
        check_text(lines, report)
        check_scans([Path(line["html"]) for line in lines.values() if line["html"]], report)
    return report.status


if __name__ == "__main__":
    sys.exit(main())
