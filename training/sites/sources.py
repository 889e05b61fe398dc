"""The list of sites, and their files, which are read from bare clones."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCES = Path(__file__).with_name("sources.jsonl")


@dataclass(frozen=True, slots=True)
class Site:
    repo: str
    """OWNER/NAME on GitHub."""
    commit: str
    root: str
    """The repository's folder that is deployed."""
    kind: str
    pages: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.repo.replace("/", "+")


def read_sites(sources: Path) -> list[Site]:
    rows = (json.loads(line) for line in sources.read_text(encoding="utf-8").splitlines() if line.strip())
    return [Site(row["repo"], row["commit"], row["root"], row["kind"], tuple(row["pages"])) for row in rows]


class Clone:
    """A site's files at its commit, in the clone at CLONES/OWNER+NAME/repo."""

    def __init__(self, site: Site, clones: Path) -> None:
        self.site = site
        self._folder = clones / site.name / "repo"

    def exists(self) -> bool:
        return self._git("cat-file", "-e", f"{self.site.commit}^{{tree}}") is not None

    def paths(self) -> set[str]:
        listing = self._git("ls-tree", "-r", "-z", "--name-only", f"{self.site.commit}:{self.site.root}") or b""
        return set(listing.decode(errors="replace").split("\0")) - {""}

    def read(self, path: str) -> bytes | None:
        return self._git("cat-file", "blob", f"{self.site.commit}:{f'{self.site.root}/{path}'.lstrip('/')}")

    def command(self) -> str:
        """The command that makes this clone."""
        return f"git clone --bare https://github.com/{self.site.repo} {self._folder}"

    def _git(self, *arguments: str) -> bytes | None:
        git_dir = self._folder / ".git" if (self._folder / ".git").exists() else self._folder
        done = subprocess.run(["git", "--git-dir", git_dir, *arguments], capture_output=True, check=False)
        return None if done.returncode else done.stdout


def find_clones(sites: list[Site], clones: Path) -> list[Clone]:
    """The clones that are there. For each other site, prints the command that makes one."""
    found = []
    for clone in (Clone(site, clones) for site in sites):
        if clone.exists():
            found.append(clone)
        else:
            print(f"Skipping {clone.site.repo}. To add it: {clone.command()}")
    return found
