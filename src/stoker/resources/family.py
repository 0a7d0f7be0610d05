"""The table in which a package lists its types, so that they need not be imported."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Family:
    """Each package under `resources/` defines a FAMILY in its `__init__`.

    Every value is `module:name`, where the module is relative to that package.
    """

    types: Mapping[str, str] = field(default_factory=dict)
    """By type name: a subclass of `ResourceType`."""
    lookups: Mapping[str, str] = field(default_factory=dict)
    """By a schema's `lookup` kind: `async (cloud, name) -> ID`, such as a `ByName`."""
    quotas: Mapping[str, str] = field(default_factory=dict)
    """By service type: `async (cloud) -> {quota: how much is free}`."""
