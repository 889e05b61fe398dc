"""A call of each feature on an input of any size, for the benchmarks that time features or mix them."""

import gzip
import io
import json
import random
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pypdfium2
from PIL import Image
from reportlab.platypus import Table

from app.content.formats import ocr
from benchmarks.documents import deck, word_file
from benchmarks.documents import table as spreadsheet_rows
from benchmarks.origin import TOKEN
from benchmarks.rig import Rig, manual
from support import samples

Json = dict[str, Any]


@dataclass
class Feature:
    name: str
    tool: str | None
    """None if only a compatible API has it."""
    arguments: Json
    wanted: str
    """Text that a right reply holds, from the end of the input where the reply reaches that far."""
    compatible: tuple[str, Json] | None = None
    """The path and fields of the same call in a compatible API."""


def fetch(name: str, url: str, wanted: str, **arguments: Any) -> Feature:
    return Feature(name, "WebFetch", {"url": url, **arguments}, wanted, ("/v2/scrape", {"url": url}))


def pages(bench: Rig, scale: int) -> Iterator[Feature]:
    size, found = f"{100 * scale:,} KB", "42 kg"
    url = bench.publish(f"manual{scale}.html", manual(100 * scale))
    yield fetch(f"A page, {size}", url, "Valve 1 opens")
    yield Feature(f"`query`, {size}", "WebFetch", {"url": url, "query": "zeppelin weight"}, found)
    scrape = "/v2/scrape", {"url": url, "includeTags": ["#last"]}
    yield Feature(f"`selector`, {size}", "WebFetch", {"url": url, "selector": "#last"}, found, scrape)
    yield Feature(f"`links: false`, {size}", "WebFetch", {"url": url, "links": False}, "the gauge beside it")
    private = {"url": url.replace("/pages/", "/private/"), "headers": {"Authorization": TOKEN}}
    yield Feature(f"`headers`, {size}", "WebFetch", private, "Valve 1 opens", ("/v2/scrape", private))
    urls = [f"{url}?n={number}" for number in range(5)]
    given = {"url": urls, "read": 5, "query": "zeppelin weight"}
    yield Feature(f"`read: 5` with `query`, {size} each", "WebFetch", given, found)
    yield Feature(f"Open WebUI's loader, five pages of {size}", None, {}, found, ("/open-webui/load", {"urls": urls}))
    query = f"manual{scale} valve gauge"
    search = "/v2/search", {"query": query, "limit": 3, "scrapeOptions": {}}
    yield Feature(f"A search with `read: 3`, {size} each", "WebSearch", {"query": query, "read": 3}, "Valve 1", search)


def clicks(bench: Rig, scale: int) -> Iterator[Feature]:
    given = {"url": f"{bench.origin}/paged?rows={20 * scale}", "click": ["Next"] * 5, "maxLength": 100_000}
    yield Feature(f"`click`, six pages of {20 * scale} rows", "WebFetch", given, f"Berth {120 * scale - 1} ")


