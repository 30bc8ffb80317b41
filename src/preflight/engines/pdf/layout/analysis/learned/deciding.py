"""A step of the analysis yields its features, and is sent a probability for each of its subjects.

A fix answers from the models that ship with the package. Training answers the same steps, from models in the making.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
Numbers = NDArray[np.float32]
MODELS = Path(__file__).with_name("models")
_ROWS_AT_ONCE = 512  # so that the work stays in the processor's cache


@dataclass(slots=True)
class Decision:
    name: str
    subjects: Sequence[Any]
    names: list[str]
    features: Numbers  # a row for each subject


Deciding: TypeAlias = Generator[Decision, Numbers, T]


def decide(name: str, subjects: Sequence[Any], *features: Mapping[str, ArrayLike]) -> Deciding[list[float]]:
    """Every document asks each decision once, in the same order, even where it has no subjects."""
    columns = {key: value for each in features for key, value in each.items()} if subjects else {}
    table = np.empty((len(subjects), len(columns)), np.float32)
    for index, column in enumerate(columns.values()):
        table[:, index] = column
    probabilities = yield Decision(name, subjects, list(columns), np.nan_to_num(table, copy=False))
    found: list[float] = probabilities.tolist()
    return found


def by_name(rows: Sequence[Mapping[str, float]]) -> dict[str, Numbers]:
    table = np.array([list(row.values()) for row in rows], np.float32)
    return dict(zip(rows[0], table.T, strict=True)) if rows else {}


@dataclass(frozen=True, slots=True)
class Forest:
    """Gradient-boosted trees, all complete and of one depth. The children of node n are 2n and 2n + 1."""

    names: list[str]
    features: NDArray[np.int16]  # by tree and node
    thresholds: Numbers
    leaves: Numbers

    def probabilities(self, decision: Decision) -> Numbers:
        if not decision.subjects:
            return np.empty(0, np.float32)
        assert decision.names == self.names, f"The features of {decision.name} have changed. Run `make train`."
        trees, width = self.leaves.shape
        roots, features, thresholds = np.arange(trees) * width, self.features.ravel(), self.thresholds.ravel()
        sums = []
        for start in range(0, len(decision.features), _ROWS_AT_ONCE):
            rows = decision.features[start : start + _ROWS_AT_ONCE]
            starts = np.arange(len(rows))[:, None] * rows.shape[1]
            nodes = np.ones((len(rows), trees), np.intp)
            for _ in range(width.bit_length() - 1):
                at = nodes + roots
                nodes += nodes + (rows.take(starts + features.take(at)) > thresholds.take(at))
            sums.append(self.leaves.take(nodes + (roots - width)).sum(axis=1))
        found: Numbers = 1 / (1 + np.exp(-np.concatenate(sums).clip(-30, 30)))
        return found

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path, names=self.names, features=self.features, thresholds=self.thresholds, leaves=self.leaves
        )


@cache
def shipped(name: str) -> Forest:
    with np.load(MODELS / f"{name}.npz") as held:
        return Forest(held["names"].tolist(), held["features"], held["thresholds"], held["leaves"])


def decided(steps: Deciding[T]) -> T:
    try:
        decision = next(steps)
        while True:
            decision = steps.send(shipped(decision.name).probabilities(decision))
    except StopIteration as end:
        result: T = end.value
        return result
