"""Random requests, with one loopback site as all that the service can reach."""

import asyncio
import json
import logging
import random
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

import pytest

from support import samples
from support.harness import ENGINE_SETTINGS, PUBLIC
from support.html_pages import article
from support.processes import run
from support.standins import Hit, StandIn

pytestmark = pytest.mark.slow


async def test_no_request_is_a_server_error_or_breaks_the_schema(start_service, site, tmp_path):
    engines = dict.fromkeys(ENGINE_SETTINGS, site.url)
    service = await start_service(allow_hosts=site.address, deny_hosts=PUBLIC, bing_via="http", **engines)
    # Random text is seldom a URL that can be reached, so half of the calls are given one.
    (tmp_path / "hooks.py").write_text(f"""
import schemathesis

@schemathesis.hook
def map_body(context, body):
    if isinstance(body, dict) and body.get("url") and len(str(body)) % 2 and not body.get("waitFor"):
        url = {site.serve("/", article())!r}
        return body | {{"url": [url] if isinstance(body["url"], list) else url}}
    return body
""")
    finished = await run(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"),
        "--checks=not_a_server_error,content_type_conformance,response_schema_conformance",
        *("--seed=1", "--max-examples=100", "--generation-database=none", "--no-color", "--request-timeout=60"),
        cwd=tmp_path,
        env={"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path)},
        seconds=600,
    )
    assert finished.code == 0, finished.stdout[-6000:]
    assert site.seen("/")


JUNK = [
    None,
    "",
    " ",
    True,
    0,
    -1,
    1.5,
    1e308,
    10**30,
    [],
    {},
    [[]],
    [None],
    {"": ""},
    {"type": 1},
    "[",
    "{",
    "\0",
    "\ud800",
]
WORDS = ["survey boat", "台风", "a", '"', "site:", "-", "(.*", "%zz", "😀", "a\r\nb", "İß", "boat " * 60]
SELECTORS = ["p", "body", "table td", "#none", "*", ":has(", "p,", "a[href", ">", "html"]
HEADERS = [
    {"Authorization": "Bearer x"},
    {"Cookie": "a=名"},
    {"Content-Type": "multipart/form-data"},
    {"Range": "bytes=0-9"},
]
FRAGMENTS = [
    "",
    "",
    "",
    "#",
    "#page=2",
    "#page=0",
    "#page=" + "9" * 5000,
    "#a.txt",
    "#inner.zip",
    "#../x",
    "#%ff",
    "?q=%",
]


def documents(site):
    """Serves one of each kind of input, whole and cut short, and returns their URLs."""
    page = (
        article() + "<a href=b>Next</a><table><tr><td>台风</table><button onclick='this.after(`More.`)'>Show</button>"
    )
    files = {
        "a.pdf": samples.long_pdf(3),
        "a.png": samples.image(),
        "a.xlsx": samples.xlsx([["Port", "Dues"], ["深圳", 1.5]]),
        "a.odt": samples.odf("text", f"<text:p>{samples.CHINESE}</text:p>"),
        "a.rtf": rb"{\rtf1\ansi The survey boat.\par}",
        "a.zip": samples.zipped({"a.txt": samples.ENGLISH, "inner.zip": samples.zipped({"b.txt": "Inside."})}),
        "a.json": b'{"items": [{"name": "survey boat"}]}',
    }
    pages = [site.serve("/docs/", page), site.serve("/docs/b", page * 20), site.redirect("/docs/c", "b")]
    cut = {f"cut-{name}": body[: len(body) // 2] for name, body in files.items()}
    others = [site.serve(f"/docs/{name}", body, "application/octet-stream") for name, body in (files | cut).items()]
    return pages * 4 + others + [f"{site.url}/gone"]


def routes(urls, file_url):
    """For each route, likely values of each field. The first field is required."""
    url = [url + fragment for url in [*urls, file_url] for fragment in FRAGMENTS]
    several = [random.Random(size).sample(url, size % 5 + 1) for size in range(100)]
    counts, flags, times = [1, 2, 3, 10, 11, "2"], [True, False, "true"], [1, 500, 20_000]
    scrape = {
        "formats": [["markdown"], ["html", "links"], [{"type": "screenshot"}], ["json"], "markdown"],
        "onlyMainContent": flags,
        "includeTags": [[selector] for selector in SELECTORS],
        "excludeTags": [[selector] for selector in SELECTORS],
        "headers": HEADERS,
        "timeout": times,
    }
    return {
        "/tools/WebFetch": {
            "url": url + several * 3,
            "read": counts,
            "query": WORDS,
            "selector": SELECTORS,
            "links": flags,
            "offset": [1, 600, 10**7],
            "maxLength": [500, 501, 100_000],
            "format": ["text", "html", "links", "map", "map", "screenshot"],
            "headers": HEADERS,
            "click": [["Show"], ["Next", "Show"], "button", ["None such"], [">>"], WORDS[:10]],
        },
        "/tools/WebSearch": {
            "query": WORDS,
            "within": url,
            "read": counts,
            "num": counts,
            "intent": WORDS,
            "tbs": ["d"],
        },
        "/tools/HttpRequest": {
            "url": url,
            "method": ["POST", "PUT", "HEAD"],
            "files": [{"file": file_url}, {'"\r\n名': file_url}, {"file": urls[0]}, file_url, [file_url]],
            "body": [{"a": [1, {"b": None}]}, "a=1", [1], "台风"],
            "headers": HEADERS,
            "select": ["items[].name", "[", "length(@)"],
        },
        "/v2/scrape": {"url": url, **scrape},
        "/v2/map": {"url": url, "search": WORDS, "limit": counts, "sitemap": ["skip", "only"], "timeout": times},
        "/v2/search": {
            "query": WORDS,
            "limit": counts,
            "sources": [["news", "images"], [{"type": "web"}], ["none"]],
            "includeDomains": [["public.test"], WORDS],
            "excludeDomains": [["public.test"], WORDS],
            "lang": ["zh", "en-US", *WORDS],
            "tbs": ["qdr:w", "cdr:1"],
            "scrapeOptions": [{name: value} for name, values in scrape.items() for value in values],
        },
        "/open-webui/load": {"urls": [*several, WORDS]},
        "/open-webui/search": {"query": WORDS, "count": counts},
        "/searxng/search": {
            "q": WORDS,
            "categories": ["general,images", "videos", ","],
            "engines": ["github", "google scholar", "bing images"],
            "language": ["zh-CN", "all", *WORDS],
            "pageno": counts,
            "safesearch": [0, 2, 3],
            "time_range": ["day", "year"],
            "timeout_limit": [0.001, 5, "nan"],
        },
    }


def random_fields(fields, chance):
    required, *optional = fields
    names = [required, *(name for name in optional if chance.random() < 0.3)]
    return {name: chance.choice(JUNK if chance.random() < 0.06 else fields[name]) for name in names}


async def test_no_mix_of_features_and_inputs_is_a_server_error(start_service, start_site, caplog):
    """Requests that mostly make sense, which reach code that random text does not."""
    site = await start_site(PUBLIC)
    urls = documents(site)
    hits = [Hit("The survey boat, 台风", url, "A survey boat.") for url in dict.fromkeys(urls)]
    engine = StandIn(await start_site(), "bing", hits)
    service = await start_service(search_engines="bing", bing_via="http", search_rest_seconds=0, **engine.settings)
    known = routes(urls, (await service.ok("FileDownload", url=f"{site.url}/docs/a.zip"))["fileUrl"])
    chance, faults, answered = random.Random(1), [], Counter()
    paths = [*known, *["/tools/WebFetch"] * 4] * 40
    calls = iter([(path, random_fields(known[path], chance), chance.random() < 0.3) for path in paths])

    async def send(path, fields, over_mcp):
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        if path == "/searxng/search":
            return await service.client.get(f"{path}?{urlencode(fields, errors='surrogatepass')}")
        if over_mcp and path.startswith("/tools/"):
            call = {"name": path.removeprefix("/tools/"), "arguments": fields}
            path, fields = "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return await service.client.post(path, content=json.dumps(fields), headers=headers)

    async def caller():
        for path, fields, over_mcp in calls:
            response = await send(path, fields, over_mcp)
            answered[path] += response.status_code == 200 and '"ok":false' not in response.text
            if response.status_code >= 500 or '"internal"' in response.text:
                faults.append((path, fields))

    await asyncio.gather(*(caller() for _ in range(4)))
    assert not faults
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
    assert all(answered[path] >= 5 for path in known), answered
