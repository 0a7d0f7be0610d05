"""Every way to hold an address, a floating IP binding or a name hands over to every other way.

Each test updates one stack back and forth between two ways, and compares the cloud after each
update with the cloud after a fresh create. On the lab, one stack takes every way in turn.
"""

import json

import pytest

from tests.support.world import attr, hot, ref, resource

CIDR, GATEWAY, OTHER = "10.77.0.0/24", "10.77.0.1", "10.77.0.9"
pytestmark = pytest.mark.timeout(900)


def server(*networks):
    return resource("OS::Nova::Server", image="cirros", flavor="m1.micro", networks=list(networks))


class Site:
    """The objects that the holders use: in the stack, or in another stack and so foreign."""

    def __init__(self, runner, resources, *, foreign):
        self.runner, self.world = runner, runner.world
        self.own = {} if foreign else resources
        self.base = f"{self.world.name}-base" if foreign else None
        if foreign:
            self.world.up(hot(resources), name=self.base)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in filter(None, [self.world.name, self.base]):
            if any(stack.stack_name == name for stack in self.world.stacks.list()):
                self.world.down(name=name)

    def id(self, name):
        return self.world.ids(self.base)[name]

    def ref(self, name):
        return self.id(name) if self.base else ref(name)

    def list(self, kind, query):
        return self.runner.send("network", "GET", f"/{kind}?{query}")[kind]

    def check_updates(self, pairs, observe):
        """`pairs` has (label, resources, other resources). Each updates to the other."""
        distinct = {json.dumps(side): side for _, *sides in pairs for side in sides}
        fresh = {}
        for key, resources in distinct.items():
            self.world.up(hot(self.own | resources))
            fresh[key] = observe()
            self.world.down()
        for label, first, second in pairs:
            for step, resources in enumerate([first, second, first]):
                template = hot(self.own | resources)
                outcome = self.world.try_up(template, allow_data_loss=True)
                assert outcome.ok, (label, step, outcome.failures)
                assert observe() == fresh[json.dumps(resources)], (label, step)
        assert (self.world.drift(), self.world.changes(template)) == ([], {})


def partners(table, first):
    """This way and every later way. Each pair is tested in both directions."""
    names = list(table)
    return names[names.index(first) :]


def on_the_lab(test):
    on_lab = pytest.param("lab", marks=[pytest.mark.lab, pytest.mark.full])
    return pytest.mark.parametrize("anywhere", [on_lab], indirect=True)(test)


both_sites = pytest.mark.parametrize("foreign", [False, True], ids=["own", "foreign"])


# Fixed addresses.


def network(runner):
    name = runner.world.name
    pools = [{"start": "10.77.0.100", "end": "10.77.0.200"}]
    return {
        "net": resource("OS::Neutron::Net", name=f"{name}-net"),
        "subnet": resource(
            "OS::Neutron::Subnet",
            name=f"{name}-subnet",
            network=ref("net"),
            cidr=CIDR,
            allocation_pools=pools,
        ),
        "router": resource("OS::Neutron::Router", external_gateway_info={"network": "public"}),
    }


def port(site, address):
    return resource(
        "OS::Neutron::Port", network=site.ref("net"), fixed_ips=[{"ip_address": address}]
    )


def interface(site, **target):
    return resource("OS::Neutron::RouterInterface", router=site.ref("router"), **target)


ADDRESS_HOLDERS = {
    "port": lambda site, name, address: {name: port(site, address)},
    "server by subnet": lambda site, name, address: {
        name: server({"subnet": site.ref("subnet"), "fixed_ip": address})
    },
    "interface by subnet": lambda site, name, _: {name: interface(site, subnet=site.ref("subnet"))},
    "server by network name": lambda site, name, address: {
        name: server({"network": f"{site.world.name}-net", "fixed_ip": address})
    },
    "load balancer": lambda site, name, address: {
        name: resource(
            "OS::Octavia::LoadBalancer", vip_subnet=f"{site.world.name}-subnet", vip_address=address
        )
    },
    "server by port": lambda site, name, address: {
        f"{name}_port": port(site, address),
        name: server({"port": ref(f"{name}_port")}),
    },
    "AWS interface": lambda site, name, address: {
        name: resource(
            "AWS::EC2::NetworkInterface", SubnetId=site.ref("subnet"), PrivateIpAddress=address
        )
    },
    "interface by port": lambda site, name, address: {
        f"{name}_port": port(site, address),
        name: interface(site, port=ref(f"{name}_port")),
    },
    "AWS instance": lambda site, name, address: {
        name: resource(
            "AWS::EC2::Instance",
            ImageId="cirros",
            InstanceType="m1.micro",
            SubnetId=site.ref("subnet"),
            PrivateIpAddress=address,
        )
    },
    "LBaaS v1 pool": lambda site, name, address: {
        name: resource(
            "OS::Neutron::Pool",
            protocol="TCP",
            lb_method="ROUND_ROBIN",
            subnet=site.ref("subnet"),
            vip={"protocol_port": 80, "address": address},
        )
    },
}


