"""Builds a seeded random topology on the lab's second Neutron, which has the OVN driver."""

import json
import random
import urllib.error
import urllib.request
from ipaddress import ip_network

from stoker.preview.project import Project

KEYSTONE, NEUTRON = "http://127.0.0.1:5000/v3", "http://127.0.0.1:9697/v2.0"
EXTERNAL = {4: ("198.18.0.0/24", "198.18.0.1"), 6: ("2001:db8:e::/64", "2001:db8:e::1")}
OUTSIDE = ["203.0.113.5", "198.51.100.9", "2001:db8:ffff::5"]
PORTS = [22, 80, 443]

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_LISTED = {
    "network": "networks",
    "subnet": "subnets",
    "port": "ports",
    "router": "routers",
    "floating IP": "floatingips",
    "security group": "security-groups",
    "address group": "address-groups",
}


class Neutron:
    """Acts as the lab's admin, who may also turn SNAT off."""

    def __init__(self):
        domain = {"domain": {"id": "default"}}
        user = {"name": "admin", "password": "stoker-lab", **domain}
        identity = {"methods": ["password"], "password": {"user": user}}
        auth = {"identity": identity, "scope": {"project": {"name": "admin", **domain}}}
        self._headers = {"Content-Type": "application/json"}
        with self._open("POST", f"{KEYSTONE}/auth/tokens", {"auth": auth}) as reply:
            self._headers["X-Auth-Token"] = reply.headers["X-Subject-Token"]
            self.project_id = json.load(reply)["token"]["project"]["id"]

    def _open(self, method, url, body):
        data = json.dumps(body).encode() if body else None
        try:
            return _DIRECT.open(urllib.request.Request(url, data, self._headers, method=method))
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{method} {url} {body}: {error.read()}") from None

    def call(self, method, path, body=None):
        with self._open(method, f"{NEUTRON}/{path}", body) as reply:
            return json.loads(reply.read() or "{}")

    def create(self, path, **fields):
        key = path.rpartition("/")[2].replace("-", "_").removesuffix("s")
        return self.call("POST", path, {key: fields})[key]

    def list(self, path):
        return self.call("GET", path)[path.rpartition("/")[2].replace("-", "_")]

    def project(self):
        project = Project(self.project_id)
        for kind, path in _LISTED.items():
            project.add_all(kind, self.list(path))
        for id in project.ids("floating IP"):
            forwardings = self.list(f"floatingips/{id}/port_forwardings")
            project.add_all("port forwarding", (one | {"floatingip_id": id} for one in forwardings))
        return project

    def clear(self):
        for floating in self.list("floatingips"):
            path = f"floatingips/{floating['id']}"
            for forwarding in () if floating["port_id"] else self.list(f"{path}/port_forwardings"):
                self.call("DELETE", f"{path}/port_forwardings/{forwarding['id']}")
            self.call("DELETE", path)
        for router in self.list("routers"):
            if router["routes"]:
                self.call("PUT", f"routers/{router['id']}", {"router": {"routes": []}})
        for port in self.list("ports"):
            if port["device_owner"] == "network:router_interface":
                path = f"routers/{port['device_id']}/remove_router_interface"
                self.call("PUT", path, {"port_id": port["id"]})
            elif not port["device_owner"].startswith("network:"):
                self.call("DELETE", f"ports/{port['id']}")
        for path in ("routers", "networks", "security-groups", "address-groups"):
            for body in self.list(path):
                if body["name"] != "default":
                    self.call("DELETE", f"{path}/{body['id']}")


