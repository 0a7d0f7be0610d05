"""Makes a parameter of each object that the template refers to and does not create."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Set
from contextlib import suppress

from stoker.engine.session import Session
from stoker.model.errors import Ambiguous, Forbidden, NotFound, ServiceAbsent
from stoker.model.values import NamedId
from stoker.operations.from_cloud.draft import Draft, Parameter, Reference
from stoker.operations.from_cloud.names import slug
from stoker.resources.cinder import api as cinder
from stoker.resources.nova import api as nova

_NOUNS = {
    "keypair": "key pair",
    "loadbalancer": "load balancer",
    "lb_flavor": "load balancer flavor",
    "lb_zone": "load balancer zone",
    "subnetpool": "subnet pool",
}
_COLLECTIONS = {"flavor": nova.FLAVORS, "volume_type": cinder.TYPES}
"""The kinds whose lookups do not give the name of an ID."""
_UNSEEN = (NotFound, Forbidden, ServiceAbsent)


async def outside_parameters(
    session: Session, users: Mapping[Reference, list[Draft]], own_ids: Set[str]
) -> dict[Reference, Parameter]:
    """A value is the object's name, unless that name would find another object."""
    found = await asyncio.gather(*(_name_of(session, reference) for reference in users))
    names = dict(zip(users, found, strict=True))
    values = await asyncio.gather(*(_value(session, *pair) for pair in names.items()))
    nouns = {reference: _noun(reference, drafts) for reference, drafts in users.items()}
    counts, parameters = Counter(nouns.values()), {}
    for (reference, name), value in zip(names.items(), values, strict=True):
        noun = nouns[reference]
        for draft in users[reference] if name is None else ():
            draft.lacks.append(f"its {noun}, which no longer exists or cannot be seen")
        label = noun if counts[noun] == 1 else f"{noun} {name or ''}"
        if value in own_ids:  # A container's ID is its name, which may be `public` too.
            value = reference.id
        parameters[reference] = Parameter(slug(label), f"An existing {noun}", value)
    return parameters


def _noun(reference: Reference, users: list[Draft]) -> str:
    if reference.kind == "network" and any(d.item.kind in ("router", "floating IP") for d in users):
        return "external network"
    return _NOUNS.get(reference.kind, reference.kind.replace("_", " "))


async def _name_of(session: Session, reference: Reference) -> str | None:
    """None if the object cannot be found."""
    cloud = session.cloud()
    with suppress(*_UNSEEN):
        id = await session.catalogue.lookup(cloud, reference.kind, reference.id)
        if reference.kind in _COLLECTIONS:
            return str((await cloud.get(_COLLECTIONS[reference.kind], id) or {}).get("name", ""))
        return id.name if isinstance(id, NamedId) else reference.id
    return None


async def _value(session: Session, reference: Reference, name: str | None) -> str:
    with suppress(Ambiguous, *_UNSEEN):
        if name and await session.lookup(None, reference.kind, name) == reference.id:
            return name
    return reference.id
