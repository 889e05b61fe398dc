"""The web, as the benchmarks see it: a folder of files, a small API, script-built pages and a stand-in for Bing."""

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
_PAGED = """<!doctype html><title>Berths</title><h1>Berths</h1>
<table><thead><tr><th>Berth<th>State<tbody id="rows"></table><button onclick="show(++page)">Next</button><script>
let page = 0
async function show(page) {
  const names = await (await fetch(`/berths${location.search}&page=${page}`)).json()
  rows.innerHTML = names.map(name => `<tr><td>${name}<td>free`).join('')
}
show(0)</script>"""
TOKEN = "Bearer stand-in"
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

    async def private(request: web.Request) -> web.Response:
        return await page(request) if request.headers.get("Authorization") == TOKEN else web.Response(status=401)

    async def upload(request: web.Request) -> web.Response:
        part, size = await (await request.multipart()).next(), 0
        while chunk := await part.read_chunk(2**20):
            size += len(chunk)
        return web.Response(text=f"Took {size} bytes")

    async def paged(request: web.Request) -> web.Response:
        return web.Response(text=_PAGED, content_type="text/html")

    async def berths(request: web.Request) -> web.Response:
        rows, number = int(request.query["rows"]), int(request.query["page"])
        return web.json_response([f"Berth {number * rows + n}" for n in range(rows)])

    async def scripted(request: web.Request) -> web.Response:
        return web.Response(text=_SCRIPTED, content_type="text/html")

    async def api(request: web.Request) -> web.Response:
        return web.Response(body=_API, content_type="application/json")

    async def search(request: web.Request) -> web.Response:
        """The first word of the query names the page that every result is."""
        query, name = request.query["q"], request.query["q"].split()[0]
        hits = [Hit(f"{query} {n}", f"http://pages.test/pages/{name}.html?n={n}", query) for n in range(10)]
        return web.Response(text=bing_page(hits), content_type="text/html")

    app = web.Application()
    app.add_routes([web.get("/pages/{name:.+}", page), web.get("/private/{name}", private)])
    app.add_routes([web.get(f"/{route.__name__}", route) for route in (scripted, paged, berths, api, search)])
    app.add_routes([web.post("/upload", upload), web.static("/files", folder)])
    return app


if __name__ == "__main__":
    import uvloop

    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    web.run_app(origin(Path(sys.argv[1])), sock=listener, print=None, access_log=None, loop=uvloop.new_event_loop())
