"""The OpenStack client: authentication, catalog, retries, error classes, paging and polling."""

from stoker.cloud.connection import Connection, connect, http_transport
from stoker.cloud.transport import Tls, Transport

__all__ = ["Connection", "Tls", "Transport", "connect", "http_transport"]
