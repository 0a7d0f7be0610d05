"""Chooses a port's subnets as Neutron would, with a stand-in for each address that it chooses."""

from collections.abc import Sequence

from stoker.model.cloud import Json
from stoker.preview.prediction.draft import Draft, NotKnown
from stoker.preview.reach.addresses import STAND_IN, Address
from stoker.resources.neutron.subnet import is_self_assigned


def fixed_ips(
    draft: Draft, port_id: str, network: Json, wanted: list[Json] | None, held: Sequence[Json] = ()
) -> list[Json]:
    """With no `wanted`, a port gets an address on the first subnet of each IP version."""
    subnets = [subnet for id in network["subnets"] if (subnet := draft.find("subnet", id))]
    if wanted is None:
        if held:
            return list(held)
        chosen = [subnet for subnet in subnets if not is_self_assigned(subnet)]
        first = {subnet["ip_version"]: subnet["id"] for subnet in reversed(chosen)}
        wanted = [{"subnet_id": first[version]} for version in sorted(first)]
    placed = [entry | {"subnet_id": _subnet_of(entry, subnets)} for entry in wanted]
    taken = {entry["subnet_id"] for entry in placed}
    automatic = (subnet["id"] for subnet in subnets if is_self_assigned(subnet))
    placed += [{"subnet_id": id} for id in automatic if id not in taken]
    kept = {fixed["subnet_id"]: fixed["ip_address"] for fixed in held}
    return [
        {
            "subnet_id": entry["subnet_id"],
            "ip_address": entry.get("ip_address")
            or kept.pop(entry["subnet_id"], f"{STAND_IN}{port_id} address {index}"),
        }
        for index, entry in enumerate(placed)
    ]


def _subnet_of(entry: Json, subnets: list[Json]) -> str:
    if entry.get("subnet_id"):
        return str(entry["subnet_id"])
    for subnet in subnets:
        if Address.of(entry["ip_address"]).within(subnet["cidr"]):
            return str(subnet["id"])
    raise NotKnown("the subnet of its address is not known")


def first_address(draft: Draft, server_id: str, subnet_id: str | None = None) -> Json:
    """A server's `port_id`, `subnet_id` and `ip_address`: on this subnet, or else IPv4 if any."""
    ports = draft.ports_of(server_id) or draft.search("port", "device_id", server_id)
    addresses: list[Json] = [
        fixed | {"port_id": port["id"]} for port in ports for fixed in port["fixed_ips"]
    ]
    if not addresses:
        raise NotKnown("the address of its server is not known")
    return min(addresses, key=lambda at: (at["subnet_id"] != subnet_id, draft.version_of(at)))
