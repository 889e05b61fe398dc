"""Manuals from Debian's documentation packages, each one a whole site from a different generator."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from training.corpus import SavedPage

# For each package, its pages under usr/share. The manuals that the benchmark reads are not among them.
MANUALS = {
    "apache2-doc": "doc/apache2-doc/manual/zh-cn/**/*.html",
    "cargo-doc": "doc/cargo/doc/syn/*.html",
    "cmake-doc": "doc/cmake-data/html/*/*.html",
    "debian-faq-zh-cn": "doc/debian/FAQ/zh-cn/*.html",
    "developers-reference": "developers-reference/*.html",
    "exim4-doc-html": "doc/exim4-doc-html/spec_html/*.html",
    "gimp-help-zh-cn": "gimp/2.0/help/zh_CN/*.html",
    "git-doc": "doc/git-doc/*.html",
    "gnuplot-doc": "doc/gnuplot/htmldocs/*.html",
    "installation-guide-amd64": "doc/installation-guide-amd64/zh_CN/*.html",
    "libfftw3-doc": "doc/libfftw3-dev/html/*.html",
    "libghc-aeson-doc": "doc/libghc-aeson-doc/html/Data*.html",
    "libglib2.0-doc": "gtk-doc/html/gio/*.html",
    "libjsoup-java-doc": "doc/libjsoup-java/api/org/jsoup/*/*.html",
    "libxml2-doc": "doc/libxml2/html/*.html",
    "lua-penlight-dev": "doc/lua-penlight-dev/docs/*/*.html",
    "maint-guide-zh-cn": "doc/maint-guide-zh-cn/html/*.html",
    "mkdocs-doc": "doc/mkdocs/html/*/*.html",
    "nodejs-doc": "doc/nodejs/api/*.html",
    "postfix-doc": "doc/postfix/html/*.html",
    "python-django-doc": "doc/python-django-doc/html/[rt][eo][fp]*/**/*.html",
    "python-flask-doc": "doc/python-flask-doc/html/*.html",
    "python-sqlalchemy-doc": "doc/python-sqlalchemy-doc/html/orm/*.html",
    "rapidjson-doc": "doc/rapidjson-doc/html/zh-cn/[cm]*.html",
    "sqlite3-doc": "doc/sqlite3/*.html",
    "swi-prolog-doc": "swi-prolog/doc/Manual/*.html",
    "wireshark-doc": "doc/wireshark/wsug_html_chunked/*.html",
    "zsh-doc": "doc/zsh-common/html/*.html",
}
_PAGES_EACH = 8
_SIZES = range(2_000, 400_000)


def unpack(package: str, cache: Path) -> Path:
    """The package's usr/share, downloaded on first use. Nothing is installed."""
    folder = cache / "manuals" / package
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            subprocess.run(["dpkg-deb", "-x", *Path(scratch).glob("*.deb"), folder], check=True)
    return folder / "usr/share"


def load_manuals(cache: Path) -> Iterator[list[SavedPage]]:
    """A few pages of each manual, spread over it."""
    for package, pattern in MANUALS.items():
        root = unpack(package, cache)
        paths = sorted(path for path in root.glob(pattern) if path.is_file() and path.stat().st_size in _SIZES)
        yield [
            SavedPage(
                id=f"{package}/{path.relative_to(root)}",
                url=f"https://{package.replace('.', '')}.example/{path.relative_to(root)}",
                type="documentation",
                lang="",
                html=path.read_text("utf-8", "replace"),
                text="",
                page_set="manuals",
            )
            for path in paths[:: max(1, len(paths) // _PAGES_EACH)][:_PAGES_EACH]
        ]
