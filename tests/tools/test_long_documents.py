"""WebFetch on a document that is read in parts."""

import re

from support.samples import drawn_pdf

BOOK = drawn_pdf(*[[f"Berth {n} takes {'icebreakers' if n == 305 else 'ferries'}."] for n in range(1, 311)])


def pages(reply):
    numbers = [int(number) for number in re.findall(r"\[Page (\d+)\]", reply["content"])]
    return numbers[0], numbers[-1]


def serve(site):
    return site.serve("/book.pdf", BOOK, "application/pdf", headers={"ETag": '"1"'})


async def test_next_page_and_a_fragment_reach_the_rest(service, site):
    first = await service.ok("WebFetch", url=serve(site))
    assert pages(first) == (1, 100) and "pages 1-100 of 310" in first["note"]
    assert pages(await service.ok("WebFetch", url=first["nextPage"])) == (101, 200)
    moved = site.redirect("/moved", serve(site))
    assert pages(await service.ok("WebFetch", url=f"{moved}#page=301")) == (301, 310)


async def test_a_saved_file_is_read_from_any_page(service, site):
    saved = await service.ok("FileDownload", url=serve(site))
    assert pages(await service.ok("WebFetch", url=f"{saved['fileUrl']}#page=301")) == (301, 310)


async def test_a_part_that_was_kept_does_not_answer_another_query(service, site):
    url = serve(site)
    await service.ok("WebFetch", url=url)
    assert "Berth 305" in (await service.ok("WebFetch", url=url, query="icebreakers"))["content"]
    assert pages(await service.ok("WebFetch", url=url)) == (1, 100)
    assert not any("if-none-match" in request.headers for request in site.seen("/book.pdf"))
