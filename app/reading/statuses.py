"""What an HTTP status other than success means to a model."""

import httpx

from app.errors import ToolError

_ADVICE = {
    401: "It needs credentials, which HttpRequest and FileDownload can send in headers.",
    403: "The site refuses this request. Use another source.",
    404: "Check the URL, or search for the page.",
    410: "The page is gone. Search for another copy.",
}


def status_error(status: int, headers: httpx.Headers | None = None) -> ToolError:
    headers = headers or httpx.Headers()
    answered = f"The server answered {status} {httpx.codes.get_reason_phrase(status)}".rstrip()
    if status == 429:
        wait = headers.get("retry-after", "")
        retry = f"in {wait[:6]} s" if wait.isdecimal() else "later"
        return ToolError("blocked", f"{answered}: it limits the rate of requests. Try {retry}, or use another source.")
    if headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in headers:
        return ToolError("blocked", f"{answered} with a challenge for humans. Use another source.")
    advice = _ADVICE.get(status, "Try again later, or use another source." if status >= 500 else "Use another source.")
    return ToolError("http_status", f"{answered}. {advice}")
