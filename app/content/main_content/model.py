"""The trained model: weights for words, and gradient-boosted trees over the features. `training/` builds its file."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from app.content.main_content.features import page_features, word_features
from app.content.main_content.layout import Features, Layout
from app.content.main_content.tree import Indexes, Numbers
from app.content.main_content.words import Words

MODEL_FILE = Path(__file__).with_name("model.npz")
_BLOCKS_AT_ONCE = 128
_FORESTS = ("blocks", "stories", "threads")


class Lexicon:
    def __init__(self, words: Iterable[bytes], weights: Numbers) -> None:
        """Weight 0 is that of an unknown word; the words' own follow."""
        self.numbers = {word: number for number, word in enumerate(words, start=1)}
        self.weights = weights

    def score(self, words: Words) -> Numbers:
        return words.per_string(np.add, self.weights[words.look_up(self.numbers)]) * words.damping()


@dataclass(slots=True)
class Forest:
    """Trees of up to 16 leaves, all evaluated at once (QuickScorer: Lucchese et al., 2015).

    A split that sends a block right rules out the leaves on its left. The block lands on the first leaf that remains.
    """

    feature: Indexes
    """Per distinct test, with `threshold`."""
    threshold: NDArray[np.float32]
    test: Indexes
    """Split by tree, like `left_leaves`."""
    left_leaves: NDArray[np.uint16]
    leaf_value: NDArray[np.float32]
    """Tree by leaf."""

    def predict(self, table: NDArray[np.float32]) -> Numbers:
        """Log odds for each column of a table that has a row for each feature."""
        trees, leaves = self.leaf_value.shape
        before_first_leaf = np.arange(trees)[:, None] * leaves - 1
        sums = []
        for start in range(0, table.shape[1], _BLOCKS_AT_ONCE):
            goes_right = table[self.feature, start : start + _BLOCKS_AT_ONCE] > self.threshold[:, None]
            ruled_out = np.bitwise_or.reduce(goes_right.take(self.test, axis=0) * self.left_leaves[..., None])
            leaf = before_first_leaf + np.bitwise_count(ruled_out ^ (ruled_out + 1))
            sums.append(self.leaf_value.take(leaf).sum(axis=0))
        return np.concatenate(sums)


@dataclass(frozen=True, slots=True)
class Estimate:
    chances: Numbers
    """Each block's chance of being content."""
    is_story: bool
    """The page is one article, and all else on it leads elsewhere."""
    is_thread: bool


@dataclass(slots=True)
class Model:
    names: Lexicon
    openings: Lexicon
    features: list[str]
    blocks: Forest
    stories: Forest
    """This and `threads` read a page's `summary`."""
    threads: Forest

    def estimate(self, layout: Layout) -> Estimate:
        table = feature_table(all_features(layout, self.names, self.openings), self.features, len(layout.order))
        whole = summary(layout, table)[:, None]
        story, thread = self.stories.predict(whole)[0], self.threads.predict(whole)[0]
        chances = 1 / (1 + np.exp(-self.blocks.predict(table)))
        return Estimate(chances, is_story=story > max(0, thread), is_thread=thread > max(0, story))

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            name_words=np.bytes_(b" ".join(self.names.numbers)),
            name_weights=self.names.weights,
            opening_words=np.bytes_(b" ".join(self.openings.numbers)),
            opening_weights=self.openings.weights,
            features=self.features,
            **{
                f"{forest}_{field}": getattr(getattr(self, forest), field)
                for forest in _FORESTS
                for field in Forest.__slots__
            },
        )

    @classmethod
    def load(cls, path: Path) -> "Model":
        with np.load(path) as saved:
            return cls(
                Lexicon(saved["name_words"].item().split(), saved["name_weights"]),
                Lexicon(saved["opening_words"].item().split(), saved["opening_weights"]),
                saved["features"].tolist(),
                *(Forest(*(saved[f"{forest}_{field}"] for field in Forest.__slots__)) for forest in _FORESTS),
            )


@cache
def shipped_model() -> Model:
    return Model.load(MODEL_FILE)


def all_features(layout: Layout, names: Lexicon, openings: Lexicon) -> Features:
    page = layout.page
    return chain(
        page_features(layout), word_features(layout, names.score(page.name_words), openings.score(page.opening_words))
    )


def feature_table(features: Features, order: list[str], blocks: int) -> NDArray[np.float32]:
    row_of = {name: row for row, name in enumerate(order)}
    table = np.empty((len(order), blocks), np.float32)
    for name, values in features:
        table[row_of.pop(name)] = values
    if row_of:
        raise LookupError(f"The model was trained on other features: {', '.join(row_of)}")
    return table


def summary(layout: Layout, table: NDArray[np.float32]) -> NDArray[np.float32]:
    """A whole page's features: those of its headline, of its lead, and of its average letter."""
    shares = (layout.page.blocks.length / layout.total).astype(np.float32)
    return np.concatenate(
        [table[:, layout.page.headline or 0], table[:, layout.lead], np.einsum("fb,b", table, shares)]
    )
