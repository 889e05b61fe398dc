"""Completes a chain whose server sends no intermediate certificate, from the addresses in it (AIA), as browsers do."""

import asyncio
import ssl
import warnings
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from cryptography.x509.verification import Criticality, ExtensionPolicy, PolicyBuilder, Store, VerificationError

from app.errors import ToolError
from app.host_rules import parse_address
from app.net import trust
from app.net.dial import dial
from app.net.router import Route

_MAX_FETCHES = 4
_MAX_OFFERED = 8
_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12.
_UNREADABLE = (ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion, x509.DuplicateExtension)


async def find_issuers(route: Route, host: str, port: int, fetch: Callable[[str], Awaitable[bytes]]) -> bytes | None:
    """The server's verified chain, from its issuer up to a trusted root, as PEM.

    It is verified in full here, since BoringSSL does not check that a certificate in its store may sign others.
    """
    with suppress(OSError, ToolError, *_UNREADABLE):
        leaf = x509.load_der_x509_certificate(await _server_certificate(route, host, port))
        addresses, fetched = _issuer_addresses(leaf), []
        for _ in range(_MAX_FETCHES):
            if not addresses:
                break
            with suppress(ToolError):
                offered = _parse(await fetch(addresses.pop(0)))[:_MAX_OFFERED]
                fetched += offered
                addresses += [address for each in offered for address in _issuer_addresses(each)]
                if offered and (chain := await asyncio.to_thread(_verified_chain, host, leaf, fetched)):
                    return b"".join(each.public_bytes(Encoding.PEM) for each in chain[1:])
    return None


def _verified_chain(host: str, leaf: x509.Certificate, others: list[x509.Certificate]) -> list[x509.Certificate]:
    # The client judges the server's own certificate, and is less strict about its form.
    lenient = ExtensionPolicy.permit_all().require_present(x509.SubjectAlternativeName, Criticality.AGNOSTIC, None)
    builder = PolicyBuilder().store(Store(_roots()))
    builder = builder.extension_policies(ca_policy=ExtensionPolicy.webpki_defaults_ca(), ee_policy=lenient)
    subject = x509.IPAddress(address) if (address := parse_address(host)) else x509.DNSName(host.removesuffix("."))
    with suppress(VerificationError):
        return builder.build_server_verifier(subject).verify(leaf, others)
    return []


async def _server_certificate(route: Route, host: str, port: int) -> bytes:
    """Nothing is sent or believed over this connection, so it takes any server that the client would."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    _, writer = await asyncio.open_connection(sock=await dial(route, host, port), ssl=context, server_hostname=host)
    certificate: bytes = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
    writer.transport.abort()
    return certificate


def _roots() -> list[x509.Certificate]:
    roots = []
    # Some old roots have a serial number that is no longer allowed.
    with warnings.catch_warnings(action="ignore"):
        for certificate in trust.authorities():
            with suppress(*_UNREADABLE):
                roots.append(x509.load_der_x509_certificate(certificate))
    return roots


def _issuer_addresses(certificate: x509.Certificate) -> list[str]:
    return [
        access.access_location.value
        for extension in certificate.extensions
        if isinstance(extension.value, x509.AuthorityInformationAccess)
        for access in extension.value
        if access.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(access.access_location, x509.UniformResourceIdentifier)
    ]


def _parse(data: bytes) -> list[x509.Certificate]:
    """RFC 5280 allows DER and PKCS #7. Some authorities serve PEM."""
    with suppress(*_UNREADABLE):
        return [x509.load_der_x509_certificate(data)]
    with suppress(*_UNREADABLE):
        return x509.load_pem_x509_certificates(data)
    with suppress(*_UNREADABLE):
        return pkcs7.load_der_pkcs7_certificates(data)
    return []
