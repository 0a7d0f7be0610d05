"""Loads Neutron's objects, and adds the objects that a member cannot see but that must exist."""

from collections.abc import Iterable

from stoker.sandbox.cloud_copy import CloudCopy
from stoker.sandbox.core import Json, Row, World
from stoker.sandbox.neutron.collection import COLLECTIONS
from stoker.sandbox.neutron.fields import REQUIRED, UNSET
from stoker.sandbox.neutron.ipam import contains
from stoker.sandbox.neutron.listing import attributes
from stoker.sandbox.neutron.provider_traits import METADATA_OWNER
from stoker.sandbox.neutron.routers import GATEWAY, INTERFACE, gateway_port
from stoker.sandbox.neutron.security_groups import duplicate_key
from stoker.sandbox.neutron.subnet_pools import PREFIX_LENGTH_FIELDS
from stoker.sandbox.nova.hosts import HOST

_TABLES = {
    "network": "network",
    "subnet": "subnet",
    "port": "port",
    "router": "router",
    "floating IP": "floatingip",
    "port forwarding": "port_forwarding",
    "security group": "security_group",
    "security group rule": "security_group_rule",
    "address group": "address_group",
    "address scope": "address_scope",
    "subnet pool": "subnetpool",
    "segment": "segment",
    "trunk": "trunk",
    "RBAC policy": "rbac_policy",
    "QoS policy": "qos_policy",
    "VPN service": "vpnservice",
    "IKE policy": "ikepolicy",
    "IPsec policy": "ipsecpolicy",
    "VPN endpoint group": "endpoint_group",
    "VPN connection": "ipsec_site_connection",
    "firewall rule": "firewall_rule",
    "firewall policy": "firewall_policy",
    "firewall group": "firewall_group",
    "flow classifier": "flow_classifier",
    "port pair": "port_pair",
    "port pair group": "port_pair_group",
    "port chain": "port_chain",
    "L2 gateway": "l2_gateway",
    "L2 gateway connection": "l2_gateway_connection",
}
_INTERFACE_OWNERS = (f"{INTERFACE}_distributed", "network:ha_router_replicated_interface")
# The cloud deletes these ports with the router or load balancer that they serve.
_HELPER_OWNERS = ("network:router_centralized_snat", "network:floatingip_agent_gateway")
_HELPER_NAMES = ("octavia-lb-vrrp-", "octavia-lb-member-")
_PROVIDER = ("network_type", "physical_network", "segmentation_id")
_SOMEONE_ELSE = "another project"
_NEUTRAL = {"port_security_enabled": True, "security_groups": [], "sub_ports": []}


def load(world: World, copy: CloudCopy) -> None:
    for kind, table in _TABLES.items():
        bodies = _ports(copy) if table == "port" else copy.of(kind)
        for body in bodies:
            _put(world, table, body)
        # The cloud has these attributes through extensions that the sandbox lacks.
        unknown = {name for body in bodies for name in body} - attributes(COLLECTIONS[table])
        world["_copied"].put({"id": f"{table} attributes", "value": sorted(unknown)})
    _add_hidden_ports(world)
    _add_hidden_parents(world)
    for network in copy.of("network"):
        _add_segments(world, network)
    for policy in copy.of("QoS policy"):
        for rule in policy.get("rules", ()):
            if (table := f"qos_{rule['type']}_rule") in COLLECTIONS:
                owner = {"qos_policy_id": policy["id"], "project_id": policy.get("project_id")}
                _put(world, table, rule | owner)
    _link_ports(world, copy)
    _link_others(world)


