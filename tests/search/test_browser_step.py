"""Bing and DuckDuckGo through a real Chromium."""

import pytest

from app.search.query import Query
from support.standins import CHALLENGE, DECOY, GOOD, HOME

QUERY = "潮汐 tidal power & stations"


def only_when_typed(otherwise):
    return lambda request: GOOD if request.query.get("form") == "QBLH" else otherwise


@pytest.fixture
def serve_with_browser(serve):
    return lambda *engines, via="browser": serve(*engines, bing_via=via, allow_hosts="", search_timeout_seconds=12)


@pytest.mark.parametrize("refusal", [CHALLENGE, DECOY])
async def test_refused_over_http_then_typed_into_the_box(engine, serve_with_browser, refusal):
    bing = await engine("bing", only_when_typed(refusal))
    service = await serve_with_browser(bing, via="auto")
    reply = await service.ok("WebSearch", query=QUERY, tbs="qdr:w")
    assert (reply["engine"], len(reply["results"])) == ("bing", 10)
    typed = bing.searches[-1]
    assert (typed.query["q"], typed.query["filters"]) == (QUERY, 'ex1:"ez2"')
    # After two decoys, the browser names no market.
    assert typed.query.get("mkt") == ("zh-CN" if refusal == CHALLENGE else None)
    assert typed.headers["accept-language"].startswith("zh-CN")


@pytest.mark.slow
async def test_browser_only(engine, serve_with_browser):
    bing = await engine("bing", only_when_typed(500))
    service = await serve_with_browser(bing)
    await service.ok("WebSearch", query="tidal\npower")
    assert [request.query["q"] for request in bing.searches] == ["tidal power"]
    bing.answer(GOOD)
    assert len((await service.ok("ImageSearch", query=QUERY))["images"]) == 5
    assert bing.searches[-1].query["adlt"] == "strict"
    bing.answer(CHALLENGE)
    assert "bing in the browser refused" in (await service.error("WebSearch", query=QUERY))["message"]


@pytest.mark.slow
async def test_the_search_url_is_used_where_typing_fails(engine, serve_with_browser):
    bing = await engine("bing")
    service = await serve_with_browser(bing)
    drops_the_filter = HOME.replace("<form", "<form onsubmit=\"location='/search?q=other'; return false\"")
    for number, (body, status) in enumerate([("", 404), ("<p>No box</p>", 200), (drops_the_filter, 200)]):
        bing.site.serve("/", body, status=status)
        reply = await service.ok("WebSearch", query=f"{QUERY} {number}", tbs="qdr:d")
        assert QUERY in reply["results"][0]["title"]
        assert bing.searches[-1].query["filters"] == 'ex1:"ez1"'


async def test_a_form_that_loses_safe_search_is_not_believed(engine, serve_with_browser):
    bing = await engine("bing")
    bing.site.serve("/", HOME.replace("<form", "<form onsubmit=\"location='/search?q=tides'; return false\""))
    service = await serve_with_browser(bing)
    await service.app.state.services.search.find(Query.parse("tides", safe="strict"))
    assert [sent.get("adlt") for sent in bing.sent] == [None, "strict"]


async def test_duckduckgo_refused_over_http_is_asked_through_its_form(engine, serve):
    duckduckgo = await engine("duckduckgo", CHALLENGE, GOOD)
    service = await serve(duckduckgo, duckduckgo_via="auto", allow_hosts="", search_timeout_seconds=12)
    assert len((await service.ok("WebSearch", query=f"{QUERY} !pip", tbs="qdr:w"))["results"]) == 10
    assert [request.method for request in duckduckgo.site.seen("/html/")] == ["POST", "GET", "POST"]
    assert duckduckgo.sent == [{"q": f"{QUERY} '!pip'", "kl": "cn-zh", "df": "w"}] * 2


async def test_without_a_browser_the_chain_goes_on(engine, serve, tmp_path):
    other = await engine("duckduckgo", GOOD, CHALLENGE)
    service = await serve(await engine("bing", CHALLENGE), other, bing_via="auto", browser_path=tmp_path / "none")
    assert (await service.ok("WebSearch", query=QUERY))["engine"] == "duckduckgo"
    error = await service.error("WebSearch", query="wave power")
    assert error["code"] == "blocked"
    assert "bing in the browser failed" in error["message"]
