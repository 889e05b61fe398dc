"""Oversized pages and unforeseen faults cost one engine one search, and nothing more."""

import re
from dataclasses import replace

import pytest
from aiohttp import web

from app.search import chain
from app.search.engines import ENGINES
from app.search.query import Query
from app.workers import Workers
from support.harness import loopback_settings
from support.standins import GOOD, HOME, Hit, bing_page, redirect, relevant

QUERY = "tidal power stations"
HALF = "\ud83d"


def fail(*arguments):
    raise KeyError("unforeseen")


@pytest.fixture
def break_bing(monkeypatch):
    def apply(**parts):
        endpoints = ENGINES["bing"].endpoints
        monkeypatch.setitem(endpoints, "web", replace(endpoints["web"], **parts))

    return apply


@pytest.mark.parametrize("via", ["http", "browser"])
async def test_a_page_too_large_for_results_is_not_parsed(engine, serve, via):
    bing = await engine("bing", bing_page(relevant(QUERY)) + f"<!--{'x' * 200_000}-->")
    service = await serve(bing, bing_via=via, search_page_mb=0.1, search_timeout_seconds=12)
    error = await service.error("WebSearch", query=QUERY)
    assert (error["code"], "WEBTOOLS_SEARCH_PAGE_MB" in error["message"]) == ("too_large", True)


async def test_only_an_unusual_page_is_parsed_in_a_worker(engine, serve, monkeypatch):
    jobs, run = [], Workers.run
    monkeypatch.setattr(Workers, "run", lambda *arguments: jobs.append(arguments) or run(*arguments))
    bing = await engine("bing", GOOD, bing_page(relevant(QUERY)) + "<p>x" * 20_000)
    service = await serve(bing, search_cache_seconds=0, search_timeout_seconds=25, search_overlap_seconds=25)
    usual = await service.ok("WebSearch", query=QUERY)
    assert not jobs
    assert (await service.ok("WebSearch", query=QUERY), len(jobs)) == (usual, 1)


def test_rows_past_what_a_page_of_results_holds_are_not_read():
    parse, query = ENGINES["bing"].endpoints["web"].parse, Query.parse(QUERY)
    unusable = [Hit("No address", "")] * 200
    assert parse(bing_page(unusable + relevant(QUERY)), query) == "unrecognised"
    assert len(parse(bing_page([Hit("Long", "https://a.test/" + "a" * 9000), *relevant(QUERY)]), query)) == 10


@pytest.mark.parametrize("part", ["request", "parse"])
async def test_an_unforeseen_fault_costs_only_that_engine_and_that_search(engine, serve, break_bing, monkeypatch, part):
    service = await serve(await engine("bing"), await engine("duckduckgo", GOOD, GOOD, GOOD, 500))
    break_bing(**{part: fail})
    for number in range(3):
        assert (await service.ok("WebSearch", query=f"{QUERY} {number}"))["engine"] == "duckduckgo"
    error = await service.error("WebSearch", query=QUERY)
    assert "bing failed (This service met a fault of its own (KeyError)" in error["message"]
    monkeypatch.undo()
    assert (await service.ok("WebSearch", query=QUERY))["engine"] == "bing"


async def test_a_fault_in_filtering_is_reported(engine, serve, monkeypatch):
    monkeypatch.setattr(chain, "sift", fail)
    error = await (await serve(await engine("bing"))).error("WebSearch", query=QUERY)
    assert (error["code"], "bing failed" in error["message"]) == ("internal", True)


async def test_a_fault_on_the_second_page_keeps_the_first(engine, serve, break_bing):
    parse = ENGINES["bing"].endpoints["web"].parse
    break_bing(parse=lambda page, query: fail() if query.page == 2 else parse(page, query))
    bing, other = await engine("bing", relevant(QUERY, 5) * 2), await engine("duckduckgo")
    reply = await (await serve(bing, other)).ok("WebSearch", query=QUERY)
    assert (reply["engine"], len(reply["results"]), len(bing.searches), other.searches) == ("bing", 5, 2, [])


@pytest.mark.parametrize("path", ["/", "/search"])
async def test_a_cookie_that_is_not_ascii_does_not_break_later_searches(engine, serve, path):
    bing, headers = await engine("bing"), {"Set-Cookie": "city=北京; Path=/"}
    if path == "/":
        bing.site.serve("/", HOME, headers=headers)
    else:
        bing.answer(web.Response(text=bing_page(relevant(QUERY)), content_type="text/html", headers=headers), GOOD)
    service = await serve(bing, await engine("duckduckgo"), search_cache_seconds=0)
    assert [(await service.ok("WebSearch", query=QUERY))["engine"] for _ in range(3)][-1] == "bing"


async def test_cookies_that_the_engine_rejects_are_dropped(engine, serve):
    bing = await engine("bing", lambda request: 400 if "MUID" in request.cookies else GOOD)
    service = await serve(bing, await engine("duckduckgo"), search_cache_seconds=0)
    assert [(await service.ok("WebSearch", query=QUERY))["engine"] for _ in range(2)] == ["duckduckgo", "bing"]


async def test_a_regional_host_that_fails_is_forgotten(engine, serve):
    regional = await engine("bing", GOOD, 500)
    bing = await engine("bing", lambda request: redirect(regional.site.url + request.raw_path), GOOD)
    service = await serve(bing, await engine("duckduckgo"), search_cache_seconds=0)
    used = [(await service.ok("WebSearch", query=QUERY))["engine"] for _ in range(3)]
    assert used == ["bing", "duckduckgo", "bing"]


@pytest.mark.parametrize("name", ENGINES)
def test_a_lone_surrogate_in_a_query_is_left_out(name, tmp_path):
    settings = loopback_settings(tmp_path)
    request = ENGINES[name].endpoints["web"].request(Query.parse(f"tidal{HALF} power"), "http://127.0.0.1", settings)
    assert re.search(r"tidal[+ ]power", request.url + (request.body or b"").decode())


@pytest.mark.parametrize(("name", "tool"), [("searxng", "WebSearch"), *((n, "ImageSearch") for n in ("bing", "baidu"))])
async def test_a_lone_surrogate_in_a_row_is_left_out(engine, serve, name, tool):
    rows = [Hit(hit.title + HALF, hit.url + HALF, hit.snippet + HALF, HALF) for hit in relevant(QUERY)]
    arguments = {"safeSearch": False} if tool == "ImageSearch" else {}
    reply = await (await serve(await engine(name, rows))).ok(tool, query=QUERY, **arguments)
    assert reply.get("results", reply.get("images"))[0]["title"] == f"{QUERY} 0"
