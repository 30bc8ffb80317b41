"""Trains each decision in turn, on what the earlier ones made of documents that they had not seen.

The documents are parted into folds by their source. Each fold has models that never saw it, which are kept for
`benchmarks.accuracy.pdf_tagging`. The models that ship have seen all.
"""

import gc
import json
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from preflight.engines.pdf.layout.analysis.document import steps_of
from preflight.engines.pdf.layout.analysis.learned.deciding import MODELS, Decision, Forest
from training import boosting
from training.answers import Answers
from training.corpus import CACHE, MADE_UP, Sample, made_up_samples, real_samples

FOLDS = 5
_MOST_OF_A_DOCUMENT = {True: 60, False: 500}  # examples, by whether it is made up
_REAL_SHARE = 0.6  # of the weight


def folds_of(samples: list[Sample]) -> list[int]:
    """Sources go, the largest first, to the fold that has the fewest documents."""
    sizes, fold_of = [0] * FOLDS, {}
    for source, count in Counter(each.source for each in samples if each.source != MADE_UP).most_common():
        fold_of[source] = sizes.index(min(sizes))
        sizes[fold_of[source]] += count
    return [fold_of.get(each.source, index % FOLDS) for index, each in enumerate(samples)]


def _chosen(decision: Decision, answers: Answers, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that are learnt from, their answers and their weights. The rarer answer is thinned out less."""
    right = [answers.to(decision.name, subject) for subject in decision.subjects]
    random, rows, weights = np.random.default_rng(len(right)), [], []
    for answer in (False, True):
        own = [at for at, each in enumerate(right) if each is answer]
        kept = random.permutation(own)[:most].tolist()
        rows, weights = rows + kept, weights + [len(own) / (len(kept) or 1)] * len(kept)
    # A long document counts for more than a short one, but not in proportion.
    return (
        np.array(rows, int),
        np.array([right[at] for at in rows], bool),
        np.array(weights) / np.sqrt(sum(weights) + 20),
    )


def _train(decisions: list[Decision], samples: list[Sample], answers: list[Answers], folds: list[int]) -> list[Forest]:
    """One for each fold, and last the one that ships."""
    made_up = [each.source == MADE_UP for each in samples]
    chosen = [_chosen(*each, _MOST_OF_A_DOCUMENT[own]) for *each, own in zip(decisions, answers, made_up, strict=True)]
    features = np.concatenate(
        [each.features[rows] for each, (rows, _, _) in zip(decisions, chosen, strict=True) if len(rows)]
    )
    right, weights = (np.concatenate([each[part] for each in chosen]) for part in (1, 2))
    fold, is_made_up = (np.repeat(each, [len(rows) for rows, _, _ in chosen]) for each in (folds, made_up))
    real = min(_REAL_SHARE, 3 * weights[~is_made_up].sum() / weights.sum())
    for part, share in ((is_made_up, 1 - real), (~is_made_up, real)):
        weights[part] *= share * len(weights) / (weights[part].sum() or 1)
    names = next(each.names for each in decisions if each.subjects)
    data = boosting.examples(features, right, weights)
    subsets = [data.subset(np.flatnonzero(fold != number).tolist()).construct() for number in range(FOLDS)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        forests = list(pool.map(lambda each: boosting.fit(each, names), [*subsets, data]))
    wrong = np.zeros(len(right))
    for number, forest in enumerate(forests[:-1]):
        own = fold == number
        wrong[own] = (forest.probabilities(Decision("", [None], names, features[own])) > 0.5) != right[own]
    errors = [np.average(wrong[part], weights=weights[part]) if part.any() else 0 for part in (~is_made_up, is_made_up)]
    print(f"{decisions[0].name}: {len(right):,} examples; wrong: {errors[0]:.1%} real, {errors[1]:.1%} made up")
    return forests


def train(samples: list[Sample], models: Path = MODELS) -> None:
    gc.disable()  # All the documents stay until the end.
    folds, answers = folds_of(samples), [Answers(each.key) for each in samples]
    steps = [steps_of(*each.read()) for each in samples]
    decisions: list[Decision | None] = [next(each) for each in steps]
    folders = [*(CACHE / "folds" / str(number) for number in range(FOLDS)), models]
    while decisions[0]:
        started = time.process_time()
        forests = _train(decisions, samples, answers, folds)
        for folder, forest in zip(folders, forests, strict=True):
            folder.mkdir(parents=True, exist_ok=True)
            forest.save(folder / f"{decisions[0].name}.npz")
        for index, (step, fold) in enumerate(zip(steps, folds, strict=True)):
            try:
                decisions[index] = step.send(forests[fold].probabilities(decisions[index]))
            except StopIteration:
                decisions[index] = None
        print(f"  {time.process_time() - started:.0f} s", flush=True)
    sources = {each.source: fold for each, fold in zip(samples, folds, strict=True) if each.source != MADE_UP}
    (CACHE / "folds/sources.json").write_text(json.dumps(sources), encoding="utf-8")


def train_all(models: Path = MODELS) -> None:
    # They bring a browser and the recognizer, which scoring does without.
    from training import scans
    from training.pages.printing import print_all

    print_all(CACHE / "pages")
    scans.main()
    train(real_samples() + made_up_samples(), models)


if __name__ == "__main__":
    train_all()
