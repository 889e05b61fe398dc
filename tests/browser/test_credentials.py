"""A password in a URL goes to its own origin, and into no reply."""

import json
from base64 import b64encode

import pytest
from aiohttp import web

from tests.browser.pages import FACT, STORY, page, shell

PASSWORD = "s3cret"
BASIC = f"Basic {b64encode(f'bob@home:{PASSWORD}'.encode()).decode()}"
LINKED = f'{STORY}<p>See <a href="/keepers">the keepers</a>.</p>'


def guarded(body, content_type="text/html"):
    async def handler(request):
        if request.headers.get("Authorization") == BASIC:
            return web.Response(text=body, content_type=content_type)
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="coast"'})

    return handler


def with_password(url, password=PASSWORD):
    return url.replace("://", f"://bob%40home:{password}@")


def shown(reply):
    """All but `url`, which is the caller's own text."""
    return json.dumps(reply | {"url": None})


@pytest.mark.parametrize(
    "arguments",
    [{"render": "never"}, {"render": "always"}, {"render": "always", "format": "links"}, {"format": "screenshot"}],
    ids=lambda arguments: "-".join(arguments.values()),
)
async def test_a_page_is_read_and_the_password_is_not_repeated(arguments, program, service, site):
    url = site.handle("/", guarded(page(LINKED)))
    reply = await service.ok("WebFetch", url=with_password(url), **arguments)
    assert reply["finalUrl"] == url and PASSWORD not in shown(reply)
    assert "fileUrl" in reply or f"{site.url}/keepers" in reply["content"]


async def test_a_download_does_not_repeat_it(service, site):
    url = site.handle("/a.csv", guarded("a,b\n1,2\n", "text/csv"))
    reply = await service.ok("FileDownload", url=with_password(url))
    assert reply["finalUrl"] == url and PASSWORD not in shown(reply)


async def test_the_page_s_own_requests_and_files_get_it(program, service, site):
    site.handle("/api/story", guarded(STORY))
    app = shell("fetch('/api/story').then(r => r.text()).then(html => app.innerHTML = html)")
    assert FACT in (await service.ok("WebFetch", url=with_password(site.handle("/app/", guarded(app)))))["content"]

    site.handle("/tides.csv", guarded("port,tide\nSkerry,high\n", "text/csv"))
    url = site.handle("/get", guarded(shell("location = '/tides.csv'")))
    reply = await service.ok("WebFetch", url=with_password(url))
    assert "Skerry" in reply["content"] and PASSWORD not in shown(reply)


async def test_another_origin_does_not_get_it(program, service, site, start_site):
    other = await start_site()
    url = site.redirect("/", other.handle("/", guarded(page(STORY))))
    error = await service.error("WebFetch", url=with_password(url), render="always")
    assert "401" in error["message"] and PASSWORD not in error["message"]
    assert {request.headers.get("Authorization") for request in other.requests} == {None}


async def test_a_wrong_one_is_tried_once(program, service, site):
    url = with_password(site.handle("/", guarded(page(STORY))), "wrong")
    assert "401" in (await service.error("WebFetch", url=url, render="always"))["message"]
    assert len(site.seen("/")) <= 2
