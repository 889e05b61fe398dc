"""Answers that a browser reads, although they are no plain 200."""

import pytest
from aiohttp import web

from support import samples
from support.html_pages import article

PAGE = article("<p>The harbour opens at six.</p>")


@pytest.mark.parametrize(
    "header", ["0; url=/real", "0;URL='/real'", '2, url = "/real"', "0; /real", "1.5 url=real", "0;url=/real "]
)
@pytest.mark.parametrize(
    ("body", "kind"), [("", "text/html"), ("Moved", "text/plain"), (f"<!--{' ' * 900}--><p>One moment", "text/html")]
)
async def test_a_refresh_header_is_followed(service, site, header, body, kind):
    real = site.serve("/real", PAGE)
    reply = await service.ok("WebFetch", url=site.serve("/", body, kind, headers={"Refresh": header}), render="never")
    assert reply["finalUrl"] == real and "opens at six" in reply["content"]


@pytest.mark.parametrize("header", ["30", "900; url=/login", "20; url=/login", "soon", "0; url=javascript:go()"])
async def test_a_page_that_only_refreshes_later_is_read(service, site, header):
    url = site.serve("/", PAGE, headers={"Refresh": header})
    assert (await service.ok("WebFetch", url=url))["finalUrl"] == url
    assert len(site.requests) == 1


async def test_a_refresh_header_obeys_the_policy_and_the_limit(service, site, start_site):
    public = await start_site("127.0.0.2")
    inward = public.serve("/", headers={"Refresh": f"0; url={site.serve('/secret', PAGE)}"})
    assert (await service.error("WebFetch", url=inward))["code"] == "refused_address"
    assert not site.requests
    site.serve("/a", headers={"Refresh": "0; url=/b"})
    loop = site.serve("/b", headers={"Refresh": "0; url=/a"})
    assert (await service.error("WebFetch", url=loop))["code"] == "too_many_redirects"


@pytest.mark.parametrize("status", [202, 400, 404, 412, 429, 503, 521])
async def test_a_page_of_scripts_at_an_error_status_goes_to_the_browser(service, site, status):
    async def check(request):
        if request.cookies.get("seen"):
            return web.Response(text=PAGE, content_type="text/html")
        script = "<script>document.cookie = 'seen=1'; location.reload()</script>"
        return web.Response(text=script, content_type="text/html", status=status)

    reply = await service.ok("WebFetch", url=site.handle("/notice", check))
    assert reply["rendered"] and "opens at six" in reply["content"]


@pytest.mark.parametrize("status", [404, 503])
async def test_where_an_error_page_leads_is_not_the_page(service, site, status):
    home = site.serve("/", PAGE)
    error = await service.error("WebFetch", url=site.serve("/a", "<script>location = '/'</script>", status=status))
    assert error["code"] == "http_status" and str(status) in error["message"] and home in error["message"]


@pytest.mark.parametrize("tool", ["WebFetch", "FileDownload"])
@pytest.mark.parametrize(
    ("body", "kind", "says"),
    [
        (
            "<nav><a href=/>首页</a></nav><p>系统维护中，预计 18:00 恢复。<script>1</script>",
            "text/html",
            "预计 18:00 恢复",
        ),
        ('{"error": "This repository has moved to /new"}', "application/json", "has moved to /new"),
        ("<center><h1>503 Service Unavailable</h1></center><hr><center>nginx/1.2</center>", "text/html", None),
        (PAGE + "<p>More words about the harbour and its boats.</p>" * 50, "text/html", None),
    ],
    ids=["page", "json", "stock", "long"],
)
async def test_an_error_pages_own_explanation_is_quoted(service, site, tool, body, kind, says):
    message = (await service.error(tool, url=site.serve("/a.pdf", body, kind, status=503)))["message"]
    assert says in message if says else "It says" not in message
    assert len(site.requests) == 1


@pytest.mark.parametrize("path", ["/etc/passwd", "./downloads/a.pdf", "~/a.pdf", "C:\\files\\a.pdf"])
async def test_a_path_gets_advice(service, path):
    error = await service.error("WebFetch", url=path)
    assert error["code"] == "refused_address" and "fileUrl" in error["message"]


async def test_a_saved_files_path_is_read_where_it_is_its_link(service):
    services = service.app.state.services
    path = services.roots.default / "港口 1.txt"
    path.parent.mkdir(exist_ok=True)
    path.write_text("The harbour opens at six.")
    assert (await service.error("WebFetch", url=str(path)))["code"] == "refused_address"
    services.links.issue(path, None)
    assert "opens at six" in (await service.ok("WebFetch", url=str(path)))["content"]
    (picture := path.with_suffix(".png")).write_bytes(samples.image())
    link = services.links.issue(picture, None)
    assert (await service.ok("WebFetch", url=str(picture)))["fileUrl"] == link


@pytest.mark.parametrize("status", [200, 503])
async def test_a_check_that_is_only_for_browsers_gets_one_try_under_our_own_name(service, site, status):
    async def check(request):
        if "Mozilla" not in request.headers["user-agent"]:
            return web.Response(text=PAGE, content_type="text/html")
        wall = "<title>Making sure you're not a bot!</title><script src=/.within.website/x/main.mjs></script>"
        return web.Response(text=wall, content_type="text/html", status=status)

    reply = await service.ok("WebFetch", url=site.handle("/", check))
    assert "opens at six" in reply["content"] and not reply["rendered"]
    assert [seen.headers["user-agent"].partition("/")[0] for seen in site.requests] == ["Mozilla", "agent-webtools"]


def chunked(text):
    head = b'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nETag: "1"\r\nTransfer-Encoding: chunked\r\n\r\n'
    return head + b"%x\r\n%s\r\n" % (len(text.encode()), text.encode())


async def test_a_page_that_lacks_only_its_last_chunk_comes_with_a_note(service, site):
    reply = await service.ok("WebFetch", url=site.serve_raw("/", chunked(PAGE)))
    assert "opens at six" in reply["content"] and "may be cut short" in reply["note"]
    assert (await service.error("WebFetch", url=site.serve_raw("/cut", chunked(PAGE)[:-40])))["code"] == "connection"


async def test_the_browser_reads_a_reply_that_the_client_cannot_parse(service, site):
    url = site.serve_raw("/", b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nno colon here\r\n\r\n" + PAGE.encode())
    reply = await service.ok("WebFetch", url=url)
    assert "opens at six" in reply["content"] and reply["rendered"]
    assert (await service.error("WebFetch", url=url, render="never"))["code"] == "connection"
    assert (await service.error("WebFetch", url=site.serve_raw("/ssh", b"SSH-2.0-x\r\n")))["code"] == "connection"


async def test_an_error_does_not_repeat_a_token(service, site):
    url = site.serve("/", "The token s3cr3t-t0ken has expired.", "text/plain", status=401)
    message = (await service.error("WebFetch", url=url, headers={"Authorization": "Bearer s3cr3t-t0ken"}))["message"]
    assert "has expired" in message and "s3cr3t" not in message
