"""What each engine is sent, and how its pages are read."""

import time

import httpx
import pytest

from app.net.client import Network
from app.search.engines import ENGINES
from app.search.query import Query
from app.tools.run import run_tool
from app.tools.services import Call, open_services
from support.harness import loopback_settings, resolve_test_names
from support.standins import CHALLENGE, DECOY, EMPTY, GOOD, KEY, KEYED, Hit, bing_page, brave_page, redirect, relevant

QUERY = "tidal power stations"


def parse(name, page, kind="web"):
    return ENGINES[name].endpoints[kind].parse(page, Query.parse(QUERY, kind))


@pytest.mark.parametrize("name", ENGINES)
async def test_each_engine_gives_each_verdict(engine, serve, name):
    hits = [Hit(f"{QUERY} <b> & 电", "https://a.test/x?a=1&b=%2F#c", "Tides & <power>", "2024-09-15"), *relevant(QUERY)]
    stand_in = await engine(name, hits)
    service = await serve(stand_in, search_cache_seconds=0, allow_hosts="")
    reply = await service.ok("WebSearch", query=QUERY, num=2)
    assert reply["results"][0] == hits[0]._asdict()
    assert (reply["urls"], reply["engine"]) == ([hits[0].url, hits[1].url], name)
    stand_in.answer(EMPTY)
    assert (await service.ok("WebSearch", query=QUERY))["results"] == []
    for refusal in (DECOY, CHALLENGE, 403, "<p>Something new</p>", ""):
        stand_in.answer(refusal)
        assert (await service.error("WebSearch", query=QUERY))["code"] == "blocked", refusal


@pytest.mark.parametrize("name", ENGINES)
async def test_the_query_is_sent_as_typed_and_nothing_else_is(engine, serve, name):
    stand_in, query = await engine(name), 'C++ "a&b=c"  100% #1 潮汐?'
    await (await serve(stand_in)).ok("WebSearch", query=query, intent="secret-intent", expected="secret-plan")
    assert query in stand_in.sent[0].values()
    assert "secret-" not in repr(stand_in.site.requests)


