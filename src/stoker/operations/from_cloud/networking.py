"""Refines the drafts of networks, subnets, routers, ports and floating IPs."""

from collections import Counter
from ipaddress import ip_address, ip_network

from stoker.model.cloud import Json
from stoker.operations.from_cloud.draft import Address, Draft, Drafts, Parameter, Reference
from stoker.operations.from_cloud.kinds import PROVIDER_NETWORK
from stoker.operations.from_cloud.names import slug
from stoker.operations.from_cloud.relations import is_default_group
from stoker.resources.compare import is_within
from stoker.resources.neutron import api
from stoker.resources.neutron.port_roles import Role
from stoker.resources.neutron.subnet import gateway_of, has_default_pools, is_self_assigned
from stoker.resources.nova.server_ports import addresses_of
from stoker.sweep.kinds import FORWARDING, ROUTE

_USUAL_MTUS = {
    physical - overhead for physical in (1500, 9000) for overhead in (0, 42, 50, 58, 62, 70, 78)
}
"""Neutron does not show its default: the physical network's MTU, less a tunnel's headers."""

_SPECS = {
    "network": ("vlan_transparent",),
    "subnet": ("service_types", "dns_publish_fixed_ip"),
    "port": ("extra_dhcp_opts", "dns_domain"),
    "floating IP": ("qos_policy_id",),
}
"""The fields that have no property, and that `value_specs` can set."""


async def refine(drafts: Drafts) -> None:
    for draft in drafts.by_item.values():
        _fields_without_properties(draft)
    for draft in drafts.of("network"):
        _network(draft)
    for draft in drafts.of("subnet"):
        await _subnet(drafts, draft)
    for draft in drafts.of("router"):
        _router(draft)
    for draft in drafts.of(ROUTE):
        draft.properties["nexthop"] = Address(draft.properties["nexthop"])
    subnet_counts = Counter(s.body["network_id"] for s in drafts.project.inventory.of("subnet"))
    for draft in drafts.of("port"):
        _port(drafts, draft)
        _port_addresses(drafts, draft, subnet_counts[draft.item.body["network_id"]])
    for draft in drafts.of("trunk"):
        _trunk(drafts, draft)
    for draft in drafts.of("floating IP"):
        _floating_ip(drafts, draft)
    for draft in drafts.of(FORWARDING):
        _forwarding(drafts, draft)
    for address in drafts.project.inventory.of("floating IP"):
        if address not in drafts.by_item and (bound := drafts.get("port", address.body["port_id"])):
            bound.lacks.append(f"the floating IP {address.name}, which is not imported")


def _fields_without_properties(draft: Draft) -> None:
    schemas, body = draft.type.schema.properties, draft.item.body
    for field in ("description", *_SPECS.get(draft.item.kind, ())):
        if not (value := body.get(field)) or field in schemas:
            continue
        if field == "extra_dhcp_opts":
            value = sorted(value, key=lambda option: (option["opt_name"], option["ip_version"]))
        elif field == "qos_policy_id":
            value = Parameter("qos_policy_id", "The ID of an existing QoS policy", value)
        if "value_specs" in schemas:
            _add_spec(draft, field, value)
        else:
            draft.lacks.append(f"its {field}")


def _add_spec(draft: Draft, field: str, value: object) -> None:
    draft.properties.setdefault("value_specs", {})[field] = value


def _network(draft: Draft) -> None:
    body = draft.item.body
    has_own_mtu = body.get("mtu") and body["mtu"] not in _USUAL_MTUS
    if draft.type.name == PROVIDER_NETWORK:
        settings = {"MTU": has_own_mtu, "QoS policy": body.get("qos_policy_id")}
        draft.lacks += [f"its {name}" for name, value in settings.items() if value]
        if segment := draft.properties.get("segmentation_id"):  # A copy needs another segment.
            name = f"{slug(draft.item.name) or 'network'}_segmentation_id"
            draft.properties["segmentation_id"] = Parameter(name, "A VLAN", str(segment))
        return
    if has_own_mtu:
        _add_spec(draft, "mtu", body["mtu"])
    if body.get("router:external"):
        _add_spec(draft, "router:external", True)


async def _subnet(drafts: Drafts, draft: Draft) -> None:
    body, properties = draft.item.body, draft.properties
    draft.drop("prefixlen")
    if body["gateway_ip"] == gateway_of({"cidr": body["cidr"]}):
        draft.drop("gateway_ip")
    elif body["gateway_ip"] is None:
        properties["gateway_ip"] = ""
    if has_default_pools(body):
        draft.drop("allocation_pools")
    properties.get("allocation_pools", []).sort(key=lambda pool: ip_address(pool["start"]))
    properties.get("host_routes", []).sort(key=lambda r: (r["destination"], r["nexthop"]))
    for route in properties.get("host_routes", ()):
        route["nexthop"] = Address(route["nexthop"], body["network_id"], stays_text=True)
    if servers := properties.get("dns_nameservers"):
        properties["dns_nameservers"] = [Address(each, stays_text=True) for each in servers]
    if "subnetpool" not in properties:
        return
    # A shared pool gives each range out once, so a copy has to ask for a range of its own.
    pool = await drafts.cloud.get(api.SUBNET_POOLS, properties["subnetpool"])
    if pool and pool["shared"] and not {"gateway_ip", "allocation_pools"} & properties.keys():
        properties["prefixlen"] = ip_network(properties.pop("cidr")).prefixlen
    else:
        draft.drop("subnetpool")
        draft.lacks.append("its subnet pool")


def _router(draft: Draft) -> None:
    draft.drop(*(name for name in ("distributed", "ha") if not draft.properties.get(name)))
    if gateway := draft.properties.get("external_gateway_info"):
        gateway.pop("external_fixed_ips", None)
        if gateway.get("enable_snat"):
            del gateway["enable_snat"]


