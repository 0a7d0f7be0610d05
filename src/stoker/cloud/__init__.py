"""One authenticated connection: catalog, transport, error classes, pacing, paging and waiting."""

from stoker.cloud.connection import Connection, connect
from stoker.cloud.error_table import ErrorKind, ErrorRule, add_rows
from stoker.cloud.transport import Tls, Transport, http_transport

__all__ = [
    "Connection",
    "ErrorKind",
    "ErrorRule",
    "Tls",
    "Transport",
    "add_rows",
    "connect",
    "http_transport",
]
