"""The OpenAPI document. FastAPI's own breaks several importers, so this one is built from the same models."""

from app import __version__
from app.api.definitions.schemas import Schema, arguments_schema, reply_schema
from app.models.catalog import INSTRUCTIONS, TOOLS, Tool

# Under this prefix, replies are as the flat document declares them.
FLAT_PREFIX = "/flat"


def openapi_document(server_url: str, *, flat: bool = False, needs_key: bool = False) -> Schema:
    document: Schema = {
        # GPT Actions insists on 3.1 and Coze reads it as 3.0, so only what means the same in both is used.
        "openapi": "3.1.0",
        "info": {"title": "agent-webtools", "description": INSTRUCTIONS, "version": __version__},
        "servers": [{"url": server_url + FLAT_PREFIX if flat else server_url}],
        "paths": {f"/tools/{name}": {"post": _operation(tool, flat)} for name, tool in TOOLS.items()},
        "components": {"schemas": {}, "securitySchemes": {"apiKey": {"type": "http", "scheme": "bearer"}}},
    }
    # Some importers will not call without a credential once the document asks for one.
    if needs_key:
        document["security"] = [{"apiKey": []}]
    return document


def _operation(tool: Tool, flat: bool) -> Schema:
    arguments = arguments_schema(tool, flat=flat)
    example = {
        name: " ".join(value) if flat and isinstance(value, list) else value for name, value in tool.example.items()
    }
    return {
        "operationId": tool.name,
        "tags": ["Tools"],
        "summary": tool.summary,
        "description": tool.description,
        "x-openai-isConsequential": not tool.read_only,
        "requestBody": {"required": True, "content": {"application/json": {"schema": arguments, "example": example}}},
        "responses": {
            "200": {
                "description": "The result, or with ok false an error that says what to try next.",
                "content": {"application/json": {"schema": reply_schema(tool, flat=flat)}},
            }
        },
    }
