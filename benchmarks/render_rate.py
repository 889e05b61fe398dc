"""How often the decision to render is wrong, cross-validated by site.

python -m benchmarks.render_rate DATA CACHE [--held-out CACHE] [--manual FOLDER ...] [--list]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from app.content.document import Source
from app.content.html.render_decision import Weights, shipped_weights
from benchmarks.rig import row, table
from training.rendering import Example, cross_validate, deployed_examples, examine, load_examples

Judged = tuple[Example, Weights]


def manual_examples(folder: Path) -> Iterator[Example]:
    """A manual's pages are complete, but for the one that searches it."""

    def read(url: str) -> bytes | None:
        file = Path(unquote(urlsplit(url).path))
        return file.read_bytes() if file.is_file() else None

    for file in sorted(folder.resolve().rglob("*.html")):
        if file.stem != "search":
            source = Source(file.read_bytes(), f"https://manual.example{quote(file.as_posix())}")
            yield Example("manual", "", str(folder), file.name, -1, 0, *examine(source, read))


def report(groups: dict[str, list[Judged]], *, names_faults: bool) -> None:
    def share(flags: list[bool]) -> str:
        return f"{sum(flags)} ({sum(flags) / len(flags):.1%})"

    table("Pages", "Count", "Sent to the browser", "Linked scripts read")
    for name, group in sorted(groups.items()):
        rendered = [example.is_rendered(weights) for example, weights in group]
        row(name, len(group), share(rendered), share([example.fetches_scripts(weights) for example, weights in group]))
    if names_faults:
        faults = {
            f"{'missed' if example.need else 'needless'}: {example.site} {example.name}"
            for group in groups.values()
            for example, weights in group
            if example.need in (0, 1) and example.is_rendered(weights) != example.need
        }
        print("", *sorted(faults), sep="\n")


def state(example: Example) -> str:
    return {0: "complete", 1: "need scripts"}.get(example.need, "scripts add a little")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path, help="the folder that `python -m training.sites` recorded into")
    parser.add_argument("--held-out", type=Path, help="a cache of other sites, to judge with the shipped weights")
    parser.add_argument("--manual", type=Path, nargs="*", default=[], help="folders of HTML, to judge likewise")
    parser.add_argument("--list", action="store_true", help="name each page that is judged wrongly")
    arguments = parser.parse_args()
    groups: dict[str, list[Judged]] = defaultdict(list)
    for example, weights in cross_validate(load_examples(arguments.data, arguments.cache)):
        groups[f"{example.origin}, {state(example)}"].append((example, weights))
        if example.kind == "article":
            groups[f"{example.origin}, complete articles"].append((example, weights))
    for example in deployed_examples(arguments.held_out) if arguments.held_out else ():
        groups[f"held out, {example.origin}, {state(example)}"].append((example, shipped_weights()))
    for folder in arguments.manual:
        groups[f"manual, {folder}"] = [(example, shipped_weights()) for example in manual_examples(folder)]
    report(groups, names_faults=arguments.list)


if __name__ == "__main__":
    main()
