"""Manila: shares and their related objects. The lab has no Manila to compare with."""

from stoker.sandbox.manila import settings, shares, snapshots
from stoker.sandbox.manila.api import service

__all__ = ["service", "settings", "shares", "snapshots"]
