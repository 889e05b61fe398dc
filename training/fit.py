"""Fits a whole model: the lexicons, then the trees."""

from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from app.content.main_content.model import Forest, Model, all_features, feature_table, summary
from training.examples import Example
from training.lexicons import LexiconLearner

_LEAVES = 16
_BOOSTING = {
    "objective": "cross_entropy",
    "num_iterations": 200,
    "num_leaves": _LEAVES,
    "learning_rate": 0.1,
    "feature_fraction": 0.2,
    "min_data_in_leaf": 100,
    "lambda_l2": 50,
    "max_bin": 31,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
_KIND_BOOSTING = _BOOSTING | {"num_iterations": 100, "num_leaves": 8, "min_data_in_leaf": 20, "lambda_l2": 5}
# Threads are few, and one that is taken for a story loses its replies. Brief stories are few too.
_KIND_WEIGHTS = {"story": 2, "thread": 3}


def fit_model(examples: list[Example]) -> Model:
    learner = LexiconLearner(examples)
    # The trees must see word scores as they are on a new site, so a page is scored by weights learned without it.
    held_out = {fold: learner.learn(fold) for fold in {example.fold for example in examples}}
    lexicons = learner.learn()
    features = [name for name, _ in all_features(examples[0].layout, *lexicons)]
    drawn, summaries = [], []
    for example in examples:
        layout = example.layout
        table = feature_table(all_features(layout, *held_out[example.fold]), features, len(layout.order))
        drawn.append(table[:, example.rows])
        summaries.append(summary(layout, table))
    weights = np.concatenate([example.weights for example in examples])
    labels = np.concatenate([example.labels for example in examples])
    blocks = lightgbm.train(_BOOSTING, lightgbm.Dataset(np.hstack(drawn).T, labels, weight=weights / weights.mean()))
    kinds = (_fit_kind(kind, examples, np.array(summaries)) for kind in ("story", "thread"))
    return Model(*lexicons, features, export_forest(blocks), *kinds)


def _fit_kind(kind: str, examples: list[Example], summaries: NDArray[np.float32]) -> Forest:
    labels = np.array([example.kind == kind for example in examples])
    weights = np.array([example.weight * (example.kind is not None) for example in examples])
    weights[labels] *= _KIND_WEIGHTS[kind]
    return export_forest(lightgbm.train(_KIND_BOOSTING, lightgbm.Dataset(summaries, labels, weight=weights)))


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
