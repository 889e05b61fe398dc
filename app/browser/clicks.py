"""The steps of `click`: each is found and clicked, and the page is read when it has settled."""

import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from app.browser import faults
from app.browser.driven import DrivenPage, take_screenshot
from app.browser.page_scripts import ScriptFailed, Target
from app.browser.rendered import NotAPage, Order, Rendered
from app.errors import ToolError
from app.models.base import join_notes
from app.page_states import State

# A step is not begun with less time than this left.
_STEP_SECONDS = 0.5


class _Stop(Exception):
    """No further step can be taken. The message says why."""


class Clicks:
    def __init__(self, page: DrivenPage, order: Order, read: Callable[[Order], Awaitable[Rendered]]) -> None:
        """`read` gives the page once it has settled."""
        self._page, self._order, self._read = page, order, read
        # What the caller's selectors name may come with any of the steps.
        self._plain = replace(order, wait_for=None, selector=None, screenshot=False)
        self._states: list[State] = []
        self._clicked: dict[str, Target] = {}
        self._notes: dict[str | None, None] = {}
        self._awaits = bool(order.wait_for)

    async def run(self) -> Rendered:
        steps, page = self._order.click, self._page
        last = await self._read(self._plain)
        if last.status >= 400:
            return last
        await self._keep(last)
        try:
            for number, step in enumerate(steps, 1):
                try:
                    last = await self._take(step) or last
                    if step not in steps[number:]:
                        await self._note_what_is_left(step)
                except _Stop as stop:
                    rest = " The steps after it were not taken." if number < len(steps) else ""
                    self._notes[f"click: step {number}, {_quoted(step)}, {stop}{rest}"] = None
                    break
            if self._awaits:
                last = await self._read(replace(self._plain, wait_for=self._order.wait_for))
                await self._keep(last)
        except ScriptFailed:
            raise faults.unreadable() from None
        picture, cut = await take_screenshot(page, virtual=False) if self._order.screenshot else (None, None)
        return replace(last, states=tuple(self._states), screenshot=picture, note=join_notes(*self._notes, cut))

    async def _take(self, step: str) -> Rendered | None:
        """None if the step has been repeated past its last page."""
        page = self._page
        if page.is_stopped or time.monotonic() > page.read_by - _STEP_SECONDS:
            raise _Stop("was not taken: " + ("the page had hung." if page.is_stopped else "time ran out."))
        target = await self._aim(step)
        is_past_end = step in self._clicked or (target is not None and self._states[-1].turns_page)
        if not (is_past_end or (target and target.fit)):
            raise await self._not_found(step)
        if target is None or target.disabled:
            end = "has no more to show" if is_past_end else "is disabled"
            self._notes[f"click: {_quoted(step)} {end}."] = None
            return None
        if target.submits:
            raise _submits(step)
        self._clicked[step] = target
        page.begin_step(may_post=not target.in_form)
        await page.scripts.click(target)
        try:
            shown = await self._read(self._plain)
        except NotAPage as file:
            raise _Stop(f"leads to a file. Fetch it: {file.url}") from None
        except ToolError as error:
            raise _Stop(f"failed. {error.message}") from None
        if shown.status >= 400:
            raise _Stop(f"leads to {shown.url[:300]}, which answered with status {shown.status}.")
        if await page.scripts.has_refused_form():
            raise _submits(step)
        if page.tab.refused_write:
            self._notes["click: the page tried to post a form or change data, and that was not sent."] = None
        if shown.html == self._states[-1].html:
            self._notes[f"click: {_quoted(step)} changed nothing."] = None
        if any(shown.html == state.html for state in self._states):
            # A pager that starts again has been through all its pages.
            self._clicked[step] = replace(target, is_repeatable=False)
        await self._keep(shown, target)
        return shown

    async def _aim(self, step: str) -> Target | None:
        """A repeated step must fit as well as it did, or the last page's "Next" would be the next chapter's."""
        target, before = await self._page.scripts.aim(step), self._clicked.get(step)
        if target and before and (target.fit < before.fit or target.in_pager < before.in_pager):
            return None
        return target

    async def _keep(self, shown: Rendered, by: Target | None = None) -> None:
        step = (by.label, by.open_tab, by.turns_page) if by else ()
        self._states.append(State(shown.html, shown.url, *step))
        settings = self._page.tab.chromium.settings
        if sum(len(state.html) for state in self._states) > settings.max_page_bytes:
            raise faults.page_too_large(settings)
        self._notes[shown.note] = None
        if self._awaits:
            self._awaits = not (await self._page.look(self._order)).matches[0]

    async def _note_what_is_left(self, step: str) -> None:
        """A part must not pass for the whole."""
        target = self._clicked.get(step)
        if target and target.others:
            advice = "Repeat the step for the next, or use CSS."
            self._notes[f"click: {_quoted(step)} also matches {target.others} more. {advice}"] = None
        elif target and target.is_repeatable and (again := await self._aim(step)) and not again.disabled:
            self._notes[f"click: {_quoted(step)} can be clicked again, so there may be more."] = None

    async def _not_found(self, step: str) -> ToolError:
        labels = ", ".join(map(_quoted, await self._page.scripts.labels()))
        when = " after the steps before it" if self._clicked else ""
        offer = f"These can be clicked: {labels}." if labels else "The page shows nothing with a label to click."
        return ToolError("selector_not_found", f"click: nothing shown matches {_quoted(step)}{when}. {offer}")


def _submits(step: str) -> ToolError:
    message = f"click: {_quoted(step)} would submit a form, which WebFetch never does. Use HttpRequest."
    return ToolError("selector_not_found", message)


def _quoted(label: str) -> str:
    return json.dumps(label[:100], ensure_ascii=False)
