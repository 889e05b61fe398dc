import pytest

from app.errors import ToolError
from app.models.catalog import TOOLS

URL = "https://example.com/a"


def parse(tool, **given):
    return TOOLS[tool].arguments.parse(given)


@pytest.mark.parametrize(
    ("tool", "untidy", "clean"),
    [
        ("WebSearch", {"num": "5", "tbs": None, "intent": "", "expected": "None", "read": "null"}, {"num": 5}),
        ("WebSearch", {"num": 50, "tbs": " QDR:D3 "}, {"num": 10, "tbs": "qdr:d3"}),
        ("WebSearch", {"num": 3.0, "tbs": "w"}, {"num": 3, "tbs": "qdr:w"}),
        ("ImageSearch", {"count": "99", "safe_search": "false"}, {"count": 10, "safeSearch": False}),
        ("WebFetch", {"url": URL, "wait_for": ".x", "selector": ""}, {"url": [URL], "waitFor": ".x"}),
        ("WebFetch", {"url": f'["{URL}", "b.example"]'}, {"url": [URL, "https://b.example"]}),
        ("WebFetch", {"url": f"['{URL}']", "format": "Text"}, {"url": [URL], "format": "text"}),
        ("WebFetch", {"url": f"{URL}, {URL}2\n{URL}3"}, {"url": [URL, f"{URL}2", f"{URL}3"]}),
        ("HttpRequest", {"url": f" <{URL}> ", "method": "post"}, {"url": URL, "method": "POST"}),
        ("HttpRequest", {"headers": '{"X-Page": 2, "X-No": null}'}, {"headers": {"X-Page": "2"}}),
        ("HttpRequest", {"body": {"名": [1]}}, {"body": '{"名": [1]}'}),
        ("FileDownload", {"saveDir": None, "filename": "null", "headers": ""}, {}),
    ],
)
def test_untidy_arguments_mean_the_same(tool, untidy, clean):
    required = {"query": "q"} if "Search" in tool else {"url": URL}
    assert parse(tool, **required | untidy) == parse(tool, **required | clean)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("example.com", "https://example.com"),
        ("example.com:8443/a?next=http://b", "https://example.com:8443/a?next=http://b"),
        ("//example.com/a", "https://example.com/a"),
        ("localhost:3000/api", "http://localhost:3000/api"),
        ("192.0.2.1/a", "http://192.0.2.1/a"),
        ("[::1]:8080", "http://[::1]:8080"),
        ("例子.中国/报告", "https://例子.中国/报告"),
    ],
)
def test_a_missing_scheme(given, meant):
    assert parse("HttpRequest", url=given).url == meant


def test_free_text_may_be_the_word_null():
    assert parse("WebSearch", query="null").query == "null"
    assert parse("HttpRequest", url=URL, body="None").body == "None"


def test_the_specified_defaults():
    assert parse("WebSearch", query="q").num == 10
    assert (parse("ImageSearch", query="q").count, parse("ImageSearch", query="q").safe_search) == (5, True)
    assert parse("WebFetch", url=URL).max_length == 8000
    request = parse("HttpRequest", url=URL)
    assert (request.method, request.timeout, request.max_bytes) == ("GET", 30, 10_240)
    assert parse("FileDownload", url=URL).save_dir == "./downloads"


@pytest.mark.parametrize(
    ("tool", "given", "words"),
    [
        ("WebSearch", {}, ["query", "required"]),
        ("WebSearch", {"query": "  "}, ["query"]),
        ("WebSearch", {"query": "q", "num": 0}, ["num", "1 to 10"]),
        ("WebSearch", {"query": "q", "tbs": "last week"}, ["tbs", "qdr:w"]),
        ("WebSearch", {"query": "q", "limit": 3}, ["limit", "intent", "num"]),
        ("WebFetch", {"url": []}, ["url", "1 to 10"]),
        ("WebFetch", {"url": [URL] * 11}, ["url", "1 to 10"]),
        ("WebFetch", {"url": URL, "waitFor": "a", "wait_for": "b"}, ["waitFor", "twice"]),
        ("HttpRequest", {"url": URL, "timeout": 301}, ["timeout", "300"]),
        ("HttpRequest", {"url": URL, "method": "TRACE"}, ["method", "PATCH"]),
        ("HttpRequest", {"url": URL, "headers": {"A": "b\r\nC: d"}}, ["headers", "one line"]),
        ("HttpRequest", {"url": URL, "headers": {"A B": "c"}}, ["headers", "header name"]),
        ("HttpRequest", {"url": URL, "headers": "A: b"}, ["headers", "JSON"]),
    ],
)
def test_a_bad_argument_is_named_with_what_it_takes(tool, given, words):
    with pytest.raises(ToolError) as raised:
        parse(tool, **given)
    assert raised.value.code == "invalid_argument"
    assert all(word in raised.value.message for word in words), raised.value.message


@pytest.mark.parametrize(
    ("tool", "given", "words"),
    [
        ("HttpRequest", {"headers": {f"X-{n}": "y" for n in range(50_000)}}, "at most 100 headers"),
        ("FileDownload", {"headers": {"X": "y" * 64_001}}, "64000 characters"),
        ("WebFetch", {"url": "a" + " " * 1_000_000 + "b"}, "at most 32000"),
        ("WebFetch", {"url": [1.5] * 100_000}, "at most 10"),
    ],
)
def test_arguments_are_bounded(tool, given, words):
    with pytest.raises(ToolError, match=words):
        parse(tool, **{"url": URL} | given)


def test_a_header_named_twice_keeps_both_values():
    headers = {"Accept": "a/b", "accept": "c/d", "cookie": "a=1", "Cookie": "b=2"}
    assert parse("HttpRequest", url=URL, headers=headers).headers == {"Accept": "a/b, c/d", "cookie": "a=1; b=2"}
