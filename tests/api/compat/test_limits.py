"""The guards and limits that these routes share with the tools."""

import asyncio

import pytest

from support.harness import PUBLIC
from support.servers import eventually
from support.standins import Hit

PAGE = "<p>" + "Coroutines wait without blocking their thread. " * 6
READERS = pytest.mark.parametrize("path", ["/v2/scrape", "/open-webui/load"])
POSTS = ("/v2/scrape", "/v2/search", "/v2/map", "/open-webui/search", "/open-webui/load")


def read(client, path, url):
    return client.post(path, json={"url": url, "urls": [url]})


@READERS
async def test_the_allow_list_is_for_an_app_s_own_urls_and_not_for_search_results(client, bing, site, path):
    assert (await read(client, path, site.serve("/own", PAGE))).status_code == 200
    url = site.serve("/", PAGE)
    bing.answer([Hit("Python coroutines", url, "How python coroutines wait")])
    assert url in (await client.get("/searxng/search", params={"q": "python coroutines"})).text
    assert (await read(client, path, url)).status_code == 403
    assert not site.seen("/")


async def test_the_key_and_the_size_limit_refuse_in_the_protocol_s_form(start_service):
    async def chunks():
        yield b" " * 20_000

    service = await start_service(api_key="key", max_request_mb=0.01)
    for path in POSTS:
        keyless = await service.client.post(path, json={})
        large = await service.client.post(path, content=chunks(), headers={"authorization": "Bearer key"})
        assert [(r.status_code, r.json()["success"]) for r in (keyless, large)] == [(401, False), (413, False)]
    assert (await service.client.get("/v2/team/credit-usage")).status_code == 401


@pytest.mark.parametrize("body", [b"[]", b"{", b'{"query": "\\ud800", "url": "\\ud800", "urls": 1}', b"[" * 200_000])
async def test_a_body_that_cannot_be_read_is_400(client, body):
    assert {(await client.post(path, content=body)).status_code for path in POSTS} == {400}


@READERS
async def test_calls_in_flight_are_limited_counted_and_stopped_by_a_hang_up(start_service, endless, path):
    service = await start_service(max_calls=1)
    first = asyncio.create_task(read(service.client, path, endless.url))
    await endless.asked.wait()
    response = await read(service.client, path, endless.url)
    assert (response.status_code, response.headers["retry-after"]) == (429, "1")
    first.cancel()
    await asyncio.wait_for(endless.dropped.wait(), 5)
    await eventually(lambda: service.app.state.services.calls_in_flight["WebFetch"] == 0)
    metrics = (await service.client.get("/metrics")).text
    assert all(f'{{outcome="{outcome}",tool="WebFetch"}} 1' in metrics for outcome in ("busy", "cancelled"))


@READERS
async def test_bodies_draw_on_the_memory_budget(start_service, start_site, path):
    service, site = await start_service(body_memory_mb=1), await start_site(PUBLIC)
    url = site.serve("/", "word " * 400_000, "text/plain")
    service.app.state.services.network.budget.used = 1024 * 1024
    assert "WEBTOOLS_BODY_MEMORY_MB" in (await read(service.client, path, url)).json()["error"]


async def test_the_routes_are_not_in_the_openapi_document(client):
    assert all(path.startswith("/tools/") for path in (await client.get("/openapi.json")).json()["paths"])
