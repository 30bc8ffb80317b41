"""What a listener gets from real documents, and how honest the doubts are: `benchmarks.accuracy.pdf_facts`."""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import CORPORA, PREFLIGHT, Verdicts
from preflight.repair.contract import FIX_FAILED

# The least share of the facts, that of the third which was set aside, and the least number of sound documents.
TARGETS = {"pdf-hard": (0.92, 0.87, 29), "pdf-towns": (0.87, 0.8, 31)}


def fixed(names: list[str], folder: Path, output: Path) -> dict[str, dict]:
    """The report on each. A file that needs no change is scored as it is."""
    command = [PREFLIGHT, "fix", *names, "--output-dir", output, "--format", "json"]
    lines = subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout.splitlines()
    output.mkdir(exist_ok=True)
    for name in (name for name in names if not (output / name).exists()):
        shutil.copy(folder / name, output)
    return {report["target"]: report for report in map(json.loads, lines)}


def is_crash(report: dict) -> bool:
    """Of the whole fix, or of a part of it."""
    notes = {note["code"] for note in report["notes"]}
    return FIX_FAILED in notes or (report["failure"] or {}).get("code", "").startswith(
        ("engine_", "scan_timeout", "fix_")
    )


def score(corpus: str, verdict: Verdicts) -> None:
    sys.path.append(str(CORPORA.parent / "tools"))
    checker, folder = import_module("facts"), CORPORA / corpus
    facts = checker.load(folder / "facts.tsv")
    with (folder / "cases.tsv").open(encoding="utf-8", newline="") as table:
        names = [row["file"] for row in csv.DictReader(table, delimiter="\t")]
    with tempfile.TemporaryDirectory() as name:
        reports = fixed(names, folder, output := Path(name, "fixed"))
        missed = {each: checker.wrong(facts[each], output / each) for each in names}
    crashed = [each for each in names if is_crash(reports[each])]
    verdict(not crashed, f"{corpus}: {len(crashed)} fixes crash {crashed or ''}")
    doubts = {name: sum(each["kind"] == "check" for each in reports[name]["questions"]) for name in names}
    whole, aside = (checker.summary({each: facts[each] for each in own}, missed) for own in (names, names[2::3]))
    share, share_aside, sound = TARGETS[corpus]
    verdict(whole["facts"] >= share, f"{corpus}: {whole['facts']} of the facts (at least {share}): {whole['kinds']}")
    verdict(whole["sound"] >= sound, f"{whole['sound']} of {len(names)} documents are sound (at least {sound})")
    verdict(
        aside["facts"] >= share_aside,
        f"set aside: {aside['facts']} (at least {share_aside}), and {aside['sound']} of {aside['documents']} sound",
    )
    calm = [each for each in names if not doubts[each]]
    unsound = [each for each in calm if any(fact["kind"] != "heading" for fact in missed[each])]
    verdict(len(unsound) <= len(calm) / 20, f"{len(calm)} raise no doubt, and of those these are not sound: {unsound}")
    if corpus == "pdf-hard":
        mean = sum(doubts.values()) / len(names)
        verdict(
            len(calm) >= len(names) / 3 and mean <= 4, f"{mean:.1f} doubts a document (at most 4; a third with none)"
        )


def main() -> int:
    verdict = Verdicts()
    for corpus in sys.argv[1:] or TARGETS:
        score(corpus, verdict)
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
