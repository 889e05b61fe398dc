import asyncio
import json
from email import message_from_bytes

import pytest
from aiohttp import web

JSON = "application/json"


@pytest.mark.parametrize(
    "call",
    [
        {},
        {"method": "POST", "headers": {"Authorization": "Bearer token123"}, "body": '{"name": "test"}'},
        {"method": "PUT", "body": '{"name": "updated"}'},
        {"method": "PATCH", "body": '[ 1.10,\n"深圳" ]'},
        {"method": "DELETE"},
        {"method": "OPTIONS"},
        {"headers": {"Authorization": "Bearer abc123", "Accept": JSON}},
    ],
)
async def test_the_request_arrives_as_written(call, service, site):
    url = site.serve("/users/1", '{"id":1}', JSON)
    reply = await service.ok("HttpRequest", url=url, **call)
    assert (reply["status"], reply["statusText"], reply["body"]) == (200, "OK", '{\n  "id": 1\n}')
    assert (reply["truncated"], reply["finalUrl"], "note" in reply) == (False, url, False)
    [seen] = site.requests
    assert (seen.method, seen.body) == (call.get("method", "GET"), call.get("body", "").encode())
    assert seen.headers.get("Content-Type") == (JSON if "body" in call else None)
    assert all(seen.headers[name] == value for name, value in call.get("headers", {}).items())


@pytest.mark.parametrize(
    ("call", "content_type"),
    [
        (
            {"body": "{}", "headers": {"content-TYPE": "application/ld+json", "Content-Length": "99"}},
            "application/ld+json",
        ),
        ({"body": {"a": 1}}, JSON),
        ({"body": "a=1&b=two+words"}, "application/x-www-form-urlencoded"),
        ({"body": "{not json"}, "text/plain; charset=utf-8"),
    ],
)
async def test_content_type_of_the_body(call, content_type, service, site):
    await service.ok("HttpRequest", url=site.serve("/"), method="POST", **call)
    assert site.requests[0].headers.getall("Content-Type") == [content_type]


async def test_non_ascii_url_and_header(service, site):
    await service.ok("HttpRequest", url=f" {site.address}/报 告?q=深圳&s=a%2Fb+c#top ", headers={"X-City": "深圳"})
    assert site.requests[0].raw_path == "/%E6%8A%A5%20%E5%91%8A?q=%E6%B7%B1%E5%9C%B3&s=a%2Fb+c"
    assert site.requests[0].headers["X-City"] == "深圳"


@pytest.mark.parametrize("status", [204, 404, 500])
async def test_any_status_is_an_answer(status, service, site):
    assert (await service.ok("HttpRequest", url=site.serve("/", status=status)))["status"] == status


async def test_head(service, site):
    reply = await service.ok("HttpRequest", url=site.serve("/", b"x" * 99, "application/pdf"), method="HEAD")
    assert (reply["body"], reply["truncated"], reply["headers"]["content-length"]) == ("", False, "99")


async def test_repeated_headers_and_no_cookie_in_the_next_call(service, site):
    async def handler(request):
        return web.Response(headers=[("Set-Cookie", "a=1"), ("Set-Cookie", "b=2")])

    url = site.handle("/", handler)
    assert (await service.ok("HttpRequest", url=url))["headers"]["set-cookie"] == "a=1\nb=2"
    await service.ok("HttpRequest", url=url)
    assert "Cookie" not in site.requests[1].headers


async def test_json_keeps_its_numbers_order_and_text(service, site):
    url = site.serve("/", '{"z":1.10,"a":123456789012345678901234567890,"城":"\\u6df1圳"}', "text/plain")
    expected = '{\n  "z": 1.10,\n  "a": 123456789012345678901234567890,\n  "城": "深圳"\n}'
    assert (await service.ok("HttpRequest", url=url))["body"] == expected


@pytest.mark.parametrize("charset", ["utf-8", "gbk", "utf-16"])
async def test_text_is_cut_on_a_character(charset, service, site):
    url = site.serve("/", ("深" * 200_000).encode(charset), f"text/plain; charset={charset}")
    reply = await service.ok("HttpRequest", url=url)
    assert (reply["body"], reply["truncated"]) == ("深" * 3413, True)
    assert not (await service.ok("HttpRequest", url=url, maxBytes=600_000))["truncated"]


