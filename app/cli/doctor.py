"""`webtools doctor`: checks an installation and each search engine, and names the cure for what fails."""

import asyncio
import tempfile
import textwrap
from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import httpx

from app.browser.locate import find_browser
from app.cli import exits
from app.cli.configure import load_settings, start_logging
from app.errors import ToolError
from app.net.urls import port_of
from app.search.answer import OTHER_ROUTES
from app.search.client import EngineClient
from app.search.engines import ENGINES
from app.search.engines.base import Engine
from app.search.query import Query
from app.search.report import EngineVerdict, Report, Transport, label, timed_out
from app.settings import Settings
from app.tools.services import Services, open_services

_SECONDS = 9
_WIDTH = 100
# Engines answer popular queries from a cache even for clients that they refuse, so only rare ones prove anything.
_ENGLISH = "tardigrade desiccation trehalose vitrification"
_CHINESE = "水熊虫脱水休眠海藻糖机制"
_PICTURE = "tardigrade electron micrograph"
_CHINESE_PICTURE = "水熊虫电子显微镜"
_INSTALL_BROWSER = "Run scripts/install, or set WEBTOOLS_BROWSER_PATH to Chromium, Chrome or Edge."


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    ok: bool
    detail: str
    cure: str = ""


def doctor(options: Namespace) -> int:
    settings = load_settings()
    start_logging("error")
    checks = asyncio.run(_open_and_diagnose(settings, options.save))
    print(table(checks))
    return exits.OK if all(check.ok for check in checks) else exits.FAILED


async def _open_and_diagnose(settings: Settings, save: Path | None) -> list[Check]:
    async with open_services(settings) as services:
        return await diagnose(services, save)


async def diagnose(services: Services, save: Path | None) -> list[Check]:
    """All checks at once. With `save`, each engine's page is kept in that folder."""
    settings = services.settings
    # A Chinese query goes to every engine that is in use.
    clients = services.search.clients_for(Query.parse(_CHINESE))
    probes: dict[str, tuple[EngineClient, Transport, Query]] = {}
    for client in clients:
        name = client.engine.name
        words, picture = (_CHINESE, _CHINESE_PICTURE) if client.engine.is_chinese else (_ENGLISH, _PICTURE)
        query = Query.parse(words)
        probes |= {label(name, transport): (client, transport, query) for transport in client.transports}
        if "images" in client.engine.endpoints:
            probes[f"{name} images"] = client, client.transports[0], Query.parse(picture, "images", safe="off")
    urls = [httpx.URL(url) for client in clients if (url := getattr(settings, client.engine.url_setting))]
    browser, dns, answers = await asyncio.gather(
        _check_browser(services),
        _check_dns(services, urls),
        asyncio.gather(*(_probe(*probe, settings) for probe in probes.values())),
    )
    reports = dict(zip(probes, answers, strict=True))
    checks = [browser, _check_proxy(services, urls, answers), dns, _check_downloads(services.roots.default)]
    checks += [_check_engine(name, report, ENGINES[report.engine]) for name, report in reports.items()]
    if unused := [engine for engine in ENGINES.values() if all(client.engine is not engine for client in clients)]:
        checks.append(_check_unused(unused, settings))
    return [*checks, _save_pages(reports, save)] if save else checks


def table(checks: list[Check]) -> str:
    width = max(len(check.name) for check in checks)
    lines = []
    for check in checks:
        lead = f"{check.name:{width}}  {'ok' if check.ok else 'FAILED':6}  "
        indent = " " * len(lead)
        lines.append(_wrap(check.detail, lead, indent))
        if check.cure:
            lines.append(_wrap(f"Cure: {check.cure}", indent, indent))
    return "\n".join(lines)


