"""The effects of floating IPs, their associations and their port forwardings."""

from collections import defaultdict

from stoker.model.cloud import Json
from stoker.preview.prediction.draft import Draft, Effect, NotKnown, Resource, put_fields
from stoker.preview.prediction.networks import GATEWAY, only_external_network
from stoker.preview.prediction.places import first_address
from stoker.preview.reach.addresses import parse_range
from stoker.preview.reach.topology import is_interface

_KIND = "floating IP"
_UNBOUND = {"port_id": None, "fixed_ip_address": None, "router_id": None}
_FLOATING_IP_NAMES = ("floatingip_id", "floating_ip", "AllocationId", "EIP")
_PORT_NAMES, _SERVER_NAMES = ("port_id", "NetworkInterfaceId"), ("server_id", "InstanceId")
_NETWORK_NAMES = ("floating_network_id", "floating_network", "pool")
_BINDING = ("port_id", "fixed_ip_address", "InstanceId", "value_specs")
_FORWARDING = (
    *("floating_ip", "protocol", "external_port"),
    *("internal_port", "internal_port_number", "internal_ip_address"),
)


def _first(resource: Resource, names: tuple[str, ...]) -> str | None:
    """A key of `value_specs` overrides the property of that name."""
    specs = resource["value_specs"] or {}
    return next(filter(None, (specs.get(name, resource[name]) for name in names)), None)


def _bind(draft: Draft, id: str, resource: Resource) -> None:
    """The router, and the address if none is given, are filled in by `settle_bindings`."""
    port, address = _first(resource, _PORT_NAMES), _first(resource, ("fixed_ip_address",))
    if not port and (server := _first(resource, _SERVER_NAMES)):
        port = first_address(draft, server)["port_id"]
    if port and not any(one["vip_port_id"] == port for one in draft.project.of("load balancer")):
        draft.get("port", port)
    binding = {"port_id": port, "fixed_ip_address": address, "bound_by": resource.path}
    draft.patch(_KIND, id, _UNBOUND | binding)


def _put_floating_ip(draft: Draft, resource: Resource) -> None:
    if resource.instance is None:
        network = _first(resource, _NETWORK_NAMES) or only_external_network(draft)
        address = resource["floating_ip_address"] or f"{resource.id} address"
        body = {"id": resource.id, "floating_network_id": network, "floating_ip_address": address}
        draft.add(_KIND, resource, body | _UNBOUND)
    if resource.changes(*_BINDING):
        _bind(draft, resource.id, resource)


def _find(draft: Draft, resource: Resource) -> Json | None:
    """A floating IP may be given by its address."""
    given = _first(resource, _FLOATING_IP_NAMES)
    if parse_range(given):
        return next(iter(draft.search(_KIND, "floating_ip_address", given)), None)
    return draft.find(_KIND, given and given.removesuffix(" address"))


def _put_association(draft: Draft, resource: Resource) -> None:
    if (floating := _find(draft, resource)) is None:
        raise NotKnown("its floating IP is not known")
    _bind(draft, floating["id"], resource)


def _remove_association(draft: Draft, resource: Resource) -> None:
    floating = _find(draft, resource)
    own = draft.by_id.get(floating["id"]) if floating else None
    if floating and not (own and any(map(own.properties.get, ("port_id", "InstanceId")))):
        draft.patch(_KIND, floating["id"], _UNBOUND)


def _put_forwarding(draft: Draft, resource: Resource) -> None:
    floating = draft.get(_KIND, resource["floating_ip"])
    draft.get("port", resource["internal_port"])
    fields = put_fields(draft, resource, _FORWARDING, {"floatingip_id": floating["id"]})
    earlier = draft.project.get("port forwarding", resource.id) or {"id": resource.id}
    ranges = {"internal_port_range": None, "external_port_range": None}
    draft.add("port forwarding", resource, earlier | ranges | fields)


def _remove_forwarding(draft: Draft, resource: Resource) -> None:
    draft.remove("port forwarding", resource.id)


def settle_bindings(draft: Draft) -> None:
    """Unbind each floating IP whose port is gone, and find the address and router of the others."""
    project = draft.project
    routers = defaultdict(list)
    for interface in filter(is_interface, project.of("port")):
        for entry in interface["fixed_ips"]:
            routers[entry["subnet_id"]].append(project.get("router", interface["device_id"]) or {})
    forwarded = {one["floatingip_id"]: one for one in project.of("port forwarding")}
    vips = {
        one["vip_port_id"]: {"subnet_id": one["vip_subnet_id"], "ip_address": one["vip_address"]}
        for one in project.of("load balancer")
    }
    for floating in project.of(_KIND):
        forwarding = forwarded.get(floating["id"], {})
        if not (port_id := floating["port_id"] or forwarding.get("internal_port_id")):
            continue
        port = project.get("port", port_id)
        held = [vips[port_id]] if port_id in vips else port["fixed_ips"] if port else []
        if not held and port_id in draft.removed:
            draft.patch(_KIND, floating["id"], _UNBOUND)
        wanted = floating["fixed_ip_address"] or forwarding.get("internal_ip_address")
        ipv4 = (fixed for fixed in held if draft.version_of(fixed) == 4)
        if not (fixed := min(ipv4, key=lambda at: at["ip_address"] != wanted, default=None)):
            continue
        serving = [
            router["id"]
            for router in routers[fixed["subnet_id"]]
            if (router.get(GATEWAY) or {}).get("network_id") == floating["floating_network_id"]
        ]
        current = floating["router_id"]
        is_hidden = current and not project.get("router", current) and current not in draft.removed
        fields = {
            "router_id": current if current in serving or is_hidden else next(iter(serving), None)
        }
        if floating["port_id"]:
            fields["fixed_ip_address"] = fixed["ip_address"]
        if floating | fields != floating:
            draft.patch(_KIND, floating["id"], fields)


_ASSOCIATION = Effect(
    (*_FLOATING_IP_NAMES, *_PORT_NAMES, *_SERVER_NAMES, "fixed_ip_address"),
    _put_association,
    _remove_association,
)
_FLOATING_IP = Effect(
    (*_NETWORK_NAMES, "floating_ip_address", *_BINDING),
    _put_floating_ip,
    kind=_KIND,
)

EFFECTS = {
    "OS::Neutron::FloatingIP": _FLOATING_IP,
    "OS::Nova::FloatingIP": _FLOATING_IP,
    "AWS::EC2::EIP": _FLOATING_IP,
    "OS::Neutron::FloatingIPAssociation": _ASSOCIATION,
    "OS::Nova::FloatingIPAssociation": _ASSOCIATION,
    "AWS::EC2::EIPAssociation": _ASSOCIATION,
    "OS::Neutron::FloatingIPPortForward": Effect(
        _FORWARDING, _put_forwarding, _remove_forwarding, "port forwarding"
    ),
}
