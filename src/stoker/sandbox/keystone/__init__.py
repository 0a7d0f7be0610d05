"""Keystone, the identity service."""

from stoker.sandbox.keystone import accounts, auth, delegation, tokens
from stoker.sandbox.keystone.api import service

__all__ = ["accounts", "auth", "delegation", "service", "tokens"]
