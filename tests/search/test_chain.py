"""Falling back, resting, pacing, sharing and caching."""

import asyncio
import time

import pytest

from app.cache import MemoryCache
from app.errors import ToolError
from app.search import Search
from app.search.engines import ENGINES
from app.search.query import Query
from app.settings import DEFAULT_ENGINES
from support.harness import loopback_network, loopback_settings
from support.servers import closed_port, eventually
from support.standins import CHALLENGE, DECOY, EMPTY, GOOD, HANG, KEYED, Hit, relevant

QUERY = "tidal power stations"
TRANSLATED = [Hit(f"潮汐发电站{n}", f"https://site{n}.test/") for n in range(10)]


async def engine_used(service, query=QUERY, **arguments):
    return (await service.ok("WebSearch", query=query, **arguments))["engine"]


@pytest.fixture
async def replicas(tmp_path):
    """Makes searches that share one cache, as replicas share Redis."""
    cache, networks = MemoryCache(10**6), []

    def make(*engines, **overrides):
        given = {name: value for engine in engines for name, value in engine.settings.items()}
        order = ",".join(engine.engine for engine in engines)
        settings = loopback_settings(tmp_path, search_engines=order, bing_via="http", **given, **overrides)
        networks.append(loopback_network(settings))
        return Search(settings, networks[-1], None, cache, None)

    yield make
    for network in networks:
        await network.aclose()


async def test_a_decoy_is_retried_once_with_fresh_cookies(engine, serve):
    bing = await engine("bing", DECOY, GOOD)
    assert await engine_used(await serve(bing)) == "bing"
    assert [request.path for request in bing.site.requests] == ["/", "/search", "/", "/search"]
    assert "cookie" not in bing.site.requests[2].headers


@pytest.mark.parametrize("answer", [DECOY, CHALLENGE, EMPTY, TRANSLATED, 429, 500, "<p>New layout</p>"])
async def test_the_next_engine_answers(engine, serve, answer):
    service = await serve(await engine("bing", answer), await engine("duckduckgo"))
    reply = await service.ok("WebSearch", query=QUERY)
    assert (reply["engine"], reply["urls"]) == ("duckduckgo", [hit.url for hit in relevant(QUERY)])
    assert "note" not in reply


@pytest.mark.parametrize("other", [CHALLENGE, EMPTY, DECOY])
async def test_doubtful_rows_come_with_a_note_if_there_is_no_better(engine, serve, other):
    service = await serve(await engine("bing", TRANSLATED), await engine("duckduckgo", other))
    reply = await service.ok("WebSearch", query=QUERY)
    assert (reply["engine"], len(reply["results"])) == ("bing", 10)
    assert "may be unrelated" in reply["note"]


@pytest.mark.parametrize("answer", [DECOY, TRANSLATED, EMPTY])
async def test_only_trusted_results_are_cached(engine, serve, answer):
    bing = await engine("bing", answer)
    service = await serve(bing)
    await service.call("WebSearch", query=QUERY)
    bing.answer(GOOD)
    assert QUERY in (await service.ok("WebSearch", query=QUERY))["results"][0]["title"]


async def test_the_cache_knows_every_argument_that_changes_results(engine, serve):
    bing = await engine("bing")
    service = await serve(bing)
    calls = [{"num": 2}, {}, {"tbs": "qdr:d"}, {"tbs": "qdr:d3"}]
    first = [await service.ok("WebSearch", query=QUERY, **call) for call in calls]
    again = [await service.ok("WebSearch", query=QUERY, intent="other", **call) for call in calls]
    assert (again, len(bing.searches)) == (first, 4)


async def test_fifty_identical_calls_make_one_request(engine, serve):
    bing = await engine("bing", delay=0.2)
    service = await serve(bing)
    replies = await asyncio.gather(*(service.ok("WebSearch", query=QUERY) for _ in range(50)))
    assert all(reply == replies[0] for reply in replies)
    assert len(bing.searches) == 1


