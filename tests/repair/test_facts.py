"""A quick sample of `make accuracy ONLY=pdf_facts`, so that reading quality cannot fall unnoticed."""

from importlib import import_module

import pytest

from benchmarks.accuracy.pdf_facts import fixed, is_crash

# The first of each genre, and a scan. Each has the number of its facts that do not hold yet.
SAMPLE = {
    "pdf-hard": {
        "union-budget-summary.pdf": 0,
        "arrest-statistics.pdf": 0,
        "property-tax-credit-form.pdf": 2,
        "numerics-midterm.pdf": 0,
        "duality-slides.pdf": 1,
        "travel-flyer.pdf": 0,
        "planning-minutes.pdf": 0,
        "finance-authority-agenda.pdf": 2,
    },
    "pdf-towns": {"colfax-election-wages.pdf": 1},
}


@pytest.mark.parametrize("corpus", SAMPLE)
def test_fixed_documents_give_a_listener_their_facts(corpus, corpora, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(corpora.parent / "tools")
    checker, names = import_module("facts"), list(SAMPLE[corpus])
    facts = checker.load(corpora / corpus / "facts.tsv")
    assert not any(map(is_crash, fixed(names, corpora / corpus, tmp_path).values()))
    wrong = {name: checker.wrong(facts[name], tmp_path / name) for name in names}
    assert {name: len(each) for name, each in wrong.items() if len(each) > SAMPLE[corpus][name]} == {}, wrong
    # The same check of an original, which has no tags, must find facts missing.
    assert checker.wrong(facts[names[0]], corpora / corpus / names[0])
