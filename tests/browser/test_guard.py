"""The browser reaches what the policy allows and nothing else, and calls share nothing."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from app.browser import chromium
from app.errors import ToolError
from support.harness import PUBLIC
from support.servers import eventually
from tests.browser.pages import FACT, STORY, page, render_text

SUBREQUESTS = {
    "frame": "<iframe src=TARGET></iframe>",
    "object": "<object data=TARGET></object>",
    "script": "<script src=TARGET></script>",
    "stylesheet": "<link rel=stylesheet href=TARGET>",
    "prefetch": "<link rel=prefetch href=TARGET>",
    "image": "<img src=TARGET>",
    "fetch": "<script>fetch('TARGET')</script>",
    "redirected-fetch": "<script>fetch('/redirect')</script>",
    "beacon": "<script>navigator.sendBeacon('TARGET')</script>",
    "event-source": "<script>new EventSource('TARGET')</script>",
    "websocket": "<script>new WebSocket('TARGET'.replace('http', 'ws'))</script>",
    "worker": "<script>new Worker(URL.createObjectURL(new Blob([`fetch('TARGET')`])))</script>",
    "shared-worker": "<script>new SharedWorker(URL.createObjectURL(new Blob([`fetch('TARGET')`])))</script>",
}
NAVIGATIONS = {
    "meta": "<meta http-equiv=refresh content='0;url=TARGET'>",
    "location": "<script>location = 'TARGET'</script>",
    "form": "<form method=post action=TARGET></form><script>document.forms[0].submit()</script>",
}
POPUPS = "<a id=a target=_blank href=TARGET></a><script>open('TARGET'); a.click()</script>"
LINGER = "<script>setTimeout(() => {}, 600)</script>"
WEBRTC = """const peer = new RTCPeerConnection({iceServers: [
    {urls: 'stun:127.0.0.1:$UDP'},
    {urls: ['turn:127.0.0.1:$UDP', 'turn:127.0.0.1:$TCP?transport=tcp'], username: 'a', credential: 'b'}]});
  peer.createDataChannel('');
  peer.setLocalDescription();
  const finish = () => document.body.insertAdjacentHTML('beforeend', '<p id=finished>Finished</p>');
  peer.onicegatheringstatechange = () => peer.iceGatheringState === 'complete' && finish();
  fetch('/reached').then(finish)"""


@pytest.fixture
def only(service):
    """A policy that allows these sites, and no other port of 127.0.0.1."""
    closed = replace(service.app.state.services.network.policy, allow=())
    return lambda *sites: closed.also_allowing(site.url for site in sites)


@pytest.fixture
async def target(start_site):
    target = await start_site()
    for name in (*SUBREQUESTS, *NAVIGATIONS, "redirect", "popup"):
        target.serve(f"/{name}", page(STORY))
    return target


def leading_to(target, routes):
    return "".join(html.replace("TARGET", f"{target.url}/{name}") for name, html in routes.items())


def serve_every_subrequest(site, target):
    site.redirect("/redirect", f"{target.url}/redirected-fetch")
    return site.serve("/all", page(STORY + leading_to(target, SUBREQUESTS | {"popup": POPUPS}) + LINGER))


@pytest.mark.slow
async def test_no_subrequest_reaches_a_host_until_it_is_allowed(browser, site, target, only):
    url = serve_every_subrequest(site, target)
    rendered = await browser.render(url, seconds=25, policy=only(site), screenshot=True)
    assert target.connections == 0
    assert f"WEBTOOLS_ALLOW_HOSTS={target.address}" in rendered.note

    await browser.render(url, seconds=25, policy=only(site, target), screenshot=True)
    assert {request.path[1:] for request in target.requests} == set(SUBREQUESTS)


@pytest.mark.parametrize("route", [*NAVIGATIONS, "redirect"])
async def test_no_navigation_reaches_a_host_until_it_is_allowed(browser, site, target, only, route):
    if route == "redirect":
        url = site.redirect("/", f"{target.url}/redirect")
    else:
        url = site.serve("/", page(leading_to(target, {route: NAVIGATIONS[route]})))
    with pytest.raises(ToolError) as caught:
        await browser.render(url, seconds=25, policy=only(site))
    assert caught.value.code == "refused_address" and target.connections == 0
    assert FACT in await render_text(browser, url, policy=only(site, target))


@pytest.mark.parametrize(
    "url", ["http://inside.test:PORT/", "http://localhost:PORT/", "data:text/html,hi", "about:blank"]
)
async def test_a_refused_url_is_never_opened(browser, site, target, only, url):
    with pytest.raises(ToolError) as caught:
        await browser.render(url.replace("PORT", str(target.port)), seconds=25, policy=only(site))
    assert caught.value.code == "refused_address" and target.connections == 0


async def test_a_page_cannot_show_a_local_file(browser, site, tmp_path):
    (secret := tmp_path / "secret.html").write_text("Private words")
    lures = f"<iframe src={secret.as_uri()}></iframe><script>location = '{secret.as_uri()}'</script>"
    assert "Private words" not in await render_text(browser, site.serve("/", page(STORY + lures)))


SLOW_WAYS = ("redirect", "script", "frame-redirect", "popup", "prefetched")


@pytest.mark.parametrize("way", ["directly", "frame", *(pytest.param(w, marks=pytest.mark.slow) for w in SLOW_WAYS)])
async def test_a_public_page_never_reaches_an_allowed_host(browser, site, start_site, target, way):
    public = await start_site(PUBLIC)
    stranger = serve_every_subrequest(public, target)
    rules = f'<script type=speculationrules>{{"prefetch": [{{"urls": ["{stranger}"]}}]}}</script>'
    url = {
        "directly": stranger,
        "redirect": site.redirect("/redirect", stranger),
        "script": site.serve("/script", page("", f"location = '{stranger}'")),
        "frame": site.serve("/frame", page(f"{STORY}<iframe src={stranger}></iframe>")),
        "frame-redirect": site.serve("/frame-redirect", page(f"{STORY}<iframe src=/redirect></iframe>")),
        "popup": site.serve("/popup", page(STORY + POPUPS.replace("TARGET", stranger) + LINGER)),
        "prefetched": site.serve("/prefetched", page(rules, f"setTimeout(() => location = '{stranger}', 500)")),
    }[way]
    rendered = await browser.render(url, seconds=25)
    assert FACT in rendered.html.decode() and target.connections == 0
    if way.startswith("frame"):
        assert stranger in rendered.note


async def test_a_public_page_cannot_reuse_the_connection_of_the_allowed_page_before_it(browser, site, start_site):
    public = await start_site(PUBLIC)
    stranger = public.serve(
        "/", page(STORY, f"fetch('{site.url}/private', {{mode: 'no-cors', credentials: 'include'}})")
    )
    await browser.render(site.redirect("/", stranger), seconds=25)
    assert not site.seen("/private")


async def test_an_allowed_page_may_use_a_public_script_and_its_own_api(browser, site, start_site):
    site.serve("/story", STORY)
    code = "fetch('/story').then(r => r.text()).then(html => document.body.innerHTML = html)"
    library = (await start_site(PUBLIC)).serve("/library.js", code, "text/javascript")
    assert FACT in await render_text(browser, site.serve("/", page(f"<script src={library}></script>")))


@pytest.mark.parametrize("guarded", [True, pytest.param(False, marks=pytest.mark.slow)])
async def test_webrtc_sends_nothing_around_the_gate(start_browser, site, target, only, monkeypatch, guarded):
    """Without the guard's switches the packets do arrive, which shows that the test can see them."""
    packets = []

    class Listener(asyncio.DatagramProtocol):
        def datagram_received(self, data, _):
            packets.append(data)

    async def reached(request):
        await eventually(lambda: packets or target.connections, 60)
        return web.Response()

    # WebRTC does not follow the page's fast clock, so the page stays until it has tried every server or reached one.
    site.handle("/reached", reached)
    switches = [switch for switch in chromium._SWITCHES if guarded or "webrtc-ip" not in switch]
    monkeypatch.setattr(chromium, "_SWITCHES", [*switches, "--allow-loopback-in-peer-connection"])
    udp, _ = await asyncio.get_running_loop().create_datagram_endpoint(Listener, local_addr=("127.0.0.1", 0))
    script = WEBRTC.replace("$UDP", str(udp.get_extra_info("sockname")[1])).replace("$TCP", str(target.port))
    url, browser = site.serve("/", page(STORY, script)), start_browser()
    await browser.render(url, seconds=25, policy=only(site), wait_for="#finished")
    udp.close()
    assert bool(packets) is not guarded and target.connections == 0
    if guarded:
        await browser.render(url, seconds=25, policy=only(site, target), wait_for="#finished")
        await eventually(lambda: target.connections)


async def test_no_cookie_storage_or_cache_passes_between_calls(browser, site):
    site.serve("/library.js", "", "text/javascript", headers={"Cache-Control": "max-age=600"})
    script = """const stored = `${localStorage.a ?? ''}${sessionStorage.a ?? ''}`;
      document.body.append(`Found [${document.cookie}${stored}${name}]`);
      document.cookie = 'a=1; max-age=600'; localStorage.a = sessionStorage.a = name = 'kept'"""
    url = site.serve("/", page(f"{STORY}<script src=/library.js></script>", script))
    for _ in range(4):
        assert "Found []" in await render_text(browser, url)
    assert len(site.seen("/library.js")) == 4
