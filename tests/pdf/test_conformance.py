import csv

import pytest

from benchmarks.accuracy.pdf import cases, failed_clauses, findings, score_pdfua, score_real
from tests.pdf.clauses import CASES, build, parse

# The appearance may be a mere placeholder that is never drawn.
LEFT_TO_A_PERSON = "1:7.18.8-appearance"


def read_table(path, delimiter):
    with path.open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter=delimiter))


def test_every_file_of_the_public_corpus_is_judged_by_its_clause(corpora):
    assert score_pdfua(corpora) == (319, [])


def test_real_files_fail_the_clauses_that_verapdf_fails(corpora):
    agreement = score_real(corpora)
    assert (agreement.conforming, agreement.conforming_failed) == (8, 0)
    assert agreement.precision >= 0.99, agreement.only_ours
    assert agreement.recall >= 0.99, agreement.only_verapdf


@pytest.mark.parametrize("check", CASES)
def test_the_spoiled_file_fails_its_clause_and_its_twin_passes(check):
    profile, clause = parse(check)
    outcome = "needs_review" if check == LEFT_TO_A_PERSON else "failed"
    found = [finding for finding in findings(build(check, bad=True), profile) if finding.outcome == outcome]
    assert any(clause in finding.references[profile.replace("-", "")] for finding in found)
    assert failed_clauses(build(check, bad=False), profile) == set()


def test_every_machine_check_has_a_failing_file(corpora):
    public = {f"{c['profile'][-1]}:{rule}" for c in cases(corpora / "pdfua") for rule in c["verapdf_rules"].split(";")}
    checks = {f"{r['profile'][-1]}:{r['clause']}-{r['test']}" for r in read_table(corpora / "pdfua/rules.tsv", "\t")}
    assert len(checks) == 197
    assert checks - public - CASES.keys() == set()


def test_every_machine_condition_of_matterhorn_is_cited_for_some_file(corpora):
    public = [c for c in cases(corpora / "pdfua") if c["profile"] == "pdfua-1" and c["expected"] == "fail"]
    files = [(corpora / "pdfua" / case["file"]).read_bytes() for case in public]
    files += [build(check, bad=True) for check in CASES if check[0] == "1"]
    cited = {each for data in files for f in findings(data, "pdfua-1") for each in f.references.get("matterhorn", ())}
    conditions = read_table(corpora.parent / "standards/matterhorn.csv", ",")
    # An encrypted file with no permissions does not open at all.
    assert {row["id"] for row in conditions if row["how"] == "machine"} - cited == {"26-001"}
