"""The time range of a search."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 31 * 24, "y": 365 * 24}
_MENU = {"d": "day", "w": "week", "m": "month", "y": "year"}


@dataclass(frozen=True, slots=True)
class Period:
    start: datetime
    end: datetime

    @classmethod
    def parse(cls, tbs: str, now: datetime) -> "Period":
        """`tbs` is in its validated form, such as `qdr:d3`."""
        unit, count = tbs[4], int(tbs[5:] or 1)
        return cls(now - min(timedelta(hours=_HOURS[unit] * count), now - EPOCH), now)

    @property
    def hours(self) -> int:
        return (self.end - self.start) // timedelta(hours=1)

    @property
    def days(self) -> int:
        return -(-self.hours // 24)

    @property
    def menu_unit(self) -> str | None:
        """The narrowest of the ranges in every engine's menu (d, w, m, y) that holds this one."""
        return next((unit for unit in _MENU if _HOURS[unit] >= self.hours), None)

    @property
    def menu_name(self) -> str | None:
        return _MENU.get(self.menu_unit or "")

    @property
    def is_in_menu(self) -> bool:
        return any(_HOURS[unit] == self.hours for unit in _MENU)

    @property
    def widened_to_menu(self) -> str | None:
        """What an engine that has only the menu is asked for, where that is more than this range."""
        if self.is_in_menu:
            return None
        return f"the past {self.menu_name}" if self.menu_name else "any time"

    @property
    def widened_to_days(self) -> str | None:
        """The same, for an engine that takes any number of whole days."""
        if self.hours % 24 == 0:
            return None
        return "the past day" if self.days == 1 else f"the past {self.days} days"

    def holds(self, shown: str) -> bool:
        """A bare day counts if any part of it is in the range. Tomorrow has begun in some time zones."""
        if date.fromisoformat(shown[:10]) > self.end.date() + timedelta(days=1):
            return False
        if "T" in shown:
            return datetime.fromisoformat(shown) >= self.start
        return date.fromisoformat(shown) >= self.start.date()