def _wrap(text: str, first: str, indent: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


async def _check_browser(services: Services) -> Check:
    settings = services.settings
    path = find_browser(settings.browser_path, headless=settings.browser_headless)
    if path is None:
        return Check("browser", False, "none found; pages that need scripts cannot be read", _INSTALL_BROWSER)
    try:
        async with asyncio.timeout(_SECONDS):
            path = await services.browser.start()
    except TimeoutError:
        return Check("browser", False, f"{path} did not start in {_SECONDS} s", _INSTALL_BROWSER)
    except ToolError as error:
        return Check("browser", False, f"{path} did not start", error.message)
    return Check("browser", True, str(path))


def _check_proxy(services: Services, urls: list[httpx.URL], reports: list[Report]) -> Check:
    cure = "Check WEBTOOLS_PROXY (else HTTPS_PROXY) and its credentials, or set WEBTOOLS_PROXY=none."
    upstream = services.network.router.upstream
    try:
        chosen = {upstream.choose(url.host, port_of(url), secure=url.scheme == "https") for url in urls}
    except ToolError as error:
        return Check("proxy", False, error.message, cure)
    # Without the credentials, since this table ends up in bug reports.
    shown = ", ".join(sorted(proxy.rpartition("@")[2].rpartition("//")[2] for proxy in chosen if proxy))
    if not shown:
        return Check("proxy", True, "none is used for the engines")
    if all(
        report.verdict in (EngineVerdict.UNREACHABLE, EngineVerdict.UNAVAILABLE, EngineVerdict.UNSUITED)
        for report in reports
    ):
        return Check("proxy", False, f"no engine was reached through {shown}", cure)
    return Check("proxy", True, shown)


async def _check_dns(services: Services, urls: list[httpx.URL]) -> Check:
    network = services.network
    policy = network.policy.also_allowing(map(str, urls))

    async def fails(url: httpx.URL) -> bool:
        try:
            async with asyncio.timeout(_SECONDS):
                await network.router.route(policy, url.host, port_of(url), secure=url.scheme == "https")
        except TimeoutError:
            return True
        except ToolError as error:
            return error.code == "dns"
        return False

    failures = await asyncio.gather(*map(fails, urls))
    if names := ", ".join(dict.fromkeys(url.host for url, failed in zip(urls, failures, strict=True) if failed)):
        cure = "Check this machine's name servers, or set WEBTOOLS_PROXY, which then resolves names."
        return Check("DNS", False, f"could not resolve {names}", cure)
    return Check("DNS", True, "the engines' names resolve, or the proxy resolves them")


def _check_downloads(root: Path) -> Check:
    try:
        # The folder is made by the first download, so a check should not leave one behind.
        with tempfile.TemporaryFile(dir=next(path for path in (root, *root.parents) if path.exists())) as file:
            file.write(b"test")
    except OSError as fault:
        cure = "Make it writable, or set WEBTOOLS_DOWNLOAD_ROOTS to a folder that is."
        return Check("download folder", False, f"{root}: {fault.strerror}", cure)
    return Check("download folder", True, str(root))


async def _probe(client: EngineClient, transport: Transport, query: Query, settings: Settings) -> Report:
    """Bypasses the cache and the rests, and changes neither. After a decoy it asks in the engine's other ways."""
    if report := client.unsuited(query):
        return report
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS):
            # A search reaches the browser with the last way, after decoys, and there may be time for only one.
            for variant in sorted(range(client.engine.variants), reverse=transport == "browser"):
                await client.pacer.take_turn(settings.search_overlap_seconds)
                report = await client.ask(transport, replace(query, variant=variant))
                if report.verdict is not EngineVerdict.DECOY:
                    break
    return report or timed_out(client.engine.name, transport, _SECONDS)


def _check_unused(engines: list[Engine], settings: Settings) -> Check:
    reasons = (f"{e.name} ({e.missing_setting(settings) or 'WEBTOOLS_SEARCH_ENGINES'})" for e in engines)
    return Check("other engines", True, f"not in use, so not asked: {', '.join(reasons)}")


def _check_engine(name: str, report: Report, engine: Engine) -> Check:
    if report.verdict is EngineVerdict.RESULTS:
        return Check(name, True, f"{len(report.rows)} relevant results")
    setting = engine.variable("url")
    cures = {
        EngineVerdict.UNREACHABLE: f"Check {setting}, set WEBTOOLS_PROXY, or leave it out of WEBTOOLS_SEARCH_ENGINES.",
        EngineVerdict.UNRECOGNISED: (
            f"Check {setting}. If it is right, the page has changed: report it, with --save DIR."
        ),
        EngineVerdict.ERROR: f"Check {setting}, or try later. {engine.advice}",
        EngineVerdict.UNAVAILABLE: f"See the browser's row, or set {engine.variable('via')}=http.",
        EngineVerdict.BAD_KEY: f"Check {engine.key_variable} and its account, or unset it.",
        EngineVerdict.RATE_LIMITED: "Try again later. If searches meet this often, raise WEBTOOLS_SEARCH_PACE_SECONDS.",
        EngineVerdict.INCOMPLETE: "Check the instance's own engines, on its /stats page.",
        EngineVerdict.UNSUITED: "Set that, or leave the engine out of WEBTOOLS_SEARCH_ENGINES.",
    }
    return Check(name, False, report.detail, cures.get(report.verdict, f"{engine.advice} {OTHER_ROUTES}.").strip())


def _save_pages(reports: dict[str, Report], folder: Path) -> Check:
    pages = {name: report.page for name, report in reports.items() if report.page}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, page in pages.items():
            path = folder / f"{name.replace(' ', '-')}.{'json' if page.startswith('{') else 'html'}"
            path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as fault:
        return Check("saved pages", False, f"{folder}: {fault.strerror}", "Give --save a folder that can be written.")
    return Check("saved pages", True, f"{len(pages)} in {folder}; they may show your address and location")
