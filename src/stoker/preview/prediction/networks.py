"""The effects of networks, subnets, routers and their links, in Neutron's types and AWS's."""

from collections.abc import Iterable

from stoker.model.cloud import Json
from stoker.model.values import is_known
from stoker.preview.prediction.draft import Draft, Effect, NotKnown, Resource, put_fields, store
from stoker.preview.reach.addresses import STAND_IN
from stoker.preview.reach.topology import is_interface
from stoker.resources.neutron.port_roles import INTERFACE_OWNERS
from stoker.resources.neutron.subnet import gateway_of

_NETWORK = ("admin_state_up", "port_security_enabled", "value_specs", "shared")
_PROVIDER_NETWORK = (*_NETWORK, "router_external", "physical_network")
_SUBNET = (
    *("network", "cidr", "ip_version", "gateway_ip", "host_routes", "value_specs"),
    *("ipv6_address_mode", "ipv6_ra_mode"),
)
_ROUTER = ("external_gateway_info", "admin_state_up", "value_specs")
GATEWAY = "external_gateway_info"


def _put_network(draft: Draft, resource: Resource) -> None:
    fields = put_fields(draft, resource, _PROVIDER_NETWORK, {"port_security_enabled": True})
    store(draft, resource, "network", fields if resource.instance else fields | {"subnets": []})


def _put_subnet(draft: Draft, resource: Resource) -> None:
    if not is_known(resource.properties["cidr"]):
        resource.properties["cidr"] = None
    fields = put_fields(draft, resource, _SUBNET, {"host_routes": []})
    if resource.instance is None:
        _add_subnet(draft, resource, fields)
        return
    if resource.changes("gateway_ip") and "gateway_ip" not in fields:
        fields["gateway_ip"] = gateway_of({"cidr": draft.get("subnet", resource.id)["cidr"]})
    draft.patch("subnet", resource.id, fields)


def _add_subnet(draft: Draft, resource: Resource, fields: Json) -> None:
    network = draft.get("network", fields["network_id"])
    chosen = {
        "cidr": f"{resource.id} cidr",
        "gateway_ip": gateway_of({"cidr": fields.get("cidr")}) or f"{resource.id} gateway",
    }
    draft.add("subnet", resource, chosen | fields)
    draft.patch("network", network["id"], {"subnets": [*network["subnets"], resource.id]})


def _put_router(draft: Draft, resource: Resource) -> None:
    fields = put_fields(draft, resource, _ROUTER, {GATEWAY: None})
    store(draft, resource, "router", {key: fields[key] for key in fields if key != GATEWAY})
    if GATEWAY in fields:
        set_gateway(draft, resource.id, fields[GATEWAY])


def set_gateway(draft: Draft, router_id: str, wanted: Json | None) -> None:
    """A gateway that stays on its network keeps its addresses. New addresses are added last."""
    current = draft.get("router", router_id).get(GATEWAY) or {}
    gateway = None
    if wanted:
        is_kept = current.get("network_id") == wanted["network_id"]
        kept = current.get("external_fixed_ips") if is_kept else None
        gateway = {"enable_snat": True} | wanted | {"external_fixed_ips": kept}
    draft.patch("router", router_id, {GATEWAY: gateway})


def add_gateway_addresses(draft: Draft) -> None:
    """The external network is read only if its IPv6 subnets matter."""
    has_ipv6 = any(subnet["ip_version"] == 6 for subnet in draft.project.of("subnet"))
    for router in draft.project.of("router"):
        gateway = router.get(GATEWAY)
        if not gateway or gateway.get("external_fixed_ips") is not None:
            continue
        lookup = draft.find if has_ipv6 else draft.project.get
        network = lookup("network", gateway["network_id"]) or {}
        subnets = filter(None, (lookup("subnet", id) for id in network.get("subnets", ())))
        by_version = {subnet["ip_version"]: subnet["id"] for subnet in subnets} or {4: None}
        addresses = [
            {"subnet_id": id, "ip_address": f"{STAND_IN}{router['id']} gateway {version}"}
            for version, id in by_version.items()
        ]
        draft.patch("router", router["id"], {GATEWAY: gateway | {"external_fixed_ips": addresses}})


def _put_gateway(draft: Draft, resource: Resource) -> None:
    set_gateway(draft, resource["router_id"], {"network_id": resource["network"]})


def _remove_gateway(draft: Draft, resource: Resource) -> None:
    set_gateway(draft, resource["router_id"], None)


