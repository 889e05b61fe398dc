import gzip

import pytest

from app.errors import ToolError
from support.samples import declaring_size, read, word, zipped

URL = "https://example.com/dl?id=1"
NOTICE = word(lambda document: document.add_paragraph("Notice"))
FILES = {
    "附件/通知 1.docx": NOTICE,
    "a/data.csv": "a,b\n1,2",
    "b/data.csv": "c,d\n3,4",
    "guide.md": "Intro [data](a/data.csv)\n\n# Tides\n\nHigh",
    "inner.zip": zipped({"deep.txt": "Deep"}),
    "page.html": '<meta http-equiv="refresh" content="0;url=https://example.org/"><p>The page has moved away.</p>',
    "__MACOSX/._guide.md": "fork",
}
ZIP = zipped(FILES)


def failure(body, url=URL, **options):
    with pytest.raises(ToolError) as raised:
        read(body, url=url, **options)
    return f"{raised.value.code}: {raised.value.message}"


def test_a_zip_lists_its_files_and_says_how_to_read_one():
    document = read(ZIP, url=URL)
    assert [line.split(" | ")[0][2:] for line in document.content.split("\n")[2:]] == list(FILES)[:-1]
    assert read(ZIP, url=document.note.split()[-1]).content == "Notice"
    assert read(ZIP, url=read(ZIP, url=f"{URL}#inner.zip").note.split()[-1]).content == "Deep"


@pytest.mark.parametrize(
    ("fragment", "text"),
    [
        ("附件/通知 1.docx", "Notice"),
        ("%E9%80%9A%E7%9F%A5%201.docx", "Notice"),
        ("b/data.csv", "| c | d |\n| --- | --- |\n| 3 | 4 |"),
        ("inner.zip/deep.txt", "Deep"),
        ("inner.zip%23deep.txt", "Deep"),
    ],
)
def test_the_fragment_names_a_file(fragment, text):
    assert read(ZIP, url=f"{URL}#{fragment}").content == text


def test_a_file_keeps_its_anchors_and_its_links_lead_into_the_zip():
    document = read(ZIP, url=f"{URL}#guide.md#tides")
    assert f"[data]({URL}#a/data.csv)" in document.content
    assert document.content[document.anchors["guide.md#tides"] :].startswith("# Tides")


def test_a_page_in_a_zip_leads_nowhere():
    document = read(ZIP, url=f"{URL}#page.html")
    assert (document.content, document.redirect, document.render_reason) == ("The page has moved away.", None, None)


def test_a_wrong_or_ambiguous_name_gets_suggestions():
    assert "a/data.csv or b/data.csv" in failure(ZIP, f"{URL}#data.csv")
    assert "Did you mean guide.md" in failure(ZIP, f"{URL}#giude.md")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("name", ["附件1.txt", "报名表.txt", "关于开展2026年度项目申报的通知.txt"])
def test_names_in_an_unmarked_encoding(name, encoding):
    stored = name.encode(encoding)
    body = zipped({"x" * len(stored): "Text"}).replace(b"x" * len(stored), stored)
    assert f"| {name} |" in read(body).content
    assert read(body, url=f"{URL}#{name}").content == "Text"


def test_gzip_is_read_as_what_it_holds():
    document = read(gzip.compress("港口,船\n深圳,3".encode("gbk")), "application/gzip", "https://example.com/a.csv.gz")
    assert (document.content_type, document.content[-10:]) == ("text/csv", "| 深圳 | 3 |")
    assert "damaged" in failure(gzip.compress(NOTICE)[:-100])


def test_bombs_are_refused():
    filler = b"a" * 100_000
    bomb = zipped({"a.txt": filler})
    assert "WEBTOOLS_MAX_PAGE_MB" in failure(gzip.compress(filler), max_bytes=50_000)
    assert "WEBTOOLS_MAX_PAGE_MB" in failure(bomb, f"{URL}#a.txt", max_bytes=50_000)
    assert "damaged" in failure(declaring_size(bomb, "a.txt", 100), f"{URL}#a.txt")
    for _ in range(5):
        filler = gzip.compress(filler)
    assert failure(filler).startswith("too_large")


def test_an_encrypted_file_is_listed_but_not_read():
    body = bytearray(zipped({"a.txt": "Text"}))
    body[body.index(b"PK\x01\x02") + 8] |= 1
    assert read(bytes(body)).content.endswith("| yes |")
    assert "password" in failure(bytes(body), f"{URL}#a.txt")


async def test_web_fetch_reads_on_in_a_file_of_a_zip_behind_a_redirect(service, site):
    text = "".join(f"Line {number}\n" for number in range(200)).strip()
    target = site.serve("/files.zip", zipped({"附件 1.txt": text, "b.txt": "Other"}), "application/zip")
    url = site.serve("/dl", b"", status=302, headers={"Location": target})
    first = await service.ok("WebFetch", url=f"{url}#附件 1.txt", maxLength=1000)
    assert (await service.ok("WebFetch", url=f"{url}#b.txt"))["content"] == "Other"
    rest = await service.ok("WebFetch", url=f"{url}#附件 1.txt", offset=first["nextOffset"])
    assert first["content"] + rest["content"] == text
    saved = await service.ok("FileDownload", url=url)
    assert (await service.ok("WebFetch", url=f"{saved['fileUrl']}#b.txt"))["content"] == "Other"
