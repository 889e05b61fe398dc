"""The page's clock runs fast: what it brings is read, and what it would spoil is not spoilt."""

import json
import re
import time

import pytest
from aiohttp import web

from app.browser.page_scripts import Look
from app.browser.readiness import Readiness
from tests.browser.pages import FACT, SHOW, STORY, SURROUNDINGS, never, page, render_text

ARTICLE = f"<main id=main>{STORY}</main><p id=slot>Tide tables</p>{SURROUNDINGS}"
EXPIRED = "Your session has expired. Sign in again."
SLIDES = "['First slide: puffins', 'Second slide: grey seals and their pups', 'Third slide: gannets']"
LATE = "High water is at noon"
APPEND = f"main.append('{LATE}')"


def after(seconds, script):
    return f"setTimeout(() => {{ {script} }}, {seconds * 1000});"


def floating(text, role=""):
    return f"document.body.insertAdjacentHTML('beforeend', '<div style=position:fixed {role}>{text}</div>');"


@pytest.fixture
def render(browser, site):
    def run(script, body=ARTICLE, head="", **options):
        return browser.render(site.serve("/", page(body, script, head)), seconds=25, **options)

    site.serve("/login", page(EXPIRED + SURROUNDINGS))
    return run


@pytest.mark.parametrize(
    ("script", "head"),
    [
        (after(3, "location = '/login'"), ""),
        (after(2, "location.replace('/login')"), ""),
        ("", "<meta http-equiv=refresh content='4;url=/login'>"),
        (after(3, "fetch('/session').then(() => location = '/login')"), ""),
    ],
)
async def test_a_timed_redirect_is_named_and_not_followed(render, site, script, head):
    rendered = await render(script, head=head)
    assert FACT in rendered.html.decode() and rendered.url == site.url + "/"
    assert f"{site.url}/login" in rendered.note and not site.seen("/login")


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ("<p>The coastal trust's pages have moved to a new address. Please update your bookmarks.</p>", 5),
        (f"<p>页面将在三秒后自动跳转</p>{SURROUNDINGS}", 3),
        (ARTICLE, 0.2),
    ],
)
async def test_a_stub_and_a_prompt_redirect_are_followed(render, site, body, seconds):
    target = site.serve("/new", page(LATE + SURROUNDINGS))
    rendered = await render(after(seconds, "location = '/new'"), body)
    assert (rendered.url, rendered.note) == (target, None)


@pytest.mark.parametrize(
    "wipe",
    [
        f"document.body.textContent = '{EXPIRED}'",
        f"main.textContent = '{EXPIRED}'",
        f"main.hidden = true; {floating(EXPIRED)}",
        f"history.pushState(null, '', '/login'); document.body.textContent = '{EXPIRED}'",
        f"fetch('/session').then(() => document.body.textContent = '{EXPIRED}')",
        f"document.write('{EXPIRED}'); document.close()",
        "location = 'about:blank'",
    ],
)
async def test_an_expiry_does_not_wipe_the_page(render, site, wipe):
    rendered = await render(after(3, wipe))
    html = rendered.html.decode()
    assert FACT in html and EXPIRED not in html and "data-wt-hidden" not in html
    assert rendered.url == site.url + "/" and "removed" in rendered.note


