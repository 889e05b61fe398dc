"""What the protocols share: lenient options, and an error status for every failure."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, Self, TypeVar

import msgspec
from pydantic import ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from app.api.compat.caller import Caller
from app.api.dependencies import current_call
from app.api.exchange import read_json_body, until_hang_up
from app.api.responses import CLIENT_CLOSED_REQUEST, compat_error_response, refusal_response
from app.errors import ToolError
from app.models.base import Model
from app.unicode import well_formed

Json = dict[str, Any]


class Options(Model):
    """A request's fields. Unknown ones are ignored, and null or empty text means not given."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, extra="allow")

    @classmethod
    def parse(cls, given: object) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise ToolError("invalid_argument", " ".join(map(_explain, error.errors()[:5]))) from None

    def among(self, *names: str) -> list[str]:
        """Which of these unknown fields were given a value."""
        return [name for name in names if (self.model_extra or {}).get(name)]

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        if not isinstance(given, dict):
            raise ValueError("it must be a JSON object")
        return {name: value for name, value in given.items() if value not in (None, "")}


Given = TypeVar("Given", bound=Options)


def endpoint(
    via: str,
    options: type[Given],
    handle: Callable[[Given, Caller], Coroutine[None, None, object]],
    read: Callable[[Request], Awaitable[object]] = read_json_body,
) -> Callable[[Request], Awaitable[Response]]:
    """`via` names the protocol in the log. `handle` returns the reply's JSON, and fails by raising ToolError."""

    async def respond(request: Request) -> Response:
        caller = Caller(await current_call(request), request.app.state.monitor, via, request.state.request_id)
        try:
            try:
                given = options.parse(await read(request))
            except ToolError as refusal:
                caller.monitor.refused(refusal.code, caller.request_id)
                return refusal_response(refusal, request.scope["path"])
            return _json_response(await until_hang_up(request, handle(given, caller)))
        except ToolError as error:
            return compat_error_response(error, request.scope["path"])
        except ClientDisconnect:
            return Response(status_code=CLIENT_CLOSED_REQUEST)

    return respond


def present(**fields: object) -> Json:
    """The fields that have a value, since some clients' schemas reject null."""
    return {name: value for name, value in fields.items() if value is not None}


def not_applied(names: list[str]) -> str | None:
    return f"Not supported, and ignored: {', '.join(names)}." if names else None


def on_sites(text: str, sites: Iterable[str]) -> str:
    """The query, limited to any of these sites."""
    return " ".join([text, " OR ".join(f"site:{site}" for site in sites)]).strip()


def _explain(problem: ErrorDetails) -> str:
    cause = "it takes a list" if problem["type"] == "tuple_type" else problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(map(str, problem['loc'])) or 'The body'}: {cause}."


def _json_response(reply: object) -> Response:
    try:
        body = msgspec.json.encode(reply)
    except UnicodeEncodeError:
        body = msgspec.json.encode(well_formed(reply))
    return Response(body, media_type="application/json")
