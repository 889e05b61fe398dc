import shutil
import subprocess
import sys

import pytest

from app.browser.locate import find_browser
from support.processes import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are not Windows programs")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a stand-in program on a machine that has no other browser."""
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: found if str(tmp_path) in (found := str(which(name))) else None)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))

    def write(name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return path

    return write


def test_each_better_browser_is_preferred(install):
    assert find_browser(None) is None
    for name in (
        "bin/microsoft-edge",
        "bin/google-chrome",
        "bin/chromium",
        "chromium-1200/chrome-linux64/chrome",
        "bin/chromium-headless-shell",
        "chromium_headless_shell-999/chrome-linux/headless_shell",
        "chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell",
    ):
        assert install(name) == find_browser(None)


def test_a_visible_browser_is_never_the_shell(install):
    install("bin/chromium-headless-shell")
    assert install("bin/google-chrome") == find_browser(None, headless=False)


def test_a_configured_browser_is_never_replaced(install, tmp_path):
    install("bin/chromium")
    assert find_browser(tmp_path / "mine") is None
    assert install("mine") == find_browser(tmp_path / "mine")


def test_playwright_is_not_imported_until_a_browser_starts():
    check = "import sys, app.browser.locate; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=False).returncode == 0
