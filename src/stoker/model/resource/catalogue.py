"""The set of resource types, as the engine sees it."""

from collections.abc import Mapping
from typing import Protocol

from stoker.model.cloud import Cloud
from stoker.model.resource.type import ResourceType


class TypeCatalogue(Protocol):
    """The resource types, with name lookups and quotas for the cloud as a whole."""

    def names(self) -> list[str]: ...

    def get(self, name: str) -> ResourceType | None:
        """By name or built-in alias, such as `OS::Quantum::Net`."""

    def is_built(self, name: str) -> bool:
        """False for a type that has a schema but no implementation."""

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        """The ID for a name or ID. Raises `NotFound` or `Ambiguous`."""

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int | None]:
        """How much of each limited quota is free. None: the limit may not be enforced."""
