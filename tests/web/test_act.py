import pytest

from tests.web.act import consistent_rules, read_cases, scan_cases

# Where our mapping or a correction of ours decides the outcome. `benchmarks.accuracy.web_act` scores all 87.
CORRECTED = {"bc4a75", "kb1m8s", "6cfa84", "b40fd1", "akn7bn"}
# Our own rules, which also have cases in cases.py.
OWN = {"afw4f7", "2ee8b8", "80af7b", "ucwvc8"}


@pytest.mark.parametrize("rules", [CORRECTED, OWN], ids=["corrected", "own"])
def test_public_cases_are_judged_consistently(engine, corpora, rules):
    cases = [case for case in read_cases(corpora) if case.rule in rules]
    assert consistent_rules(scan_cases(engine, corpora, cases, every_rule=False)) == rules
