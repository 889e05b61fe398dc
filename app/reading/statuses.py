"""What an HTTP status other than success means to a model."""

import re

import httpx

from app.errors import ToolError

_ADVICE = {
    401: "It needs credentials, which can be sent in headers.",
    403: "The site refuses this request. Use another source.",
    404: "Check the URL, or search for the page.",
    410: "The page is gone. Search for another copy.",
}
# A longer text is a site's general page, and no explanation.
_SHORT_TEXT = 1200
_QUOTED = 300
# What a web server's stock error page adds to the status.
_STOCK_WORDS = re.compile(r"\b(?:http|error|status|page|\d{3}|(?:nginx|openresty|tengine)\S*)\b|\W", re.I)


def status_error(status: int, headers: httpx.Headers | None = None, text: str = "") -> ToolError:
    """`text` is what the answer's body says."""
    headers = headers or httpx.Headers()
    reason = httpx.codes.get_reason_phrase(status)
    answered = f"The server answered {status} {reason}".rstrip()
    says = _explanation(text, reason)
    if status == 429:
        wait = headers.get("retry-after", "")
        retry = f"in {wait[:6]} s" if wait.isdecimal() else "later"
        advice = f"Try {retry}, or use another source."
        return ToolError("blocked", f"{answered}: it limits the rate of requests. {says}{advice}")
    if headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in headers:
        return ToolError("blocked", f"{answered} with a challenge for humans. Use another source.")
    advice = _ADVICE.get(status, "Try again later, or use another source." if status >= 500 else "Use another source.")
    return ToolError("http_status", f"{answered}. {says}{advice}")


def _explanation(text: str, reason: str) -> str:
    if len(text) > _SHORT_TEXT:
        return ""
    line = " ".join(text.split())
    if not _STOCK_WORDS.sub("", line.lower().replace(reason.lower(), "")):
        return ""
    return f"It says: “{line[:_QUOTED]}{'…' if len(line) > _QUOTED else ''}” "