class RandomTopology:
    """Every address is given, so that a seed always gives the same topology."""

    def __init__(self, neutron, seed):
        self._neutron = neutron
        self._random = random.Random(seed)
        self._subnets = []
        self._routers_on = {}
        self._holders = {}
        """The port of each fixed address, and of each address in an allowed address pair."""
        self._floating = {}
        """The port behind each floating IP."""
        self._external = self._add_external_network()
        routers = [self._add_router(index) for index in range(self._random.randint(1, 3))]
        networks = [
            self._add_network(index, routers) for index in range(self._random.randint(2, 4))
        ]
        if len(routers) > 1:
            self._join(routers[:2])
        groups = self._add_groups()
        for index in range(8):
            self._add_port(index, networks[index % len(networks)], groups)

    def _chance(self, probability):
        return self._random.random() < probability

    def _add_external_network(self):
        """A port at the gateway's address stands for the provider's router."""
        physical = {"provider:network_type": "flat", "provider:physical_network": "public"}
        id = self._neutron.create("networks", **physical, **{"router:external": True})["id"]
        for version, (cidr, gateway) in EXTERNAL.items():
            fields = {"ip_version": version, "cidr": cidr, "gateway_ip": gateway}
            self._neutron.create("subnets", network_id=id, enable_dhcp=False, **fields)
        addresses = [{"ip_address": gateway} for _, gateway in EXTERNAL.values()]
        fields = {"name": "provider", "fixed_ips": addresses, "port_security_enabled": False}
        self._neutron.create("ports", network_id=id, **fields)
        return id

    def _add_router(self, index):
        gateway = None
        if self._chance(0.9 if index == 0 else 0.5):
            addresses = [f"198.18.0.{10 + index}", f"2001:db8:e::{10 + index}"]
            gateway = {
                "network_id": self._external,
                "enable_snat": self._chance(0.75),
                "external_fixed_ips": [
                    {"ip_address": one} for one in addresses[: 1 + self._chance(0.8)]
                ],
            }
        fields = {"external_gateway_info": gateway} if gateway else {}
        return self._neutron.create(
            "routers", name=f"r{index}", admin_state_up=self._chance(0.93), **fields
        )

    def _add_network(self, index, routers):
        network = self._neutron.create(
            "networks", name=f"n{index}", admin_state_up=self._chance(0.95)
        )
        router = routers[index % len(routers)] if self._chance(0.9) else None
        cidrs = [f"192.0.2.{index * 64}/26" if self._chance(0.25) else f"10.{index}.0.0/26"]
        cidrs += [f"2001:db8:{index}::/64"] if self._chance(0.5) else []
        network["subnets"] = []
        for cidr in map(ip_network, cidrs):
            fields = {"ip_version": cidr.version, "cidr": str(cidr), "gateway_ip": str(cidr[1])}
            subnet = self._neutron.create(
                "subnets", network_id=network["id"], enable_dhcp=False, **fields
            )
            network["subnets"].append(subnet)
            self._subnets.append(subnet)
            if router:
                self._add_interface(router, subnet_id=subnet["id"])
                self._routers_on[subnet["id"]] = router
        return network

    def _add_interface(self, router, **target):
        self._neutron.call("PUT", f"routers/{router['id']}/add_router_interface", target)

    def _join(self, routers):
        """Put the second router on a subnet of the first. Any of the routes may be missing."""
        near, far = (
            [
                subnet
                for subnet in self._subnets
                if self._routers_on.get(subnet["id"]) is router and subnet["ip_version"] == 4
            ]
            for router in routers
        )
        if not (near and far):
            return
        shared, hop = near[0], str(ip_network(near[0]["cidr"])[5])
        port = self._neutron.create(
            "ports", network_id=shared["network_id"], fixed_ips=[{"ip_address": hop}]
        )
        self._add_interface(routers[1], port_id=port["id"])
        there = [{"destination": subnet["cidr"], "nexthop": hop} for subnet in far]
        others = [subnet["cidr"] for subnet in near[1:]] + ["0.0.0.0/0"] * self._chance(0.4)
        back = [{"destination": cidr, "nexthop": shared["gateway_ip"]} for cidr in others]
        for router, routes in zip(routers, (there, back), strict=True):
            if self._chance(0.75):
                self._neutron.call("PUT", f"routers/{router['id']}", {"router": {"routes": routes}})
        if self._chance(0.5):
            self._neutron.call("PUT", f"subnets/{shared['id']}", {"subnet": {"host_routes": there}})

    def _add_groups(self):
        listed = ["203.0.113.0/24", "2001:db8:ffff::/48", self._subnets[0]["cidr"]]
        address_group = self._neutron.create("address-groups", name="a", addresses=listed)
        groups = [
            self._neutron.create("security-groups", name=f"g{index}", stateful=index < 3)
            for index in range(4)
        ]
        for group in groups:
            directions = ["ingress"] * self._random.randint(3, 7)
            if self._chance(0.3):
                for rule in group["security_group_rules"]:
                    self._neutron.call("DELETE", f"security-group-rules/{rule['id']}")
                directions += ["egress"] * 4
            rules = [self._rule(way, groups, address_group) for way in directions]
            distinct = {json.dumps(rule, sort_keys=True): rule for rule in rules}.values()
            bodies = [rule | {"security_group_id": group["id"]} for rule in distinct]
            self._neutron.call("POST", "security-group-rules", {"security_group_rules": bodies})
        return groups

    def _rule(self, direction, groups, address_group):
        choose = self._random.choice
        version = choose([4, 4, 6])
        cidrs = [subnet["cidr"] for subnet in self._subnets]
        cidrs += ["10.0.0.0/15", "10.1.0.20/30", "203.0.113.0/25", "198.18.0.0/24", "2001:db8::/47"]
        cidr = choose([one for one in cidrs if ip_network(one).version == version])
        remote = choose(
            [
                *({}, {}, {"remote_ip_prefix": cidr}),
                {"remote_group_id": choose(groups)["id"]},
                {"remote_address_group_id": address_group["id"]},
            ]
        )
        first, last = choose([(22, 22), (80, 443), (1, 100), (443, 65535)])
        ports = {"port_range_min": first, "port_range_max": last}
        icmp, types = ("icmp", [0, 8]) if version == 4 else ("ipv6-icmp", [128, 129])
        traffic = choose(
            [
                *({}, {"protocol": "tcp"}, {"protocol": "tcp"} | ports, {"protocol": "17"} | ports),
                {"protocol": icmp},
                {"protocol": icmp, "port_range_min": choose(types)},
            ]
        )
        return {"direction": direction, "ethertype": f"IPv{version}"} | remote | traffic

    def _add_port(self, index, network, groups):
        cidrs = [ip_network(subnet["cidr"]) for subnet in network["subnets"]]
        addresses = [str(cidr[20 + index]) for cidr in cidrs]
        fields = {"name": f"p{index}", "admin_state_up": self._chance(0.93)}
        fields["fixed_ips"] = [{"ip_address": address} for address in addresses]
        if self._chance(0.15):
            fields["port_security_enabled"] = False
        else:
            count = self._random.choice([0, 1, 1, 1, 1, 2, 2, 2])
            chosen = groups[3:] if self._chance(0.25) else self._random.sample(groups[:3], count)
            fields["security_groups"] = [group["id"] for group in chosen]
            if self._chance(0.25):
                addresses.append(str(cidrs[0][40 + index]))
                fields["allowed_address_pairs"] = [{"ip_address": addresses[-1]}]
        port = self._neutron.create("ports", network_id=network["id"], **fields)
        self._holders |= dict.fromkeys(addresses, port["id"])
        router = self._routers_on.get(network["subnets"][0]["id"])
        if router and router["external_gateway_info"] and self._chance(0.6):
            self._add_floating_ip(f"198.18.0.{100 + index}", port["id"], addresses[0])

    def _add_floating_ip(self, address, port_id, fixed):
        is_forwarded = self._chance(0.3)
        fields = {"floating_network_id": self._external, "floating_ip_address": address}
        fields |= {} if is_forwarded else {"port_id": port_id}
        id = self._neutron.create("floatingips", **fields)["id"]
        self._floating[address] = port_id
        for outer, inner in [(22, 80), (443, 443)] if is_forwarded else ():
            self._neutron.create(
                f"floatingips/{id}/port_forwardings",
                protocol=self._random.choice(["tcp", "tcp", "udp"]),
                external_port=outer,
                internal_port=inner,
                internal_port_id=port_id,
                internal_ip_address=fixed,
            )

    def questions(self, count):
        """Each is a source, a target, a protocol and a port."""
        found = []
        while len(found) < count:
            source = self._random.choice([*self._holders] + OUTSIDE * 2)
            target = self._random.choice([*self._holders] + [*self._floating] * 3 + OUTSIDE)
            protocol = self._random.choice(["tcp", "tcp", "udp", "icmp"])
            port = None if protocol == "icmp" else self._random.choice(PORTS)
            is_self = self._holders.get(source) == (self._holders | self._floating).get(target)
            if (":" in source) == (":" in target) and not is_self:
                found.append((source, target, protocol, port))
        return found
