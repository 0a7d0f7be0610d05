"""Checks, through the cloud's own API, that a cloud has exactly the objects of a design."""

LISTINGS = {
    "networks": ("network", "/v2.0/networks"),
    "subnets": ("network", "/v2.0/subnets"),
    "routers": ("network", "/v2.0/routers"),
    "ports": ("network", "/v2.0/ports"),
    "floatingips": ("network", "/v2.0/floatingips"),
    "security_groups": ("network", "/v2.0/security-groups"),
    "servers": ("compute", "/v2.1/servers/detail"),
    "keypairs": ("compute", "/v2.1/os-keypairs"),
    "volumes": ("block-storage", "/v3/volumes/detail"),
}


def inventory(sandbox):
    """Every object that the project can see, by kind and ID."""
    by_kind = {}
    for kind, (service, path) in LISTINGS.items():
        objects = sandbox.call(service, "GET", path)[kind]
        if kind == "keypairs":
            objects = [{"id": item["keypair"]["name"]} for item in objects]
        if kind == "ports":  # OVN's metadata port comes and goes with its network.
            objects = [port for port in objects if port["device_owner"] != "network:distributed"]
        by_kind[kind] = {item["id"]: item for item in objects}
    return by_kind


def assert_empty(sandbox, bystanders):
    _assert_exactly(inventory(sandbox), bystanders, {})


def assert_marks(sandbox, stacks):
    """Each live stack has one mark, which is a hidden image."""
    marks = sandbox.call("image", "GET", "/v2/images?os_hidden=true")["images"]
    assert len(marks) == stacks, f"{len(marks)} marks for {stacks} stacks"


def assert_matches(sandbox, bystanders, design, ids, checked=None):
    """`ids` are the stack's physical IDs, by path. The caller has checked the IDs in `checked`."""
    cloud, names = inventory(sandbox), images_and_flavors(sandbox)
    roles, choices = design.roles(), design.choices
    expected = {kind: set((checked or {}).get(kind, ())) for kind in LISTINGS}

    def get(kind, role):
        id = ids[design.path(role)]
        assert id in cloud[kind], f"{role} ({id}) does not exist"
        expected[kind].add(id)
        return cloud[kind][id]

    def ports_of(device):
        ports = [port for port in cloud["ports"].values() if port["device_id"] == device["id"]]
        expected["ports"] |= {port["id"] for port in ports}
        return ports

    def assert_addressed(port, address=None):
        [fixed] = port["fixed_ips"]
        assert fixed["subnet_id"] == subnet["id"]
        assert address in (None, fixed["ip_address"])

    net, subnet = get("networks", "net"), get("subnets", "subnet")
    assert choices["label"] in (None, net["name"]) and not net["description"]
    assert (subnet["network_id"], subnet["cidr"]) == (net["id"], choices["cidr"])
    has_other_defaults = "other_defaults" in design.traits
    provider_keys = ["provider:billing"] if has_other_defaults else []
    assert bool(subnet["dns_nameservers"]) == has_other_defaults
    assert net["port_security_enabled"] == ("port_security_off" not in design.traits)
    if "router" in roles:
        router = get("routers", "router")
        assert router["external_gateway_info"], "the router has no gateway"
        inside = [p for p in ports_of(router) if p["device_owner"] != "network:router_gateway"]
        assert len(inside) == 1, f"the router has {len(inside)} interfaces"
        assert_addressed(inside[0])
    if "group" in roles:
        rules = get("security_groups", "group")["security_group_rules"]
        opened = sorted(rule["port_range_min"] for rule in rules if rule["direction"] == "ingress")
        assert tuple(opened) == choices["open_ports"]
    if "key" in roles:
        get("keypairs", "key")
    for number in range(choices["spares"]):
        id = ids[f"{design.name('spares')}/{number}"]
        expected["ports"].add(id)
        assert_addressed(cloud["ports"][id])

    for name, host in design.hosts.items():
        server = get("servers", f"{name}_server") if host["server"] else None
        if host["port"] == "own":
            port = get("ports", f"{name}_port")
            assert port["device_id"] == (server["id"] if server else "")
            if "group" in roles:
                assert port["security_groups"] == [ids[design.path("group")]]
        if server:
            attached = ports_of(server)
            assert len(attached) == 1, f"{name} has {len(attached)} ports"
            port = attached[0]
            assert server["status"] == "ACTIVE"
            assert server["metadata"].keys() == {"role", "token", *provider_keys}
            assert server["metadata"]["role"] == host["role"]
            assert server["image"]["id"] == names[host["image"]]
            assert server["flavor"]["id"] == names[host["flavor"]]
        assert_addressed(port, design.address(host))
        if host["floating"]:
            assert get("floatingips", f"{name}_ip")["port_id"] == port["id"], f"{name} is unbound"
        if host["volume"]:
            volume = get("volumes", f"{name}_volume")
            assert volume["name"] == host["volume"] and not volume["metadata"].keys() - {
                "attached_mode"
            }
            assert volume["status"] == ("in-use" if server else "available")
            users = [link["server_id"] for link in volume["attachments"]]
            assert users == ([server["id"]] if server else [])
    _assert_exactly(cloud, bystanders, expected)


def _assert_exactly(cloud, bystanders, expected):
    for kind, objects in cloud.items():
        orphans = objects.keys() - bystanders[kind].keys() - expected.get(kind, set())
        assert not orphans, f"orphan {kind}: {[objects[id] for id in sorted(orphans)]}"
        assert bystanders[kind].keys() <= objects.keys(), f"a bystander among the {kind} is gone"


def images_and_flavors(sandbox):
    images = sandbox.call("image", "GET", "/v2/images")["images"]
    flavors = sandbox.call("compute", "GET", "/v2.1/flavors")["flavors"]
    return {item["name"]: item["id"] for item in images + flavors}
