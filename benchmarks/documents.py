"""CPU time and memory of documents, JSON and paging, at a usual size and at ten times that, and of refusals.

python -m benchmarks.documents
python -m benchmarks.documents --pdf DATA/pdf [REPORT.pdf ...]

The second form measures instead how well PDFs and scans are read. DATA/pdf holds opendataloader-bench's `pages/` and
`truth/`, and the reports are any PDFs with ruled tables.
"""

import argparse
import datetime
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from support import samples

# Each job gets a new process, so that its peak memory is its own. The clock starts once the input is in.
JOB = """
import re, sys, time
from app.content import json_text, paging, passages
from app.content.convert import convert
from app.content.document import Source
from app.errors import ToolError
body = sys.stdin.buffer.read()
text = body.decode() if "text," in sys.argv[1] or "(text" in sys.argv[1] else ""
started, outcome = time.process_time(), "read"
try:
    eval(sys.argv[1])
except ToolError as error:
    outcome = error.code
spent = time.process_time() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(f"{spent * 1000:,.1f} | {peak // 1024} | {outcome}")
"""
CONVERT = "convert(Source(body, 'https://example.com/file'))"

Case = tuple[str, bytes, str]


def table(count: int) -> list[list[Any]]:
    day = datetime.date(2026, 1, 1)
    rows = ([n, f"Port {n}", "深圳", day, n * 0.37, n % 97, "open", n * 3, f"B-{n % 500}", 1.5] for n in range(count))
    return [[f"Column {n}" for n in range(10)], *rows]


def word_file(paragraphs: int) -> bytes:
    return samples.word(lambda document: [document.add_paragraph(samples.ENGLISH) for _ in range(paragraphs)])


def deck(slides: int) -> bytes:
    def fill(presentation: Any) -> None:
        for number in range(slides):
            slide = presentation.slides.add_slide(presentation.slide_layouts[1])
            slide.shapes.title.text = f"Point {number}"
            slide.placeholders[1].text = samples.ENGLISH

    return samples.deck(fill)


def sized(scale: int) -> Iterator[Case]:
    rows = table(10_000 * scale)
    yield f"PDF, {30 * scale} pages", samples.long_pdf(30 * scale), CONVERT
    yield f"Excel, {len(rows) - 1:,} rows of 10", samples.xlsx(rows), CONVERT
    yield f"CSV, {len(rows) - 1:,} rows of 10", "\n".join(",".join(map(str, row)) for row in rows).encode(), CONVERT
    yield f"Word, {1000 * scale:,} paragraphs", word_file(1000 * scale), CONVERT
    yield f"PowerPoint, {30 * scale} slides", deck(30 * scale), CONVERT
    yield f"RSS, {100 * scale:,} entries", samples.feed(100 * scale), CONVERT
    items = [dict(zip(rows[0], row, strict=True)) for row in rows[1 : 5000 * scale]]
    data = json.dumps({"items": items}, default=str).encode()
    yield f"Indent JSON, {scale} MB", data, "json_text.indent(text)"
    yield f"`select`, {scale} MB", data, "json_text.select(text, 'items[*].\"Column 4\"')"
    section = f"{samples.ENGLISH}\n\n{samples.CHINESE}\n\n```\ncode\n```\n\n"
    page = "".join(f"## Part {n}\n\n{section}" for n in range(1700 * scale)).encode()
    yield f"The next piece, near the end of {scale} MB", page, "paging.cut(text, len(text) - 20_000, 8000)"
    yield f"`outline`, {scale} MB", page, "paging.outline(text)"
    yield f"`query` matching half of {scale} MB", page, "passages.best_passages(text, 'ferry pilots', 8000)"


def refusals() -> Iterator[Case]:
    def with_part(body: bytes, name: str, make: Callable[[], bytes]) -> bytes:
        return samples.zipped(samples.unzipped(body) | {name: make()})

    def far_corner(book: Any) -> None:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)

    sheet = "xl/worksheets/sheet1.xml"
    bomb = with_part(samples.xlsx([[1]]), sheet, lambda: b" " * 600_000_000)
    yield "600 MB zip bomb as .xlsx", bomb, CONVERT
    yield "The same, understating its size", samples.declaring_size(bomb, sheet, 1000), CONVERT
    tags = with_part(word_file(1), "word/document.xml", lambda: b"<p/>" * 50_000_000)
    yield "50 million tags as .docx", tags, CONVERT
    yield "A sheet with one cell at XFD1048576", samples.workbook(far_corner), CONVERT
    yield "Half of a PDF", (whole := samples.long_pdf(50))[: len(whole) // 2], CONVERT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pdf", nargs="+", type=Path)
    if paths := parser.parse_args().pdf:
        from benchmarks import pdfs

        pdfs.main(paths[0], paths[1:])
        return
    print("| Work | CPU, ms | Peak memory, MB | Outcome |\n| --- | --- | --- | --- |")
    for cases in (sized(1), sized(10), refusals()):
        for name, body, call in cases:
            job = subprocess.run([sys.executable, "-c", JOB, call], input=body, stdout=subprocess.PIPE, check=True)
            print(f"| {name} | {job.stdout.decode().strip()} |", flush=True)


if __name__ == "__main__":
    main()
