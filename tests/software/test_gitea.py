"""A real forge: its threads, diffs, files and lists."""

import re
import shutil

import httpx
import pytest

from support.processes import ROOT, require
from tests.software.gitea import COMMENTS, OPENING, OTHER_ISSUES, PASSWORD, PRIVATE, SOURCE, gitea
from tests.software.replies import assert_in_order, words

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
async def repository(tmp_path_factory):
    program = ROOT / ".venv-gitea/bin/gitea"
    if not program.exists() and not shutil.which("micromamba"):
        pytest.skip("Gitea is installed with micromamba, which is absent")
    async with gitea(require(program), tmp_path_factory.mktemp("gitea")) as url:
        yield url


async def test_a_thread_keeps_who_said_what_and_when_and_its_state(fetch, repository):
    reply = await fetch(f"{repository}/issues/1")
    text = words(reply)
    comments = [part for author, body in COMMENTS for part in (f"{author} commented", body)]
    labelled = "alice added the wrong-result label"
    assert_in_order(
        text, "# High water drifts", "Closed", "chen commented", OPENING, labelled, *comments, "alice closed"
    )
    assert len(re.findall(r"commented .*\d{4}-\d\d-\d\d", text)) == len(COMMENTS) + 1
    assert text.count(OPENING) == 1 and "nextPage" not in reply


@pytest.mark.parametrize("style", ["unified", "split"])
async def test_a_diff_keeps_its_markers(fetch, repository, style):
    text = words(await fetch(f"{repository}/pulls/2/files?style={style}"))
    assert_in_order(text, "Use the lunar period", "tides.py", "```diff\n", "\n-PERIOD = 12.0\n+PERIOD = 12.42\n")
    assert text.count("import math") == 1


async def test_a_readme_comes_back_as_it_was_written(fetch, repository):
    assert_in_order(
        words(await fetch(repository)),
        "# Tide tables\n\nPredicts the tide for **any** harbour. 支持中文港口名称。",
        "| Harbour | Range (m) |\n| --- | --- |\n| Skerry | 4.2 |\n| Longsand | 6.8 |",
        "```python\nfor hour in range(24):\n    print(height(hour) * 2)\n```",
        "- [x] Spring tides\n- [ ] Storm surges",
        "Never use it to navigate.",
        "The moon and the sun each add a wave.",
        r"h = A \cos(\omega t)",
        "at any time.[1]",
        "1. Measured from chart datum.",
    )


async def test_a_source_file_has_no_line_numbers(fetch, repository):
    assert f"\n{SOURCE}```" in words(await fetch(f"{repository}/src/branch/main/tides.py"))


async def test_next_page_leads_through_a_list_and_ends(fetch, repository):
    first = await fetch(f"{repository}/issues")
    last = await fetch(first["nextPage"])
    assert_in_order(words(first) + words(last), *reversed(OTHER_ISSUES))
    assert "nextPage" not in last


async def test_click_gives_a_whole_list_and_another_tab(fetch, repository):
    text = words(await fetch(f"{repository}/issues", click=["Next", "Next"]))
    assert [text.count(title) for title in OTHER_ISSUES] == [1] * len(OTHER_ISSUES)
    text = words(await fetch(f"{repository}/pulls/2", click="files changed"))
    assert_in_order(text, "The moon sets the pace.", "\n-PERIOD = 12.0\n+PERIOD = 12.42\n")


@pytest.mark.parametrize("render", ["auto", "always"])
async def test_headers_read_a_private_repository(fetch, service, repository, render):
    root, url = repository.removesuffix("/alice/tides"), repository.replace("tides", "soundings")
    async with httpx.AsyncClient(base_url=root) as client:
        wanted = {"name": render, "scopes": ["read:repository"]}
        token = (await client.post("/api/v1/users/alice/tokens", json=wanted, auth=("alice", PASSWORD))).json()["sha1"]
        await client.post("/user/login", data={"user_name": "alice", "password": PASSWORD})
        cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    raw = f"{url}/raw/branch/main/README.md"
    assert PRIVATE in words(await fetch(url, headers={"Cookie": cookie}, render=render))
    assert PRIVATE in words(await fetch(raw, headers={"Authorization": f"token {token}"}, render=render))
    for address in (url, raw):
        assert not (await service.call("WebFetch", url=address, render=render))["ok"]
