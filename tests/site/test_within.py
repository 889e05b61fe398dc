"""WebSearch's `within`, and its use as the last resort for `site:`."""

import json
import re

import pytest

from support.harness import PUBLIC
from support.standins import Hit, bing_page

VALVE = "<h2>Relief valve</h2><p>The relief valve opens at a pressure of 12 bar.</p>"


def paths(reply):
    return ["/" + url.split("/", 3)[3] for url in reply["urls"]]


@pytest.fixture
def publish(page):
    """Gives a site a small manual, with the answer two links from its home page."""

    def serve(site):
        site.serve("/", page("Pump manual", "", ("care.html", "Care"), ("setup.html", "Setup")))
        site.serve("/care.html", page("Care", "<p>Oil each valve once a year.</p>", ("parts.html", "Parts")))
        site.serve("/setup.html", page("Setup", "<p>Bolt the pump to the floor.</p>"))
        site.serve("/parts.html", page("Parts", "<p>Spare parts are sold by the box.</p>" * 400 + VALVE))
        return site

    return serve


async def test_the_answering_page_comes_first_with_its_passage(service, site, publish):
    publish(site)
    reply = await service.ok("WebSearch", query="At what pressure does the valve open?", within=site.url)
    assert reply["engine"] == "site"
    assert reply["results"][0]["title"] == "Parts"
    assert reply["results"][0]["snippet"].startswith("Relief valve: The relief valve opens at a pressure of 12 bar.")
    assert reply["note"] == f"Searched 4 of the 4 pages found under {site.url}/."


async def test_the_next_question_asks_the_site_for_nothing(service, site, publish):
    await service.ok("WebSearch", query="valve", within=publish(site).url)
    asked = len(site.requests)
    assert paths(await service.ok("WebSearch", query="bolting", within=site.address)) == ["/setup.html"]
    assert len(site.requests) == asked


async def test_a_site_that_does_not_fit_the_cache_is_still_answered(start_service, site, publish):
    service = await start_service(site_cache_mb=0.0008)
    for _ in range(2):
        reply = await service.ok("WebSearch", query="relief valve", within=publish(site).url)
        assert "12 bar" in reply["results"][0]["snippet"]


async def test_read_gives_the_passages_of_an_allowed_site(service, site, publish):
    reply = await service.ok("WebSearch", query="relief valve", within=publish(site).url, read=1, num=1)
    assert "12 bar" in reply["results"][0]["content"]


async def test_a_site_that_is_not_allowed_is_refused(start_service, site, publish):
    service = await start_service(allow_hosts="")
    assert (await service.error("WebSearch", query="valve", within=publish(site).url))["code"] == "refused_address"
    assert not site.connections


@pytest.mark.parametrize("query", ["怎么更换滤芯？", "滤"])
async def test_chinese(service, site, page, query):
    site.serve("/", page("手册", "", ("1.html", "第一章"), ("2.html", "第二章")))
    site.serve("/1.html", page("第一章", "<p>怎么开机？按下电源键。</p>"))
    site.serve("/2.html", page("第二章", "<p>每三个月更换一次滤芯。</p>").encode("gbk"), "text/html; charset=gbk")
    reply = await service.ok("WebSearch", query=query, within=site.url)
    assert paths(reply) == ["/2.html"]
    assert "每三个月更换一次滤芯。" in reply["results"][0]["snippet"]


async def test_hidden_text_and_menus_are_neither_matched_nor_shown(service, site, page):
    site.serve("/a.css", ".aside { display: none }", "text/css")
    body = "<nav>zeppelin</nav><p>A valve.</p><p class=aside>zeppelin valve</p><p hidden>zeppelin valve</p>"
    site.serve("/", page("Home", body, head="<link rel=stylesheet href=a.css>"))
    assert (await service.ok("WebSearch", query="zeppelin", within=site.url))["results"] == []
    assert "zeppelin" not in str(await service.ok("WebSearch", query="valve", within=site.url))


async def test_nothing_found_says_whether_the_whole_site_was_searched(service, start_site, publish):
    whole, broken = publish(await start_site()), publish(await start_site())
    broken.serve("/parts.html", status=500)
    note = (await service.ok("WebSearch", query="zeppelin", within=whole.url, expected="a blimp"))["note"]
    assert "Nothing matched" in note and "a blimp" in note and "not searched" not in note
    note = (await service.ok("WebSearch", query="relief", within=broken.url))["note"]
    assert "3 of the 4 pages" in note and "500" in note and "may be on a page that was not searched" in note


