"""IP address allocation. The table "_address" has a row for each "subnet/address" in use."""

from collections.abc import Sequence

from stoker.sandbox.core import Json, Refusal, Request, Row, World
from stoker.sandbox.neutron.api import error, invalid
from stoker.sandbox.neutron.fields import as_address, as_prefix
from stoker.sandbox.neutron.subnets import SUBNETS, hosts, is_automatic, pool_range

_WINDOW = 1024  # As in Neutron, a free address is drawn from the start of a pool.


def is_router_port(port: Row) -> bool:
    return bool(port["device_owner"].startswith("network:router_interface"))


def assign(request: Request, port: Row, wanted: Sequence[Row] | None) -> list[Json]:
    """Assign the requested addresses to a port. With None, assign one of each IP version."""
    world = request.world
    current = list(port.get("fixed_ips", ()))
    release(world, port["id"])
    subnets = [s for s in world["subnet"].where(network_id=port["network_id"]) if _serves(s, port)]
    subnets.sort(key=lambda subnet: "_assumed" in subnet)
    if wanted is None:
        assigned = []
        for version in (4, 6):
            if family := [s for s in subnets if s["ip_version"] == version and not is_automatic(s)]:
                assigned.append(_allocate_free(world, port, family))
    else:
        # Explicit addresses go first, so that a random choice cannot take them.
        order = sorted(range(len(wanted)), key=lambda index: "ip_address" not in wanted[index])
        taken = {index: _assign_one(request, port, wanted[index], current) for index in order}
        assigned = [taken[index] for index in sorted(taken)]
    if not is_router_port(port):
        # A new port gets every automatic address, and an update cannot remove any of them.
        used = {fixed["subnet_id"] for fixed in assigned}
        had = {fixed["subnet_id"] for fixed in current} or {s["id"] for s in subnets}
        extra = [s for s in subnets if is_automatic(s) and s["id"] in had - used]
        assigned += [take_automatic(world, port, subnet) for subnet in extra]
    return assigned


def release(world: World, port_id: str) -> None:
    world["_address"].delete_where(port_id=port_id)


def take_automatic(world: World, port: Row, subnet: Row) -> Json:
    """The EUI-64 address of a port."""
    digits = port["mac_address"].replace(":", "")
    suffix = int(f"{digits[:6]}fffe{digits[6:]}", 16) ^ (1 << 57)
    return _take(world, port, subnet, str(as_prefix(subnet["cidr"]).network_address + suffix))


def _serves(subnet: Row, port: Row) -> bool:
    return not subnet["service_types"] or port["device_owner"] in subnet["service_types"]


def contains(subnet: Row, address: str) -> bool:
    network, parsed = as_prefix(subnet["cidr"]), as_address(address)
    if parsed.version != network.version:
        return False
    return int(parsed) in hosts(network) or (address == subnet["gateway_ip"] and parsed in network)


def _assign_one(request: Request, port: Row, wanted: Row, current: list[Row]) -> Json:
    world, address = request.world, wanted.get("ip_address")
    subnet = _subnet_for(request, port, wanted)
    current_addresses = [
        fixed["ip_address"] for fixed in current if fixed["subnet_id"] == subnet["id"]
    ]
    if address is None:
        address = next(
            (a for a in current_addresses if f"{subnet['id']}/{a}" not in world["_address"]), None
        )
    if is_automatic(subnet) and not is_router_port(port) and address not in current_addresses:
        if address is None:
            return take_automatic(world, port, subnet)
        raise error(
            400,
            "AllocationOnAutoAddressSubnet",
            f"IPv6 address {address} cannot be directly assigned to a port on subnet"
            f" {subnet['id']} as the subnet is configured for automatic addresses",
        )
    return _take(world, port, subnet, address) if address else _allocate_free(world, port, [subnet])


def _subnet_for(request: Request, port: Row, wanted: Row) -> Row:
    world, address, network_id = request.world, wanted.get("ip_address"), port["network_id"]
    if "subnet_id" in wanted:
        subnet = SUBNETS.find(request, wanted["subnet_id"])
        if "_assumed" in subnet:
            return subnet
        if subnet["network_id"] != network_id:
            raise invalid(
                f"Failed to create port on network {network_id},"
                f" because fixed_ips included invalid subnet {subnet['id']}"
            )
        if address and not contains(subnet, address):
            raise _invalid_ip("Subnet", address, "the specified subnet")
        return subnet
    if address is None:
        raise invalid("IP allocation requires subnet_id or ip_address")
    subnets = world["subnet"].where(network_id=network_id)
    for subnet in [s for s in subnets if contains(s, address)] + [
        s for s in subnets if "_assumed" in s
    ]:
        return subnet
    raise _invalid_ip("Network", address, "any of the subnets on the specified network")


def _invalid_ip(scope: str, address: str, where: str) -> Refusal:
    return error(
        400, f"InvalidIpFor{scope}", f"IP address {address} is not a valid IP for {where}."
    )


def _take(world: World, port: Row, subnet: Row, address: str) -> Json:
    id = f"{subnet['id']}/{address}"
    holder = world["_address"].get(id)
    # Seed ports do not exist in the real cloud that an assumed subnet stands for.
    if holder and not ("_assumed" in subnet and world.in_seed("port", holder["port_id"])):
        message = f"IP address {address} already allocated in subnet {subnet['id']}"
        raise error(409, "IpAddressAlreadyAllocated", message)
    world["_address"].put({"id": id, "subnet_id": subnet["id"], "port_id": port["id"]})
    return {"subnet_id": subnet["id"], "ip_address": address}


def _allocate_free(world: World, port: Row, subnets: list[Row]) -> Json:
    random_number = int(world.new_hex(), 16)
    for subnet in subnets:
        address_type = type(as_prefix(subnet["cidr"]).network_address)
        for span in map(pool_range, subnet["allocation_pools"]):
            size = span.stop - span.start
            offset = random_number % min(size, _WINDOW)
            for step in range(size):
                address = str(address_type(span.start + (offset + step) % size))
                if f"{subnet['id']}/{address}" not in world["_address"]:
                    return _take(world, port, subnet, address)
    message = f"No more IP addresses available on network {port['network_id']}."
    raise error(409, "IpAddressGenerationFailure", message)
