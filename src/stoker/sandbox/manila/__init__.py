"""Manila: shares and their snapshots. The lab has no Manila to compare it with."""

from stoker.sandbox.manila import shares, snapshots
from stoker.sandbox.manila.api import service

__all__ = ["service", "shares", "snapshots"]