@both_sites
@pytest.mark.parametrize("first", ADDRESS_HOLDERS)
def test_an_address_is_handed_over(runner, first, foreign):
    with Site(runner, network(runner), foreign=foreign) as site:

        def owners():
            ports = site.list("ports", f"network_id={site.id('net')}")
            held = [(ip["ip_address"], p["device_owner"]) for p in ports for ip in p["fixed_ips"]]
            return sorted(pair for pair in held if pair[0] in (GATEWAY, OTHER))

        pairs, one = [], ADDRESS_HOLDERS[first]
        for second in partners(ADDRESS_HOLDERS, first):
            two = ADDRESS_HOLDERS[second]
            pairs.append((second, one(site, "a", GATEWAY), two(site, "b", GATEWAY)))
            if "interface by" not in first + second:
                before = one(site, "a", GATEWAY) | two(site, "b", OTHER)
                after = one(site, "a", OTHER) | two(site, "b", GATEWAY)
                pairs.append((f"swapped with {second}", before, after))
        site.check_updates(pairs, owners)


@on_the_lab
def test_an_address_passes_through_every_holder(anywhere):
    with Site(anywhere, network(anywhere), foreign=True) as site:
        query, earlier = f"network_id={site.id('net')}&fixed_ips=ip_address={GATEWAY}", []
        for number, (kind, holder) in enumerate(ADDRESS_HOLDERS.items()):
            site.world.up(hot(holder(site, f"holder{number}", GATEWAY)), allow_data_loss=True)
            (held,) = site.list("ports", query)
            assert held["id"] not in earlier, kind
            earlier.append(held["id"])


@pytest.mark.parametrize("first", ["port", "load balancer", "AWS interface", "AWS instance"])
def test_an_address_that_the_cloud_chose_is_handed_over(runner, first):
    with Site(runner, network(runner), foreign=True) as site:
        runner.world.up(hot(ADDRESS_HOLDERS[first](site, "a", None)))
        (held,) = site.list("ports", f"network_id={site.id('net')}&fixed_ips=ip_address_substr=.1")
        address = held["fixed_ips"][0]["ip_address"]
        runner.world.up(
            hot(ADDRESS_HOLDERS["server by subnet"](site, "b", address)), allow_data_loss=True
        )
        (held,) = site.list("ports", f"fixed_ips=ip_address={address}")
        assert held["device_id"] == runner.world.ids()["b"]


def test_a_kept_port_hands_over_the_address_that_the_cloud_chose(runner):
    with Site(runner, network(runner), foreign=True) as site:
        outputs = {"address": attr("z", "fixed_ips", 0, "ip_address")}
        address = runner.world.up(hot({"z": port(site, None)}, outputs))["address"]
        later = port(site, OTHER) | {"depends_on": "a"}
        assert runner.world.up(hot({"a": port(site, address), "z": later}, outputs)) == {
            "address": OTHER
        }


# Floating IP bindings.


def routed_network(runner):
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet"))
    return network(runner) | {"link": link}


def floating(**binding):
    return resource("OS::Neutron::FloatingIP", floating_network="public", **binding)


def neutron_association(floating_ip):
    return resource(
        "OS::Neutron::FloatingIPAssociation", floatingip_id=floating_ip, port_id=ref("port")
    )


def nova_association(floating_ip):
    return resource("OS::Nova::FloatingIPAssociation", floating_ip=floating_ip, server_id=ref("vm"))


def aws_association(**properties):
    return resource("AWS::EC2::EIPAssociation", **properties)


