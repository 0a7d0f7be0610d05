"""`Stacks.reach` follows a connection through the live project."""

from contextlib import closing

import pytest

from stoker.model.errors import NotFound
from tests.preview.shop import (
    balanced,
    floating,
    forwarded,
    group,
    network,
    port,
    router,
    server,
    shop,
    tcp,
)
from tests.support.world import World, hot, ref, resource

ANYTHING = group({}, {"ethertype": "IPv6"})


def ask(world, source, target, number=None, protocol="tcp"):
    return world.run(world.stacks.reach(world.name, source, target, number, protocol=protocol))


def verdict(world, *question):
    answer = ask(world, *question)
    return answer.reachable, answer.reason


def put(world, path, **fields):
    key = path.split("/")[0].removesuffix("s").replace("-", "_")
    world.sandbox.call("network", "PUT", f"/v2.0/{path}", {key: fields})


def post(world, path, key, **fields):
    return world.sandbox.call("network", "POST", f"/v2.0/{path}", {key: fields})[key]


def fixed(network_name, address, groups=("open",), **more):
    return port(network_name, groups, fixed_ips=[{"ip_address": address}], **more)


@pytest.fixture(scope="module")
def full_shop():
    web_group = group(
        tcp(443),
        tcp(22, remote_ip_prefix="203.0.113.0/24"),
        {"protocol": "icmp"},
        tcp(53) | {"protocol": "udp"},
    )
    resources = shop(web_group=web_group, spare=floating(), **balanced(), **forwarded())
    with closing(World()) as world:
        world.up(hot(resources))
        yield world


@pytest.mark.parametrize(
    ("question", "reachable", "reason"),
    [
        (("internet", "web", 443), True, ""),
        (("internet", "address", 443), True, ""),
        (("internet", "web_port", None, "icmp"), True, ""),
        (("internet", "web", 53, "udp"), True, ""),
        (("internet", "web", 53), False, "no rule of security group web_group lets tcp/53 into"),
        (("internet", "web", 22), False, "(allowed: 203.0.113.0/24)"),
        (("203.0.113.9", "web", 22), True, ""),
        (("203.0.113.0/25", "web", 22), True, ""),
        (("203.0.0.0/16", "web", 22), False, "from 203.0.0.0/16"),
        (("internet", "db", 5432), False, "db has no floating IP"),
        (("internet", "spare", 22), False, "floating IP spare is not bound to a port"),
        (("app", "db", 5432), True, ""),
        (("web", "db", 5432), False, "(allowed: security group app_group)"),
        (("db", "internet", 443), True, ""),
        (("db", "address", 443), True, ""),
        (("db", "10.1.0.9", 22), True, ""),
        (("db", "10.1.0.1", None, "icmp"), True, ""),
        (("db", "10.1.0.1", 22), False, "answers only icmp"),
        (("db", "192.168.7.7", 22), None, "only the provider knows"),
        (("db", "127.0.0.1", 22), False, "loopback"),
        (("db", "2001:db8::1", 22), False, "no IP version in common"),
        (("10.1.0.0/24", "app", 8080), True, ""),
        (("10.2.0.0/24", "web", 22), False, "from 10.2.0.0/24"),
        (("internet", "203.0.113.9", 22), None, "neither end is in this project"),
        (("internet", "shared", 2222), True, ""),
        (("internet", "shared", 22), False, "has no port forwarding for tcp/22"),
        (("internet", "bastion", 22), True, ""),
        (("internet", "lb", 80), True, ""),
        (("internet", "lb", 443), False, "load balancer lb has no listener for tcp/443"),
        (("internet", "app", 8080), True, ""),
        (("lb", "app", 8080), True, ""),
    ],
)
def test_a_question(full_shop, question, reachable, reason):
    answer = ask(full_shop, *question)
    assert answer.reachable is reachable, answer
    assert reason in answer.reason and bool(reason) == bool(answer.reason)


def test_the_path_names_each_step(full_shop):
    assert ask(full_shop, "internet", "shared", 2222).path == [
        "floating IP shared leads to 10.1.0.9, as tcp/22",
        "router router sends it to subnet front_subnet",
        "network front carries it to 10.1.0.9",
        "security group bastion_group lets tcp/22 into bastion from 0.0.0.0/0",
        "the reply gets back",
    ]


def test_a_misspelled_end_gets_a_suggestion(full_shop):
    with pytest.raises(NotFound) as error:
        ask(full_shop, "wep", "db", 22)
    assert error.value.hint == "Did you mean web?"


