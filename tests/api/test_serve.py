"""`webtools serve` as a real process."""

import asyncio
import json
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from app.cli.configure import _key_from
from support.processes import run, run_webtools, serving_process
from support.servers import closed_port, eventually


@pytest.mark.parametrize(
    ("arguments", "settings", "named"),
    [
        (["--host", "0.0.0.0"], {}, "WEBTOOLS_API_KEY"),
        ([], {"host": "::", "api_key": ""}, "WEBTOOLS_API_KEY"),
        (["--port", "eighty"], {}, "--port"),
        ([], {"port": "99999"}, "WEBTOOLS_PORT"),
        ([], {"search_engines": "bing,altavista"}, "WEBTOOLS_SEARCH_ENGINES"),
        ([], {"allow_hosts": "two words"}, "WEBTOOLS_ALLOW_HOSTS"),
        ([], {"proxy": "ftp://me:secret@127.0.0.1"}, "WEBTOOLS_PROXY"),
        ([], {"redis_url": "redis://me:secret@127.0.0.1:port"}, "WEBTOOLS_REDIS_URL"),
        ([], {"api_key_file": "."}, "WEBTOOLS_API_KEY_FILE"),
    ],
)
async def test_a_bad_setting_is_one_line_that_names_it(tmp_path, arguments, settings, named):
    finished = await run_webtools(tmp_path, "serve", *arguments, **settings)
    (line,) = finished.stderr.splitlines()
    assert finished.code == 2
    assert named in line
    assert "secret" not in line


async def test_a_port_in_use_is_one_line_too(tmp_path, site):
    (tmp_path / ".env").write_text(f"WEBTOOLS_PORT={site.port}\n")
    (line,) = (await run_webtools(tmp_path, "serve")).stderr.splitlines()
    assert f"127.0.0.1:{site.port}" in line
    assert "WEBTOOLS_PORT" in line


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_lets_calls_finish_and_leaves_no_process(tmp_path, site, stop):
    async with serving_process(tmp_path) as service:
        url = site.serve("/", "<title>Late</title><p>Worth the wait, all in all.</p>", delay=1)
        call = asyncio.create_task(service.ok("WebFetch", url=url, render="always"))
        await eventually(lambda: site.requests, 30)
        children = psutil.Process(service.process.pid).children(recursive=True)
        service.process.send_signal(stop)
        assert "Worth the wait" in (await call)["content"]
        assert await service.process.wait() == 0
    assert children
    await eventually(lambda: not any(map(is_alive, children)))
    assert len(service.log) == len(service.log_file.read_text().splitlines())
    assert {line["level"] for line in service.log} == {"info"}


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
async def test_the_log_has_one_line_a_call_and_nothing_that_was_sent(tmp_path, site):
    async with serving_process(tmp_path, api_key="secret-key", log_level="debug") as service:
        url = site.serve("/file.txt", "secret-reply", "text/plain") + "?token=secret-query"
        arguments = {"url": url, "method": "POST", "headers": {"X-Key": "secret-header"}, "body": "secret-body"}
        response = await service.client.post("/tools/HttpRequest?secret-own-query", json=arguments)
        await service.error("WebFetch", url=f"127.0.0.1:{closed_port()}/?secret-query")
        saved = await service.ok("FileDownload", url=url)
        await service.client.get(saved["fileUrl"])
        await service.client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": ["secret-body"]})
        await service.client.post("/mcp", headers={"authorization": "Bearer secret-guess"})
    lines = [line for line in service.log if "id" in line]
    assert [line["outcome"] for line in lines] == ["ok", "connection", "ok", "unauthorized"]
    assert (lines[0]["id"], lines[0]["tool"]) == (response.headers["x-request-id"], "HttpRequest")
    assert "secret" not in service.log_file.read_text()
    assert saved["fileUrl"].split("/")[-2] not in service.log_file.read_text()


async def test_a_fault_is_logged_with_its_stack_and_without_its_text():
    script = """
import asyncio, sys
from app.cli.configure import start_logging
async def fail(): raise ValueError(sys.argv[1])
async def main():
    asyncio.create_task(fail())
    await asyncio.sleep(0)
start_logging("info")
asyncio.run(main())
"""
    logged = (await run(sys.executable, "-c", script, "secret")).stderr
    assert json.loads(logged)["exception"] == "ValueError"
    assert "in fail" in logged
    assert "secret" not in logged


@pytest.mark.slow
async def test_a_key_file_is_made_kept_private_and_announced(tmp_path):
    path = tmp_path / "data" / "api-key"
    async with serving_process(tmp_path, api_key_file=path) as service:
        key = path.read_text().strip()
        assert (await service.client.get("/metrics")).status_code == 401
        assert (await service.client.get("/metrics", headers={"authorization": f"Bearer {key}"})).status_code == 200
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert str(path) in service.log_file.read_text()
    assert key not in service.log_file.read_text()
    assert _key_from(path) == key


def test_replicas_that_race_share_one_key(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        (key,) = set(pool.map(_key_from, [tmp_path / "api-key"] * 16))
    assert len(key) > 40
    assert [path.name for path in tmp_path.iterdir()] == ["api-key"]


async def test_the_open_file_limit_is_raised():
    script = (
        "from resource import *; from app.cli.serve import _raise_open_file_limit as up;"
        "setrlimit(RLIMIT_NOFILE, (256, 1024)); up(); print(getrlimit(RLIMIT_NOFILE)[0])"
    )
    assert (await run(sys.executable, "-c", script)).stdout == "1024\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("app.cli", {"pydantic", "argparse"}),
        ("app.cli.dispatch", {"pydantic", "multiprocessing"}),
        ("app.cli.parser", {"fastapi", "httpx", "asyncio", "pydantic_settings"}),
        ("app.cli.call", {"fastapi", "mcp", "playwright", "numpy", "tqdm", "app.reading", "app.search"}),
        ("app.tools.web_fetch", {"app.search", "turbohtml", "python_socks"}),
        ("app.worker_process, app.content.preload", {"asyncio", "pydantic"}),
        ("app.main", {"mcp", "playwright", "numpy", "redis", "trafilatura"}),
    ],
)
async def test_heavy_libraries_wait_until_they_are_used(module, unwanted):
    loaded = (await run(sys.executable, "-c", f"import sys, {module}; print(*sys.modules)")).stdout.split()
    assert set(module.split(", ")) <= set(loaded)
    assert not unwanted.intersection(loaded)
