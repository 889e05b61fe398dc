import pytest

from support.standins import CHALLENGE, DECOY, EMPTY, Hit, relevant

QUERY = "tidal barrage"


@pytest.mark.parametrize(
    ("call", "count"),
    [({"query": "Python logo"}, 5), ({"query": "流程图", "count": 3}, 3), ({"query": QUERY, "count": 99}, 10)],
)
async def test_images(engine, serve, call, count):
    hits = relevant(call["query"], 35)
    reply = await (await serve(await engine("bing", hits))).ok("ImageSearch", **call)
    assert (len(reply["images"]), reply["engine"]) == (count, "bing")
    page = hits[0].url
    links = {"url": f"{page}.jpg", "thumbnail": f"{page}.small.jpg", "pageUrl": page}
    assert reply["images"][0] == {"title": hits[0].title, "width": 800, "height": 600} | links


async def test_safe_search_reaches_bing_and_the_cache_key(engine, serve):
    bing = await engine("bing")
    bing.site.serve("/", headers={"Set-Cookie": "SRCHHPGUSR=ADLT=OFF"})
    service = await serve(bing)
    for call in ({"safeSearch": False}, {}, {"safeSearch": True}):
        await service.ok("ImageSearch", query=QUERY, **call)
    sent = [(request.query["adlt"], request.headers["cookie"]) for request in bing.searches]
    assert sent == [("off", "SRCHHPGUSR=ADLT=OFF"), ("strict", "SRCHHPGUSR=ADLT=STRICT")]


@pytest.mark.parametrize(("name", "strict"), [("searxng", "2"), ("brave", "strict")])
async def test_images_fall_back_with_safe_search(engine, serve, name, strict):
    engines = [await engine("bing", DECOY), await engine("duckduckgo"), await engine(name)]
    reply = await (await serve(*engines)).ok("ImageSearch", query=QUERY)
    assert (reply["engine"], reply["images"][0]["url"]) == (name, "https://site0.test/0.jpg")
    assert engines[2].searches[0].query["safesearch"] == strict


async def test_an_engine_that_cannot_enforce_safe_search_is_not_asked(engine, serve):
    baidu = await engine("baidu")
    service = await serve(await engine("bing", CHALLENGE), baidu)
    assert "baidu cannot enforce safeSearch" in (await service.error("ImageSearch", query=QUERY))["message"]
    assert not baidu.site.requests
    reply = await service.ok("ImageSearch", query=QUERY, safeSearch=False)
    assert (reply["engine"], reply["images"][0]["title"]) == ("baidu", f"{QUERY} 0")


async def test_a_decoy_is_blocked_and_nothing_found_is_not(engine, serve):
    bing = await engine("bing", [Hit("Perfume", "https://a.test/")])
    service = await serve(bing)
    assert (await service.error("ImageSearch", query=QUERY))["code"] == "blocked"
    bing.answer(EMPTY)
    assert (await service.ok("ImageSearch", query=QUERY))["images"] == []
