"""The effects of ports and servers."""

from stoker.model.cloud import Json
from stoker.model.values import Properties, Value, is_known
from stoker.preview.prediction.draft import Draft, Effect, NotKnown, Resource, put_fields
from stoker.preview.prediction.load_balancers import register
from stoker.preview.prediction.places import fixed_ips
from stoker.resources.nova import server_nics, server_ports

_PORT = (
    *("network", "fixed_ips", "no_fixed_ips", "security_groups", "admin_state_up"),
    *("allowed_address_pairs", "port_security_enabled", "value_specs", "device_owner", "device_id"),
)
_INTERFACE = ("SubnetId", "PrivateIpAddress", "GroupSet")
_SERVER = ("networks", "security_groups")
_INSTANCE = (
    *("NetworkInterfaces", "SubnetId", "PrivateIpAddress", "SecurityGroups", "SecurityGroupIds"),
)
_DETACHED: Json = {"device_id": "", "device_owner": ""}


def _default_groups(draft: Draft) -> list[str]:
    named = draft.search("security group", "name", "default")
    if own := [one["id"] for one in named if one.get("project_id") == draft.project.id]:
        return own
    raise NotKnown("the project's default security group cannot be read")


def _add_port(draft: Draft, resource: Resource, fields: Json) -> None:
    """Fill in the fields that Neutron would choose."""
    if not fields.get("network_id"):
        fields["network_id"] = draft.get("subnet", fields["fixed_ips"][0]["subnet_id"])[
            "network_id"
        ]
    network = draft.get("network", fields["network_id"])
    port: Json = _DETACHED | {name: value for name, value in fields.items() if value is not None}
    port.setdefault("port_security_enabled", network.get("port_security_enabled", True))
    port["port_security_enabled"] = str(port["port_security_enabled"]).lower() != "false"
    port["fixed_ips"] = fixed_ips(draft, port["id"], network, port.get("fixed_ips"))
    if "security_groups" not in port:
        port["security_groups"] = _default_groups(draft) if port["port_security_enabled"] else []
    draft.add("port", resource, port)


def _update_port(draft: Draft, id: str, fields: Json) -> None:
    port = draft.get("port", id)
    network = draft.get("network", port["network_id"])
    if "fixed_ips" in fields:
        fields["fixed_ips"] = fixed_ips(draft, id, network, fields["fixed_ips"], port["fixed_ips"])
    if "port_security_enabled" in fields and fields["port_security_enabled"] is None:
        fields["port_security_enabled"] = network.get("port_security_enabled", True)
    is_secured = (port | fields).get("port_security_enabled") is not False
    if "security_groups" in fields and fields["security_groups"] is None:
        fields["security_groups"] = _default_groups(draft) if is_secured else []
    draft.patch("port", id, fields)


def _put_port(draft: Draft, resource: Resource) -> None:
    chosen = dict.fromkeys(("fixed_ips", "security_groups", "port_security_enabled"))
    fields = put_fields(draft, resource, _PORT, chosen | {"allowed_address_pairs": []})
    if resource.instance:
        _update_port(draft, resource.id, fields)
    else:
        _add_port(draft, resource, fields)


def _put_interface(draft: Draft, resource: Resource) -> None:
    groups = {"security_groups": resource["GroupSet"]}
    if resource.instance is None:
        address = {"subnet_id": resource["SubnetId"], "ip_address": resource["PrivateIpAddress"]}
        _add_port(draft, resource, {"id": resource.id, "fixed_ips": [address]} | groups)
    elif resource.changes("GroupSet"):
        _update_port(draft, resource.id, groups)


def _spec(resource: Resource, properties: Properties) -> Properties:
    type: Value = resource.type
    spec = type.to_spec(properties)
    if not is_known([spec["networks"], spec["security_groups"]]):
        raise NotKnown("its networks or security groups are not known yet")
    return dict(spec)


