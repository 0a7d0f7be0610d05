"""The operator's settings for the service. This module is cheap to import."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network

from stoker.model.assertion import Assertion


@dataclass(frozen=True, slots=True, kw_only=True)
class ServiceSettings:
    guest_url: str | None = None
    """Where guests reach the service. By default, the catalog's public endpoint."""
    hidden_tags: frozenset[str] = frozenset({"hidden", "data-processing-cluster"})
    """A stack with one of these tags is listed only on request."""
    member_roles: frozenset[str] = frozenset()
    """The cloud's own roles that count as `member`."""
    reader_roles: frozenset[str] = frozenset()
    """The cloud's own roles that count as `reader`."""
    allowed_networks: tuple[IPv4Network | IPv6Network, ...] = ()
    """Addresses that templates may be fetched from, although they are not public."""
    rules: tuple[Assertion, ...] = ()
    """The assertions that every plan must meet."""
    max_body_bytes: int = 10 * 2**20
    max_stacks: int = 5000
    """Per project, as are the next three limits."""
    max_operations: int = 200
    max_software_configs: int = 4096
    max_software_deployments: int = 4096
    max_snapshots: int = 32
    """Per stack."""
    token_cache_seconds: float = 30