@pytest.mark.parametrize(
    ("name", "field", "sent"),
    [
        ("bing", "filters", ['ex1:"ez1"', 'ex1:"ez1"', 3, 'ex1:"ez2"', 'ex1:"ez3"', 365, 730]),
        ("duckduckgo", "df", ["d", "d", "w", "w", "m", "y", None]),
        ("yahoo", "btf", ["d", "d", "w", "w", "m", None, None]),
        ("brave_web", "tf", ["pd", "pd", "pw", "pw", "pm", "py", None]),
        ("so360", "adv_t", ["d", "d", "w", "w", "m", "y", None]),
        ("searxng", "time_range", ["day", "day", "week", "week", "month", "year", None]),
    ],
)
async def test_time_ranges(engine, serve, name, field, sent):
    stand_in = await engine(name)
    service = await serve(stand_in)
    today = int(time.time() // 86400)
    for tbs, expected in zip(("h", "d", "d3", "w", "m", "y", "y2"), sent, strict=True):
        reply = await service.ok("WebSearch", query=QUERY, tbs=f"qdr:{tbs}")
        value = f'ex1:"ez5_{today - expected}_{today}"' if isinstance(expected, int) else expected
        assert stand_in.sent[-1].get(field) == value
        widened = tbs == "h" or expected is None or (name != "bing" and tbs == "d3")
        assert ("widened" in reply["note"]) == widened


async def test_baidu_and_brave_take_exact_ranges(engine, serve):
    baidu, brave = await engine("baidu"), await engine("brave")
    assert "widened" not in (await (await serve(baidu)).ok("WebSearch", query=QUERY, tbs="qdr:h"))["note"]
    start, end = baidu.searches[0].query["gpc"].removeprefix("stf=").removesuffix("|stftype=1").split(",")
    assert int(end) - int(start) == 3600
    service = await serve(brave)
    for tbs in ("qdr:w", "qdr:d3"):
        await service.ok("WebSearch", query=QUERY, tbs=tbs)
    week, days = (request.query["freshness"] for request in brave.searches)
    assert (week, days[10:]) == ("pw", time.strftime("to%Y-%m-%d", time.gmtime()))
    assert brave.searches[0].headers["x-subscription-token"] == KEY


@pytest.mark.parametrize(
    ("query", "settings", "market"),
    [("深圳天气预报", {}, "zh-CN"), (QUERY, {}, "en-US"), (QUERY, {"bing_market": "de-DE"}, "de-DE")],
)
async def test_bing_market_follows_the_query(engine, serve, query, settings, market):
    bing = await engine("bing")
    await (await serve(bing, **settings)).ok("WebSearch", query=query)
    (request,) = bing.searches
    assert (request.query["mkt"], request.query["form"]) == (market, "QBRE")
    assert request.headers["accept-language"].startswith(market)
    assert "count" not in request.query


@pytest.mark.parametrize(
    ("query", "market", "retried"),
    [
        ("深圳天气预报", "zh-CN", {"setlang": "zh-Hans"}),
        ("wie wird das Wetter", "de-DE", {"setlang": "de", "cc": "de"}),
    ],
)
async def test_bing_names_the_market_another_way_after_a_decoy_and_keeps_to_it(engine, serve, query, market, retried):
    bing = await engine("bing", lambda request: DECOY if request.query.get("mkt") == market else GOOD)
    service = await serve(bing, search_cache_seconds=0)
    for text in (query, query, QUERY):
        await service.ok("WebSearch", query=text)
    sent = [{name: r.query[name] for name in ("mkt", "setlang", "cc") if name in r.query} for r in bing.searches]
    assert (sent[0]["mkt"], sent[1:3], sent[3]["mkt"]) == (market, [retried] * 2, "en-US")


async def test_bing_is_warmed_once_for_its_cookie(engine, serve):
    entries = [Hit(f"之的意思 {n}", f"https://words{n}.test/") for n in range(10)]
    bing = await engine("bing", lambda request: GOOD if "MUID" in request.cookies else entries)
    service = await serve(bing)
    for query in ("IT之家", QUERY):
        assert query in (await service.ok("WebSearch", query=query))["results"][0]["title"]
    assert [request.path for request in bing.site.requests] == ["/", "/search", "/search"]


@pytest.mark.parametrize("home", [{"status": 404}, {"delay": 60}])
async def test_a_broken_home_page_is_no_failure(engine, serve, home):
    bing = await engine("bing")
    bing.site.serve("/", **home)
    assert (await (await serve(bing, search_overlap_seconds=0.1)).ok("WebSearch", query=QUERY))["urls"]


@pytest.mark.parametrize("keeps_query", [True, False])
async def test_bing_stays_with_the_regional_host(engine, serve, keeps_query):
    www, regional = await engine("bing"), await engine("bing")
    www.answer(lambda request: redirect(regional.site.url + (request.raw_path if keeps_query else "/")))
    service = await serve(www)
    for query in (QUERY, "wave power"):
        assert (await service.ok("WebSearch", query=query))["urls"]
    assert (len(www.searches), len(regional.searches)) == (1, 2)


async def test_a_market_that_makes_redirects_loop_is_left_out(engine, serve):
    bing = await engine("bing", lambda request: redirect(request.raw_path) if "mkt" in request.query else GOOD)
    assert (await (await serve(bing)).ok("WebSearch", query=QUERY))["urls"]


@pytest.mark.parametrize(
    ("name", "host"), [("baidu", "wappass.baidu.com"), ("so360", "qcaptcha.so.com"), ("yahoo", "consent.yahoo.com")]
)
async def test_a_redirect_to_a_challenge_is_blocked_and_others_are_followed(engine, serve, name, host):
    stand_in = await engine(name, lambda request: redirect(request.raw_path), GOOD)
    service = await serve(stand_in)
    assert (await service.ok("WebSearch", query=QUERY))["urls"]
    stand_in.answer(lambda request: redirect(f"https://{host}/"))
    error = await service.error("WebSearch", query="wave power")
    assert error["code"] == "blocked"
    assert "challenge" in error["message"]


async def test_search_with_a_mocked_transport(httpx_mock, tmp_path):
    settings = loopback_settings(tmp_path, search_engines="bing")
    httpx_mock.add_response(headers={"Set-Cookie": "MUID=1"})
    httpx_mock.add_response(html=bing_page(relevant(QUERY)))
    network = Network(settings, resolve=resolve_test_names, transport=httpx.AsyncHTTPTransport())
    async with open_services(settings, network=network) as services:
        reply = await run_tool("WebSearch", {"query": QUERY}, Call(services))
    assert reply.urls == [hit.url for hit in relevant(QUERY)]
    assert "MUID=1" in httpx_mock.get_requests()[1].headers["cookie"]


def test_bing_keeps_only_real_destinations():
    links = [
        "javascript:alert(1)",
        "/ck/a?u=a1%%%",
        "/ck/a?u=a1L2ltYWdlcw",
        "https://www.bing.com/aclick?x",
        "http://[",
    ]
    rows = "".join(f'<li class="b_algo"><h2><a href="{link}">Bad</a></h2></li>' for link in links)
    mobile = (
        '<li class="b_algo"><a href="https://a.test/"><h2>Good</h2></a><p><span class="algoSlug_icon">Web</span>Text'
    )
    assert [row[:3] for row in parse("bing", f'<ol id="b_results">{rows}{mobile}')] == [
        ("Good", "https://a.test/", "Text")
    ]


def test_baidu_keeps_its_encyclopedia_and_drops_its_other_cards():
    cards = [
        'class="result-op" mu="https://baike.baidu.com/item/a"',
        'class="result-op" mu="http://28608.recommend_list.baidu.com"',
        'class="result" mu="http://nourl.ubs.baidu.com/1"',
        'class="result" mu="https://advert.test/" data-tuiguang="1"',
        'class="result"',
    ]
    page = '<div id="content_left">' + "".join(f"<div {card}><h3>Title</h3></div>" for card in cards)
    assert [row.url for row in parse("baidu", page)] == ["https://baike.baidu.com/item/a"]


@pytest.mark.parametrize(
    ("name", "kind"), [("searxng", "web"), ("searxng", "images"), ("baidu", "images"), *((n, "web") for n in KEYED)]
)
@pytest.mark.parametrize("page", ["[]", "null", '{"results": [1, null, {"title": 5, "url": []}]}', "[" * 10_000])
def test_json_of_another_shape_is_unrecognised(name, kind, page):
    assert parse(name, page, kind) == "unrecognised"


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("!pip install fails", "'!pip' install fails"),
        ("css !important and w! too", "css '!important' and 'w!' too"),
        (r"\frac in \LaTeX", r"'\frac' in \LaTeX"),
        ('a!=b "hello world!"', 'a!=b "hello world!"'),
    ],
)
async def test_duckduckgo_is_sent_its_form_with_bangs_quoted(engine, serve, query, sent):
    duckduckgo = await engine("duckduckgo")
    await (await serve(duckduckgo)).ok("WebSearch", query=query)
    (request,) = duckduckgo.searches
    assert (request.method, request.query, duckduckgo.sent) == ("POST", {}, [{"q": sent, "kl": "wt-wt"}])
    assert request.headers["content-type"] == "application/x-www-form-urlencoded"
    assert (request.headers["referer"], b"&b=&" in request.body) == (f"{duckduckgo.site.url}/html/", True)


def test_yahoo_reads_its_other_layout_and_drops_adverts():
    links = ["https://a.test/c++", "https://r.search.yahoo.com/RU=https%3a%2f%2fwww.bing.com%2faclick%3fx/RK=2"]
    heading = '<h3><a href="{}" aria-label="Title"><span>a.test · c++</span>Title</a></h3>'
    page = "".join(f'<div class="algo-sr">{heading.format(link)}</div>' for link in links)
    assert [row[:2] for row in parse("yahoo", page)] == [("Title", links[0])]


def test_brave_web_does_not_take_a_search_for_captchas_for_a_challenge():
    page = "<title>Captcha - Brave Search</title>"
    assert (parse("brave_web", page), len(parse("brave_web", page + brave_page(relevant("captcha"))))) == (
        "challenge",
        10,
    )
