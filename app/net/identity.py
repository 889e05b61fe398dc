"""Who we say we are. The HTTP client and the browser both take it from here."""

from collections.abc import Mapping, Sequence
from typing import Any

import httpx

from app import __version__
from app.host_rules import is_loopback
from app.net import compression

# That of the pinned Playwright's Chromium, which derives the third brand and the order from it.
CHROME_VERSION = "161"
_BRANDS = {"Google Chrome": CHROME_VERSION, "Chromium": CHROME_VERSION, "Not;A=Brand": "24"}
USER_AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    f"Chrome/{CHROME_VERSION}.0.0.0 Safari/537.36"
)
OWN_NAME = f"agent-webtools/{__version__}"

_OVERRIDE: dict[str, Any] = {
    "userAgent": USER_AGENT,
    "platform": "Win32",
    "userAgentMetadata": {
        "brands": [{"brand": brand, "version": version} for brand, version in _BRANDS.items()],
        "fullVersionList": [{"brand": brand, "version": f"{version}.0.0.0"} for brand, version in _BRANDS.items()],
        "platform": "Windows",
        "platformVersion": "10.0",
        "architecture": "x86",
        "model": "",
        "mobile": False,
    },
}

_PLAIN = {"user-agent": OWN_NAME, "accept": "*/*", "accept-encoding": compression.ACCEPTED}
# In Chrome's order.
_BROWSER = {
    "connection": "keep-alive",
    "sec-ch-ua": ", ".join(f'"{brand}";v="{version}"' for brand, version in _BRANDS.items()),
    "sec-ch-ua-mobile": "?0",
    "sec-ch-ua-platform": '"Windows"',
    "upgrade-insecure-requests": "1",
    "user-agent": USER_AGENT,
    "accept": "*/*",
    "sec-fetch-site": "none",
    "sec-fetch-mode": "navigate",
    "sec-fetch-user": "?1",
    "sec-fetch-dest": "document",
    "accept-encoding": compression.ACCEPTED,
}
_INSECURE_BROWSER = {name: value for name, value in _BROWSER.items() if not name.startswith("sec-")}
_INSECURE_BROWSER["accept-encoding"] = "gzip, deflate"


def browser_override(languages: Sequence[str]) -> dict[str, Any]:
    """For `Emulation.setUserAgentOverride`. Left alone, the client hints name HeadlessChrome."""
    return _OVERRIDE | {"acceptLanguage": ",".join(languages)}


def accept_language(languages: Sequence[str]) -> str:
    """With Chrome's weights."""
    first, *others = languages
    return ",".join([first, *(f"{name};q=0.{max(9 - place, 1)}" for place, name in enumerate(others))])


def request_headers(url: httpx.URL, given: Mapping[str, str], language: str) -> dict[str, str]:
    """`given` over a browser's headers. Under another user agent those would contradict it, and are left out."""
    if "user-agent" in given:
        return {**_PLAIN, **given}
    if url.scheme != "https" and not is_loopback(url.host):
        return {**_INSECURE_BROWSER, "accept-language": language, **given}
    headers = dict(_BROWSER)
    if referer := given.get("referer"):
        is_own = f"{referer}/".startswith(f"{url.scheme}://{url.netloc.decode()}/")
        headers["sec-fetch-site"] = "same-origin" if is_own else "cross-site"
    return {**headers, "accept-language": language, **given}
