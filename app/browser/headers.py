"""Adds the caller's headers to the requests that its own origin makes of itself, and to no others."""

import re
from collections.abc import Mapping

import httpx
from playwright.async_api import CDPSession

from app.browser.page_scripts import Event
from app.net.cookies import join_cookies
from app.net.urls import is_at_origin

# Chromium sets these itself, and refuses a request that names one.
_RESERVED = re.compile(
    r"host|content-length|trailer|te|upgrade|cookie2|keep-alive|transfer-encoding|connection|proxy-.*"
)
# These describe one resource, and the caller meant the page.
_FOR_DOCUMENTS = re.compile(r"accept|content-type|range|if-.*")


class OriginHeaders:
    """Another site must not borrow the headers: not in a frame, and not by redirecting back."""

    def __init__(self, session: CDPSession, main_frame: str, origin: httpx.URL, headers: Mapping[str, str]) -> None:
        self._origin = origin
        self._headers = {name: value for name, value in headers.items() if not _RESERVED.fullmatch(name)}
        self._parents: dict[str, str | None] = {main_frame: None}
        self._foreign: set[str] = set()
        """The frames and requests that have been at another origin."""
        session.on("Page.frameAttached", lambda event: self._parents.update({event["frameId"]: event["parentFrameId"]}))

    def overrides(self, event: Event) -> Event:
        """The arguments of `Fetch.continueRequest` for a paused request. They hold for this hop of a redirect alone."""
        request, is_document = event["request"], event["resourceType"] == "Document"
        if not is_at_origin(self._origin, request["url"]) or event.get("redirectedRequestId") in self._foreign:
            self._foreign.add(event["frameId"] if is_document else event["requestId"])
            return {}
        if not self._is_trusted(event["frameId"]):
            return {}
        ours = {
            name: value for name, value in self._headers.items() if is_document or not _FOR_DOCUMENTS.fullmatch(name)
        }
        sent = {name.lower(): value for name, value in request["headers"].items()}
        # Not put in the browser's jar, which would also give it to the host's other ports.
        if "cookie" in ours:
            ours["cookie"] = join_cookies(ours["cookie"], sent.get("cookie", ""))
        return {"headers": [{"name": name, "value": value} for name, value in (sent | ours).items()]}

    def _is_trusted(self, frame: str | None) -> bool:
        while frame in self._parents and frame not in self._foreign:
            frame = self._parents[frame]
        return frame is None
