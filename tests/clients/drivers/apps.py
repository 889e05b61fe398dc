"""Runs one app's own client code, with the settings that `webtools connect` printed. Prints what it got, as JSON.

Usage: apps.py APP SETTINGS PAGE
"""

import asyncio
import json
import os
import sys
import tempfile
from types import SimpleNamespace
from unittest.mock import MagicMock

import loopback  # noqa: F401

QUERY = "协程教程"


def firecrawl_py(settings, page):
    names = {}
    exec(settings, names)
    client = names["firecrawl"]

    def error_of(call, *arguments):
        try:
            call(*arguments)
        except Exception as error:  # noqa: BLE001
            return f"{error.status_code} {error}"

    return {
        "page": client.scrape(page, formats=["markdown", "links"]).model_dump(),
        "rows": client.search(QUERY, sources=["web", "images"]).model_dump(),
        "read": client.search(QUERY, scrape_options={"formats": ["markdown"]}).web[0].markdown,
        "map": [link.url for link in client.map(page).links],
        "gone": error_of(client.scrape, f"{page}/gone"),
        "jobs": [error_of(client.crawl, page), error_of(client.batch_scrape, [page])],
    }


def langchain(settings, page):
    names = {}
    exec(settings.replace("https://example.com", page), names)
    search, [document] = names["search"], names["loader"].load()
    return {
        "links": [row["link"] for row in search.results(QUERY, 5) + asyncio.run(search.aresults(QUERY, 5))],
        "snippets": search.run(QUERY),
        "text": document.page_content,
        "title": document.metadata["title"],
    }


def litellm(settings, page):
    import litellm

    found = {name: litellm.search(query=QUERY, search_provider=name) for name in ("searxng", "firecrawl")}
    return {name: response.results[0].model_dump() for name, response in found.items()}


def open_webui(settings, page):
    folder = tempfile.TemporaryDirectory()
    os.environ |= {"FROM_INIT_PY": "true", "DATA_DIR": folder.name, "STATIC_DIR": f"{folder.name}/static"}
    os.environ |= {"WEBUI_SECRET_KEY": "test", "ENABLE_LOCAL_WEB_FETCH": "true", "GLOBAL_LOG_LEVEL": "CRITICAL"}
    os.environ |= {"ENABLE_DB_MIGRATIONS": "false", "VECTOR_DB": "none"}
    # Without an address for Ollama, importing its settings probes for one.
    os.environ["OLLAMA_BASE_URL"] = os.environ["WEBTOOLS_URL"]
    # Its database and sign-in take most of its dependencies, and play no part in a search.
    for name in ("models.config", "models.groups", "utils.oauth"):
        sys.modules[f"open_webui.{name}"] = MagicMock()
    from open_webui.config import DEFAULT_CONFIG as config
    from open_webui.retrieval.web import external, firecrawl, searxng
    from open_webui.retrieval.web.utils import get_web_loader
    from open_webui.utils.session_pool import close_session

    url, key = os.environ["WEBTOOLS_URL"], os.environ["WEBTOOLS_API_KEY"]
    as_firecrawl = {
        "web.loader.engine": "firecrawl",
        "web.loader.firecrawl_api_url": url,
        "web.loader.firecrawl_api_key": key,
    }

    async def search_searxng():
        try:
            return await searxng.search_searxng(os.environ["SEARXNG_QUERY_URL"], QUERY, 3)
        finally:
            await close_session()

    def load(chosen):
        documents = get_web_loader([f"{page}/gone", page], chosen).load()
        return [[document.metadata["source"], document.page_content] for document in documents]

    assert (config["web.search.enable"], config["web.search.engine"]) == (True, "external")
    address = config["web.search.external_web_search_url"], config["web.search.external_web_search_api_key"]
    searches = (
        external.search_external(SimpleNamespace(state=None), *address, QUERY, 3),
        asyncio.run(search_searxng()),
        firecrawl.search_firecrawl(url, key, QUERY, 3),
    )
    return {
        "links": [[row.link for row in rows] for rows in searches],
        "pages": [load(config), load(config | as_firecrawl)],
    }


if __name__ == "__main__":
    app, settings, page = sys.argv[1:]
    print(json.dumps(globals()[app.replace("-", "_")](settings, page), default=str))