def _port(drafts: Drafts, draft: Draft) -> None:
    project, body, properties = drafts.project, draft.item.body, draft.properties
    role = project.port_uses[body["id"]].role
    draft.drop("mac_address", "device_id", "propagate_uplink_status")
    if role is not Role.PLAIN or body["device_owner"].startswith(("trunk:", "compute:")):
        draft.drop("device_owner")
    elif body["device_id"]:
        device = body["device_id"]
        label = Parameter("device_id", "The device that uses a port", device)
        properties["device_id"] = (
            Reference("server", device) if drafts.get("server", device) else label
        )
    if role is Role.PLAIN and body.get("binding:profile"):
        draft.lacks.append("its binding:profile")
    if role is Role.SERVER:  # Nova sets it to the server's host name.
        draft.drop("dns_name")
    network = project.get("network", body["network_id"])
    is_secured = body.get("port_security_enabled", True)
    if is_secured == (network.body.get("port_security_enabled", True) if network else True):
        draft.drop("port_security_enabled")
    groups = {id: project.get("security group", id) for id in body["security_groups"]}
    if role is Role.SUPPLIED_VIP:  # Octavia adds a group of its own.
        groups = {id: g for id, g in groups.items() if g and not g.name.startswith("lb-")}
    is_default = [group and is_default_group(group) for group in groups.values()] == [True]
    if is_default or not is_secured or role is Role.INTERFACE:
        draft.drop("security_groups")
    else:
        properties["security_groups"] = sorted(groups, key=lambda id: (str(groups[id]), id))
    pairs = properties.get("allowed_address_pairs", [])
    pairs.sort(key=lambda pair: (pair["ip_address"], pair.get("mac_address", "")))
    for pair in pairs:
        pair["ip_address"] = Address(pair["ip_address"], body["network_id"])
        if pair.get("mac_address") == body["mac_address"]:
            del pair["mac_address"]


def _port_addresses(drafts: Drafts, draft: Draft, subnets_on_network: int) -> None:
    """The template names only the subnet, unless Neutron could never have chosen the address."""
    body = draft.item.body
    draft.data["addresses"] = addresses_of([body])
    draft.drop("fixed_ips")
    # The subnets of another project's network are not listed, and a member cannot choose one.
    is_implied = len(body["fixed_ips"]) == 1 == subnets_on_network or not subnets_on_network
    if body["fixed_ips"] and not is_implied:
        draft.properties["fixed_ips"] = _by_subnet(body)
    for held in body["fixed_ips"]:
        subnet, address = drafts.get("subnet", held["subnet_id"]), ip_address(held["ip_address"])
        if subnet and not any(
            int(ip_address(pool["start"])) <= int(address) <= int(ip_address(pool["end"]))
            for pool in subnet.item.body["allocation_pools"]
        ):
            pin_address(drafts, draft, held["ip_address"])


def pin_address(drafts: Drafts, port: Draft, address: str) -> None:
    """Put the address in the template, if a copy of the template has the same range."""
    for index, held in enumerate(sorted_addresses(port.item.body)):
        subnet = drafts.get("subnet", held["subnet_id"])
        if held["ip_address"] != address or not subnet or is_self_assigned(subnet.item.body):
            continue
        if is_within(address, subnet.properties.get("cidr")):
            entries = port.properties.setdefault("fixed_ips", _by_subnet(port.item.body))
            entries[index]["ip_address"] = address


def _by_subnet(port: Json) -> list[Json]:
    return [{"subnet": held["subnet_id"]} for held in sorted_addresses(port)]


def sorted_addresses(port: Json) -> list[Json]:
    def order(held: Json) -> tuple[int, int]:
        address = ip_address(held["ip_address"])
        return address.version, int(address)

    return sorted(port.get("fixed_ips", ()), key=order)


def _trunk(drafts: Drafts, draft: Draft) -> None:
    """A guest's VLAN interfaces have the parent's MAC address, so subports often have it too."""
    entries, parent = (
        draft.properties.get("sub_ports", []),
        drafts.get("port", draft.observed["port"]),
    )
    entries.sort(key=lambda entry: entry["segmentation_id"])
    for subport in filter(None, (drafts.get("port", entry["port"]) for entry in entries)):
        if parent and parent.item.body["mac_address"] == subport.item.body["mac_address"]:
            subport.properties["mac_address"] = Reference("port", parent.item.id, "mac_address")


def _floating_ip(drafts: Drafts, draft: Draft) -> None:
    project, body = drafts.project, draft.item.body
    draft.data["address"] = body["floating_ip_address"]
    draft.drop("floating_ip_address", "floating_subnet", "fixed_ip_address")
    if not body["port_id"]:
        return
    port, use = project.get("port", body["port_id"]), project.port_uses.get(body["port_id"])
    if use and (balancer := drafts.get("load balancer", use.device_id)):
        draft.properties["port_id"] = Reference("loadbalancer", balancer.item.id, "vip_port_id")
    elif port is None or port in drafts.excluded:  # The port's owner may manage the binding.
        draft.drop("port_id")
        draft.lacks.append("its binding to a port that cannot be imported")
    elif sum(":" not in held["ip_address"] for held in port.body["fixed_ips"]) > 1:
        address = Address(body["fixed_ip_address"], port.body["network_id"])
        draft.properties["fixed_ip_address"] = address


def _forwarding(drafts: Drafts, draft: Draft) -> None:
    properties = draft.properties
    port = drafts.project.get("port", properties["internal_port"])
    network = port.body["network_id"] if port else None
    properties["internal_ip_address"] = Address(properties["internal_ip_address"], network)
