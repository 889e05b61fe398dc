"""Baidu. Its links are opaque redirects, so a row counts only where its `mu` attribute gives the real address."""

from turbohtml import Element

from app.search.dates import read_date
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.parsing import (
    conclude,
    dig,
    image_row,
    is_on,
    items,
    parse_html,
    parse_json,
    text_of,
    tidy,
    web_url,
)
from app.search.query import PAGE_ROWS, Query
from app.search.rows import Row, host_of
from app.settings import Settings

_CHALLENGE_TITLE = "百度安全验证"
_NOT_PAGES = ("recommend_list.baidu.com", "ubs.baidu.com", "www.baidu.com")
_ABSTRACTS = ("[data-module=abstract]", "[class*=summary-gap_]", ".c-abstract", "[class*=content-right_]")


def _request(query: Query, base: str, path: str, fields: dict[str, str | None]) -> EngineRequest:
    return EngineRequest(
        base + path,
        fields,
        headers={"referer": f"{base}/"},
        home=f"{base}/",
        widened_to="any time" if query.period and "gpc" not in fields else None,
        sets_language=query.locale == "zh-CN",
    )


def _web_request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period = query.period
    between = f"stf={period.start.timestamp():.0f},{period.end.timestamp():.0f}|stftype=1" if period else None
    fields = {"wd": query.text, "ie": "utf-8", "gpc": between, "pn": str(query.offset) if query.offset else None}
    return _request(query, base, "/s", fields)


def _row(item: Element, query: Query) -> Row | None:
    url = web_url(item.attr("mu"))
    if item.attr("data-tuiguang") is not None or item.select_one("[data-tuiguang]"):
        return None
    # Of Baidu's own cards, only its encyclopedia is a page to read.
    if any(is_on(url, host) for host in _NOT_PAGES) or (
        item.has_class("result-op") and host_of(url) != "baike.baidu.com"
    ):
        return None
    snippet = text_of(item, *_ABSTRACTS)
    lead = text_of(item, *(f"{abstract} span" for abstract in _ABSTRACTS), ".c-color-gray2")
    date = read_date(lead, query.now)
    return Row(text_of(item, "h3"), url, snippet.removeprefix(lead).lstrip() if date else snippet, date)


def _parse_web(page: str, query: Query) -> Parsed:
    document = parse_html(page)
    return conclude(
        (_row(item, query) for item in document.select("#content_left > :is(.result, .result-op)")),
        challenge=text_of(document, "title") == _CHALLENGE_TITLE,
        empty=document.select_one(".nors") is not None,
    )


def _image_request(query: Query, base: str, settings: Settings) -> EngineRequest:
    base = base.replace("//www.baidu.com", "//image.baidu.com")
    fields = {"tn": "resultjson_com", "word": query.text, "ie": "utf-8", "rn": "30", "pn": str(query.offset)}
    return _request(query, base, "/search/acjson", {**fields})


def _image(item: object) -> Row:
    return image_row(
        parse_html(tidy(dig(item, "fromPageTitle"))).text,
        dig(item, "replaceUrl", 0, "ObjURL") or dig(item, "thumbURL"),
        dig(item, "thumbURL"),
        dig(item, "replaceUrl", 0, "FromURL"),
        f"{dig(item, 'width')}x{dig(item, 'height')}",
    )


def _parse_images(page: str, query: Query) -> Parsed:
    # Baidu escapes apostrophes, which JSON does not allow.
    reply = parse_json(page) or parse_json(page.replace("\\'", "'"))
    refused = dig(reply, "antiFlag") == 1 if reply else _CHALLENGE_TITLE in page
    return conclude(map(_image, items(reply, "data")), challenge=refused, empty=dig(reply, "data") in ([], [{}]))


BAIDU = Engine(
    "baidu",
    {
        "web": Endpoint(_web_request, _parse_web, PAGE_ROWS),
        "images": Endpoint(_image_request, _parse_images, PAGE_ROWS),
    },
    is_chinese=True,
    challenge_hosts=("wappass.baidu.com",),
)
