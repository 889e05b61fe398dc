"""Fits a whole model: the lexicons, then the trees."""

from typing import Any

import lightgbm
import numpy as np

from app.content.main_content.model import Forest, Model, all_features, feature_table
from training.examples import Example
from training.lexicons import LexiconLearner

_LEAVES = 16
_BOOSTING = {
    "objective": "cross_entropy",
    "num_iterations": 130,
    "num_leaves": _LEAVES,
    "learning_rate": 0.1,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 100,
    "lambda_l2": 50,
    "max_bin": 31,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}


def fit_model(examples: list[Example]) -> Model:
    learner = LexiconLearner(examples)
    # The trees must see word scores as they are on a new site, so a page is scored by weights learned without it.
    held_out = {fold: learner.learn(fold) for fold in {example.sample.fold for example in examples}}
    lexicons = learner.learn()
    features = [name for name, _ in all_features(examples[0].layout, *lexicons)]
    tables = [
        feature_table(
            all_features(example.layout, *held_out[example.sample.fold]), features, len(example.layout.order)
        )[:, example.rows]
        for example in examples
    ]
    weights = np.concatenate([example.weights for example in examples])
    labels = np.concatenate([example.labels for example in examples])
    booster = lightgbm.train(_BOOSTING, lightgbm.Dataset(np.hstack(tables).T, labels, weight=weights / weights.mean()))
    return Model(*lexicons, features, export_forest(booster))


def export_forest(booster: lightgbm.Booster) -> Forest:
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    tests: dict[tuple[int, float], int] = {}
    test = np.zeros((_LEAVES - 1, len(trees)), np.intp)
    left_leaves = np.zeros(test.shape, np.uint16)
    leaf_value = np.zeros((len(trees), _LEAVES), np.float32)

    def add(node: dict[str, Any], tree: int, first_leaf: int) -> int:
        """Numbers the node's leaves from left to right, and returns the next free number."""
        if "leaf_value" in node:
            leaf_value[tree, first_leaf] = node["leaf_value"]
            return first_leaf + 1
        middle = add(node["left_child"], tree, first_leaf)
        split = node["split_index"], tree
        test[split] = tests.setdefault((node["split_feature"], node["threshold"]), len(tests))
        left_leaves[split] = (1 << middle) - (1 << first_leaf)
        return add(node["right_child"], tree, middle)

    for number, root in enumerate(trees):
        add(root, number, 0)
    feature, threshold = zip(*tests, strict=True)
    return Forest(np.array(feature), np.array(threshold, np.float32), test, left_leaves, leaf_value)
