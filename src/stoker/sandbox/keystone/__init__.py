"""Keystone, the identity service."""

from stoker.sandbox.keystone import accounts, assignments, auth, delegation, directory, tokens
from stoker.sandbox.keystone.api import service

__all__ = ["accounts", "assignments", "auth", "delegation", "directory", "service", "tokens"]
