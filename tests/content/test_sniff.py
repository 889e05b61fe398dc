import gzip
import random

import pytest

from app.content import sniff
from support import samples

NOISE = random.Random(1).randbytes(200_000)
FILES = {
    ".png": samples.image("PNG"),
    ".jpg": samples.image("JPEG"),
    ".gif": samples.image("GIF"),
    ".webp": samples.image("WEBP"),
    ".bmp": samples.image("BMP"),
    ".gz": gzip.compress(NOISE),
    ".zip": samples.zipped({"a.bin": NOISE, "word/b.txt": "b"}),
    ".mp3": b"ID3\x04\x00\x00" + NOISE,
    ".wav": b"RIFF\x24\x00\x00\x00WAVEfmt " + NOISE,
    ".mp4": b"\x00\x00\x00\x18ftypisom\x00\x00\x02\x00isommp41" + NOISE,
    ".pdf": samples.long_pdf(1),
    ".docx": samples.word(lambda document: document.add_paragraph(NOISE.hex())),
    ".xlsx": samples.xlsx([[NOISE[at : at + 1000].hex()] for at in range(0, len(NOISE), 1000)]),
    ".pptx": samples.deck(lambda presentation: None),
    ".xls": samples.xls(lambda book: book.add_sheet("Sheet")),
    ".doc": samples.compound_file("WordDocument"),
    ".ods": samples.ods(""),
    ".svg": b'<?xml version="1.0"?>\n<!-- logo -->\n<svg xmlns="http://www.w3.org/2000/svg"/>',
    ".json": b'[{"text": "' + b"<p>long</p> " * 10_000 + b'"}]',
}


@pytest.mark.parametrize("extension", FILES)
def test_the_head_of_a_file_outranks_its_labels(extension):
    kind = sniff.media_type(FILES[extension][: sniff.HEAD_BYTES], "text/html", "https://example.com/a.txt")
    assert sniff.extension(kind) == extension
    assert sniff.is_text(kind) == (extension in (".svg", ".json"))


@pytest.mark.parametrize(
    ("head", "content_type", "path", "expected"),
    [
        (b"\xef\xbb\xbf\n<!-- x --><HTML lang=en>", "application/zip", "a.zip", sniff.HTML),
        (b'<?xml version="1.0"?><!DOCTYPE html PUBLIC "x"><html>', "application/xml", "", sniff.HTML),
        (b"<script>location='/login'</script>", "application/octet-stream", "a.zip", sniff.HTML),
        ("<html><p>深圳".encode("utf-16"), "", "", sniff.HTML),
        ("<html><p>text".encode("utf-16-le"), "text/html; charset=UTF-16LE", "", sniff.HTML),
        (b"Warning: deprecated\n<html><p>a\x00b", "text/html", "", sniff.HTML),
        (b"<my-app></my-app>\n<my-footer>", "text/html", "", sniff.HTML),
        (b"<!doctype html><p>A file starts %PDF-1.4 and", "text/html", "", sniff.HTML),
        (b"<b>Notice</b>\n%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", "text/html", "", sniff.PDF),
        (b'<p align="center">Logo</p>\n\n# Title', "text/plain", "README.md", sniff.MARKDOWN),
        (b"<div>is a block element", "text/plain", "", sniff.PLAIN),
        (b"<html> is the root element.\n\n# More", "text/markdown", "", sniff.MARKDOWN),
        (b"BMI,age\n22,30", "", "a.csv", sniff.CSV),
        (b"MZ is a signature", "", "", sniff.PLAIN),
        (b"Not found", "application/pdf", "a.pdf", sniff.PLAIN),
        (b"\x1b[31mred\x1b[0m\x0c", "", "", sniff.PLAIN),
        ("深圳天气".encode("gbk"), "", "", sniff.PLAIN),
        (b'{"a": "'.ljust(256) + b'mustard"}', "application/json", "", sniff.JSON),
        (b"[link](a) text", "", "", sniff.PLAIN),
        (b'{"a": 1}', "application/ld+json", "", "application/ld+json"),
        (b"<note><to>A</to></note>", "text/xml", "", sniff.XML),
        (b"\x08\x96\x01", "application/x-protobuf", "", "application/x-protobuf"),
        (NOISE[:5000], "image/png", "a.png", sniff.BINARY),
        (b"", "", "", sniff.PLAIN),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_the_bytes_leave_open(head, content_type, path, expected):
    assert sniff.media_type(head, content_type, f"https://example.md/{path}") == expected


def test_unknown_types_have_no_extension():
    assert sniff.extension(sniff.BINARY) is None
    assert sniff.extension("application/x-unheard-of") is None
