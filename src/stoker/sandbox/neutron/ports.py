"""Ports: addresses, security and binding. A port blocks deleting its subnet and network."""

from typing import Any

from stoker.sandbox.core import Json, Request, Row
from stoker.sandbox.neutron import fields, ipam
from stoker.sandbox.neutron.api import error, forbidden
from stoker.sandbox.neutron.collection import NeutronCollection, fabric_is_assumed, is_shared, owns
from stoker.sandbox.neutron.fields import ADMIN_STATE, NAMED, QOS, Field, optional, reference
from stoker.sandbox.neutron.networks import NETWORKS
from stoker.sandbox.neutron.provider_traits import METADATA_OWNER
from stoker.sandbox.neutron.rest import serve
from stoker.sandbox.neutron.security_groups import GROUPS
from stoker.sandbox.neutron.subnets import SUBNETS, is_automatic

_DNS_DOMAIN = "lab.test."
_REMOVED_WITH_NETWORK = ("network:dhcp", METADATA_OWNER)
_MAX_ADDRESS_PAIRS = 10
_SERVICE_DEVICES = ("compute:", "baremetal:", "manila:")
_VNIC_TYPES = (
    "normal", "direct", "macvtap", "baremetal", "direct-physical", "virtio-forwarder",
    "smart-nic", "vdpa", "accelerator-direct", "accelerator-direct-physical", "remote-managed",
)  # fmt: skip
_DHCP_OPTION = fields.record(
    ("opt_name", "opt_value"),
    opt_name=fields.text,
    opt_value=optional(fields.text),
    ip_version=fields.ip_version,
)


def _pair(value: Any) -> Json:
    if "ip_address" not in fields.mapping(value):
        message = "AllowedAddressPair must contain ip_address"
        raise error(400, "AllowedAddressPairsMissingIP", message)
    fields.prefix(value["ip_address"])
    return dict(fields.record(ip_address=fields.text, mac_address=fields.mac)(value))


