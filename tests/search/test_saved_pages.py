"""Real result pages, with the rows and verdicts that their index gives."""

import gzip
import json

import pytest

from app.search.engines import ENGINES
from app.search.query import Query

SCRAPED = ("bing", "duckduckgo", "baidu", "so360", "yahoo", "brave_web")


@pytest.fixture(scope="module")
def pages(shared_data):
    folder = shared_data / "serps"
    index = json.loads((folder / "index.json").read_text(encoding="utf-8"))
    return [
        entry
        | {
            "engine": entry["engine"].replace("brave", "brave_web"),
            "html": gzip.decompress((folder / entry["file"]).read_bytes()).decode(),
        }
        for entry in index
    ]


def test_parsers_find_the_rows_as_printed(pages):
    for page in (page for page in pages if page["results"]):
        query = Query.parse(page["query"], page["kind"])
        rows = ENGINES[page["engine"]].endpoints[query.kind].parse(page["html"], query)
        found = [{"title": r.title, "url": r.url, "thumbnail": r.thumbnail, "page": r.page_url} for r in rows]
        assert [{key: value for key, value in row.items() if value} for row in found] == page["results"], page["file"]
        assert all(row.snippet if query.kind == "web" else row.width for row in rows), page["file"]


@pytest.mark.parametrize("name", SCRAPED)
async def test_the_service_gives_each_page_its_verdict(pages, engine, serve, name):
    stand_in = await engine(name)
    service = await serve(stand_in, search_cache_seconds=0)
    for page in (page for page in pages if page["engine"] == name and page.get("quality") != "doubtful"):
        stand_in.answer(page["html"])
        if page["kind"] == "images":
            reply = await service.call("ImageSearch", query=page["query"], count=10)
        else:
            reply = await service.call("WebSearch", query=page["query"] or "anything at all")
        if page["kind"] == "blocked" or page.get("quality") == "decoy":
            assert reply["error"]["code"] == "blocked", page["file"]
            continue
        # Some pages had every link replaced by one URL, which leaves one row.
        expected = list(dict.fromkeys(row["url"] for row in page["results"]))[:10]
        assert [row["url"] for row in reply.get("results", reply.get("images"))] == expected, page["file"]
        assert ("note" not in reply) == (page.get("quality") == "good"), page["file"]
