"""Makes .venv, installs the pinned dependencies and finds or installs a browser. Does only what is left to do."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
FRAMEWORKS = ROOT / "tests/browser/frameworks"
CLIENTS = ROOT / "tests/clients"
GITEA = "gitea=1.25.5"
IN_CI = os.environ.get("CI") == "true"
BROWSER_STAMP = VENV / "browser.stamp"
NO_BROWSER = 3


def say(message: str) -> None:
    print(f"install: {message}", file=sys.stderr, flush=True)


def run(*command: object, quiet: bool = False, seconds: float | None = None, cwd: Path = ROOT) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        done = subprocess.run(list(map(str, command)), cwd=cwd, stdout=output, stderr=output, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def once(stamp: Path, inputs: list[Path], step: Callable[[], bool]) -> bool:
    """Run a step unless it has succeeded on these same inputs, in this same folder."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs) + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return True
    if not step():
        return False
    stamp.write_text(digest)
    return True


@cache
def apt_prefix() -> tuple[str, ...] | None:
    """How to run apt without asking for a password, if that is possible."""
    if not shutil.which("apt-get"):
        return None
    sudo = () if os.geteuid() == 0 else ("sudo", "-n")
    prefix = (*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120")
    if sudo and not run(*sudo, "true", quiet=True):
        return None
    run(*prefix, "update", quiet=True)
    return prefix


def apt_install(*packages: str) -> bool:
    if (prefix := apt_prefix()) is None:
        return False
    say(f"installing {', '.join(packages)} with apt")
    return run(*prefix, "install", "-y", "--no-install-recommends", *packages, quiet=True)


def install_packages(environment: Path, requirements: Path, *, with_project: bool = False) -> None:
    python = python_in(environment)

    def step() -> bool:
        say(f"installing {requirements.relative_to(ROOT)} in {environment.name}")
        if not run(python, "-m", "pip", "--version", quiet=True):
            make = (sys.executable, "-m", "venv", environment)
            venv_package = f"python3.{sys.version_info.minor}-venv"
            if not (run(*make) or (apt_install(venv_package) and run(*make))):
                return False
        # pip, because it obeys the mirror that a user has set up for it. It also compiles bytecode.
        pip = (python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps")
        return run(*pip, "-r", requirements) and (not with_project or run(*pip, "-e", ROOT))

    inputs = [requirements, ROOT / "pyproject.toml"] if with_project else [requirements]
    if not once(environment / f"{requirements.parent.name}-{requirements.stem}.stamp", inputs, step):
        sys.exit(f"install: could not install {requirements.name}; the cause is above")


def start_browser() -> int:
    """The exit status of one launch, which prints the cure if it fails. The stamp gets the browser's path."""
    with BROWSER_STAMP.open("wb") as stamp:
        return subprocess.run([python_in(VENV), "-m", "app.cli.try_browser"], cwd=ROOT, stdout=stamp).returncode


def install_browser() -> bool:
    if BROWSER_STAMP.exists() and Path(os.fsdecode(BROWSER_STAMP.read_bytes().strip())).is_file():
        return True
    if (status := start_browser()) != NO_BROWSER:
        return status == 0
    say("no browser found; downloading Chromium's headless shell")
    playwright = (python_in(VENV), "-m", "playwright")
    if run(*playwright, "install", "--only-shell", "chromium", quiet=True, seconds=300):
        if apt_prefix() is not None:
            run(*playwright, "install-deps", "chromium-headless-shell", quiet=True)
    elif not apt_install("chromium-headless-shell", "fonts-wqy-microhei"):
        say("install Chrome, Edge or Chromium, or run: .venv/bin/playwright install --with-deps --only-shell chromium")
        return False
    return start_browser() == 0


def install_test_programs() -> None:
    """Tests that need one of these skip without it, except in CI."""
    missing = [program for program in ("redis-server", "npm", "squid") if not shutil.which(program)]
    if missing and IN_CI:
        apt_install(*missing)
    install_node_packages(FRAMEWORKS)


def install_node_packages(folder: Path) -> None:
    if npm := shutil.which("npm"):
        options = ("--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
        stamp = folder / "node_modules/installed.stamp"
        if not once(stamp, [folder / "package.json"], lambda: run(npm, "install", *options, cwd=folder)):
            say(f"the packages in {folder.relative_to(ROOT)} could not be installed")


def install_clients() -> None:
    for name in ("requirements.txt", "open-webui.txt"):
        install_packages(ROOT / ".venv-clients", CLIENTS / name)
    install_node_packages(CLIENTS / "librechat")


def install_software() -> None:
    """Real applications for the tests to read. Gitea comes from conda-forge, so only where there is micromamba."""
    install_packages(ROOT / ".venv-software", ROOT / "tests/software/requirements.txt")
    prefix = ROOT / ".venv-gitea"
    is_installed = any(prefix.glob(f"conda-meta/{GITEA.replace('=', '-')}-*.json"))
    if not is_installed and (micromamba := shutil.which("micromamba")):
        say(f"installing {GITEA} with micromamba")
        if not run(micromamba, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", GITEA):
            say("Gitea could not be installed")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/install", description=__doc__)
    parser.add_argument("--ocr", action="store_true", help="also what reads scans and the text in pictures")
    parser.add_argument("--dev", action="store_true", help="also what the tests and linters need")
    parser.add_argument("--clients", action="store_true", help="also the frameworks and apps that call the service")
    parser.add_argument("--software", action="store_true", help="also the applications whose pages the tests read")
    parser.add_argument("--peers", action="store_true", help="also the readers that the benchmarks compare with")
    parser.add_argument("--training", action="store_true", help="also what rebuilds the main-content model")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("install: Python 3.11 or later is needed")
    install_packages(VENV, ROOT / "requirements.txt", with_project=True)
    if options.ocr or (options.dev and IN_CI):
        install_packages(VENV, ROOT / "requirements-ocr.txt")
    if options.dev:
        install_packages(VENV, ROOT / "requirements-dev.txt")
        install_test_programs()
    if options.clients or (options.dev and IN_CI):
        install_clients()
    if options.software or (options.dev and IN_CI):
        install_software()
    if options.training:
        install_packages(VENV, ROOT / "training/requirements.txt")
    if options.peers:
        install_packages(ROOT / ".venv-peers", ROOT / "benchmarks/peers/requirements.txt")
    run(python_in(VENV), "-m", "compileall", "-q", "app")
    if not install_browser():
        say("there is no working browser, so pages that need scripts will fail; everything else works.")


if __name__ == "__main__":
    main()
