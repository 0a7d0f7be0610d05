"""The building blocks of every sandbox service."""

from stoker.sandbox.core.http import Identity, Json, Refusal, Reply
from stoker.sandbox.core.request import Request
from stoker.sandbox.core.service import Service
from stoker.sandbox.core.tables import Row, Table, thaw
from stoker.sandbox.core.world import REGION, World, is_uuid, stable_id

__all__ = [
    "REGION",
    "Identity",
    "Json",
    "Refusal",
    "Reply",
    "Request",
    "Row",
    "Service",
    "Table",
    "World",
    "is_uuid",
    "stable_id",
    "thaw",
]
