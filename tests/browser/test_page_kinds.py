"""Each kind of page that needs a browser, through WebFetch with nothing but its URL."""

import asyncio
import json

import pytest
from aiohttp import web

from support.harness import running_service
from support.servers import Site
from tests.browser.pages import FACT, SHOW, STORY, SURROUNDINGS, never, page, shell, streaming

pytestmark = pytest.mark.slow

AT_ONCE = 6
FETCH = "fetch('/story').then(r => r.text()).then(html => app.innerHTML = html)"
SHADOW = "<h1>Skerry Point</h1><p>The lighthouse at <slot name=place></slot> was first lit in <slot>never</slot>.</p>"
LIGHT = "1871<span slot=place>Skerry Point</span><span slot=unused>Unassigned words</span>"
PROOF_OF_WORK = """(async () => {
  let nonce = 0;
  while (new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(nonce++))).slice(0, 1)[0]);
  await new Promise(resolve => setTimeout(resolve, 1200));
  document.cookie = 'pass=1'; location.reload();
})()"""


def hosting(mode):
    attach = f"this.attachShadow({{mode: '{mode}'}}).innerHTML = {json.dumps(SHADOW + SURROUNDINGS)}"
    define = f"customElements.define('x-story', class extends HTMLElement {{ connectedCallback() {{ {attach} }} }})"
    return page(f"<x-story>{LIGHT}</x-story>", define)


def declaring(mode):
    template = f'<template shadowrootmode="{mode}">{SHADOW}<div id=rest>{SURROUNDINGS}</div></template>'
    return page(f"<x-story>{template}{LIGHT}</x-story>")


def surrounded(script, inside=""):
    return page(f"<article><div id=app>{inside}</div>{SURROUNDINGS}</article>", script)


KINDS = {
    "fetch": shell(FETCH),
    "slow-fetch": shell(FETCH.replace("/story", "/slow-story"), "Loading…"),
    "xhr": shell(
        "x = new XMLHttpRequest; x.onload = () => app.innerHTML = x.response; x.open('GET', '/story'); x.send()"
    ),
    "fetch-after-timer": shell(f"setTimeout(() => {FETCH}, 700)"),
    "timer": shell(f"setTimeout(() => {{ {SHOW} }}, 3000)"),
    "timer-as-text": shell(f"setTimeout({json.dumps(SHOW)}, 300)"),
    "countdown": shell(f"n = 0; setInterval(() => {{ if (++n == 10) {SHOW} }}, 250)", "正在加载…"),
    "imported-module": shell("import('/module.js')"),
    "websocket": shell("new WebSocket(`ws://${location.host}/socket`).onmessage = e => app.innerHTML = e.data"),
    "event-source": shell("new EventSource('/events').onmessage = e => app.innerHTML = e.data"),
    "worker": shell("new Worker('/worker.js').onmessage = e => app.innerHTML = e.data"),
    "indexed-db": shell(f"indexedDB.open('notes').onsuccess = () => {{ {SHOW} }}"),
    "on-load": shell(f"onload = () => {{ {SHOW} }}"),
    "main-filled-by-fetch": surrounded(FETCH.replace("/story", "/slow-story")),
    "main-filled-by-timer": surrounded(f"setTimeout(() => {{ {SHOW} }}, 2500)", "<p>Loading...</p>"),
    "hash-route#/story": shell(f"if (location.hash == '#/story') {SHOW}; else app.textContent = 'Home'"),
    "open-shadow": hosting("open"),
    "closed-shadow": hosting("closed"),
    "declared-open-shadow": declaring("open"),
    "declared-closed-shadow": declaring("closed"),
    "frame": page("<iframe src=/late width=900 height=600></iframe>"),
    "cross-origin-frame": page("<iframe src=OTHER/late width=900 height=600></iframe>"),
    "nested-frames": page("<iframe src=OTHER/framing width=900 height=600></iframe>"),
    "frameset": "<frameset cols='20%,80%'><frame src=/menu><frame src=/late></frameset>",
    "meta-refresh": page("Redirecting...", head='<META HTTP-EQUIV=REFRESH CONTENT="1; URL=/late">'),
    "script-then-meta": page("", "location.replace('/refreshing')"),
    "script-redirect": page("", "location.href = '/late'"),
    "delayed-redirect": page("<p>This page has moved.</p>", "setTimeout(() => location = '/late', 1500)"),
    "posted-form": page("<form method=post action=/late></form>", "document.forms[0].submit()"),
    "dialogs": shell(f"alert('Hello'); confirm('Sure?'); prompt('Name?'); {SHOW}"),
    "clock": shell(f"{SHOW}; c = app.appendChild(new Text); setInterval(() => c.data = ' ' + Date.now(), 50)"),
    "polling": shell(f"{SHOW}; setInterval(() => fetch('/menu?t=' + Date.now()), 100)"),
    "long-poll": shell(f"{SHOW}; fetch('/never')"),
    "animation": shell(f"{SHOW}; (function draw() {{ requestAnimationFrame(draw) }})()"),
    "image-never-loads": shell(SHOW) + "<img src=/never>",
    "script-never-loads": shell(SHOW) + "<script src=/never></script>",
    "spinner-beside-content": shell(SHOW) + "<aside><div class=spinner style='height:30px'></div></aside>",
    "hangs-after-content": shell(f"{SHOW}; setTimeout(() => {{ for (;;); }}, 50)"),
}
GATES = {
    "cookie-gate": (200, page("", "document.cookie = 'pass=1'; location.reload()")),
    "challenge": (503, page("<p>Checking your browser before accessing the site.</p>", PROOF_OF_WORK)),
}
UNREADABLE = {
    "eternal-spinner": (shell("setInterval(() => {}, 200)", "<div class=spinner>Loading…</div>"), "no_content"),
    "spinner-whose-data-failed": (shell("fetch('/missing')", "<p>加载中...</p>"), "no_content"),
    "endless-reload": (page("", "location.reload()"), "too_many_redirects"),
    "hangs": (shell("for (;;);"), "timeout"),
}


