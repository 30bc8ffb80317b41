"""Fits one decision with LightGBM, and turns its trees into the arrays that ship."""

import lightgbm
import numpy as np

from preflight.engines.pdf.layout.analysis.learned.deciding import Forest, Numbers

DEPTH, TREES = 7, 110
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.13,
    "max_depth": DEPTH,
    "num_leaves": 40,
    "min_data_in_leaf": 25,
    "feature_fraction": 0.25,
    "lambda_l2": 5.0,
    "max_bin": 63,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "seed": 1,
    "verbose": -1,
}


def examples(features: Numbers, answers: np.ndarray, weights: np.ndarray) -> lightgbm.Dataset:
    return lightgbm.Dataset(features, answers, weight=weights, params=_SETTINGS).construct()


def fit(data: lightgbm.Dataset, names: list[str]) -> Forest:
    trees = lightgbm.train(_SETTINGS, data, TREES).dump_model()["tree_info"]
    shape = (len(trees), 2**DEPTH)
    features, thresholds, leaves = (
        np.zeros(shape, np.int16),
        np.full(shape, np.inf, np.float32),
        np.zeros(shape, np.float32),
    )
    for number, tree in enumerate(trees):
        pending = [(tree["tree_structure"], 1)]
        while pending:
            node, at = pending.pop()
            if "leaf_value" in node:
                # Below an early leaf every threshold is infinite, so the way leads always left.
                leaves[number, (at << (DEPTH + 1 - at.bit_length())) - 2**DEPTH] = node["leaf_value"]
            else:
                features[number, at], thresholds[number, at] = node["split_feature"], node["threshold"]
                pending += [(node["left_child"], 2 * at), (node["right_child"], 2 * at + 1)]
    return Forest(names, features, thresholds, leaves)
