"""Calls to the scripts in a page and its frames.

These go straight to the protocol: Playwright's `evaluate` first loads a script of its own into each document, and
counts as a click, which would let the page open popups.
"""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Error

Event = dict[str, Any]
_SCRIPTS = ("tree", "watch", "hidden", "serialise", "scroll", "look", "exports")
_SOURCE = "\n".join((Path(__file__).parent / "scripts" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
PAGE_SCRIPT = f'(() => {{"use strict";\n{_SOURCE}}})();'
_EXPORTS = 'window[Symbol.for("webtools")]'
_MAX_FRAMES = 30
_MAX_CLOSED_ROOTS = 1000


class ScriptFailed(Exception):
    """The document went away during a call, or has broken the built-ins that the scripts use."""


@dataclass(frozen=True, slots=True)
class Look:
    size: int = 0
    """Roughly, the letters of text."""
    placeholder: bool = False
    """A spinner, a skeleton or "Loading…" is showing."""
    gap: bool = False
    """A mount point, main region or table body is empty."""
    task: float | None = None
    """Seconds until the next timer or job that may add content."""
    loop: float | None = None
    """Seconds until the next timer that has been repeating without adding any."""
    loaded: bool = False
    posted: bool = False
    """The page has sent itself a message since the last look."""
    scrolled: bool = False
    matches: tuple[bool | None, ...] = ()
    """For each selector; None if it is not valid."""

    def with_frame(self, frame: "Look") -> "Look":
        return Look(
            size=self.size + frame.size,
            placeholder=self.placeholder or frame.placeholder,
            gap=self.gap,
            task=min((due for due in (self.task, frame.task) if due is not None), default=None),
            loop=min((due for due in (self.loop, frame.loop) if due is not None), default=None),
            loaded=self.loaded and frame.loaded,
            posted=self.posted or frame.posted,
            scrolled=self.scrolled or frame.scrolled,
            matches=tuple(ours or theirs for ours, theirs in zip(self.matches, frame.matches, strict=True)),
        )


class Document:
    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._contexts: dict[str, int] = {}
        self._hears_of_contexts = False
        self.frames: list[str] = []
        """Each comes after the frame that holds it."""
        session.on("Page.frameAttached", lambda event: self.frames.append(event["frameId"]))
        session.on("Page.frameDetached", self._forget_frame)
        session.on("Runtime.executionContextCreated", self._note_context)

    async def look(self, selectors: list[str], *, scroll: bool, pictures: bool) -> Look:
        options = {"selectors": selectors, "scroll": scroll, "pictures": pictures}
        look = Look(**await self._call("look", options))
        frames = await self._frame_contexts()
        for seen in await asyncio.gather(*(self._call_frame("look", options, context) for context in frames.values())):
            if seen:
                look = look.with_frame(Look(**seen))
        return look

    async def serialise(self, limit: int, failed_frames: set[str]) -> str | None:
        """None if the page has more characters than `limit`."""
        for frame, context in reversed((await self._frame_contexts()).items()):
            if frame not in failed_frames and (body := await self._call_frame("serialise", {"limit": limit}, context)):
                with suppress(Error):
                    owner = await self._session.send("DOM.getFrameOwner", {"frameId": frame})
                    await self._call_with_node("addFrameBody", owner["backendNodeId"], body)
        markup: str | None = await self._call("serialise", {"limit": limit})
        return markup

    async def open_declared_roots(self, request_id: str) -> None:
        """No script can reach a closed shadow root that the parser made. Listing them is slow, so search first."""
        with suppress(Error):
            search = {"requestId": request_id, "query": "shadowrootmode=.?closed", "isRegex": True}
            if (await self._session.send("Network.searchInResponseBody", search))["result"]:
                tree = await self._session.send("DOM.getDocument", {"depth": -1, "pierce": True})
                roots = list(_closed_roots(tree["root"]))[:_MAX_CLOSED_ROOTS]
                await asyncio.gather(*(self._call_with_node("addClosedRoot", root) for root in roots))

    async def _frame_contexts(self) -> dict[str, int]:
        if self.frames and not self._hears_of_contexts:
            # Not before it is needed, since it also sends every console message.
            self._hears_of_contexts = True
            await self._session.send("Runtime.enable")
        return {frame: self._contexts[frame] for frame in self.frames[:_MAX_FRAMES] if frame in self._contexts}

    async def _call(self, name: str, options: Event, context: int | None = None) -> Any:
        call = {"expression": f"{_EXPORTS}.{name}({json.dumps(options)})", "returnByValue": True, "awaitPromise": True}
        try:
            answer = await self._session.send("Runtime.evaluate", call | ({"contextId": context} if context else {}))
        except Error as error:
            if "Protocol error" in error.message:
                raise ScriptFailed(error.message) from None
            raise
        if "exceptionDetails" in answer:
            raise ScriptFailed(answer["result"].get("description"))
        return answer["result"].get("value")

    async def _call_frame(self, name: str, options: Event, context: int) -> Any:
        with suppress(ScriptFailed):
            return await self._call(name, options, context)
        return None

    async def _call_with_node(self, name: str, node: int, value: str | None = None) -> None:
        handle = await self._session.send("DOM.resolveNode", {"backendNodeId": node})
        call = {
            "objectId": handle["object"]["objectId"],
            "functionDeclaration": f"function (value) {{ {_EXPORTS}.{name}(this, value); }}",
            "arguments": [{"value": value}],
        }
        await self._session.send("Runtime.callFunctionOn", call)

    def _note_context(self, event: Event) -> None:
        details = event["context"].get("auxData", {})
        if details.get("isDefault"):
            self._contexts[details["frameId"]] = event["context"]["id"]

    def _forget_frame(self, event: Event) -> None:
        with suppress(ValueError):
            self.frames.remove(event["frameId"])


def _closed_roots(top: Event) -> Iterator[int]:
    nodes = [top]
    while nodes:
        node = nodes.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        nodes += [*node.get("children", ()), *node.get("shadowRoots", ())]
        if "contentDocument" in node:
            nodes.append(node["contentDocument"])
