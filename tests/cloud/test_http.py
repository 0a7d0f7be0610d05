"""The real transport, against small servers on loopback."""

import asyncio
import datetime
import ipaddress
import json
import socket
import ssl
from contextlib import asynccontextmanager, suppress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from stoker.cloud import connect, http_transport
from stoker.model import errors
from tests.cloud.scripted import AUTH, token_body


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.delenv("REQUESTS_CA_BUNDLE", raising=False)


@asynccontextmanager
async def server(*, context=None, answers=99):
    """Answers like Keystone, and hangs up on a connection's request after `answers`."""
    seen = []
    body = json.dumps(token_body()).encode()

    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, OSError):
            for number in range(answers + 1):
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                length = head.lower().partition("content-length:")[2].split()[:1] or [0]
                await reader.readexactly(int(length[0]))
                seen.append((number, *head.split()[:2]))
                if number < answers:
                    writer.write(b"HTTP/1.1 201 Created\r\nX-Subject-Token: t\r\n")
                    writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=context) as listener:
        port = listener.sockets[0].getsockname()[1]
        yield f"{'https' if context else 'http'}://127.0.0.1:{port}", seen


@asynccontextmanager
async def transport(**options):
    opened = http_transport(**options)
    try:
        yield opened
    finally:
        await opened.close()


@pytest.mark.parametrize("method", ["PUT", "DELETE", "POST"])
def test_a_write_on_a_kept_connection_that_drops_is_lost_and_not_repeated(method):
    async def main():
        async with server(answers=1) as (url, seen), transport() as http:
            await http.send("GET", f"{url}/a%2Fb", {}, None)
            with pytest.raises(ConnectionResetError):
                await http.send(method, f"{url}/x", {}, None)
        assert seen == [(0, "GET", "/a%2Fb"), (1, method, "/x")]

    asyncio.run(main())


def test_a_refused_connection_is_unsent_and_a_timeout_is_a_lost_reply():
    async def main():
        # The timeout also covers connecting, which can stall on a busy machine.
        async with transport(timeout=3) as http:
            with socket.socket() as own:
                own.bind(("127.0.0.1", 0))
                url = f"http://127.0.0.1:{own.getsockname()[1]}/"
                with pytest.raises(ConnectionRefusedError):
                    await http.send("POST", url, {}, b"x")
                own.listen()
                with pytest.raises(TimeoutError):
                    await http.send("POST", url, {}, b"x")

    asyncio.run(main())


@pytest.mark.parametrize(
    ("no_proxy", "proxied"), [("", 1), ("127.0.0.1", 0), ("a, 127.0.0.0/8", 0)]
)
def test_proxies_come_from_the_environment(monkeypatch, no_proxy, proxied):
    async def main():
        async with server() as (proxy, seen), server() as (url, _), transport() as http:
            monkeypatch.setenv("http_proxy", proxy)
            monkeypatch.setenv("no_proxy", no_proxy)
            await http.send("GET", f"{url}/x", {}, None)
        assert seen == [(0, "GET", f"{url}/x")] * proxied

    asyncio.run(main())


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """One file with a key and its self-signed certificate, for the server, its CA and a client."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    address = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    encoding, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(private + certificate.public_bytes(encoding))
    return str(path)


def over_tls(pem, settings, *, mutual=False):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    if mutual:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(pem)

    async def main():
        async with server(context=context) as (url, _):
            entry = {"auth": AUTH | {"auth_url": url}, **settings}
            async with await connect(entry, ready_timeout=0.2) as cloud:
                return cloud.project_id

    return asyncio.run(main())


def test_a_ca_bundle_or_no_verification(pem):
    for settings in ({"cacert": pem}, {"verify": False}, {"insecure": "true"}):
        assert over_tls(pem, settings) == "p1"


def test_a_client_certificate(pem):
    assert over_tls(pem, {"cacert": pem, "cert": pem, "key": pem}, mutual=True) == "p1"
    with pytest.raises(errors.NotReady):
        over_tls(pem, {"cacert": pem}, mutual=True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "is not trusted: self.signed"),
        ({"cacert": "missing.pem"}, "Cannot read the CA bundle missing.pem"),
        ({"cacert": __file__}, "Cannot read the CA bundle"),
        ({"cert": "missing.pem"}, "Cannot load the client certificate"),
    ],
)
def test_tls_configuration_errors(pem, settings, words):
    with pytest.raises(errors.StokerError, match=words) as caught:
        over_tls(pem, settings)
    assert "clouds.yaml" in caught.value.hint
