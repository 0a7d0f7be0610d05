"""Updates of one stack, with their verdicts. A doomed update has a cause that no template shows."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.support.world import attr, hot, ref, resource

HTTP = {"protocol": "tcp", "port_range_min": 80, "port_range_max": 80}
NETWORK = {
    "net": resource("OS::Neutron::Net"),
    "subnet": resource(
        "OS::Neutron::Subnet",
        network=ref("net"),
        cidr="10.7.0.0/24",
        allocation_pools=[{"start": "10.7.0.10", "end": "10.7.0.17"}],
    ),
    "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
    "link": resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
    "group": resource("OS::Neutron::SecurityGroup", rules=[HTTP]),
    "port": resource("OS::Neutron::Port", network=ref("net"), security_groups=[ref("group")]),
    "address": resource("OS::Neutron::FloatingIP", floating_network="public", port_id=ref("port")),
}
SERVER = {
    "vm": resource(
        "OS::Nova::Server", image="cirros", flavor="m1.micro", networks=[{"port": ref("port")}]
    ),
    "disk": resource("OS::Cinder::Volume", size=1),
    "mount": resource(
        "OS::Cinder::VolumeAttachment", instance_uuid=ref("vm"), volume_id=ref("disk")
    ),
}
BALANCER = {
    "lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet")),
    "listener": resource(
        "OS::Octavia::Listener", loadbalancer=ref("lb"), protocol="TCP", protocol_port=80
    ),
    "pool": resource(
        "OS::Octavia::Pool", listener=ref("listener"), protocol="TCP", lb_algorithm="ROUND_ROBIN"
    ),
}
SIGNALS = {
    "handle": resource("OS::Heat::WaitConditionHandle"),
    "vm": resource(
        "OS::Nova::Server",
        image="cirros",
        flavor="m1.micro",
        networks=[{"network": ref("net")}],
        user_data_format="RAW",
        user_data=attr("handle", "curl_cli"),
    ),
}
STORAGE = {
    "box": resource("OS::Swift::Container"),
    "secret": resource("OS::Barbican::Secret", payload="x", payload_content_type="text/plain"),
    "keys": resource(
        "OS::Barbican::GenericContainer", secrets=[{"name": "a", "ref": ref("secret")}]
    ),
}


@dataclass(frozen=True)
class Update:
    verdict: object
    """As `comparing.verdict` gives it."""
    patch: dict
    """By resource: a definition, some properties, or None to remove the resource."""
    extra: dict = field(default_factory=dict)
    """The resources that the stack has besides NETWORK."""
    stranger: Callable | None = None
    """Changes the project outside Stoker. It gets a `Stranger`."""
    losses: frozenset | set = frozenset()
    """The resources and kinds of loss that prevent an undo."""

    @property
    def before(self):
        return hot(NETWORK | self.extra)

    @property
    def after(self):
        resources = NETWORK | self.extra
        for name, change in self.patch.items():
            if change is None:
                del resources[name]
            elif "properties" in change:
                resources[name] = change
            else:
                old = resources[name]
                resources[name] = old | {"properties": old["properties"] | change}
        return hot(resources)


class Stranger:
    """Sends requests outside Stoker, and deletes what it has created."""

    def __init__(self, send, ids):
        self.send, self.ids = send, ids
        self._created = []

    def create(self, service, path, key, **fields):
        id = self.send(service, "POST", path, {key: fields})[key]["id"]
        self._created.append((service, f"{path}/{id}"))
        return id

    def port(self, address=None, **fields):
        pinned = {"fixed_ips": [{"ip_address": address}]} if address else {}
        network = {"network_id": self.ids["net"], **pinned, **fields}
        return self.create("network", "/ports", "port", **network)

    def clean_up(self):
        for service, path in reversed(self._created):
            self.send(service, "DELETE", path, None)


def port(address=None, **properties):
    pinned = {"fixed_ips": [{"ip_address": address}]} if address else {}
    return resource("OS::Neutron::Port", network=ref("net"), **pinned, **properties)


def ports(count):
    return resource("OS::Heat::ResourceGroup", count=count, resource_def=port())


def subnet(cidr, **properties):
    return resource("OS::Neutron::Subnet", network=ref("net"), cidr=cidr, **properties)


def fill_the_pool(stranger):
    for _ in range(7):
        stranger.port()


def add_subnet(stranger):
    fields = {"network_id": stranger.ids["net"], "cidr": "10.8.0.0/24", "ip_version": 4}
    stranger.create("network", "/subnets", "subnet", **fields)


def add_listener(stranger):
    fields = {"loadbalancer_id": stranger.ids["lb"], "protocol": "TCP", "protocol_port": 443}
    stranger.create("load-balancer", "/lbaas/listeners", "listener", **fields)


def take_mac(stranger):
    stranger.port(mac_address="fa:16:3e:00:00:07")


def rename_network(stranger):
    stranger.send("network", "PUT", f"/networks/{stranger.ids['net']}", {"network": {"name": "x"}})


def delete_address(stranger):
    stranger.send("network", "DELETE", f"/floatingips/{stranger.ids['address']}", None)


def second_address(stranger):
    [public] = stranger.send("network", "GET", "/networks?name=public", None)["networks"]
    fields = {"floating_network_id": public["id"], "port_id": stranger.ids["spare"]}
    stranger.create("network", "/floatingips", "floatingip", **fields)


_SECOND_ADDRESS = resource(
    "OS::Neutron::FloatingIP", floating_network="public", port_id=ref("spare")
)
_TLS = resource("OS::Octavia::Listener", loadbalancer=ref("lb"), protocol="TCP", protocol_port=443)
_MEMBER = resource(
    "OS::Octavia::PoolMember", pool=ref("pool"), address="10.7.0.9", protocol_port=80
)
_ROUTE = {"router_id": ref("router"), "destination": "10.99.0.0/24"}

SOUND = {
    "nothing": Update("ok", {}, SERVER),
    "rename": Update("ok", {"net": {"name": "renamed"}}),
    "new rule": Update("ok", {"group": {"rules": [HTTP, {"protocol": "icmp"}]}}),
    "free address": Update(
        "ok", {"new": port("10.7.0.50")}, stranger=lambda s: s.port("10.7.0.51")
    ),
    "last addresses": Update("ok", {"many": ports(6)}, stranger=Stranger.port),
    "second subnet": Update("ok", {"more": subnet("10.9.0.0/24")}, stranger=add_subnet),
    "IPv6": Update("ok", {"more": subnet("fd00:7::/64", ip_version=6)}),
    "route": Update(
        "ok", {"route": resource("OS::Neutron::ExtraRoute", nexthop="10.7.0.99", **_ROUTE)}
    ),
    "drift": Update(
        "ok", {"new": port()}, {"net": resource("OS::Neutron::Net", name="n")}, rename_network
    ),
    "deleted outside": Update("ok", {}, stranger=delete_address),
    "no floating IP": Update("ok", {"address": None}, losses={("address", "address")}),
    "pinned port removed": Update("ok", {"spare": None}, {"spare": port("10.7.0.60")}),
    "port removed": Update("ok", {"spare": None}, {"spare": port()}, losses={("spare", "address")}),
    "resize": Update("ok", {"vm": {"flavor": "m1.tiny"}}, SERVER),
    "rebuild": Update(
        "ok", {"vm": {"image": "U12-i386-cfntools"}}, SERVER, losses={("vm", "data")}
    ),
    "replaced server": Update(
        "ok", {"vm": {"user_data": "#!/bin/sh"}}, SERVER, losses={("vm", "data")}
    ),
    "detach": Update("ok", {"mount": None}, SERVER),
    "volume removed": Update(
        "ok", {"mount": None, "disk": None}, SERVER, losses={("disk", "data")}
    ),
    "larger volume": Update("ok", {"spare": {"size": 2}}, {"spare": SERVER["disk"]}),
    "member": Update("ok", {"member": _MEMBER}, BALANCER),
    "balancer removed": Update("ok", dict.fromkeys(BALANCER), BALANCER, losses={("lb", "address")}),
    "server with a signal URL": Update("ok", {"vm": {"metadata": {"a": "b"}}}, SIGNALS),
    "storage": Update("ok", {"box": {"X-Container-Read": ".r:*"}}, STORAGE),
}
DOOMED = {
    "held address": Update(
        ["new"], {"new": port("10.7.0.50")}, stranger=lambda s: s.port("10.7.0.50")
    ),
    "full pool": Update(["new"], {"new": port()}, stranger=fill_the_pool),
    "held MAC": Update(["new"], {"new": port(mac_address="fa:16:3e:00:00:07")}, stranger=take_mac),
    "overlap": Update(["more"], {"more": subnet("10.8.0.0/25")}, stranger=add_subnet),
    "address off the subnet": Update(["new"], {"new": port("10.200.0.5")}),
    "unreachable next hop": Update(
        ["route"], {"route": resource("OS::Neutron::ExtraRoute", nexthop="10.66.0.1", **_ROUTE)}
    ),
    "port has a floating IP": Update(
        ["second"], {"second": _SECOND_ADDRESS}, {"spare": port()}, second_address
    ),
    "admin only": Update(["new"], {"new": resource("OS::Neutron::Net", shared=True)}),
    "held listener port": Update(["tls"], {"tls": _TLS}, BALANCER, add_listener),
    "held VIP": Update(
        ["lb"],
        {
            "lb": resource(
                "OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"), vip_address="10.7.0.50"
            )
        },
        stranger=lambda s: s.port("10.7.0.50"),
    ),
    "unknown zone": Update(
        ["spare"], {"spare": resource("OS::Cinder::Volume", size=1, availability_zone="mars")}
    ),
    "unknown provider": Update(
        ["lb"],
        {"lb": resource("OS::Octavia::LoadBalancer", vip_subnet=ref("subnet"), provider="f5")},
    ),
    "group in use": Update(
        "refused",
        {"group": None, "port": {"security_groups": []}},
        stranger=lambda s: s.port(security_groups=[s.ids["group"]]),
    ),
    "volume quota": Update("refused", {"spare": resource("OS::Cinder::Volume", size=1001)}),
    "unknown image": Update(
        "refused",
        {"vm": SERVER["vm"] | {"properties": SERVER["vm"]["properties"] | {"image": "none"}}},
    ),
}
UPDATES = SOUND | DOOMED