class Ports(NeutronCollection):
    kind = "port"
    path = "ports"
    fields = {
        **NAMED,
        **ADMIN_STATE,
        **QOS,
        "network_id": reference("network", required=True),
        "mac_address": Field(optional(fields.mac), None),
        "fixed_ips": Field(fields.fixed_ips),
        "device_id": Field(fields.text, ""),
        "device_owner": Field(fields.text, ""),
        "security_groups": Field(fields.list_of(fields.uuid, unique=False), refers=GROUPS.kind),
        "port_security_enabled": Field(fields.boolean),
        "allowed_address_pairs": Field(fields.list_of(_pair, unique=False), []),
        "extra_dhcp_opts": Field(fields.list_of(_DHCP_OPTION), []),
        "binding:vnic_type": Field(fields.one_of(*_VNIC_TYPES), "normal"),
        "binding:host_id": Field(optional(fields.text), "", admin=True, hidden=True),
        "binding:profile": Field(optional(fields.mapping), {}, hidden=True),
        "binding:vif_type": Field(fields.text, "unbound", post=False, put=False, hidden=True),
        "binding:vif_details": Field(fields.mapping, {}, post=False, put=False, hidden=True),
        "resource_request": Field(fields.mapping, None, post=False, put=False, hidden=True),
        "dns_name": Field(fields.dns_name, ""),
        "dns_domain": Field(fields.dns_domain, ""),
        "propagate_uplink_status": Field(fields.boolean, True, put=False),
        "tags": Field(fields.list_of(fields.text), [], put=False),
    }
    initial = {"status": "DOWN", "ip_allocation": "immediate"}
    derived = ("dns_assignment", "qos_network_policy_id", "trunk_details")
    tagged = True

    def visible(self, request: Request, row: Row) -> bool:
        network = request.world["network"][row["network_id"]]
        return owns(request, row) or network["project_id"] == request.caller.project_id

    def may_change(self, request: Request, row: Row, verb: str) -> bool:
        if verb == "delete":
            return request.caller.is_admin or not row["device_owner"].startswith(_SERVICE_DEVICES)
        return owns(request, row)

    def authorize(self, request: Request, old: Row | None, given: Row) -> None:
        action = "update_port" if old else "create_port"
        roles = request.caller.roles
        # The lab allows this only to services, but most clouds also allow it to an admin.
        trusted = "service" in roles or (request.caller.is_admin and fabric_is_assumed(request))
        if "binding:profile" in given and not trusted:
            raise forbidden(action, "binding:profile")
        if old and "mac_address" in given and not roles & {"admin", "manager"}:
            raise forbidden(action, "mac_address")
        network = request.world["network"].get((old or given)["network_id"])
        if network is None or not (old or NETWORKS.visible(request, network)):
            raise NETWORKS.not_found(given["network_id"])
        if owns(request, network):
            return
        if not old and not is_shared(request, network):
            raise forbidden(action)
        for name in ("mac_address", "port_security_enabled", "allowed_address_pairs"):
            if name in given:
                raise forbidden(action, name)
        if "fixed_ips" in given and (old or any("ip_address" in f for f in given["fixed_ips"])):
            raise forbidden(action, "fixed_ips")
        if given.get("device_owner", "").startswith("network:"):
            raise forbidden(action, "device_owner")

    def describe(self, request: Request, row: Row, shown: Json) -> None:
        shown["qos_network_policy_id"] = request.world["network"][row["network_id"]][
            "qos_policy_id"
        ]
        shown["dns_assignment"] = [
            _dns_entry(row, fixed["ip_address"]) for fixed in row["fixed_ips"]
        ]

    def prepare(self, request: Request, old: Row | None, new: Json, given: Row) -> None:
        _set_mac(request, old, new)
        _set_addresses(request, old, new, given)
        _set_security(request, old, new, given)
        _set_binding(new)
        if "extra_dhcp_opts" in given:
            options = [*(old["extra_dhcp_opts"] if old else ()), *given["extra_dhcp_opts"]]
            latest = {(o["opt_name"], o.get("ip_version", 4)): o for o in options}.values()
            new["extra_dhcp_opts"] = [
                {"ip_version": 4, **option} for option in latest if option["opt_value"] is not None
            ]

    def delete(self, request: Request, row: Row) -> None:
        world, owner = request.world, row["device_owner"]
        kind = "floatingip" if owner == "network:floatingip" else "router"
        is_service_port = owner.startswith(("network:router", "network:floatingip"))
        if is_service_port and row["device_id"] in world[kind]:
            message = f"Port {row['id']} cannot be deleted directly via the port API"
            raise error(409, "ServicePortInUse", f"{message}: has device owner {owner}.")
        self.discard(request, row)

    def discard(self, request: Request, row: Row) -> None:
        """Delete a port on behalf of the device that owns it."""
        super().delete(request, row)
        ipam.release(request.world, row["id"])


def _dns_entry(port: Row, address: str) -> Json:
    name = port["dns_name"] or "host-" + address.replace(".", "-").replace(":", "-")
    fqdn = name if name.endswith(".") else f"{name}.{_DNS_DOMAIN}"
    return {"ip_address": address, "hostname": name.removesuffix(f".{_DNS_DOMAIN}"), "fqdn": fqdn}


def _set_mac(request: Request, old: Row | None, port: Json) -> None:
    ports = request.world["port"]
    if old and old["mac_address"] == port["mac_address"]:
        return
    if old and old["binding:host_id"] and port["binding:host_id"]:
        message = f"Unable to complete operation on port {port['id']}, port is already bound."
        raise error(409, "PortBound", message)
    if ports.first(mac_address=port["mac_address"], network_id=port["network_id"]):
        message = f"Unable to complete operation for network {port['network_id']}."
        taken = f"The mac address {port['mac_address']} is in use."
        raise error(409, "MacAddressInUse", f"{message} {taken}")
    while not port["mac_address"]:
        digits = request.world.new_hex()
        mac = f"fa:16:3e:{digits[:2]}:{digits[2:4]}:{digits[4:6]}"
        port["mac_address"] = None if ports.count("mac_address", mac) else mac


def _set_addresses(request: Request, old: Row | None, port: Json, given: Row) -> None:
    wanted = given.get("fixed_ips")
    port["fixed_ips"] = old["fixed_ips"] if old else []
    if old is None and wanted is None and not port["binding:host_id"]:
        subnets = request.world["subnet"].where(network_id=port["network_id"])
        if any(subnet["segment_id"] for subnet in subnets) and port["project_id"]:
            port["ip_allocation"] = "deferred"
            return
    deferred = port["ip_allocation"] == "deferred" and not port["fixed_ips"]
    if old is None or wanted is not None or (deferred and port["binding:host_id"]):
        port["fixed_ips"] = ipam.assign(request, port, wanted)
    if old is None and wanted == []:
        port["ip_allocation"] = "none"


