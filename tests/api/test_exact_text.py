"""Numbers and broken characters on their way in and out, through each interface. MCP is spoken raw: clients round."""

import asyncio
import json

import pytest

from app.errors import ToolError
from app.models.catalog import TOOLS
from app.tools import run
from support.processes import WEBTOOLS, environment, run_webtools

NUMBERS = '{"a": 0.123456789012345678901, "b": [1.10, 1e400, 1E-7, 123456789012345678901234567890], "城": "深圳"}'
HALF = "\ud83d"


def tool_call(tool, arguments):
    return f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}'


@pytest.fixture(params=["rest", "mcp"])
def call(request, service):
    """Calls a tool with this JSON text as its arguments."""

    async def over_rest(tool, arguments):
        return (await service.client.post(f"/tools/{tool}", content=arguments)).json()

    async def over_mcp(tool, arguments):
        headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        response = await service.client.post("/mcp", content=tool_call(tool, arguments), headers=headers)
        return json.loads(response.text[response.text.index("{") :])["result"]["structuredContent"]

    return over_rest if request.param == "rest" else over_mcp


async def test_an_object_body_keeps_its_digits(call, site):
    for body in (NUMBERS, "1.10"):
        arguments = f'{{"url": "{site.serve("/")}", "timeout": 2.5, "maxBytes": 1e3, "body": {body}}}'
        assert (await call("HttpRequest", arguments))["ok"]
        assert site.requests[-1].body.decode() == body
    refused = await call("HttpRequest", f'{{"url": "{site.url}", "body": [NaN]}}')
    assert refused["error"]["code"] == "invalid_argument"


@pytest.mark.slow
async def test_mcp_on_stdio_keeps_digits_and_explains_a_lone_surrogate(tmp_path, site):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(WEBTOOLS, "mcp", env=environment(tmp_path), stdin=pipe, stdout=pipe)

    async def ask(message):
        process.stdin.write(f"{message}\n".encode())
        return json.loads(await process.stdout.readline())["result"]

    try:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        await ask(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}))
        process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        await ask(tool_call("HttpRequest", f'{{"url": "{site.serve("/")}", "body": {NUMBERS}}}'))
        refused = await ask(tool_call("HttpRequest", json.dumps({"url": site.url, "body": HALF})))
    finally:
        process.stdin.close()
        await process.wait()
    assert [seen.body.decode() for seen in site.requests] == [NUMBERS]
    assert "lone surrogate" in refused["structuredContent"]["error"]["message"]


async def test_a_lone_surrogate_in_any_argument_is_refused(call, site):
    shapes = [HALF, [HALF], {"X": HALF}, {HALF: "x"}, json.dumps([HALF]), json.dumps({"X": HALF})]
    for name, tool in TOOLS.items():
        required = {"query": "tides"} if "Search" in name else {"url": site.url}
        for field in [*tool.arguments.model_fields, HALF]:
            for shape in shapes if field in ("url", "headers", "body") else shapes[:1]:
                if isinstance(shape, str) and shape.isascii() and field != "headers":
                    continue  # There the escape is only text.
                reply = await call(name, json.dumps(required | {field: shape}))
                assert reply["error"]["code"] == "invalid_argument", (name, field, shape)
    assert not site.requests


async def test_a_lone_surrogate_in_a_page_s_data_is_replaced(call, site):
    data = json.dumps({"@type": "Article", "headline": f"Tides {HALF}", "author": {"name": f"Li {HALF}"}})
    page = f'<script type="application/ld+json">{data}</script><p>{"The tides follow the moon. " * 60}</p>'
    arguments = {"url": site.serve("/", page), "maxLength": 500}
    first = await call("WebFetch", json.dumps(arguments))
    second = await call("WebFetch", json.dumps(arguments | {"offset": first["nextOffset"]}))
    assert (first["author"], second["author"], len(site.requests)) == ("Li \ufffd", "Li \ufffd", 1)


async def test_a_lone_surrogate_from_any_other_source_is_replaced(call, monkeypatch):
    async def fail(arguments, call):
        raise ToolError("blocked", f"The page said {HALF}.")

    monkeypatch.setattr(run, "load_tool", lambda _: fail)
    assert (await call("WebSearch", '{"query": "q"}'))["error"]["message"] == "The page said \ufffd."


async def test_the_command_refuses_bytes_that_are_not_utf8(tmp_path, site):
    finished = await run_webtools(tmp_path, "request", site.url, "-d", "caf\udce9")
    assert (finished.code, site.requests) == (2, [])
    assert "not UTF-8" in finished.stderr


@pytest.mark.slow
async def test_the_command_sends_a_header_that_is_given_twice(tmp_path, site):
    await run_webtools(tmp_path, "request", site.url, "-H", "X-Tag: a", "-H", "X-Tag: b")
    assert site.requests[0].headers["X-Tag"] == "a, b"
