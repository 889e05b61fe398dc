"""Function definitions. Each export is the value of `tools` in that vendor's API."""

from collections.abc import Callable
from functools import partial

from app.api.definitions.schemas import Schema, arguments_schema, is_map
from app.models.catalog import TOOLS, Tool


def _function(tool: Tool, **rest: object) -> Schema:
    return {"name": tool.name, "description": tool.description, **rest}


def _maps_as_text(tool: Tool) -> Schema:
    schema, flat = arguments_schema(tool), arguments_schema(tool, flat=True)["properties"]
    schema["properties"] = {
        name: flat[name] if is_map(field) else field for name, field in schema["properties"].items()
    }
    return schema


def _strict(tool: Tool) -> Schema:
    """Strict mode has no maps, defaults or optional properties: the model writes null for one that it leaves out."""
    schema = _maps_as_text(tool)
    for name, field in schema["properties"].items():
        field.pop("default", None)
        if name not in schema["required"]:
            field["type"] = [field["type"], "null"]
            if "enum" in field:
                field["enum"] = [*field["enum"], None]
    return schema | {"required": list(schema["properties"]), "additionalProperties": False}


def _openai(*, strict: bool) -> list[Schema]:
    parameters = _strict if strict else arguments_schema
    return [
        {"type": "function", "function": _function(tool, parameters=parameters(tool), strict=strict)}
        for tool in TOOLS.values()
    ]


def _anthropic() -> list[Schema]:
    return [_function(tool, input_schema=arguments_schema(tool)) for tool in TOOLS.values()]


def _gemini() -> list[Schema]:
    return [{"functionDeclarations": [_function(tool, parameters=_maps_as_text(tool)) for tool in TOOLS.values()]}]


FORMATS: dict[str, Callable[[], list[Schema]]] = {
    "openai": partial(_openai, strict=False),
    "openai-strict": partial(_openai, strict=True),
    "anthropic": _anthropic,
    "gemini": _gemini,
}