# Each way takes a resource name, and the floating IP's resource name, ID and address.
BINDERS = {
    "Neutron by ID": lambda name, fip, id, address: {name: neutron_association(id)},
    "Nova by address": lambda name, fip, id, address: {name: nova_association(address)},
    "server's networks": lambda name, fip, id, address: {
        "vm": server({"port": ref("port"), "floating_ip": id})
    },
    "AWS by address": lambda name, fip, id, address: {
        name: aws_association(EIP=address, InstanceId=ref("vm"))
    },
    "Neutron by address": lambda name, fip, id, address: {name: neutron_association(address)},
    "Nova by ID": lambda name, fip, id, address: {name: nova_association(id)},
    "port_id": lambda name, fip, id, address: {fip: floating(port_id=ref("port"))},
    "AWS by ID": lambda name, fip, id, address: {
        name: aws_association(AllocationId=id, NetworkInterfaceId=ref("port"))
    },
    "elastic IP": lambda name, fip, id, address: {
        f"{name}_eip": resource("AWS::EC2::EIP", InstanceId=ref("vm"))
    },
}


@both_sites
@pytest.mark.parametrize("first", BINDERS)
def test_a_binding_is_handed_over(runner, first, foreign):
    """The second way binds the same floating IP, and then another, to the same port."""
    objects = routed_network(runner) | {"one": floating(), "two": floating()}
    with Site(runner, objects, foreign=foreign) as site:
        target = {"port": port(site, OTHER), "vm": server({"port": ref("port")})}

        def way(kind, name, fip):
            address = attr(fip, "floating_ip_address")
            if foreign:
                address = site.list("floatingips", f"id={site.id(fip)}")[0]["floating_ip_address"]
            return target | BINDERS[kind](name, fip, site.ref(fip), address)

        def bound():
            ids = site.world.ids(site.base) | site.world.ids()
            names = {id: name for name, id in ids.items()}
            return [
                names[each["id"]] for each in site.list("floatingips", f"port_id={ids['port']}")
            ]

        pairs = [
            (f"{second} of {fip}", way(first, "a", "one"), way(second, "b", fip))
            for second in partners(BINDERS, first)
            for fip in ("one", "two")
        ]
        site.check_updates(pairs, bound)


