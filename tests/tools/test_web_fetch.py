import asyncio
from pkgutil import resolve_name

import httpx
import pytest
from aiohttp import web

from support.servers import closed_port, eventually
from tests.faults import failing_once

APP = """<div id=root></div><script>setTimeout(() => {
root.innerHTML = '<p class=loaded-' + 'content>The figures arrived ' + 'late, by script.</p>'}, 100)</script>"""


def article(text="Tides follow the moon, and to a lesser degree the sun."):
    return f"""<!doctype html><title>Tides</title><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>
    <main><h1>Tides</h1><div class=article-content><p>{text}</p></div><p>Tables are printed yearly.</p></main>
    <footer>All rights reserved</footer>"""


def manual(version="first"):
    sections = (
        f"<h2 id=part-{n}>Part {n}</h2>"
        + f"<p>Step {n} of the {version} edition explains one more thing, at length. " * 1
        + f"It goes on about valve {n}, and how to turn it without spilling anything on the floor. " * 12
        + "</p>"
        for n in range(60)
    )
    return (
        f"<title>Manual</title><article><h1>Manual</h1>{''.join(sections)}<p>The zeppelin weighs 42 kg.</p></article>"
    )


async def test_the_first_url_that_works(start_service, site):
    service = await start_service(overlap_seconds=60)
    first, second = site.serve("/blog", article()), site.serve("/docs", article())
    reply = await service.ok("WebFetch", url=[first, second])
    content = reply.pop("content")
    assert "Tides follow the moon" in content and "Shop" not in content and "rights" not in content
    assert reply == {
        "ok": True,
        "url": first,
        "finalUrl": first,
        "title": "Tides",
        "contentType": "text/html",
        "rendered": False,
        "truncated": False,
        "totalLength": len(content),
        "remaining": [second],
    }
    assert site.seen("/docs") == []


async def test_failures_are_listed_and_passed_over(service, site):
    failing = {
        f"{site.url}/missing": "http_status",
        site.serve("/wall", "<title></title><p>环境异常</p><p>当前环境异常，完成验证后即可继续访问。</p>"): "blocked",
        site.serve("/limit", "Too many requests", status=429): "blocked",
        site.serve("/empty", "<title>Empty</title><body></body>"): "no_content",
        site.serve("/blob", bytes(range(32)) * 9, "application/octet-stream"): "unsupported_type",
        f"http://127.0.0.1:{closed_port()}/": "connection",
        "http://[bad": "invalid_argument",
    }
    reply = await service.ok("WebFetch", url=[*failing, site.serve("/good", article())])
    assert {attempt["url"]: attempt["code"] for attempt in reply["attempts"]} == failing
    failure = await service.call("WebFetch", url=list(failing))
    assert (failure["ok"], failure["error"]["code"], len(failure["attempts"])) == (False, "http_status", len(failing))


@pytest.mark.slow
async def test_slow_urls_overlap_and_order_picks_the_winner(start_service, site):
    service = await start_service(overlap_seconds=0.2, patience_seconds=3)
    slow, hung = site.serve("/slow", article(), delay=1), site.serve("/hung", article(), delay=60)
    quick, spare = site.serve("/quick", article()), site.serve("/spare", article())
    await service.ok("WebFetch", url=site.serve("/warm", article()))
    assert (await service.ok("WebFetch", url=[slow, quick]))["url"] == slow
    assert len(site.seen("/quick")) == 1
    reply = await service.ok("WebFetch", url=[hung, quick])
    assert (reply["url"], reply["attempts"][0]["code"]) == (quick, "timeout")
    assert (await service.ok("WebFetch", url=[f"{site.url}/missing", slow, spare]))["remaining"] == [spare]


async def test_the_deadline_reports_every_url(start_service, site):
    service = await start_service(overlap_seconds=0.3, deadline_seconds=0.5)
    reply = await service.call("WebFetch", url=[site.serve(f"/{n}", delay=60) for n in range(4)])
    assert [attempt["code"] for attempt in reply["attempts"]] == ["timeout"] * 4


async def test_the_work_stops_when_the_caller_hangs_up(service, site):
    stopped = []

    async def handler(request):
        try:
            await asyncio.sleep(60)
        finally:
            stopped.append(True)

    with pytest.raises(httpx.ReadTimeout):
        await service.client.post("/tools/WebFetch", json={"url": site.handle("/", handler)}, timeout=0.5)
    await eventually(lambda: stopped)


async def test_selector(service, site):
    url = site.serve("/", article())
    reply = await service.ok("WebFetch", url=[url], selector=".article-content")
    assert reply["content"].strip() == "Tides follow the moon, and to a lesser degree the sun."
    assert "Shop" in (await service.ok("WebFetch", url=[url], selector="nav"))["content"]
    assert (await service.error("WebFetch", url=[url], selector=".absent"))["code"] == "selector_not_found"
    assert (await service.client.post("/tools/WebFetch", json={"url": url, "selector": "a[["})).status_code == 422


