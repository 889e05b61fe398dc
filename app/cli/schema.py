"""`webtools schema`."""

import json
from argparse import Namespace

from app.api.definitions import FORMAT_NAMES, definitions
from app.cli import exits
from app.cli.configure import load_settings, service_url


def write_schema(options: Namespace) -> int:
    settings = load_settings()
    server_url = service_url(settings)

    def text(format_name: str) -> str:
        document = definitions(format_name, server_url, needs_key=bool(settings.api_key or settings.api_key_file))
        return json.dumps(document, ensure_ascii=False, indent=2) + "\n"

    if options.out is None:
        print(text(options.format), end="")
        return exits.OK
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        for name in FORMAT_NAMES:
            (options.out / f"{name}.json").write_text(text(name), encoding="utf-8", newline="\n")
    except OSError as error:
        raise exits.UsageError(f"--out: {error}") from None
    return exits.OK
