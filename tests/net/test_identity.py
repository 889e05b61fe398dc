"""What a server sees of us, by plain HTTP and from the browser."""

import json
from importlib.resources import files

import pytest
from aiohttp import web

from app.net import identity
from support.tls import listening

PAGE = "<title>Tides</title><p>High water is at noon, and low water six hours later.</p>"


def test_the_version_is_that_of_playwright_s_chromium():
    browsers = json.loads((files("playwright") / "driver/package/browsers.json").read_text())["browsers"]
    assert browsers[0]["browserVersion"].startswith(f"{identity.CHROME_VERSION}.")


@pytest.mark.parametrize("host", ["localhost", "inside.test"])
async def test_both_paths_send_the_same_headers(host, service, site):
    site.serve("/", PAGE)
    for render in ("never", "always"):
        await service.ok("WebFetch", url=f"http://{host}:{site.port}/", render=render)
    plain, browser = ({**seen.headers, "Accept": ""} for seen in site.seen("/"))
    assert plain == browser
    assert plain["Accept-Language"] == "en-US,en;q=0.9"
    assert ("sec-ch-ua" in site.requests[0].headers) == (host == "localhost")


async def test_the_languages_can_be_set(start_service, site):
    service = await start_service(languages="zh-CN,zh,en")
    for render in ("never", "always"):
        await service.ok("WebFetch", url=site.serve("/", PAGE), render=render)
    assert [seen.headers["Accept-Language"] for seen in site.seen("/")] == ["zh-CN,zh;q=0.9,en;q=0.8"] * 2


def client_hello(record):
    """The ciphers and the extensions, less the random values that Chrome puts among them (GREASE)."""

    def counted(data, size):
        end = size + int.from_bytes(data[:size])
        return data[size:end], data[end:]

    def is_grease(value):
        return value[0] == value[1] and value[0] & 15 == 10

    ciphers, rest = counted(counted(record[38:], 1)[1], 2)
    rest, extensions = counted(counted(rest, 1)[1], 2)[0], {}
    while rest:
        kind, (value, rest) = rest[:2], counted(rest[2:], 2)
        if not is_grease(kind):
            extensions[int.from_bytes(kind)] = value
    return [pair for pair in zip(ciphers[::2], ciphers[1::2], strict=True) if not is_grease(pair)], extensions


async def test_both_paths_make_a_browser_s_handshake(service):
    hellos = []

    async def serve(reader, writer):
        hellos.append(client_hello(await reader.readexactly(int.from_bytes((await reader.readexactly(5))[3:]))))

    async with listening(serve) as port:
        for render in ("never", "always"):
            await service.error("WebFetch", url=f"https://localhost:{port}/", render=render)
    (ciphers, extensions), (its_ciphers, its_extensions) = hellos[0], hellos[-1]
    assert ciphers == its_ciphers
    # Google turns on the last, trust anchor identifiers, in Chrome only.
    assert extensions.keys() - {51764} == its_extensions.keys() - {51764}
    assert extensions[16] == its_extensions[16] == b"\x00\x0c\x02h2\x08http/1.1"


@pytest.fixture
def picky(site):
    async def handler(request):
        refused = request.headers["User-Agent"] != identity.OWN_NAME
        return web.Response(status=403) if refused else web.Response(text=PAGE, content_type="text/html")

    return site.handle("/tides.html", handler)


@pytest.mark.parametrize("tool", ["WebFetch", "FileDownload"])
async def test_a_refusal_gets_one_try_under_our_own_name(tool, service, site, picky):
    await service.ok(tool, url=picky)
    assert [seen.headers["User-Agent"] for seen in site.requests] == [identity.USER_AGENT, identity.OWN_NAME]
    assert not [name for name in site.requests[1].headers if name.lower().startswith("sec-")]


async def test_the_first_refusal_stands_if_both_are_refused(read, site):
    async def handler(request):
        return web.Response(status=403, text=request.headers["User-Agent"])

    assert await read(site.handle("/", handler)) == identity.USER_AGENT.encode()
    assert len(site.requests) == 2


async def test_no_other_request_is_tried_again(service, read, site, picky):
    await service.error("FileDownload", url=picky, headers={"User-Agent": "mine"})
    await service.ok("HttpRequest", url=site.serve("/closed", status=403))
    await read(picky, method="POST")
    await read(site.serve("/later", status=429))
    assert len(site.requests) == 4
