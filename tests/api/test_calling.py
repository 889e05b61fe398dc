"""`POST /tools/<Name>`: statuses, bodies and hang-ups."""

import asyncio
import json

import pytest
from aiohttp import web

from app.models.catalog import TOOLS
from app.tools import run
from support.servers import closed_port, eventually


def refusal(response, status, code):
    assert response.status_code == status, response.text
    body = response.json()
    assert body == {"ok": False, "error": {"code": code, "message": body["error"]["message"]}}
    return body["error"]["message"]


async def test_a_reply_has_no_nulls_and_no_escapes(service, site):
    url = site.serve("/", "深圳 café", "text/plain; charset=utf-8")
    response = await service.client.post("/tools/HttpRequest", json={"url": url})
    assert response.headers["content-type"] == "application/json"
    assert "深圳 café" in response.text
    assert None not in response.json().values()


async def test_a_tool_that_ran_and_failed_answers_200(service):
    response = await service.client.post("/tools/HttpRequest", json={"url": f"127.0.0.1:{closed_port()}"})
    refusal(response, 200, "connection")


async def test_a_page_that_is_too_large_is_not_a_request_that_is(start_service, site):
    service = await start_service(max_page_mb=0.001)
    response = await service.client.post("/tools/WebFetch", json={"url": site.serve("/", "word " * 1000)})
    assert (response.status_code, response.json()["error"]["code"]) == (200, "too_large")


@pytest.mark.parametrize("content_type", [None, "application/x-www-form-urlencoded", "text/plain"])
async def test_json_is_read_whatever_its_label(service, site, content_type):
    body = json.dumps({"url": site.serve("/", "hello")})
    headers = {"content-type": content_type} if content_type else {}
    assert (await service.client.post("/tools/HttpRequest", content=body, headers=headers)).json()["body"] == "hello"


async def test_a_byte_order_mark_and_raw_line_breaks_are_accepted(service, site):
    body = f'\ufeff{{"url": "{site.serve("/")}", "method": "POST", "body": "one\ntwo"}}'
    assert (await service.client.post("/tools/HttpRequest", content=body)).json()["ok"]
    assert site.requests[0].body == b"one\ntwo"


@pytest.mark.parametrize("path", ["/tools/HttpRequest/", "//tools/HttpRequest", "/tools/HttpRequest?from=importer"])
async def test_untidy_paths_work_without_a_redirect(service, site, path):
    assert (await service.client.post(service.url + path, json={"url": site.serve("/")})).json()["ok"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"query": ', "column"),
        (b"query=cats", "JSON object"),
        (b'["cats"]', "JSON object"),
        (b"", "query"),
        ('{"query": "天气"}'.encode("gbk"), "UTF-8"),
        (b"[" * 200_000, "nested"),
        (b'{"query": "a", "num": ' + b"9" * 5000 + b"}", "digits"),
        (b'{"query": "a", "num": NaN}', "num"),
        (b'{"query": "\\ud800"}', "query"),
        (b'{"\\ud800": 1}', "query"),
        (b'{"query": "a", "pages": 2}', "tbs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_bad_arguments_are_422_and_name_the_cause(service, body, cause):
    assert cause in refusal(await service.client.post("/tools/WebSearch", content=body), 422, "invalid_argument")


async def test_an_unknown_tool_lists_the_known_ones(service):
    message = refusal(await service.client.post("/tools/web_browse", json={}), 404, "invalid_argument")
    assert all(name in message for name in TOOLS)


async def test_a_wrong_method_names_the_right_one(service):
    response = await service.client.get("/tools/WebSearch")
    assert "POST" in refusal(response, 405, "invalid_argument")
    assert response.headers["allow"] == "POST"


@pytest.mark.parametrize("path", ["/tools/HttpRequest", "/mcp"])
async def test_a_request_past_the_limit_is_413(start_service, path):
    service = await start_service(max_request_mb=0.01)
    response = await service.client.post(path, content=b" " * 20_000)
    assert "WEBTOOLS_MAX_REQUEST_MB" in refusal(response, 413, "too_large")


async def test_the_limit_holds_for_a_body_of_undeclared_length(start_service):
    async def chunks():
        for _ in range(20):
            yield b" " * 1000

    service = await start_service(max_request_mb=0.01)
    refusal(await service.client.post("/tools/HttpRequest", content=chunks()), 413, "too_large")


async def test_too_many_calls_are_429_with_retry_after(start_service, site):
    service, release = await start_service(max_calls=1), asyncio.Event()

    async def held(request):
        await release.wait()
        return web.Response()

    url = site.handle("/", held)
    first = asyncio.create_task(service.ok("HttpRequest", url=url))
    await eventually(lambda: site.requests)
    response = await service.client.post("/tools/HttpRequest", json={"url": url})
    release.set()
    await first
    assert "WEBTOOLS_MAX_CALLS" in refusal(response, 429, "busy")
    assert int(response.headers["retry-after"]) > 0


@pytest.mark.parametrize("tool", ["HttpRequest", "WebFetch", "FileDownload"])
async def test_the_work_stops_when_the_caller_hangs_up(service, endless, tool):
    call = asyncio.create_task(service.call(tool, url=endless.url))
    await endless.asked.wait()
    call.cancel()
    await asyncio.wait_for(endless.dropped.wait(), 5)
    await eventually(lambda: service.app.state.services.calls_in_flight[tool] == 0)


async def test_a_bug_has_the_same_error_body_and_names_its_request(service, monkeypatch):
    async def broken(arguments, call):
        raise KeyError("secret")

    monkeypatch.setattr(run, "load_tool", lambda _: broken)
    response = await service.client.post(
        "/tools/HttpRequest", json={"url": "localhost"}, headers={"connection": "close"}
    )
    assert response.headers["x-request-id"] in refusal(response, 500, "internal")
    assert "secret" not in response.text


async def test_flat_replies_give_headers_as_json_text(service, site):
    url = site.serve("/", "hello", headers={"X-Note": "yes"})
    reply = (await service.client.post("/flat/tools/HttpRequest", json={"url": url})).json()
    assert json.loads(reply["headers"])["x-note"] == "yes"
    assert (reply["statusText"], reply["body"]) == ("OK", "hello")
