"""Cross-validation by site, of the Markdown that `read_html` really returns."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from unittest.mock import patch

from app.content.html import read_html
from training.corpus import FOLDS, Corpus, Sample
from training.examples import Example
from training.fit import fit_model


def held_out_markdown(corpus: Corpus, examples: list[Example]) -> Iterator[tuple[Sample, str]]:
    """Reads every page with a model that saw no page of its site."""
    for fold in range(FOLDS):
        model = fit_model([example for example in examples if example.sample.fold != fold])
        with patch("app.content.main_content.shipped_model", return_value=model):
            for sample in corpus.samples:
                if sample.fold == fold:
                    yield sample, read_html(sample.source).content


def score_table(scores: dict[str, dict[Sample, float]]) -> str:
    """A Markdown table of mean F1 by set and page type, with a column for each extractor."""
    groups = defaultdict(list)
    for sample in next(iter(scores.values())):
        groups[sample.dataset, "all"].append(sample)
        groups[sample.dataset, sample.page_type].append(sample)
    rows = [["Set", "Type", "Pages", *scores], ["---"] * (3 + len(scores))]
    for group, samples in sorted(groups.items()):
        means = (f"{fmean(column[sample] for sample in samples):.3f}" for column in scores.values())
        rows.append([*group, str(len(samples)), *means])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
