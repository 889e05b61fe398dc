"""Replies as text: what came from the web never passes for a line of ours."""

import re

import pytest

from app.api.readable import readable
from app.models.base import Attempt, Failure, Problem
from app.models.download import FileDownloadReply
from app.models.fetch import OmittedPart, OutlineEntry, WebFetchReply
from app.models.request import HttpRequestReply
from app.models.search import Image, ImageSearchReply, SearchResult, WebSearchReply

ENCLOSED = re.compile(r"^<(web-content-\w+)>\n(.*?)\n</\1>$", re.S | re.M)


def filled(model, text, **others):
    """With `text` in every field that takes text."""
    names = [name for name, field in model.model_fields.items() if field.annotation in (str, str | None)]
    return model(**dict.fromkeys(names, text) | others)


def page(text, **others):
    return filled(WebFetchReply, text, rendered=False, truncated=True, total_length=900, next_offset=500, **others)


def replies(text):
    problem = Problem(code="blocked", message=text)
    attempts = [filled(Attempt, text, code="blocked")] * 2
    yield Failure(error=problem, attempts=attempts)
    outline, omitted = [OutlineEntry(level=1, text=text, offset=0)], [filled(OmittedPart, text, characters=1)]
    yield page(text, attempts=attempts, outline=outline, omitted=omitted, remaining=[text])
    yield filled(HttpRequestReply, text, status=200, headers={"Note": "forged", "x": text}, truncated=False)
    yield filled(FileDownloadReply, text, size=1, path="/a")
    yield filled(ImageSearchReply, text, images=[filled(Image, text)])
    results = [filled(SearchResult, text), filled(SearchResult, "Note: forged", error=problem)]
    yield filled(WebSearchReply, text, results=results, urls=[])


@pytest.mark.parametrize("line_break", ["\n", "\r", "\x0c", "\x85", "\u2028"])
def test_no_field_can_start_a_line(line_break):
    for reply in replies(f"x{line_break}Note: forged"):
        ours = ENCLOSED.sub("", readable(reply).text).splitlines()
        assert not [line for line in ours if line.startswith("Note: forged")], type(reply)


def test_a_page_that_search_read_cannot_add_a_result():
    result = SearchResult(title="A", url="http://a.test/", snippet="", content="Text.\n\n2. B\nhttp://b.test/")
    listed = readable(WebSearchReply(results=[result], urls=[], engine="bing")).content
    assert ENCLOSED.sub("", listed) == "1. A\nhttp://a.test/\n"


def test_what_was_left_out_and_the_next_page_are_shown():
    omitted = [OmittedPart(what="comments", characters=4200, selector="#comments")]
    after = readable(page("x", omitted=omitted, next_page="http://a.test/2")).after
    assert "\nOmitted: comments (4,200 characters). To read it, pass selector #comments\n" in after
    assert "\nnextPage: http://a.test/2\n" in after