@on_the_lab
def test_a_binding_passes_through_every_binder(anywhere):
    """Each step changes the binder, and every second step the floating IP too."""
    with Site(anywhere, routed_network(anywhere), foreign=True) as site:
        kept = {"port": port(site, OTHER), "vm": server({"port": ref("port")})}
        kept |= {"one": floating(), "two": floating()}
        site.world.up(hot(kept))
        for number, (kind, binder) in enumerate(BINDERS.items()):
            fip, name = ("one", "two")[number // 2 % 2], f"binder{number}"
            added = binder(name, fip, ref(fip), attr(fip, "floating_ip_address"))
            site.world.up(hot(kept | added))
            ids = site.world.ids()
            (bound,) = site.list("floatingips", f"port_id={ids['port']}")
            assert bound["id"] == ids.get(f"{name}_eip", ids[fip]), kind


def test_a_binding_stays_when_an_association_that_repeats_it_is_removed(runner):
    with Site(runner, routed_network(runner), foreign=False) as site:
        kept = {"port": port(site, OTHER), "one": floating(port_id=ref("port"))}
        both = kept | {"a": neutron_association(ref("one"))}
        site.check_updates(
            [("", both, kept)],
            lambda: [each["fixed_ip_address"] for each in site.list("floatingips", "")],
        )


@pytest.mark.parametrize("other", ["port_id", "Neutron by ID", "Nova by address"])
def test_a_port_forwarding_and_a_binding_make_way_for_each_other(runner, other):
    with Site(runner, routed_network(runner) | {"one": floating()}, foreign=False) as site:
        target = {"port": port(site, OTHER), "vm": server({"port": ref("port")})}
        forwarding = resource(
            "OS::Neutron::FloatingIPPortForward",
            floating_ip=ref("one"),
            internal_port=ref("port"),
            internal_ip_address=OTHER,
            external_port=80,
            protocol="tcp",
        )
        binder = BINDERS[other]("a", "one", ref("one"), attr("one", "floating_ip_address"))
        site.check_updates(
            [(other, target | binder, target | {"b": forwarding})],
            lambda: [each["fixed_ip_address"] for each in site.list("floatingips", "")],
        )


# Names.


def record_set(zone, name, type, value):
    return resource("OS::Designate::RecordSet", zone=zone, name=name, type=type, records=[value])


def record(zone, name, type, value):
    return resource("OS::Designate::Record", domain=zone, name=name, type=type, data=value)


NAME_HOLDERS = {
    "short name": lambda zone, suffix: record_set(zone, "www", "A", "192.0.2.1"),
    "full name": lambda zone, suffix: record_set(zone, f"WWW.{suffix}", "A", "192.0.2.2"),
    "record": lambda zone, suffix: record(zone, f"www.{suffix}", "A", "192.0.2.2"),
    "alias": lambda zone, suffix: record_set(zone, "www", "CNAME", "one.example.org."),
    "short record": lambda zone, suffix: record(zone, "www", "A", "192.0.2.2"),
    "alias record": lambda zone, suffix: record(zone, f"www.{suffix}", "CNAME", "two.example.org."),
}


@both_sites
@pytest.mark.parametrize("first", NAME_HOLDERS)
def test_a_dns_name_is_handed_over(runner, first, foreign):
    suffix = f"{runner.world.name}.example.org."
    zone = resource("OS::Designate::Zone", name=suffix, email="admin@example.org")
    with Site(runner, {"zone": zone}, foreign=foreign) as site:

        def records():
            sets = runner.send("dns", "GET", f"/zones/{site.id('zone')}/recordsets")["recordsets"]
            return [(s["type"], s["records"]) for s in sets if s["name"].lower().startswith("www")]

        def way(kind, name):
            return {name: NAME_HOLDERS[kind](site.ref("zone"), suffix)}

        seconds = partners(NAME_HOLDERS, first)
        site.check_updates([(each, way(first, "a"), way(each, "b")) for each in seconds], records)


@on_the_lab
def test_a_dns_name_passes_through_every_holder(anywhere):
    suffix = f"{anywhere.world.name}.example.org."
    zone = resource("OS::Designate::Zone", name=suffix, email="admin@example.org")
    with Site(anywhere, {"zone": zone}, foreign=True) as site:
        path = f"/zones/{site.id('zone')}/recordsets?name=www.{suffix}"
        for number, (kind, holder) in enumerate(NAME_HOLDERS.items()):
            definition = holder(site.id("zone"), suffix)
            site.world.up(hot({f"holder{number}": definition}))
            given = definition["properties"]
            (held,) = anywhere.send("dns", "GET", path)["recordsets"]
            assert held["records"] == given.get("records", [given.get("data")]), kind


@pytest.mark.parametrize("binder", ["server's networks", "Neutron by ID", "Nova by ID", "port_id"])
@pytest.mark.parametrize("stays", [True, False], ids=["stays", "is removed"])
def test_a_port_whose_subnet_is_replaced_gets_back_only_a_binding_that_stays(runner, binder, stays):
    def template(cidr, *, is_bound):
        resources = routed_network(runner) | {
            "spare": resource("OS::Neutron::Net"),
            "spare_subnet": resource(
                "OS::Neutron::Subnet", network=ref("spare"), cidr="10.78.0.0/24"
            ),
            "port": resource(
                "OS::Neutron::Port", network=ref("net"), fixed_ips=[{"subnet": ref("subnet")}]
            ),
            "one": floating(),
            "vm": server({"port": ref("port")} if is_bound else {"network": ref("spare")}),
        }
        resources["subnet"]["properties"]["cidr"] = cidr
        # The binder is updated while the port has no address.
        resources["vm"]["depends_on"], resources["port"]["depends_on"] = "subnet", "pause"
        resources["pause"] = resource("OS::Heat::TestResource", "subnet", value=cidr, wait_secs=20)
        return hot(resources | (BINDERS[binder]("a", "one", ref("one"), None) if is_bound else {}))

    with Site(runner, {}, foreign=False) as site:
        runner.world.up(template(CIDR, is_bound=True))
        runner.world.up(template("10.77.0.0/23", is_bound=stays))
        (address,) = site.list("floatingips", "")
        assert address["port_id"] == (runner.world.ids()["port"] if stays else None)
