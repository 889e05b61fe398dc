"""The reader as its callers in the service use it."""

import asyncio

import pytest
from aiohttp import web

from app.errors import ToolError
from app.reading import Page, PageRequest, View
from support.html_pages import article
from tests.faults import failing_once

WALL = "<title></title><p>环境异常</p><p>当前环境异常，完成验证后即可继续访问。</p>"


@pytest.fixture
def services(service):
    return service.app.state.services


def after(seconds):
    return asyncio.get_running_loop().time() + seconds


async def code_of(call):
    with pytest.raises(ToolError) as raised:
        await call
    return raised.value.code


async def test_a_page_is_whole_and_every_failure_is_raised(services, site, monkeypatch):
    def read(url, seconds=20):
        return services.reader.read(PageRequest(url, services.network.policy, after(seconds)))

    url = site.serve("/", "Line of text.\n" * 20_000, "text/plain")
    assert (await read(url)).content.count("Line") == 20_000
    assert await code_of(read(site.serve("/wall", WALL))) == "blocked"
    assert await code_of(read(site.serve("/slow", delay=60), 0.1)) == "timeout"
    monkeypatch.setattr(Page, "of", failing_once(Page.of))
    assert await code_of(read(url)) == "internal"


@pytest.mark.parametrize("render", ["never", "always"])
async def test_the_requests_policy_decides(services, site, render):
    request = PageRequest(
        site.serve("/", article("")), services.network.policy.after_public_page, after(20), View(render=render)
    )
    assert await code_of(services.reader.read(request)) == "refused_address"
    assert not site.requests


async def test_a_response_is_explained(services, site):
    async def check(url, seconds=20):
        async with services.network.open(url) as response:
            await services.reader.check_response(response, after(seconds))

    async def never_ends(request):
        response = web.StreamResponse(status=503, headers={"Content-Type": "text/html"})
        await response.prepare(request)
        await asyncio.sleep(60)

    await check(site.serve("/", article("")))
    assert await code_of(check(site.serve("/wall", WALL))) == "blocked"
    assert await code_of(check(site.serve("/refusal", WALL, status=403))) == "blocked"
    assert await code_of(check(f"{site.url}/missing")) == "http_status"
    assert await code_of(check(site.handle("/stalls", never_ends), 0.1)) == "http_status"


async def test_a_saved_file_that_cannot_be_read_is_not_to_be_saved_again(service, site):
    saved = await service.ok("FileDownload", url=site.serve("/a.bin", bytes(range(32)) * 9, "application/octet-stream"))
    error = await service.error("WebFetch", url=saved["fileUrl"])
    assert "binary file" in error["message"] and "FileDownload" not in error["message"]