async def socket(request):
    connection = web.WebSocketResponse()
    await connection.prepare(request)
    await asyncio.sleep(1)
    await connection.send_str(STORY)
    await never(request)


def gate(status, html):
    async def handler(request):
        passed = "pass" in request.cookies
        return web.Response(
            text=page(STORY) if passed else html, status=200 if passed else status, content_type="text/html"
        )

    return handler


def serve_parts(site):
    site.serve("/story", STORY, delay=0.3)
    site.serve("/slow-story", STORY, delay=2.5)
    site.serve("/late", shell(FETCH))
    site.serve("/menu", page("<a href=/>Home</a>"))
    site.serve("/framing", page("<iframe src=/late width=800 height=500></iframe>"))
    site.serve("/refreshing", page("One moment"), headers={"Refresh": "1; url=/late"})
    site.serve("/module.js", SHOW, "text/javascript", delay=0.3)
    site.serve("/worker.js", f"setTimeout(() => postMessage({json.dumps(STORY)}), 1800)", "text/javascript")
    site.handle("/socket", socket)
    site.handle("/events", streaming("text/event-stream", f"data: {STORY}\n\n", pause=1))
    site.handle("/never", never)


@pytest.fixture(scope="module")
async def replies(program, tmp_path_factory):
    """Most of these pages spend their time waiting, so they are read side by side."""
    site, other = await Site().start(), await Site().start()
    serve_parts(site)
    serve_parts(other)
    for name, html in (KINDS | {name: html for name, (html, _) in UNREADABLE.items()}).items():
        site.serve("/" + name.partition("#")[0], html.replace("OTHER", f"http://localhost:{other.port}"))
    for name, answer in GATES.items():
        site.handle(f"/{name}", gate(*answer))
    turns = asyncio.Semaphore(AT_ONCE)
    async with running_service(tmp_path_factory.mktemp("kinds"), browser_pages=AT_ONCE) as service:

        async def fetch(name):
            async with turns:
                return await service.call("WebFetch", url=f"{site.url}/{name}")

        names = [*UNREADABLE, *reversed(KINDS), *GATES]
        yield dict(zip(names, await asyncio.gather(*map(fetch, names)), strict=True))
    await site.stop()
    await other.stop()


@pytest.mark.parametrize("kind", [*KINDS, *GATES])
def test_the_content_comes_back_once(replies, kind):
    assert replies[kind].get("content", "").count(FACT) == 1, replies[kind]


@pytest.mark.parametrize("kind", UNREADABLE)
def test_a_page_with_nothing_to_read_is_an_error(replies, kind):
    assert replies[kind].get("error", {}).get("code") == UNREADABLE[kind][1], replies[kind]


@pytest.mark.parametrize("kind", ["fetch", "timer", "websocket", "frame", "clock", "polling", "animation", "challenge"])
def test_a_whole_page_has_no_note(replies, kind):
    assert replies[kind]["rendered"] and "note" not in replies[kind], replies[kind]


@pytest.mark.parametrize(
    ("kind", "words"),
    [("long-poll", "/never had not"), ("script-never-loads", "/never had not"), ("hangs-after-content", "hung")],
)
def test_a_page_that_never_settled_says_so(replies, kind, words):
    assert words in replies[kind]["note"]


@pytest.mark.parametrize("kind", ["script-redirect", "script-then-meta", "delayed-redirect", "posted-form"])
def test_the_final_url_is_where_the_page_led(replies, kind):
    assert replies[kind]["finalUrl"].endswith("/late")


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "shadow" in kind])
def test_children_without_a_slot_are_not_shown(replies, kind):
    assert "Unassigned" not in replies[kind]["content"]