def _put(world: World, table: str, body: Json) -> Row:
    collection = COLLECTIONS[table]
    row: Json = {
        name: _NEUTRAL.get(name) if field.default in (UNSET, REQUIRED) else field.default
        for name, field in collection.fields.items()
        if field.default not in (UNSET, REQUIRED) or name in _NEUTRAL
    }
    row |= collection.initial
    row |= {"tags": []} if collection.tagged else {}
    row |= {"revision_number": 1} if collection.revised else {}
    row |= body
    row["project_id"] = body.get("project_id") or body.get("tenant_id") or ""
    for name in ("tenant_id", "trunk_details", "security_group_rules", "rules"):
        row.pop(name, None)
    if table == "network":
        row = {name: row[name] for name in row if not name.startswith(("provider:", "segments"))}
    if table == "subnetpool":
        row |= {name: int(row[name]) for name in PREFIX_LENGTH_FIELDS}
    if str(row.get("status")).startswith(("PENDING", "BUILD")):
        row["status"] = "ACTIVE"
    return world[table].put(row)


def _ports(copy: CloudCopy) -> list[Json]:
    """In the order of each server's addresses, which decides the server's first address."""
    macs = [
        address.get("OS-EXT-IPS-MAC:mac_addr")
        for server in copy.of("server")
        for addresses in server.get("addresses", {}).values()
        for address in addresses
    ]
    positions = {mac: position for position, mac in enumerate(dict.fromkeys(macs))}
    ordered = sorted(
        copy.of("port"), key=lambda port: positions.get(port["mac_address"], len(macs))
    )
    return [_port(port) for port in ordered]


def _port(port: Json) -> Json:
    owner = port["device_owner"]
    if owner in _INTERFACE_OWNERS:
        return port | {"device_owner": INTERFACE}
    if owner in _HELPER_OWNERS or port["name"].startswith(_HELPER_NAMES):
        return port | {"device_owner": "network:dhcp", "device_id": ""}
    # Only an admin sees the host.
    return {"binding:host_id": HOST} | port if owner.startswith("compute:") else port


def _add_hidden_ports(world: World) -> None:
    """Routers' gateways and floating IPs have ports that belong to no project."""

    def add(device_id: str, owner: str, network_id: str, fixed_ips: list[Row]) -> None:
        digits = world.new_hex()
        mac = f"fa:16:3f:{digits[:2]}:{digits[2:4]}:{digits[4:6]}"
        device = {"device_id": device_id, "device_owner": owner, "mac_address": mac}
        place = {"network_id": network_id, "fixed_ips": fixed_ips, "port_security_enabled": False}
        _put(world, "port", {"id": world.new_id(), **device, **place})

    for router in world["router"]:
        if (info := router["external_gateway_info"]) and not gateway_port(world, router["id"]):
            add(router["id"], GATEWAY, info["network_id"], info.get("external_fixed_ips", []))
    for floating in world["floatingip"]:
        if not world["port"].first(device_id=floating["id"]):
            address, network_id = floating["floating_ip_address"], floating["floating_network_id"]
            subnets = world["subnet"].where(network_id=network_id)
            fixed_ips: list[Row] = [
                {"subnet_id": subnet["id"], "ip_address": address}
                for subnet in subnets
                if contains(subnet, address)
            ]
            add(floating["id"], "network:floatingip", network_id, fixed_ips)


def _add_hidden_parents(world: World) -> None:
    """Adds the networks, subnets and groups that visible objects refer to."""

    def need(table: str, id: str, **fields: object) -> None:
        if id not in world[table]:
            _put(world, table, {"id": id, "project_id": _SOMEONE_ELSE, **fields})

    def need_subnet(id: str, network_id: str, addresses: Iterable[str] = ()) -> None:
        if id not in world["subnet"]:
            number = world.count("hidden subnets")
            is_v6 = any(":" in address for address in addresses)
            prefix = f"fd64:fffe:{number:x}::" if is_v6 else f"240.{number % 256}.0."
            layout = {
                "ip_version": 6 if is_v6 else 4,
                "cidr": f"{prefix}/64" if is_v6 else f"{prefix}0/16",
                "gateway_ip": f"{prefix}1",
                "allocation_pools": [
                    {
                        "start": f"{prefix}2",
                        "end": f"{prefix}ffff" if is_v6 else f"{prefix[:-2]}255.254",
                    }
                ],
            }
            need("subnet", id, network_id=network_id, _assumed=True, **layout)

    for port in world["port"]:
        for fixed in port["fixed_ips"]:
            need_subnet(fixed["subnet_id"], port["network_id"], [fixed["ip_address"]])
        for id in port["security_groups"]:
            need("security_group", id)
    for network in world["network"]:
        for id in network.get("subnets", ()):
            need_subnet(id, network["id"])
    for row in (*world["port"], *world["subnet"]):
        need("network", row["network_id"])


