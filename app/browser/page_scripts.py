"""Calls to the scripts in a page and its frames.

These go straight to the protocol: Playwright's `evaluate` first loads a script of its own into each document, and
counts as a click, which would let the page open popups.
"""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Error

from app.page_signs import MOUNT_IDS
from app.page_states import PAGER

Event = dict[str, Any]
_SCRIPTS = (
    "tree",
    "watch",
    "time",
    "hidden",
    "serialise",
    "scroll",
    "rows",
    "look",
    "unfold",
    "labels",
    "click",
    "exports",
)
_SOURCE = "\n".join((Path(__file__).parent / "scripts" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
_SIGNS_SOURCE = f"const MOUNT_IDS = {json.dumps(MOUNT_IDS)}, PAGER = /{PAGER}/i;"
PAGE_SCRIPT = f'(() => {{"use strict";\n{_SIGNS_SOURCE}\n{_SOURCE}}})();'
_EXPORTS = 'window[Symbol.for("webtools")]'
PICTURE_SCRIPT = f"{_EXPORTS}.drawShaders()"
_COUNTS = ("size", "covered", "gained", "lost", "noticed")
_SIGNS = ("placeholder", "changed", "scrolled", "working", "scrolling", "endless", "virtual", "figures")
_MAX_FRAMES = 30
_MAX_LABELS = 60
_MAX_CLOSED_ROOTS = 1000


class ScriptFailed(Exception):
    """The document went away during a call, or has broken the built-ins that the scripts use."""


@dataclass(frozen=True, slots=True)
class Look:
    size: int = 0
    """Roughly, the letters of text that are shown."""
    covered: int = 0
    """How many of them are in dialogs."""
    placeholder: bool = False
    """A spinner, a skeleton or "Loading…" is showing."""
    gap: bool = False
    """A mount point, main region or table body is empty."""
    leaving: bool = False
    """The text speaks of a redirect."""
    age: float = 0
    """Seconds on the page's clock."""
    loaded: bool = False
    hung: bool = False
    """The page's scripts had to be stopped."""
    matches: tuple[bool | None, ...] = ()
    """For each selector; None if it is not valid."""

    # Since the last look:
    answered: bool = False
    """Something has arrived from the network."""
    changed: bool = False
    scrolled: bool = False
    working: bool = False
    """A job has been running on another thread."""

    scrolling: bool = False
    """There is more to scroll through."""
    endless: bool = False
    """Scrolling has loaded more as often as it may."""
    virtual: bool = False
    """A list draws only its rows in view."""

    # Since the page was last serialised, in letters:
    gained: int = 0
    lost: int = 0
    noticed: int = 0
    """Gained in toasts and short dialogs, and not counted in `gained`."""
    figures: int = 0
    """1 if the page's numbers add up to more, and -1 if to less."""

    def with_frame(self, frame: "Look") -> "Look":
        counts = {name: getattr(self, name) + getattr(frame, name) for name in _COUNTS}
        signs = {name: getattr(self, name) or getattr(frame, name) for name in _SIGNS}
        matches = tuple(ours or theirs for ours, theirs in zip(self.matches, frame.matches, strict=True))
        return replace(self, **counts, **signs, loaded=self.loaded and frame.loaded, matches=matches)


@dataclass(frozen=True, slots=True)
class Target:
    """What a step of `click` names."""

    context: int | None
    """Its frame's, or None in the main document."""
    fit: int = 0
    """Higher for a better match. 0 for a "Next" or a "Previous" that the page does not have."""
    label: str = ""
    open_tab: str = ""
    """The label of the tab that is open beside it."""
    turns_page: bool = False
    is_repeatable: bool = False
    """It is a "Next" or a "Load more", and no page number."""
    in_pager: bool = False
    others: int = 0
    """How many more match as well, and have not been clicked."""
    disabled: bool = False
    submits: bool = False
    in_form: bool = False
    """It is a form's button, whose script may send the form."""


class PageScripts:
    def __init__(self, session: CDPSession) -> None:
        self._session = session
        self._contexts: dict[str, int] = {}
        self._hears_of_contexts = False
        self.frames: list[str] = []
        """Each comes after the frame that holds it."""
        session.on("Page.frameAttached", lambda event: self.frames.append(event["frameId"]))
        session.on("Page.frameDetached", self._forget_frame)
        session.on("Runtime.executionContextCreated", self._note_context)

    async def look(self, selectors: list[str], *, scroll: bool, pictures: bool, answered: bool) -> Look:
        options = {"selectors": selectors, "scroll": scroll, "pictures": pictures, "answered": answered}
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

    async def aim(self, step: str) -> Target | None:
        """The best match in the page and its frames. From now on, none of them submits a form."""
        found = [Target(context, **seen) for context, seen in await self._call_all("aim", {"step": step}) if seen]
        return max(found, key=lambda target: target.fit, default=None)

    async def click(self, target: Target) -> None:
        """Clicks what `aim` last found, when the clock next runs."""
        await self._call("click", {}, target.context)

    async def labels(self) -> list[str]:
        listed = [label for _, labels in await self._call_all("labels", {}) for label in labels or ()]
        return list(dict.fromkeys(listed))[:_MAX_LABELS]

    async def has_refused_form(self) -> bool:
        return any(refused for _, refused in await self._call_all("hasRefusedForm", {}))

    async def unfold(self, limit: int) -> int:
        """Lay the page out for a picture. Gives the full height of the box that it scrolls in, or 0."""
        return int(await self._call("unfold", {"limit": limit}))

    async def refold(self) -> None:
        await self._call("refold", {})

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
        call = {"expression": f"{_EXPORTS}.{name}({json.dumps(options)})", "returnByValue": True}
        try:
            answer = await self._session.send("Runtime.evaluate", call | ({"contextId": context} if context else {}))
        except Error as error:
            if "Protocol error" in error.message:
                raise ScriptFailed(error.message) from None
            raise
        if "exceptionDetails" in answer:
            raise ScriptFailed(answer["result"].get("description"))
        return answer["result"].get("value")

    async def _call_all(self, name: str, options: Event) -> list[tuple[int | None, Any]]:
        """The answer of the main document and of each frame, with its context."""
        answers: list[tuple[int | None, Any]] = [(None, await self._call(name, options))]
        for context in (await self._frame_contexts()).values():
            answers.append((context, await self._call_frame(name, options, context)))
        return answers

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
