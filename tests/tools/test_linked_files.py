"""WebFetch and the files that a page leans on: its style sheets, and the document that it frames."""

import asyncio
import time

import pytest

from app.reading import linked
from support.harness import PUBLIC
from support.html_pages import article, page
from support.samples import long_pdf
from support.servers import eventually
from tests.faults import failing_once

HIDES = ".x{display:none}"
TEXT = "<p class=x>Secret</p>"


def linking(*addresses):
    return article(TEXT, head="".join(f"<link rel=stylesheet href='{address}'>" for address in addresses))


async def content(service, url, **arguments):
    return (await service.ok("WebFetch", url=url, **arguments))["content"]


async def test_a_sheet_and_its_imports_are_read_once_for_a_site(service, site):
    site.serve("/css/site.css", "@import url(parts/a.css) screen; @import 'print.css' print;", "text/css")
    site.serve("/css/parts/a.css", f"@import '../site.css'; {HIDES}", "text/css")
    for path in ("/one", "/two"):
        text = await content(service, site.serve(path, linking("css/site.css")))
        assert "survey boat" in text and "Secret" not in text
    assert [len(site.seen(f"/css/{name}.css")) for name in ("site", "parts/a", "print")] == [1, 1, 0]


async def test_pages_that_are_read_together_ask_for_their_sheet_once(service, site):
    site.serve("/site.css", HIDES, "text/css", delay=0.5)
    urls = [site.serve(f"/{number}", linking("site.css")) for number in range(3)]
    pages = (await service.ok("WebFetch", url=urls, read=3))["pages"]
    assert len(pages) == 3 and "Secret" not in str(pages)
    assert len(site.seen("/site.css")) == 1


async def test_a_page_keeps_a_shared_sheet_when_the_other_caller_hangs_up(service, site):
    site.serve("/site.css", HIDES, "text/css", delay=0.5)
    first = asyncio.create_task(content(service, site.serve("/one", linking("site.css"))))
    await eventually(lambda: site.seen("/site.css"))
    second = asyncio.create_task(content(service, site.serve("/two", linking("site.css"))))
    await asyncio.sleep(0.2)
    first.cancel()
    assert "survey boat" in await second and "Secret" not in second.result()


async def test_the_sheets_of_an_empty_shell_are_left_to_the_browser(service, site):
    site.serve("/site.css", HIDES, "text/css")
    site.serve("/app.js", f"app.innerHTML = '<p>The survey boat leaves at noon.</p>{TEXT}'", "text/javascript")
    shell = "<link rel=stylesheet href=site.css><div id=app></div><script src=app.js></script>"
    text = await content(service, site.serve("/", shell))
    assert "survey boat" in text and "Secret" not in text
    assert len(site.seen("/site.css")) == 1


async def test_sheets_apply_in_the_pages_order(service, site):
    site.serve("/hide.css", HIDES, "text/css", delay=0.1)
    site.serve("/show.css", ".x{display:block}", "text/css")
    assert "Secret" in await content(service, site.serve("/one", linking("hide.css", "show.css")))
    assert "Secret" not in await content(service, site.serve("/two", linking("show.css", "hide.css")))


async def test_a_slow_or_broken_sheet_neither_fails_the_page_nor_is_asked_for_again(service, site):
    site.serve("/slow.css", "", "text/css", delay=4)
    site.serve("/broken.css", status=500)
    site.serve("/huge.css", " " * 5_000_000, "text/css")
    site.serve("/good.css", HIDES, "text/css")
    sheets = ("slow.css", "broken.css", "missing.css", "huge.css", "http://[", "good.css")
    for path in ("/one", "/two"):
        text = await content(service, site.serve(path, linking(*sheets)))
        assert "survey boat" in text and "Secret" not in text
    assert len(site.seen("/slow.css")) == len(site.seen("/broken.css")) == 1


def endless_digest(*arguments):
    time.sleep(600)