def _add_segments(world: World, network: Json) -> None:
    """An admin sees a network's segments even if Neutron lacks the extension that lists them."""
    if not world["segment"].first(network_id=network["id"]):
        for shown in network.get("segments") or [network] * ("provider:network_type" in network):
            segment = {name: shown.get(f"provider:{name}") for name in _PROVIDER}
            _put(world, "segment", segment | {"id": world.new_id(), "network_id": network["id"]})


def _link_ports(world: World, copy: CloudCopy) -> None:
    for port in world["port"]:
        for fixed in port["fixed_ips"]:
            id = f"{fixed['subnet_id']}/{fixed['ip_address']}"
            world["_address"].put(
                {"id": id, "subnet_id": fixed["subnet_id"], "port_id": port["id"]}
            )
        if port["device_owner"] == METADATA_OWNER:
            world["_trait"].put({"id": "ovn"})
    for subnet in world["subnet"]:
        interfaces = world["port"].where(network_id=subnet["network_id"], device_owner=INTERFACE)
        is_foreign = subnet["project_id"] != copy.project_id and "admin" not in copy.roles
        # A router that the project cannot see may join this subnet to any external network.
        if is_foreign or any(port["device_id"] not in world["router"] for port in interfaces):
            world["subnet"].update(subnet["id"], _router_id=world.new_id())


def _link_others(world: World) -> None:
    """Fills in the private attributes that the sandbox derives when it creates an object."""

    def route(router_id: str | None, port_id: str | None, address: str | None) -> str | None:
        fixed_ips = (world["port"].get(port_id) or {}).get("fixed_ips", ())
        subnets = (fixed["subnet_id"] for fixed in fixed_ips if fixed["ip_address"] == address)
        return next((f"{router_id}/{subnet_id}" for subnet_id in subnets), None)

    for floating in world["floatingip"]:
        path = route(floating["router_id"], floating["port_id"], floating["fixed_ip_address"])
        world["floatingip"].update(floating["id"], _route=path)
    for rule in world["port_forwarding"]:
        floating = world["floatingip"][rule["floatingip_id"]]
        path = route(floating["router_id"], rule["internal_port_id"], rule["internal_ip_address"])
        ranges = {
            f"{side}_port_range": "{0}:{0}".format(rule[f"{side}_port"])
            for side in ("internal", "external")
            if rule[f"{side}_port"]
        }
        world["port_forwarding"].update(
            rule["id"], ranges, _route=path, project_id=floating["project_id"]
        )
    for group in world["security_group"].where(name="default"):
        world["security_group"].update(group["id"], _default_of=group["project_id"])
    for rule in world["security_group_rule"]:
        world["security_group_rule"].update(rule["id"], _meaning=duplicate_key(rule))
    for trunk in world["trunk"]:
        subports = [
            subport for subport in trunk["sub_ports"] if subport["port_id"] in world["port"]
        ]
        ids = [subport["port_id"] for subport in subports]
        world["trunk"].update(trunk["id"], sub_ports=subports, _subport_ids=ids)
    for router in world["router"]:
        policy_id = (router["external_gateway_info"] or {}).get("qos_policy_id")
        world["router"].update(router["id"], _gateway_qos=policy_id)
