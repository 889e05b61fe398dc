from aiohttp import web

from app.cli.doctor import diagnose, table
from app.search.engines import ENGINES
from app.tools.services import open_services
from support.harness import loopback_network, loopback_settings
from support.servers import closed_port
from support.standins import CHALLENGE, DECOY, GOOD, KEY


async def examine(folder, save=None, **overrides):
    settings = loopback_settings(folder, **overrides)
    async with open_services(settings, network=loopback_network(settings)) as services:
        return {check.name: check for check in await diagnose(services, save)}


async def test_a_healthy_installation(engine, tmp_path):
    engines = [await engine(name) for name in ENGINES]
    given = {name: value for engine in engines for name, value in engine.settings.items()}
    checks = await examine(tmp_path, duckduckgo_via="auto", **given)
    assert [name for name, check in checks.items() if check.ok] == [
        *("browser", "proxy", "DNS", "download folder", "bing", "bing in the browser", "bing images"),
        *("searxng", "searxng images", "brave", "brave images", "bocha", "tavily", "serper", "baidu", "baidu images"),
        *("so360", "duckduckgo", "duckduckgo in the browser", "yahoo", "brave_web"),
    ]
    assert "Cure" not in table(list(checks.values()))
    assert not (tmp_path / "downloads").exists()


async def test_each_failure_has_its_cure_and_its_page_is_saved(engine, tmp_path):
    bing, other = await engine("bing", DECOY), await engine("duckduckgo", CHALLENGE)
    (tmp_path / "file").touch()
    broken = {"browser_path": tmp_path / "none", "download_roots": str(tmp_path / "file" / "downloads")}
    given = bing.settings | other.settings | broken | {"baidu_url": "http://unknown.test"}
    checks = await examine(tmp_path, tmp_path / "pages", **given)
    cures = {
        "browser": "WEBTOOLS_BROWSER_PATH",
        "DNS": "name servers",
        "download folder": "WEBTOOLS_DOWNLOAD_ROOTS",
        "bing": "WEBTOOLS_BROWSER_HEADLESS=false",
        "duckduckgo": "WEBTOOLS_PROXY",
        "so360": "WEBTOOLS_SO360_URL",
    }
    printed = table(list(checks.values()))
    for name, cure in cures.items():
        assert not checks[name].ok
        assert cure in checks[name].cure
    assert "FAILED  sent decoy results" in printed
    assert "challenge-form" in (tmp_path / "pages" / "duckduckgo.html").read_text()


async def test_a_dead_proxy_is_named_without_its_password(tmp_path):
    address = f"127.0.0.1:{closed_port()}"
    given = {"search_engines": "duckduckgo", "duckduckgo_url": "http://public.test", "browser_path": tmp_path / "none"}
    checks = await examine(tmp_path, proxy=f"http://ann:hunter2@{address}", **given)
    assert (checks["proxy"].ok, address in checks["proxy"].detail) == (False, True)
    assert "hunter2" not in table(list(checks.values()))


async def test_a_bad_key_is_named_and_never_shown_or_saved(engine, tmp_path):
    tavily = await engine("tavily", web.json_response({"detail": {"error": f"Invalid key {KEY}"}}, status=401))
    checks = await examine(tmp_path, tmp_path / "pages", browser_path=tmp_path / "none", **tavily.settings)
    assert (checks["tavily"].ok, checks["tavily"].detail) == (False, "rejected the key in WEBTOOLS_TAVILY_API_KEY")
    assert "serper (WEBTOOLS_SERPER_API_KEY)" in checks["other engines"].detail
    assert KEY not in table(list(checks.values())) + (tmp_path / "pages" / "tavily.json").read_text()


async def test_bing_passes_where_another_way_of_naming_the_market_works(engine, tmp_path):
    bing = await engine("bing", lambda request: DECOY if "mkt" in request.query else GOOD)
    checks = await examine(
        tmp_path, search_engines="bing", bing_via="http", browser_path=tmp_path / "none", **bing.settings
    )
    assert checks["bing"].ok