async def test_a_page_that_failed_is_tried_by_the_next_call(service, site, publish):
    publish(site).serve("/parts.html", status=500)
    await service.ok("WebSearch", query="relief", within=site.url)
    assert paths(await service.ok("WebSearch", query="relief", within=publish(site).url)) == ["/parts.html"]


async def test_a_challenge_is_never_an_empty_site(service, site):
    site.serve("/", "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>Checking your browser")
    assert (await service.error("WebSearch", query="valve", within=site.url))["code"] == "blocked"


async def test_the_most_promising_link_is_followed_first(start_service, site, page):
    service = await start_service(site_seconds=0.5, site_connections=1)
    links = [(site.serve(f"/{n}", page(f"Page {n}"), delay=0.1), f"Chapter {n}") for n in range(200)]
    site.serve("/", page("Home", "", *links, ("/z", "Valves")))
    site.serve("/z", page("Z", VALVE))
    reply = await service.ok("WebSearch", query="relief valve", within=site.url)
    assert paths(reply) == ["/z"]
    assert "of the 202 pages" in reply["note"] and len(site.requests) < 40


async def test_a_page_that_never_answers_does_not_cost_the_reply(start_service, site, publish):
    service = await start_service(deadline_seconds=2.5)
    publish(site).serve("/setup.html", delay=60)
    reply = await service.ok("WebSearch", query="relief valve", within=site.url)
    assert paths(reply)[0] == "/parts.html"
    assert "3 of the 4 pages" in reply["note"]


@pytest.mark.parametrize("generator", ["Sphinx", "Sphinx 4", "MkDocs"])
async def test_a_search_index_spares_the_crawl(service, site, page, generator):
    names = [f"p{n}" for n in range(60)]
    for name in names:
        site.serve(f"/{name}.html", page(name, VALVE if name == "p41" else ""))
    if generator.startswith("Sphinx"):
        head = "<script src=_static/documentation_options.js></script>"
        index = {"docnames": names, "titles": names, "terms": {"valv": 41, "manual": list(range(60))}}
        data = json.dumps(index, separators=",:")
        data = re.sub(r'"(\w+)":', r"\1:", data) if generator == "Sphinx 4" else data
        site.serve("/searchindex.js", f"Search.setIndex({data})", "text/javascript")
    else:
        head = '<script>var base_url = ".";</script>'
        docs = [{"location": f"{name}.html#a", "title": name, "text": VALVE * (name == "p41")} for name in names]
        site.serve("/search/search_index.json", json.dumps({"docs": docs}), "application/json")
    site.serve("/", page("Home", head=head))
    reply = await service.ok("WebSearch", query="valves", within=site.url)
    assert paths(reply) == ["/p41.html"]
    assert "61 of the 61 pages" in reply["note"] and len(site.requests) < 10


async def test_docsify_is_read_from_its_markdown(service, site):
    site.serve("/", "<div id=app></div><script>window.$docsify = {loadSidebar: true}</script>")
    site.serve("/_sidebar.md", "* [Home](/)\n* [Parts](guide/spare parts)", "text/markdown")
    site.serve("/README.md", "# Pumps\n\nWelcome.", "text/markdown")
    site.serve("/guide/spare parts.md", "# Parts\nThe valve opens\nat 12 bar.\n<!-- valve secret -->", "text/markdown")
    reply = await service.ok("WebSearch", query="valve", within=site.url + "/#/guide/parts")
    assert paths(reply) == ["/guide/spare%20parts.md"]
    assert reply["results"][0]["snippet"] == "Parts: The valve opens at 12 bar."


async def test_an_app_is_read_in_the_browser(service, site, page):
    views = {"": page("Home", "", ("#/parts", "Parts")), "#/parts": page("Parts", VALVE)}
    site.serve("/app.js", f"app.innerHTML = {json.dumps(views)}[location.hash]", "text/javascript")
    site.serve("/", "<div id=app></div><script src=app.js></script>")
    assert paths(await service.ok("WebSearch", query="relief valve", within=site.url)) == ["/#/parts"]


