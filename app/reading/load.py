"""Reads one URL: over plain HTTP where that gives the whole page, in the browser where it does not."""

import asyncio
import hashlib
import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import httpx

from app.browser import Fetched, NotAPage
from app.content import sniff
from app.content.clicked import convert_states
from app.content.convert import convert, convert_or_list_links, render_reason
from app.content.data_urls import find_data_urls
from app.content.document import Document, Source, TextFormat
from app.errors import ToolError
from app.files.roots import storage_errors
from app.models.base import join_notes
from app.models.untidy import is_path
from app.net import budget
from app.net.client import too_many_redirects
from app.net.faults import MissingLastChunk, UnparsedReply
from app.net.identity import OWN_NAME
from app.net.policy import AddressPolicy, Verdict
from app.net.response import Response, page_limit
from app.net.urls import keeps_origin, parse_url, port_of, redirect_target
from app.reading.backends import Backends
from app.reading.linked import read_linked
from app.reading.page import Page, PageRequest
from app.reading.robots import check_robots
from app.reading.statuses import status_error
from app.reading.walls import find_refusal

_HTML = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MARKDOWN_FIRST = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_ADVICE_TO_DOWNLOAD = re.compile(r"(?<=\.) [^.]*FileDownload[^.]*\.")
_MAX_REFRESHES = 5
_LONGEST_REFRESH_SECONDS = 30
_REFRESH = re.compile(rb"""\s*(\d{1,9})[\d.]*(?:\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*)))?""", re.I)
_UNENDED = "The server did not mark the end of this page, so it may be cut short."
_CONVERSION_SECONDS = 1
# Static text this long is worth returning whatever the browser then finds.
_SUBSTANTIAL = 500
# Failures of the browser itself, which say nothing about the page.
_BROWSER_FAULTS = ("browser_unavailable", "busy", "timeout", "too_large", "conversion_failed")


@dataclass(slots=True)
class _Static:
    """What plain HTTP gave."""

    document: Document
    final_url: httpx.URL
    next_policy: AddressPolicy
    validators: dict[str, str] = field(default_factory=dict)
    status: int = 200
    file_url: str | None = None
    fetched: Fetched | None = None
    """For the browser, unless it may be given a better answer."""


