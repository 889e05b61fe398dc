"""Imports the OpenAPI document with a real client, makes the given calls, and prints the replies as JSON."""

import asyncio
import json
import os
import sys

import httpx2

KEY = os.environ["WEBTOOLS_API_KEY"]


async def with_fastmcp(document, calls):
    from fastmcp import Client, FastMCP

    headers = {"Authorization": f"Bearer {KEY}"}
    http = httpx2.AsyncClient(base_url=document["servers"][0]["url"], headers=headers) if KEY else None
    async with Client(FastMCP.from_openapi(document, client=http)) as client:
        return [(await client.call_tool(name, arguments)).structured_content for name, arguments in calls]


async def with_adk(document, calls):
    from google.adk.auth.auth_credential import AuthCredential
    from google.adk.tools.openapi_tool import OpenAPIToolset

    bearer = AuthCredential(auth_type="http", http={"scheme": "bearer", "credentials": {"token": KEY}})
    toolset = OpenAPIToolset(
        spec_dict=document,
        auth_credential=bearer if KEY else None,
        preserve_property_names=True,
        allow_private_network_access=True,
    )
    tools = {tool.name.replace("_", "").lower(): tool for tool in await toolset.get_tools()}
    return [await tools[name.lower()].run_async(args=arguments, tool_context=None) for name, arguments in calls]


if __name__ == "__main__":
    client, path, calls = sys.argv[1:]
    document = httpx2.get(os.environ["WEBTOOLS_URL"] + path).json()
    importer = {"fastmcp": with_fastmcp, "adk": with_adk}[client]
    print(json.dumps(asyncio.run(importer(document, json.loads(calls)))))
