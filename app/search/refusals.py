"""What an error status means: a bad key, a spent quota, a rate limit, a refusal or a fault."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from app.search.engines.base import Engine
from app.search.engines.parsing import dig, parse_json, tidy
from app.search.report import EngineVerdict, Report, Transport
from app.search.session import EngineResponse

_REFUSALS = (401, 403, 429)
_LONGEST_WAIT = 24 * 3600
_LONGEST_EXPLANATION = 160
_EXPLANATIONS = (("message",), ("detail", "error"), ("error", "detail"))


def read_refusal(engine: Engine, transport: Transport, response: EngineResponse) -> Report:
    name, status, key = engine.name, response.status, engine.key

    def shows(signs: tuple[int | str, ...]) -> bool:
        return any(sign == status if isinstance(sign, int) else sign in response.text for sign in signs)

    if key and shows(key.invalid):
        return Report(name, transport, EngineVerdict.BAD_KEY, f"rejected the key in {engine.key_variable}")
    if key and shows(key.spent):
        return Report(name, transport, EngineVerdict.BAD_KEY, f"has no credit left for {engine.key_variable}")
    if status in (429, 503) and (wait := _wait(response.headers)) is not None:
        detail = f"limited the rate of searches, and asked for a wait of {wait:.0f} s"
        return Report(name, transport, EngineVerdict.RATE_LIMITED, detail, wait=min(wait, _LONGEST_WAIT))
    if key and status == 429:
        return Report(name, transport, EngineVerdict.RATE_LIMITED, "limited the rate of searches")
    what = f"status {status}{_explanation(response.text)}"
    if status in _REFUSALS:
        return Report(name, transport, EngineVerdict.CHALLENGE, f"refused with {what}")
    return Report(name, transport, EngineVerdict.ERROR, f"answered with {what}", "http_status")


def _explanation(page: str) -> str:
    reply = parse_json(page)
    said = next(filter(None, (tidy(dig(reply, *path)) for path in _EXPLANATIONS)), "")
    return f" ({said[:_LONGEST_EXPLANATION].rstrip('.')})" if said else ""


def _wait(headers: Mapping[str, str]) -> float | None:
    """The seconds until a request may succeed, where the headers say."""
    after = headers.get("retry-after", "")
    if after.isdecimal():
        return float(after)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(after).timestamp() - time.time(), 0)
    # Brave lists several windows, such as a second and a month. Only one that is used up counts.
    limits, left, resets = (_numbers(headers, f"x-ratelimit-{name}") for name in ("limit", "remaining", "reset"))
    windows = zip(limits or [1] * len(left), left, resets, strict=False)
    # A limit of 0 is a plan without that limit.
    used_up = [reset for limit, remaining, reset in windows if limit and not remaining]
    return max(used_up) if used_up else min(resets, default=None)


def _numbers(headers: Mapping[str, str], name: str) -> list[float]:
    parts = [part.strip() for part in headers.get(name, "").split(",")]
    return [float(part) for part in parts] if all(part.isdecimal() for part in parts) else []
