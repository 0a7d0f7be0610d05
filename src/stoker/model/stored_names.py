"""Lets a field of a stored record be renamed in the code without changing the stored data."""

from dataclasses import Field
from typing import Any

_KEY = "stored_as"


def stored_as(name: str) -> dict[str, str]:
    """Field metadata that gives the field's key in the stored JSON."""
    return {_KEY: name}


def stored_name(field: Field[Any]) -> str:
    return str(field.metadata.get(_KEY, field.name))
