"""The web, as the benchmarks see it: a folder of files, a small API, a script-built page and a stand-in for Bing."""

import socket
import sys
from functools import cache
from pathlib import Path

from aiohttp import web

from support.standins import Hit, bing_page

SCRIPTED_TEXT = "Row 19 arrived by script"
_SCRIPTED = """<!doctype html><title>Board</title><div id="app"></div><script>
fetch('/api').then(reply => reply.json()).then(data => {
  app.innerHTML = '<h1>Board</h1>' + data.rows.map(row => `<p>Row ${row.id} arrived by ${row.via}.</p>`).join('')
})</script>"""
_API = web.json_response({"rows": [{"id": number, "via": "script"} for number in range(20)]}).body


def origin(folder: Path) -> web.Application:
    @cache
    def content(name: str) -> bytes:
        return (folder / name).read_bytes()

    async def page(request: web.Request) -> web.Response:
        # No validators, so that nothing can be answered from a cache.
        name = request.match_info["name"]
        if not (folder / name).is_file():
            raise web.HTTPNotFound  # A saved page's style sheets were not saved with it.
        kind = "text/html; charset=utf-8" if name.endswith(".html") else "application/octet-stream"
        return web.Response(body=content(name), headers={"Content-Type": kind})

    async def scripted(request: web.Request) -> web.Response:
        return web.Response(text=_SCRIPTED, content_type="text/html")

    async def api(request: web.Request) -> web.Response:
        return web.Response(body=_API, content_type="application/json")

    async def search(request: web.Request) -> web.Response:
        query, name = request.query["q"], "large" if "large" in request.query["q"] else "small"
        hits = [Hit(f"{query} {n}", f"http://pages.test/pages/{name}.html?n={n}", query) for n in range(10)]
        return web.Response(text=bing_page(hits), content_type="text/html")

    app = web.Application()
    app.add_routes([web.get("/pages/{name}", page), web.get("/scripted", scripted), web.get("/api", api)])
    app.add_routes([web.get("/search", search), web.static("/files", folder)])
    return app


if __name__ == "__main__":
    import uvloop

    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    web.run_app(origin(Path(sys.argv[1])), sock=listener, print=None, access_log=None, loop=uvloop.new_event_loop())
