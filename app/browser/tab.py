"""One page of a context, and the judge of its requests."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress

import httpx
from playwright.async_api import CDPSession, Error, Page

from app.browser.context import Context
from app.browser.fetched import Fetched
from app.browser.headers import OriginHeaders
from app.browser.page_scripts import PAGE_SCRIPT, PICTURE_SCRIPT, Event
from app.net.identity import browser_override
from app.net.urls import keeps_origin
from app.screen import VIEW_HEIGHT, VIEW_WIDTH

_UNDRAWN_SCALE = 1 / 32
_MEDIA = ("Image", "Media", "Font")
_JUDGED = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", *_MEDIA)]
# A failed image runs error handlers, which replace its address or try again without end.
_BLANK_IMAGE = {
    "responseCode": 200,
    "responseHeaders": [{"name": "Content-Type", "value": "image/gif"}],
    "body": "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7",
}


class Tab:
    def __init__(self, context: Context) -> None:
        self.context, self.chromium, self.gate = context, context.chromium, context.gate
        context.tabs += 1
        self.skips_media = False
        self.destination: str | None = None
        """The URL that the page last set out for."""
        self.stays = False
        """The page may not leave its document."""
        self.declined: str | None = None
        """Where it would have gone."""
        self.methods: tuple[str, ...] | None = None
        """If set, the page's scripts may use only these, and no form is posted."""
        self.refused_write = False
        self.withholds: Callable[[Event], bool] = lambda _: False
        """Whether a script's request is left unsent and unanswered."""
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done once the page has crashed or closed. Protocol calls to a crashed page never return."""
        self._opened: Page | None = None
        self._fetched: Fetched | None = None
        self._headers: OriginHeaders | None = None

    async def open(self, *, instrumented: bool, locale: str | None = None) -> None:
        """Call `aclose` afterwards, even if this fails."""
        self.page = self._opened = await self.context.new_page(instrumented=instrumented, locale=locale)
        self.page.on("crash", self._end)
        self.page.on("close", self._end)
        self.session: CDPSession = await self.page.context.new_cdp_session(self.page)
        self.session.on("Fetch.requestPaused", self._judge_request)
        languages = [locale] if locale else self.chromium.settings.languages
        await self.session.send("Emulation.setUserAgentOverride", browser_override(languages))
        await self.session.send("Fetch.enable", {"patterns": _JUDGED})
        tree = await self.session.send("Page.getFrameTree")
        self.main_frame: str = tree["frameTree"]["frame"]["id"]
        if instrumented:
            await self._instrument()

    async def _instrument(self) -> None:
        """Make the page report what a render needs to know."""
        await asyncio.gather(
            self._set_drawn(False),
            self.session.send("Page.enable"),
            self.session.send("Network.enable", {"maxPostDataSize": 2048}),
            self.session.send("Page.addScriptToEvaluateOnNewDocument", {"source": PAGE_SCRIPT}),
        )

    async def navigate(self, url: httpx.URL, headers: Mapping[str, str], fetched: Fetched | None) -> None:
        """A password in the address would be copied into every link, so it is given only in answer to a challenge."""
        answered: set[str] = set()

        async def answer(event: Event) -> None:
            request, reply = event["requestId"], {"response": "CancelAuth"}
            # A second challenge to one request means that the password is wrong.
            if request not in answered and keeps_origin(url, httpx.URL(event["authChallenge"]["origin"])):
                answered.add(request)
                reply = {"response": "ProvideCredentials", "username": url.username, "password": url.password}
            with suppress(Error):
                await self.session.send(
                    "Fetch.continueWithAuth", {"requestId": request, "authChallengeResponse": reply}
                )

        if url.userinfo:
            self.session.on("Fetch.authRequired", answer)
        if headers:
            self._headers = OriginHeaders(self.session, self.main_frame, url, headers)
        if url.userinfo or headers:
            # Only a request that is paused reports its challenge or takes headers, so all are.
            await self.session.send("Fetch.enable", {"handleAuthRequests": bool(url.userinfo)})
        if fetched:
            self._fetched = fetched
            # One by one, since a cookie that the browser refuses would take the others with it.
            setting = (self.session.send("Network.setCookie", cookie) for cookie in fetched.cookies_to_set(url.host))
            await asyncio.gather(*setting, return_exceptions=True)
        await self.session.send("Page.navigate", {"url": str(url.copy_with(userinfo=b""))})

    async def prepare_for_pictures(self) -> None:
        await self._set_drawn(True)
        await self.session.send("Page.addScriptToEvaluateOnNewDocument", {"source": PICTURE_SCRIPT})

    async def _set_drawn(self, drawn: bool) -> None:
        """Drawing a page in software can cost more than all else. Undrawn, it is laid out alike, onto a few pixels."""
        view = {"width": VIEW_WIDTH, "height": VIEW_HEIGHT, "screenWidth": VIEW_WIDTH, "screenHeight": VIEW_HEIGHT}
        scale = 1 if drawn else _UNDRAWN_SCALE
        metrics = {"deviceScaleFactor": 1, "mobile": False, "scale": scale, "dontSetVisibleSize": True}
        size = {"width": round(VIEW_WIDTH * scale), "height": round(VIEW_HEIGHT * scale)}
        await asyncio.gather(
            self.session.send("Emulation.setDeviceMetricsOverride", view | metrics),
            self.session.send("Emulation.setVisibleSize", size),
        )

    async def aclose(self) -> None:
        await self.context.release(self._opened)

    def _end(self, _: Page) -> None:
        if not self.ended.done():
            self.ended.set_result(None)

    async def _judge_request(self, event: Event) -> None:
        """Unlike `page.route`, this sees every hop of a redirect, and before it is sent."""
        kind = event["resourceType"]
        command = "Fetch.continueRequest"
        details: Event = {}
        leaves = kind == "Document" and event["frameId"] == self.main_frame
        if leaves:
            self.destination = event["request"]["url"]
        if kind in ("XHR", "Fetch") and self.withholds(event):
            return
        if self.methods and event["request"]["method"] not in (("GET",) if kind == "Document" else self.methods):
            self.refused_write |= leaves or kind != "Document"
            command, details = "Fetch.failRequest", {"errorReason": "Aborted"}
        elif leaves and self.stays and "redirectedRequestId" not in event:
            self.declined = self.destination
            command, details = "Fetch.failRequest", {"errorReason": "Aborted"}
        elif kind == "Image" and self.skips_media:
            command, details = "Fetch.fulfillRequest", _BLANK_IMAGE
        elif kind in _MEDIA and self.skips_media:
            command, details = "Fetch.failRequest", {"errorReason": "Aborted"}
        elif kind == "Document" and await self.gate.is_stranger(event["request"]["url"]):
            if leaves and self.context.tabs > 1:
                # The other tabs still need their host, so this page starts again in a context of its own.
                self._end(self.page)
                return
            if leaves:
                self.context.withdraw_allowed_hosts()
            else:
                # The page around the frame still needs its own host.
                command, details = "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        if leaves and self._fetched:
            command, details, self._fetched = "Fetch.fulfillRequest", self._fetched.answer(), None
        if self._headers and command == "Fetch.continueRequest":
            details = self._headers.overrides(event)
        with suppress(Error):
            await self.session.send(command, {"requestId": event["requestId"], **details})
