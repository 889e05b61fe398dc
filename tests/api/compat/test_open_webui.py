"""Open WebUI's external search and loader."""

import asyncio

from aiohttp import web

from support.standins import CHALLENGE

TEXT = "Coroutines wait without blocking their thread. " * 6


async def test_a_search_is_a_bare_list(client, bing):
    rows = (await client.post("/open-webui/search", json={"query": "cats", "count": 3})).json()
    assert (len(rows), rows[0]) == (3, {"link": "https://site0.test/0", "title": "cats 0", "snippet": "About cats."})
    bing.answer(CHALLENGE)
    assert (await client.post("/open-webui/search", json={"query": "cats"})).status_code == 424


async def test_twenty_pages_are_read_at_once(client, public):
    all_asked = asyncio.Barrier(20)

    async def page(request):
        await all_asked.wait()
        return web.Response(text=f"<title>{request.query['n']}</title><p>{TEXT}", content_type="text/html")

    urls = [f"{public.handle('/', page)}?n={n}" for n in range(20)]
    pages = (await client.post("/open-webui/load", json={"urls": urls})).json()
    assert [page["metadata"] for page in pages] == [{"source": url, "title": str(n)} for n, url in enumerate(urls)]
    assert pages[0]["page_content"] == TEXT.strip()
    assert (await client.post("/open-webui/load", json={"urls": [*urls, "one more"]})).status_code == 400


async def test_a_page_that_fails_is_left_out_unless_all_do(client, public):
    good, bad = public.redirect("/old", public.serve("/", f"<p>{TEXT}")), [f"{public.url}/gone", "no URL", ""]
    pages = (await client.post("/open-webui/load", json={"urls": [*bad, good]})).json()
    assert [page["metadata"]["source"] for page in pages] == [good]
    assert (await client.post("/open-webui/load", json={"urls": bad})).status_code == 424
