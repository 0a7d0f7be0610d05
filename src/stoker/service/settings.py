"""The operator's settings for the service. This module is cheap to import."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from typing import TYPE_CHECKING

from stoker.model.assertion import Assertion

if TYPE_CHECKING:
    from stoker.service.global_environment import GlobalEnvironment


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
    admin_roles: frozenset[str] = frozenset()
    """The cloud's own roles that count as `admin`."""
    delegated_roles: frozenset[str] = frozenset()
    """The roles that a trust may have. If empty, it has all of its user's roles."""
    restricted_types: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By type name or pattern, the roles that may use the type, in lower case."""
    global_environment: "GlobalEnvironment | None" = None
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
    update_check_seconds: float = 10
    """The longest that the reply to an update waits for lookups and quotas."""

    def forbidden_types(self, roles: Iterable[str]) -> list[str]:
        """The patterns of the types that a user with these roles may not use."""
        held = set(map(str.lower, roles))
        if self.delegated_roles:  # The operation runs on a trust, which has no other role.
            held &= set(map(str.lower, self.delegated_roles))
        restricted = self.restricted_types.items()
        removed = self.global_environment.removed if self.global_environment else ()
        return [*removed, *(pattern for pattern, allowed in restricted if held.isdisjoint(allowed))]

    def checks(self) -> frozenset[str]:
        """A digest of each rule and restriction, by which a worker's settings are compared."""
        removed = self.global_environment.removed if self.global_environment else ()
        described = [
            *([rule.each, rule.where, rule.expression, rule.expected] for rule in self.rules),
            *([pattern, sorted(roles)] for pattern, roles in self.restricted_types.items()),
            *([name, []] for name in removed),
        ]
        texts = (json.dumps(check, sort_keys=True).encode() for check in described)
        return frozenset(hashlib.sha256(text).hexdigest()[:12] for text in texts)