async def test_shared_work_stops_only_with_its_last_caller(engine, replicas):
    bing = await engine("bing", delay=0.1)
    search = replicas(bing)
    first, second = (asyncio.create_task(search.find(Query.parse(QUERY))) for _ in range(2))
    await eventually(lambda: bing.searches)
    first.cancel()
    assert (await second).rows
    requests = []
    bing.answer(lambda request: requests.append(request) or HANG)
    last = asyncio.create_task(search.find(Query.parse("wave power")))
    await eventually(lambda: requests)
    last.cancel()
    await eventually(lambda: requests[0].transport is None, seconds=3)
    assert search.verdicts == {("bing", "results"): 1}


async def test_a_hanging_engine_gets_the_next_beside_it_and_then_rests(engine, serve):
    bing, other = await engine("bing", HANG), await engine("duckduckgo")
    service = await serve(bing, other, search_overlap_seconds=0.2, bing_via="auto")
    assert [await engine_used(service, query) for query in (QUERY, "wave power")] == ["duckduckgo"] * 2
    assert len(bing.site.requests) == 2


async def test_a_slow_engine_still_wins_if_the_next_fails(engine, serve):
    bing, other = await engine("bing", delay=0.3), await engine("duckduckgo", CHALLENGE)
    assert await engine_used(await serve(bing, other, search_overlap_seconds=0.05)) == "bing"
    assert other.searches


async def test_an_unreachable_fallback_delays_only_one_call(engine, serve):
    bing, other = await engine("bing", CHALLENGE), await engine("duckduckgo", HANG)
    service = await serve(bing, other, search_timeout_seconds=0.5)
    for _ in range(3):
        assert (await service.error("WebSearch", query=QUERY))["code"] == "blocked"
    assert len(other.searches) == 1


async def test_a_challenge_rests_the_engine_for_a_while(engine, serve):
    bing = await engine("bing", CHALLENGE, GOOD)
    service = await serve(bing, await engine("duckduckgo"), search_rest_seconds=1, search_cache_seconds=0)
    assert [await engine_used(service) for _ in range(2)] == ["duckduckgo"] * 2
    await asyncio.sleep(1)
    assert await engine_used(service) == "bing"


async def test_only_a_run_of_decoys_rests_the_engine(engine, serve):
    bing = await engine("bing", DECOY)
    service = await serve(bing, await engine("duckduckgo"), search_cache_seconds=0)
    asked = []
    for _ in range(4):
        await engine_used(service)
        asked.append(len(bing.searches))
    assert asked == [2, 4, 6, 6]


async def test_when_all_fail_the_error_says_what_each_did(engine, serve):
    engines = [await engine(*given) for given in [("bing", DECOY), ("duckduckgo", CHALLENGE), ("so360", 502)]]
    unreachable = {"search_engines": "bing,duckduckgo,so360,baidu,brave"}
    error = await (await serve(*engines, **unreachable)).error("WebSearch", query=QUERY, expected="Else ask Ann.")
    assert error["code"] == "blocked"
    for part in (
        *("bing sent decoy", "duckduckgo refused with a challenge", "so360 answered with status 502", "baidu failed"),
        *("brave needs WEBTOOLS_BRAVE_API_KEY", "WEBTOOLS_PROXY", "WEBTOOLS_BROWSER_HEADLESS", "Else ask Ann."),
    ):
        assert part in error["message"]


async def test_when_all_are_resting_they_take_turns_to_be_tried(engine, serve):
    bing, other = await engine("bing", CHALLENGE), await engine("duckduckgo", CHALLENGE, GOOD)
    service = await serve(bing, other, search_cache_seconds=0)
    await service.error("WebSearch", query=QUERY)
    assert "duckduckgo is being rested" in (await service.error("WebSearch", query=QUERY))["message"]
    assert [await engine_used(service) for _ in range(2)] == ["duckduckgo"] * 2
    assert (len(bing.searches), len(other.searches)) == (2, 3)