def sites(bench: Rig, scale: int) -> Iterator[Feature]:
    count = 30 * scale
    body = manual(5).decode().replace("href='/v", "href='#v")
    for number in range(count):
        links = "".join(f"<a href={n}.html>Part {n}</a>" for n in range(count) if (n - 1) // 10 == number)
        text = body if number == count - 1 else body.replace("zeppelin", "anchor")
        bench.publish(f"site{scale}/{number}.html", text.replace("<nav>", f"<nav>{links}").encode())
    home, last = f"{bench.origin}/pages/site{scale}/0.html", f"/{count - 1}.html"
    yield Feature(f"`within`, {count} linked pages", "WebSearch", {"query": "zeppelin", "within": home}, "42 kg")
    given = {"url": home, "format": "map", "maxLength": 100_000}
    yield Feature(f"A map, {count} linked pages", "WebFetch", given, last, ("/v2/map", {"url": home}))
    home = bench.publish(f"listed{scale}/0.html", manual(1).replace(b"<nav>", b"<nav><a href=1.html>Next</a>"))
    urls = [home.replace("/0.html", f"/{number}.html") for number in range(500 * scale)]
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    bench.publish(f"listed{scale}/sitemap.xml", f"<urlset>{entries}</urlset>".encode())
    fields = {"url": home, "sitemap": "only"}
    yield Feature(f"A sitemap of {len(urls):,} pages", None, {}, urls[-1], ("/v2/map", fields))


def pictures(bench: Rig, scale: int) -> Iterator[Feature]:
    size = 1000, 1000 * scale
    grain = Image.frombytes(
        "RGB", (size[0] // 8, size[1] // 8), random.Random(1).randbytes(size[0] * size[1] * 3 // 64)
    )
    photo = samples.saved(lambda file: grain.resize(size).save(file, "JPEG"))
    yield fetch(f"A picture, {scale} million pixels", bench.publish(f"photo{scale}.jpg", photo), "1000")


def requests(bench: Rig, scale: int) -> Iterator[Feature]:
    count = 5000 * scale
    items = json.dumps({"items": [{"id": n, "name": f"item {n}", "price": n / 8} for n in range(count)]})
    given = {"url": bench.publish(f"items{scale}.json", items.encode()), "select": f"items[?id > `{count - 9}`].name"}
    yield Feature(f"`select`, {count:,} items", "HttpRequest", given, f"item {count - 1}")


async def upload(bench: Rig, scale: int) -> Feature:
    size = scale * 2**21
    saved = await bench.call("FileDownload", {"url": bench.publish(f"{scale}.bin", random.Random(1).randbytes(size))})
    given = {"url": f"{bench.origin}/upload", "method": "POST", "files": {"file": saved["fileUrl"]}}
    return Feature(f"`files`, {2 * scale} MB", "HttpRequest", given, f"Took {size} bytes")


def pdfs(bench: Rig, scale: int) -> Iterator[Feature]:
    count = 50 * scale
    url = bench.publish(f"long{scale}.pdf", samples.long_pdf(count))
    yield fetch(f"A PDF, {count} pages", url, "Chapter 1")
    rows = [[f"Port {n}", f"{n * 1.5:,.2f}", "" if n % 3 else "open", f"B-{n}"] for n in range(300 * scale)]
    grid = Table(
        [["Port", "Dues", "State", "Berth"], *rows], repeatRows=1, style=[("GRID", (0, 0), (-1, -1), 1, "black")]
    )
    url = bench.publish(f"table{scale}.pdf", samples.pdf(grid))
    yield fetch(f"A PDF's table, {len(rows):,} rows", url, "| Port 3 | 4.50 | open | B-3 |")


def scans(bench: Rig, scale: int) -> Iterator[Feature]:
    if not ocr.installed():
        print("Without OCR, scans are left out.", file=sys.stderr)
        return
    document = pypdfium2.PdfDocument(
        samples.drawn_pdf(*([f"Berth {n} is free until noon."] * 20 for n in range(scale)))
    )
    first, *others = (page.render(scale=150 / 72, grayscale=True).to_pil() for page in document)
    file = io.BytesIO()
    first.save(file, "PDF", resolution=150, save_all=True, append_images=others)
    url = bench.publish(f"scan{scale}.pdf", file.getvalue())
    yield fetch(f"OCR, {scale} page{'s' * (scale > 1)}", url, "is free until noon")


def _epub(texts: list[str]) -> bytes:
    starts = range(0, len(texts), 50)
    chapters = {
        f"{start}.xhtml": f"<html><body><p>{'</p><p>'.join(texts[start : start + 50])}</p></body></html>"
        for start in starts
    }
    items = "".join(f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in starts)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in starts)
    package = f"<manifest>{items}</manifest><spine>{spine}</spine>"
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf">{package}</package>',
    }
    return samples.zipped(parts | chapters)


