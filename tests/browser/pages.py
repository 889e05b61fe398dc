"""Parts for the test pages."""

import asyncio
import json

from aiohttp import web

FACT = "The lighthouse at Skerry Point was first lit in 1871"
STORY = (
    f"<h1>Skerry Point</h1><p>{FACT}, after three winters of building on the bare rock.</p>"
    "<p>Its keepers rowed out in pairs and stayed a month at a time, trimming the wicks every four hours.</p>"
    "<p>The lamp has run unattended since the last of them left, and the cottage is now a bird observatory.</p>"
)
SHOW = f"document.getElementById('app').innerHTML = {json.dumps(STORY)}"
# Enough text around the main part for the page to look finished without it.
SURROUNDINGS = "".join(
    f"<p>The {place} branch of the coastal trust looks after paths, walls and slipways, and welcomes volunteers.</p>"
    for place in ("northern", "southern", "eastern", "western", "island", "harbour", "estuary", "headland")
)


def page(body, script="", head=""):
    script = f"<script>{script}</script>" if script else ""
    return f"<!doctype html><html><head><title>Coast</title>{head}</head><body>{body}{script}</body></html>"


def shell(script, inside=""):
    return page(f'<div id="app">{inside}</div>', script)


async def never(request):
    await asyncio.Event().wait()


def streaming(content_type, *chunks, pause=0):
    """Sends the chunks, and leaves the response open."""

    async def handler(request):
        response = web.StreamResponse(headers={"Content-Type": content_type})
        await response.prepare(request)
        for chunk in chunks:
            await asyncio.sleep(pause)
            await response.write(chunk.encode())
        await never(request)

    return handler


async def render_text(browser, url, seconds=25, **options):
    return (await browser.render(url, seconds=seconds, **options)).html.decode()
