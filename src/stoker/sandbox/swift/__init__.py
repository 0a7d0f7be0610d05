"""Swift, the object store."""

from stoker.sandbox.swift import bulk, containers, objects
from stoker.sandbox.swift.api import service

__all__ = ["bulk", "containers", "objects", "service"]
