"""WebFetch's `format: map`, and the crawl that it shares with `within`."""

import asyncio
import gzip
import re
import time

import pytest
from aiohttp import web

from app.reading.site import SiteRequest, list_pages
from support.harness import PUBLIC


async def listed(service, url, **arguments):
    """The reply, and its pages' paths with their titles."""
    reply = await service.ok("WebFetch", url=url, format="map", maxLength=100_000, **arguments)
    lines = re.findall(r"(?m)^- (?:\[(.*)\]\(|<)http://[^/]+(.*)[>)]$", reply["content"])
    return reply, {path: title for title, path in lines}


async def test_links_are_followed_under_the_folder_only(service, site, start_site, page):
    other = await start_site()
    links = ("a.html#top", "a.html?utm_source=x", "./", "../blog.html", other.url, "logo.png", "gone.html", "logout")
    site.serve("/docs/index.html", page("Home", "", *links, ("terms.pdf", "Terms")))
    site.serve("/docs/a.html", page("Alpha [1]", "", "deep/中文.html"))
    site.serve("/docs/deep/中文.html", page("深"))
    reply, pages = await listed(service, site.url + "/docs/index.html")
    assert pages == {
        "/docs/index.html": "Home",
        "/docs/a.html": r"Alpha \[1\]",
        "/docs/deep/%E4%B8%AD%E6%96%87.html": "深",
        "/docs/terms.pdf": "Terms",
    }
    assert "note" not in reply
    assert len(site.seen("/docs/a.html")) == 1
    assert not (other.requests or site.seen("/blog.html") or site.seen("/docs/terms.pdf") or site.seen("/docs/logout"))


@pytest.mark.parametrize(
    ("asked", "paths"),
    [
        ("/guide", {"/guide", "/guide/a"}),
        ("/about", {"/about", "/guide", "/guide/a"}),
        ("/docs", {"/docs/intro/hello", "/docs/api"}),
        ("/old/", {"/guide", "/guide/a"}),
        ("/refreshed/", {"/guide", "/guide/a"}),
    ],
)
async def test_the_folder_is_the_one_that_the_caller_means(service, site, page, asked, paths):
    site.serve("/guide", page("Guide", "", "/guide/a", "/about"))
    site.serve("/guide/a", page("A"))
    site.serve("/about", page("About", "", "/guide"))
    site.redirect("/docs", "/docs/intro/hello")
    site.serve("/docs/intro/hello", page("Hello", "", "/docs/api", "/about"))
    site.serve("/docs/api", page("API"))
    site.redirect("/old/", "/guide")
    site.serve("/refreshed/", '<meta http-equiv=refresh content="0; url=/guide">')
    assert set((await listed(service, site.url + asked))[1]) == paths


async def test_a_folder_with_no_page_is_entered_from_the_home_page(service, site, page):
    site.serve("/", page("Home", "", "/docs/a.html", "/b.html"))
    site.serve("/docs/a.html", page("A"))
    assert (await listed(service, site.url + "/docs/"))[1] == {"/docs/a.html": "A"}
    assert (await service.error("WebFetch", url=site.url + "/nothing/", format="map"))["code"] == "http_status"


async def test_sitemaps_and_llms_txt_name_pages_that_no_link_does(service, site, page, sitemap):
    site.serve("/", page("Home"))
    site.serve("/robots.txt", f"Sitemap: {site.url}/maps.xml", "text/plain")
    site.serve("/maps.xml", sitemap(f"{site.url}/one.xml.gz", f"{site.url}/maps.xml", root="sitemapindex"), "text/xml")
    site.serve("/one.xml.gz", gzip.compress(sitemap(f"{site.url}/a?x=1&amp;copy=2").encode()), "application/gzip")
    site.serve("/llms.txt", "# Site\n\n- [Bee](/b.md): on bees", "text/plain")
    site.serve("/a", page("A"))
    site.serve("/b.md", "# Bees\n\nThey hum.", "text/markdown")
    reply, pages = await listed(service, site.url)
    assert pages == {"/": "Home", "/a?x=1&copy=2": "A", "/b.md": "Bees"}
    assert "note" not in reply