def _ofd(texts: list[str]) -> bytes:
    """Ten texts a page, each in lines of 80 characters."""
    parts = {"OFD.xml": "<OFD><DocBody><DocRoot>Doc_0/Document.xml</DocRoot></DocBody></OFD>"}
    starts = range(0, len(texts), 10)
    for start in starts:
        lines = (line for text in texts[start : start + 10] for line in textwrap.wrap(text, 80))
        objects = "".join(
            f'<TextObject Boundary="20 {6 * n} 170 6" Size="4"><TextCode X="0" Y="4">{line}</TextCode></TextObject>'
            for n, line in enumerate(lines)
        )
        parts[f"Doc_0/{start}.xml"] = f"<Page><Content><Layer>{objects}</Layer></Content></Page>"
    listed = "".join(f'<Page ID="{start}" BaseLoc="{start}.xml"/>' for start in starts)
    return samples.zipped(parts | {"Doc_0/Document.xml": f"<Document><Pages>{listed}</Pages></Document>"})


def documents(bench: Rig, scale: int) -> Iterator[Feature]:
    url = bench.publish(f"sheet{scale}.xlsx", samples.xlsx(spreadsheet_rows(5000 * scale)))
    yield fetch(f"A spreadsheet, {5000 * scale:,} rows", url, "Port 3")
    texts = [f"Notice {number}. {samples.ENGLISH}" for number in range(500 * scale)]
    for extension, body in {
        "odt": samples.odf("text", "".join(f"<text:p>{text}</text:p>" for text in texts)),
        "rtf": ("{\\rtf1\\ansi " + "\\par\n".join(texts) + "}").encode(),
        "epub": _epub(texts),
        "ofd": _ofd(texts),
        "txt.gz": gzip.compress("\n\n".join(texts).encode()),
    }.items():
        url = bench.publish(f"notices{scale}.{extension}", body)
        yield fetch(f".{extension}, {len(texts):,} paragraphs", url, "Notice 3.")
    url = bench.publish(f"notices{scale}.zip", samples.zipped({f"{n}.txt": text for n, text in enumerate(texts)}))
    yield fetch(f"A zip's list, {len(texts):,} files", url, "0.txt")
    yield fetch(f"One file of a zip of {len(texts):,}", f"{url}#{len(texts) - 1}.txt", f"Notice {len(texts) - 1}.")


def exports(bench: Rig, scale: int) -> Iterator[Feature]:
    """Formats that no library here writes."""
    if not shutil.which("soffice"):
        print("Without LibreOffice, .doc, .ppt and .odp are left out.", file=sys.stderr)
        return
    bench.publish(f"export{scale}.docx", word_file(500 * scale))
    bench.publish(f"export{scale}.pptx", deck(20 * scale))
    for source, extension, size in (
        ("docx", "doc", f"{500 * scale:,} paragraphs"),
        ("pptx", "ppt", f"{20 * scale} slides"),
        ("pptx", "odp", f"{20 * scale} slides"),
    ):
        profile = f"-env:UserInstallation={(bench.folder / 'profile').as_uri()}"
        command = "soffice", profile, "--headless", "--convert-to", extension, f"export{scale}.{source}"
        subprocess.run(command, cwd=bench.folder, check=True, capture_output=True)
        yield fetch(f".{extension}, {size}", f"{bench.origin}/pages/export{scale}.{extension}", "breakwater")


GROUPS: dict[str, Callable[[Rig, int], Iterator[Feature]]] = {
    group.__name__: group for group in (pages, clicks, sites, pictures, requests, pdfs, scans, documents, exports)
}


async def features(bench: Rig, scale: int, groups: list[str]) -> list[Feature]:
    """Publishes the inputs. A scale of 1 is the usual size."""
    listed = [feature for name in groups for feature in GROUPS[name](bench, scale)]
    return listed + ([await upload(bench, scale)] if "requests" in groups else [])