@pytest.mark.slow
async def test_a_sheet_whose_digest_never_ends_does_not_cost_the_page(start_service, site, monkeypatch):
    service = await start_service(deadline_seconds=10)
    monkeypatch.setattr(linked, "digest_linked", endless_digest)
    monkeypatch.setattr(linked, "_DIGEST_SECONDS", 0)
    site.serve("/a.css", HIDES, "text/css")
    assert "survey boat" in await content(service, site.serve("/", linking("a.css")))


async def test_an_unforeseen_fault_in_a_sheet_costs_neither_the_page_nor_other_sheets(service, site, monkeypatch):
    monkeypatch.setattr(linked, "_fetch", failing_once(linked._fetch))
    site.serve("/b.css", HIDES, "text/css")
    text = await content(service, site.serve("/", linking("a.css", "b.css")))
    assert "survey boat" in text and "Secret" not in text


async def test_only_so_many_sheets_are_read_and_none_of_another_site(service, site, start_site):
    other = await start_site(PUBLIC)
    sheets = [other.serve("/a.css", HIDES, "text/css"), *(f"/many.css?{n}" for n in range(60))]
    assert "Secret" in await content(service, site.serve("/", linking(*sheets)))
    assert not other.seen("/a.css") and len(site.seen("/many.css")) <= 40


async def test_robots_txt_covers_sheets(start_service, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /a.css", "text/plain")
    service = await start_service(respect_robots=True)
    assert "survey boat" in await content(service, site.serve("/", linking("a.css")))
    assert not site.seen("/a.css")


async def test_a_public_page_cannot_lead_to_an_allowed_host(service, site, start_site):
    public = await start_site(PUBLIC)
    public.redirect("/a.css", site.serve("/a.css", HIDES, "text/css"))
    assert "Secret" in await content(service, public.serve("/styled", linking("a.css")))
    file = site.serve("/a.pdf", long_pdf(1), "application/pdf")
    for render in ("never", "always"):
        reply = await service.call("WebFetch", url=public.serve("/", page(f"<embed src='{file}'>")), render=render)
        assert reply["error"]["code"] == "refused_address"
    assert not site.seen("/a.css") and not site.seen("/a.pdf")


@pytest.mark.parametrize(
    ("frame", "render"),
    [
        ("<iframe src='files/a.pdf#toolbar=0'></iframe>", "auto"),
        ("<object data=get type=application/pdf>Your browser cannot show this file.</object>", "auto"),
        ("<iframe src='/pdfjs/web/viewer.html?file=%2Ffiles%2Fa.pdf'></iframe>", "auto"),
        ("<iframe src='/download?id=3'></iframe>", "never"),
        ("<embed src=files/a.pdf>", "always"),
        ("<div id=app></div><script>app.innerHTML = '<embed src=files/a.pdf>'</script>", "auto"),
    ],
)
async def test_a_page_that_only_frames_a_document_gives_it(service, site, frame, render):
    file = long_pdf(1)
    for path in ("/files/a.pdf", "/get", "/download"):
        site.serve(path, file, "application/pdf")
    reply = await service.ok("WebFetch", url=site.serve("/", page(frame)), render=render)
    assert reply["content"].endswith(await content(service, f"{site.url}/get"))
    assert reply["contentType"] == "application/pdf" and "frames" in reply["note"]


async def test_the_words_around_a_framed_document_stay(service, site):
    site.serve("/a.pdf", long_pdf(1), "application/pdf")
    notice = "<h1>Fees</h1><p>These apply from the first of May.</p><iframe src={}></iframe>"
    reply = await service.ok("WebFetch", url=site.serve("/", page(notice.format("a.pdf"))))
    assert "first of May" in reply["content"] and reply["finalUrl"].endswith("/a.pdf")
    reply = await service.ok("WebFetch", url=site.serve("/b", page(notice.format("gone.pdf"))), render="never")
    assert "first of May" in reply["content"] and "gone.pdf, which could not be read" in reply["note"]


async def test_an_article_with_an_embedded_document_is_the_article(service, site):
    assert "survey boat" in await content(service, site.serve("/", article("<embed src=a.pdf>")), render="never")
    assert not site.seen("/a.pdf")
