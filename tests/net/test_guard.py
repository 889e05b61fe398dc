"""Two loopback servers, one allowed and one not. The browser's routes are in tests/browser."""

import asyncio
import ssl
from ipaddress import ip_address

import pytest
import trustme
from hypothesis import given, settings
from hypothesis import strategies as st

from app.net import socks
from support.harness import PUBLIC
from support.proxies import Proxy
from support.servers import closed_port

TOOLS = ["WebFetch", "HttpRequest", "FileDownload"]
PAGE = "<title>Inside</title><p>The secret plans are kept here.</p>"
SCRIPTED = "<div id=app></div><script>app.textContent = 'Written ' + 'by a script, behind a proxy.'</script>"


@pytest.mark.parametrize("tool", TOOLS)
async def test_a_host_is_reached_only_once_it_is_allowed(tool, start_site, start_service):
    allowed, other = await start_site(), await start_site()
    target = other.serve("/", PAGE)
    urls = [
        target,
        f"http://localhost:{other.port}/",
        f"http://inside.test:{other.port}",
        f"http://0x7f.1:{other.port}",
    ]
    urls += [allowed.redirect(f"/{status}", target, status) for status in (301, 302, 303, 307, 308)]
    if tool == "WebFetch":
        urls.append(allowed.serve("/meta", f'<meta http-equiv=refresh content="0;url={target}">'))

    guarded = await start_service(allow_hosts=allowed.address)
    for url in urls:
        error = await guarded.error(tool, url=url)
        assert error["code"] == "refused_address"
        assert "WEBTOOLS_ALLOW_HOSTS=" in error["message"]
    assert other.connections == 0

    opened = await start_service(allow_hosts=f"{allowed.address},{other.address}")
    for url in urls:
        await opened.ok(tool, url=url)
    assert len(other.seen("/")) == len(urls)


@pytest.mark.parametrize("tool", TOOLS)
async def test_a_public_page_cannot_lead_to_an_allowed_host(tool, service, site, start_site):
    public = await start_site(PUBLIC)
    target = site.serve("/", PAGE)
    await service.ok(tool, url=target)  # Leaves a pooled connection for the stranger to try to use.
    urls = [public.redirect("/", target)]
    if tool == "WebFetch":
        urls.append(public.serve("/meta", f'<meta http-equiv=refresh content="0;url={target}">'))
    for url in urls:
        assert (await service.error(tool, url=url))["code"] == "refused_address"
    assert len(site.requests) == 1


async def test_a_name_that_changes_after_the_check_is_not_dialled(site, start_service):
    answers = [[ip_address(PUBLIC)], [ip_address("127.0.0.1")]]

    async def resolve(name):
        return answers.pop(0)

    service = await start_service(allow_hosts="", network_options={"resolve": resolve})
    assert (await service.error("HttpRequest", url=f"http://shifty.test:{site.port}"))["code"] == "connection"
    assert site.connections == 0


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("url", ["file:///etc/hostname", "ftp://localhost/a", "data:text/html,hi", "mailto:a@b.test"])
async def test_only_http_and_https(tool, url, service, site):
    assert (await service.error(tool, url=url))["code"] == "refused_address"
    assert (await service.error(tool, url=site.redirect("/", url)))["code"] == "refused_address"


async def test_failures_to_connect_have_their_own_codes(service, site):
    assert (await service.error("HttpRequest", url="http://nowhere.test"))["code"] == "dns"
    assert (await service.error("HttpRequest", url=f"127.0.0.1:{closed_port()}"))["code"] == "connection"
    assert (await service.error("HttpRequest", url=f"https://{site.address}"))["code"] == "tls"
    assert (await service.error("HttpRequest", url=site.serve_raw("/", b"not http\r\n\r\n")))["code"] == "connection"


@pytest.fixture
async def secure_site(start_site, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost", "far.example").configure_cert(context)
    return await start_site(ssl_context=context)


async def test_certificates_are_verified_by_name(start_service, secure_site):
    service = await start_service()
    url = secure_site.serve("/", "secure")
    assert (await service.ok("HttpRequest", url=f"https://localhost:{secure_site.port}"))["body"] == "secure"
    error = await service.error("HttpRequest", url=url)
    assert error["code"] == "tls"
    assert "mismatch" in error["message"]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_upstream_proxy_with_credentials(scheme, site, secure_site, start_service):
    site.serve("/", "plain")
    site.serve("/app", SCRIPTED)
    secure_site.serve("/", "secure")
    async with Proxy(scheme) as proxy:
        service = await start_service(proxy=proxy.url, no_proxy="inside.test")
        assert (await service.ok("HttpRequest", url=f"http://far.example:{site.port}"))["body"] == "plain"
        assert (await service.ok("HttpRequest", url=f"https://far.example:{secure_site.port}"))["body"] == "secure"
        page = await service.ok("WebFetch", url=f"http://far.example:{site.port}/app", render="always")
        assert "Written by a script" in page["content"]
        assert "Proxy-Authorization" not in secure_site.requests[0].headers

        await service.ok("HttpRequest", url=site.url)
        await service.ok("HttpRequest", url=f"http://inside.test:{site.port}")
        assert (await service.error("HttpRequest", url="http://intranet/"))["code"] == "refused_address"
        assert set(proxy.targets) == {"far.example"}


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("url", ["http://far.example", "https://far.example"])
async def test_a_proxy_that_refuses_is_named_without_its_password(scheme, url, start_service):
    async with Proxy(scheme) as proxy:
        service = await start_service(proxy=f"{scheme}://ann:hunter2@{proxy.address}")
        error = await service.error("HttpRequest", url=url)
    assert error["code"] == "connection"
    assert "WEBTOOLS_PROXY" in error["message"]
    assert "hunter2" not in error["message"]


@settings(max_examples=300)
@given(
    st.sampled_from([b"", b"\x05\x01\x00", b"\x05\x01\x00\x05\x01\x00", b"\x05\x01\x00\x05\x01\x00\x03"]), st.binary()
)
async def test_the_socks_parser_gives_a_target_or_a_known_error(prefix, noise):
    reader = asyncio.StreamReader()
    reader.feed_data(prefix + noise)
    reader.feed_eof()
    try:
        await socks.read_greeting(reader)
        host, port = await socks.read_target(reader)
    except (ValueError, asyncio.IncompleteReadError):
        return
    assert host.isascii() and host.isprintable() and " " not in host
    assert 0 <= port < 65536
