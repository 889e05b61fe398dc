"""Reads PDFs with one peer in its own environment: paths as arguments, results and CPU time as JSON."""

import json
import sys
import time
from collections.abc import Callable


def markitdown() -> Callable[[str], object]:
    from markitdown import MarkItDown

    converter = MarkItDown()
    return lambda path: converter.convert(path).text_content


def pdfplumber() -> Callable[[str], object]:
    """The rows of the tables that it finds. A place that a merged cell covers is None."""
    from pdfplumber import open as open_pdf

    def rows(path: str) -> object:
        with open_pdf(path) as pdf:
            return [row for page in pdf.pages for table in page.extract_tables() for row in table]

    return rows


if __name__ == "__main__":
    read = {"markitdown": markitdown, "pdfplumber": pdfplumber}[sys.argv[1]]()
    started = time.process_time()
    results = [read(path) for path in sys.argv[2:]]
    json.dump([results, time.process_time() - started], sys.stdout)
