"""Starting, queueing, dying and stopping. Only processes that a test itself started are ever signalled."""

import asyncio
import os
import signal
import sys
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
import pytest
from aiohttp import web

from app.browser import faults, pool
from app.errors import ToolError
from support.processes import ROOT
from support.servers import eventually
from tests.browser.pages import FACT, STORY, never, page, render_text, shell

SERVICE = """
import asyncio, os, pathlib, signal, sys
from app.browser import Browser
from support.harness import loopback_network, loopback_settings

async def main():
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, lambda: None)
    settings = loopback_settings(pathlib.Path())
    browser = Browser(settings, loopback_network(settings))
    sys.stdout.buffer.write((await browser.render(sys.argv[1], seconds=40)).html)
    await browser.aclose()

asyncio.run(main())
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and shell scripts")


@pytest.fixture
def folder(monkeypatch):
    """Holds the temporary files of this test's browsers. Short, since Chromium puts a socket in it."""
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.setattr(tempfile, "tempdir", name)
        yield Path(name)


def family(folder):
    """This test's browser processes, found among our descendants by their profile folder."""
    found = {"driver": [], "browser": [], "renderer": [], "network": [], "all": []}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            if f"--user-data-dir={folder}" in command and "--type=" not in command and is_browser(process):
                children = process.children(recursive=True)
                driver = next(parent for parent in process.parents() if parent.ppid() == os.getpid())
                found["driver"].append(driver)
                found["browser"].append(process)
                found["all"] += [driver, process, *children]
                found["renderer"] += (child for child in children if has_switch(child, "--type=renderer"))
                found["network"] += (child for child in children if has_switch(child, "--utility-sub-type=network"))
    return found


def is_browser(process):
    """A wrapper script has the browser's command line too, and so has a child that it has only just forked."""
    return process.num_threads() > 1


def has_switch(process, switch):
    with suppress(psutil.Error):
        return switch in " ".join(process.cmdline())


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.fixture
def held(site):
    """A page whose content arrives once `held.release` is set."""

    async def story(request):
        await site.release.wait()
        return web.Response(text=STORY)

    site.release = asyncio.Event()
    site.handle("/story", story)
    site.serve("/", shell("fetch('/story').then(r => r.text()).then(html => app.innerHTML = html)"))
    return site


@asynccontextmanager
async def service_process(url, folder):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", SERVICE, url),
        cwd=ROOT,
        env={**os.environ, "TMPDIR": str(folder)},
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def test_it_starts_in_the_background_and_leaves_nothing_when_closed(folder, start_browser, monkeypatch):
    monkeypatch.setenv("SOME_SECRET", "hunter2")
    before = dict(os.environ)
    browser = start_browser()
    assert browser.state == "stopped"
    browser.warm_up()
    assert browser.state == "starting"
    await eventually(lambda: browser.state == "ready", 30)
    processes = family(folder)
    (chromium,) = processes["browser"]
    assert "SOME_SECRET" not in chromium.environ() and dict(os.environ) == before
    assert ("--no-sandbox" in chromium.cmdline()) == (is_root() or not browser._settings.browser_sandbox)
    await browser.aclose()
    await eventually(lambda: not any(map(is_alive, processes["all"])))
    assert browser.state == "stopped" and not list(folder.iterdir())


def is_root():
    return sys.platform != "win32" and os.geteuid() == 0


async def test_closing_while_it_starts_leaves_nothing(folder, start_browser):
    browser = start_browser()
    browser.warm_up()
    await browser.aclose()
    assert not family(folder)["all"] and not list(folder.iterdir())


@pytest.mark.slow
async def test_it_stops_when_idle_and_starts_again(folder, start_browser, site):
    browser, url = start_browser(browser_idle_seconds=0.5), site.serve("/", page(STORY))
    for _ in range(2):
        assert FACT in await render_text(browser, url)
        processes = family(folder)["all"]
        await eventually(lambda processes=processes: not any(map(is_alive, processes)))
        assert processes and browser.state == "stopped"


@pytest.mark.slow
async def test_it_is_replaced_after_its_share_of_pages_without_failing_any(folder, start_browser, held, monkeypatch):
    monkeypatch.setattr(pool, "_TABS_PER_BROWSER", 3)
    browser = start_browser()
    slow = asyncio.create_task(render_text(browser, held.url))
    await eventually(lambda: held.seen("/story"), 30)
    (first,) = family(folder)["browser"]
    for _ in range(3):
        assert FACT in await render_text(browser, held.serve("/quick", page(STORY)))
    held.release.set()
    assert FACT in await slow and len(held.seen("/")) == 1
    await eventually(lambda: not is_alive(first))


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["renderer", "network", "browser", "driver"])
async def test_renders_are_tried_again_when_a_process_dies(folder, start_browser, held, victim):
    browser = start_browser()
    renders = asyncio.gather(*(render_text(browser, held.url, 40) for _ in range(2)))
    await eventually(lambda: len(held.seen("/story")) == 2, 30)
    before = family(folder)
    for process in before[victim]:
        process.kill()
    await eventually(lambda: len(held.seen("/story")) == 4, 30)
    held.release.set()
    assert all(FACT in html for html in await renders)

    for process in family(folder)[victim]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert FACT in await render_text(browser, held.url)
    await browser.aclose()
    await eventually(lambda: not any(map(is_alive, before["all"])))
    assert not list(folder.iterdir())


