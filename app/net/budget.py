"""One bound on the bodies that all running calls hold in memory.

A body is still held while it is converted, so what a call draws is given back when the call ends.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from app.errors import ToolError
from app.settings import MEGABYTE

# Not counted, so that ordinary pages are read while large bodies use up the budget.
_FREE_BYTES = MEGABYTE
# An error's traceback can keep a body in a reference cycle, and the collector goes by objects, not by their size.
_BYTES_BETWEEN_COLLECTIONS = 32 * MEGABYTE


@dataclass(slots=True)
class BodyBudget:
    size: int
    used: int = 0
    _released: int = 0

    @contextmanager
    def account(self) -> Iterator[None]:
        """Charge to one call all that is read in this block, and in the tasks that it starts."""
        if self._released > _BYTES_BETWEEN_COLLECTIONS:
            self._released = 0
            gc.collect()
        account = _Account(self)
        token = _current.set(account)
        try:
            yield
        finally:
            _current.reset(token)
            self._released += account.held
            account.hold(0)
            account.is_open = False


@dataclass(slots=True)
class _Account:
    budget: BodyBudget
    held: int = 0
    is_open: bool = True

    def hold(self, size: int) -> None:
        budget, before, after = self.budget, max(self.held - _FREE_BYTES, 0), max(size - _FREE_BYTES, 0)
        others = budget.used - before
        # Trying again could not help a call that is alone. The limit on one body bounds it.
        if after > before and others and others + after > budget.size:
            message = f"Running calls hold {budget.size / MEGABYTE:g} MB of bodies (WEBTOOLS_BODY_MEMORY_MB)."
            raise ToolError("busy", f"{message} Try again soon.")
        budget.used, self.held = others + after, size


_current: ContextVar[_Account | None] = ContextVar("account", default=None)


def draw(size: int) -> None:
    """Charge bytes to the running call, if there is one. Raises `busy` if they do not fit."""
    if (account := _current.get()) and account.is_open:
        account.hold(account.held + size)


def give_back(size: int) -> None:
    draw(-size)
