"""Which addresses belong to a site, and the one spelling that each is given."""

import re
from functools import lru_cache
from urllib.parse import SplitResult, quote, unquote, urlsplit

import msgspec

from app.content.robots import allows

MAX_URL = 1000
_SAFE = "%/:@!$&'*+,;=~?"
_INDEX_FILE = re.compile(r"(?<=/)index\.(?:html?|php)$|;jsessionid=.*", re.I)
_NO_MEANING = re.compile(r"utm_|(?:gclid|fbclid|spm|highlight|phpsessid)=|C=[NMSD];O=[AD]$", re.I)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|pptx?|xlsx?|od[tsp]|epub|rtf|csv)$", re.I)
_NOT_READ = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4a|mov|avi|webm|ogg|wav|flv|swf|woff2?|ttf|otf|eot"
    r"|zip|t?gz|bz2|xz|zst|7z|rar|tar|jar|whl|exe|msi|dmg|pkg|deb|rpm|apk|iso|css|js|json|xml|rss|atom|inv|asc|sig)$",
    re.I,
)
# A GET should change nothing, but on some sites these do.
_ACTION = re.compile(
    r"(?:^|[/=])(?:log_?out|sign_?out|log_?off|unsubscribe)(?:\.php)?(?:[/?&]|$)|action=(?:del|edit)", re.I
)


class Scope(msgspec.Struct, frozen=True):
    """A folder of a site, with the site's robots.txt."""

    origin: str
    folder: str
    """Starts and ends with a slash."""
    robots: bytes = b""

    @property
    def url(self) -> str:
        return self.origin + self.folder

    def is_on_site(self, url: str) -> bool:
        """With or without `www.`, and by http or https on their usual ports, a host is one site."""
        parts = _split(url)
        return parts is not None and _site(parts) == _site_of(self.origin)

    def is_on_subdomain(self, url: str) -> bool:
        parts = _split(url)
        return parts is not None and _site(parts).endswith(f".{_site_of(self.origin)}")

    def spell(self, url: str) -> str:
        """The address of a page or document in the folder. Empty for anything else."""
        return _spell(self.origin, self.folder, url) if len(url) <= MAX_URL else ""

    def allows(self, url: str) -> bool:
        return allows(self.robots, url)


# A site's pages repeat its menus, so most addresses come up many times.
@lru_cache(maxsize=8192)
def _spell(origin: str, folder: str, url: str) -> str:
    parts = _split(url)
    if parts is None or _site(parts) != _site_of(origin):
        return ""
    path = quote(parts.path or "/", _SAFE, errors="replace")
    plain = unquote(path)
    if not f"{plain}/".startswith(unquote(folder)) or ".." in re.split(r"[/\\]", plain):
        return ""
    query = "&".join(field for field in parts.query.split("&") if field and not _NO_MEANING.match(field))
    rest = path + (f"?{quote(query, _SAFE, errors='replace')}" if query else "")
    return "" if _NOT_READ.search(path) or _ACTION.search(rest) else origin + rest + _route(parts)


def page_key(url: str) -> str:
    """Equal for the spellings of one page."""
    path, mark, query = url.partition("?")
    return unquote(_INDEX_FILE.sub("", path).rstrip("/") + mark + query, errors="backslashreplace")


def is_document(url: str) -> bool:
    return _DOCUMENT.search(url.partition("?")[0]) is not None


def _route(parts: SplitResult) -> str:
    """The fragment, if it names a view of an app rather than a place in a page."""
    route = parts.fragment.partition("?")[0]
    return f"#{quote(route, _SAFE, errors='replace')}" if route.startswith(("/", "!/")) and route.strip("!/") else ""


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if is_valid else None


@lru_cache(maxsize=16)
def _site_of(origin: str) -> str:
    return _site(urlsplit(origin))


def _site(parts: SplitResult) -> str:
    host, port = (parts.hostname or "").removeprefix("www."), parts.port
    return host if port in (None, 80 if parts.scheme == "http" else 443) else f"{host}:{port}"