async def test_large_json_gives_its_shape_and_can_be_selected_from(service, site):
    data = {"items": [{"id": n, "name": f"item {n}"} for n in range(50_000)], "cursor": "abc123"}
    url = site.serve("/", json.dumps(data), JSON)
    cut = await service.ok("HttpRequest", url=url)
    assert cut["truncated"] and cut["body"].startswith('{\n  "items"') and len(cut["body"]) == 10_240
    assert "50000" in cut["note"] and "abc123" in cut["note"]
    assert (await service.ok("HttpRequest", url=url, select="items[-1].name"))["body"] == '"item 49999"'
    nothing = await service.ok("HttpRequest", url=url, select="rows")
    assert "found nothing" in nothing["note"] and "items" in nothing["note"]


async def test_a_select_that_cannot_apply(service, site):
    url = site.serve("/", "plain words", "text/plain")
    response = await service.client.post("/tools/HttpRequest", json={"url": url, "method": "POST", "select": "a[["})
    assert (response.status_code, site.requests) == (422, [])
    reply = await service.ok("HttpRequest", url=url, select="a")
    assert reply["body"] == "plain words" and "not applied" in reply["note"]
    reply = await service.ok("HttpRequest", url=site.serve("/json", "[1]", JSON), select="keys(@)")
    assert reply["body"] == "[\n  1\n]" and "could not be applied" in reply["note"]


async def test_a_binary_body_is_described(service, site):
    reply = await service.ok("HttpRequest", url=site.serve("/", b"\x89PNG\r\n\x1a\n" + bytes(92), "text/plain"))
    assert reply["body"] == ""
    assert all(word in reply["note"] for word in ("image/png", "100 bytes", "FileDownload"))


async def test_redirects(service, start_site):
    first, second = await start_site(), await start_site()
    url = first.redirect("/", second.serve("/there", "arrived"))
    reply = await service.ok("HttpRequest", url=url, headers={"X-Api-Key": "secret"})
    assert (reply["body"], reply["finalUrl"]) == ("arrived", f"{second.url}/there")
    assert "X-Api-Key" not in second.requests[0].headers
    stopped = await service.ok("HttpRequest", url=url, followRedirects=False)
    assert (stopped["status"], stopped["headers"]["location"]) == (302, f"{second.url}/there")


@pytest.mark.parametrize("method", ["POST", "PATCH", "PUT", "DELETE"])
async def test_no_retry_after_a_hang_up(method, service, site):
    await service.ok("HttpRequest", url=site.serve("/warm"))
    error = await service.error("HttpRequest", url=site.serve_raw("/", b""), method=method, body="{}")
    assert (error["code"], len(site.seen("/"))) == ("connection", 1)
    assert "may have acted" in error["message"]


async def test_a_failure_after_a_redirect_warns_that_the_request_was_made(service, site):
    error = await service.error("HttpRequest", url=site.redirect("/", "http://nowhere.test/", 303), method="POST")
    assert error["code"] == "dns" and "may have acted" in error["message"]
    assert "acted" not in (await service.error("HttpRequest", url="http://nowhere.test/", method="POST"))["message"]


def stream(site, start, content_type):
    """A URL whose body starts so, and never ends."""

    async def handler(request):
        response = web.StreamResponse(status=201, headers={"Content-Type": content_type})
        await response.prepare(request)
        await response.write(start.encode())
        await asyncio.Future()

    return site.handle("/stream", handler)


@pytest.mark.parametrize(
    ("start", "content_type"), [("data: 深圳\n\n" * 3, "text/event-stream"), ('{"items": [1, 2', JSON), ("", JSON)]
)
async def test_a_body_that_outlasts_the_timeout_gives_what_came(start, content_type, service, site):
    reply = await service.ok("HttpRequest", url=stream(site, start, content_type), timeout=0.3)
    assert (reply["status"], reply["headers"]["content-type"]) == (201, content_type)
    assert (reply["body"], reply["truncated"]) == (start, True)
    assert "timeout" in reply["note"]


@pytest.mark.parametrize(("event", "content_type"), [("data: tick\n\n", "text/event-stream"), ('{"n": 1}\n', JSON)])
async def test_a_stream_is_left_once_max_bytes_has_come(event, content_type, service, site):
    reply = await service.ok("HttpRequest", url=stream(site, event * 15, content_type), maxBytes=100, timeout=5)
    assert (reply["body"], reply["truncated"]) == ((event * 15)[:100], True)
    assert "timeout" not in reply["note"]


async def test_no_answer_at_all_is_a_timeout(service, site):
    error = await service.error("HttpRequest", url=site.serve("/", delay=60), method="PUT", timeout=0.05)
    assert error["code"] == "timeout" and "may have acted" in error["message"]


