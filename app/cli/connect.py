"""`webtools connect`. The settings go to standard output, and advice to standard error."""

import sys
from argparse import Namespace
from urllib.parse import urlsplit

from app.api.guard import search_token
from app.cli import exits
from app.cli.apps import APPS, PROTOCOLS
from app.cli.configure import key_of, load_settings, service_url
from app.host_rules import is_loopback

# Several apps insist on a key, and a service without one takes any.
_ANY_KEY = "none"


def connect(options: Namespace) -> int:
    settings = load_settings()
    url = service_url(load_settings(public_url=options.url) if options.url else settings)
    key, parts = key_of(settings), urlsplit(url)
    address = parts.netloc if parts.port else f"{parts.netloc}:{443 if parts.scheme == 'https' else 80}"
    searxng = f"{url}/searxng/{search_token(key)}" if key else f"{url}/searxng"
    template = APPS.get(options.app, PROTOCOLS)
    print(template.format(url=url, key=key or _ANY_KEY, searxng=searxng, address=address))

    advice = [] if options.app else [f"For one app's settings, name it: {', '.join(APPS)}."]
    if is_loopback(parts.hostname or ""):
        advice.append("An app in Docker or on another machine cannot reach this address: give its own with --url.")
    elif not key and url != settings.public_url:
        advice.append("To answer at this address, the service needs WEBTOOLS_API_KEY. Set it, and run this again.")
    if advice:
        print("", *advice, sep="\n", file=sys.stderr)
    return exits.OK
