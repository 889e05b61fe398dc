"""The answers to a page's scripts that could be named in `dataUrls`: those that anyone can ask for again."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlsplit

from playwright.async_api import CDPSession, Error

from app.browser.page_scripts import Event
from app.net.userinfo import tokens_in
from app.page_states import Answer

_SECRET_NAME = re.compile(
    r"token|secret|passw|session|credential|auth(?!or(?!iz))|signature|jwt|ticket|csrf|xsrf|(?:api|app|access)[-_]?key"
    r"|^(?:key|sig|sign|sid|pwd)$|[-_](?:sig|sign)$",
    re.I,
)
# Also the name of a cursor.
_PAGE_TOKEN = re.compile(r"(?:page|next|continuation)[-_]?token", re.I)
_SECRET_PATH = re.compile(r"eyJ[\w-]{10,}\.|;\w*session", re.I)
_NOT_CONTENT = re.compile(
    r"/(?:i18n|l10n|locales?|langs?|translations?)(?:[/.]|$)|search[-_]?index"
    r"|[/._-](?:config|configuration|settings|manifest|env|flags)(?:\.json)?$",
    re.I,
)
_SMALLEST, _LARGEST = 40, 2_000_000
_MAX_READ = 12
_READING_SECONDS = 0.5


def can_be_named(sent: Event) -> bool:
    """Whether a request is a GET, not for settings or translations, with no credential in its address or headers."""
    parts = urlsplit(sent["url"])
    if sent["method"] != "GET" or "@" in parts.netloc or _NOT_CONTENT.search(parts.path):
        return False
    names = [
        *(name for name, _ in parse_qsl(parts.query)),
        *(name for name in sent["headers"] if "srf" not in name.lower()),
    ]
    is_secret = any(_SECRET_NAME.search(name) and not _PAGE_TOKEN.search(name) for name in names)
    return not (is_secret or _SECRET_PATH.search(sent["url"]))


class Answers:
    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._received: dict[str, tuple[str, int]] = {}
        """By URL: the request's id and the body's size."""

    def add(self, request_id: str, url: str, size: int) -> None:
        if _SMALLEST <= size <= _LARGEST:
            self._received[url] = (request_id, size)

    async def read(self, page_request: str, secrets: Iterable[str]) -> tuple[str, tuple[Answer, ...]]:
        """The page as the server sent it, and the largest answers, in order. No URL holds any part of `secrets`."""
        parts = [part for secret in secrets for part in tokens_in(secret)]
        urls = [url for url in self._received if not any(part in url or part in unquote(url) for part in parts)]
        largest = set(sorted(urls, key=lambda url: -self._received[url][1])[:_MAX_READ])
        if urls := [url for url in urls if url in largest]:
            with suppress(TimeoutError):
                async with asyncio.timeout(_READING_SECONDS):
                    requests = (page_request, *(self._received[url][0] for url in urls))
                    served, *bodies = await asyncio.gather(*map(self._body, requests))
                    return served, tuple(map(Answer, urls, bodies))
        return "", ()

    async def _body(self, request_id: str) -> str:
        """Empty if the browser has let it go, or it is not text."""
        with suppress(Error):
            answer = await self._session.send("Network.getResponseBody", {"requestId": request_id})
            return "" if answer["base64Encoded"] else str(answer["body"])
        return ""
