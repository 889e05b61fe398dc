"""The definitions, held to the rules of the importers that cannot be run here: Dify, Coze and GPT Actions."""

import json
import re

import jsonschema
import pytest

from app.api.definitions import FORMAT_NAMES, definitions
from app.models.catalog import TOOLS
from support.processes import ROOT, run_webtools

PLAIN_TYPES = ("string", "integer", "number", "boolean", "array", "object")
SAME_IN_3_0 = {"type", "description", "enum", "default", "minimum", "maximum", "minItems", "maxItems"}
SAME_IN_3_0 |= {"required", "items", "properties", "additionalProperties"}


@pytest.fixture(params=["", "?flat=true"], ids=["nested", "flat"])
async def document(service, request):
    return (await service.client.get(f"/openapi.json{request.param}")).json()


def operations(document):
    return [item["post"] for item in document["paths"].values()]


def body_of(operation):
    return operation["requestBody"]["content"]["application/json"]


def reply_of(operation):
    return operation["responses"]["200"]["content"]["application/json"]["schema"]


def every_schema(schema):
    yield schema
    for child in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from every_schema(child)


async def exported(service, name):
    return (await service.client.get("/tools", params={"format": name})).json()


def test_the_document_holds_the_five_tools_and_nothing_else(document):
    assert {path: list(item) for path, item in document["paths"].items()} == {f"/tools/{n}": ["post"] for n in TOOLS}
    assert [operation["operationId"] for operation in operations(document)] == list(TOOLS)
    assert "security" not in document


def test_gpt_actions_rules(document):
    assert document["openapi"] == "3.1.0"
    assert document["components"]["schemas"] == {}
    assert document["info"]["title"] and document["info"]["description"]
    for operation in operations(document):
        assert 20 < len(operation["summary"]) <= 300
        assert 20 < len(operation["description"]) <= 300
        assert operation["x-openai-isConsequential"] is (operation["operationId"] in ("HttpRequest", "FileDownload"))
        assert all(
            0 < len(field["description"]) <= 700 for field in body_of(operation)["schema"]["properties"].values()
        )


def test_coze_rules(document, service):
    (server,) = document["servers"]
    assert server["url"].startswith(service.url)
    for operation in operations(document):
        assert list(operation["responses"]) == ["200"]
        assert {"ok", "error", "note"} <= set(reply_of(operation)["properties"])
        for whole in (body_of(operation)["schema"], reply_of(operation)):
            assert whole["type"] == "object"
            for schema in every_schema(whole):
                assert set(schema) <= SAME_IN_3_0
                assert schema["type"] in PLAIN_TYPES
                assert None not in schema.values()
                assert ("items" in schema) == (schema["type"] == "array")
                assert ("properties" in schema) == (schema["type"] == "object")


def test_dify_shows_only_descriptions_so_they_repeat_enums_bounds_and_defaults(document):
    for operation in operations(document):
        for name, field in body_of(operation)["schema"]["properties"].items():
            facts = [
                *field.get("enum", []),
                *(field[key] for key in ("default", "maximum", "maxItems") if key in field),
            ]
            for fact in facts:
                assert json.dumps(fact).strip('"') in field["description"], (name, fact)


def test_examples_and_the_defaults_that_importers_fill_in_are_accepted(document):
    for operation in operations(document):
        body, model = body_of(operation), TOOLS[operation["operationId"]].arguments
        jsonschema.validate(body["example"], body["schema"])
        defaults = {name: field.get("default") for name, field in body["schema"]["properties"].items()}
        assert model.parse(defaults | body["example"]) == model.parse(TOOLS[operation["operationId"]].example)


async def test_the_flat_document_has_no_list_argument_and_no_map(service):
    for operation in operations((await service.client.get("/openapi.json?flat=true")).json()):
        assert not {field["type"] for field in body_of(operation)["schema"]["properties"].values()} & {
            "array",
            "object",
        }
        assert not any("additionalProperties" in schema for schema in every_schema(reply_of(operation)))


async def test_with_a_key_the_document_asks_for_it(start_service):
    service = await start_service(api_key="key", public_url="https://tools.example.org")
    document = (await service.client.get("/openapi.json")).json()
    ((scheme,),) = document["security"]
    assert document["components"]["securitySchemes"][scheme] == {"type": "http", "scheme": "bearer"}
    assert document["servers"] == [{"url": "https://tools.example.org"}]


async def test_strict_mode_requires_everything_and_its_nulls_are_accepted(service):
    for entry in await exported(service, "openai-strict"):
        function, tool = entry["function"], TOOLS[entry["function"]["name"]]
        schema = function["parameters"]
        assert function["strict"] is True
        assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
        assert not any("object" in field["type"] or "default" in field for field in schema["properties"].values())
        arguments = dict.fromkeys(schema["properties"]) | tool.example
        jsonschema.validate(arguments, schema)
        assert tool.arguments.parse(arguments) == tool.arguments.parse(tool.example)


async def test_openai_is_the_default_and_says_that_it_is_not_strict(service):
    tools = (await service.client.get("/tools")).json()
    assert tools == await exported(service, "openai")
    assert [(entry["function"]["name"], entry["function"]["strict"]) for entry in tools] == [(n, False) for n in TOOLS]


async def test_gemini_gets_no_maps(service):
    assert "additionalProperties" not in json.dumps(await exported(service, "gemini"))


@pytest.mark.parametrize(("path", "named"), [("/tools?format=cohere", "gemini"), ("/openapi.json?flat=maybe", "flat")])
async def test_a_bad_query_names_what_it_takes(service, path, named):
    response = await service.client.get(path)
    assert (response.status_code, response.json()["error"]["code"]) == (422, "invalid_argument")
    assert named in response.json()["error"]["message"]


@pytest.mark.parametrize("name", ["openai", "openai-strict", "anthropic", "gemini"])
async def test_the_definitions_teach_the_tools_in_few_tokens(service, name):
    text = (await service.client.get("/tools", params={"format": name})).text
    for advice in ("ten Chinese characters", "synonyms", "no spaces", "not a year", "site:", "two or three", "Referer"):
        assert advice in text
    # On this text, the count comes out a few percent above that of GPT-2's tokenizer.
    assert len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d{1,3}|[^\w\s]{1,3}", text)) < 2000


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_the_files_are_not_stale(name):
    written = json.loads((ROOT / "openapi" / f"{name}.json").read_text("utf-8"))
    assert written == definitions(name, "http://127.0.0.1:8000", needs_key=False), "run: webtools schema --out openapi"


async def test_the_command_writes_those_files(tmp_path):
    await run_webtools(tmp_path, "schema", "--out", "out")
    written, kept = (
        {path.name: path.read_text("utf-8") for path in f.iterdir()} for f in (tmp_path / "out", ROOT / "openapi")
    )
    assert written == kept
    assert (await run_webtools(tmp_path, "schema", "--format", "gemini")).stdout == kept["gemini.json"]
