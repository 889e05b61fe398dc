"""360 Search (so.com)."""

import re

from turbohtml import Element

from app.search.dates import read_date, split_date
from app.search.engines.base import Endpoint, Engine, EngineRequest, Parsed
from app.search.engines.parsing import conclude, is_on, parse_html, text_of, tidy, web_url
from app.search.query import PAGE_ROWS, Query
from app.search.rows import Row, host_of
from app.settings import Settings

# 360's other hosts serve redirects, further searches and its own services.
_OWN_ARTICLES = ("baike.so.com", "wenda.so.com", "wenku.so.com")
_LABELLED_DATE = re.compile(r"时间[:：] ?([\d年月日-]{8,11})")


def _request(query: Query, base: str, settings: Settings) -> EngineRequest:
    period, page = query.period, query.offset // PAGE_ROWS + 1
    return EngineRequest(
        f"{base}/s",
        {"q": query.text, "adv_t": period.menu_unit if period else None, "pn": str(page) if page > 1 else None},
        headers={"referer": f"{base}/"},
        home=f"{base}/",
        widened_to=period.widened_to_menu if period else None,
        sets_language=query.locale == "zh-CN",
    )


def _row(item: Element, query: Query) -> Row | None:
    link = item.select_one("h3 a")
    if link is None:
        return None
    title, url = tidy(link.text), web_url(link.attr("data-mdurl") or link.attr("href"))
    if (is_on(url, "so.com") and host_of(url) not in _OWN_ARTICLES) or is_on(url, "360kan.com"):
        return None
    # Rich cards have no element for their summary: it is what remains of them.
    rest = tidy(item.remove("h3, .g-linkinfo, .res-linkinfo, cite").text)
    date, snippet = split_date(text_of(item, "p.res-desc", ".res-list-summary", ".res-comm-con") or rest, query.now)
    labelled = _LABELLED_DATE.search(rest)
    shown = labelled[1] if labelled else text_of(item, ".gray").rstrip(" -")
    return Row(title, url, snippet, date or read_date(shown, query.now))


def _parse(page: str, query: Query) -> Parsed:
    document = parse_html(page)
    return conclude(
        (_row(item, query) for item in document.select("li.res-list")),
        challenge=text_of(document, "title") == "访问异常页面",
        empty=document.select_one("#no-result") is not None or "抱歉，未找到和" in document.text,
    )


SO360 = Engine(
    "so360", {"web": Endpoint(_request, _parse, PAGE_ROWS)}, is_chinese=True, challenge_hosts=("qcaptcha.so.com",)
)
