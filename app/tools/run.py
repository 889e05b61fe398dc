"""Runs a tool by name, within the limits that all tools share. Every interface comes through here."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache
from pkgutil import resolve_name
from typing import Any

from pydantic.alias_generators import to_snake
from pydantic_core import PydanticSerializationError

from app.errors import ToolError
from app.models.base import Failure, Reply
from app.models.catalog import TOOLS
from app.tools.services import Call, Services
from app.unicode import well_formed

_WITH_DEADLINE = ("WebSearch", "WebFetch", "ImageSearch")
# These tools keep the deadline themselves, to report what they have by then. This is only the backstop.
_GRACE_SECONDS = 0.5


@cache
def load_tool(name: str) -> Callable[[Any, Call], Awaitable[Reply]]:
    """WebFetch is `web_fetch` in web_fetch.py, and so on. A command imports only the one that it runs."""
    function: Callable[[Any, Call], Awaitable[Reply]] = resolve_name("app.tools.{0}:{0}".format(to_snake(name)))
    return function


async def run_tool(name: str, given: object, call: Call) -> Reply:
    """`given` is the arguments as they arrived. Failures are returned, not raised; cancelling stops the work."""
    try:
        arguments = TOOLS[name].arguments.parse(given)
        async with shared_limits(name, call.services):
            reply = await load_tool(name)(arguments, call)
    except ToolError as error:
        reply = Failure.of(error)
    return _writable(reply)


@asynccontextmanager
async def shared_limits(name: str, services: Services) -> AsyncIterator[None]:
    """Runs the block as one call of a tool: counted in flight, timed, and charged for the bodies that it reads."""
    settings, in_flight = services.settings, services.calls_in_flight
    if in_flight[name] >= settings.max_calls:
        raise ToolError("busy", f"{settings.max_calls} {name} calls are running (WEBTOOLS_MAX_CALLS). Try again soon.")
    in_flight[name] += 1
    try:
        async with asyncio.timeout(settings.deadline_seconds + _GRACE_SECONDS if name in _WITH_DEADLINE else None):
            with services.network.budget.account():
                yield
    except TimeoutError:
        raise ToolError("timeout", f"{name} had no answer in {settings.deadline_seconds:g} s. Try again.") from None
    finally:
        in_flight[name] -= 1


def _writable(reply: Reply) -> Reply:
    """The reply, with nothing in it that an interface could not write as UTF-8."""
    try:
        reply.model_dump_json()
    except PydanticSerializationError:
        return reply.model_validate(well_formed(reply.model_dump()))
    return reply
