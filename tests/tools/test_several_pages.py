"""WebFetch's `read`, and what its other arguments may not be combined with."""

import io
import json
import re
import zipfile

import pytest
from aiohttp import web

from app.api.readable import readable
from app.models.fetch import PagesReply, WebFetchArguments
from app.net.userinfo import without_userinfo
from support.samples import drawn_pdf
from tests.tools.test_web_fetch import article, manual


def size(page):
    return len(page["content"]) + len(json.dumps(page["outline"], ensure_ascii=False) if "outline" in page else "")


async def test_a_later_url_replaces_one_that_fails(service, site):
    urls = [site.serve("/a", article("Ebb.")), f"{site.url}/gone", site.serve("/b", article("Flood.")), site.url]
    reply = await service.ok("WebFetch", url=urls, read=2)
    assert set(reply) == {"ok", "pages", "attempts", "remaining"}
    assert [page["url"] for page in reply["pages"]] == [urls[0], urls[2]]
    assert [attempt["url"] for attempt in reply["attempts"]] == [urls[1]]
    assert reply["remaining"] == [site.url] and not site.seen("/")
    text = readable(PagesReply(**reply)).text
    assert text.index("Ebb.") < text.index(urls[2]) < text.index("Flood.") < text.index(f"Failed: {urls[1]}")


async def test_fewer_pages_than_were_asked_for(service, site):
    reply = await service.ok("WebFetch", url=[site.serve("/a", article()), f"{site.url}/gone"], read=99)
    assert reply["note"].startswith("Only 1 of 2 pages") and "remaining" not in reply
    assert (await service.error("WebFetch", url=f"{site.url}/gone", read=2))["code"] == "http_status"


async def test_a_short_page_leaves_its_share_and_each_long_one_can_be_continued(service, site):
    urls = [site.serve("/a", manual("red")), site.serve("/short", article()), site.serve("/b", manual("blue"))]
    first, short, last = pages = (await service.ok("WebFetch", url=urls, read=3))["pages"]
    assert not short["truncated"] and min(size(first), size(last)) > 8000 / 3
    assert sum(map(size, pages)) <= 8000
    whole = (await service.ok("WebFetch", url=urls[2], maxLength=100_000))["content"]
    site.serve("/b", manual("green"))
    for url, read in ((urls[2], 1), (urls, 3)):
        arguments = {"offset": last["nextOffset"], "snapshot": last["snapshot"], "maxLength": 100_000}
        rest = await service.ok("WebFetch", url=url, read=read, **arguments)
        assert last["content"] + rest.get("pages", [rest])[0]["content"] == whole


@pytest.mark.parametrize("max_length", [500, 2000, 8000])
async def test_the_outline_counts_toward_the_length(service, site, max_length):
    reply = await service.ok("WebFetch", url=site.serve("/a", manual()), maxLength=max_length)
    assert reply["outline"] and size(reply) <= max_length


async def test_a_query_has_an_outline_only_if_nothing_matches(service, site):
    url = site.serve("/a", manual())
    assert "outline" not in await service.ok("WebFetch", url=url, query="zeppelin")
    assert "outline" in await service.ok("WebFetch", url=url, query="submarine")


async def test_a_lone_error_is_said_once(service, site):
    failure = await service.call("WebFetch", url=f"{site.url}/gone")
    assert json.dumps(failure).count("answered 404") == 1
    assert [(attempt["url"], attempt["code"]) for attempt in failure["attempts"]] == [
        (f"{site.url}/gone", "http_status")
    ]


async def test_text_read_with_headers_reaches_no_other_caller(service, site):
    async def private(request):
        allowed = request.headers.get("x-token") == "sesame"
        return web.Response(text=manual(), content_type="text/html", status=200 if allowed else 401)

    url, headers = site.handle("/private", private), {"X-Token": "sesame"}
    first = await service.ok("WebFetch", url=url, headers=headers)
    for snapshot in (first["snapshot"], None):
        arguments = {"url": url, "offset": first["nextOffset"], "snapshot": snapshot}
        asked = len(site.requests)
        await service.ok("WebFetch", headers='{"x-token": "sesame"}', **arguments)
        assert len(site.requests) == asked
        for other in (None, {"X-Token": "guess"}):
            assert (await service.error("WebFetch", headers=other, **arguments))["code"] == "http_status"


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"url": ["http://127.0.0.1:1/", "http://127.0.0.1:2/"], "headers": {"X-Token": "sesame"}}, "headers"),
        ({"click": "Next", "headers": {"X-Token": "sesame"}}, "click"),
        ({"headers": {"X-Token": "sesame\nmore"}}, "headers"),
        ({"click": "Next", "render": "never"}, "render"),
        ({"click": ["Next"] * 11}, "click"),
        ({"click": [{"label": "Next"}]}, "click"),
        ({"read": 0}, "read"),
    ],
)
async def test_arguments_that_do_not_go_together(service, site, arguments, field):
    response = await service.client.post("/tools/WebFetch", json={"url": site.url} | arguments)
    assert response.status_code == 422 and response.json()["error"]["message"].startswith(f"{field}: ")
    assert "sesame" not in response.text and not site.requests


@pytest.mark.parametrize(
    ("given", "steps"),
    [
        (" Show more ", ["Show more"]),
        ('["Next", "Next"]', ["Next", "Next"]),
        ("[role=tab]", ["[role=tab]"]),
        ([2, None, "", "3"], ["2", "3"]),
        (2, ["2"]),
        ("[]", []),
    ],
)
def test_untidy_clicks(given, steps):
    assert WebFetchArguments.parse({"url": "a.test", "click": given}).click == steps


