"""SearXNG's JSON API."""

import pytest

from app.api.guard import search_token
from support.harness import running_service
from support.processes import serving_process
from support.standins import CHALLENGE, EMPTY, HANG, Hit, StandIn

KEY = "correct-horse"
TOKEN = search_token(KEY)


async def search(client, **fields):
    response = await client.get("/searxng/search", params={"q": "协程教程", "format": "json"} | fields)
    assert (response.status_code, response.headers["content-type"]) == (200, "application/json"), response.text
    return response.json()


async def test_the_reply_has_what_clients_read(client, bing):
    bing.answer([Hit(f"协程教程 {n}", f"https://site{n}.test/", "协程教程", "Mar 4, 2024") for n in range(3)])
    reply = await search(client, categories="", time_range="", language="all", theme="simple", image_proxy=0)
    lists = ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")
    assert [reply[name] for name in lists] == [[]] * 5
    assert (reply["query"], reply["number_of_results"], "warning" in reply) == ("协程教程", 3, False)
    first = {"url": "https://site0.test/", "content": "协程教程", "publishedDate": "2024-03-04", "engines": ["bing"]}
    assert first.items() <= reply["results"][0].items()
    assert sorted(reply["results"], key=lambda row: -row["score"]) == reply["results"]


@pytest.mark.parametrize("sent", ["params", "data"])
async def test_a_post_takes_a_query_string_or_a_form(client, sent):
    response = await client.post("/searxng/search", **{sent: {"q": "协程 & C++", "format": "json"}})
    assert response.json()["results"][0]["title"] == "协程 & C++ 0"


@pytest.mark.parametrize(
    "fields", [{"engines": "bing images,google images"}, {"categories": "images", "engines": "google,bing"}]
)
async def test_images_give_the_page_and_the_picture(client, fields):
    row = (await search(client, **fields))["results"][0]
    assert (row["url"], row["img_src"]) == ("https://site0.test/0", "https://site0.test/0.jpg")
    assert (row["category"], row["resolution"]) == ("images", "800x600")


async def test_a_category_that_fails_beside_one_that_works_is_named(client, bing):
    bing.answer(lambda asked: 500 if "images" in asked.path else "good")
    reply = await search(client, categories="general,images")
    assert {row["category"] for row in reply["results"]} == {"general"}
    assert reply["unresponsive_engines"][0][0] == "images"


async def test_options_reach_the_engine(client, bing):
    await search(client, time_range="week", language="de", safesearch=2, pageno=2)
    asked = bing.searches[0].raw_path
    assert all(part in asked for part in ("ez2", "de-DE", "strict", "first=11")), asked


async def test_engines_of_one_site_limit_the_search_to_it(client, bing):
    reply = await search(client, engines="arxiv,google scholar,pubmed")
    assert bing.searches[0].query["q"] == "协程教程 site:arxiv.org OR site:pubmed.ncbi.nlm.nih.gov"
    assert reply["results"]
    await search(client, engines="wikipedia,google")
    assert bing.searches[-1].query["q"] == "协程教程"


async def test_what_was_not_applied_is_in_the_warning(client):
    warning = (await search(client, categories="general,videos,news", engines="google", language="klingon"))["warning"]
    assert all(word in warning for word in ("videos", "news", "engines", "language"))


@pytest.mark.parametrize(
    "field",
    [("q", ""), ("categories", "videos"), ("time_range", "ever"), ("safesearch", 3), ("pageno", 0), ("format", "rss")],
)
async def test_what_cannot_be_answered_is_400_and_names_its_field(client, field):
    response = await client.get("/searxng/search", params=dict([("q", "cats"), field]))
    assert (response.status_code, response.json()["error"].partition(":")[0]) == (400, field[0])


async def test_nothing_found_is_empty_and_blocked_is_an_error(client, bing):
    bing.answer(EMPTY)
    assert (await search(client))["results"] == []
    bing.answer(CHALLENGE)
    response = await client.get("/searxng/search?q=cats")
    assert (response.status_code, response.json()["code"]) == (424, "blocked")


@pytest.mark.parametrize(("method", "seconds"), [("GET", "0.6 s"), ("POST", "0.2 s")])
async def test_a_search_ends_before_its_client_hangs_up(start_service, start_site, method, seconds):
    bing = StandIn(await start_site(), "bing", HANG)
    service = await start_service(app_search_seconds=0.85, search_engines="bing", bing_via="http", **bing.settings)
    response = await service.client.request(method, "/searxng/search?q=cats")
    assert response.status_code == 408
    assert seconds in response.json()["error"]


async def test_the_config_lists_a_general_web_engine(client):
    engines = (await client.get("/searxng/config")).json()["engines"]
    assert engines == [{"name": "bing", "enabled": True, "categories": ["general", "web"]}]


@pytest.mark.parametrize(("site", "status"), [("cross-site", 403), ("same-site", 403), ("none", 200)])
async def test_without_a_key_another_site_s_page_cannot_search(client, bing, site, status):
    response = await client.get("/searxng/search?q=cats", headers={"sec-fetch-site": site})
    assert (response.status_code, bool(bing.searches)) == (status, status == 200)


async def test_a_listed_origin_s_script_may_search(start_service):
    service = await start_service(cors_origins="https://chat.example.org")
    headers = {"sec-fetch-site": "cross-site", "origin": "https://chat.example.org"}
    assert (await service.client.get("/searxng/config", headers=headers)).status_code == 200


@pytest.fixture(scope="module")
async def keyed(tmp_path_factory, _searching):
    async with running_service(tmp_path_factory.mktemp("keyed"), api_key=KEY, **_searching[1].settings) as service:
        yield service.client


@pytest.mark.parametrize("rest", ["", "/", "/search", "//search", "/config"])
async def test_the_token_opens_each_address_that_clients_make(keyed, bing, rest):
    assert (await keyed.get(f"/searxng/{TOKEN}{rest}?q=cats")).status_code == 200
    for wrong in ("", f"/{search_token('other')}", "/密钥"):
        response = await keyed.get(f"/searxng{wrong}{rest}?q=cats")
        assert (response.status_code, "webtools connect" in response.json()["error"]) == (401, True)


@pytest.mark.parametrize(
    "sent", [{"headers": {"x-api-key": KEY}}, {"headers": {"authorization": f"Bearer {KEY}"}}, {"auth": ("me", KEY)}]
)
async def test_clients_that_can_send_the_key_need_no_token(keyed, bing, sent):
    assert (await keyed.get("/searxng/search?q=cats", **sent)).status_code == 200


@pytest.mark.parametrize("path", ["/v2/scrape", "/open-webui/load", "/tools/WebFetch", f"/searxng/{TOKEN}/v2/scrape"])
async def test_the_token_allows_search_alone(keyed, path):
    assert (await keyed.post(path, headers={"authorization": f"Bearer {TOKEN}"})).status_code == 401


@pytest.mark.slow
async def test_the_token_is_in_neither_the_log_nor_the_metrics(tmp_path, bing):
    async with serving_process(tmp_path, api_key=KEY, log_level="debug", **bing.settings) as service:
        for rest in ("search?q=cats", "search", "config", "other"):
            await service.client.get(f"/searxng/{TOKEN}/{rest}")
        metrics = (await service.client.get("/metrics")).text
    assert TOKEN not in service.log_file.read_text("utf-8") + metrics
    assert 'webtools_calls_total{outcome="ok",tool="WebSearch"} 1' in metrics
    assert [line["via"] for line in service.log if line["message"] == "call"] == ["searxng"]
