"""Descriptions of the resource types, for `stoker types`, the manual and editors."""

import json
from dataclasses import dataclass
from typing import Literal, TypeAlias

from stoker.model.values import Value

Support: TypeAlias = Literal["proven", "sandbox-only", "no-op", "not-built"]
OnChange: TypeAlias = Literal["in place", "replaces", "refused"]

SUPPORT: dict[Support, str] = {
    "proven": "Proven on real OpenStack",
    "sandbox-only": "Tested on the sandbox only",
    "no-op": "Accepted with a warning, and creates nothing",
    "not-built": "Not built, so `plan` refuses it",
}


@dataclass(frozen=True, slots=True)
class PropertyInfo:
    name: str
    """A nested property is written as `networks[].port`."""
    type: str
    description: str
    required: bool
    default: Value
    change: OnChange | None
    """The effect of changing the value. None for a nested property: its top-level one decides."""
    rules: list[str]
    """As text: the allowed values, and whether the property is deprecated."""

    @property
    def remarks(self) -> str:
        """The description, with its default and its rules."""
        default = [f"default {json.dumps(self.default)}"] * (self.default not in (None, "", [], {}))
        notes = "; ".join(["required"] * self.required + default + self.rules)
        return " ".join(filter(None, [self.description, notes and f"({notes})"]))


@dataclass(frozen=True, slots=True)
class AttributeInfo:
    name: str
    type: str
    description: str


@dataclass(frozen=True, slots=True)
class TypeInfo:
    name: str
    description: str
    support: Support
    successor: str | None
    """The type to use instead, if this type is retired."""
    properties: list[PropertyInfo]
    update_policy: list[PropertyInfo]
    attributes: list[AttributeInfo]
    """`show`, which every type has, is not listed."""
