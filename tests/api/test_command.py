"""The tools from the command line, with no server."""

import asyncio
import json
import os
import pty
import re
import signal
import termios
from contextlib import suppress

import pytest

from app.cli import main
from app.models.catalog import TOOLS
from support.processes import WEBTOOLS, environment, run, run_webtools
from support.samples import drawn_pdf
from support.standins import Hit, StandIn

ARTICLE = f"<title>Tides</title><h1>Tides</h1><p>{'潮汐 follow the moon, twice a day, on most coasts. ' * 5}</p>"


async def on_a_terminal(folder, *arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    options = {"cwd": folder, "env": environment(folder), "stdout": theirs, "stderr": theirs}
    process = await asyncio.create_subprocess_exec(WEBTOOLS, *arguments, **options)
    os.close(theirs)

    def read_all():
        shown = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:  # Linux ends it with EIO.
            while chunk := terminal.read(65536):
                shown += chunk
        return shown.decode()

    shown = await asyncio.to_thread(read_all)
    assert await process.wait() == 0, shown
    return shown


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_argument_is_an_option(tool, capsys, monkeypatch):
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    with pytest.raises(SystemExit, match="0"):
        main([tool.command, "--help"])
    shown = capsys.readouterr().out
    for name, field in tool.arguments.model_fields.items():
        assert (name if field.is_required() else f"--{name.replace('_', '-')}") in shown


async def test_search_joins_its_words_and_lists_results(tmp_path, start_site, site):
    # Only public results are read, so the site plays the proxy through which a public name is reached.
    site.serve("/", ARTICLE)
    hits = [
        Hit("Tide tables", "http://tides.test/", "Tide tables for the coast."),
        Hit("More tide tables", site.url + "/2"),
    ]
    bing = StandIn(await start_site(), "bing", hits)
    finished = await run_webtools(
        tmp_path, "search", "tide", "tables", "-n", "1", "--read", "1", proxy=site.url, **bing.settings
    )
    assert bing.searches[0].query["q"] == "tide tables"
    assert finished.stdout.startswith("1. Tide tables\nhttp://tides.test/\nTide tables for the coast.\n")
    assert "潮汐 follow the moon" in finished.stdout
    assert "More tide tables" not in finished.stdout


@pytest.mark.slow
async def test_images_lists_where_each_picture_is(tmp_path, site):
    bing = StandIn(site)
    finished = await run_webtools(tmp_path, "images", "lighthouse", "--no-safe-search", **bing.settings)
    assert finished.stdout.startswith("1. lighthouse 0 (800x600)\nhttps://site0.test/0.jpg\n")
    assert "pageUrl: https://site0.test/0\n" in finished.stdout


async def test_fetch_sends_only_the_page_down_a_pipe_whatever_the_locale(tmp_path, site):
    env = environment(tmp_path) | {"PYTHONIOENCODING": "ascii"}
    finished = await run(WEBTOOLS, "fetch", f"{site.url}/gone", site.serve("/", ARTICLE), cwd=tmp_path, env=env)
    assert finished.code == 0
    assert finished.stdout.startswith("# Tides\n\n潮汐 follow the moon")
    assert f"Failed: {site.url}/gone (http_status)" in finished.stderr


@pytest.mark.slow
async def test_another_project_s_app_package_is_not_imported(tmp_path, site):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/__init__.py").write_text("raise SystemExit('the wrong app')")
    finished = await run_webtools(tmp_path, "fetch", site.serve("/", ARTICLE), "--json")
    assert (finished.stderr, json.loads(finished.stdout)["title"]) == ("", "Tides")


async def test_request_takes_curl_s_options_and_any_status_is_success(tmp_path, site):
    url = site.serve("/", '{"n": 1}', "application/json", status=404)
    options = ["-X", "put", "-H", "X-One: a:b", "-H", "X-Two: 2", "-d", '{"name": "茶"}']
    finished = await run_webtools(tmp_path, "request", url, *options)
    (seen,) = site.requests
    assert (seen.method, seen.headers["X-One"], seen.headers["X-Two"]) == ("PUT", "a:b", "2")
    assert seen.body.decode() == '{"name": "茶"}'
    assert (finished.code, json.loads(finished.stdout)) == (0, {"n": 1})
    assert finished.stderr.startswith("404 Not Found")


@pytest.mark.slow
async def test_a_body_with_no_method_is_a_post(tmp_path, site):
    await run_webtools(tmp_path, "request", site.serve("/"), "-d", "a=1")
    assert [(seen.method, seen.body) for seen in site.requests] == [("POST", b"a=1")]


async def test_download_prints_the_path_and_draws_a_bar_only_on_a_terminal(tmp_path, site):
    url = site.serve("/zeros.bin", bytes(3_000_000), "application/octet-stream")
    finished = await run_webtools(tmp_path, "download", url, "--save-dir", "data", "-o", "a.bin")
    assert finished.stdout == f"{tmp_path.resolve() / 'downloads/data/a.bin'}\n"
    assert "%" not in finished.stderr
    assert "100%" in await on_a_terminal(tmp_path, "download", url)


async def test_a_page_cannot_command_the_terminal(tmp_path, site):
    shown = await on_a_terminal(
        tmp_path, "request", site.serve("/", "some words \x1b]0;title\x07 and more", "text/plain")
    )
    assert "some words ]0;title and more" in shown


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "settings", "code", "said"),
    [
        ([], {}, 1, "Error (http_status)"),
        (["--max-length", "7"], {}, 2, "500 to 100000"),
        (["--depth", "2"], {}, 2, "--depth"),
        ([], {"max_page_mb": "lots"}, 2, "WEBTOOLS_MAX_PAGE_MB"),
    ],
)
async def test_exit_codes(tmp_path, site, options, settings, code, said):
    finished = await run_webtools(tmp_path, "fetch", site.url, *options, **settings)
    assert (finished.code, finished.stdout) == (code, "")
    assert said in finished.stderr
    assert "Traceback" not in finished.stderr