PASSING = {
    "overlay": (after(3, floating(EXPIRED, "role=dialog")), FACT, EXPIRED),
    "toast-comes": (after(2, floating("Someone just bought a map")), FACT, "just bought"),
    "toast-goes": (after(3, "slot.remove()"), "Tide tables", EXPIRED),
    "carousel": (
        f"n = 0; (next = () => slot.textContent = {SLIDES}[n++ % 3])(); setInterval(next, 3000)",
        "First slide",
        "Second slide",
    ),
    "slow-carousel": (
        f"n = 0; (next = () => slot.textContent = {SLIDES}[n++ % 3].repeat(n == 1 ? 9 : 1))(); setInterval(next, 5000)",
        "puffinsFirst slide",
        "Second slide",
    ),
    "warning-of-expiry": (
        "slot.textContent = 'You will be redirected when your session ends';" + after(3, "location.reload()"),
        FACT,
        EXPIRED,
    ),
    "countdown": (
        "n = 4; (tick = () => slot.textContent = --n > 0 ? `Ends in ${n} s` : 'Over')(); setInterval(tick, 1000)",
        "Ends in 3 s",
        "Over",
    ),
    "typewriter": (
        "n = 0; setInterval(() => slot.textContent = 'We keep the light'.slice(0, Math.min(++n, 50 - n, 17)), 100)",
        "We keep the light",
        EXPIRED,
    ),
    "counter-by-time": (
        "s = performance.now(); requestAnimationFrame(function f(t) { p = Math.min((t - s) / 2500, 1);"
        "slot.textContent = `${Math.round(p * 800)} keepers`; if (p < 1) requestAnimationFrame(f) })",
        "800 keepers",
        EXPIRED,
    ),
    "counter-by-frames": (
        "n = 0; (function f() { slot.textContent = `${++n} keepers`; if (n < 200) requestAnimationFrame(f) })()",
        "200 keepers",
        EXPIRED,
    ),
    "corrected": (after(2, "slot.textContent = 'Sold out'"), "Sold out", "Tide tables"),
    "in-stages": (
        after(1.5, "slot.textContent = 'Asking the harbour'") + after(3, "slot.textContent = 'Sold out'"),
        "Sold out",
        "Asking",
    ),
    "added-then-expired": (after(2, APPEND) + after(4, floating(EXPIRED)), LATE, EXPIRED),
    "when-idle": (f"requestIdleCallback(() => requestIdleCallback(() => {APPEND}))", LATE, EXPIRED),
    "after-spinning": (f"{after(1, f'for (const end = +new Date + 50; new Date < end;); {APPEND}')}", LATE, EXPIRED),
    "beside-a-message-loop": (f"(onmessage = () => postMessage(0))(); {after(2, APPEND)}", LATE, EXPIRED),
    "from-a-worker": (
        f"new Worker(URL.createObjectURL(new Blob([`{after(0.5, 'postMessage(0)')}`]))).onmessage = () => {APPEND}",
        LATE,
        EXPIRED,
    ),
    "from-a-cursor": (
        "o = indexedDB.open('a');"
        "o.onupgradeneeded = () => { s = o.result.createObjectStore('s'); for (n = 0; n < 300; n++) s.put(n, n) };"
        "o.onsuccess = () => o.result.transaction('s').objectStore('s').openCursor().onsuccess ="
        f" ({{target}}) => target.result ? target.result.continue() : {APPEND}",
        LATE,
        EXPIRED,
    ),
    "from-a-database": (
        f"indexedDB.open('a').onsuccess = () => crypto.subtle.digest('SHA-1', new Uint8Array(9)).then(() => {APPEND})",
        LATE,
        EXPIRED,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", PASSING)
async def test_a_changing_page_is_read_at_its_best(render, kind):
    script, wanted, unwanted = PASSING[kind]
    rendered = await render(script)
    html = rendered.html.decode()
    assert wanted in html and unwanted not in html and rendered.note is None


async def test_a_large_module_is_given_time_to_compile(render, site):
    site.serve("/module.js", "var a = 1;" * 100_000, "text/javascript")
    rendered = await render(after(3.5, f"import('/module.js').then(() => {{ {after(1, APPEND)} }})"))
    assert LATE in rendered.html.decode()


async def test_a_screenshot_is_of_the_page_before_it_expired(render):
    plain, expiring = await render("", screenshot=True), await render(after(3, "main.remove()"), screenshot=True)
    assert plain.screenshot == expiring.screenshot


async def test_a_page_that_a_transition_uncovers(render):
    fade = "veil.offsetTop; veil.style.opacity = 0; veil.ontransitionend = () => { veil.remove(); main.hidden = false }"
    body = f"<div id=veil style='transition:opacity 1s'>Loading…</div><main id=main hidden>{STORY}</main>"
    html = (await render(fade, body)).html.decode()
    assert FACT in html and "hidden" not in html


@pytest.mark.slow
@pytest.mark.parametrize("query", ["''", "Date.now()", "n++"])
async def test_a_poll_is_not_fired_at_the_speed_of_the_clock(render, site, query):
    site.serve("/news", "[]")
    rendered = await render(f"n = 0; setInterval(() => fetch('/news?' + {query}), 100)")
    assert 1 < len(site.seen("/news")) < 30 and rendered.note is None


@pytest.mark.slow
async def test_a_timer_still_fires_beside_a_poll(render, site):
    site.serve("/news", "[]")
    assert LATE in (await render("setInterval(() => fetch('/news'), 100);" + after(3.5, APPEND))).html.decode()


@pytest.mark.slow
async def test_a_job_that_is_polled_for_gets_real_time(render, site):
    async def job(request):
        started.append(time.monotonic())
        return web.Response(text=STORY if time.monotonic() - started[0] > 2 else "")

    started = []
    site.handle("/job", job)
    poll = "setInterval(async () => app.innerHTML = await (await fetch('/job')).text() || 'Loading…', 500)"
    assert FACT in (await render(poll, "<div id=app></div>")).html.decode()


@pytest.mark.slow
async def test_a_long_chain_of_requests_is_not_a_poll(render, site):
    site.serve("/item", "x", delay=0.03)
    chain = f"(async () => {{ for (n = 0; n < 45; n++) await (await fetch('/item?id=' + n)).text(); {APPEND} }})()"
    assert LATE in (await render(chain)).html.decode()


@pytest.mark.slow
@pytest.mark.parametrize("is_own", [True, False])
async def test_no_request_is_ignored_for_a_word_in_its_path(render, site, start_site, is_own):
    server = site if is_own else await start_site()
    url = server.serve("/api/tracking/1", LATE, delay=1.8, headers={"Access-Control-Allow-Origin": "*"})
    rendered = await render(
        f"fetch('{url}', {{signal: AbortSignal.timeout(3000)}}).then(r => r.text()).then(t => main.append(t))"
    )
    assert LATE in rendered.html.decode() and rendered.note is None


@pytest.mark.parametrize("call", ["fetch(URL, {mode: 'no-cors'})", "navigator.sendBeacon(URL)"])
async def test_a_report_to_another_site_is_not_waited_for(render, start_site, call):
    url = (await start_site()).handle("/count", never)
    rendered = await render(call.replace("URL", json.dumps(url)) + ";" + after(3, APPEND))
    assert LATE in rendered.html.decode() and rendered.note is None


async def test_a_slow_async_script_of_another_site_is_left_behind_and_named(render, start_site):
    url = (await start_site()).serve("/count.js", APPEND, "text/javascript", delay=3.5)
    rendered = await render("", head=f"<script async src={url}></script>")
    assert LATE not in rendered.html.decode() and url in rendered.note


async def test_an_app_under_a_dialog_is_waited_for_as_an_empty_page_is(browser, site):
    body = f"<div role=dialog>{SURROUNDINGS}</div><div id=shop></div>"
    url = site.serve("/", page(body, after(9, SHOW.replace("'app'", "'shop'"))))
    assert len(re.findall(FACT, await render_text(browser, url))) == 1


@pytest.mark.parametrize(("age", "scrolling", "is_behind"), [(2, False, True), (9, True, True), (9, False, False)])
def test_a_page_that_runs_slower_than_real_time_is_known_to_be_behind(age, scrolling, is_behind):
    readiness = Readiness(0, awaited=False)
    readiness.observe(Look(size=900, age=0.1), 0.1, 0, replaced=False, series=0)
    readiness.observe(Look(size=900, age=age, scrolling=scrolling), 7, 0, replaced=False, series=0)
    assert readiness.is_overdue(7) and readiness.is_behind == is_behind