@pytest.mark.parametrize("body", [gzip.compress(b" " * 60_000_000), b"\x1f\x8b broken"], ids=["bomb", "damaged"])
async def test_a_sitemap_that_cannot_be_read_is_reported(service, site, page, body):
    site.serve("/", page("Home"))
    site.serve("/robots.txt", f"Sitemap: {site.url}/map.xml.gz", "text/plain")
    site.serve("/map.xml.gz", body, "application/gzip")
    reply, pages = await listed(service, site.url)
    assert pages == {"/": "Home"}
    assert "1 of its sitemaps or indexes went unread" in reply["note"]


async def test_a_site_past_the_limits_is_said_to_have_more(start_service, site, page, sitemap):
    service = await start_service(site_max_pages=40, site_seconds=0.001)
    site.serve("/", page("Home"))
    site.serve("/sitemap.xml", sitemap(*(f"{site.url}/p{n}" for n in range(100))), "text/xml")
    for n in range(100):
        site.serve(f"/p{n}", page(f"P{n}"))
    reply, pages = await listed(service, site.url)
    assert len(pages) == 30
    assert "were not followed" in reply["note"]
    assert "WEBTOOLS_SITE_MAX_PAGES" in reply["note"]


async def test_robots_txt_is_obeyed_whatever_the_setting(service, site, page):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", "text/plain")
    sheet = "<link rel=stylesheet href=/private/a.css>"
    site.serve("/", page("Home", "", "/private/a", "/moved", "/refreshed", head=sheet))
    site.redirect("/moved", "/private/b")
    site.serve("/refreshed", '<meta http-equiv=refresh content="0; url=/private/c">')
    reply, pages = await listed(service, site.url)
    assert pages == {"/": "Home"}
    assert "robots.txt forbids 3 pages" in reply["note"]
    error = await service.error("WebFetch", url=site.url + "/private/", format="map")
    assert error["code"] == "robots_disallowed"
    assert not [request for request in site.requests if request.path.startswith("/private")]


async def test_a_crawl_delay_is_kept(service, site, page):
    times = []

    async def note_time(request):
        times.append(time.monotonic())
        return web.Response(text=page("Page"), content_type="text/html")

    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.3", "text/plain")
    site.serve("/", page("Home", "", *(site.handle(f"/{n}", note_time) for n in range(3))))
    await listed(service, site.url)
    assert times[2] - times[0] > 0.4


async def test_all_calls_to_a_host_share_a_few_connections(start_service, site, page):
    service = await start_service(site_connections=2)
    at_once = most = 0

    async def count(request):
        nonlocal at_once, most
        most = max(most, at_once := at_once + 1)
        await asyncio.sleep(0.02)
        at_once -= 1
        return web.Response(text=page("Page"), content_type="text/html")

    for folder in "ab":
        site.serve(f"/{folder}/", page("Home", "", *(site.handle(f"/{folder}/{n}", count) for n in range(10))))
    replies = await asyncio.gather(*(listed(service, f"{site.url}/{folder}/") for folder in "aba"))
    assert [len(pages) for _, pages in replies] == [11, 11, 11]
    assert most == 2
    assert len(site.seen("/a/0")) == 1


async def test_a_429_pauses_the_crawl_and_the_page_is_asked_for_again(service, site, page):
    times = []

    async def limited(request):
        times.append(time.monotonic())
        if len(times) == 1:
            return web.Response(status=429, headers={"Retry-After": "1"})
        return web.Response(text=page("Late"), content_type="text/html")

    site.serve("/", page("Home", "", site.handle("/a", limited)))
    reply, pages = await listed(service, site.url)
    assert pages["/a"] == "Late"
    assert times[1] - times[0] > 0.95
    assert "limits the rate" in reply["note"]


