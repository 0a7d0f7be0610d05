"""The schema of a resource type's properties and attributes. `template/` checks values with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from stoker.model.values import Value


@dataclass(frozen=True, slots=True)
class Property:
    type: Literal["string", "integer", "number", "boolean", "list", "map", "any"] = "any"
    description: str = ""
    required: bool = False
    default: Value = None
    update: bool = False
    """A change can be made in place."""
    immutable: bool = False
    """A change is refused, where otherwise it would force a replacement."""
    secret: bool = False
    null_is_empty: bool = False
    """An explicit null becomes an empty value such as "", and does not count as omitted."""
    restricts: bool = False
    """Omitting it allows more, as with a rule's address range. So null and "" are refused."""
    deprecated: bool = False
    renamed_to: str | None = None
    """This property is an old name for the given sibling. The type receives only the new name."""
    lookup: str | None = None
    """The kind of object that the value names, such as `network`. The type receives only the ID."""
    constraints: Sequence[Mapping[str, Value]] = ()
    """Written as in a HOT parameter: `range`, `length`, `allowed_values` and so on."""
    items: "Property | None" = None
    keys: "Mapping[str, Property] | None" = None

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        fields = dict(data)
        if "items" in fields:
            fields["items"] = cls.from_data(fields["items"])
        if "keys" in fields:
            fields["keys"] = _properties(fields["keys"])
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class Attribute:
    type: str = "any"
    description: str = ""
    secret: bool = False
    volatile: bool = False
    """Other resources can change it, as a floating IP changes a server's addresses."""
    derived_from: Sequence[str] = ()
    """Each `Type.attribute` that it is built from, on the resources that this resource uses."""
    linked_by: Sequence[str] = ()
    """Each `Type.property` through which another resource names this resource, and changes it."""
    editable: bool = False
    """It can be changed by hand, although no property has its name."""


@dataclass(frozen=True, slots=True)
class Schema:
    description: str = ""
    properties: Mapping[str, Property] = field(default_factory=dict)
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    """`show`, which every type has, is not listed."""
    update_policy: Mapping[str, Property] = field(default_factory=dict)
    unknown_properties: Literal["error", "warning", "allowed"] = "error"
    any_attribute: bool = False
    """It also has attributes that depend on its properties, as groups and deployments do."""
    status: Literal["supported", "deprecated", "hidden", "unsupported"] = "supported"
    successor: str | None = None

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        attributes = data.get("attributes", {})
        parsed = {
            "properties": _properties(data.get("properties", {})),
            "attributes": {name: Attribute(**attribute) for name, attribute in attributes.items()},
            "update_policy": _properties(data.get("update_policy", {})),
        }
        return cls(**{**data, **parsed})


def _properties(data: Mapping[str, Any]) -> dict[str, Property]:
    return {name: Property.from_data(entry) for name, entry in data.items()}
