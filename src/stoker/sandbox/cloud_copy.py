"""What the sandbox needs to know to stand in for one project of a real cloud."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from stoker.sandbox.core import Json


@dataclass(frozen=True, kw_only=True)
class CloudCopy:
    """Objects and quotas are as the real services returned them. Mappings are by service type."""

    project_id: str
    project_name: str
    user_id: str
    roles: Collection[str]
    region: str
    services: Collection[str]
    objects: Mapping[str, Sequence[Json]]
    """By kind, such as "floating IP". A child has its parent's ID, such as `pool_id`.

    A flavor, volume type or image may have an `access_list`, and a container its `headers`.
    """
    quotas: Mapping[str, Json] = field(default_factory=dict)
    """A service that is left out has no limits."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """The newest microversions."""
    zones: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """A service that is left out accepts any availability zone."""
    extensions: Collection[str] | None = None
    """Neutron's extensions."""
    default_volume_type: str | None = None
    providers: Sequence[str] | None = None
    """Octavia's providers."""
    traits: Collection[str] = ()

    def of(self, kind: str) -> Sequence[Json]:
        return self.objects.get(kind, ())
