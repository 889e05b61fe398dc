"""JSON Schemas in the subset that every importer reads: inline, one plain type per property, and no nulls."""

from typing import Any

from pydantic import BaseModel

from app.models.base import Failure
from app.models.catalog import Tool

Schema = dict[str, Any]

# Clients enforce a reply's schema, and an old import should not fail on a new error code: so no enums there.
_OF_REPLIES = ("type", "description", "required")
_OF_ARGUMENTS = (*_OF_REPLIES, "enum", "default", "minimum", "maximum", "minItems", "maxItems")


def arguments_schema(tool: Tool, *, flat: bool = False) -> Schema:
    """`flat` declares lists and maps as strings, which the tools accept as well."""
    schema = _schema_of(tool.arguments, _OF_ARGUMENTS)
    if flat:
        schema["properties"] = {name: _as_text(field) for name, field in schema["properties"].items()}
    return schema


def reply_schema(tool: Tool, *, flat: bool = False) -> Schema:
    """Success and failure in one object, since importers drop the fields that a schema does not declare."""
    success = _schema_of(tool.reply, _OF_REPLIES)["properties"]
    fields = {**success, "error": _schema_of(Failure, _OF_REPLIES)["properties"]["error"]}
    fields["ok"] = {"type": "boolean", "description": success["ok"]["description"]}
    if flat:
        fields = {name: _as_text(field) if is_map(field) else field for name, field in fields.items()}
    return {"type": "object", "properties": fields, "required": ["ok"]}


def is_map(schema: Schema) -> bool:
    return "additionalProperties" in schema


def _as_text(field: Schema) -> Schema:
    if field["type"] == "array":
        # Where an item can hold spaces, the description shows the list as JSON.
        advice = "" if '["' in field["description"] else " Separate them with spaces."
        return {"type": "string", "description": field["description"] + advice}
    return {"type": "string", "description": field["description"]} if is_map(field) else field


def _schema_of(model: type[BaseModel], keywords: tuple[str, ...]) -> Schema:
    whole = model.model_json_schema()

    def plain(schema: Schema) -> Schema:
        if "anyOf" in schema:
            (branch,) = (branch for branch in schema["anyOf"] if branch.get("type") != "null")
            schema = branch | schema
        if "$ref" in schema:
            schema = whole["$defs"][schema["$ref"].rpartition("/")[2]] | schema
        kept = {keyword: schema[keyword] for keyword in keywords if schema.get(keyword) is not None}
        if kept["type"] == "array":
            kept["items"] = plain(schema["items"])
        if kept["type"] == "object":
            kept["properties"] = {name: plain(field) for name, field in schema.get("properties", {}).items()}
        if is_map(schema):
            kept["additionalProperties"] = plain(schema["additionalProperties"])
        return kept

    return plain(whole)
