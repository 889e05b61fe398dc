"""How long WebFetch's reply to a question is, and how often it holds the answer, given the right page.

python -m benchmarks.answers CACHE [--clones CLONES] [--list]

The questions are those of `within`, and more in page_questions.jsonl. All are model-labelled, each with a few words
of one right answer: a reply that answers in other words counts as wrong.
"""

import argparse
import asyncio
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from app.content.landmarks import without_link_targets
from benchmarks.rig import rig, row, table
from benchmarks.within import QUESTIONS, files_of, serve

_CHINESE = re.compile("[\u4e00-\u9fff]")


def holds(markdown: str, answer: str) -> bool:
    text, wanted = (re.sub(r"[\s`*_\\]", "", without_link_targets(part)) for part in (markdown, answer))
    return wanted in text


def reply_size(reply: dict[str, Any]) -> int:
    """The characters that the service sent."""
    sent = {name: value for name, value in reply.items() if name != "httpStatus"}
    return len(json.dumps(sent, ensure_ascii=False, separators=(",", ":")))


async def main(arguments: argparse.Namespace) -> None:
    by_site = defaultdict(list)
    for file in (QUESTIONS, QUESTIONS.with_name("page_questions.jsonl")):
        for question in map(json.loads, file.read_text("utf-8").splitlines()):
            by_site[question["site"]].append(question | {"file": file.stem})
    outcomes: dict[tuple[str, str], list[tuple[bool, dict[str, Any]]]] = defaultdict(list)
    async with rig() as bench:
        for name, questions in by_site.items():
            if not (files := files_of(name, arguments)):
                continue
            async with serve(files, bare=False) as (origin, _):
                for question in questions:
                    call = {"url": f"{origin}/{question['pages'][0]}", "query": question["question"]}
                    reply = await bench.call("WebFetch", call)
                    is_right = holds(reply.get("content", ""), question["answer"])
                    if arguments.list and not is_right:
                        print(question["question"], "→", question["answer"])
                    for group in (question["file"], "all", *(["in Chinese"] if _CHINESE.search(call["query"]) else [])):
                        outcomes[question.get("set", "tuning"), group].append((is_right, reply))
    table("Set", "Questions", "Count", "Hold the answer", "Median content", "Median reply as JSON", "Median page")
    for group, results in sorted(outcomes.items(), reverse=True):
        right, replies = sum(is_right for is_right, _ in results), [reply for _, reply in results if reply["ok"]]
        sizes = ([len(reply["content"]), reply_size(reply), reply["totalLength"]] for reply in replies)
        medians = (f"{median(column):,.0f}" for column in zip(*sizes, strict=True))
        row(*group, len(results), f"{right} ({right / len(results):.0%})", *medians)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="where Debian's packages are unpacked")
    parser.add_argument("--clones", type=Path, help="the deployed sites, which are skipped without it")
    parser.add_argument("--list", action="store_true", help="name each question that is missed")
    asyncio.run(main(parser.parse_args()))
