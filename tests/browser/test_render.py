"""What a render gives back: its markup, status, notes, screenshot and errors."""

import ssl
import struct

import pytest
import trustme

from app.browser import NotAPage
from app.errors import ToolError
from support.servers import closed_port
from tests.browser.pages import FACT, STORY, SURROUNDINGS, never, page, render_text, shell, streaming


async def failure(browser, url, seconds=25, **options):
    with pytest.raises(ToolError) as caught:
        await browser.render(url, seconds=seconds, **options)
    return caught.value


def png_size(picture):
    assert picture.startswith(b"\x89PNG")
    return struct.unpack(">II", picture[16:24])


async def test_the_status_and_url_are_those_of_the_last_document(browser, site):
    site.serve("/gone", page(STORY), status=410)
    site.serve("/second", page("", "location = '/gone#part'"))
    rendered = await browser.render(site.redirect("/", "/second"), seconds=25)
    assert (rendered.status, rendered.url) == (410, f"{site.url}/gone#part")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "headers"), [(204, {}), (404, {}), (500, {}), (401, {"WWW-Authenticate": "Basic realm=x"})]
)
async def test_an_answer_with_no_body_keeps_its_status(browser, site, status, headers):
    assert (await browser.render(site.serve("/", status=status, headers=headers), seconds=25)).status == status


async def test_images_media_and_fonts_are_skipped_and_keep_their_addresses(browser, site):
    font = "<style>@font-face { font-family: f; src: url(/font) } p { font-family: f }</style>"
    media = "<img src=/photo onerror=\"this.src='/fallback'\"><video src=/film autoplay></video>"
    assert 'src="/photo"' in await render_text(browser, site.serve("/", page(STORY + media, head=font)))
    assert {request.path for request in site.requests} <= {"/", "/favicon.ico"}


async def test_the_user_agent_is_an_ordinary_browser(browser, site):
    html = await render_text(browser, site.serve("/", page(STORY, "document.body.append(navigator.userAgent)")))
    assert "Chrome/" in html and "HeadlessChrome" not in html + str(site.requests[0].headers)


async def test_wait_for_outlasts_the_usual_patience_and_looks_into_shadow_roots(browser, site):
    late = "setTimeout(() => app.attachShadow({mode: 'closed'}).innerHTML = '<b class=price>12 pounds</b>', 4500)"
    url = site.serve("/", page(f"{SURROUNDINGS}<div id=app>Prices</div>", late))
    assert "12 pounds" in await render_text(browser, url, wait_for=".price")


async def test_wait_for_that_never_appears(browser, site):
    error = await failure(browser, site.serve("/", shell("setInterval(() => {}, 100)", STORY)), 4, wait_for=".price")
    assert error.code == "selector_not_found" and ".price" in error.message


async def test_a_selector_holds_the_page_only_while_more_could_come(browser, site):
    count = "n = 0; setInterval(() => ++n == 8 && app.classList.add('ready'), 250)"
    assert 'class="ready"' in await render_text(browser, site.serve("/", shell(count, STORY)), selector=".ready")
    assert (await browser.render(site.serve("/still", page(STORY)), seconds=25, selector=".ready")).note is None


@pytest.mark.parametrize("argument", ["wait_for", "selector"])
@pytest.mark.parametrize("css", ["p[", "text=Skerry", "//p", "p >> b", "');alert(1);('"])
async def test_anything_but_css_is_invalid(browser, site, argument, css):
    assert (await failure(browser, site.serve("/", page(STORY)), **{argument: css})).code == "invalid_argument"


@pytest.mark.parametrize(
    ("content_type", "headers"),
    [
        ("application/pdf", {}),
        ("application/octet-stream", {}),
        ("image/png", {}),
        ("text/csv", {"Content-Disposition": "attachment"}),
    ],
)
@pytest.mark.parametrize("path", ["/file", "/redirect", "/script"])
async def test_a_file_is_not_a_page(browser, site, content_type, headers, path):
    file = site.serve("/file", b"%PDF-1.4\n\0\1", content_type, headers=headers)
    site.redirect("/redirect", file)
    site.serve("/script", page("Your download will start in a moment.", "location = '/file'"))
    with pytest.raises(NotAPage) as caught:
        await browser.render(site.url + path, seconds=25)
    assert caught.value.url == file


async def test_an_article_that_also_starts_a_download_is_kept(browser, site):
    file = site.serve("/file.zip", b"PK\3\4", "application/zip")
    url = site.serve("/", page(STORY + SURROUNDINGS, "setTimeout(() => location = '/file.zip', 50)"))
    rendered = await browser.render(url, seconds=25)
    assert FACT in rendered.html.decode() and rendered.url == url and file in rendered.note