def _attach(draft: Draft, resource: Resource, router_id: str, subnet_id: str) -> None:
    subnet = draft.get("subnet", subnet_id)
    draft.get("router", router_id)
    port = {
        "id": f"{STAND_IN}{router_id} on {subnet_id}",
        "network_id": subnet["network_id"],
        "device_id": router_id,
        "device_owner": INTERFACE_OWNERS[0],
        "fixed_ips": [{"subnet_id": subnet_id, "ip_address": subnet["gateway_ip"] or resource.id}],
    }
    _detach(draft, router_id, subnet_id)
    draft.add("port", resource, port)


def _detach(draft: Draft, router_id: str, subnet_id: str) -> None:
    draft.find("router", router_id)
    for port in filter(is_interface, draft.ports_of(router_id)):
        others = [fixed for fixed in port["fixed_ips"] if fixed["subnet_id"] != subnet_id]
        if not others:
            draft.remove("port", port["id"])
        elif others != port["fixed_ips"]:
            draft.patch("port", port["id"], {"fixed_ips": others})


def _put_interface(draft: Draft, resource: Resource) -> None:
    if port := resource["port"]:
        owner = {"device_id": resource["router"], "device_owner": INTERFACE_OWNERS[0]}
        draft.patch("port", port, owner)
    else:
        _attach(draft, resource, resource["router"], resource["subnet"])


def _remove_interface(draft: Draft, resource: Resource) -> None:
    if not resource["port"]:
        _detach(draft, resource["router"], resource["subnet"])
    elif draft.find("port", resource["port"]):
        draft.patch("port", resource["port"], {"device_id": "", "device_owner": ""})


def _routes_of(resource: Resource) -> tuple[str, list[Json]]:
    if "routes" in resource.properties:
        return resource["router"], resource["routes"] or []
    return resource["router_id"], [{name: resource[name] for name in ("destination", "nexthop")}]


def _put_routes(draft: Draft, resource: Resource) -> None:
    router, routes = _routes_of(resource)
    _remove_routes(draft, resource)
    draft.patch("router", router, {"routes": [*draft.get("router", router)["routes"], *routes]})


def _remove_routes(draft: Draft, resource: Resource) -> None:
    router, routes = _routes_of(resource)
    current = draft.get("router", router).get("routes") or ()
    draft.patch("router", router, {"routes": [route for route in current if route not in routes]})


# AWS. A VPC is a network and a router.


def _put_vpc(draft: Draft, resource: Resource) -> None:
    if resource.instance is None:
        draft.add("network", resource, {"id": resource.id, "subnets": []})
        draft.add("router", resource, {"id": resource.part("router")})


def _remove_vpc(draft: Draft, resource: Resource) -> None:
    draft.remove("network", resource.id)
    draft.remove("router", resource.part("router"))


def _router_of_vpc(draft: Draft, vpc_id: str) -> Json | None:
    own = draft.by_id.get(vpc_id)
    if own and (router := draft.find("router", own.part("router"))):
        return router
    name = (draft.find("network", vpc_id) or {}).get("name")
    return next(iter(draft.search("router", "name", name)), None) if name else None


def _put_vpc_subnet(draft: Draft, resource: Resource) -> None:
    if resource.instance is None:
        fields = put_fields(draft, resource, ("VpcId", "CidrBlock"), {"ip_version": 4})
        _add_subnet(draft, resource, fields)
        if router := _router_of_vpc(draft, resource["VpcId"]):
            _attach(draft, resource, router["id"], resource.id)


def _remove_vpc_subnet(draft: Draft, resource: Resource) -> None:
    if router := _router_of_vpc(draft, resource["VpcId"]):
        _detach(draft, router["id"], resource.id)
    draft.remove("subnet", resource.id)


def _put_route_table(draft: Draft, resource: Resource) -> None:
    if resource.instance is None:
        draft.add("router", resource, {"id": resource.id, "tags": [f"vpc:{resource['VpcId']}"]})
        if gateway := (_router_of_vpc(draft, resource["VpcId"]) or {}).get(GATEWAY):
            set_gateway(draft, resource.id, {"network_id": gateway["network_id"]})


def _put_association(draft: Draft, resource: Resource) -> None:
    subnet = draft.get("subnet", resource["SubnetId"])
    if router := _router_of_vpc(draft, subnet["network_id"]):
        _detach(draft, router["id"], subnet["id"])
    _attach(draft, resource, resource["RouteTableId"], subnet["id"])


