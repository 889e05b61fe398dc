"""`dataUrls` names the JSON that a rendered page took its content from."""

import json

import pytest

from tests.browser.pages import STORY, page

BERTHS = [
    {"name": name, "depth": 4.25 + n}
    for n, name in enumerate(["北一号泊位", "南二号泊位", "Old Fish Quay", "Lifeboat Slip"])
]
WORDS = {"title": "All the berths of the harbour, with their depths"} | {
    f"k{n}": f"Unused phrase {n}" for n in range(30)
}
DRAW = "rows => app.innerHTML += rows.map(row => `<p><b>${row.name}</b> is ${row.depth} m deep.</p>`).join('')"


@pytest.fixture
def data_urls(program, service, site):
    async def data_urls(script, body=""):
        site.serve("/berths", json.dumps(BERTHS), "application/json")
        url = site.serve(
            "/", page(f'{body}<div id="app"></div>', f"const get = (...a) => fetch(...a).then(r => r.json()); {script}")
        )
        reply = await service.ok("WebFetch", url=url, render="always")
        assert "Old Fish Quay" in reply["content"]
        return [url.removeprefix(site.url) for url in reply.get("dataUrls", ())]

    return data_urls


async def test_only_the_content_is_named_and_it_can_be_requested(data_urls, service, site):
    site.serve("/zh.json", json.dumps(WORDS), "application/json")
    site.serve(
        "/boot", json.dumps({"theme": "deep", "version": 4.25, "features": ["berths", "harbour"]}), "application/json"
    )
    site.serve("/prefetched", json.dumps([STORY.split("<p>")]), "application/json")
    script = f"""get('/boot'); get('/prefetched'); get('/zh.json').then(t => app.innerHTML += t.title);
        get('/berths?page=1').then({DRAW})"""
    assert await data_urls(script, STORY) == ["/berths?page=1"]
    assert json.loads((await service.ok("HttpRequest", url=f"{site.url}/berths?page=1"))["body"]) == BERTHS


@pytest.mark.parametrize(
    "request_",
    [
        "'/berths?access_token=abc'",
        "'/berths?X-Amz-Signature=abc'",
        "'/berths?apiKey=abc'",
        "'/berths', {headers: {Authorization: 'Bearer abc'}}",
        "'/berths', {method: 'POST', body: '{}'}",
    ],
)
async def test_what_holds_a_secret_or_cannot_be_repeated_is_not(data_urls, request_):
    assert await data_urls(f"get({request_}).then({DRAW})") == []


async def test_at_most_three_and_one_for_the_pages_of_a_list(data_urls):
    queries = ["page=1", "page=2", "author=a", "author=b", "author=c"]
    script = f"(async () => {{for (const q of {queries}) await get('/berths?' + q).then({DRAW})}})()"
    assert await data_urls(script) == ["/berths?page=1", "/berths?author=a", "/berths?author=b"]
