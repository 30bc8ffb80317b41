from tests.web.act import consistent_rules, read_cases, scan_cases

# Where our mapping or a correction of ours decides the outcome. `benchmarks.accuracy.web_act` scores all 87.
RULES = {"afw4f7", "2ee8b8", "bc4a75", "kb1m8s", "6cfa84", "80af7b", "b40fd1", "ucwvc8", "akn7bn"}


def test_public_cases_are_judged_consistently(engine, corpora):
    cases = [case for case in read_cases(corpora) if case.rule in RULES]
    assert consistent_rules(scan_cases(engine, corpora, cases, every_rule=False)) == RULES
