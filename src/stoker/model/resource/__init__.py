"""The protocol between the engine and the resource types. Start with `type.py`."""

from stoker.model.resource.catalogue import TypeCatalogue
from stoker.model.resource.context import LAST_READ, Context, GuestUrls, StackIdentity
from stoker.model.resource.effects import (
    DataKind,
    Deletion,
    Difference,
    Harm,
    Health,
    Impact,
    cannot_update,
)
from stoker.model.resource.type import Readers, ResourceType

__all__ = [
    "LAST_READ",
    "Context",
    "DataKind",
    "Deletion",
    "Difference",
    "GuestUrls",
    "Harm",
    "Health",
    "Impact",
    "Readers",
    "ResourceType",
    "StackIdentity",
    "TypeCatalogue",
    "cannot_update",
]
