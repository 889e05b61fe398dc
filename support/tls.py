"""Certificates and TLS servers for tests."""

import asyncio
import contextlib
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import h2.config
import h2.connection
import h2.events
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


@dataclass
class Holder:
    key: object
    certificate: x509.Certificate

    def encoded(self, encoding=Encoding.PEM):
        return self.certificate.public_bytes(encoding)

    def context(self, folder, *chain):
        path = folder / f"{self.certificate.serial_number}.pem"
        key = self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        path.write_bytes(key + b"".join(each.encoded() for each in (self, *chain)))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        return context


def certify(name, issuer=None, *, authority=False, depth=None, issuer_url=None, days=30, with_rsa=False):
    """Self-signed without an `issuer`. Unless it is an authority's, `name` is a host name."""
    key = rsa.generate_private_key(65537, 2048) if with_rsa else ec.generate_private_key(ec.SECP256R1())
    subject, now = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.now(UTC)
    builder = x509.CertificateBuilder(
        issuer.certificate.subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(days=9),
        now + timedelta(days=days),
    ).add_extension(x509.BasicConstraints(authority, depth), critical=True)
    if authority:
        builder = builder.add_extension(x509.KeyUsage(*[False] * 5, True, True, False, False), critical=True)
    else:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
    if issuer_url:
        method, location = x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
        builder = builder.add_extension(
            x509.AuthorityInformationAccess([x509.AccessDescription(method, location)]), critical=False
        )
    return Holder(key, builder.sign(issuer.key if issuer else key, hashes.SHA256()))


@contextlib.asynccontextmanager
async def listening(serve, context=None):
    """Runs `serve(reader, writer)` for each connection, and gives the port."""
    tasks = []

    async def run(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            await serve(reader, writer)

    def accept(reader, writer):
        tasks.append(asyncio.create_task(run(reader, writer)))

    server = await asyncio.start_server(accept, "127.0.0.1", 0, ssl=context)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for task in tasks:
            task.cancel()


def http2(answer, *headers):
    """For `listening`. `answer(headers)` gives the body, or None to hang up."""

    async def serve(reader, writer):
        unchecked = {"validate_outbound_headers": False, "normalize_outbound_headers": False}
        connection = h2.connection.H2Connection(h2.config.H2Configuration(False, "utf-8", **unchecked))
        connection.initiate_connection()
        asked, unsent = {}, {}
        while data := await reader.read(65536):
            for event in connection.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    asked[event.stream_id] = dict(event.headers)
                elif isinstance(event, h2.events.StreamReset):
                    unsent.pop(event.stream_id, None)
                elif isinstance(event, h2.events.StreamEnded):
                    if (body := answer(asked[event.stream_id])) is None:
                        return
                    connection.send_headers(
                        event.stream_id, [(":status", "200"), ("content-type", "text/plain"), *headers]
                    )
                    unsent[event.stream_id] = memoryview(body)
            for stream, rest in list(unsent.items()):
                while rest and (size := min(connection.local_flow_control_window(stream), 16384)):
                    connection.send_data(stream, bytes(rest[:size]))
                    unsent[stream] = rest = rest[size:]
                if not rest:
                    connection.end_stream(stream)
                    del unsent[stream]
            writer.write(connection.data_to_send())

    return serve
