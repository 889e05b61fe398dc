"""The engines, and the order in which a query tries them."""

from app.search.engines.baidu import BAIDU
from app.search.engines.base import Engine
from app.search.engines.bing import BING
from app.search.engines.bocha import BOCHA
from app.search.engines.brave import BRAVE
from app.search.engines.brave_web import BRAVE_WEB
from app.search.engines.duckduckgo import DUCKDUCKGO
from app.search.engines.searxng import SEARXNG
from app.search.engines.serper import SERPER
from app.search.engines.so360 import SO360
from app.search.engines.tavily import TAVILY
from app.search.engines.yahoo import YAHOO
from app.search.query import Query
from app.settings import DEFAULT_ENGINES, Settings

ENGINES = {
    engine.name: engine
    for engine in (BING, SEARXNG, BRAVE, BOCHA, TAVILY, SERPER, BAIDU, SO360, DUCKDUCKGO, YAHOO, BRAVE_WEB)
}


def engines_for(query: Query, settings: Settings) -> list[Engine]:
    """The default list is narrowed to the engines that are set up and suit the query. Any other is followed."""
    engines = [ENGINES[name] for name in dict.fromkeys(settings.search_engines)]
    if settings.search_engines != DEFAULT_ENGINES:
        return engines
    suited = (e for e in engines if query.kind in e.endpoints and (query.is_chinese or not e.is_chinese))
    return [engine for engine in suited if not engine.missing_setting(settings)]