async def test_with_no_network_the_code_says_so(start_service):
    service = await start_service(bing_url=f"http://127.0.0.1:{closed_port()}")
    assert [(await service.error("WebSearch", query=QUERY))["code"] for _ in range(2)] == ["connection"] * 2


@pytest.mark.slow
async def test_the_deadline_reports_what_there_is(engine, serve):
    bing = await engine("bing", TRANSLATED, HANG)
    service = await serve(bing, await engine("duckduckgo", HANG), deadline_seconds=1.5, search_overlap_seconds=60)
    assert await engine_used(service) == "bing"
    error = await service.error("WebSearch", query=QUERY)
    assert error["code"] == "timeout"
    assert "bing did not answer" in error["message"]


@pytest.mark.parametrize("given", [..., ",".join(DEFAULT_ENGINES)])
@pytest.mark.parametrize(
    ("optional", "query", "order"),
    [
        ((), QUERY, "bing duckduckgo yahoo brave_web"),
        ((), "潮汐发电", "bing baidu so360 duckduckgo yahoo brave_web"),
        (("searxng", *KEYED), QUERY, "bing searxng brave bocha tavily serper duckduckgo yahoo brave_web"),
    ],
)
async def test_default_order_whether_it_is_written_out_or_not(engine, serve, given, optional, query, order):
    asked = []
    names = [name for name in ENGINES if name in optional or name not in ("searxng", *KEYED)]
    engines = [await engine(name, lambda request, name=name: asked.append(name) or EMPTY) for name in names]
    await (await serve(*engines, search_engines=given)).ok("WebSearch", query=query)
    assert asked == order.split()


def test_the_default_names_every_engine():
    assert list(ENGINES) == DEFAULT_ENGINES


async def test_an_explicit_order_is_obeyed(engine, serve):
    assert await engine_used(await serve(await engine("baidu"), await engine("bing"))) == "baidu"


async def test_a_query_too_long_for_an_engine_passes_it_by(engine, serve):
    first = await engine("duckduckgo")
    assert await engine_used(await serve(first, await engine("bing")), "tidal power " * 50) == "bing"
    assert not first.searches


async def test_replicas_share_results_rests_and_pace(engine, replicas):
    bing, other = await engine("bing", CHALLENGE), await engine("duckduckgo")
    one, two = (replicas(bing, other, search_pace_seconds=60, deadline_seconds=10) for _ in range(2))
    assert await one.find(Query.parse(QUERY)) == await two.find(Query.parse(QUERY))
    with pytest.raises(ToolError, match="bing is being rested") as failure:
        await two.find(Query.parse("wave power"))
    assert (failure.value.code, len(bing.searches), len(other.searches)) == ("busy", 1, 1)


async def test_requests_are_paced(engine, serve):
    times = []
    service = await serve(
        await engine("bing", lambda _: times.append(time.monotonic()) or GOOD), search_pace_seconds=0.1
    )
    started = time.monotonic()
    await asyncio.gather(*(engine_used(service, f"{QUERY} {n}") for n in range(4)))
    assert all(moment - started >= 0.1 * n for n, moment in enumerate(times))


async def test_a_burst_spills_to_the_next_engine_and_then_is_busy(engine, replicas):
    bing, other = await engine("bing"), await engine("duckduckgo")
    search = replicas(bing, other, search_pace_seconds=0.2, search_overlap_seconds=0.3, deadline_seconds=2)
    calls = (search.find(Query.parse(f"{QUERY} {n}")) for n in range(40))
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    assert {getattr(outcome, "code", None) or outcome.engine for outcome in outcomes} == {"bing", "duckduckgo", "busy"}
    assert all(verdict == "results" for _, verdict in search.verdicts)


async def test_searches_in_the_queue_spare_an_engine_that_has_just_refused(engine, serve):
    bing = await engine("bing", CHALLENGE)
    service = await serve(bing, await engine("duckduckgo"), search_pace_seconds=0.3)
    await asyncio.gather(*(engine_used(service, f"{QUERY} {n}") for n in range(3)))
    assert len(bing.searches) == 1
