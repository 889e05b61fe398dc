"""How often `query` returns a late paragraph of a long real page, given a few of its words.

python -m benchmarks.passages DATA
"""

import argparse
import random
import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from app.content.convert import convert
from app.content.landmarks import without_link_targets
from app.content.passages import best_passages
from app.errors import ToolError
from training.corpus import load_pages

MAX_LENGTH = 8000
# Two Chinese characters stand for a word, since nothing marks where one ends.
WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2}|[^\W\d_\u3040-\u30ff\u4e00-\u9fff]+")


def late_paragraphs(content: str) -> list[str]:
    """Prose of 15 words or more in the last third of the page, past what the first piece shows."""
    start = max(MAX_LENGTH, len(content) * 2 // 3)
    outside_code = re.sub(r"(?s)```.*?```", lambda code: "\n" * len(code[0]), content)
    lines = outside_code[start:].split("\n")[1:]
    prose = (line.strip() for line in lines if not line.startswith(("#", "|")))
    return [line for line in prose if len(WORD.findall(without_link_targets(line))) >= 15]


def queries(paragraph: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    """Words are drawn blindly, common ones too."""
    text = without_link_targets(paragraph)
    words = list(WORD.finditer(text))
    start = chance.randrange(len(words) - 3)
    yield "four words in a row", text[words[start].start() : words[start + 3].end()]
    yield "four scattered words", " ".join(word[0] for word in chance.sample(words, 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds pages/")
    found: dict[tuple[str, str], list[bool]] = defaultdict(list)
    seconds, lengths = [], []
    for page in load_pages(parser.parse_args().data):
        try:
            content = convert(page.source()).content
        except ToolError:
            continue
        if not (paragraphs := late_paragraphs(content)):
            continue
        chance = random.Random(page.id)
        paragraph = chance.choice(paragraphs)
        for kind, query in queries(paragraph, chance):
            started = time.process_time()
            reply = best_passages(content, query, MAX_LENGTH) or ""
            seconds.append(time.process_time() - started)
            lengths.append(len(reply))
            for page_set in (page.page_set, "all"):
                found[kind, page_set].append(paragraph in reply)
    print("| Query | Set | Pages | Whole paragraph in the reply |\n| --- | --- | --- | --- |")
    for (kind, page_set), hits in sorted(found.items()):
        print(f"| {kind} | {page_set} | {len(hits)} | {statistics.mean(hits):.1%} |")
    print(f"\nMedian: {statistics.median(seconds) * 1000:.1f} ms of CPU, {statistics.median(lengths):.0f} characters.")


if __name__ == "__main__":
    main()
