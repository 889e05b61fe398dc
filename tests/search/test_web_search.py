"""WebSearch's arguments: filters, `read` and `expected`."""

import asyncio
from pkgutil import resolve_name

import pytest
from aiohttp import web

from support.harness import PUBLIC
from support.standins import CHALLENGE, DECOY, EMPTY, HANG, Hit, relevant
from tests.faults import failing_once

QUERY = "tidal power stations"


@pytest.fixture
async def public(start_site):
    return await start_site(PUBLIC)


def hits(*urls):
    return [Hit(QUERY, url) for url in urls]


def article(text):
    return f"<title>Tides</title><article><h1>Tides</h1><p>{text}</p></article>"


@pytest.mark.parametrize(
    "call",
    [
        {"query": "Python 3.13 新功能"},
        {"query": "芯片产业进展", "tbs": "qdr:w"},
        {"query": "Vue 3 site:vuejs.org"},
        {"query": "Vue Router vs file-based routing site:vuejs.org"},
        {"query": "Deno内存调优经验", "intent": "想要线上环境的调优办法", "expected": "官方文档，没有就找博客"},
    ],
)
async def test_calls_as_agents_write_them(engine, serve, call):
    reply = await (await serve(await engine("bing"))).ok("WebSearch", **call)
    expected = relevant(call["query"])
    assert reply["results"] == [{"title": hit.title, "url": hit.url, "snippet": hit.snippet} for hit in expected]
    assert reply["urls"] == [hit.url for hit in expected]


async def test_urls_go_straight_to_web_fetch(engine, serve, site):
    good = site.serve("/good", article("The barrage makes power from every tide. " * 20))
    service = await serve(await engine("bing", hits(f"{site.url}/gone", good)))
    found = await service.ok("WebSearch", query=QUERY)
    assert "barrage" in (await service.ok("WebFetch", url=found["urls"]))["content"]


async def test_num(engine, serve):
    service = await serve(await engine("bing", relevant(QUERY, 14)))
    assert [len((await service.ok("WebSearch", query=QUERY, num=num))["urls"]) for num in (1, "3", 50)] == [1, 3, 10]


async def test_site_is_enforced_and_a_second_page_makes_up_the_loss(engine, serve):
    first = hits("https://a.test/1", "https://b.test/1", "https://docs.a.test/2")
    bing = await engine("bing", first, hits("https://a.test/1", "https://a.test/3", "https://b.test/2"))
    reply = await (await serve(bing)).ok("WebSearch", query=f"{QUERY} site:a.test")
    assert reply["urls"] == ["https://a.test/1", "https://docs.a.test/2", "https://a.test/3"]
    assert [request.query.get("first") for request in bing.searches] == [None, "11"]


@pytest.mark.parametrize("second", [DECOY, CHALLENGE, 500, hits("https://a.test/1")])
async def test_a_bad_second_page_adds_and_spoils_nothing(engine, serve, second):
    bing = await engine("bing", hits("https://a.test/1", "https://b.test/"), second)
    assert (await (await serve(bing)).ok("WebSearch", query=f"{QUERY} -site:b.test"))["urls"] == ["https://a.test/1"]


@pytest.mark.slow
async def test_a_second_page_that_outlasts_the_deadline_does_not_cost_the_first(engine, serve):
    bing = await engine("bing", hits("https://a.test/1", "https://b.test/"), HANG)
    service = await serve(bing, deadline_seconds=1.5)
    assert (await service.ok("WebSearch", query=f"{QUERY} site:a.test"))["urls"] == ["https://a.test/1"]


async def test_a_page_that_is_merely_short_has_no_second(engine, serve):
    bing = await engine("bing", relevant(QUERY, 6))
    await (await serve(bing)).ok("WebSearch", query=QUERY)
    assert len(bing.searches) == 1


async def test_tbs_drops_old_rows_and_puts_undated_ones_last(engine, serve):
    dates = ["", "Sep 15, 2020", "2 days ago", "2020年3月8日", "3 小时之前"]
    bing = await engine("bing", [Hit(QUERY, f"https://a.test/{n}", "Text", date) for n, date in enumerate(dates)])
    reply = await (await serve(bing)).ok("WebSearch", query=QUERY, tbs="qdr:w")
    assert [url[-1] for url in reply["urls"]] == ["2", "4", "0"]
    assert [len(result.get("date", "")) for result in reply["results"]] == [10, 20, 0]
    assert "1 of the 3 results show no date" in reply["note"]


@pytest.mark.parametrize("call", [{"query": f"{QUERY} site:a.test"}, {"query": QUERY, "tbs": "qdr:y"}])
async def test_a_filter_that_empties_the_list_tries_the_next_engine(engine, serve, call):
    bing = await engine("bing", [hit._replace(date="Sep 15, 2020") for hit in relevant(QUERY)])
    assert (await (await serve(bing, await engine("duckduckgo"))).ok("WebSearch", **call))["engine"] == "duckduckgo"
    alone = await (await serve(bing)).ok("WebSearch", **call)
    assert alone["urls"] == []
    assert "outside site: or tbs" in alone["note"]


