"""Glance: images, their import and their members."""

from stoker.sandbox.glance import images, members
from stoker.sandbox.glance.api import service

__all__ = ["images", "members", "service"]
