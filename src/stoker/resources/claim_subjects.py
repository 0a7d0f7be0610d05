"""Reads the cloud objects that claims depend on, for `ResourceType.claim_subjects`.

Each function skips the values that are not known yet, and the objects that the stack describes.
"""

from collections.abc import Iterable

from stoker.model.cloud import Collection, Json
from stoker.model.facts import Peer
from stoker.model.resource import Context
from stoker.model.values import Value
from stoker.resources import ordering
from stoker.resources.lookup import is_uuid
from stoker.resources.neutron import api as neutron
from stoker.resources.nova.api import cached_get


async def subnets(ctx: Context, ids: Iterable[Value]) -> dict[str, Peer]:
    """A subnet from a pool is read too, because its properties do not give its addresses."""
    return {
        id: Peer(
            "",
            ordering.SUBNET,
            id,
            {"network": subnet["network_id"], ordering.CURRENT_GATEWAY: subnet["gateway_ip"]},
        )
        for id, subnet in (await read_foreign(ctx, neutron.SUBNETS, ids, "subnetpool")).items()
    }


async def ports(ctx: Context, ids: Iterable[Value]) -> dict[str, Peer]:
    return {
        id: Peer("", ordering.PORT, id, {ordering.ATTACHED_TO: port["device_id"]})
        for id, port in (await read_foreign(ctx, neutron.PORTS, ids)).items()
    }


async def floating_ips(ctx: Context, given: Iterable[Value]) -> dict[str, Peer]:
    """The floating IPs that are given by address. Each peer's reference is the ID."""
    return {
        address: Peer("", ordering.FLOATING_IP, await ctx.lookup("floating_ip", address), {})
        for address in given
        if address and isinstance(address, str) and not is_uuid(address)
    }


async def read_foreign(
    ctx: Context, collection: Collection, ids: Iterable[Value], or_having: str = ""
) -> dict[str, Json]:
    """By ID, the objects that the stack did not create, or that have the property `or_having`."""

    def is_described(id: str) -> bool:
        own = ctx.peer(id)
        return own is not None and not own.external and or_having not in own.properties

    return {
        id: found
        for id in ids
        if id and isinstance(id, str) and not is_described(id)
        if (found := await cached_get(ctx.cloud, collection, id))
    }
