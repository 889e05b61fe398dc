"""Imported first by a driver: ends it before it looks up a name, or connects to anything but the service."""

import os
import sys
from urllib.parse import urlsplit

os.environ |= {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "HF_HUB_OFFLINE": "1",
    "OFFLINE_MODE": "true",
}
_SERVICE = urlsplit(os.environ["WEBTOOLS_URL"])


def _refuse_other_hosts(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        target, allowed = arguments[1], [(_SERVICE.hostname, _SERVICE.port)]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        target, allowed = arguments[0], ["127.0.0.1", "127.0.0.2"]
    else:
        return
    if target not in allowed:
        # A library would catch an exception, and the test would pass.
        print(f"The client tried to reach {target}", file=sys.stderr, flush=True)
        os._exit(1)


sys.addaudithook(_refuse_other_hosts)
