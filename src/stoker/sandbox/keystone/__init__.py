"""Keystone, the identity service."""

from stoker.sandbox.keystone import accounts, admin, assignments, auth, delegation, tokens
from stoker.sandbox.keystone.api import service

__all__ = ["accounts", "admin", "assignments", "auth", "delegation", "service", "tokens"]
