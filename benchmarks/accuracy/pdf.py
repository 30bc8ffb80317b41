"""PDF/UA accuracy on the public sets: `python -m benchmarks.accuracy.pdf`."""

import csv
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from benchmarks.harness import CORPORA
from preflight.assessment.normalizing import Normalizer
from preflight.assessment.plan import Plan
from preflight.assessment.records import Finding
from preflight.engines.pdf.engine import scan


@cache
def _plan(profiles: tuple[str, ...]) -> tuple[Plan, Normalizer]:
    plan = Plan(tuple(f"{profile}@1.2.0" for profile in profiles))
    return plan, Normalizer(plan, "pdf")


def findings(data: bytes, *profiles: str) -> list[Finding]:
    """As a scan with these profiles reports them. A rule that throws stops the measurement."""
    plan, normalizer = _plan(profiles)
    result = scan(data, plan.request("pdf"))
    if broken := [rule_id for rule_id, check in result.checks.items() if check.status == "error"]:
        raise RuntimeError(f"These rules did not finish: {broken}")
    return normalizer.findings(result)


def failed_clauses(data: bytes, profile: str) -> set[str]:
    standard = profile.replace("-", "")
    failed = [finding for finding in findings(data, profile) if finding.outcome == "failed"]
    return {clause for finding in failed for clause in finding.references.get(standard, ["none cited"])}


def clauses_of(verapdf_rules: str) -> set[str]:
    return {rule.rpartition("-")[0] for rule in verapdf_rules.split(";") if rule}


def cases(folder: Path) -> list[dict[str, str]]:
    with (folder / "cases.tsv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def score_pdfua(corpora: Path) -> tuple[int, list[str]]:
    """The number of cases, and those that came out wrong."""
    wrong, listed = [], cases(corpora / "pdfua")
    for case in listed:
        failed = failed_clauses((corpora / "pdfua" / case["file"]).read_bytes(), case["profile"])
        if case["clause"] not in failed if case["expected"] == "fail" else failed:
            wrong.append(f"{case['file']}: expected {case['clause'] or 'no failure'}, got {sorted(failed)}")
    return len(listed), wrong


@dataclass
class Agreement:
    """Over pairs of file and clause."""

    both: int = 0
    only_ours: list[str] = field(default_factory=list)
    only_verapdf: list[str] = field(default_factory=list)
    conforming: int = 0
    conforming_failed: int = 0

    @property
    def precision(self) -> float:
        return self.both / (self.both + len(self.only_ours))

    @property
    def recall(self) -> float:
        return self.both / (self.both + len(self.only_verapdf))


def score_real(corpora: Path) -> Agreement:
    agreement = Agreement()
    for case in cases(corpora / "pdf-real"):
        ours = failed_clauses((corpora / "pdf-real" / case["file"]).read_bytes(), "pdfua-1")
        theirs = clauses_of(case["verapdf_rules"])
        agreement.both += len(ours & theirs)
        agreement.only_ours += [f"{case['file']} {clause}" for clause in sorted(ours - theirs)]
        agreement.only_verapdf += [f"{case['file']} {clause}" for clause in sorted(theirs - ours)]
        agreement.conforming += not theirs
        agreement.conforming_failed += bool(ours and not theirs)
    return agreement


def require_corpora() -> None:
    if not CORPORA.is_dir():
        sys.exit(f"No public test files at {CORPORA}; set PREFLIGHT_CORPORA.")


def main() -> int:
    require_corpora()
    total, wrong = score_pdfua(CORPORA)
    print(f"pdfua: {total - len(wrong)} of {total} right, by clause", *wrong, sep="\n  ")
    real = score_real(CORPORA)
    print(f"pdf-real: {real.conforming_failed} of {real.conforming} conforming documents fail PDF/UA-1")
    print(
        f"pdf-real: precision {real.precision:.3f}, recall {real.recall:.3f} against veraPDF ({real.both} pairs agree)",
        *(f"only Preflight: {pair}" for pair in real.only_ours),
        *(f"only veraPDF: {pair}" for pair in real.only_verapdf),
        sep="\n  ",
    )
    return bool(wrong or real.conforming_failed or min(real.precision, real.recall) < 0.99)


if __name__ == "__main__":
    sys.exit(main())
