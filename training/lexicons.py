"""Learns the weights of words, by logistic regression on the names above a block and on its opening words."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from app.content.main_content.model import Lexicon
from app.content.main_content.words import Words
from training.examples import Example

# A word must be in use on several sites, so that no weight stands for one site.
_LEAST_SITES_FOR_NAME = 6
_LEAST_SITES_FOR_OPENING = 12
_NAME_PENALTY = 1.5
_OPENING_PENALTY = 0.3


class LexiconLearner:
    def __init__(self, examples: list[Example]) -> None:
        sites = [example.site for example in examples]
        pages = [example.layout.page for example in examples]
        self._names = _common_words(sites, (page.name_words for page in pages), _LEAST_SITES_FOR_NAME)
        self._openings = _common_words(sites, (page.opening_words for page in pages), _LEAST_SITES_FOR_OPENING)
        self._design = sparse.vstack([self._design_rows(example) for example in examples], format="csr")
        self._labels = np.concatenate([example.labels for example in examples])
        self._weights = np.concatenate([example.weights for example in examples])
        self._folds = np.concatenate([np.full(len(example.rows), example.fold) for example in examples])

    def learn(self, without_fold: int | None = None) -> tuple[Lexicon, Lexicon]:
        used = self._folds != without_fold
        design, labels, weights = self._design[used], self._labels[used], self._weights[used]
        names, openings = len(self._names) + 1, len(self._openings) + 1
        penalty = np.where(np.arange(design.shape[1]) < names, _NAME_PENALTY, _OPENING_PENALTY)

        def loss_and_gradient(solution: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            odds = design @ solution
            loss = (weights * (np.logaddexp(0, odds) - labels * odds)).sum() + (penalty * solution**2).sum() / 2
            return loss, design.T @ (weights * (special.expit(odds) - labels)) + penalty * solution

        start = np.zeros(design.shape[1])
        fitted = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 50})
        solution = fitted.x.astype(np.float32)
        return Lexicon(self._names, solution[:names]), Lexicon(self._openings, solution[names : names + openings])

    def _design_rows(self, example: Example) -> sparse.csr_array:
        layout, page = example.layout, example.layout.page
        names = _bag(page.name_words, self._names)
        rows, elements = np.arange(len(example.rows)), page.blocks.home[example.rows]
        names_above = sparse.csr_array((len(rows), names.shape[0]))
        while len(rows):
            is_part = layout.is_part[elements]
            rows, elements = rows[is_part], elements[is_part]
            names_above += sparse.csr_array((np.ones(len(rows)), (rows, page.name[elements])), names_above.shape)
            elements = page.tree.parent[elements]
        # With these beside them, the words need only explain what length and links do not.
        basics = 3 * np.c_[np.ones(len(page.blocks)), np.log(page.blocks.length) - 4, layout.link_density]
        openings = _bag(page.opening_words, self._openings)
        return sparse.hstack([names_above @ names, openings[example.rows], sparse.csr_array(basics[example.rows])])


def _common_words(sites: list[str], pages: Iterable[Words], least_sites: int) -> dict[bytes, int]:
    sites_of = defaultdict(set)
    for site, page in zip(sites, pages, strict=True):
        for word in set(page.words):
            sites_of[word].add(site)
    common = sorted(word for word, users in sites_of.items() if len(users) >= least_sites and word != b"\x00")
    return {word: number for number, word in enumerate(common, start=1)}


def _bag(words: Words, numbers: dict[bytes, int]) -> sparse.csr_array:
    """A row for each string, whose product with the weights is what `Lexicon.score` gives."""
    found = words.look_up(numbers)
    values = words.damping().repeat(words.counts()) * (found > 0)
    return sparse.csr_array((values, found, np.append(words.starts, len(found))), (len(words.starts), len(numbers) + 1))