async def test_scripts_are_run_when_needed_or_asked(service, site):
    url = site.serve("/", APP)
    for arguments in ({}, {"waitFor": ".loaded-content"}, {"selector": ".loaded-content"}):
        reply = await service.ok("WebFetch", url=[url], **arguments)
        assert (reply["content"].strip(), reply["rendered"]) == ("The figures arrived late, by script.", True)
    error = await service.error("WebFetch", url=url, render="never")
    assert error["code"] == "no_content" and "render" in error["message"]


async def test_a_refusal_that_a_browser_does_not_get(service, site):
    async def handler(request):
        if len(site.requests) <= 2:  # Plain HTTP, under both its names.
            return web.Response(status=403, text="Forbidden")
        return web.Response(text=article(), content_type="text/html")

    assert (await service.ok("WebFetch", url=site.handle("/", handler)))["rendered"]
    assert (await service.error("WebFetch", url=site.serve("/no", article(), status=403)))["code"] == "http_status"


async def test_without_a_browser(start_service, site, tmp_path):
    service = await start_service(browser_path=tmp_path / "absent")
    assert not (await service.ok("WebFetch", url=site.serve("/static", article())))["rendered"]
    error = await service.error("WebFetch", url=site.serve("/app", APP))
    assert error["code"] == "browser_unavailable" and "install" in error["message"].lower()


async def test_the_pieces_of_a_long_page_are_the_whole(service, site):
    url = site.serve("/", manual())
    whole = await service.ok("WebFetch", url=url, maxLength=100_000)
    pieces = [await service.ok("WebFetch", url=[f"{site.url}/missing", url])]
    asked = len(site.requests)
    site.serve("/", manual("second"))
    while pieces[-1]["truncated"]:
        position = {"offset": pieces[-1]["nextOffset"], "snapshot": pieces[-1]["snapshot"]}
        pieces.append(await service.ok("WebFetch", url=[f"{site.url}/missing", url], **position))
    assert "".join(piece["content"] for piece in pieces) == whole["content"]
    assert all(len(piece["content"]) <= 8000 and piece["totalLength"] == whole["totalLength"] for piece in pieces)
    assert len(site.requests) == asked
    assert ["outline" in piece for piece in pieces[:2]] == [True, False]
    assert all(whole["content"].startswith("#", heading["offset"]) for heading in pieces[0]["outline"])

    assert "second edition" in (await service.ok("WebFetch", url=url))["content"]
    assert "second edition" in (await service.ok("WebFetch", url=url, offset=9000))["content"]
    assert (
        "first edition"
        in (await service.ok("WebFetch", url=url, offset=9000, snapshot=position["snapshot"]))["content"]
    )
    assert (await service.client.post("/tools/WebFetch", json={"url": url, "offset": 10**7})).status_code == 422


async def test_a_lost_snapshot_is_fetched_again_and_compared(start_service, site):
    service = await start_service(snapshot_seconds=1e-6)
    first = await service.ok("WebFetch", url=site.serve("/", manual()))
    position = {"url": first["url"], "offset": first["nextOffset"], "snapshot": first["snapshot"]}
    assert (await service.ok("WebFetch", **position))["snapshot"] == first["snapshot"]
    site.serve("/", manual("second"))
    assert (await service.error("WebFetch", **position))["code"] == "page_changed"


async def test_query_and_fragment(service, site):
    url = site.serve("/", manual())
    found = await service.ok("WebFetch", url=url, query="zeppelin weight")
    assert "42 kg" in found["content"] and "Part 59" in found["content"] and found["truncated"]
    unmatched = await service.ok("WebFetch", url=url, query="quasar")
    assert unmatched["content"].startswith("# Manual") and "No passage" in unmatched["note"]
    assert (await service.ok("WebFetch", url=f"{url}#part-30"))["content"].startswith("## Part 30")


async def test_the_origin_is_always_asked_conditionally(service, site):
    version = "one"

    async def handler(request):
        if request.headers.get("If-None-Match") == f'"{version}"':
            return web.Response(status=304)
        return web.Response(
            text=article(f"Edition {version}."), content_type="text/html", headers={"ETag": f'"{version}"'}
        )

    url = site.handle("/", handler)
    assert await service.ok("WebFetch", url=url) == await service.ok("WebFetch", url=url)
    version = "two"
    assert "Edition two" in (await service.ok("WebFetch", url=url))["content"]
    assert [request.headers.get("If-None-Match") for request in site.requests] == [None, '"one"', '"one"']


