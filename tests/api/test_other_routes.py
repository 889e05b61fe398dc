"""`fileUrl`, `/health` and `/metrics`."""

from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.servers import closed_port, eventually

PAGE = "<!doctype html><title>Saved</title><p>A page to keep.</p><script>alert(1)</script>"


@pytest.fixture
async def saved(service, site):
    return await service.ok("FileDownload", url=site.serve("/", PAGE), filename="报告 100%#1.html")


async def test_a_file_url_serves_an_inert_attachment(service, saved):
    response = await service.client.get(saved["fileUrl"])
    assert response.text == PAGE
    assert response.headers["content-disposition"] == f"attachment; filename*=utf-8''{quote(saved['filename'])}"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in response.headers["content-security-policy"]


async def test_a_file_url_takes_ranges_and_head(service, saved):
    part = await service.client.get(saved["fileUrl"], headers={"range": "bytes=2-8"})
    assert (part.status_code, part.text) == (206, PAGE[2:9])
    assert (await service.client.head(saved["fileUrl"])).headers["content-length"] == str(len(PAGE))


async def test_a_wrong_token_or_a_deleted_file_is_404(service, saved):
    guessed = await service.client.get(f"/files/{'0' * 32}/{quote(saved['filename'])}")
    Path(saved["path"]).unlink()
    for response in (guessed, await service.client.get(saved["fileUrl"])):
        assert response.status_code == 404
        assert "24 hours" in response.json()["error"]["message"]


async def test_a_file_url_needs_no_key(start_service, site):
    service = await start_service(api_key="key")
    service.client.headers["authorization"] = "Bearer key"
    saved = await service.ok("FileDownload", url=site.serve("/page.html", PAGE))
    async with httpx.AsyncClient() as stranger:
        assert (await stranger.get(saved["fileUrl"])).text == PAGE


async def test_health_stays_200_and_says_when_there_is_no_browser(start_service, tmp_path):
    service = await start_service(warm=True, browser_path=tmp_path / "missing")
    await eventually(lambda: service.app.state.services.browser.state == "unavailable")
    response = await service.client.get("/health")
    assert (response.status_code, response.json()["ok"], response.json()["browser"]) == (200, True, "unavailable")


async def test_metrics_count_calls_errors_refusals_and_verdicts(start_service, site):
    service = await start_service(search_engines="duckduckgo")
    for url in (site.serve("/"), site.serve("/"), f"127.0.0.1:{closed_port()}"):
        await service.call("HttpRequest", url=url)
    await service.error("WebSearch", query="cats")
    await service.client.get("/health", headers={"host": "rebound.example"})

    families = text_string_to_metric_families((await service.client.get("/metrics")).text)
    samples = {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}
    assert samples["webtools_calls_total", "HttpRequest", "ok"] == 2
    assert samples["webtools_calls_total", "HttpRequest", "connection"] == 1
    assert samples["webtools_call_seconds_count", "HttpRequest"] == 3
    assert samples["webtools_calls_in_flight", "HttpRequest"] == 0
    assert samples["webtools_refusals_total", "forbidden"] == 1
    assert samples["webtools_browser_waiting",] == 0
    assert sum(n for key, n in samples.items() if key[0] == "webtools_engine_verdicts_total" and "duckduckgo" in key)
