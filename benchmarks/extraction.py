"""How well the main content is found, and at what cost, beside trafilatura.

python -m benchmarks.extraction DATA

The shipped model has seen these pages. So each page is scored with a model trained here without the page's site.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import trafilatura

from app.content.html import read_html
from benchmarks.rig import row, table
from training.corpus import FOLDS, Page, load_pages, load_scorer
from training.examples import make_examples
from training.fit import fit_model


def read_ours(page: Page) -> str:
    document = read_html(page.source())
    return "" if document.failure else document.content


READERS: dict[str, Callable[[Page], str]] = {
    "agent-webtools": read_ours,
    "trafilatura": lambda page: trafilatura.extract(page.html, output_format="markdown") or "",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    scorer, pages = load_scorer(data), list(load_pages(data))
    examples = make_examples(pages, scorer.tokens)
    models = [fit_model([example for example in examples if example.sample.fold != fold]) for fold in range(FOLDS)]
    # Their trees would slow the garbage collector, and so both readers.
    del examples

    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    seconds: dict[str, float] = defaultdict(float)
    for fold, model in enumerate(models):
        with patch("app.content.main_content.shipped_model", lambda model=model: model):
            for (name, read), page in product(READERS.items(), [page for page in pages if page.fold == fold]):
                started = time.process_time()
                markdown = read(page)
                seconds[name] += time.process_time() - started
                score = scorer.f1(markdown, page.text)[2]
                # An empty reference scores 1 for no answer and 0 for any other.
                referenced = [f"{page.page_set}, less empty references"] if page.text else []
                for group in page.page_set, f"{page.page_set}: {page.type}", *referenced:
                    scores[group][name].append(score)

    table("Pages", "Count", *READERS)
    for group, by_reader in sorted(scores.items()):
        row(group, len(by_reader["trafilatura"]), *(f"{mean(by_reader[name]):.3f}" for name in READERS))
    row("CPU ms a page", len(pages), *(f"{seconds[name] * 1000 / len(pages):.1f}" for name in READERS))


if __name__ == "__main__":
    main()