def _set_security(request: Request, old: Row | None, port: Json, given: Row) -> None:
    if old is None:
        network = request.world["network"][port["network_id"]]
        trusted = port["device_owner"].startswith("network:")
        port.setdefault("port_security_enabled", network["port_security_enabled"] and not trusted)
        if "security_groups" not in port:
            guarded = port["port_security_enabled"] and port["project_id"] and not trusted
            groups = [GROUPS.default(request, port["project_id"])] if guarded else []
            port["security_groups"] = [group["id"] for group in groups]
    port["security_groups"] = sorted(set(port["security_groups"]))
    if not port["port_security_enabled"]:
        if port["allowed_address_pairs"]:
            message = "Port Security must be enabled in order to have allowed address pairs."
            raise error(409, "AddressPairAndPortSecurityRequired", message)
        if given.get("security_groups"):
            message = "Port security must be enabled in order to use security groups."
            raise error(400, "PortSecurityAndIPRequiredForSecurityGroups", message)
        if port["security_groups"]:
            message = "Port has security group associated. Cannot disable port security."
            raise error(409, "PortSecurityPortHasSecurityGroup", message)
    pairs = [{"mac_address": port["mac_address"], **pair} for pair in port["allowed_address_pairs"]]
    if len(pairs) > _MAX_ADDRESS_PAIRS:
        message = f"The number of allowed address pair exceeds the maximum {_MAX_ADDRESS_PAIRS}."
        raise error(400, "AllowedAddressPairExhausted", message)
    if len({(pair["mac_address"], pair["ip_address"]) for pair in pairs}) < len(pairs):
        raise error(
            400, "DuplicateAddressPairInRequest", "Request contains duplicate address pair."
        )
    port["allowed_address_pairs"] = pairs


def _set_binding(port: Json) -> None:
    """A port is bound, and comes up, as soon as it has a host."""
    bound = bool(port["binding:host_id"])
    port["binding:host_id"] = port["binding:host_id"] or ""
    port["binding:profile"] = port["binding:profile"] or {}
    port["binding:vif_type"] = "other" if bound else "unbound"
    port["binding:vif_details"] = {"port_filter": True} if bound else {}
    if port["status"] != "N/A":
        port["status"] = "ACTIVE" if bound and port["admin_state_up"] else "DOWN"


PORTS = serve(Ports())


@NETWORKS.before_delete
def _drop_service_ports(request: Request, network: Row) -> None:
    for port in request.world["port"].where(network_id=network["id"]):
        if port["device_owner"] in _REMOVED_WITH_NETWORK:
            PORTS.discard(request, port)


@SUBNETS.before_write
def _assign_automatic_addresses(request: Request, old: Row | None, subnet: Row) -> None:
    if old is None and is_automatic(subnet):
        for port in request.world["port"].where(network_id=subnet["network_id"]):
            if not port["device_owner"].startswith(
                ("network:router_interface", "network:floating")
            ):
                fixed = ipam.take_automatic(request.world, port, subnet)
                PORTS.touch(request, port["id"], fixed_ips=[*port["fixed_ips"], fixed])


@SUBNETS.before_delete
def _release_addresses(request: Request, subnet: Row) -> None:
    world = request.world
    for address in world["_address"].where(subnet_id=subnet["id"]):
        port = world["port"][address["port_id"]]
        is_releasable = port["device_owner"] in _REMOVED_WITH_NETWORK or is_automatic(subnet)
        if not is_releasable or ipam.is_router_port(port):
            raise error(
                409,
                "SubnetInUse",
                f"Unable to complete operation on subnet {subnet['id']}:"
                " One or more ports have an IP allocation from this subnet.",
            )
        kept = [fixed for fixed in port["fixed_ips"] if fixed["subnet_id"] != subnet["id"]]
        PORTS.touch(request, port["id"], fixed_ips=kept)
        world["_address"].delete(address["id"])
