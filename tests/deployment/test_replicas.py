"""Two real processes that share a real Redis and a download folder."""

import asyncio
import itertools
import signal
import time
from types import SimpleNamespace

import pytest

from app.cache import MemoryCache, RedisCache
from support.processes import redis_process, serving_process
from support.servers import Site
from support.standins import GOOD, StandIn

PACE = 0.5


def long_page(word):
    return "<title>Long</title>" + "".join(f"<p>{f'Paragraph {n} is about the {word}. ' * 6}</p>" for n in range(20))


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory):
    folder, engine = tmp_path_factory.mktemp("cluster"), StandIn(await Site().start(), "duckduckgo")
    async with redis_process(folder) as redis:
        settings = {"redis_url": redis.url, "search_engines": "duckduckgo", "search_pace_seconds": PACE}
        async with (
            serving_process(folder, **settings, **engine.settings) as one,
            serving_process(folder, **settings, **engine.settings) as other,
        ):
            yield SimpleNamespace(one=one, other=other, engine=engine)
    await engine.site.stop()


@pytest.mark.slow
async def test_a_page_begun_on_one_continues_on_the_other(cluster, site):
    url = site.serve("/", long_page("moon"))
    whole = await cluster.one.ok("WebFetch", url=url)
    start = await cluster.one.ok("WebFetch", url=url, maxLength=1000)
    site.serve("/", long_page("sun"))
    rest = await cluster.other.ok("WebFetch", url=url, offset=start["nextOffset"], snapshot=start["snapshot"])
    assert start["content"] + rest["content"] == whole["content"]
    assert len(site.requests) == 2


@pytest.mark.slow
async def test_a_file_url_from_one_works_on_the_other(cluster, site):
    saved = await cluster.one.ok("FileDownload", url=site.serve("/moon.html", long_page("moon")))
    file_url = saved["fileUrl"].replace(cluster.one.url, cluster.other.url)
    assert (await cluster.other.client.get(file_url)).text == long_page("moon")
    assert "about the moon" in (await cluster.other.ok("WebFetch", url=saved["fileUrl"]))["content"]


@pytest.mark.slow
async def test_search_results_are_shared(cluster):
    before = len(cluster.engine.searches)
    assert await cluster.one.ok("WebSearch", query="tides") == await cluster.other.ok("WebSearch", query="tides")
    assert len(cluster.engine.searches) == before + 1


@pytest.mark.slow
async def test_engine_pacing_is_shared(cluster):
    arrivals = []
    cluster.engine.answer(lambda request: arrivals.append(time.monotonic()) or GOOD)
    replicas = itertools.cycle([cluster.one, cluster.other])
    started = time.monotonic()
    await asyncio.gather(*(next(replicas).ok("WebSearch", query=word) for word in ("ash", "elm", "oak", "yew")))
    # A lower bound, which a slow machine cannot break. On their own, the replicas would need one interval.
    assert len(arrivals) == 4
    assert arrivals[-1] - started >= 3 * PACE - 0.01


@pytest.mark.slow
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "silent"])
async def test_with_redis_down_calls_still_succeed(tmp_path, start_service, start_site, fault):
    site, engine = await start_site(), StandIn(await start_site(), "bing")
    url = site.serve("/", long_page("moon"))
    async with redis_process(tmp_path) as redis:
        service = await start_service(redis_url=redis.url, search_pace_seconds=0.01, **engine.settings)
        start = await service.ok("WebFetch", url=url, maxLength=1000)
        redis.process.send_signal(fault)
        try:
            rest = await service.ok("WebFetch", url=url, offset=start["nextOffset"], snapshot=start["snapshot"])
            assert "Paragraph 19" in rest["content"]
            assert (await service.ok("WebSearch", query="tides"))["urls"]
        finally:
            if fault == signal.SIGSTOP:
                redis.process.kill()


async def test_sharing_resumes_when_redis_is_back(tmp_path, monkeypatch):
    monkeypatch.setattr("app.cache._REDIS_REST_SECONDS", 0)
    async with redis_process(tmp_path) as redis:
        one, other = (RedisCache(redis.url, MemoryCache(10_000)) for _ in range(2))
        assert await one.claim("turn", 60) == 0
        assert 0 < await other.claim("turn", 60) <= 60
    await one.set("page", b"while down", 60)
    assert (await one.get("page"), await other.get("page")) == (b"while down", None)
    async with redis_process(tmp_path, redis.port):
        await one.set("page", b"once back", 60)
        assert await other.get("page") == b"once back"
        await asyncio.gather(one.aclose(), other.aclose())
