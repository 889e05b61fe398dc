"""Old TLS, HTTP/2, incomplete chains and private authorities."""

import asyncio
import hashlib
import os
import select
import socket
import ssl
import struct
import sys

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from curl_cffi import CurlOpt

from app.browser.authorities import trusting_home
from app.browser.locate import find_browser
from app.errors import ToolError
from app.net import transport
from app.net.faults import UnparsedReply
from support.harness import PUBLIC, loopback_settings
from support.tls import certify, http2, listening

TEXT = "High water is at noon."
SCRIPTED = "<div id=app></div><script>app.textContent = 'Written ' + 'by a script, over TLS.'</script>"


async def read_with_every_tool(service, url):
    assert (await service.ok("HttpRequest", url=url))["body"] == TEXT
    assert (await service.ok("WebFetch", url=url, render="never"))["content"].strip() == TEXT
    assert (await service.ok("FileDownload", url=url))["size"] == len(TEXT)


@pytest.fixture
def serve_tls(start_site, tmp_path):
    async def serve(holder, *chain, host="127.0.0.1", body=TEXT):
        site = await start_site(host, holder.context(tmp_path, *chain))
        site.serve("/", body, "text/plain" if body == TEXT else "text/html")
        return f"https://{'public.test' if host == PUBLIC else 'localhost'}:{site.port}/"

    return serve


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "AES256-SHA", "ECDHE-RSA-AES128-SHA"])
async def test_old_ciphers_on_a_server_with_no_intermediate(cipher, root, site, start_site, start_service, tmp_path):
    middle = certify("Middle", root, authority=True)
    leaf = certify("localhost", middle, issuer_url=site.serve("/ca", middle.encoded()), with_rsa=True)
    context = leaf.context(tmp_path)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(f"{cipher}:@SECLEVEL=0")
    old = await start_site(ssl_context=context)
    old.serve("/", TEXT, "text/plain")
    await read_with_every_tool(await start_service(), f"https://localhost:{old.port}/")


async def test_a_server_without_secure_renegotiation(root, read):
    """OpenSSL always answers with RFC 5746's extension, so this server is written out as far as its first flight."""
    leaf, replies = certify("localhost", root, with_rsa=True).encoded(Encoding.DER), []

    def counted(data, size=3):
        return len(data).to_bytes(size) + data

    async def serve(reader, writer):
        await reader.readexactly(int.from_bytes((await reader.readexactly(5))[3:]))
        hello = b"\x03\x03" + os.urandom(32) + b"\x00" + b"\x00\x2f" + b"\x00"
        flight = b"\x02" + counted(hello) + b"\x0b" + counted(counted(counted(leaf))) + b"\x0e" + counted(b"")
        writer.write(b"\x16\x03\x03" + counted(flight, 2))
        replies.append(await reader.readexactly(6))

    async with listening(serve) as port:
        with pytest.raises(ToolError):
            await read(f"https://localhost:{port}/")
    # The client's key exchange, where one that insists on the extension sends an alert.
    assert (replies[0][0], replies[0][5]) == (0x16, 0x10)


@pytest.mark.parametrize("reset", [False, True])
async def test_a_body_with_no_length_may_end_without_close_notify_but_not_in_a_reset(reset, root, read, tmp_path):
    async def serve(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + TEXT.encode())
        await asyncio.sleep(0.02)
        if reset:
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        writer.transport.abort()

    async with listening(serve, certify("localhost", root).context(tmp_path)) as port:
        (outcome,) = await asyncio.gather(read(f"https://localhost:{port}/"), return_exceptions=True)
    assert isinstance(outcome, ToolError) if reset else outcome == TEXT.encode()


async def test_http2(root, start_service, read, tmp_path):
    large, asked = os.urandom(20_000_000), []

    def answer(headers):
        asked.append(headers[":path"])
        return {"/": TEXT.encode(), "/large": large}.get(headers[":path"])

    context = certify("localhost", root).context(tmp_path)
    context.set_alpn_protocols(["h2"])
    async with listening(http2(answer), context) as port:
        service, url = await start_service(), f"https://localhost:{port}"
        await read_with_every_tool(service, url)
        assert (await service.ok("FileDownload", url=f"{url}/large"))["sha256"] == hashlib.sha256(large).hexdigest()
        assert (await service.ok("HttpRequest", url=f"{url}/large"))["truncated"]
        assert await asyncio.gather(*(read(url) for _ in range(20))) == [TEXT.encode()] * 20
        for body in (b"{}", None):
            assert await read(url, method="POST", body=body) == TEXT.encode()
            with pytest.raises(ToolError):
                await read(f"{url}/act", method="POST", body=body)
    assert asked.count("/act") == 2


async def test_requests_that_may_act_do_not_queue_on_one_http2_connection(root, read, tmp_path):
    connections = []

    async def serve(reader, writer):
        connections.append(writer)
        await http2(lambda _: b"done")(reader, writer)

    context = certify("localhost", root).context(tmp_path)
    context.set_alpn_protocols(["h2"])
    async with listening(serve, context) as port:
        for count in (1, 3, 3):
            await asyncio.gather(*(read(f"https://localhost:{port}", method="POST", body=b"{}") for _ in range(count)))
    assert len(connections) == 3


