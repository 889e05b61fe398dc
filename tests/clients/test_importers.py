"""Other vendors' clients against the running service."""

import json
import re

import pytest

from support.processes import ROOT, run

pytestmark = pytest.mark.slow

DRIVERS = ROOT / "tests/clients/drivers"


@pytest.mark.parametrize("client", ["fastmcp", "adk"])
@pytest.mark.parametrize(("web", "flat"), [(None, False), ("key", True)], indirect=["web"], ids=["open", "keyed-flat"])
async def test_an_importer_calls_all_five_tools(python, web, client, flat):
    urls, headers = [f"{web.site.url}/gone", web.page], {"Referer": web.page}
    if flat:
        urls, headers = " ".join(urls), json.dumps(headers)
    calls = [
        ("WebSearch", {"query": "协程教程", "num": 3}),
        ("WebFetch", {"url": urls, "maxLength": 500}),
        ("HttpRequest", {"url": web.page, "method": "POST", "headers": headers, "body": '{"a": 1}'}),
        ("ImageSearch", {"query": "lighthouse", "safeSearch": True}),
        ("FileDownload", {"url": f"{web.page}.jpg", "saveDir": "pictures", "headers": headers}),
        ("WebFetch", {"url": urls.split()[0] if flat else urls[:1]}),
    ]
    path = f"/openapi.json?flat={flat}"
    found, page, response, images, saved, failure = json.loads(
        await web.run(python, DRIVERS / "importers.py", client, path, json.dumps(calls))
    )
    assert found["urls"] == [web.page]
    assert "协程 wait" in page["content"]
    assert len(page["attempts"]) == 1
    assert (json.loads(response["headers"]) if flat else response["headers"])["content-type"].startswith("text/html")
    assert images["images"][0]["pageUrl"] == web.page
    assert saved["path"].endswith("pictures/guide.jpg")
    assert failure["error"]["code"] == "http_status"
    assert [seen.method for seen in web.site.requests if seen.headers.get("Referer") == web.page] == ["POST", "GET"]


async def test_the_vendors_types_take_the_exports_and_drop_nothing(python):
    finished = await run(python, DRIVERS / "vendors.py", ROOT / "openapi")
    assert finished.code == 0, finished.stderr
    # Gemini's SDK writes the names of types in capitals.
    accepted = json.loads(re.sub(r'"type": "[A-Z]+"', lambda match: match[0].lower(), finished.stdout))
    for name in ("openai", "openai-strict", "anthropic", "gemini"):
        assert accepted[name] == json.loads((ROOT / "openapi" / f"{name}.json").read_text("utf-8"))
