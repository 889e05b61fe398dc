"""Loopback stand-ins for the search engines, in each engine's own markup.

bing = StandIn(await start_site(), "bing")     # answers any query with ten relevant rows
service = await start_service(**bing.settings)
bing.answer(DECOY, CHALLENGE, [Hit("Title", url, "Snippet")])    # in turn; the last one repeats
"""

import asyncio
import json
from base64 import urlsafe_b64encode
from html import escape
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

from aiohttp import web

GOOD, DECOY, CHALLENGE, EMPTY, HANG = "good", "decoy", "challenge", "empty", "hang"
KEYED, KEY = ("brave", "bocha", "tavily", "serper"), "stand-in-secret"
HOME = '<form action="/search"><input id="sb_form_q" name="q"><input type="hidden" name="form" value="QBLH"></form>'
DUCKDUCKGO_HOME = (
    '<form action="/html/" method="post"><input name="q"><input type="submit" name="b" value="">'
    '<select name="kl"><option value=""><option value="cn-zh"></select>'
    '<select name="df"><option value=""><option value="d"><option value="w"></select></form>'
)


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str = ""
    date: str = ""
    """As the engine would print it."""


def relevant(query, count=10):
    words = " ".join(word for word in query.split() if not word.startswith("site:"))
    site = next((word[5:] for word in query.split() if word.startswith("site:")), None)
    return [Hit(f"{words} {n}", f"https://{site or f'site{n}.test'}/{n}", f"About {words}.") for n in range(count)]


def unrelated():
    topics = ["Sourdough", "Knitting", "Tulips", "Kayaks", "Violins", "Chess", "Volcanoes", "Origami", "Saffron"]
    return [Hit(topic, f"https://{topic.lower()}.test/", f"{topic}!") for topic in topics]


def fields_of(request, body=None):
    """What a request that a site has seen asks for, in its URL, its form or its JSON."""
    body = request.body if body is None else body
    return dict(request.query) | (json.loads(body) if body.startswith(b"{") else dict(parse_qsl(body.decode())))


def redirect(location):
    return web.Response(status=302, headers={"Location": location})


def _dated(hit, separator):
    return escape(f"{hit.date}{separator}{hit.snippet}" if hit.date else hit.snippet)


def bing_page(hits):
    def row(hit):
        link = f"https://www.bing.com/ck/a?!&amp;p=0&amp;u=a1{urlsafe_b64encode(hit.url.encode()).decode().rstrip('=')}"
        heading = f'<h2><a href="{link}&amp;ntb=1">{escape(hit.title)}</a></h2>'
        return f'<li class="b_algo">{heading}<div class="b_caption"><p>{_dated(hit, " · ")}</p></div></li>'

    advert = '<li class="b_ad"><h2><a href="https://www.bing.com/aclk?x=1">Advert</a></h2></li>'
    rows = "".join(map(row, hits)) or '<li class="b_no">There are no results</li>'
    return f'<ol id="b_results">{advert}{rows}</ol>'


def bing_images(hits):
    def tile(hit):
        facts = {"t": hit.title, "murl": f"{hit.url}.jpg", "turl": f"{hit.url}.small.jpg", "purl": hit.url}
        size = '<div class="img_info"><span class="nowrap">800×600</span></div>'
        return f'<li><div><a class="iusc" m="{escape(json.dumps(facts))}"></a>{size}</div></li>'

    return f'<ul class="dgControl_list">{"".join(map(tile, hits))}</ul>' if hits else bing_page([])


def duckduckgo_page(hits):
    def row(hit):
        link = f"//duckduckgo.com/l/?uddg={quote(hit.url, safe='')}&amp;rut=0"
        return (
            f'<div class="result web-result"><a class="result__a" href="{link}">{escape(hit.title)}</a>'
            f'<a class="result__url"></a><span>{hit.date}</span>'
            f'<a class="result__snippet">{escape(hit.snippet)}</a></div>'
        )

    return "".join(map(row, hits)) or '<div class="no-results">No results.</div>'


def baidu_page(hits):
    def row(hit):
        return (
            f'<div class="result" mu="{escape(hit.url)}"><h3><a href="http://www.baidu.com/link?url=0">'
            f'{escape(hit.title)}</a></h3><div data-module="abstract"><span>{hit.date}</span>{escape(hit.snippet)}'
            "</div></div>"
        )

    return f'<div id="content_left">{"".join(map(row, hits))}</div>' if hits else '<div class="nors"></div>'


def baidu_images(hits):
    def item(hit):
        links = [{"ObjURL": f"{hit.url}.jpg", "FromURL": hit.url}]
        return {"fromPageTitle": f"<strong>{escape(hit.title)}</strong>", "thumbURL": hit.url, "replaceUrl": links}

    return {"data": [*map(item, hits), {}]}


def so360_page(hits):
    def row(hit):
        link = f'<a href="https://www.so.com/link?m=0" data-mdurl="{escape(hit.url)}">{escape(hit.title)}</a>'
        return f'<li class="res-list"><h3>{link}</h3><p class="res-desc">{_dated(hit, " - ")}</p></li>'

    return f"<ul>{''.join(map(row, hits))}</ul>" if hits else '<div id="no-result"></div>'


def searxng_reply(hits):
    def item(hit):
        picture = {"img_src": f"{hit.url}.jpg", "resolution": "800 x 600"}
        return {"title": hit.title, "url": hit.url, "content": hit.snippet, "publishedDate": hit.date or None} | picture

    return {"results": list(map(item, hits)), "unresponsive_engines": []}


