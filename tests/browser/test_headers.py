"""The caller's headers go to its URL's origin, and nowhere else."""

import json
import logging

import pytest
from aiohttp import web

from tests.browser.pages import FACT, STORY, SURROUNDINGS, page, shell

SECRET = "hunter2-of-skerry"
HEADERS = {"Authorization": f"token {SECRET}", "Cookie": f"sid={SECRET}", "X-Key": SECRET}
OPEN = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}


def private(body, content_type="text/html", headers=None):
    async def handler(request):
        if all(value in request.headers.get(name, "") for name, value in HEADERS.items()):
            return web.Response(text=body, content_type=content_type, headers=headers)
        return web.Response(status=404)

    return handler


def told(site):
    """The paths that were sent the secret."""
    return {request.path for request in site.requests if SECRET in str(list(request.headers.values()))}


@pytest.fixture
def fetch(program, service):
    return lambda url, **arguments: service.call("WebFetch", url=url, headers=HEADERS, **arguments)


@pytest.mark.parametrize("render", ["auto", "always"])
async def test_an_app_gets_them_for_its_scripts_and_data(fetch, site, render):
    site.handle(
        "/app.js", private("fetch('/story').then(r => r.text()).then(t => app.innerHTML = t)", "text/javascript")
    )
    site.handle("/story", private(STORY))
    url = site.handle(
        "/", private(page('<div id="app"></div><script src="/app.js"></script>'), headers={"Set-Cookie": "csrf=1"})
    )
    assert FACT in (await fetch(site.redirect("/old", url), render=render))["content"]
    assert site.seen("/story")[0].headers["Cookie"] == f"sid={SECRET}; csrf=1"


async def test_nothing_that_the_page_loads_takes_them_elsewhere(fetch, site, start_site):
    other = await start_site()
    for kind in ("fetch", "script", "frame"):
        site.serve(f"/{kind}", status=307, headers={"Location": f"{other.url}/via-{kind}"})
        other.serve(f"/via-{kind}", status=307, headers={"Location": f"{site.url}/back-{kind}", **OPEN})
    borrow = f"fetch('{site.url}/borrowed'); new Worker('/worker.js')"
    inner = f"<iframe srcdoc=\"<script>fetch('{site.url}/borrowed-inside')</script>\"></iframe>"
    inner += f"<iframe src='{site.url}/framed'></iframe>"
    other.serve("/embed", page(inner, borrow))
    other.serve(
        "/worker.js", f"fetch('{site.url}/borrowed-by-worker').finally(() => postMessage(1))", "text/javascript"
    )
    site.serve("/worker.js", f"fetch('{other.url}/from-worker').finally(() => postMessage(1))", "text/javascript")
    parts = f"""<link rel="stylesheet" href="{other.url}/a.css"><script src="{other.url}/a.js"></script>
        <img src="{other.url}/a.png">
        <script src="/script"></script><iframe src="/frame"></iframe><iframe src="{other.url}/embed"></iframe>"""
    script = f"""fetch('/fetch'); fetch('{other.url}/data'); new Worker('/worker.js');
        new EventSource('{other.url}/events');
        new WebSocket('ws://{other.address}/socket'); navigator.sendBeacon('{other.url}/beacon')"""
    await fetch(site.serve("/", page(STORY + parts, script)), format="screenshot")

    reached = {request.path for request in (*site.requests, *other.requests)}
    assert reached >= {"/back-fetch", "/back-script", "/back-frame", "/borrowed", "/borrowed-inside", "/framed"}
    assert reached >= {"/borrowed-by-worker", "/from-worker", "/socket", "/events", "/a.png", "/a.css", "/beacon"}
    assert told(other) == set() and told(site) == {"/", "/fetch", "/script", "/frame", "/worker.js"}


@pytest.mark.parametrize("render", ["auto", "always"])
@pytest.mark.parametrize("way", ["redirect", "refresh", "script"])
async def test_another_origin_gets_none_and_cannot_lead_back_to_them(fetch, site, start_site, way, render):
    def lead(server, path, to):
        if way == "redirect":
            return server.redirect(path, to)
        head = f'<meta http-equiv="refresh" content="0; url={to}">'
        return server.serve(path, page("", head=head) if way == "refresh" else shell(f"location = '{to}'"))

    other = await start_site()
    site.serve("/story", STORY)
    back = site.serve("/back", shell("fetch('/story').then(r => r.text()).then(t => app.innerHTML = t)"))
    assert FACT in (await fetch(lead(site, "/", lead(other, "/away", back)), render=render))["content"]
    assert told(other) == set() and told(site) == {"/"}


async def test_a_private_style_sheet_is_read_and_not_shared(fetch, service, site, start_site):
    other = await start_site()
    site.handle("/a.css", private(".x {display: none}", "text/css"))
    sheets = f'<link rel="stylesheet" href="/a.css"><link rel="stylesheet" href="{other.url}/b.css">'
    url = site.serve("/", page(f'{STORY}<p class="x">Only without the sheet.</p>{SURROUNDINGS}', head=sheets))
    for _ in range(2):
        assert "without the sheet" in (await service.ok("WebFetch", url=url, render="never"))["content"]
        assert "without the sheet" not in (await fetch(url, render="never"))["content"]
    assert other.seen("/b.css") and told(other) == set()


async def test_no_other_caller_gets_the_text(fetch, service, site):
    url = site.handle("/", private(page(STORY + SURROUNDINGS), headers={"Cache-Control": "max-age=600", "ETag": '"1"'}))
    first = await fetch(url, render="always", maxLength=500)
    rest = {"offset": first["nextOffset"], "snapshot": first["snapshot"], "render": "always"}
    assert (await fetch(url, **rest))["ok"]
    for arguments in ({"render": "always"}, {}, rest, rest | {"headers": {"X-Key": "another"}}):
        assert (await service.error("WebFetch", url=url, **arguments))["code"] == "http_status"


async def test_they_are_in_no_reply_log_or_metric(fetch, service, site, caplog):
    caplog.set_level(logging.DEBUG, "app")
    site.serve("/data", json.dumps([STORY]), "application/json")
    echo = site.serve("/echo", shell(f"fetch('/data?as={SECRET}').then(r => r.json()).then(t => app.innerHTML = t[0])"))
    urls = (echo, f"{site.url}/missing", site.serve_raw("/broken", b"nonsense"), site.redirect("/loop", "/loop"))
    replies = [await fetch(url, render=render) for url in urls for render in ("auto", "always")]
    assert FACT in replies[0]["content"]
    assert SECRET not in json.dumps(replies) + caplog.text + (await service.client.get("/metrics")).text


async def test_one_that_the_browser_keeps_for_itself_does_not_stop_the_page(browser, site):
    headers = {
        "host": "elsewhere.test",
        "connection": "close",
        "content-length": "5",
        "accept-encoding": "gzip",
        "x-name": "陈",
    }
    assert FACT in (await browser.render(site.serve("/", page(STORY)), seconds=5, headers=headers)).html.decode()
    assert site.seen("/")[0].headers["x-name"] == "陈"
