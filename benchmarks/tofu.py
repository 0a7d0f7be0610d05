"""OpenTofu configurations that are equivalent to the workloads `wide` and `cloud`."""

REVISION = "${var.revision}"
PROVIDER = "registry.terraform.io/hashicorp/openstack"


def wide(n, _auth):
    resources = {f"r{i}": {"input": f"v{i}" if i else REVISION} for i in range(n)}
    return {
        "resource": {"terraform_data": resources},
        "output": {"result": {"value": "${terraform_data.r0.output}"}},
    }


def _type(kind):
    return f"openstack_{'compute' if kind == 'instance' else 'networking'}_{kind}_v2"


def _read(kind, name="it", attribute="id"):
    return f"${{{_type(kind)}.{name}.{attribute}}}"


def cloud(n, auth):
    network, subnet, group = _read("network"), _read("subnet"), _read("secgroup")
    public = f"${{data.{_type('network')}.public.id}}"
    rule = {"security_group_id": group, "direction": "ingress", "ethertype": "IPv4"}
    port = {
        "network_id": network,
        "fixed_ip": {"subnet_id": subnet},
        "security_group_ids": [group],
    }
    resources = {
        "network": {"it": {"name": "bench"}},
        "subnet": {"it": {"network_id": network, "cidr": "10.77.0.0/20"}},
        "router": {"it": {"name": "bench", "external_network_id": public}},
        "router_interface": {"it": {"router_id": _read("router"), "subnet_id": subnet}},
        "secgroup": {"it": {"name": "bench"}},
        "secgroup_rule": {
            f"tcp{number}": {
                **rule,
                "protocol": "tcp",
                "port_range_min": number,
                "port_range_max": number,
            }
            for number in (22, 443)
        },
        "port": {f"r{i}": port for i in range(n)},
        "instance": {
            f"r{i}": {
                "name": f"bench{i}",
                "image_name": "cirros",
                "flavor_name": "m1.tiny",
                "network": {"port": _read("port", f"r{i}")},
                "metadata": {"revision": "fixed" if i else REVISION},
            }
            for i in range(n)
        },
        "floatingip": {
            f"r{i}": {
                "pool": "public",
                "port_id": _read("port", f"r{i}"),
                "depends_on": [f"{_type('router_interface')}.it"],
            }
            for i in range(n)
        },
    }
    account = {
        "auth_url": auth["auth_url"],
        "user_name": auth["username"],
        "password": auth["password"],
        "tenant_name": auth["project_name"],
        "domain_name": auth["user_domain_name"],
    }
    return {
        "terraform": {"required_providers": {"openstack": {"source": PROVIDER}}},
        "provider": {"openstack": account},
        "data": {_type("network"): {"public": {"name": "public"}}},
        "resource": {_type(kind): blocks for kind, blocks in resources.items()},
        "output": {
            "result": {"value": [_read("floatingip", f"r{i}", "address") for i in range(n)]}
        },
    }


def build(workload, auth):
    kind, size = workload.split(":")
    configuration = {"wide": wide, "cloud": cloud}[kind](int(size), auth)
    return {"variable": {"revision": {"default": "1"}}, **configuration}
