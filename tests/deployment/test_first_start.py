"""A machine on which the first browser that is found cannot start its sandbox."""

import shlex
import subprocess
import sys

import pytest

from app.browser import faults, sandbox
from app.browser.locate import find_browser
from support.processes import ROOT, environment, run

DENIED = "FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox!"


@pytest.fixture
def denied(tmp_path):
    """Stands where Playwright puts its download, and fails as that does under AppArmor."""
    program = tmp_path / "browsers/chromium_headless_shell-1/linux/chrome-headless-shell"
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\necho launched >> {tmp_path}/launches\necho '{DENIED}' >&2\nexit 1\n")
    program.chmod(0o755)
    return program


async def try_browser(folder, **settings):
    variables = environment(folder, **settings) | {"PLAYWRIGHT_BROWSERS_PATH": str(folder / "browsers")}
    return await run(sys.executable, "-m", "app.cli.try_browser", env=variables, cwd=ROOT)


@pytest.mark.slow
async def test_an_installed_browser_is_tried_next(tmp_path, denied, monkeypatch):
    if not (working := find_browser(None)):
        pytest.skip("no browser is installed")
    (tmp_path / "chromium-headless-shell").symlink_to(working)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    done = await try_browser(tmp_path)
    assert done.code == 0, done.stderr
    assert done.stdout.strip().endswith("chromium-headless-shell")
    assert (tmp_path / "launches").read_text() == "launched\n"


@pytest.mark.slow
async def test_a_configured_browser_is_never_replaced(tmp_path, denied):
    done = await try_browser(tmp_path, browser_path=denied)
    assert done.code == 1 and "did not start" in done.stderr and not done.stdout


@pytest.mark.parametrize(("folder", "written"), [("plain", "plain"), ("it's $HOME [1]", r"it's $HOME \[1\]")])
def test_the_cure_for_apparmor_writes_a_profile_for_that_browser(tmp_path, monkeypatch, folder, written):
    (switch := tmp_path / "switch").write_text("1\n")
    monkeypatch.setattr(sandbox, "APPARMOR_SWITCH", switch)
    message = faults.launch_failure(DENIED, tmp_path / folder / "chrome", sandboxed=True).message
    assert "SANDBOX=false" not in message
    writing, _, loading = message[message.index("printf") :].partition(" | sudo tee ")
    profile = subprocess.run(writing, shell=True, capture_output=True, text=True, check=True).stdout
    assert f'"{tmp_path}/{written}/chrome" flags=(unconfined) {{\n  userns,\n}}' in profile
    file, *rest = shlex.split(loading)
    assert file.startswith("/etc/apparmor.d/") and rest == ["&&", "sudo", "apparmor_parser", "-r", file]


def test_elsewhere_the_cure_is_user_namespaces(tmp_path, monkeypatch):
    monkeypatch.setattr(sandbox, "APPARMOR_SWITCH", tmp_path / "absent")
    assert "user namespaces" in faults.launch_failure(DENIED, tmp_path, sandboxed=True).message
