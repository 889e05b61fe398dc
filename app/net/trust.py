"""The certificate authorities that are trusted."""

import os
import re
import ssl
from contextlib import suppress
from pathlib import Path

import certifi

_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_HASHED_NAME = "[0-9a-f]" * 8 + ".[0-9]"


def _read(path: str | Path) -> list[bytes]:
    with suppress(OSError, ValueError):
        return [ssl.PEM_cert_to_DER_cert(pem) for pem in _PEM.findall(Path(path).read_text("latin-1"))]
    return []


def _named() -> list[bytes]:
    return [certificate for name in _VARIABLES if os.environ.get(name) for certificate in _read(os.environ[name])]


def private_authorities() -> list[bytes]:
    """Those that the environment names, less the public ones. As DER."""
    named = dict.fromkeys(_named())
    public = set(_read(certifi.where())) if named else ()
    return [certificate for certificate in named if certificate not in public]


def authorities() -> list[bytes]:
    """The named ones, the system's, and certifi's for Pythons that ship with none. As DER."""
    found = _named() + _read(certifi.where())
    paths = ssl.get_default_verify_paths()
    if os.name == "nt":
        found += ssl.create_default_context().get_ca_certs(binary_form=True)
    for path in [paths.cafile, *(Path(paths.capath).glob(_HASHED_NAME) if paths.capath else ())]:
        found += _read(path) if path else []
    return list(dict.fromkeys(found))


def as_pem(certificates: list[bytes]) -> bytes:
    return "".join(map(ssl.DER_cert_to_PEM_cert, certificates)).encode()
