"""How many pages of three whole manuals lose a paragraph, a term or a code block. None of them is trained on.

python -m benchmarks.manuals DATA CACHE [--list]
"""

import argparse
from collections.abc import Callable
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import trafilatura
import turbohtml

from app.content.convert import with_linked
from app.content.document import Source
from app.content.html import read_html
from benchmarks.rig import row, table
from training.corpus import load_scorer
from training.manuals import unpack
from training.sites.records import letters

_DOCBOOK = "body > :not(.navheader, .navfooter)"
# For each package: its pages, and the part of a page that is its text.
MANUALS = {
    "python3.11-doc": ("doc/python3.11/html/*/*.html", "[role=main]"),
    "postgresql-doc-15": ("doc/postgresql-doc-15/html/*.html", _DOCBOOK),
    "debian-reference-zh-cn": ("debian-reference/*.zh-cn.html", _DOCBOOK),
}
_SHORTEST_RUN = 8
READERS: dict[str, Callable[[Source], str]] = {
    "agent-webtools": lambda source: read_html(source).content,
    "trafilatura": lambda source: trafilatura.extract(source.body, output_format="markdown") or "",
}


def texts_of(html: str, region: str) -> set[str]:
    """Each text node of the paragraphs, terms and code blocks. A list of the page's own headings is a menu."""
    page = turbohtml.parse(html).remove(".toc a[href*='#']")
    blocks = page.select(f":is({region}) :is(p, dt, pre)")
    return {run for block in blocks for text in block.strings if len(run := letters(text)) >= _SHORTEST_RUN}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--list", action="store_true", help="name each page of ours that loses text")
    arguments = parser.parse_args()
    strip_markdown = load_scorer(arguments.data).strip_markdown
    table("Manual", "Pages", *READERS)
    for package, (pattern, region) in MANUALS.items():
        root = unpack(package, arguments.cache)

        @cache
        def read_file(url: str, root: Path = root) -> bytes | None:
            file = root / unquote(urlsplit(url).path).lstrip("/")
            return file.read_bytes() if file.is_file() else None

        paths, losing = sorted(root.glob(pattern)), dict.fromkeys(READERS, 0)
        for path in paths:
            page = Source(path.read_bytes(), f"https://manual.example/{path.relative_to(root)}", "text/html")
            source, wanted = with_linked(page, read_file), texts_of(path.read_text("utf-8"), region)
            for name, read in READERS.items():
                markdown = read(source)
                # Stripping would take code that looks like a tag for one.
                got = letters(strip_markdown(markdown)) + letters(markdown)
                lost = [run for run in wanted if run not in got]
                losing[name] += bool(lost)
                if lost and arguments.list and name == "agent-webtools":
                    print(path.relative_to(root), len(lost), max(lost, key=len)[:80])
        row(package, len(paths), *(f"{count} ({count / len(paths):.1%})" for count in losing.values()))


if __name__ == "__main__":
    main()
