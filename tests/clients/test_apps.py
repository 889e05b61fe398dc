"""Apps' own search and loader code against the running service, set up as `webtools connect` says."""

import json
import re
import sys

import pytest

from support.processes import ROOT, require, run_webtools

pytestmark = pytest.mark.slow

CLIENTS = ROOT / "tests/clients"
TEXT = "协程 wait without blocking"


@pytest.fixture
def connect(web, tmp_path):
    async def settings_of(app):
        key = web.service.settings.api_key or ""
        printed = (await run_webtools(tmp_path, "connect", app, "--url", web.service.url, api_key=key)).stdout
        return printed, dict(re.findall(r"^([A-Z_]+)=(.*)", printed, re.MULTILINE))

    return settings_of


@pytest.fixture
def drive(python, web, connect):
    async def run(app, **more):
        printed, variables = await connect(app)
        output = await web.run(python, CLIENTS / "drivers/apps.py", app, printed, web.page, **variables, **more)
        return json.loads(output.splitlines()[-1])

    return run


async def test_firecrawl_py(drive, web):
    got = await drive("firecrawl-py")
    assert TEXT in got["page"]["markdown"]
    assert (got["page"]["metadata"]["source_url"], got["page"]["metadata"]["status_code"]) == (web.page, 200)
    assert (got["page"]["links"], got["page"]["warning"]) == ([f"{web.site.url}/more"], None)
    assert [row["url"] for row in got["rows"]["web"]] == [web.page]
    assert got["rows"]["images"][0]["image_url"] == f"{web.page}.jpg"
    assert TEXT in got["read"]
    assert f"{web.site.url}/more" in got["map"]
    assert re.match(r"424 .*404 Not Found", got["gone"])
    assert all("not supported" in error for error in got["jobs"])


async def test_langchain(drive, web):
    got = await drive("langchain")
    assert (got["links"], got["snippets"], got["title"]) == ([web.page] * 2, "协程教程", "Guide")
    assert TEXT in got["text"]


async def test_litellm(drive, web):
    got = await drive("litellm")
    assert (got["searxng"]["url"], got["searxng"]["snippet"]) == (web.page, "协程教程")
    assert TEXT in got["firecrawl"]["snippet"]


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="open-webui needs Python 3.11 or 3.12")
async def test_open_webui_by_all_three_protocols(drive, connect, web):
    _, vane = await connect("vane")
    got = await drive("open-webui", SEARXNG_QUERY_URL=vane["SEARXNG_API_URL"])
    assert got["links"] == [[web.page]] * 3
    assert [[(source, TEXT in text) for source, text in pages] for pages in got["pages"]] == [[(web.page, True)]] * 2


async def test_librechat(connect, web):
    require(CLIENTS / "librechat/node_modules/.bin/uuid")  # A program that comes with its packages.
    _, variables = await connect("librechat")
    got = json.loads(await web.run(require("node"), CLIENTS / "librechat/search.mjs", **variables))
    assert [row["link"] for row in got["organic"]] == [web.page]
    assert got["images"][0]["imageUrl"] == f"{web.page}.jpg"
    assert TEXT in got["content"]