async def test_a_long_pause_outlasts_the_call(service, site, page):
    site.serve("/", page("Home", "", "/a"))
    site.serve("/a", status=429, headers={"Retry-After": "120"})
    assert "1 page could not be read" in (await listed(service, site.url))[0]["note"]
    asked = len(site.requests)
    await listed(service, site.url)
    assert (await service.error("WebFetch", url=site.url + "/other/", format="map"))["code"] == "blocked"
    assert len(site.requests) == asked


@pytest.mark.parametrize("host", ["127.0.0.1", PUBLIC])
async def test_the_allow_list_serves_no_other_site(service, start_site, page, sitemap, host):
    site, inside = await start_site(host), await start_site()
    site.serve("/robots.txt", f"Sitemap: {inside.url}/map.xml\nSitemap: {site.url}/sitemap.xml", "text/plain")
    site.serve("/sitemap.xml", sitemap(f"{inside.url}/more.xml", root="sitemapindex"), "text/xml")
    sheet = f"<link rel=stylesheet href={inside.url}/a.css>"
    site.serve("/", page("Home", "", inside.url, "/moved", "/refreshed", head=sheet))
    site.redirect("/moved", inside.url)
    site.redirect("/away/", inside.url)
    site.serve("/refreshed", f'<meta http-equiv=refresh content="0; url={inside.url}">')
    assert (await listed(service, site.url))[1] == {"/": "Home"}
    assert (await service.error("WebFetch", url=site.url + "/away/", format="map"))["code"] == "refused_address"
    assert not inside.connections


async def test_what_headers_reached_is_not_given_to_another_caller(service, site, page):
    async def private(request):
        links = ["/secret"] if request.headers.get("Authorization") == "token 12345678" else []
        return web.Response(text=page("Home", "", *links), content_type="text/html")

    site.handle("/", private)
    site.serve("/secret", page("Secret"))
    assert "/secret" in (await listed(service, site.url, headers={"Authorization": "token 12345678"}))[1]
    assert site.seen("/secret")[0].headers["Authorization"] == "token 12345678"
    assert "/secret" not in (await listed(service, site.url))[1]


async def test_the_list_can_be_searched_cut_and_taken_from_sitemaps_alone(service, site, page, sitemap):
    site.serve("/", page("Home", "", "/pumps"))
    site.serve("/sitemap.xml", sitemap(f"{site.url}/valves"), "text/xml")
    site.serve("/pumps", page("Priming a pump"))
    site.serve("/valves", page("Valves"))
    services = service.app.state.services

    async def paths(use_sitemaps=True, **options):
        deadline = asyncio.get_running_loop().time() + 20
        request = SiteRequest(site.url, services.network.policy, deadline, use_sitemaps=use_sitemaps)
        found = await list_pages(services.reader.sites, request, **options)
        return [listed.url.removeprefix(site.url) for listed in found.pages]

    assert await paths(only_sitemaps=True) == ["/valves"]
    assert await paths() == ["/", "/pumps", "/valves"]
    assert await paths(use_sitemaps=False) == ["/", "/pumps"]
    assert await paths(search="prime") == ["/pumps"]
    assert await paths(limit=1) == ["/"]


async def test_sitemaps_are_read_only_until_the_map_is_full(start_service, site, page, sitemap):
    service = await start_service(site_max_pages=8)
    site.serve("/", page("Home"))
    parts = [site.serve(f"/{n}.xml", sitemap(*(f"{site.url}/{n}/{m}" for m in range(9))), "text/xml") for n in range(9)]
    site.serve("/sitemap.xml", sitemap(*parts, root="sitemapindex"), "text/xml")
    assert "6 of its sitemaps or indexes" in (await listed(service, site.url))[0]["note"]
    assert not site.seen("/3.xml")
