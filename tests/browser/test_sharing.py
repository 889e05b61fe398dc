"""What the browser need not fetch again: a page that plain HTTP has, and the scripts of a call's other pages."""

import asyncio
import gzip

import pytest
from aiohttp import web

from app.browser import PageGroup
from support.harness import PUBLIC
from tests.browser.pages import FACT, SHOW, STORY, page, render_text, shell

APP = page('<div id="app"></div><script src="/app.js"></script>')
KEPT = {"Cache-Control": "max-age=600"}


async def test_a_one_time_link_is_fetched_once_and_its_cookies_go_on(program, service, site):
    async def once(request):
        if len(site.seen("/once")) > 1:
            raise web.HTTPGone
        raise web.HTTPFound("/app/", headers={"Set-Cookie": "session=1; HttpOnly; SameSite=strict"})

    script = """fetch('story').then(r => r.text())
        .then(t => app.innerHTML = `${t}<p>港口 ${document.cookie} ${location.hash}</p>`)"""
    headers = {"Content-Encoding": "gzip", "Set-Cookie": "theme=dark; Path=/app"}
    site.serve("/app/", gzip.compress(shell(script).encode("gbk")), "text/html; charset=gbk", headers=headers)
    site.serve("/app/story", STORY)
    for host in ("127.0.0.1", "localhost"):
        site.requests.clear()
        reply = await service.ok("WebFetch", url=site.handle("/once", once).replace("127.0.0.1", host) + "#top")
        assert FACT in reply["content"] and "港口 theme=dark #top" in reply["content"]
        assert [request.path for request in site.requests] == ["/once", "/app/", "/app/story"]
        assert site.requests[-1].headers["Cookie"] == "theme=dark; session=1"


async def test_the_page_s_own_policy_still_holds(program, service, site):
    html = shell(f"fetch('/forbidden').catch(() => {{ {SHOW} }})")
    url = site.serve("/", html, headers={"Content-Security-Policy": "connect-src 'none'"})
    assert FACT in (await service.ok("WebFetch", url=url))["content"] and not site.seen("/forbidden")


async def test_a_public_page_that_was_reached_from_inside_stays_outside(program, service, site, start_site):
    public = await start_site(PUBLIC)
    url = site.redirect("/", public.serve("/", shell(f"fetch('{site.url}/inside').catch(() => {{ {SHOW} }})")))
    assert FACT in (await service.ok("WebFetch", url=url))["content"]
    assert len(public.seen("/")) == 1 and not site.seen("/inside")


async def test_a_page_that_reloads_is_asked_again(program, service, site):
    async def gate(request):
        html = page(STORY) if request.cookies else shell("document.cookie = 'ok=1'; location.reload()")
        return web.Response(text=html, content_type="text/html")

    assert FACT in (await service.ok("WebFetch", url=site.handle("/", gate)))["content"]


@pytest.mark.parametrize("render", ["auto", "always"])
async def test_the_pages_of_a_call_load_their_script_once_and_the_next_call_again(program, service, site, render):
    script = f"setTimeout(() => {{ {SHOW}; app.append(location.pathname) }}, 2000)"
    site.serve("/app.js", script + " " * 200_000, "text/javascript", headers=KEPT, delay=0.05)
    urls = [site.serve(f"/page-{number}", APP) for number in range(6)]
    for calls in (1, 2):
        reply = await service.ok("WebFetch", url=urls, read=6, render=render)
        assert [FACT in each["content"] and each["content"][-1] for each in reply["pages"]] == list("012345")
        assert (
            sum(
                "sec-ch-ua" in request.headers and request.headers.get("Sec-Fetch-Dest") == "script"
                for request in site.seen("/app.js")
            )
            == calls
        )


async def test_other_policies_and_headers_share_nothing(browser, service, start_site):
    public, group, policy = await start_site(PUBLIC), PageGroup(), service.app.state.services.network.policy
    public.serve("/app.js", SHOW, "text/javascript", headers=KEPT, delay=0.2)
    url = public.serve("/", APP)
    options = ({}, {"policy": policy.after_public_page}, {"headers": {"x-key": "1"}})
    await asyncio.gather(*(render_text(browser, url, group=group, **each) for each in options))
    assert len(public.seen("/app.js")) == len(options)


async def test_a_page_that_leaves_for_a_public_site_gains_nothing_and_costs_the_others_nothing(
    browser, site, start_site
):
    public, group = await start_site(PUBLIC), PageGroup()
    away = public.serve("/", shell(f"fetch('{site.url}/inside').catch(() => {{ {SHOW} }})"))
    site.serve("/story", STORY, delay=0.8)
    stays = site.serve("/stays", shell("fetch('/story').then(r => r.text()).then(t => app.innerHTML = t)"))
    leaves = site.serve("/leaves", shell(f"location = '{away}'"))
    for urls in ((stays, leaves), (leaves, stays)):
        texts = await asyncio.gather(*(render_text(browser, url, group=group) for url in urls))
        assert all(f"<p>{FACT}" in text for text in texts) and not site.seen("/inside")
