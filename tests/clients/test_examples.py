"""Everything in examples/, against local stand-ins."""

import json

import pytest
from aiohttp.web import json_response

from app.models.catalog import TOOLS
from support.processes import require

pytestmark = pytest.mark.slow


async def test_the_function_calling_loop(python, web, site):
    async def model(request):
        """Makes a mistake, searches, reads what it found, and answers with it."""
        asked = await request.json()
        assert [tool["function"]["name"] for tool in asked["tools"]] == list(TOOLS)
        last = asked["messages"][-1]
        reply = json.loads(last["content"]) if last["role"] == "tool" else {}
        if "content" in reply:
            message = {"content": reply["content"]}
        else:
            name, arguments = "WebSearch", {"query" if "error" in reply else "keywords": "协程教程"}
            if "urls" in reply:
                name, arguments = "WebFetch", {"url": reply["urls"]}
            function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
            message = {"tool_calls": [{"id": "1", "type": "function", "function": function}]}
        return json_response({"choices": [{"index": 0, "message": {"role": "assistant", **message}}]})

    site.handle("/chat/completions", model)
    variables = {"OPENAI_BASE_URL": site.url, "OPENAI_API_KEY": "none", "MODEL": "stand-in"}
    assert "协程 wait" in await web.run(python, "examples/function_calling.py", "什么是协程", **variables)
    assert len(site.requests) == 4


async def test_node(web):
    printed = await web.run(require("node"), "examples/calls.mjs")
    for part in ("协程 wait", "200 text/html", f"guide.jpg {web.service.url}/files/"):
        assert part in printed


async def test_curl(web):
    require("curl")
    printed = await web.run("examples/calls.sh", PAGE_URL=web.page)
    assert [json.loads(line)["ok"] for line in printed.splitlines()] == [True] * len(TOOLS)
