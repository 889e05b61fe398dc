"""The engines with keys, and what error statuses and their headers do to any engine."""

import asyncio
import logging
import time
from email.utils import formatdate

import pytest
from aiohttp import web

from app.search.engines import ENGINES
from app.search.query import Query
from app.search.refusals import read_refusal
from app.search.session import EngineResponse
from support.standins import GOOD, KEY, KEYED, redirect

QUERY = "tidal power stations"


def error(status, body=None, **headers):
    sent = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda request: web.json_response(body or {}, status=status, headers=sent)


def day(days_ago):
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() - days_ago * 86400))


async def engines_used(service, times):
    return [(await service.ok("WebSearch", query=f"{QUERY} {n}"))["engine"] for n in range(times)]


@pytest.mark.parametrize(
    ("name", "header", "value"),
    [
        ("bocha", "authorization", f"Bearer {KEY}"),
        ("tavily", "authorization", f"Bearer {KEY}"),
        ("serper", "x-api-key", KEY),
    ],
)
async def test_the_key_goes_in_its_header_and_the_query_in_json(engine, serve, name, header, value):
    api = await engine(name)
    await (await serve(api)).ok("WebSearch", query=QUERY)
    (request,) = api.site.requests
    assert (request.method, request.headers[header], request.headers["content-type"]) == (
        "POST",
        value,
        "application/json",
    )
    assert KEY not in request.raw_path + request.body.decode()


async def test_time_ranges(engine, serve):
    apis = bocha, tavily, serper = [await engine(name) for name in ("bocha", "tavily", "serper")]
    for api in apis:
        service = await serve(api)
        notes = [(await service.ok("WebSearch", query=QUERY, tbs=f"qdr:{tbs}"))["note"] for tbs in ("h", "w", "d3")]
        assert ["widened" in note for note in notes] == [api is not serper, False, False]
    assert [sent["freshness"][:12] for sent in bocha.sent] == ["oneDay", "oneWeek", f"{day(3)}.."]
    assert [sent.get("time_range") or sent["start_date"] for sent in tavily.sent] == ["day", "week", day(3)]
    assert [sent["tbs"] for sent in serper.sent] == ["qdr:h1", "qdr:w", "qdr:d3"]


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("bocha", {"include": "a.test|b.test", "exclude": "x.a.test"}),
        ("tavily", {"include_domains": ["a.test", "b.test"], "exclude_domains": ["x.a.test"]}),
    ],
)
async def test_site_becomes_the_fields_for_domains(engine, serve, name, sent):
    api = await engine(name)
    await (await serve(api)).ok(
        "WebSearch", query=f"{QUERY} site:a.test site:b.test/docs -site:x.a.test -site:a.test/old"
    )
    assert api.sent[0].items() >= (sent | {"query": QUERY}).items()


def test_bocha_gives_beijing_time_even_where_it_writes_z():
    page = '{"data": {"webPages": {"value": [{"name": "A", "url": "https://a.test", "dateLastCrawled": "%s"}]}}}'
    (row,) = ENGINES["bocha"].endpoints["web"].parse(page % "2025-02-23T08:18:30Z", Query.parse(QUERY))
    assert row.date == "2025-02-23T00:18:30Z"


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("brave", error(422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}), "rejected the key in"),
        ("bocha", error(401), "rejected the key in"),
        ("tavily", error(401), "rejected the key in"),
        ("serper", error(403), "rejected the key in"),
        ("bocha", error(403), "has no credit left for"),
        ("tavily", error(432), "has no credit left for"),
        ("serper", error(400, {"message": "Not enough credits"}), "has no credit left for"),
    ],
)
async def test_a_key_that_does_not_work_is_named(engine, serve, caplog, name, answer, said):
    failure = await (await serve(await engine(name, answer))).error("WebSearch", query=QUERY)
    for text in (failure["message"], caplog.text):
        assert f"{name} {said} WEBTOOLS_{name.upper()}_API_KEY" in text


@pytest.mark.parametrize("name", KEYED)
async def test_a_key_is_in_no_error_or_log_and_follows_no_redirect(engine, serve, site, caplog, name):
    caplog.set_level(logging.DEBUG)
    api = await engine(name, error(400, {"message": f"Not on the plan of {KEY}."}), lambda _: redirect(site.url))
    service, broken = await serve(api), await serve(api, **{f"{name}_api_key": f"{KEY}\n密"})
    messages = [(await used.error("WebSearch", query=QUERY))["message"] for used in (service, service, broken)]
    assert "status 400 (Not on the plan of …)" in messages[0]
    assert "needs a key without line breaks" in messages[2]
    assert len(site.requests) == 1
    assert KEY not in repr((messages, caplog.text, site.requests, service.settings))


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "30"}, 30),
        ({"retry-after": 120}, pytest.approx(120, abs=30)),
        ({"retry-after": "9" * 400}, 86400),
        ({"retry-after": "soon", "x-ratelimit-reset": "1, later"}, None),
        ({"x-ratelimit-remaining": "0, 1000", "x-ratelimit-reset": "1, 50000"}, 1),
        ({"x-ratelimit-remaining": "0, 0", "x-ratelimit-reset": "1, 50000"}, 50000),
        ({"x-ratelimit-limit": "50, 0", "x-ratelimit-remaining": "0, 0", "x-ratelimit-reset": "1, 50000"}, 1),
        ({"x-ratelimit-reset": "1, 50000"}, 1),
    ],
)
def test_the_wait_is_read_from_the_headers(headers, wait):
    sent = {k: formatdate(time.time() + v, usegmt=True) if isinstance(v, int) else v for k, v in headers.items()}
    report = read_refusal(ENGINES["brave"], "http", EngineResponse(429, "", headers=sent))
    assert (report.verdict, report.wait) == ("rate_limited", wait)


async def test_a_limit_for_the_second_is_waited_out(engine, serve):
    brave = await engine("brave", error(429, X_RateLimit_Remaining="0, 99", X_RateLimit_Reset="1, 50000"), GOOD)
    service = await serve(brave, await engine("duckduckgo"), search_overlap_seconds=20)
    assert await engines_used(service, 2) == ["brave"] * 2


async def test_a_rest_lasts_as_long_as_the_engine_asked(engine, serve):
    brave = await engine("brave", error(429, Retry_After="1"), GOOD)
    service = await serve(brave, search_overlap_seconds=0.5)
    assert "asked for a wait of 1 s" in (await service.error("WebSearch", query=QUERY))["message"]
    await asyncio.sleep(1)
    assert await engines_used(service, 1) == ["brave"]


async def test_an_engine_that_asked_for_a_wait_is_not_the_last_resort(engine, serve):
    bing = await engine("bing", error(429, Retry_After="300"), GOOD)
    service = await serve(bing, bing_via="auto")
    for _ in range(2):
        assert "wait of 300 s" in (await service.error("WebSearch", query=QUERY))["message"]
    assert len(bing.searches) == 1


async def test_an_empty_searxng_reply_with_an_unresponsive_engine_starts_no_rest(engine, serve):
    incomplete = {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}
    searxng = await engine("searxng", *[incomplete] * 4, GOOD, incomplete)
    assert await engines_used(await serve(searxng, await engine("duckduckgo")), 5) == ["duckduckgo"] * 4 + ["searxng"]
    failure = await (await serve(searxng)).error("WebSearch", query=QUERY)
    assert "some of its own engines did not answer" in failure["message"]
