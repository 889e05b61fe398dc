"""The commands and their options. A tool's options are derived from its arguments' model."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from pathlib import Path
from typing import get_origin

from app import __version__
from app.api.definitions import FORMAT_NAMES
from app.cli.apps import APPS
from app.models.catalog import TOOLS, Tool

_SHORT = {"num": "-n", "count": "-n", "method": "-X", "body": "-d", "filename": "-o"}
_ALSO = {"body": " @FILE reads it from a file, and @- from standard input.", "click": " Repeatable."}


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="webtools",
        description="Web search, fetch, HTTP and download tools for LLM agents.",
        epilog="Settings come from the environment or .env, with the prefix WEBTOOLS_.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: str, summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=f"app.cli.{run}")
        return added

    serve = command("serve", "serve:serve", "Serve the tools over HTTP and MCP.")
    serve.add_argument("--host", help="Default 127.0.0.1. Any address but loopback needs WEBTOOLS_API_KEY.")
    serve.add_argument("--port", help="Default 8000; 0 takes a free one.")

    for tool in TOOLS.values():
        _add_tool_options(command(tool.command, "call:call_tool", tool.summary), tool)

    command("mcp", "stdio:serve_stdio", "Serve the tools over MCP on standard input and output.")

    connect = command("connect", "connect:connect", "Print the settings that make an app use this service.")
    connect.add_argument("app", nargs="?", type=_app, metavar="APP", help=f"One of: {', '.join(APPS)}.")
    connect.add_argument("--url", help="Where the app reaches this service. Default WEBTOOLS_PUBLIC_URL, or its port.")

    schema = command("schema", "schema:write_schema", "Print the tools' definitions, or write them all to a folder.")
    output = schema.add_mutually_exclusive_group()
    output.add_argument("--format", choices=FORMAT_NAMES, default="openapi", help="Default openapi.")
    output.add_argument("--out", type=Path, metavar="FOLDER", help="Write every format into this folder.")

    doctor = command("doctor", "doctor:doctor", "Check the browser, the download folder and each search engine.")
    doctor.add_argument("--save", type=Path, metavar="FOLDER", help="Keep the engines' pages, for a bug report.")
    return parser


def _add_tool_options(parser: ArgumentParser, tool: Tool) -> None:
    """Values stay text: the model converts and checks them, as it does for any other caller."""
    parser.set_defaults(tool=tool.name)
    for name, field in tool.arguments.model_fields.items():
        meaning = (field.description or "").replace("%", "%%")
        meaning += _ALSO.get(name, "")
        if field.is_required():
            several = name == "query" or get_origin(field.annotation) is list
            parser.add_argument(name, nargs="+" if several else None, help=meaning)
            continue
        flags = [*filter(None, [_SHORT.get(name)]), f"--{name.replace('_', '-')}"]
        action = BooleanOptionalAction if field.annotation is bool else "append" if name == "click" else "store"
        group = parser.add_mutually_exclusive_group() if name == "headers" else parser
        group.add_argument(*flags, dest=name, action=action, default=SUPPRESS, help=meaning)
        if name == "headers":
            group.add_argument("-H", "--header", action="append", type=_header, help="'Name: value'; repeatable.")
    if tool.name == "WebFetch":
        parser.add_argument("--all", action="store_true", help="Print the whole document, however long it is.")
    parser.add_argument("--json", action="store_true", help="Print the reply as JSON, as the HTTP API gives it.")


def _app(written: str) -> str:
    """The app's name in any spelling, such as `OpenWebUI` or `Cherry Studio`."""
    names = {name.replace("-", ""): name for name in APPS}
    if (name := names.get("".join(filter(str.isalnum, written.lower())))) is None:
        raise ArgumentTypeError(f"it takes one of: {', '.join(APPS)}")
    return name


def _header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    if not colon:
        raise ArgumentTypeError("write it as 'Name: value'")
    return name, value