async def test_tbs_drops_older_pages(service, site, page):
    site.serve("/", page("Home", "", "/old", "/undated"))
    site.serve("/old", page("Old", VALVE, head="<meta name=date content=2001-02-03>"))
    site.serve("/undated", page("Undated", VALVE))
    assert paths(await service.ok("WebSearch", query="valve", within=site.url, tbs="qdr:y")) == ["/undated"]


async def test_site_falls_back_when_no_engine_answers(service, start_site, publish):
    site = publish(await start_site(PUBLIC))
    reply = await service.ok("WebSearch", query=f"site:public.test:{site.port} relief valve", read=1)
    assert (reply["engine"], paths(reply)[0]) == ("site", "/parts.html")
    assert "12 bar" in reply["results"][0]["content"]
    assert reply["note"].startswith("No engine could be used, so the site itself was searched.")


async def test_site_falls_back_only_when_the_engines_have_no_rows(start_service, start_site, publish):
    engine, site = await start_site(), publish(await start_site(PUBLIC))
    service = await start_service(bing_url=engine.url, search_engines="bing", bing_via="http", search_cache_seconds=0)
    for host, answering in (("public.test", "bing"), ("elsewhere.test", "site")):
        assert not site.connections
        engine.serve("/search", bing_page([Hit("Relief valve", f"https://{host}/{n}", "A valve.") for n in range(10)]))
        reply = await service.ok("WebSearch", query=f"site:http://public.test:{site.port} relief valve")
        assert reply["engine"] == answering


async def test_site_does_not_use_the_allow_list(service, site, publish):
    error = await service.error("WebSearch", query=f"site:http://inside.test:{publish(site).port} valve")
    assert "inside.test could not be searched itself" in error["message"]
    assert not site.connections


async def test_blocked_engines_and_a_site_with_no_match_are_no_empty_list(service, start_site, publish):
    site = publish(await start_site(PUBLIC))
    error = await service.error("WebSearch", query=f"site:public.test:{site.port} zeppelin")
    assert "Searched 4 of the 4 pages" in error["message"]


async def test_a_site_that_refuses_its_pages_is_blocked_not_empty(service, site, page):
    site.serve("/", page("Home", "", "/a"))
    site.serve("/a", status=429, headers={"Retry-After": "100"})
    assert (await service.error("WebSearch", query="valve", within=site.url))["code"] == "blocked"


async def test_a_file_is_found_by_the_links_to_it(service, site, page):
    site.serve("/", page("Home", "", ("/a.pdf", "Relief valve data sheet")))
    reply = await service.ok("WebSearch", query="relief valve", within=site.url)
    assert set(paths(reply)) == {"/", "/a.pdf"}
    assert "Not read" in str(reply["results"]) and "PDFs (1) are not searched" in reply["note"]


async def test_a_footer_and_links_to_other_sites_are_searched(service, site, page):
    footer = "<footer>Call us in Trondheim</footer>"
    site.serve("/", page("Home", footer, "/a"))
    site.serve("/a", page("Friends", footer, ("https://elsewhere.test/", "Zeppelin museum")))
    assert paths(await service.ok("WebSearch", query="Trondheim", within=site.url)) == ["/"]
    assert paths(await service.ok("WebSearch", query="zeppelin", within=site.url)) == ["/a"]


async def test_the_scripts_of_an_allowed_site_reach_no_other(service, site, start_site, page):
    inside = await start_site()
    code = f"fetch('{inside.url}').catch(() => 0).then(() => app.innerHTML = {json.dumps(page('Home', VALVE))})"
    site.serve("/app.js", code, "text/javascript")
    site.serve("/", "<div id=app></div><script src=app.js></script>")
    assert paths(await service.ok("WebSearch", query="relief valve", within=site.url, read=1)) == ["/"]
    assert not inside.connections


async def test_a_name_is_answered_by_its_definition(service, site, page):
    body = (
        "<dl><dt>lock_timeout<dd>Unlike statement_timeout, it is for locks. Set statement_timeout higher, or"
        " statement_timeout comes first.<dt>statement_timeout<dd>Ends a slow query.</dl>"
    )
    site.serve("/", page("Settings", body))
    reply = await service.ok("WebSearch", query="statement_timeout", within=site.url)
    assert reply["results"][0]["snippet"].startswith("statement_timeout: Ends a slow query.")
