"""Pages, languages, safe search, long lists and time limits."""

import pytest

from app.errors import ToolError
from app.search.language import market_of_tag
from app.search.query import Query
from support.standins import GOOD, HANG, bing_page, relevant

QUERY = "tidal power stations"


async def find(service, seconds=None, **options):
    return await service.app.state.services.search.find(Query.parse(QUERY, **options), seconds)


@pytest.mark.parametrize(
    ("name", "field", "third"),
    [
        ("bing", "first", "21"),
        ("baidu", "pn", "20"),
        ("so360", "pn", "3"),
        ("searxng", "pageno", "3"),
        ("brave", "offset", "1"),
        ("brave_web", "offset", "1"),
        ("yahoo", "b", "15"),
        ("serper", "page", 3),
    ],
)
async def test_a_later_page(engine, serve, name, field, third):
    stand_in = await engine(name)
    assert (await find(await serve(stand_in), page=3)).rows
    assert stand_in.sent[0][field] == third


@pytest.mark.parametrize("name", ["brave", "brave_web"])
async def test_a_page_of_twenty_rows_is_two_of_ten(engine, serve, name):
    hits = relevant(QUERY, 20)
    stand_in = await engine(name, hits)
    assert [row.url for row in (await find(await serve(stand_in), page=2)).rows] == [hit.url for hit in hits[10:]]
    assert "offset" not in stand_in.sent[0]


@pytest.mark.parametrize(
    ("name", "cookie"), [("yahoo", "vm=r&userset=1&fl=1&vl=lang_de"), ("brave_web", "safesearch=strict")]
)
async def test_options_that_go_in_a_cookie(engine, serve, name, cookie):
    stand_in = await engine(name)
    await find(await serve(stand_in), safe="strict", language="de")
    assert cookie in stand_in.searches[0].headers["cookie"]


async def test_a_time_range_for_images(engine, serve):
    bing = await engine("bing")
    await find(await serve(bing), kind="images", tbs="qdr:w")
    assert bing.sent[0]["qft"] == "filterui:age-lt10080"
    assert "widened to any time" in (await find(await serve(await engine("brave")), kind="images", tbs="qdr:w")).note


async def test_a_first_page_is_never_passed_off_as_a_later_one(engine, serve):
    bing = await engine("bing", bing_page(relevant(QUERY)) + '<a class="sb_pagS sb_bp">1</a>')
    service = await serve(bing, await engine("duckduckgo"))
    with pytest.raises(ToolError, match=r"bing sent its first page .* duckduckgo has only a first page"):
        await find(service, page=2)
    assert (await find(service)).engine == "bing"


async def test_twenty_rows_take_two_pages(engine, serve):
    hits = relevant(QUERY, 40)
    bing = await engine("bing", lambda request: hits[int(request.query.get("first", 1)) - 1 :][:10])
    service = await serve(bing)
    answers = [await find(service, count=99, page=page) for page in (1, 2)]
    assert [row.url for answer in answers for row in answer.rows] == [hit.url for hit in hits]
    assert not any(answer.ignored or answer.note for answer in answers)


@pytest.mark.parametrize(
    ("tag", "market"),
    [("de", "de-DE"), ("pt_pt", "pt-PT"), ("zh-Hant", "zh-TW"), ("zh", "zh-CN"), ("es-419", "es-ES"), ("a&b", None)],
)
def test_language_tags(tag, market):
    assert market_of_tag(tag) == market


async def test_every_option_reaches_the_engine_and_the_cache_key(engine, serve):
    bing = await engine("bing")
    service = await serve(bing)
    calls = [{}, {"language": "de"}, {"safe": "strict"}, {"safe": "off"}, {"page": 2}, {"seconds": 20}]
    for call in [*calls, *calls, {"language": "all"}]:
        assert not (await find(service, **call)).ignored
    sent = [(request.query["mkt"], request.query["adlt"]) for request in bing.searches]
    assert sent[:4] == [("en-US", "moderate"), ("de-DE", "moderate"), ("en-US", "strict"), ("en-US", "off")]
    assert len(sent) == len(calls)


async def test_the_answer_says_what_was_not_honoured(engine, serve):
    service = await serve(await engine("baidu"))
    for _ in ("asked", "cached"):
        answer = await find(service, language="de", safe="moderate", count=20)
        assert answer.ignored == ("language", "safe", "count")
        assert "baidu could not be asked for that language" in answer.note
    assert (await find(await serve(await engine("bing")), language="klingon")).ignored == ("language",)


async def test_a_strict_search_passes_by_an_engine_that_cannot_filter(engine, serve):
    baidu = await engine("baidu")
    assert (await find(await serve(baidu, await engine("bing")), safe="strict")).engine == "bing"
    assert not baidu.searches


async def test_a_time_limit_hurries_the_chain_and_rests_no_engine(engine, serve):
    bing = await engine("bing", HANG, GOOD)
    service = await serve(bing, await engine("duckduckgo"), search_overlap_seconds=30, search_cache_seconds=0)
    assert [(await find(service, seconds)).engine for seconds in (2, None)] == ["duckduckgo", "bing"]


async def test_a_time_limit_ends_with_what_there_is(engine, serve):
    service = await serve(await engine("bing", GOOD, HANG), search_overlap_seconds=30)
    assert len((await find(service, 1, count=20)).rows) == 10
    with pytest.raises(ToolError) as failure:
        await find(service, 0.2)
    assert failure.value.code == "timeout"
