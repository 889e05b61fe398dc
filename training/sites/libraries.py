"""npm's copies of the well-known libraries that sites load from a CDN."""

import json
import re
import subprocess
from pathlib import Path

PREFIX = "/__npm/"
_PACKAGES = (
    *("jquery@3", "bootstrap@5", "alpinejs@3", "vue@3", "react@18", "react-dom@18", "@tailwindcss/browser@4"),
    *("docsify@4", "marked@12", "markdown-it@14", "showdown@2", "dompurify@3"),
    *("axios@1", "js-yaml@4", "papaparse@5", "d3@7", "chart.js@4"),
    *("aos@2", "animejs@3", "gsap@3", "swiper@11", "typed.js@2", "lucide@0"),
)
_CDN_FOLDERS = (
    r"[\w.]*jsdelivr\.net/npm",
    r"unpkg\.com",
    r"(?:ajax\.googleapis\.com|cdnjs\.cloudflare\.com|cdn\.bootcdn\.net)/ajax/libs",
)
_REST = r"""[^\s"'<>]"""
_ADDRESSES = [
    (re.compile(f"(?:https?:)?//{address}".encode()), (PREFIX + package).encode())
    for address, package in (
        (rf"{_REST}{{1,200}}/jquery(?:-[\d.]+)?(?:\.slim|\.min)*\.js", "jquery"),
        (rf"cdn\.tailwindcss\.com{_REST}*", "@tailwindcss/browser"),
        (f"(?:{'|'.join(_CDN_FOLDERS)})/", ""),
    )
]
_PACKAGE_PATH = re.compile(r"(?:twitter-)?(?P<package>(?:@[\w.-]+/)?\w[\w.-]*)(?:@[^/]*)?(?P<file>/.*)?")


def install(cache: Path) -> Path:
    """Returns the folder of the packages, and fills it the first time."""
    modules = cache / "node_modules"
    if not modules.exists():
        options = ("--ignore-scripts", "--legacy-peer-deps", "--silent", "--prefix", str(cache))
        subprocess.run(["npm", "install", *options, *_PACKAGES], check=True)
    return modules


def point_at_copies(code: bytes) -> bytes:
    for address, copy in _ADDRESSES:
        code = address.sub(copy, code)
    # A copy may be of another version than the one that was signed.
    return code.replace(b" integrity=", b" data-integrity=")


def find_copy(modules: Path, path: str) -> Path | None:
    """The file for a path below PREFIX. CDNs lay packages out in their own ways, so only a file's name counts."""
    parts = _PACKAGE_PATH.fullmatch(path)
    if not parts or not (manifest := modules / parts["package"] / "package.json").exists():
        return None
    wanted = Path(parts["file"] or "")
    if wanted.suffix in (".js", ".css"):
        namesakes = (file for file in manifest.parent.rglob(f"*{wanted.suffix}") if file.name == wanted.name)
        return min(namesakes, key=lambda file: (len(file.parts), file), default=None)
    fields = json.loads(manifest.read_bytes())
    entries = (manifest.parent / fields[field] for field in ("jsdelivr", "unpkg", "main") if field in fields)
    return next((entry for entry in entries if entry.is_file()), None)