def test_only_reads_are_sent(full_shop):
    full_shop.sandbox.requests.clear()
    ask(full_shop, "app", "db", 5432)
    assert {request.method for request in full_shop.sandbox.requests} == {"GET"}


def test_changes_by_hand_count(world):
    world.up(hot(shop("web", "web_port", "address")))
    ids = world.ids()
    listed = post(world, "address-groups", "address_group", addresses=["10.1.0.0/24"])
    rule = tcp(22, direction="ingress", remote_address_group_id=listed["id"])
    post(
        world,
        "security-group-rules",
        "security_group_rule",
        security_group_id=ids["db_group"],
        **rule,
    )
    assert verdict(world, "app", "db", 22) == (True, "")
    put(world, f"routers/{ids['router']}", admin_state_up=False)
    assert verdict(world, "app", "db", 22) == (False, "router router has admin_state_up false")
    world.sandbox.call("compute", "POST", f"/v2.1/servers/{ids['app']}/action", {"os-stop": None})
    world.sleep(60)
    assert verdict(world, "app", "db", 22) == (False, "app is SHUTOFF")


def test_two_routers_need_a_route_each_way(world):
    def template(host_routes=(), **more):
        return hot(
            {
                "near": resource("OS::Neutron::Router"),
                "far": resource("OS::Neutron::Router"),
                **network("a", "10.1.0.0/24", "near"),
                **network("b", "10.2.0.0/24", "near", host_routes=list(host_routes)),
                **network("c", "10.3.0.0/24", "far"),
                "open": ANYTHING,
                "transit": fixed("b", "10.2.0.2"),
                "join": resource(
                    "OS::Neutron::RouterInterface", router=ref("far"), port=ref("transit")
                ),
                **{f"on_{name}": fixed(name, f"10.{n}.0.9") for n, name in enumerate("abc", 1)},
                **more,
            }
        )

    def route(router_name, destination, nexthop):
        fields = {"router_id": ref(router_name), "destination": destination, "nexthop": nexthop}
        return resource("OS::Neutron::ExtraRoute", depends_on=["join", "b_link"], **fields)

    missing = "router {} has no route to {}, and no external gateway".format
    world.up(template())
    assert verdict(world, "on_a", "on_c", 22) == (False, missing("near", "10.3.0.9"))
    there, back = route("near", "10.3.0.0/24", "10.2.0.2"), route("far", "10.1.0.0/24", "10.2.0.1")
    world.up(template(there=there))
    no_reply = f"the reply does not get back: {missing('far', '10.1.0.9')}"
    assert verdict(world, "on_a", "on_c", 22) == (False, no_reply)
    both = template(there=there, back=back)
    assert "opens all traffic on on_c to on_a" in world.plan(both).exposure
    world.up(both)
    assert verdict(world, "on_a", "on_c", 22) == (True, "")
    world.up(template([{"destination": "10.3.0.0/24", "nexthop": "10.2.0.2"}]))
    assert verdict(world, "on_b", "on_c", 22) == (True, "")
    world.up(template([{"destination": "10.3.0.0/24", "nexthop": "10.2.0.77"}]))
    assert verdict(world, "on_b", "on_c", 22) == (
        False,
        "no port has the next hop 10.2.0.77 on subnet b_subnet",
    )


def test_a_stateless_group_needs_a_rule_for_the_reply(world):
    def template(*rules):
        groups = {"open": ANYTHING, "strict": group(*rules, stateful=False)}
        ports = {"client": port("a", ["strict"]), "target": port("a", ["open"])}
        return hot(network("a", "10.1.0.0/24", None) | groups | ports)

    world.up(template())
    reachable, reason = verdict(world, "client", "target", 22)
    assert reachable is False and "which a stateless group needs" in reason
    world.up(template(tcp(40000, 50000)))
    assert ask(world, "client", "target", 22).reachable is None
    world.up(template(tcp(1024, 65535)))
    assert verdict(world, "client", "target", 22) == (True, "")