def brave_reply(hits):
    rows = [{"title": hit.title, "url": hit.url, "description": hit.snippet, "page_age": hit.date} for hit in hits]
    return {"type": "search"} | ({"web": {"results": rows}} if rows else {})


def brave_images(hits):
    def item(hit):
        links = {"properties": {"url": f"{hit.url}.jpg"}, "thumbnail": {"src": f"{hit.url}.small.jpg"}}
        return {"title": hit.title, "url": hit.url} | links

    return {"type": "images", "results": list(map(item, hits))}


def yahoo_page(hits):
    def row(hit):
        link = f"https://r.search.yahoo.com/_ylt=0/RV=2/RO=10/RU={quote(hit.url, safe='')}/RK=2/RS=0"
        heading = f'<a href="{link}"><div>a.test › x</div><h3><span>{escape(hit.title)}</span></h3></a>'
        snippet = f'<div class="compText aAbs"><p>{_dated(hit, " · ")}</p></div>'
        return f'<li><div class="dd algo algo-sr"><div class="compTitle">{heading}</div>{snippet}</div></li>'

    return f"<ol>{''.join(map(row, hits))}</ol>" if hits else '<div class="dd zrp">Nothing</div>'


def brave_page(hits):
    def row(hit):
        heading = f'<a href="{escape(hit.url)}"><cite>a.test</cite><div class="title">{escape(hit.title)}</div></a>'
        snippet = f'<div class="generic-snippet"><div class="content">{_dated(hit, " - ")}</div></div>'
        return f'<div class="snippet" data-type="web">{heading}{snippet}</div>'

    advert = '<div class="snippet" data-type="ad"><a href="https://advert.test/"><div class="title">Buy</div></a></div>'
    return advert + ("".join(map(row, hits)) or '<div id="bad-results-info-banner">Not many matches</div>')


def bocha_reply(hits):
    def item(hit):
        date = hit.date and f"{hit.date}T00:00:00+08:00"
        return {"name": hit.title, "url": hit.url, "snippet": hit.snippet, "datePublished": date or None}

    return {"code": 200, "data": {"_type": "SearchResponse", "webPages": {"value": list(map(item, hits))}}}


def tavily_reply(hits):
    return {"results": [{"title": h.title, "url": h.url, "content": h.snippet, "published_date": h.date} for h in hits]}


def serper_reply(hits):
    return {"organic": [{"title": h.title, "link": h.url, "snippet": h.snippet, "date": h.date} for h in hits]}


PAGES = {
    "bing": {"/search": bing_page, "/images/search": bing_images},
    "duckduckgo": {"/html/": duckduckgo_page},
    "baidu": {"/s": baidu_page, "/search/acjson": baidu_images},
    "so360": {"/s": so360_page},
    "searxng": {"/search": searxng_reply},
    "brave": {"/res/v1/web/search": brave_reply, "/res/v1/images/search": brave_images},
    "yahoo": {"/search": yahoo_page},
    "brave_web": {"/search": brave_page},
    "bocha": {"/v1/web-search": bocha_reply},
    "tavily": {"/search": tavily_reply},
    "serper": {"/search": serper_reply},
}
CHALLENGES = {
    "bing": '<div class="captcha"><div class="captcha_header">One last step</div><div id="turnstile-widget"></div>',
    "duckduckgo": '<form id="challenge-form"></form>',
    "baidu": "<title>百度安全验证</title>",
    "so360": "<title>访问异常页面</title>",
    "yahoo": '<div class="consent-overlay"><form class="consent-form"></form></div>',
    "brave_web": "<noscript>Brave Search decided to schedule a\n captcha for you.</noscript>",
    "searxng": 429,
    **dict.fromkeys(KEYED, 429),
}


class StandIn:
    """An answer is one of the constants, a list of hits, a status, a page's text, a response, or a function from the
    request to any of those."""

    def __init__(self, site, engine="bing", *answers, delay=0):
        self.site, self.engine, self.delay = site, engine, delay
        self.answer(*answers or [GOOD])
        site.serve("/", HOME, headers={"Set-Cookie": "MUID=visitor; Path=/"})
        for path in PAGES[engine]:
            site.handle(path, self._search)

    @property
    def settings(self):
        return {f"{self.engine}_url": self.site.url} | ({f"{self.engine}_api_key": KEY} if self.engine in KEYED else {})

    @property
    def searches(self):
        return [request for request in self.site.requests if request.path in PAGES[self.engine] and fields_of(request)]

    @property
    def sent(self):
        """The fields of each search."""
        return [fields_of(request) for request in self.searches]

    def answer(self, *answers):
        self._answers = list(answers)

    async def _search(self, request):
        fields = fields_of(request, await request.read())
        if not fields:
            return web.Response(text=DUCKDUCKGO_HOME, content_type="text/html")
        answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        answer = answer(request) if callable(answer) else answer
        await asyncio.sleep(3600 if answer == HANG else self.delay)
        if isinstance(answer, str):
            query = next(fields[name] for name in ("q", "p", "wd", "word", "query") if name in fields)
            named = {GOOD: relevant(query), DECOY: unrelated(), EMPTY: [], CHALLENGE: CHALLENGES[self.engine]}
            answer = named.get(answer, answer)
        if isinstance(answer, list):
            answer = PAGES[self.engine][request.path](answer)
        if isinstance(answer, int):
            return web.Response(status=answer, text="No")
        if isinstance(answer, str):
            return web.Response(text=answer, content_type="text/html")
        return web.json_response(answer) if isinstance(answer, dict) else answer
