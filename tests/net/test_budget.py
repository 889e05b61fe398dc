import asyncio
import json

from aiohttp import web

from support.servers import eventually

LARGE = json.dumps(["word " * 600_000]).encode()


async def test_bodies_in_flight_share_one_budget(start_service, site):
    service = await start_service(body_memory_mb=1)
    budget, finish = service.app.state.services.network.budget, asyncio.Event()

    async def unfinished(request):
        response = web.StreamResponse()
        await response.prepare(request)
        await response.write(LARGE[:-1])
        await finish.wait()
        await response.write(LARGE[-1:])
        return response

    holder = asyncio.create_task(service.ok("HttpRequest", url=site.handle("/slow", unfinished), select="length(@)"))
    await eventually(lambda: budget.used > budget.size)
    large = site.serve("/large", LARGE, "application/json")
    for tool in ("HttpRequest", "WebFetch"):
        refusal = await service.client.post(f"/tools/{tool}", json={"url": large})
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (429, "busy")
        assert "WEBTOOLS_BODY_MEMORY_MB" in refusal.text
    # A POST has acted, so its caller must not be told to repeat it.
    posted = await service.ok("HttpRequest", url=large, method="POST", maxBytes=6)
    assert (posted["body"], posted["truncated"]) == ('["word', True)
    assert "WEBTOOLS_BODY_MEMORY_MB" in posted["note"]
    # A small page and a download hold next to nothing.
    await service.ok("WebFetch", url=site.serve("/small", "A few words.", "text/plain"))
    assert (await service.ok("FileDownload", url=large))["size"] == len(LARGE)

    finish.set()
    assert (await holder)["body"] == "1"
    assert budget.used == 0
    assert (await service.ok("HttpRequest", url=large, select="length(@)"))["body"] == "1"
