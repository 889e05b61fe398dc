"""Passes each export through its vendor's own types, and prints what came out as JSON."""

import json
import sys
from pathlib import Path

from anthropic.types import ToolParam
from google.genai import types as gemini
from openai.lib._pydantic import _ensure_strict_json_schema
from openai.types.chat import ChatCompletionFunctionToolParam
from pydantic import TypeAdapter


def export(name):
    return json.loads(Path(sys.argv[1], f"{name}.json").read_text("utf-8"))


if __name__ == "__main__":
    openai = TypeAdapter(list[ChatCompletionFunctionToolParam])
    strict = openai.validate_python(export("openai-strict"))
    for tool in strict:
        schema = tool["function"]["parameters"]
        # It rewrites whatever strict mode would refuse.
        tool["function"]["parameters"] = _ensure_strict_json_schema(schema, path=(), root=schema)
    accepted = {
        "openai": openai.validate_python(export("openai")),
        "openai-strict": strict,
        "anthropic": TypeAdapter(list[ToolParam]).validate_python(export("anthropic")),
        "gemini": [
            tool.model_dump(mode="json", by_alias=True, exclude_none=True)
            for tool in gemini.GenerateContentConfig(tools=export("gemini")).tools
        ],
    }
    print(json.dumps(accepted, default=list))