class Load:
    """One request on its way to a Page."""

    def __init__(self, backends: Backends, request: PageRequest) -> None:
        self._backends, self._request = backends, request
        self.file_digest = ""
        self._view, self._deadline = request.view, request.deadline
        self._limit = page_limit(backends.settings.max_page_bytes)
        self._has_left_origin = False

    async def run(self, previous: Page | None) -> Page:
        """`previous` is returned if the origin says that it has not changed."""
        url = self._request.url
        if self._request.own_files and (path := self._saved_file(url)):
            try:
                return await self._read_file(path, url)
            except ToolError as error:
                message = _ADVICE_TO_DOWNLOAD.sub("", error.message)
                raise ToolError(error.code, f"{message} The saved file is still at its fileUrl.") from None
        target = parse_url(url)
        if self._view.needs_browser:
            try:
                return await self._render(target)
            except NotAPage:
                self._refuse_screenshot()
        try:
            static = await self._fetch(target, self._request.policy, previous)
        except UnparsedReply as unparsed:
            return await self._render_unparsed(target, unparsed)
        if isinstance(static, Page):
            return static
        static = await self._retry_honestly(target, static)
        if page := await self._read_framed(static.document, static.final_url, static.next_policy):
            return page
        reason = static.document.render_reason
        if reason and self._view.render != "never":
            return await self._render_or_keep(target, static)
        page = _page(static, reason and f"The page may need its scripts ({reason}): render=auto runs them.")
        page.validators = {} if reason else static.validators
        return page

    def _saved_file(self, url: str) -> Path | None:
        path = self._backends.links.path_of(url)
        if path is None and is_path(url):
            advice = "To read a file that FileDownload saved, give its fileUrl."
            raise ToolError("refused_address", f"{url[:200]} is a path, and not a URL. {advice}")
        if path is None and self._request.public_url and url.startswith(f"{self._request.public_url}/files/"):
            raise ToolError(
                "http_status", "This fileUrl has expired, or its file has changed. Download the file again."
            )
        return path

    async def _read_file(self, path: Path, url: str) -> Page:
        self._refuse_screenshot()
        with storage_errors():
            self._limit.check(size := path.stat().st_size)
            budget.draw(size)
            body = await asyncio.to_thread(path.read_bytes)
        document = await self._backends.workers.run(convert, self._source(body, url, "", 200, False))
        self._note_version(document, body)
        if document.failure:
            raise document.failure
        page = Page.of(document, url, note=document.render_reason and "A saved page is read without its scripts.")
        if _is_picture(document):
            page.file_url = path.as_uri() if is_path(url) else url
        return page

    def _note_version(self, document: Document, body: bytes) -> None:
        """Going by what was read, since a PDF may come in a zip or a gzip."""
        if document.content_type == sniff.PDF:
            self.file_digest = hashlib.sha256(body).hexdigest()

    def _refuse_screenshot(self) -> None:
        if self._view.format == "screenshot":
            raise ToolError("unsupported_type", "This is a file, not a web page: read it in another format.")

    async def _retry_honestly(self, target: httpx.URL, static: _Static) -> _Static:
        """Some bot checks are sent only to browsers, under a status that the client does not take for a refusal."""
        failure = static.document.failure
        is_challenge = failure and failure.code == "blocked" and static.document.render_reason
        if is_challenge and static.status in (200, 503) and "user-agent" not in dict(self._view.headers):
            with suppress(ToolError):
                retried = await self._fetch(target, self._request.policy, name={"user-agent": OWN_NAME})
                if isinstance(retried, _Static) and not retried.document.failure:
                    return retried
        return static

    async def _fetch(
        self, target: httpx.URL, policy: AddressPolicy, previous: Page | None = None, name: dict[str, str] | None = None
    ) -> _Static | Page:
        network = self._backends.network
        accept = _MARKDOWN_FIRST if self._view.format == "markdown" and not self._view.selector else _HTML
        conditions = previous.validators if previous else {}
        cookies = httpx.Cookies()
        refreshes = 0
        while refreshes <= _MAX_REFRESHES:
            async with network.open(
                target,
                headers={"accept": accept, **(name or {}), **self._headers_for(target), **conditions},
                cookies=cookies,
                policy=policy,
                before_hop=self._before_hop,
            ) as response:
                if response.status == 304 and previous and conditions:
                    if str(response.url) == previous.final_url:
                        return previous
                    conditions = {}
                    continue
                if response.status in (406, 415) and accept != _HTML:
                    accept = _HTML
                    continue
                if response.status >= 300 and (refusal := await find_refusal(self._backends, response, self._deadline)):
                    return _Static(refusal, response.url, response.next_policy, status=response.status)
                try:
                    body, note = await response.read(self._limit), None
                except MissingLastChunk as unended:
                    body, note = unended.body, _UNENDED
            document = await self._convert_with_links(body, response)
            self._note_version(document, body)
            if not document.redirect:
                document.note = join_notes(document.note, note)
                validators = {} if note or document.partial else _validators(response)
                static = _Static(document, response.url, response.next_policy, validators)
                if not (note or (document.failure and document.failure.code == "blocked")):
                    static.fetched = Fetched(response.status, response.headers, body, cookies)
                if _is_picture(document) and self._request.own_files:
                    extension = mimetypes.guess_extension(document.content_type) or ".img"
                    static.file_url = await self._publish(f"picture{extension}", body)
                return static
            target, policy = redirect_target(response.url, document.redirect), response.next_policy
            conditions = {}
            refreshes += 1
            # A page that reloads itself is often waiting for its script to set a cookie.
            if document.render_reason and self._view.render != "never" and target == response.url:
                return _Static(document, response.url, response.next_policy)
        raise too_many_redirects(_MAX_REFRESHES)

    async def _before_hop(self, url: httpx.URL, policy: AddressPolicy) -> None:
        self._has_left_origin = bool(self._view.headers) and not self._headers_for(url)
        await check_robots(self._backends, url, policy)

    async def _read_framed(self, frame: Document, url: httpx.URL, policy: AddressPolicy) -> Page | None:
        """The document that a page frames, after the page's own few words. None if the page is to be read instead."""
        if not frame.framed:
            return None
        try:
            fetched = await self._fetch(redirect_target(url, frame.framed), policy)
            if isinstance(fetched, Page) or (fetched.document.content_type == "text/html"):
                return None
            page = _page(fetched, f"This is the document that {url} frames.")
        except ToolError as error:
            unread = f"The page frames {frame.framed}, which could not be read."
            if frame.failure and not frame.render_reason:
                raise ToolError(error.code, f"{unread} {error.message}") from None
            frame.note = join_notes(frame.note, unread)
            return None
        file = fetched.document
        lead = f"{frame.content}\n\n" if frame.content and not frame.failure else ""
        anchors = {name: offset + len(lead) for name, offset in file.anchors.items()}
        whole = replace(file, content=lead + file.content, title=file.title or frame.title, anchors=anchors, note=None)
        return Page.of(whole, page.final_url, note=page.note)

    async def _policy_after(self, url: httpx.URL) -> AddressPolicy:
        """The policy for wherever a rendered page leads."""
        policy = self._request.policy
        route = await self._backends.network.router.route(
            policy, url.raw_host.decode(), port_of(url), secure=url.scheme == "https"
        )
        return policy if route.verdict is Verdict.ALLOWED else policy.after_public_page

    async def _render_unparsed(self, url: httpx.URL, unparsed: UnparsedReply) -> Page:
        """Browsers make sense of more than the client does."""
        if self._view.render == "never":
            raise unparsed
        try:
            return await self._render(url)
        except NotAPage:
            raise unparsed from None
        except ToolError as error:
            raise unparsed if error.code in (*_BROWSER_FAULTS, "connection") else error from None

    async def _render_or_keep(self, url: httpx.URL, static: _Static) -> Page:
        document = static.document
        try:
            page = await self._render(url, static)
        except NotAPage as file:
            # The page's script led to a file, which the browser does not read.
            fetched = await self._fetch(parse_url(file.url), static.next_policy)
            return fetched if isinstance(fetched, Page) else _page(fetched, None)
        except ToolError as error:
            browser_fault = error.code in _BROWSER_FAULTS
            if browser_fault and document.failure and document.failure.code in ("blocked", "http_status"):
                raise document.failure from None
            if document.failure or not (browser_fault or len(document.content) >= _SUBSTANTIAL):
                raise
            return _page(static, f"This is the page without its scripts, and may be incomplete. {error.message}")
        # A check that is passed leads back to the page. An error page's script leads to a home or maintenance page.
        is_error = document.failure and document.failure.code == "http_status" and static.status != 403
        if document.failure and is_error and not _is_same_place(parse_url(page.final_url), static.final_url):
            raise ToolError("http_status", f"{document.failure.message} Its script leads to {page.final_url[:300]}.")
        # A script that crashes can wipe out what the server had already written.
        wiped = len(document.content) > max(_SUBSTANTIAL, 10 * len(page.content))
        if wiped and not document.failure and page.final_url == str(static.final_url):
            return _page(static, "Scripts removed most of this page, so this is its text without them.")
        return page

    async def _render(self, url: httpx.URL, static: _Static | None = None) -> Page:
        policy, headers, fetched = self._request.policy, dict(self._view.headers), static.fetched if static else None
        if static and fetched:
            userinfo = url.userinfo if keeps_origin(url, static.final_url) else b""
            url, policy = static.final_url.copy_with(userinfo=userinfo), static.next_policy
            headers = self._headers_for(url)
        await check_robots(self._backends, url, policy)
        view = await self._backends.browser.render(
            str(url),
            seconds=self._deadline - _CONVERSION_SECONDS - asyncio.get_running_loop().time(),
            policy=policy,
            wait_for=self._view.wait_for,
            selector=self._view.selector,
            screenshot=self._view.format == "screenshot",
            headers=headers,
            click=self._view.click,
            fetched=fetched,
            group=self._request.group,
        )
        budget.draw(sum(len(state.html) for state in view.states) or len(view.html))
        if self._backends.settings.respect_robots:
            await check_robots(self._backends, parse_url(view.url), policy)
        run = self._backends.workers.run
        source = self._source(
            b"" if view.states else view.html, view.url, "text/html; charset=utf-8", view.status, True
        )
        document = await (run(convert_states, source, view.states) if view.states else run(convert, source))
        failure = document.failure
        if view.status >= 400 and not (failure and failure.code == "blocked"):
            raise status_error(view.status, text="" if failure else document.content)
        if document.framed and not view.screenshot:
            shown = parse_url(view.url)
            if framed := await self._read_framed(document, shown, await self._policy_after(shown)):
                return framed
        # A picture or a canvas has no text, and is still worth a screenshot.
        if failure and not (view.screenshot and failure.code == "no_content"):
            raise ToolError(failure.code, join_notes(failure.message, view.note) or "")
        page = Page.of(document, view.url, rendered=True, note=view.note)
        if view.screenshot:
            page.file_url = await self._publish("screenshot.png", view.screenshot)
            page.content, page.content_type = page.file_url, "image/png"
        elif view.answers:
            page.data_urls = await run(find_data_urls, document.content, view.served, view.answers)
        return page

    async def _publish(self, name: str, content: bytes) -> str:
        with storage_errors():
            return await asyncio.to_thread(self._backends.links.publish, name, content, self._request.public_url)

    async def _convert_with_links(self, body: bytes, response: Response) -> Document:
        run = self._backends.workers.run
        source = self._source(body, str(response.url), response.content_type, response.status, False)
        if refresh := _refresh(response):
            source = replace(source, refresh=refresh)
            # What stands before the page that it leads to is often no HTML, but nothing or a line of text.
            if len(body) < _SUBSTANTIAL and refresh[1].partition("#")[0] != source.url.partition("#")[0]:
                return Document("", "", redirect=refresh[1])
        read = partial(
            read_linked,
            self._backends,
            page=response.url,
            policy=response.next_policy,
            headers=self._headers_for(response.url),
        )
        document = await run(convert_or_list_links, source)
        if isinstance(document, list):
            source = replace(source, linked=await read(document, deadline=self._deadline))
            document = await run(convert, source)
        if (
            document.unread
            and not document.redirect
            and (scripts := await read(document.unread, deadline=self._deadline))
        ):
            document.render_reason = await run(render_reason, replace(source, linked={**source.linked, **scripts}))
        return document

    def _source(self, body: bytes, url: str, content_type: str, status: int, rendered: bool) -> Source:
        view = self._view
        wanted: TextFormat = "text" if view.format == "screenshot" or view.format == "map" else view.format
        seconds = self._deadline - _CONVERSION_SECONDS - asyncio.get_running_loop().time()
        source = Source(body, url, content_type, status, rendered, view.selector, wanted, max_bytes=self._limit.size)
        return replace(source, exclude=view.exclude, links=view.links, seconds=seconds, query=self._request.query)

    def _headers_for(self, url: httpx.URL) -> dict[str, str]:
        """The caller's headers go to the origin that it named, and no other. Nor may another lead back to them."""
        if self._view.headers and not self._has_left_origin and keeps_origin(parse_url(self._request.url), url):
            return dict(self._view.headers)
        return {}


