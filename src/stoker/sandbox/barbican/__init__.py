"""Barbican, the key manager."""

from stoker.sandbox.barbican import containers, orders, secrets
from stoker.sandbox.barbican.api import service

__all__ = ["containers", "orders", "secrets", "service"]
