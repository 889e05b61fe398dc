"""How well the main content is found, and at what cost, beside trafilatura.

python -m benchmarks.extraction DATA CACHE

The shipped model has seen these pages. So each page is scored with a model trained here without the page's site.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import mean
from types import ModuleType
from unittest.mock import patch

import trafilatura

from app.content.document import Source
from app.content.html import read_html
from benchmarks.rig import row, table
from benchmarks.speed import declares_news
from training.corpus import FOLDS, SavedPage, load_pages, load_scorer
from training.examples import as_read, load_examples
from training.fit import fit_model
from training.sites.records import Record, letters, load_records, share_found

Scores = dict[str, dict[str, list[tuple[float, float]]]]


def read_ours(source: Source) -> str:
    document = read_html(source)
    return "" if document.failure else document.content


READERS: dict[str, Callable[[Source], str]] = {
    "agent-webtools": read_ours,
    "trafilatura": lambda source: trafilatura.extract(source.body, output_format="markdown") or "",
}


def score_pages(pages: list[SavedPage], scorer: ModuleType, scores: Scores, seconds: dict[str, float]) -> None:
    for (name, read), page in product(READERS.items(), pages):
        source = page.source()
        started = time.process_time()
        markdown = read(source)
        seconds[name] += time.process_time() - started
        _, recall, f1 = scorer.f1(markdown, page.text)
        # An empty reference scores 1 for no answer and 0 for any other.
        groups = [page.page_set, f"{page.page_set}: {page.type}"]
        groups += [f"{page.page_set}, less empty references"] if page.text else []
        groups += ["declared as news"] if declares_news(page) else []
        for group in groups:
            scores[group][name].append((recall, f1))


def score_sites(records: list[Record], scorer: ModuleType, scores: Scores) -> None:
    for record in records:
        source = as_read(record)
        title = read_html(source).title or ""
        for name, read in READERS.items():
            text = letters(scorer.strip_markdown(read(source)) + title)
            shares = share_found(record.content_runs, text), share_found(record.furniture_runs, text)
            for group in "all", record.kind:
                scores[group][name].append(shares)


def report(scores: Scores, subject: str, measures: str) -> None:
    table(subject, "Count", *(f"{name}: {measures}" for name in READERS))
    for group, by_reader in sorted(scores.items()):
        means = ("; ".join(f"{mean(column):.3f}" for column in zip(*by_reader[name], strict=True)) for name in READERS)
        row(group, len(by_reader["trafilatura"]), *means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    arguments = parser.parse_args()
    examples = load_examples(arguments.data, arguments.cache)
    models = [fit_model([example for example in examples if example.fold != fold]) for fold in range(FOLDS)]
    # Their trees would slow the garbage collector, and so both readers.
    del examples

    scorer, pages = load_scorer(arguments.data), list(load_pages(arguments.data))
    of_pages: Scores = defaultdict(lambda: defaultdict(list))
    of_sites: Scores = defaultdict(lambda: defaultdict(list))
    seconds: dict[str, float] = defaultdict(float)
    for fold, model in enumerate(models):
        with patch("app.content.main_content.shipped_model", lambda model=model: model):
            score_pages([page for page in pages if page.fold == fold], scorer, of_pages, seconds)
            records = [record for record in load_records(arguments.cache) if record.fold == fold and record.has_content]
            score_sites(records, scorer, of_sites)

    report(of_pages, "Pages", "recall; F1")
    row("CPU ms a page", len(pages), *(f"{seconds[name] * 1000 / len(pages):.1f}" for name in READERS))
    report(of_sites, "Deployed sites", "kept; furniture kept")


if __name__ == "__main__":
    main()
