"""Replies and refusals as HTTP responses. Every error has the same body, but on the routes of other protocols."""

import json
from collections.abc import Mapping

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from app.errors import ToolError
from app.models.base import Failure, Reply
from app.models.catalog import TOOLS
from app.models.request import HttpRequestReply
from app.unicode import well_formed

CLIENT_CLOSED_REQUEST = 499
_STATUS_OF_CALLS_THAT_NEVER_RAN = {
    "unauthorized": 401,
    "forbidden": 403,
    "too_large": 413,
    "invalid_argument": 422,
    "busy": 429,
}
_COMPAT_ROOTS = ("searxng", "v1", "v2", "open-webui")
_COMPAT_STATUS = {"invalid_argument": 400, "refused_address": 403, "timeout": 408, "busy": 429, "internal": 500}
# For a site or an engine that failed. Clients would ask again at once after a 502 or a 503.
_FAILED_DEPENDENCY = 424
_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


def reply_response(reply: Reply, *, flat: bool) -> Response:
    """A tool that ran answers 200 even when it failed, since several importers drop the body of any other status."""
    if isinstance(reply, Failure) and reply.error.code in ("invalid_argument", "busy"):
        return refusal_response(ToolError(reply.error.code, reply.error.message))
    if flat and isinstance(reply, HttpRequestReply):
        headers = json.dumps(reply.headers, ensure_ascii=False)
        return JSONResponse(reply.model_dump(exclude_none=True) | {"headers": headers})
    return Response(reply.model_dump_json(exclude_none=True), media_type="application/json")


def refusal_response(error: ToolError, path: str = "") -> Response:
    if error.code == "invalid_argument" and _is_compat(path):
        return compat_error_response(error, path)
    status = _STATUS_OF_CALLS_THAT_NEVER_RAN[error.code]
    return _error_response(path, status, error.code, error.message, _HEADERS.get(status))


def compat_error_response(error: ToolError, path: str) -> Response:
    """These protocols' clients take any 200 for an answer, so every failure has an error status."""
    status = _COMPAT_STATUS.get(error.code, _FAILED_DEPENDENCY)
    return _error_response(path, status, error.code, error.message, _HEADERS.get(status))


async def explain_routing(request: Request, error: HTTPException) -> Response:
    message, path = error.detail, request.scope["path"]
    if error.status_code == 405:
        message = f"This route takes {(error.headers or {}).get('Allow', 'GET')}, not {request.method}."
    elif message == "Not Found" and _is_compat(path):
        message = (
            "This route is not supported, nor are crawl, batch and other jobs. There are /v2/scrape, /v2/search, "
            "/v2/map, /searxng/search, /open-webui/search and /open-webui/load: `webtools connect` gives the settings."
        )
    elif message == "Not Found":
        message = f"No such route. POST a JSON object to /tools/ followed by one of: {', '.join(TOOLS)}."
    return _error_response(path, error.status_code, "invalid_argument", message, error.headers)


async def explain_query(request: Request, error: RequestValidationError) -> Response:
    message = " ".join(f"{problem['loc'][-1]}: {problem['msg']}." for problem in error.errors())
    return refusal_response(ToolError("invalid_argument", message))


async def explain_bug(request: Request, error: Exception) -> Response:
    request_id = request.state.request_id
    message = f"A fault in this service stopped the call (request {request_id} in its log). Try another source."
    return _error_response(request.scope["path"], 500, "internal", message, {"x-request-id": request_id})


def _is_compat(path: str) -> bool:
    return path.lstrip("/").partition("/")[0] in _COMPAT_ROOTS


def _error_response(path: str, status: int, code: str, message: str, headers: Mapping[str, str] | None) -> Response:
    if _is_compat(path):
        # Firecrawl's form. SearXNG's is its `error` alone, and Open WebUI reads only the status.
        return JSONResponse({"success": False, "code": code, "error": well_formed(message)}, status, headers)
    return JSONResponse({"ok": False, "error": {"code": code, "message": message}}, status, headers)