async def test_markdown_is_preferred_where_it_is_offered(service, site):
    def negotiating(markdown):
        async def handler(request):
            wanted = "text/markdown" in request.headers["Accept"]
            return markdown() if wanted else web.Response(text=article(), content_type="text/html")

        return handler

    offers = site.handle(
        "/a", negotiating(lambda: web.Response(text="# Native\n\nText.", content_type="text/markdown"))
    )
    refuses = site.handle("/b", negotiating(lambda: web.Response(status=406)))
    assert (await service.ok("WebFetch", url=offers))["content"].startswith("# Native")
    assert "moon" in (await service.ok("WebFetch", url=offers, selector="main"))["content"]
    assert "moon" in (await service.ok("WebFetch", url=refuses))["content"]


async def test_meta_refresh(service, site):
    real = site.serve("/real", article())
    reply = await service.ok(
        "WebFetch", url=site.serve("/", '<META HTTP-EQUIV=REFRESH CONTENT="0; URL=/real">Redirecting...')
    )
    assert (reply["finalUrl"], reply["rendered"]) == (real, False)
    loop = site.serve("/loop", '<meta http-equiv=refresh content="0; url=/loop">')
    assert (await service.error("WebFetch", url=loop))["code"] == "too_many_redirects"


async def test_formats(service, site):
    url = site.serve("/", article())
    assert "#" not in (await service.ok("WebFetch", url=url, format="text"))["content"]
    assert "<h1>Tides</h1>" in (await service.ok("WebFetch", url=url, format="html"))["content"]
    assert f"{site.url}/shop" in (await service.ok("WebFetch", url=url, format="links"))["content"]
    screenshot = await service.ok("WebFetch", url=url, format="screenshot")
    assert (await service.client.get(screenshot["fileUrl"])).content.startswith(b"\x89PNG")


async def test_robots(service, start_service, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private\n", "text/plain")
    private = site.serve("/private", article())
    obedient = await start_service(respect_robots=True)
    await obedient.ok("WebFetch", url=site.serve("/open", article()))
    for arguments in ({"url": private}, {"url": site.redirect("/hop", private)}, {"url": private, "render": "always"}):
        assert (await obedient.error("WebFetch", **arguments))["code"] == "robots_disallowed"
    assert (len(site.seen("/robots.txt")), site.seen("/private")) == (1, [])
    await service.ok("WebFetch", url=private)


async def test_an_offset_continues_the_url_that_was_read(service, site):
    first, second = site.serve("/a", manual("first")), site.serve("/b", manual("second"))
    await service.ok("WebFetch", url=first)
    site.serve("/a", status=500)
    start = await service.ok("WebFetch", url=[first, second])
    site.serve("/a", manual("third"))
    await service.ok("WebFetch", url=first)
    piece = await service.ok("WebFetch", url=[first, second], offset=start["nextOffset"])
    assert (piece["url"], piece["snapshot"]) == (second, start["snapshot"])

    other_list = {"url": [first, second, f"{site.url}/c"], "offset": start["nextOffset"]}
    refusal = await service.client.post("/tools/WebFetch", json=other_list)
    assert refusal.status_code == 422 and "snapshot" in refusal.json()["error"]["message"]
    assert (await service.ok("WebFetch", **other_list, snapshot=start["snapshot"]))["url"] == second


@pytest.mark.parametrize("shaping", [{"render": "always"}, {"waitFor": "h1"}])
async def test_an_offset_continues_the_text_that_its_arguments_shaped(service, site, shaping):
    script = "<script>document.body.innerHTML = document.body.innerHTML.replaceAll('first', 'scripted')</script>"
    url = site.serve("/", manual() + script)
    rendered = await service.ok("WebFetch", url=url, **shaping)
    static = await service.ok("WebFetch", url=url, render="never")
    assert "scripted" in (await service.ok("WebFetch", url=url, offset=9000, **shaping))["content"]
    assert (await service.ok("WebFetch", url=url, offset=9000, render="never"))["snapshot"] == static["snapshot"]
    assert "scripted" in (await service.ok("WebFetch", url=url, offset=9000, snapshot=rendered["snapshot"]))["content"]


async def test_an_offset_into_a_text_that_was_not_kept_says_so(service, site):
    url = site.serve("/", manual())
    assert "read afresh" in (await service.ok("WebFetch", url=url, offset=9000))["note"]
    assert "note" not in await service.ok("WebFetch", url=url, offset=18000)


@pytest.mark.parametrize("step", ["app.reading.load.Page.of", "app.content.paging.cut"])
async def test_an_unforeseen_fault_costs_only_its_url(service, site, monkeypatch, step):
    monkeypatch.setattr(step, failing_once(resolve_name(step)))
    urls = [site.serve("/a", manual()), site.serve("/b", manual())]
    reply = await service.ok("WebFetch", url=urls)
    assert [attempt["code"] for attempt in reply["attempts"]] == ["internal"]