async def test_a_second_crash_is_an_error(folder, start_browser, held):
    render = asyncio.create_task(render_text(start_browser(), held.url, 40))
    for tries in (1, 2):
        await eventually(lambda tries=tries: len(held.seen("/story")) == tries, 30)
        family(folder)["browser"][0].kill()
    with pytest.raises(ToolError, match="crashed"):
        await render


@pytest.mark.slow
@pytest.mark.parametrize("hoard", ["new Array(1e6).fill(1.5)", "new Uint8Array(1e7).fill(1)"])
async def test_a_page_that_allocates_without_end(start_browser, site, hoard):
    browser = start_browser(browser_memory_mb=400)
    with pytest.raises(ToolError, match="WEBTOOLS_BROWSER_MEMORY_MB") as caught:
        await browser.render(site.serve("/", shell(f"for (const kept = []; ; ) kept.push({hoard})")), seconds=25)
    assert caught.value.code == "too_large" and len(site.seen("/")) == 1
    assert FACT in await render_text(browser, site.serve("/next", page(STORY)))


@pytest.mark.slow
async def test_abandoned_renders_leave_no_renderer_behind(folder, start_browser, site):
    browser = start_browser()
    urls = [site.serve("/", page(STORY)), site.handle("/never", never), site.serve("/spin", shell("for (;;);"))]
    await browser.render(urls[0], seconds=25)
    calls = [asyncio.wait_for(browser.render(urls[n % 3], seconds=25), 0.01 + n * 0.1) for n in range(15)]
    results = await asyncio.gather(*calls, return_exceptions=True)
    assert {type(result).__name__ for result in results} <= {"TimeoutError", "Rendered"}
    await eventually(lambda: len(family(folder)["renderer"]) == 2, 20)
    assert browser.waiting == 0 and FACT in await render_text(browser, urls[0])


async def test_the_queue_is_bounded_and_counts_against_the_time(start_browser, held):
    browser = start_browser(browser_pages=1, browser_queue=1)
    first = asyncio.create_task(render_text(browser, held.url))
    second = asyncio.create_task(render_text(browser, held.url, 0.5))
    await eventually(lambda: browser.waiting == 1)
    with pytest.raises(ToolError) as refused:
        await browser.render(held.url, seconds=25)
    with pytest.raises(ToolError, match="busy with other pages") as late:
        await second
    async with browser.page(held.url):
        held.release.set()
    assert (refused.value.code, late.value.code, browser.waiting) == ("busy", "timeout", 0) and FACT in await first


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
async def test_a_signal_to_the_process_group_spares_renders_in_flight(program, folder, held, name):
    async with service_process(held.url, folder) as process:
        await eventually(lambda: held.seen("/story"), 40)
        os.killpg(process.pid, signal.Signals[name])
        held.release.set()
        output, _ = await process.communicate()
    assert FACT in output.decode() and len(held.seen("/")) == 1


@pytest.mark.slow
@posix_only
async def test_nothing_survives_a_killed_service(program, folder, held):
    async with service_process(held.url, folder) as process:
        await eventually(lambda: held.seen("/story"), 40)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    await eventually(lambda: not any(map(is_alive, children)), 30)
    assert len(children) > 3 and not list(folder.iterdir())


@posix_only
async def test_a_missing_or_broken_browser_says_what_to_do(folder, start_browser, site, tmp_path):
    path = tmp_path / "browser"
    browser = start_browser(browser_path=path)
    with pytest.raises(ToolError, match="scripts/install") as caught:
        await browser.render(site.url, seconds=25)
    assert (caught.value.code, browser.state) == ("browser_unavailable", "unavailable")

    path.write_text("#!/bin/sh\necho 'error while loading shared libraries: libnss3.so: not found' >&2\nexit 127")
    path.chmod(0o755)
    with pytest.raises(ToolError, match=r"libnss3\.so is missing"):
        await browser.render(site.url, seconds=25)
    assert not list(folder.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("step", ["app.browser.browser.find_browsers", "app.browser.chromium.launch"])
async def test_an_unforeseen_error_at_launch_is_not_for_good(folder, start_browser, site, monkeypatch, step):
    browser, url = start_browser(), site.serve("/", page(STORY))
    with monkeypatch.context() as patch, pytest.raises(ToolError) as caught:
        patch.setattr(step, lambda *_, **__: 1 / 0)
        await browser.render(url, seconds=25)
    assert (caught.value.code, browser.state) == ("browser_unavailable", "unavailable")
    assert not list(folder.iterdir())
    assert FACT in await render_text(browser, url)


@pytest.mark.parametrize("log", ["Chromium sandboxing failed!", "FATAL: No usable sandbox!"])
def test_a_sandbox_that_cannot_start_names_its_setting(log):
    assert "WEBTOOLS_BROWSER_SANDBOX=false" in faults.launch_failure(log, Path("chrome"), sandboxed=True).message
