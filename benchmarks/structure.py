"""How many of the main content's code blocks, tables and links survive into the Markdown.

python -m benchmarks.structure DATA [--list]

The page is read with lxml, so that the count does not lean on the parser that it measures. A part belongs to the main
content when the page's reference holds its words in order; for a link, the words of the paragraph or item around it.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote, urljoin

import lxml.html
from lxml.html import HtmlElement

from app.content.html import read_html
from training.corpus import SavedPage, load_pages, load_scorer

_FENCED = re.compile(r"^([ >]*)(?:[-*+] |\d+\. )?(`{3,})[^`\n]*\n(.*?)^([ >]*)\2 *$", re.M | re.S)


class Comparison:
    def __init__(self, page: SavedPage, scorer: ModuleType) -> None:
        self.scorer = scorer
        self.tree = lxml.html.document_fromstring(page.source().body, lxml.html.HTMLParser(encoding="utf-8"))
        for unseen in self.tree.xpath("//script | //style | //pre//button"):
            unseen.drop_tree()
        for line_break in self.tree.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "")
        self.base_url = urljoin(page.url, next(iter(self.tree.xpath("//base/@href")), ""))
        self.reference = self.letters(page.text)
        self.markdown = read_html(page.source()).content

    def letters(self, text: str) -> str:
        return "".join(self.scorer.tokens(text))

    def is_main(self, element: HtmlElement, shortest: int) -> bool:
        letters = self.letters(element.text_content())
        return len(letters) >= shortest and letters in self.reference

    def code_blocks(self) -> Iterator[tuple[bool, str]]:
        """Survives: every line stands in a fence, with its indentation and inner spaces."""
        fenced = "\n".join(
            line[len(found[4]) :] for found in _FENCED.finditer(self.markdown) for line in found[3].split("\n")
        )
        unbroken = fenced.replace("\n", "")
        for block in self.tree.xpath("//pre[not(.//pre)]"):
            code = block.text_content().replace("\xa0", " ").replace("\r", "").replace("\u200b", "")
            if self.is_main(block, 10) and not code.replace("\n", "").replace(" ", "").isdigit():
                # A highlighter may leave line ends to CSS, so they are not compared.
                yield all(line.rstrip() in unbroken for line in code.split("\n")), code

    def tables(self) -> Iterator[tuple[bool, str]]:
        """Survives: nine in ten of its rows below the first stand each in one row of a Markdown table."""
        lines = [line for line in self.markdown.splitlines() if line.lstrip(" >-").startswith("|")]
        written = [self.letters(self.scorer.strip_markdown(line)) for line in lines]
        for table in self.tree.xpath("//table[not(.//table or .//pre or @role='presentation')]"):
            rows = [
                cells
                for row in table.iter("tr")
                if len(cells := [c for c in row.xpath("td | th") if c.text_content().strip()]) > 1
            ]
            if len(rows) > 1 and self.is_main(table, 20):
                texts = ([self.letters(cell.text_content()) for cell in cells] for cells in rows[1:])
                kept = [any(all(cell in line for cell in cells) for line in written) for cells in texts]
                yield sum(kept) >= 0.9 * len(kept), table.text_content()

    def links(self) -> Iterator[tuple[bool, str]]:
        """Survives: its absolute address is in the Markdown. Links within the page are not counted."""
        written = unquote(self.markdown).replace("\\", "")
        for link in self.tree.xpath("//a[@href]"):
            href = link.get("href").strip()
            block = next(link.iterancestors("p", "li", "td", "dd", "h2", "h3", "h4", "blockquote"), None)
            is_link = href and not href.lower().startswith(("#", "javascript:")) and link.text_content().strip()
            if is_link and "[" not in href and block is not None and self.is_main(block, 40):
                yield unquote(urljoin(self.base_url, href)).rstrip("#?") in written, href


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="name each page's losses")
    arguments = parser.parse_args()
    scorer = load_scorer(arguments.data)
    found: Counter[str] = Counter()
    survived: Counter[str] = Counter()
    for page in load_pages(arguments.data):
        comparison = Comparison(page, scorer)
        for kind, parts in (
            ("Code blocks", comparison.code_blocks()),
            ("Tables", comparison.tables()),
            ("Links", comparison.links()),
        ):
            outcomes = list(parts)
            lost = [part for kept, part in outcomes if not kept]
            found[kind] += len(outcomes)
            survived[kind] += len(outcomes) - len(lost)
            if lost and arguments.list:
                print(kind, page.id[:8], f"{len(lost)} of {len(outcomes)}", repr(" ".join(lost[0].split())[:90]))
    print("| In the main content | Found | Survive |\n| --- | --- | --- |")
    for kind, count in found.items():
        print(f"| {kind} | {count} | {survived[kind]} ({survived[kind] / count:.1%}) |")


if __name__ == "__main__":
    main()
