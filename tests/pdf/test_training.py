"""The parts of `make train` on which the shipped models rest."""

import numpy as np

from preflight.engines.pdf.layout.analysis.document import steps_of
from preflight.engines.pdf.layout.analysis.learned.deciding import Decision, shipped
from training import boosting
from training.answers import Answers
from training.corpus import MADE_UP, Sample
from training.pages import printing
from training.train import folds_of


def test_the_arrays_that_ship_decide_as_the_trees_were_taught():
    features = np.random.default_rng(1).uniform(-1, 1, (4000, 4)).astype(np.float32)
    right = (features[:, 0] > 0.3) & (features[:, 2] < 0) | (features[:, 3] > 0.8)
    forest = boosting.fit(boosting.examples(features[:3000], right[:3000], np.ones(3000)), list("abcd"))
    answers = forest.probabilities(Decision("test", range(1000), list("abcd"), features[3000:]))
    assert ((answers > 0.5) == right[3000:]).mean() > 0.97


def test_no_source_is_in_two_folds():
    samples = [Sample(source, None) for source in "aaaaabbbccdefg"]
    folds = folds_of(samples)
    assert len(set(zip("aaaaabbbccdefg", folds, strict=True))) == 7 and len(set(folds)) == 5


def test_the_labels_of_printed_pages_agree_with_the_shipped_models(tmp_path, monkeypatch):
    monkeypatch.setattr(printing, "COUNTS", {"chromium": 3})
    printing.print_all(tmp_path)
    agreed = []
    for path in tmp_path.glob("*.pdf"):
        sample = Sample(MADE_UP, path)
        steps, answers = steps_of(*sample.read()), Answers(sample.key)
        decision = next(steps)
        while decision.name != "item":
            probabilities = shipped(decision.name).probabilities(decision)
            right = (answers.to(decision.name, subject) for subject in decision.subjects)
            agreed += [
                each == (guess > 0.5) for each, guess in zip(right, probabilities, strict=True) if each is not None
            ]
            decision = steps.send(probabilities)
    assert len(agreed) > 300 and np.mean(agreed) > 0.95
