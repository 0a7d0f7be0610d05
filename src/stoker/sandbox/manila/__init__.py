"""Manila: shares and all that goes with them. The lab has no Manila to compare it with."""

from stoker.sandbox.manila import settings, shares, snapshots
from stoker.sandbox.manila.api import service

__all__ = ["service", "settings", "shares", "snapshots"]
