"""How well and how fast PDFs and scans are read, beside liteparse and markitdown. Run by benchmarks.documents."""

import json
import subprocess
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import pypdfium2  # type: ignore[import-untyped]
from liteparse import LiteParse
from rapidfuzz.distance import Levenshtein

from app.content.formats import ocr, pdf_markdown, pdf_text
from benchmarks.pdf_metrics import scores
from support import pdfs, samples

Results = tuple[list[Any], float]
"""One for each file, and the CPU seconds that all took."""

PEERS = Path(__file__).parents[1] / ".venv-peers/bin/python"
MEASURES = ("overall", "order", "tables", "headings")


def timed(read: Callable[[bytes], str], paths: list[Path]) -> Results:
    read(samples.long_pdf(1))
    bodies = [path.read_bytes() for path in paths]
    started = time.process_time()
    return [read(body) for body in bodies], time.process_time() - started


def ours(paths: list[Path]) -> Results:
    with patch.object(ocr, "installed", lambda: False):
        return timed(lambda body: samples.read(body).content, paths)


def liteparse(paths: list[Path]) -> Results:
    parser = LiteParse(ocr_enabled=False, quiet=True, output_format="markdown", image_mode="off", extract_links=False)
    return timed(lambda body: parser.parse(body).text, paths)


def peer(name: str, paths: list[Path]) -> Results:
    command = [PEERS, "-m", "benchmarks.peers.pdf", name, *paths]
    results, seconds = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return results, seconds


READERS: dict[str, Callable[[list[Path]], Results]] = {
    "agent-webtools": ours,
    "liteparse": liteparse,
    "markitdown": lambda paths: peer("markitdown", paths),
}


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def shown_text(path: Path) -> str:
    """The text that PDFium finds inside the pages' edges."""
    with pypdfium2.PdfDocument(path) as pdf:
        return "".join(page.get_textpage().get_text_bounded() for page in pdf)


def kept(paths: list[Path], outputs: list[str]) -> float:
    expected = [Counter(letters(shown_text(path))) for path in paths]
    found = sum((own & Counter(letters(output))).total() for own, output in zip(expected, outputs, strict=True))
    return found / sum(own.total() for own in expected)


def layout(data: Path) -> None:
    paths = sorted((data / "pages").glob("*.pdf"))
    truths = [(data / "truth" / f"{path.stem}.md").read_text("utf-8") for path in paths]
    print(f"\n| Reader, on {len(paths)} pages | Overall | Order | Tables | Headings | Letters kept | CPU, ms a page |")
    print("| --- " * 7 + "|")
    for name, reader in READERS.items():
        outputs, seconds = reader(paths)
        pages = list(map(scores, truths, outputs))
        means = " | ".join(f"{fmean(page[measure] for page in pages if measure in page):.3f}" for measure in MEASURES)
        print(f"| {name} | {means} | {kept(paths, outputs):.2%} | {1000 * seconds / len(paths):.1f} |", flush=True)


def table_rows(reports: list[Path]) -> None:
    """A row is right if each cell, empty or not, is pdfplumber's. It splits merged cells its own way, so rows with
    one are left out."""

    def squeezed(row: list[str]) -> tuple[str, ...]:
        return tuple("".join(cell.split()) for cell in row)

    expected = [
        [squeezed(row) for row in rows if any(row) and None not in row] for rows in peer("pdfplumber", reports)[0]
    ]
    total, pages = sum(map(len, expected)), sum(len(pypdfium2.PdfDocument(path)) for path in reports)
    print(f"\n| Reader, on {pages} pages of reports | Of {total:,} rows, right | CPU, ms a page |\n| --- | --- | --- |")
    for name, reader in READERS.items():
        outputs, seconds = reader(reports)
        given = [set(map(squeezed, pdfs.cells(output))) for output in outputs]
        right = sum(row in own for rows, own in zip(expected, given, strict=True) for row in rows)
        print(f"| {name} | {right / total:.1%} | {1000 * seconds / pages:.1f} |", flush=True)


def scans(name: str, pages: list[tuple[Path, int]]) -> None:
    """Each page is printed and scanned, and what OCR reads is compared with what its own text gives."""
    samples.read(samples.image())
    total = any_order = in_order = seconds = 0.0
    for path, index in pages:
        body = path.read_bytes()
        with pypdfium2.PdfDocument(body) as pdf:
            page = pdf_text.read_page(pdf, index).page
        expected = letters(pdf_markdown.markdown({1: page}).get(1, ""))
        scan = pdfs.drawn(pdfs.showing(pdfs.scan(body, index)))
        started = time.process_time()
        given = letters(samples.read(scan).content.removeprefix("[Page 1]"))
        seconds += time.process_time() - started
        total += len(expected)
        any_order += (Counter(expected) & Counter(given)).total()
        in_order += len(expected) * Levenshtein.normalized_similarity(expected, given)
    count = len(pages)
    print(f"| {name}, {count} pages | {any_order / total:.1%} | {in_order / total:.1%} | {seconds / count:.2f} |")


def main(data: Path, reports: list[Path]) -> None:
    layout(data)
    if reports:
        table_rows(reports)
    if ocr.installed():
        print("\n| Scans at 150 dpi | Characters read | By edit distance | CPU, s a page |\n| --- | --- | --- | --- |")
        scans("Benchmark", [(path, 0) for path in sorted((data / "pages").glob("*.pdf"))[::8]])
        if reports:
            counts = {path: len(pypdfium2.PdfDocument(path)) for path in reports}
            scans("Reports", [(path, count * sixth // 6) for path, count in counts.items() for sixth in range(6)])
