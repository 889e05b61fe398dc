import gzip
import subprocess
import sys

import pytest

from app.errors import ToolError
from support.samples import ENGLISH, image, read, xlsx


@pytest.mark.parametrize("content_type", ["text/html", "application/pdf", "text/plain", ""])
def test_a_page_is_html_whatever_it_is_called(content_type):
    document = read(f"<!DOCTYPE html><title>Tides</title><p>{ENGLISH}", content_type, "https://example.com/a.pdf")
    assert (document.content_type, document.title) == ("text/html", "Tides")
    assert ENGLISH in document.content


@pytest.mark.parametrize(
    "body", [image("ICO"), gzip.compress(bytes(range(256))), bytes(range(256))], ids=["ico", "gz", "?"]
)
def test_binary_points_to_file_download(body):
    with pytest.raises(ToolError, match=r"binary.*FileDownload") as refusal:
        read(body, "text/html")
    assert refusal.value.code == "unsupported_type"


@pytest.mark.parametrize("body", [b"", b" \n", xlsx([])], ids=["empty", "blank", "sheet"])
def test_nothing_to_read_is_a_failure(body):
    with pytest.raises(ToolError) as refusal:
        read(body, "text/plain")
    assert refusal.value.code == "no_content"


def test_selector_is_not_silently_ignored():
    with pytest.raises(ToolError, match="without selector") as refusal:
        read(xlsx([["a"]]), selector="table")
    assert refusal.value.code == "selector_not_found"


@pytest.mark.parametrize("wanted", ["text", "html"])
def test_a_format_that_does_not_apply_is_noted(wanted):
    document = read(xlsx([["a"]]), format=wanted)
    assert "given as Markdown" in document.note
    assert "| a |" in document.content
    assert (read("Plain words", format=wanted).note is None) == (wanted == "text")


def test_links_of_a_document():
    text = "见[文档](/docs)，或 https://example.org/a_(b)。 Again https://example.com/docs. handlers[kind](event)"
    assert read(text, format="links").content == "- [文档](https://example.com/docs)\n- <https://example.org/a_(b)>"
    with pytest.raises(ToolError, match="no links"):
        read("Plain words", format="links")


def test_importing_loads_no_format_library():
    script = "import sys, app.content.convert, app.content.json_text, app.content.passages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "turbohtml", "pypdfium2", "python_calamine", "lxml"} & set(loaded)