async def test_nothing_found_repeats_what_was_expected(engine, serve):
    service = await serve(await engine("bing", EMPTY), await engine("duckduckgo", CHALLENGE))
    reply = await service.ok("WebSearch", query=QUERY, expected="否则改查维基百科", read=3)
    assert (reply["results"], reply["urls"]) == ([], [])
    assert "否则改查维基百科" in reply["note"]
    assert "duckduckgo refused" in reply["note"]


async def test_read_fetches_at_once_and_shares_the_length(engine, serve, public):
    all_asked = asyncio.Barrier(3)

    async def page(request):
        await all_asked.wait()
        text = "</p><p>".join(f"Paragraph {n} is about the barrage and its many turbines." for n in range(300))
        return web.Response(text=article(text), content_type="text/html")

    service = await serve(await engine("bing", hits(*(public.handle(f"/{n}", page) for n in range(5)))))
    results = (await service.ok("WebSearch", query=QUERY, read=3))["results"]
    assert [result.get("truncated") for result in results] == [True, True, True, None, None]
    assert 7000 < sum(len(result.get("content", "")) for result in results) <= 8000
    assert "content" not in (await service.ok("WebSearch", query=QUERY))["results"][0]


async def test_intent_chooses_the_passages(engine, serve, public):
    filler = "</p><p>".join(f"Paragraph {n} is about the barrage and its many turbines." for n in range(400))
    url = public.serve(
        "/", article(f"{filler}</p><p>Salmon pass by a ladder on the west bank, built for them in 1966.")
    )
    service = await serve(await engine("bing", hits(url)))
    reply = await service.ok("WebSearch", query=QUERY, read=1, intent="how salmon get past")
    assert "ladder" in reply["results"][0]["content"]


async def test_the_next_result_replaces_one_that_fails_or_hangs(engine, serve, public):
    good = [public.serve(f"/{n}", article("The barrage makes power from every tide. " * 20)) for n in range(2)]
    bing = await engine("bing", hits(f"{public.url}/gone", public.serve("/slow", delay=60), *good))
    service = await serve(bing, patience_seconds=1)
    await service.ok("WebFetch", url=good[0])
    results = (await service.ok("WebSearch", query=QUERY, read=2))["results"]
    assert [result.get("error", {}).get("code") for result in results] == ["http_status", "timeout", None, None]
    assert all("barrage" in result["content"] for result in results[2:])


async def test_read_keeps_the_deadline(engine, serve, public):
    service = await serve(await engine("bing", hits(public.serve("/", delay=60))), deadline_seconds=1)
    reply = await service.ok("WebSearch", query=QUERY, read=1)
    assert reply["results"][0]["error"]["code"] == "timeout"
    assert "Only 0 of 1" in reply["note"]


async def test_an_engines_address_is_open_to_search_but_not_to_read(engine, serve):
    bing = await engine("bing")
    bing.answer(hits(bing.site.serve("/private", article("Secret"))))
    reply = await (await serve(bing, allow_hosts="")).ok("WebSearch", query=QUERY, read=1)
    assert reply["results"][0]["error"]["code"] == "refused_address"
    assert not bing.site.seen("/private")


async def test_read_does_not_inherit_the_allow_list(engine, serve, site):
    url = site.serve("/private", article("Secret"))
    service = await serve(await engine("bing", hits(url)))
    reply = await service.ok("WebSearch", query=QUERY, read=1)
    assert reply["results"][0]["error"]["code"] == "refused_address"
    assert not site.seen("/private")
    await service.ok("WebFetch", url=url)


async def test_read_does_not_open_a_saved_file(engine, serve, public):
    bing = await engine("bing")
    service = await serve(bing)
    saved = await service.ok("FileDownload", url=public.serve("/a.txt", "Secret figures", "text/plain"))
    link = saved["fileUrl"].replace(service.url, public.url)
    bing.answer(hits(link))
    reply = await service.ok("WebSearch", query=QUERY, read=1)
    assert reply["results"][0]["error"]["code"] == "http_status"
    assert "Secret" in (await service.ok("WebFetch", url=link))["content"]


@pytest.mark.parametrize("step", ["app.reading.load.Page.of", "app.content.paging.cut"])
async def test_an_unforeseen_fault_in_a_page_costs_only_its_content(engine, serve, public, monkeypatch, step):
    monkeypatch.setattr(step, failing_once(resolve_name(step)))
    urls = [public.serve(f"/{n}", article("The barrage makes power from every tide. " * 300)) for n in range(2)]
    reply = await (await serve(await engine("bing", hits(*urls)))).ok("WebSearch", query=QUERY, read=1)
    assert reply["urls"] == urls
    assert reply["results"][0]["error"]["code"] == "internal" and "barrage" in reply["results"][1]["content"]