def test_a_shared_address_is_served_by_the_ports_that_have_it_as_a_pair(world):
    pairs = {"allowed_address_pairs": [{"ip_address": "10.1.0.5"}]}
    resources = {
        "router": router(),
        **network("a", "10.1.0.0/24"),
        "web": group(tcp(80), tcp(22)),
        "ssh": group(tcp(22)),
        "vip": fixed("a", "10.1.0.5", ()),
        "address": floating(ref("vip")),
        "one": fixed("a", "10.1.0.6", ["web"], **pairs),
        "two": fixed("a", "10.1.0.7", ["ssh"], **pairs),
    }
    assert "opens tcp/22 on one and two to 0.0.0.0/0" in world.plan(hot(resources)).exposure
    world.up(hot(resources))
    answers = [ask(world, "internet", "vip", number).reachable for number in (22, 80, 443)]
    assert answers == [True, None, False]


def test_a_port_forwarding_inside_its_own_router_has_two_possible_sources(world):
    inner = group(tcp(22, remote_ip_prefix="10.0.0.0/8"))
    world.up(hot(shop("web", "db", **forwarded() | {"bastion_group": inner})))
    assert verdict(world, "app", "bastion", 22) == (True, "")
    reachable, reason = verdict(world, "app", "shared", 2222)
    assert reachable is None and "back ends differ" in reason


def test_without_snat_back_ends_differ_on_a_public_address_of_the_senders_router(admin_world):
    changed = {"router": router(enable_snat=False), "web_group": ANYTHING, **forwarded()}
    admin_world.up(hot(shop(**changed)))
    for question in [("db", "shared", 2222), ("app", "shared", 2222), ("db", "address", 443)]:
        reachable, reason = verdict(admin_world, *question)
        assert reachable is None and "passes no gateway" in reason, question
    reachable, reason = verdict(admin_world, "app", "address", 443)
    assert reachable is False and "takes another way" in reason


def test_a_reply_through_another_port_is_dropped(world):
    resources = {
        "router": router(),
        **network("a", "10.1.0.0/24"),
        **network("b", "10.2.0.0/24"),
        "open": ANYTHING,
        "client": fixed("b", "10.2.0.9"),
        "first": fixed("a", "10.1.0.5"),
        "second": fixed("b", "10.2.0.5"),
        "both": server({"port": ref("first")}, {"port": ref("second")}),
    }
    world.up(hot(resources))
    assert verdict(world, "client", "both", 22) == (True, "")
    reachable, reason = verdict(world, "client", "10.1.0.5", 22)
    assert reachable is False and "both answers through its other port, on network b" in reason


def test_equal_addresses_on_separate_networks_are_not_confused(world):
    networks = network("a", "10.1.0.0/24", None) | network("b", "10.1.0.0/24", None)
    ports = {
        "client": fixed("a", "10.1.0.4"),
        "near": fixed("a", "10.1.0.5"),
        "far": fixed("b", "10.1.0.5"),
    }
    world.up(hot(networks | ports | {"open": ANYTHING}))
    assert verdict(world, "client", "near", 22) == (True, "")
    assert verdict(world, "client", "far", 22) == (
        False,
        "from there, 10.1.0.5 is an address of near",
    )


def test_ipv6_is_routed_without_a_floating_ip(admin_world):
    outer = {"ip_version": 6, "cidr": "2001:db8:e::/64", "enable_dhcp": False}
    resources = {
        "outer": resource("OS::Neutron::Net", value_specs={"router:external": True}),
        "outer_subnet": resource("OS::Neutron::Subnet", network=ref("outer"), **outer),
        "router": router(network=ref("outer")),
        **network("a", "2001:db8:1::/64", ip_version=6),
        **network("b", "fd00:1::/64", ip_version=6),
        "ssh": group(tcp(22, ethertype="IPv6"), tcp(80)),
        "global": port("a", ["ssh"]),
        "local": port("b", ["ssh"]),
    }
    assert "opens tcp/22 on global to ::/0" in admin_world.plan(hot(resources)).exposure
    admin_world.up(hot(resources))
    questions = [("internet", "global", 22), ("internet", "global", 80), ("internet", "local", 22)]
    questions += [("global", "internet", 443), ("local", "internet", 443), ("local", "global", 22)]
    answers = [ask(admin_world, *question).reachable for question in questions]
    assert answers == [True, False, False, True, False, True]


def test_without_snat_a_private_address_gets_no_reply(admin_world):
    admin_world.up(hot(shop("db", router=router(enable_snat=False))))
    assert verdict(admin_world, "web", "internet", 443) == (True, "")
    reachable, reason = verdict(admin_world, "app", "internet", 443)
    assert reachable is False and reason.startswith("no NAT applies to the private address")


