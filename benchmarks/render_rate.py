"""How many complete pages are sent to the browser, or refused, for nothing.

python -m benchmarks.render_rate DATA [--list]
"""

import argparse
from collections import Counter
from pathlib import Path
from types import ModuleType

from app.content.html import read_html
from app.content.html.parse import parse
from training.corpus import Page, load_pages, load_scorer

COMPLETE_SHARE = 0.9
"""A page is complete when this share of its reference's words is in the HTML, outside scripts."""


def is_complete(page: Page, scorer: ModuleType) -> bool:
    reference = Counter(scorer.tokens(page.text))
    present = Counter(scorer.tokens(" ".join(parse(page.source()).remove("script, style").strings)))
    return bool(reference) and (reference & present).total() >= COMPLETE_SHARE * reference.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="name each page that is sent or refused")
    arguments = parser.parse_args()
    scorer = load_scorer(arguments.data)
    counts: dict[str, Counter[str]] = {}
    for page in load_pages(arguments.data):
        document = read_html(page.source())
        outcomes = ["pages", *(["rendered"] if document.render_reason else [])]
        outcomes += [document.failure.code] if document.failure else []
        complete = is_complete(page, scorer)
        for group in ("all complete", page.type) if complete else ("incomplete",):
            counts.setdefault(group, Counter()).update(outcomes)
        if arguments.list and complete and len(outcomes) > 1:
            print(page.id[:8], page.type, page.url[:70], document.render_reason, document.failure, sep=" | ")
    print("| Pages | Count | Sent to the browser | `blocked` | `no_content` |\n| --- | --- | --- | --- | --- |")
    for group, count in sorted(counts.items()):
        sent = f"{count['rendered']} ({count['rendered'] / count['pages']:.1%})"
        print(f"| {group} | {count['pages']} | {sent} | {count['blocked']} | {count['no_content']} |")


if __name__ == "__main__":
    main()
