"""Firecrawl's v2 API."""

import pytest

from support.standins import CHALLENGE, Hit

PROSE = "Coroutines wait without blocking their thread. " * 6
PAGE = f"""<title>协程</title><meta name="description" content="All about waiting.">
<nav><a href="/">Home</a> <a href="/shop_(new)">The [new] shop</a></nav>
<main><h1>协程</h1><p>{PROSE}<p class="aside">An aside that is a whole sentence long.<p id="end">The end.</main>
<footer>Printed in Leeds</footer>"""


async def scrape(client, url, **options):
    response = await client.post("/v2/scrape", json={"url": url} | options)
    assert (response.status_code, response.json()["success"]) == (200, True), response.text
    return response.json()["data"]


def failure(response, status):
    reply = response.json()
    assert (response.status_code, reply["success"], "data" in reply) == (status, False, False), reply
    return reply["error"]


async def test_a_page_comes_whole_with_its_metadata(client, public):
    final = public.serve("/guide", PAGE.replace("The end.", f"</p><p>{PROSE}" * 500 + "<p>The very end."))
    url = public.redirect("/old", final)
    usual = {"waitFor": 0, "mobile": False, "proxy": "auto", "maxAge": 1, "headers": None, "origin": "sdk", "new": 1}
    data = await scrape(client, url, **usual)
    assert len(data["markdown"]) > 100_000
    assert data["markdown"].endswith("The very end.")
    assert (data.keys(), data["url"]) == ({"url", "markdown", "metadata"}, url)
    assert data["metadata"] == {
        "title": "协程",
        "description": "All about waiting.",
        "sourceURL": url,
        "url": final,
        "statusCode": 200,
        "contentType": "text/html",
    }


@pytest.mark.parametrize(
    ("options", "kept", "dropped"),
    [
        ({}, ["aside", "The end"], ["Leeds"]),
        ({"onlyMainContent": False}, ["Home", "aside", "Leeds"], []),
        ({"includeTags": ["#end", "footer"]}, ["The end", "Leeds"], ["aside"]),
        ({"excludeTags": [".aside"]}, ["The end"], ["aside"]),
        ({"includeTags": ["main"], "excludeTags": [".aside", "#end"]}, ["Coroutines"], ["aside", "The end"]),
    ],
)
async def test_options_choose_the_part(client, public, options, kept, dropped):
    text = (await scrape(client, public.serve("/", PAGE), **options))["markdown"]
    assert [word for word in kept + dropped if word in text] == kept


async def test_a_document_is_read_when_the_whole_page_is_asked_for(client, public):
    url = public.serve("/a.csv", "name,age\nAda,36\n", "text/csv")
    assert "| Ada | 36 |" in (await scrape(client, url, onlyMainContent=False))["markdown"]


async def test_formats_are_strings_or_objects(client, public):
    data = await scrape(client, public.serve("/", PAGE), formats=[{"type": "html"}, "links"])
    assert '<p id="end">' in data["html"]
    assert data["links"] == [f"{public.url}/", f"{public.url}/shop_%28new%29"]
    assert "markdown" not in data


async def test_headers_are_sent(client, public):
    await scrape(client, public.serve("/", PAGE), headers={"Cookie": "a=1"})
    assert public.seen("/")[0].headers["Cookie"] == "a=1"


@pytest.mark.slow
@pytest.mark.parametrize("wait", [500, "#late"])
async def test_wait_for_uses_the_browser(client, public, wait):
    late = "setTimeout(() => end.insertAdjacentHTML('afterend', '<p id=late>It came ' + 'late.'), 300)"
    data = await scrape(client, public.serve("/", f"{PAGE}<script>{late}</script>"), waitFor=wait)
    assert "It came late." in data["markdown"]
    assert ("warning" in data) == (wait == 500)


async def test_what_was_not_applied_is_in_the_warning(client, public):
    options = {"formats": ["markdown", "rawHtml"], "mobile": True, "location": {"country": "DE"}}
    data = await scrape(client, public.serve("/", PAGE), **options)
    assert all(name in data["warning"] for name in ("rawHtml", "mobile", "location"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"formats": [{"type": "json", "prompt": "Prices"}]}, "json is not supported"),
        ({"actions": [{"type": "press", "key": "Enter"}]}, "actions is not supported"),
        ({"redactPII": True}, "redactPII is not supported"),
        ({"excludeTags": ["p["]}, "not valid CSS"),
        ({"timeout": -1}, "timeout"),
        ({"url": None}, "url"),
    ],
)
async def test_what_cannot_be_answered_is_400(client, public, options, cause):
    response = await client.post("/v2/scrape", json={"url": public.serve("/", PAGE)} | options)
    assert cause in failure(response, 400)


