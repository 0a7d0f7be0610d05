"""Reads the Neutron objects that claims depend on, for `ResourceType.claim_subjects`.

Each function skips the values that are not known yet, and the objects that the stack describes.
"""

from collections.abc import Iterable

from stoker.model.facts import Peer
from stoker.model.resource import Context
from stoker.model.values import Value
from stoker.resources import ordering
from stoker.resources.foreign_objects import read_foreign
from stoker.resources.lookup import is_uuid
from stoker.resources.neutron import api


async def subnets(ctx: Context, ids: Iterable[Value]) -> dict[str, Peer]:
    """A subnet from a pool is read too, because its properties do not give its addresses."""
    return {
        id: Peer(
            "",
            ordering.SUBNET,
            id,
            {
                "network": subnet["network_id"],
                "cidr": subnet["cidr"],
                ordering.CURRENT_GATEWAY: subnet["gateway_ip"],
            },
        )
        for id, subnet in (await read_foreign(ctx, api.SUBNETS, ids, "subnetpool")).items()
    }


async def ports(ctx: Context, ids: Iterable[Value]) -> dict[str, Peer]:
    return {
        id: Peer("", ordering.PORT, id, {ordering.ATTACHED_TO: port["device_id"]})
        for id, port in (await read_foreign(ctx, api.PORTS, ids)).items()
    }


async def floating_ips(ctx: Context, given: Iterable[Value]) -> dict[str, Peer]:
    """The floating IPs that are given by address. Each peer's reference is the ID."""
    return {
        address: Peer("", ordering.FLOATING_IP, await ctx.lookup("floating_ip", address), {})
        for address in given
        if address and isinstance(address, str) and not is_uuid(address)
    }
