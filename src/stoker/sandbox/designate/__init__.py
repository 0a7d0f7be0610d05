"""Designate, the DNS service."""

from stoker.sandbox.designate import recordsets, zones
from stoker.sandbox.designate.api import service

__all__ = ["recordsets", "service", "zones"]