async def test_a_get_falls_back_from_broken_http2(root, read, tmp_path):
    async def serve(reader, writer):
        if writer.get_extra_info("ssl_object").selected_alpn_protocol() == "h2":
            return await http2(lambda _: b"unread", ("upgrade", "h2"))(reader, writer)
        await reader.readuntil(b"\r\n\r\n")
        return writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + TEXT.encode())

    context = certify("localhost", root).context(tmp_path)
    context.set_alpn_protocols(["h2", "http/1.1"])
    async with listening(serve, context) as port:
        assert await read(f"https://localhost:{port}") == TEXT.encode()
        with pytest.raises(UnparsedReply):
            await read(f"https://localhost:{port}", method="POST", body=b"{}")


async def test_libcurl_asks_no_name_server(root, serve_tls, start_service, monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as name_server:
        name_server.bind(("127.0.0.1", 0))
        monkeypatch.setitem(transport._OPTIONS, CurlOpt.DNS_SERVERS, f"127.0.0.1:{name_server.getsockname()[1]}")
        url = await serve_tls(certify("public.test", root), host=PUBLIC)
        await (await start_service()).ok("HttpRequest", url=url)
        assert not select.select([name_server], [], [], 0)[0]


@pytest.mark.parametrize(
    "encode",
    [
        lambda holder: holder.encoded(Encoding.DER),
        lambda holder: pkcs7.serialize_certificates([holder.certificate], Encoding.DER),
    ],
)
async def test_missing_intermediates_are_fetched_once(encode, root, site, serve_tls, read):
    upper = certify("Upper", root, authority=True)
    lower = certify("Lower", upper, authority=True, issuer_url=site.serve("/upper", encode(upper)))
    url = await serve_tls(certify("localhost", lower, issuer_url=site.serve("/lower", encode(lower))))
    assert await read(url, method="POST", body=b"{}") == await read(url, method="DELETE") == TEXT.encode()
    assert [request.path for request in site.requests] == ["/lower", "/upper"]


@pytest.mark.parametrize(
    "fault", ["own root", "root's name", "no authority", "expired", "too deep", "other name", "loop"]
)
async def test_a_fetched_certificate_is_not_trusted_for_being_fetched(fault, root, site, serve_tls, read):
    address, last = f"{site.url}/ca", certify("Last", root, authority=True, depth=0)
    issuer = {
        "own root": certify("Stranger", authority=True),
        "root's name": certify("Middle", certify("Company Root", authority=True), authority=True),
        "no authority": certify("other.test", root),
        "expired": certify("Middle", root, authority=True, days=-1),
        "too deep": certify("Lower", last, authority=True, issuer_url=site.serve("/last", last.encoded())),
        "other name": certify("Middle", root, authority=True),
        "loop": certify("Stranger", authority=True, issuer_url=address),
    }[fault]
    site.serve("/ca", issuer.encoded(Encoding.DER))
    url = await serve_tls(certify("other.test" if fault == "other name" else "localhost", issuer, issuer_url=address))
    with pytest.raises(ToolError) as raised:
        await read(url)
    assert raised.value.code == "tls"
    assert len(site.requests) <= 4


async def test_a_public_server_s_certificate_cannot_lead_to_an_allowed_host(root, site, serve_tls, read):
    middle = certify("Middle", root, authority=True)
    leaf = certify("public.test", middle, issuer_url=site.serve("/ca", middle.encoded()))
    with pytest.raises(ToolError, match="not trusted"):
        await read(await serve_tls(leaf, host=PUBLIC))
    assert site.connections == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Chromium trusts what the system does")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
async def test_a_private_authority_is_trusted_by_both_paths(
    variable, root, site, serve_tls, start_service, tmp_path, monkeypatch
):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setenv(variable, str(tmp_path / "root.pem"))
    service = await start_service()
    middle = certify("Middle", root, authority=True)
    incomplete = certify("localhost", middle, issuer_url=site.serve("/ca", middle.encoded(Encoding.DER)))
    for leaf in (certify("localhost", root), incomplete):
        url = await serve_tls(leaf, body=SCRIPTED)
        await service.ok("HttpRequest", url=url)
        assert "Written by a script" in (await service.ok("WebFetch", url=url, render="always"))["content"]
    for leaf in (certify("localhost"), certify("other.test", root), certify("localhost", root, days=-1)):
        url = await serve_tls(leaf, root)
        assert (await service.error("HttpRequest", url=url))["code"] == "tls"
        assert (await service.error("WebFetch", url=url, render="always"))["code"] == "tls"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Chromium trusts what the system does")
async def test_the_user_s_own_store_is_kept_and_left_unchanged(root, serve_tls, start_service, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBTOOLS_BROWSER_PATH", str(find_browser(loopback_settings(tmp_path).browser_path)))
    home = trusting_home(tmp_path / "user")
    before = {path: path.read_bytes() for path in (home / ".pki/nssdb").iterdir()}
    monkeypatch.setenv("HOME", str(home))
    named = certify("Another Root", authority=True)
    (tmp_path / "root.pem").write_bytes(named.encoded())
    service = await start_service()
    for issuer in (root, named):
        await service.ok("WebFetch", url=await serve_tls(certify("localhost", issuer), body=SCRIPTED), render="always")
    assert before == {path: path.read_bytes() for path in (home / ".pki/nssdb").iterdir()}