def _page(static: _Static, note: str | None) -> Page:
    if failure := static.document.failure:
        raise ToolError(failure.code, join_notes(failure.message, note) or "")
    page = Page.of(static.document, str(static.final_url), note=note)
    page.file_url = static.file_url
    return page


def _is_picture(document: Document) -> bool:
    return document.content_type.startswith("image/") and not document.content_type.endswith("+xml")


def _is_same_place(one: httpx.URL, other: httpx.URL) -> bool:
    return one.host == other.host and one.path.rstrip("/") == other.path.rstrip("/")


def _refresh(response: Response) -> tuple[float, str] | None:
    """A Refresh header that leads on soon enough for a reader to wait for it."""
    header = _REFRESH.fullmatch((response.raw_header("refresh") or b"").rstrip(b"'\" "))
    if not header or int(header[1]) > _LONGEST_REFRESH_SECONDS:
        return None
    with suppress(ToolError):
        return int(header[1]), str(redirect_target(response.url, header[2] or header[3] or header[4] or b""))
    return None


def _validators(response: Response) -> dict[str, str]:
    if "no-store" in response.headers.get("cache-control", ""):
        return {}
    if response.etag:
        return {"if-none-match": response.etag}
    return {"if-modified-since": response.last_modified} if response.last_modified else {}
