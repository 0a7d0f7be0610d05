"""Connects to Temporal, and explains a failure to connect."""

import logging
import re
import ssl
from functools import cache
from pathlib import Path

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from stoker.model.errors import NotReady, Refused
from stoker.workers.settings import TemporalSettings


def load_tls(temporal: TemporalSettings) -> TLSConfig | bool:
    ca, cert, key = temporal.ca, temporal.cert, temporal.key or temporal.cert
    try:
        # Temporal's library would report a bad file as a failure to connect.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if ca:
            context.load_verify_locations(ca)
        if cert:
            context.load_cert_chain(cert, key, password="")
    except OSError as error:
        files = ", ".join(dict.fromkeys(str(file) for file in (ca, cert, key) if file))
        raise Refused(
            f"Cannot use {files} for TLS to Temporal: {error.strerror}",
            hint="Give readable PEM files, and a key that has no passphrase.",
        ) from None
    if not (ca or cert):
        return temporal.tls or temporal.api_key_file is not None
    return TLSConfig(_read(ca), client_cert=_read(cert), client_private_key=_read(key))


def load_api_key(temporal: TemporalSettings) -> str | None:
    if (path := temporal.api_key_file) is None:
        return None
    hint = "Give a readable file that holds the key alone, on one line."
    try:
        key = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}", hint=hint) from None
    if not re.fullmatch("[!-~]+", key):
        raise Refused(f"{path} does not hold an API key for Temporal.", hint=hint)
    return key


async def connect(temporal: TemporalSettings, tls: TLSConfig | bool, api_key: str | None) -> Client:
    """Raises `NotReady` if waiting may help. Once connected, the client reconnects by itself."""
    address, namespace = temporal.address, temporal.namespace
    try:
        client = await Client.connect(
            address, namespace=namespace, tls=tls, api_key=api_key, runtime=_runtime()
        )
        request = DescribeNamespaceRequest(namespace=namespace)
        await client.workflow_service.describe_namespace(request)
    except (RPCError, RuntimeError) as error:
        if isinstance(error, RPCError) and error.status is RPCStatusCode.NOT_FOUND:
            raise Refused(
                f"Temporal at {address} has no namespace {namespace}.",
                hint="Create it, or name another with --temporal-namespace.",
            ) from None
        raise NotReady(f"Cannot reach Temporal at {address}: {str(error)[:300]}") from None
    return client


def _read(path: Path | None) -> bytes | None:
    return path.read_bytes() if path else None


@cache
def _runtime() -> Runtime:
    """Forward the library's native logs, which would go to the console in another format."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio"))
    # In an outage, these loggers would warn about every heartbeat attempt of every stack.
    quiet = "temporalio_client::retry=ERROR,temporalio_sdk_core::worker::activities=ERROR"
    logs = LoggingConfig(f"ERROR,temporalio_sdk_core=WARN,{quiet}", forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=logs))