def _put_server(draft: Draft, resource: Resource) -> None:
    for name in {*_SERVER, *_INSTANCE} & resource.properties.keys():
        resource[name]  # Raises if the value is not known.
    spec = _spec(resource, resource.properties)
    earlier = _spec(resource, resource.before) if resource.instance else {}
    nics, ports = server_nics.nics(spec), draft.ports_of(resource.id)
    if server_nics.is_automatic(spec):
        networks = [port["network_id"] for port in ports] or [_only_network(draft)]
        nics = [{"network": network} for network in networks]
    intents = resource.instance.intents.items() if resource.instance else ()
    own = ((part, intent.id) for part, intent in intents if part.startswith(server_ports.PART))
    made_for = {id: part.split("-")[1] for part, id in own if id}
    kept = server_nics.match(nics, ports, made_for)
    old_nics = server_nics.nics(earlier)
    for nic, port in zip(old_nics, server_nics.match(old_nics, ports, made_for), strict=True):
        _unbind(draft, nic)
        if port and port not in kept:
            _release(draft, resource, port, is_named=bool(nic.get("port")))
    groups = spec["security_groups"] or None
    sets_groups = resource.changes("security_groups", "SecurityGroups", "SecurityGroupIds")
    for index, (nic, port) in enumerate(zip(nics, kept, strict=True)):
        id = _plug(draft, resource, nic, port, index, groups, sets_groups=sets_groups)
        if nic.get("floating_ip"):
            binding = {"port_id": id, "fixed_ip_address": nic.get("fixed_ip"), "router_id": None}
            draft.patch("floating IP", nic["floating_ip"], binding)
    register(draft, resource)


def _plug(
    draft: Draft,
    server: Resource,
    nic: Properties,
    port: Json | None,
    index: int,
    groups: list[str] | None,
    *,
    sets_groups: bool,
) -> str:
    owner = {"device_id": server.id, "device_owner": "compute:nova"}
    extras = server_nics.extra_fields(nic)
    if id := nic.get("port"):
        draft.patch("port", id, owner | {"security_groups": _groups_on(draft, server, id, groups)})
    elif port:
        id = port["id"]
        _update_port(draft, id, ({"security_groups": groups} if sets_groups else {}) | extras)
    else:
        id = server.part(f"new port {index}")
        address = {"subnet_id": nic.get("subnet"), "ip_address": nic.get("fixed_ip")}
        fields = {"id": id, "network_id": nic.get("network"), "security_groups": groups}
        fields["fixed_ips"] = [address] if any(address.values()) else None
        _add_port(draft, server, fields | extras | owner)
    return str(id)


def _groups_on(draft: Draft, server: Resource, port_id: str, groups: list[str] | None) -> list[str]:
    """The groups of a port that a server names. The server adds its own to those of the port."""
    lent = server.data.get("lent", {}).get(port_id, {"on": [], "off": []})
    held = draft.get("port", port_id).get("security_groups") or ()
    own = {*held} - {*lent["on"]} | {*lent["off"]}
    port = draft.by_id.get(port_id)
    chose_groups = not port or any(map(port.properties.get, ("security_groups", "GroupSet")))
    return sorted({*groups, *(own if chose_groups else ())} if groups else own)


def _release(draft: Draft, server: Resource, port: Json, *, is_named: bool) -> None:
    if is_named:
        groups = _groups_on(draft, server, port["id"], None)
        draft.patch("port", port["id"], _DETACHED | {"security_groups": groups})
    else:
        draft.remove("port", port["id"])


def _unbind(draft: Draft, nic: Properties) -> None:
    if draft.find("floating IP", nic.get("floating_ip")):
        draft.patch("floating IP", nic["floating_ip"], {"port_id": None, "router_id": None})


def _remove_server(draft: Draft, resource: Resource) -> None:
    nics = server_nics.nics(_spec(resource, resource.properties))
    named = {nic.get("port") for nic in nics}
    for nic in nics:
        _unbind(draft, nic)
    for port in draft.ports_of(resource.id):
        _release(draft, resource, port, is_named=port["id"] in named)


def _only_network(draft: Draft) -> str:
    """Nova chooses a network only if the project has exactly one."""
    usable = draft.search("network", "project_id", draft.project.id)
    ids = {network["id"] for network in usable + draft.search("network", "shared", True)}
    if len(ids) != 1:
        raise NotKnown("Nova chooses its network")
    return str(ids.pop())


def _put_trunk(draft: Draft, resource: Resource) -> None:
    """A server may get its port from the trunk. Each subport counts as a host of its own."""
    draft.add("trunk", resource, {"id": resource.id, "port_id": resource["port"]})


EFFECTS = {
    "OS::Neutron::Trunk": Effect(("port",), _put_trunk, kind="trunk"),
    "OS::Neutron::Port": Effect(_PORT, _put_port, kind="port"),
    "AWS::EC2::NetworkInterface": Effect(_INTERFACE, _put_interface, kind="port"),
    "OS::Nova::Server": Effect(_SERVER, _put_server, _remove_server, "server"),
    "AWS::EC2::Instance": Effect(_INSTANCE, _put_server, _remove_server, "server"),
}
