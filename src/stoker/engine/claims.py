"""Collects the claims of resources, in one form however a template spells them."""

import asyncio
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace

from stoker.engine.context import InstanceContext
from stoker.engine.decide import Decision
from stoker.engine.inventory import compact
from stoker.model.errors import Ambiguous, Forbidden, NotFound, ServiceAbsent
from stoker.model.facts import ITSELF, Claim, Peer, Peers
from stoker.model.instance import Instance
from stoker.model.resource import ResourceType
from stoker.model.values import Properties, Value


@dataclass(frozen=True, slots=True)
class _PeersWithCloud:
    """Implements `Peers`. The stack's properties take precedence over those from the cloud."""

    stack: Peers
    from_cloud: Mapping[str, Peer]

    def get(self, reference: Value) -> Peer | None:
        own = self.stack.get(reference)
        read = self.from_cloud.get(reference) if isinstance(reference, str) else None
        if own and read:
            return replace(read, properties=read.properties | compact(own.properties))
        return own or read

    def having(self, kind: str, name: str, value: Value) -> list[Peer]:
        return self.stack.having(kind, name, value)


@dataclass(slots=True)
class ClaimReader:
    """A plan and its run share one reader, so that both see the same cloud objects."""

    _from_cloud: dict[str, Peer] = field(default_factory=dict)

    async def read_subjects(self, contexts: Iterable[InstanceContext]) -> bool:
        """Read the objects on which these resources' claims depend. Returns whether any is new."""
        known = len(self._from_cloud)

        async def read(ctx: InstanceContext) -> None:
            # An object that cannot be read is compared as the template spells it.
            with suppress(NotFound, Ambiguous, Forbidden, ServiceAbsent):
                self._from_cloud.update(await ctx.type.claim_subjects(ctx))

        default = ResourceType.claim_subjects
        await asyncio.gather(
            *(read(ctx) for ctx in contexts if type(ctx.type).claim_subjects is not default)
        )
        return len(self._from_cloud) > known

    def held(
        self, type: ResourceType, properties: Properties, instance: Instance | None, peers: Peers
    ) -> list[Claim]:
        """The claims that a resource holds. `instance` is None if the resource is new."""
        return _bound(type.claims(properties, _PeersWithCloud(peers, self._from_cloud)), instance)

    def to_free(
        self, type: ResourceType, properties: Properties, decision: Decision, peers: Peers
    ) -> list[Claim]:
        """The claims that block the change, although the resource will not hold them."""
        changed: Set[str] = properties.keys() if decision.must_create else decision.changed
        claims = type.claims_to_free(properties, changed, _PeersWithCloud(peers, self._from_cloud))
        return [replace(claim, passive=False) for claim in _bound(claims, decision.instance)]


def _bound(claims: Iterable[Claim], instance: Instance | None) -> list[Claim]:
    """Put the object's ID in place of ITSELF. Nothing can have a claim on an object with no ID."""
    id = instance.physical_id if instance else None
    return [
        replace(claim, within=id) if claim.within is ITSELF else claim
        for claim in claims
        if id or claim.within is not ITSELF
    ]