async def test_a_page_that_fails_has_a_status_that_clients_do_not_retry(client, public):
    assert "404" in failure(await client.post("/v2/scrape", json={"url": f"{public.url}/gone"}), 424)


async def test_the_timeout_is_obeyed(client, public):
    url = public.serve("/", PAGE, delay=20)
    failure(await client.post("/v2/scrape", json={"url": url, "timeout": 300}, timeout=5), 408)


@pytest.mark.parametrize("route", ["POST /v2/crawl", "GET /v2/crawl/1", "POST /v2/batch/scrape", "POST /v1/scrape"])
async def test_jobs_are_not_supported(client, route):
    assert "not supported" in failure(await client.request(*route.split()), 404)


async def search(client, **options):
    response = await client.post("/v2/search", json={"query": "coroutines"} | options)
    assert (response.status_code, response.json()["success"]) == (200, True), response.text
    return response.json()


async def test_a_search_gives_rows_and_reads_nothing(client, bing):
    reply = await search(client, limit=2)
    first = {"url": "https://site0.test/0", "title": "coroutines 0", "description": "About coroutines.", "position": 1}
    assert (reply["data"]["web"][0], len(reply["data"]["web"]), "warning" in reply) == (first, 2, False)


async def test_a_search_s_options_reach_the_engine(client, bing):
    await search(client, tbs="qdr:w", includeDomains=["a.test"], excludeDomains=["b.a.test"])
    assert bing.searches[0].query["q"] == "coroutines site:a.test -site:b.a.test"
    assert "ez2" in bing.searches[0].raw_path
    assert "tbs" in failure(await client.post("/v2/search", json={"query": "a", "tbs": "cdr:1,cd_min:1/1/2024"}), 400)


async def test_sources(client):
    reply = await search(client, sources=[{"type": "images"}, "news"], location="Germany")
    assert reply["data"]["images"][0]["imageUrl"] == "https://site0.test/0.jpg"
    assert reply["data"]["news"][0]["snippet"] == "About coroutines."
    assert all(name in reply["warning"] for name in ("news", "location"))
    assert (await search(client, sources=["web", "news"]))["data"].keys() == {"web"}


@pytest.mark.slow
async def test_scrape_options_add_the_pages_that_come_in_time(client, bing, public, site):
    urls = [public.serve("/a", PAGE), public.serve("/slow", PAGE, delay=20), site.serve("/inside", PAGE)]
    bing.answer([Hit("Coroutines", url, "About coroutines.") for url in urls])
    reply = await search(client, limit=3, timeout=3000, scrapeOptions={"headers": {"Cookie": "a=1"}})
    read, slow, inside = reply["data"]["web"]
    assert "The end." in read["markdown"]
    assert (slow["description"], "markdown" in slow) == ("About coroutines.", False)
    assert ("not public" in inside["metadata"]["error"], site.requests) == (True, [])
    assert all(part in reply["warning"] for part in ("2 of 3", "headers"))
    assert "Cookie" not in public.seen("/a")[0].headers


async def test_a_blocked_search_is_an_error(client, bing):
    bing.answer(CHALLENGE)
    assert "No engine" in failure(await client.post("/v2/search", json={"query": "cats"}), 424)


@pytest.mark.parametrize(
    ("options", "paths"),
    [
        ({}, ["/", "/linked?page=1", "/listed"]),
        ({"sitemap": "skip", "ignoreQueryParameters": True}, ["/", "/linked"]),
        ({"sitemap": "only"}, ["/listed"]),
        ({"search": "tulips"}, ["/linked?page=1"]),
        ({"limit": 1}, ["/"]),
    ],
)
async def test_a_map_lists_the_pages_of_the_caller_s_own_site(client, site, options, paths):
    home = site.serve("/", f'<title>Home</title><p>{PROSE}<a href="/linked?page=1">Tulips</a>')
    site.serve("/linked", f"<title>Tulips</title><p>{PROSE} Plant them in autumn.")
    listed = site.serve("/listed", f"<title>Roses</title><p>{PROSE} Prune them in spring.")
    site.serve("/sitemap.xml", f"<urlset><url><loc>{listed}</loc></url></urlset>", "application/xml")
    reply = (await client.post("/v2/map", json={"url": home} | options)).json()
    assert [link["url"] for link in reply["links"]] == [site.url + path for path in paths]


async def test_a_site_that_cannot_be_mapped_is_an_error(client, site):
    assert "404" in failure(await client.post("/v2/map", json={"url": site.url}), 424)