async def test_a_select_that_outlasts_the_timeout_still_gives_the_answer(service, site):
    url = site.serve("/", "[1, 2]", JSON)
    reply = await service.ok("HttpRequest", url=url, select="[@,@][]|" * 40 + "@", timeout=0.3)
    assert (reply["body"], reply["truncated"]) == ("[1, 2]", False)
    assert "Applying select" in reply["note"]


async def test_an_object_under_a_form_type_is_a_form(service, site):
    url = site.serve("/")
    body = {"城市": "深 圳&", "n": 1.5, "ok": True, "tag": ["a", 2], "none": None, "map": {"k": [1]}}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    for given in (body, '{"a": 1}'):
        await service.ok("HttpRequest", url=url, method="POST", headers=form, body=given)
    gbk = {"Content-Type": "application/x-www-form-urlencoded; charset=GBK"}
    await service.ok("HttpRequest", url=url, method="POST", headers=gbk, body={"q": "深"})
    assert [seen.body for seen in site.requests] == [
        b"%E5%9F%8E%E5%B8%82=%E6%B7%B1+%E5%9C%B3%26&n=1.5&ok=true&tag=a&tag=2&none=&map=%7B%22k%22%3A+%5B1%5D%7D",
        b'{"a": 1}',
        b"q=%C9%EE",
    ]
    for bad in ([1], {"n": [0] * 10_001}):
        response = await service.client.post("/tools/HttpRequest", json={"url": url, "headers": form, "body": bad})
        assert response.status_code == 422


async def test_an_object_under_a_multipart_type_is_multipart(service, site):
    body = {"city": "深圳", "tag": [1, 2], 'a"\r\nX: y': "v"}
    headers = {"content-type": "multipart/form-data"}
    await service.ok("HttpRequest", url=site.serve("/"), method="POST", headers=headers, body=body)
    [seen] = site.requests
    parts = message_from_bytes(
        f"Content-Type: {seen.headers['Content-Type']}\r\n\r\n".encode() + seen.body
    ).get_payload()
    sent = [(part.get_param("name", header="content-disposition"), part.get_payload(decode=True)) for part in parts]
    assert sent == [("city", "深圳".encode()), ("tag", b"1"), ("tag", b"2"), ("a%22%0D%0AX: y", b"v")]


@pytest.mark.parametrize("body", [{"city": "深圳"}, '{"city": "深圳"}', "city=%E6%B7%B1%E5%9C%B3"])
async def test_a_saved_file_is_uploaded_with_the_body_s_fields(service, site, body):
    data = b"%PDF-" + bytes(range(256))
    saved = await service.ok("FileDownload", url=site.serve("/a.pdf", data, "application/pdf"))
    await service.ok("HttpRequest", url=site.serve("/up"), body=body, files=json.dumps({"paper": saved["fileUrl"]}))
    [seen] = site.seen("/up")
    head = f"Content-Type: {seen.headers['Content-Type']}\r\n\r\n".encode()
    city, paper = message_from_bytes(head + seen.body).get_payload()
    assert (seen.method, city.get_payload(decode=True), paper.get_payload(decode=True)) == (
        "POST",
        "深圳".encode(),
        data,
    )
    assert (paper.get_filename(), paper.get_content_type()) == (saved["filename"], "application/pdf")


async def test_only_what_this_service_saved_is_uploaded(service, site, tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    saved = await service.ok("FileDownload", url=site.serve("/a.txt", "text", "text/plain"))
    good = {"files": {"f": saved["fileUrl"]}}
    for arguments, field in [
        *(({"files": {"f": place}}, "files") for place in (str(other), other.as_uri(), saved["path"], site.url)),
        (good | {"method": "GET"}, "method"),
        (good | {"body": "some text"}, "body"),
        (good | {"headers": {"Content-Type": "application/json"}}, "files"),
    ]:
        response = await service.client.post("/tools/HttpRequest", json={"url": f"{site.url}/up"} | arguments)
        assert response.status_code == 422 and response.json()["error"]["message"].startswith(f"{field}: ")
    assert not site.seen("/up")


async def test_an_upload_past_the_limit_is_not_sent(start_service, site):
    service = await start_service(max_page_mb=1)
    saved = await service.ok("FileDownload", url=site.serve("/a.bin", bytes(2_000_000), "application/octet-stream"))
    error = await service.error("HttpRequest", url=f"{site.url}/up", files={"f": saved["fileUrl"]})
    assert error["code"] == "too_large" and "WEBTOOLS_MAX_PAGE_MB" in error["message"] and not site.seen("/up")
