"""HttpRequest."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from app.models.base import Arguments, Success
from app.models.untidy import Body, Headers, Phrase, Upper, Url, literal


def _files(value: object) -> object:
    value = literal(value) if isinstance(value, str) else value
    return {} if value == [] else value


class HttpRequestArguments(Arguments):
    url: Url = Field(description="The http or https URL.")
    method: Annotated[Literal["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"], Upper] = Field(
        "GET", description="GET (default), POST, PUT, DELETE, PATCH, HEAD or OPTIONS."
    )
    headers: Headers | None = Field(None, description='Request headers as JSON, such as {"Accept": "text/csv"}.')
    body: Body | None = Field(None, description="Request body. JSON is sent as application/json.")
    files: Annotated[dict[str, Phrase], Field(max_length=10), BeforeValidator(_files)] | None = Field(
        None, description='Saved files to upload with body\'s fields, as JSON: {"field": "a fileUrl"}.'
    )
    timeout: float = Field(30, ge=0.01, le=300, description="Seconds for the whole exchange, at most 300. Default 30.")
    max_bytes: int = Field(10_240, ge=1, le=1_000_000, description="Bytes to return, at most 1000000. Default 10240.")
    select: Phrase | None = Field(None, description="JMESPath that picks from a JSON reply, such as items[].name.")
    follow_redirects: bool = Field(True, description="Follow redirects. Default true.")


class HttpRequestReply(Success):
    status: int
    status_text: str
    headers: dict[str, str] = Field(description="Lower-case names; repeated values are joined by a newline.")
    body: str
    truncated: bool = Field(description="Whether body is less than the whole.")
    final_url: str = Field(description="Where redirects led.")