@pytest.mark.slow
async def test_a_failure_as_json_is_on_stdout(tmp_path, site):
    finished = await run_webtools(tmp_path, "fetch", site.url, "--json")
    assert (finished.code, json.loads(finished.stdout)["error"]["code"]) == (1, "http_status")


@pytest.mark.slow
async def test_ctrl_c_ends_quietly(tmp_path, endless):
    options = {"cwd": tmp_path, "env": environment(tmp_path), "stderr": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(WEBTOOLS, "download", endless.url, **options)
    await asyncio.wait_for(endless.asked.wait(), 30)
    process.send_signal(signal.SIGINT)
    assert (await process.stderr.read(), await process.wait()) == (b"", 130)


@pytest.mark.slow
async def test_a_closed_pipe_ends_quietly(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    options = {"cwd": tmp_path, "stdout": writing, "stderr": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec(WEBTOOLS, "schema", **options)
    os.close(writing)
    assert (await process.stderr.read(), await process.wait()) == (b"", 141)


@pytest.mark.slow
async def test_doctor_fails_when_a_check_does(tmp_path):
    finished = await run_webtools(tmp_path, "doctor", search_engines="duckduckgo")
    assert finished.code == 1
    assert "duckduckgo" in finished.stdout.lower()


async def test_a_body_is_read_from_a_file(tmp_path, site):
    (tmp_path / "body.json").write_bytes(sent := '{\r\n"茶": 1.0}\n'.encode())
    await run_webtools(tmp_path, "request", site.serve("/"), "-d", "@body.json")
    missing = await run_webtools(tmp_path, "request", site.url, "-d", "@other.json")
    assert [(seen.body, seen.headers["content-type"]) for seen in site.requests] == [(sent, "application/json")]
    assert missing.code == 2 and "other.json: No such file" in missing.stderr


async def test_fetch_all_prints_a_document_past_the_limit_of_a_reply(tmp_path, site):
    text = "".join(f"Line {number} of the log.\n" for number in range(10_000))
    finished = await run_webtools(tmp_path, "fetch", "--all", site.serve("/", text, "text/plain"))
    assert (finished.code, finished.stdout) == (0, text) and "offset" not in finished.stderr


@pytest.mark.slow
async def test_fetch_all_joins_the_parts_of_a_long_pdf(tmp_path, site):
    pages = [[f"The tide of day {number} came in {'very ' * (number % 7)}late."] for number in range(1, 302)]
    finished = await run_webtools(tmp_path, "fetch", "--all", site.serve("/", drawn_pdf(*pages), "application/pdf"))
    assert re.findall(r"^\[Page (\d+)\]$", finished.stdout, re.M) == [str(number) for number in range(1, 302)]
    assert "read in 4 parts" in finished.stderr and "nextPage" not in finished.stderr


async def test_clicks_are_repeated_or_given_as_a_list(tmp_path, site):
    too_many = (["--click", "Next"] * 11, ["--click", json.dumps(["Next"] * 11)])
    for options in too_many:
        assert "at most 10" in (await run_webtools(tmp_path, "fetch", site.url, *options)).stderr