async def test_a_link_into_an_app_leaves_the_page_readable(browser, site):
    url = site.serve("/", page(STORY, "setTimeout(() => location = 'reader-app://open', 50)"))
    assert FACT in await render_text(browser, url)


@pytest.mark.slow
async def test_network_failures_name_their_true_cause(browser, site, start_site):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    causes = {
        "http://missing.test/": "dns",
        f"http://127.0.0.1:{closed_port()}/": "connection",
        site.serve_raw("/hang-up", b""): "connection",
        (await start_site(ssl_context=context)).url: "tls",
        site.redirect("/loop", "/loop"): "too_many_redirects",
        site.redirect("/scheme", "data:text/html,hello"): "refused_address",
    }
    for number, (target, code) in enumerate(causes.items()):
        assert (await failure(browser, target)).code == code, target
        assert (await failure(browser, site.serve(f"/{number}", page("", f"location = '{target}'")))).code == code, (
            target
        )


@pytest.mark.slow
async def test_a_server_that_sends_nothing_to_read_times_out(browser, site):
    assert (await failure(browser, site.handle("/silent", never), 1)).code == "timeout"
    assert (
        await failure(browser, site.handle("/head", streaming("text/html", "<title>x</title>")), 2)
    ).code == "timeout"


@pytest.mark.slow
async def test_a_document_that_never_ends_is_read_as_far_as_it_came(browser, site):
    rendered = await browser.render(site.handle("/", streaming("text/html", STORY + SURROUNDINGS * 2)), seconds=25)
    assert FACT in rendered.html.decode() and "incomplete" in rendered.note


async def test_a_page_that_grows_without_end_is_read_with_a_note(browser, site):
    ticker = "setInterval(() => app.append('Another ship has passed. '), 100)"
    rendered = await browser.render(site.serve("/", shell(ticker, STORY)), seconds=4)
    assert b"Another ship" in rendered.html and "still loading or changing" in rendered.note


async def test_an_article_that_keeps_reloading_is_read(browser, site):
    url = site.serve("/", page(STORY + SURROUNDINGS, head="<meta http-equiv=refresh content=1>"))
    assert FACT in await render_text(browser, url)


@pytest.mark.parametrize(("status", "noted"), [(503, True), (401, False)])
async def test_failed_data_requests_are_noted_when_they_may_matter(browser, site, status, noted):
    site.serve("/api/comments", "{}", "application/json", status=status)
    rendered = await browser.render(site.serve("/", shell("fetch('/api/comments?key=1')", STORY)), seconds=25)
    expected = f"The page may be incomplete: its request for {site.url}/api/comments failed (status {status})."
    assert rendered.note == (expected if noted else None)


@pytest.mark.slow
async def test_a_page_past_the_size_limit_is_refused(start_browser, site):
    browser = start_browser(max_page_mb=0.5)
    sent = site.handle("/sent", streaming("text/html", *["<p>" + "word " * 20_000] * 10))
    built = site.serve("/built", shell("app.textContent = '字'.repeat(200000)"))
    for url in (sent, built):
        assert (await failure(browser, url)).code == "too_large"


async def test_a_screenshot_shows_the_whole_page_with_its_images(browser, site):
    site.serve(
        "/photo.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='500'/>", "image/svg+xml", delay=0.3
    )
    body = "<div style='height:9000px'>Top</div><img src=/photo.svg loading=lazy style='display:block'>"
    rendered = await browser.render(
        site.serve("/", page(body, head="<style>body{margin:0}</style>")), seconds=25, screenshot=True
    )
    assert png_size(rendered.screenshot) == (1280, 9500) and rendered.note is None


async def test_a_screenshot_is_cut_at_a_height(browser, site):
    url = site.serve("/", page(f"<div style='height:90000px'>{STORY}</div>"))
    rendered = await browser.render(url, seconds=25, screenshot=True)
    assert png_size(rendered.screenshot) == (1280, 16_000) and "top 16,000" in rendered.note


async def test_a_lent_page_can_be_driven_in_a_locale(browser, site):
    url = site.serve("/", page("<form action=/found><input name=q></form>"))
    site.serve("/found", page(STORY))
    async with browser.page(url, locale="zh-CN") as lent:
        await lent.goto(url)
        await lent.fill("input", "灯塔")
        await lent.press("input", "Enter")
        await lent.wait_for_selector("h1")
    (search,) = site.seen("/found")
    assert search.query == {"q": "灯塔"} and search.headers["Accept-Language"].startswith("zh-CN")


async def test_errors_of_a_lent_page_become_tool_errors(browser, site):
    for url, code in {
        site.handle("/", never): "timeout",
        site.redirect("/away", "http://missing.test/"): "dns",
    }.items():
        with pytest.raises(ToolError) as caught:
            async with browser.page(url) as lent:
                await lent.goto(url, timeout=500 if code == "timeout" else 20_000)
        assert caught.value.code == code