async def test_an_error_does_not_repeat_a_token_that_the_server_quotes(service, site):
    url = site.serve("/", "The token open-sesame is not valid.", "text/plain", status=401)
    failure = await service.call("WebFetch", url=url, headers={"Authorization": "Bearer open-sesame"})
    assert "is not valid" in failure["error"]["message"] and "sesame" not in json.dumps(failure)


@pytest.mark.parametrize("arguments", [{}, {"read": 2}, {"render": "always"}, {"format": "links", "render": "always"}])
async def test_no_reply_repeats_the_password_of_a_url(service, site, arguments):
    site.serve("/a", article('See <a href="b">the tables</a>. <a rel=next href="?page=2">Next</a>'))
    urls = [f"http://me:sesame@{site.address}/{path}" for path in ("gone", "a", "a?2", "b")]
    reply = await service.ok("WebFetch", url=urls, **arguments)
    assert reply["remaining"][-1] == f"{site.url}/b" and "sesame" not in json.dumps(reply)


async def test_the_passages_of_several_pages_share_the_room_and_lead_on(service, site):
    other = manual().replace("The zeppelin weighs 42 kg.", "")
    urls = [site.serve("/a", manual("red")), site.serve("/other", other), site.serve("/b", manual("blue"))]
    first, unmatched, last = (await service.ok("WebFetch", url=urls, read=3, query="zeppelin weight"))["pages"]
    assert "weighs 42 kg" in first["content"] and "weighs 42 kg" in last["content"]
    assert "No passage matches" in unmatched["note"] and size(unmatched) <= 400 and unmatched["nextOffset"]
    offset = re.findall(r"offset (\d+)", last["content"])[-1]
    around = await service.ok("WebFetch", url=urls[2], offset=offset, snapshot=last["snapshot"])
    assert around["content"].endswith("weighs 42 kg.") and len(site.seen("/b")) == 1


@pytest.mark.parametrize("query", [None, "valve"])
async def test_ten_pages_in_the_least_room(service, site, query):
    urls = [site.serve(f"/{number}", manual(number)) for number in range(10)]
    pages = (await service.ok("WebFetch", url=urls, read=10, maxLength=500, query=query))["pages"]
    assert all(page["content"] for page in pages) and len(pages) == 10 and sum(map(size, pages)) <= 500


async def test_a_weak_match_is_called_one(service, site):
    url = site.serve("/a", manual())
    assert "few of query's words" in (await service.ok("WebFetch", url=url, query="zeppelin crew ticket price"))["note"]
    assert "few of" not in (await service.ok("WebFetch", url=url, query="what does the zeppelin weigh"))["note"]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://token@a.test/", "http://a.test/"),
        ("http://me:p@ss@a.test/@me", "http://a.test/@me"),
        ("http://me:p#s/s@a.test/", "http://a.test/"),
        *((url, url) for url in ("http://a.test:80/@me", "http://[::1]/@me", "http://a.test/a:b@c")),
    ],
)
def test_where_the_password_of_a_url_ends(url, shown):
    assert without_userinfo(url) == shown


async def test_next_offset_runs_through_the_parts_of_a_long_pdf(service, site):
    pages = [[f"The tide of day {number} came in {'very ' * (number % 7)}late."] for number in range(1, 302)]
    url = site.serve("/", drawn_pdf(*pages), "application/pdf")
    reply = await service.ok("WebFetch", url=url, maxLength=4000)
    text = reply["content"]
    while reply["truncated"]:
        reply = await service.ok("WebFetch", url=url, offset=reply["nextOffset"], snapshot=reply["snapshot"])
        text += reply["content"]
    assert re.findall(r"^\[Page (\d+)\]$", text, re.M) == [str(number) for number in range(1, 302)]
    assert reply["totalLength"] == len(text) and "nextPage" not in reply


async def test_the_parts_of_two_versions_of_a_pdf_are_not_joined(service, site):
    def serve(word):
        pages = [[f"The {word} of day {number} came {'very ' * (number % 7)}late."] for number in range(1, 302)]
        return site.serve("/", drawn_pdf(*pages), "application/pdf")

    first = await service.ok("WebFetch", url=serve("tide"), maxLength=100_000)
    error = await service.error("WebFetch", url=serve("ship"), offset=first["nextOffset"], snapshot=first["snapshot"])
    assert error["code"] == "page_changed"


async def test_a_long_pdf_in_a_zip_is_continued_unless_the_zip_has_changed(service, site):
    def serve(word):
        pages = [[f"The {word} of day {number} came {'very ' * (number % 7)}late."] for number in range(1, 302)]
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("log.pdf", drawn_pdf(*pages))
        return site.serve("/", file.getvalue(), "application/zip") + "#log.pdf"

    def after(reply):
        return {"offset": reply["nextOffset"], "snapshot": reply["snapshot"], "maxLength": 100_000}

    url = serve("tide")
    first = await service.ok("WebFetch", url=url, maxLength=100_000)
    second = await service.ok("WebFetch", url=url, **after(first))
    assert "The tide of day 101 came" in second["content"]
    assert (await service.error("WebFetch", url=serve("ship"), **after(second)))["code"] == "page_changed"
