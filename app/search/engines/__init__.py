"""The engines, and the order in which a query tries them."""

from app.search.engines.baidu import BAIDU
from app.search.engines.base import Engine
from app.search.engines.bing import BING
from app.search.engines.brave import BRAVE
from app.search.engines.duckduckgo import DUCKDUCKGO
from app.search.engines.searxng import SEARXNG
from app.search.engines.so360 import SO360
from app.search.query import Query
from app.settings import Settings

ENGINES = {engine.name: engine for engine in (BING, DUCKDUCKGO, BAIDU, SO360, SEARXNG, BRAVE)}


def engines_for(query: Query, settings: Settings) -> list[Engine]:
    if "search_engines" in settings.model_fields_set:
        return [ENGINES[name] for name in dict.fromkeys(settings.search_engines)]
    configured = [SEARXNG] * bool(settings.searxng_url) + [BRAVE] * bool(settings.brave_api_key)
    return [BING, *configured, *([BAIDU, SO360] if query.is_chinese else []), DUCKDUCKGO]
