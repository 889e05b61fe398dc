"""The key, and the Host and Origin checks."""

import pytest

from app.api.guard import origin_of
from app.models.catalog import TOOLS
from support.harness import loopback_settings, running_service

KEY = "correct-horse"
BEARER = {"authorization": f"Bearer {KEY}"}
GUARDED = [("POST", f"{prefix}/tools/{name}") for name in TOOLS for prefix in ("", "/flat")]
GUARDED += [("POST", "/mcp"), ("POST", "/mcp/"), ("GET", "/metrics"), ("GET", "//metrics/")]


@pytest.fixture(scope="module")
async def keyed(tmp_path_factory):
    origins = "https://Chat.example.org/,ui.example.org:3000"
    async with running_service(tmp_path_factory.mktemp("keyed"), api_key=KEY, cors_origins=origins) as service:
        yield service


async def probe(service, site, **headers):
    response = await service.client.post("/tools/HttpRequest", json={"url": site.serve("/")}, headers=headers)
    assert bool(site.requests) == (response.status_code == 200)
    return response


@pytest.mark.parametrize(("method", "path"), GUARDED)
async def test_the_key_guards(keyed, method, path):
    response = await keyed.client.request(method, keyed.url + path)
    assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthorized")
    assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("path", ["/", "/health", "/docs", "/docs/", "/docs/docs.js", "/openapi.json", "/tools"])
async def test_health_docs_and_definitions_need_no_key(keyed, path):
    assert (await keyed.client.get(path, follow_redirects=True)).status_code == 200


@pytest.mark.parametrize("path", ["/docs/%2e%2e/metrics", "/files/%2e%2e/metrics", "/docs/..%2fmetrics"])
async def test_an_open_folder_leads_nowhere_else(keyed, path):
    assert (await keyed.client.get(path)).status_code == 404


@pytest.mark.parametrize(
    ("authorization", "status"),
    [
        (f"Bearer {KEY}", 200),
        (f"bearer  {KEY}", 200),
        (f"Bearer Bearer {KEY}", 200),
        (KEY, 401),
        ("Bearer", 401),
        (f"Bearer {KEY}x", 401),
    ],
)
async def test_only_the_whole_key_passes(keyed, site, authorization, status):
    assert (await probe(keyed, site, authorization=authorization)).status_code == status


async def test_a_token_that_is_not_ascii_is_only_wrong(keyed, site):
    assert (await probe(keyed, site, authorization="Bearer 密钥".encode())).status_code == 401


def test_spaces_are_no_part_of_a_key(tmp_path):
    assert loopback_settings(tmp_path, api_key="key ").api_key == "key"
    assert loopback_settings(tmp_path, api_key="  ").api_key is None


async def test_without_a_key_a_token_is_ignored(service, site):
    assert (await probe(service, site, authorization="Bearer placeholder")).status_code == 200


@pytest.mark.parametrize("host", ["localhost", "LocalHost:8000", "127.0.0.1:9", "[::1]:8000", "app.localhost"])
async def test_loopback_hosts_are_answered(service, site, host):
    assert (await probe(service, site, host=host)).status_code == 200


@pytest.mark.parametrize("host", ["rebound.example:8000", "localhost.example", "127.0.0.1.example", "0.0.0.0"])
async def test_without_a_key_other_hosts_are_refused_with_the_setting(service, site, host):
    response = await probe(service, site, host=host)
    assert (response.status_code, response.json()["error"]["code"]) == (403, "forbidden")
    assert f"WEBTOOLS_PUBLIC_URL=http://{host}" in response.text


@pytest.mark.parametrize("host", ["localhost/health?", "a@localhost", "localhost:80:80", "127.0.0.1 x", ""])
async def test_a_malformed_host_is_refused_even_with_the_key(keyed, site, host):
    assert (await probe(keyed, site, host=host, **BEARER)).status_code in (400, 403)


async def test_with_a_key_any_host_is_answered_and_is_the_public_url(keyed):
    response = await keyed.client.get("/openapi.json", headers={"host": "web_tools:8000"})
    assert response.json()["servers"] == [{"url": "http://web_tools:8000"}]


async def test_the_public_url_is_a_host_an_origin_and_the_base_of_links(start_service, site):
    service = await start_service(public_url="https://Tools.example.org/agent/")
    assert (await probe(service, site, host="tools.example.org")).status_code == 200
    assert (await probe(service, site, origin="https://tools.example.org")).status_code == 200
    saved = await service.ok("FileDownload", url=site.serve("/a.txt", "text", "text/plain"))
    assert saved["fileUrl"].startswith("https://Tools.example.org/agent/files/")


@pytest.mark.parametrize("origin", ["https://stranger.example", "null", "http://127.0.0.1:1", "http://localhost"])
async def test_other_pages_may_not_call(service, site, origin):
    response = await probe(service, site, origin=origin)
    assert response.status_code == 403
    assert f"WEBTOOLS_CORS_ORIGINS={origin}" in response.text
    assert "access-control-allow-origin" not in response.headers


async def test_mcp_has_the_same_checks(service):
    for headers in ({"origin": "https://stranger.example"}, {"host": "rebound.example"}):
        assert (await service.client.post("/mcp", json={}, headers=headers)).json()["error"]["code"] == "forbidden"


async def test_the_service_s_own_pages_may_call(service, site):
    assert (await probe(service, site, origin=service.url)).status_code == 200


@pytest.mark.parametrize("origin", ["https://chat.example.org", "http://ui.example.org:3000"])
async def test_a_listed_origin_passes_its_preflight_and_can_read_refusals(keyed, site, origin):
    asked = "content-type,authorization,x-session-id"
    headers = {"origin": origin, "access-control-request-method": "POST", "access-control-request-headers": asked}
    preflight = await keyed.client.options("/tools/HttpRequest", headers=headers)
    assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (200, asked)
    for given, status in (({}, 401), (BEARER, 200)):
        response = await probe(keyed, site, origin=origin, **given)
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (status, origin)


async def test_the_key_does_not_admit_an_unlisted_origin(keyed, site):
    assert (await probe(keyed, site, origin="http://chat.example.org", **BEARER)).status_code == 403


async def test_a_star_admits_every_origin(start_service, site):
    response = await probe(await start_service(cors_origins="*"), site, origin="https://any.example")
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, "*")


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Example.org:443/chat/", "https://example.org"),
        ("http://example.org:8080", "http://example.org:8080"),
        ("http://[::1]:80/", "http://[::1]"),
        ("https://例子.中国:8443", "https://xn--fsqu00a.xn--fiqs8s:8443"),
        ("chrome-extension://abc", "chrome-extension://abc"),
    ],
)
def test_origins_are_written_as_a_browser_writes_them(url, origin):
    assert origin_of(url) == origin