def test_a_load_balancer_needs_its_source_allowed_and_a_member_that_answers(world):
    world.up(hot(shop("db", "web", **balanced(["203.0.113.0/24"], member_port=9090))))
    refusal = "0.0.0.0/0 is not in the allowed_cidrs of listener listener (203.0.113.0/24)"
    assert verdict(world, "internet", "lb", 80) == (False, refusal)
    assert verdict(world, "203.0.113.9", "lb", 80) == (
        False,
        "no rule of security group app_group lets tcp/9090 into app from an address in 10.1.0.0/24",
    )


def test_a_groups_path_means_any_of_its_members(world):
    member = port("front", ["app_group"])
    apps = resource("OS::Heat::ResourceGroup", count=5, resource_def=member)
    world.up(hot(shop("app", "web", apps=apps)))
    answers = [
        ask(world, *ends, 5432).reachable
        for ends in (("apps", "db"), ("apps/3", "db"), ("apps", "apps"))
    ]
    assert answers == [True, True, False]


def test_what_is_not_modelled_gives_unknown_only_where_it_is_on_the_path(world):
    world.up(hot(shop()))
    ids = world.ids()
    service = post(
        world,
        "vpn/vpnservices",
        "vpnservice",
        name="office",
        router_id=ids["router"],
        subnet_id=ids["back_subnet"],
    )
    policies = {
        f"{key}_id": post(world, f"vpn/{key[:-1]}ies", key, auth_algorithm="sha256")["id"]
        for key in ("ikepolicy", "ipsecpolicy")
    }
    peer = {
        "peer_address": "203.0.113.1",
        "peer_id": "x",
        "psk": "x",
        "peer_cidrs": ["192.168.0.0/16"],
    }
    post(
        world,
        "vpn/ipsec-site-connections",
        "ipsec_site_connection",
        vpnservice_id=service["id"],
        **policies,
        **peer,
    )
    for question in (("db", "192.168.7.7", 22), ("192.168.7.7", "db", 5432)):
        reachable, reason = verdict(world, *question)
        assert reachable is None and reason.startswith("VPN service office may carry")
    assert verdict(world, "db", "internet", 443) == (True, "")

    query = f"/v2.0/ports?device_id={ids['router']}&network_id={ids['back']}"
    [interface] = world.sandbox.call("network", "GET", query)["ports"]
    post(world, "fwaas/firewall_groups", "firewall_group", name="wall", ports=[interface["id"]])
    reachable, reason = verdict(world, "app", "db", 5432)
    assert reachable is None and reason.startswith("firewall group wall guards")
    assert ask(world, "app", "db", 22).reachable is False, "a firewall cannot admit more"
    assert verdict(world, "web", "app", 8080) == (True, "")


def test_a_service_chain_gives_unknown(world):
    world.up(hot(shop("db")))
    chain = {
        "inspector": port("front", [], device_id="appliance"),
        "pair": resource(
            "OS::Neutron::PortPair", ingress=ref("inspector"), egress=ref("inspector")
        ),
        "pairs": resource("OS::Neutron::PortPairGroup", port_pairs=[ref("pair")]),
        "flow": resource("OS::Neutron::FlowClassifier", logical_source_port=ref("web_port")),
        "chain": resource(
            "OS::Neutron::PortChain",
            port_pair_groups=[ref("pairs")],
            flow_classifiers=[ref("flow")],
        ),
    }
    world.up(hot(shop("db", **chain)))
    reachable, reason = verdict(world, "web", "app", 8080)
    assert reachable is None and reason.startswith("port chain chain may divert")


@pytest.mark.parametrize("listing", ["security-groups", "routers", "fwaas/firewall_groups"])
def test_an_unreadable_kind_gives_unknown(world, listing):
    world.up(hot(shop("web", "web_port", "address")))
    world.sandbox.faults.inject("error_before", path=f"/v2.0/{listing}$", status=403, times=9)
    reachable, reason = verdict(world, "app", "db", 5432)
    assert reachable is None and "cannot be read" in reason


def test_hidden_values_are_masked(world):
    hidden = {"cidr": {"type": "string", "hidden": True, "default": "203.0.113.64/26"}}
    office = group(tcp(22, remote_ip_prefix={"get_param": "cidr"}))
    world.up(hot(shop("db", "app", web_group=office), parameters=hidden))
    assert ask(world, "internet", "web", 22).reason.endswith("(allowed: ******)")