def _remove_association(draft: Draft, resource: Resource) -> None:
    _detach(draft, resource["RouteTableId"], resource["SubnetId"])
    subnet = draft.find("subnet", resource["SubnetId"])
    if subnet and (router := _router_of_vpc(draft, subnet["network_id"])):
        _attach(draft, resource, router["id"], subnet["id"])


def _routers_of_vpc(draft: Draft, vpc_id: str) -> Iterable[Json]:
    tables = [one for one in draft.project.of("router") if f"vpc:{vpc_id}" in one.get("tags", ())]
    return filter(None, [_router_of_vpc(draft, vpc_id), *tables])


def _put_internet_gateway(draft: Draft, resource: Resource) -> None:
    for router in _routers_of_vpc(draft, resource["VpcId"]):
        if not router.get(GATEWAY):
            set_gateway(draft, router["id"], {"network_id": only_external_network(draft)})


def _remove_internet_gateway(draft: Draft, resource: Resource) -> None:
    for router in _routers_of_vpc(draft, resource["VpcId"]):
        set_gateway(draft, router["id"], None)


def only_external_network(draft: Draft) -> str:
    external = draft.search("network", "router:external", True)
    external = [network for network in external if network.get("is_default")] or external
    if len(external) != 1:
        raise NotKnown("its external network is not known")
    return str(external[0]["id"])


# Things that the model does not follow. It needs to know only where they are.


def _put_firewall(draft: Draft, resource: Resource) -> None:
    specs = resource["value_specs"] or {}
    own = [one.id for one, effect in draft.resources.values() if effect.kind == "router"]
    routers = filter(None, (draft.find("router", id) for id in specs.get("router_ids", own)))
    interfaces = [port["id"] for router in routers for port in draft.ports_of(router["id"])]
    draft.add(
        "firewall group", resource, {"id": resource.id, "ports": specs.get("ports", interfaces)}
    )


def _plain(kind: str, *names: str) -> Effect:
    def put(draft: Draft, resource: Resource) -> None:
        store(draft, resource, kind, put_fields(draft, resource, names, {}))

    return Effect(names, put, kind=kind)


EFFECTS = {
    "OS::Neutron::Net": Effect(_NETWORK, _put_network, kind="network"),
    "OS::Neutron::ProviderNet": Effect(_PROVIDER_NETWORK, _put_network, kind="network"),
    "OS::Neutron::Subnet": Effect(_SUBNET, _put_subnet, kind="subnet"),
    "OS::Neutron::Router": Effect(_ROUTER, _put_router, kind="router"),
    "OS::Neutron::RouterGateway": Effect(("router_id", "network"), _put_gateway, _remove_gateway),
    "OS::Neutron::RouterInterface": Effect(
        ("router", "subnet", "port"), _put_interface, _remove_interface
    ),
    "OS::Neutron::ExtraRoute": Effect(
        ("router_id", "destination", "nexthop"), _put_routes, _remove_routes
    ),
    "OS::Neutron::ExtraRouteSet": Effect(("router", "routes"), _put_routes, _remove_routes),
    "AWS::EC2::VPC": Effect((), _put_vpc, _remove_vpc, "network"),
    "AWS::EC2::Subnet": Effect(
        ("VpcId", "CidrBlock"), _put_vpc_subnet, _remove_vpc_subnet, "subnet"
    ),
    "AWS::EC2::RouteTable": Effect(("VpcId",), _put_route_table, kind="router"),
    "AWS::EC2::SubnetRouteTableAssociation": Effect(
        ("RouteTableId", "SubnetId"), _put_association, _remove_association
    ),
    "AWS::EC2::VPCGatewayAttachment": Effect(
        ("VpcId",), _put_internet_gateway, _remove_internet_gateway
    ),
    "OS::Neutron::Firewall": Effect(("value_specs",), _put_firewall, kind="firewall group"),
    "OS::Neutron::VPNService": _plain("VPN service", "router"),
    "OS::Neutron::IPsecSiteConnection": _plain("VPN connection", "vpnservice_id", "peer_cidrs"),
    "OS::Neutron::PortChain": _plain("port chain", "flow_classifiers"),
    "OS::Neutron::FlowClassifier": _plain(
        "flow classifier", "logical_source_port", "logical_destination_port"
    ),
}
