"""The template of an import: complete, readable, stable, and with the cloud's text as text."""

import base64
import re
from pathlib import Path

import pytest

from stoker.cloud.client import ServiceClient
from tests.support.world import attr, ref

ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
SSH = {"protocol": "tcp", "port_range_min": 22, "port_range_max": 22}
BOOT = [{"opt_name": "67", "opt_value": "boot.ipxe", "ip_version": 4}]


def build_shop(project):
    subnet = project.subnet(
        name="shop", description="Front", dns_nameservers=["9.9.9.9", "1.1.1.1"]
    )
    six = project.subnet("fd00:1::/64", network=subnet["network_id"], name="six")
    back = project.subnet("10.2.0.0/24", name="back")
    router = project.router(subnet, six, name="shop")
    project.join(router["id"], port_id=project.port(back, name="uplink")["id"])
    group = project.group("ssh", SSH)
    port = project.port(subnet, name="web", security_groups=[group["id"]])
    project.trunk(port, project.port(back, name="vlan", mac_address=port["mac_address"]))
    web = project.server("web", port, group=project.server_group("spread"), key_name="default")
    project.volume("data", web["id"])
    project.volume("scratch", web["id"], delete_on_termination=True)
    address = project.floating_ip(port["id"])
    project.forwarding(
        project.floating_ip(), project.port(back, name="inside", extra_dhcp_opts=BOOT)
    )
    fixed = next(held["ip_address"] for held in port["fixed_ips"] if "." in held["ip_address"])
    routes = [{"destination": f"192.0.{n}.0/24", "nexthop": fixed} for n in (2, 3)]
    project.call("PUT", f"/routers/{router['id']}", {"router": {"routes": routes}})
    root = {"source_type": "image", "destination_type": "volume", "uuid": web["image"]["id"]}
    root |= {"boot_index": 0, "volume_size": 1, "delete_on_termination": True}
    db = project.server(
        "db", back, imageRef="", block_device_mapping_v2=[root], metadata={"client": fixed}
    )
    project.port(back, name="unplugged", device_id=db["id"])
    balancer = project.balancer(subnet, name="front")
    member = {"member": {"address": fixed, "protocol_port": 80, "subnet_id": subnet["id"]}}
    project.call("POST", f"/lbaas/pools/{balancer['pools'][0]['id']}/members", member)
    project.until(f"/lbaas/loadbalancers/{balancer['id']}", "ACTIVE")
    project.floating_ip(balancer["vip_port_id"])
    zone = project.zone("shop.example.")
    record = {"name": "www.shop.example.", "type": "A", "records": [address["floating_ip_address"]]}
    project.call("POST", f"/zones/{zone['id']}/recordsets", record)
    project.container("assets", team="web")
    return [fixed, address["floating_ip_address"], balancer["vip_address"], port["mac_address"]]


def test_a_project_of_every_kind_makes_the_round_trip_with_no_write_id_or_address(project):
    addresses = build_shop(project)
    writes = project.world.sandbox.requests.writes
    resources = project.take()
    assert project.world.sandbox.requests.writes == writes
    assert not ID.search(project.text + str(project.environment))
    assert not {*addresses} & {*project.text.split()}
    assert resources["web_server"] == {
        "name": "web",
        "image": {"get_param": "image"},
        "flavor": {"get_param": "flavor"},
        "key_name": {"get_param": "key_pair"},
        "networks": [{"port": ref("web_port")}],
        "block_device_mapping_v2": [
            {"volume_id": ref("scratch"), "boot_index": -1, "delete_on_termination": True}
        ],
        "scheduler_hints": {"group": ref("spread")},
        "user_data_format": "RAW",
    }
    assert resources["db"]["block_device_mapping_v2"][0]["volume_id"] == ref("db_volume")
    assert resources["back_subnet"].keys() == {"name", "network", "cidr"}
    assert resources["www_a_record"]["records"] == [attr("web_floating_ip", "floating_ip_address")]
    assert resources["front_floating_ip"]["port_id"] == attr("front", "vip_port_id")
    assert resources["shop_router_route"]["nexthop"] == attr(
        "web_port", "fixed_ips", 0, "ip_address"
    )
    assert resources["vlan"]["mac_address"] == attr("web_port", "mac_address")
    given = {"image": "cirros", "flavor": "m1.tiny", "external_network": "public"}
    assert given.items() <= project.environment["parameters"].items()
    project.assert_round_trip()


def test_the_files_do_not_depend_on_the_order_of_listings(project, monkeypatch):
    build_shop(project)
    subnet = project.subnet("10.3.0.0/24")
    for name in ("twin", "twin", "twin_2", "", ""):
        project.port(subnet, name=name, tags=["b", "a"])
    project.take(dry_run=True)
    first, list_all = (project.text, project.environment), ServiceClient.list_all

    async def backwards(*arguments):
        return (await list_all(*arguments))[::-1]

    monkeypatch.setattr(ServiceClient, "list_all", backwards)
    resources = project.take(dry_run=True)
    assert (project.text, project.environment) == first
    assert [resources[f"twin{n}"]["name"] for n in ("", "_2", "_3")] == ["twin", "twin_2", "twin"]


HOSTILE = [
    *("yes", "No", "null", "~", "1e3", "0o17", "012", "1:30", "2026-01-01", "=", "<<"),
    *("{get_param: x}", "a: b", "- a", "a #b", "*a", "&a", "!!python/none", "'", '"', "\\", "%"),
    *("Café", "サーバー", "🚀", "a\nb: c", "a\n\n b\n", "a\u202eb", "a\x85b", "\x1b[31m", "---"),
]


def test_names_stay_text(project):
    for name in HOSTILE:
        project.neutron("network", name=name, description=name, tags=["t"])
    resources = project.take(tag="t")
    assert sorted(each["name"] for each in resources.values()) == sorted(HOSTILE)
    assert all(each["value_specs"] == {"description": each["name"]} for each in resources.values())
    assert all(re.fullmatch(r"[a-z]\w*", name, re.ASCII) for name in resources)
    assert {"cafe", "yes_network", "network_1e3"} <= resources.keys()
    assert "サーバー" in project.text and "'1e3'" in project.text
    assert project.text.replace("\n", "").isprintable()
    project.assert_settled()


def test_metadata_that_looks_like_a_function_is_not_called(project):
    project.server("web", metadata={"get_file": "secret.txt"})
    project.volume("data", metadata={"get_param": "image"})
    project.take()
    assert project.environment["parameters"]["web_metadata"] == {"get_file": "secret.txt"}
    project.assert_round_trip()


def test_a_container_may_have_the_name_of_the_external_network(project):
    project.container("public")
    project.take()
    project.assert_round_trip()


def test_groups_that_refer_to_each_other_or_have_no_egress(project):
    a, b, closed = (project.group(name) for name in ("a", "b", "closed"))
    for group, remote in (a, b), (b, a), (a, a):
        project.rule(group, remote_group_id=remote["id"])
    for rule in closed["security_group_rules"] + b["security_group_rules"][:1]:
        project.call("DELETE", f"/security-group-rules/{rule['id']}")
    [default] = project.get("/security-groups?name=default")
    project.rule(default, **SSH)
    project.rule(a, remote_group_id=default["id"], protocol="icmp", port_range_min=0)
    resources = project.take()
    assert resources["b_rule"] == {
        "security_group": ref("b"),
        "remote_group": ref("a"),
        "protocol": "any",
    }
    assert {"remote_mode": "remote_group_id"} in resources["a"]["rules"]
    assert resources["default_rule"]["security_group"] == {"get_param": "security_group"}
    assert "default" not in resources
    project.assert_round_trip()
    assert project.get("/security-groups?name=closed")[0]["security_group_rules"] == []


def test_an_address_that_neutron_could_not_choose_stays_in_the_template(project):
    subnet = project.subnet(allocation_pools=[{"start": "10.1.0.100", "end": "10.1.0.199"}])
    project.port(subnet, name="static", fixed_ips=[{"ip_address": "10.1.0.5"}])
    project.port(subnet, name="bare", fixed_ips=[], security_groups=[])
    left, right = (project.port(subnet, name=name) for name in ("left", "right"))
    for port, other in (left, right), (right, left):
        pairs = [{"ip_address": other["fixed_ips"][0]["ip_address"]}]
        project.call("PUT", f"/ports/{port['id']}", {"port": {"allowed_address_pairs": pairs}})
    resources = project.take()
    assert resources["static"]["fixed_ips"][0]["ip_address"] == "10.1.0.5"
    assert (resources["bare"]["no_fixed_ips"], resources["bare"]["security_groups"]) == (True, [])
    [pair] = resources["left"]["allowed_address_pairs"]
    assert pair == {"ip_address": attr("right", "fixed_ips", 0, "ip_address")}
    # Only one of the two can refer to the other, so the other's address has to be fixed.
    [pair], [entry] = resources["right"]["allowed_address_pairs"], resources["left"]["fixed_ips"]
    assert pair["ip_address"] == entry["ip_address"] == left["fixed_ips"][0]["ip_address"]
    assert "fixed_ips" not in resources["right"]
    project.assert_settled()


def test_an_admin_gets_the_user_data_in_a_private_environment(admin_project):
    script = "#!/bin/sh\necho hunter2\n"
    admin_project.server("web", user_data=base64.b64encode(script.encode()).decode())
    admin_project.take(server="web")
    assert "hunter2" not in admin_project.text
    assert admin_project.environment["parameters"]["web_user_data"] == script
    assert (admin_project.folder / "out0/environment.yaml").stat().st_mode & 0o077 == 0
    assert "user data" not in admin_project.lacks("web")
    admin_project.assert_settled()


def test_an_object_that_no_type_can_express_is_left_out(project):
    balancer = project.balancer(project.subnet(), name="front")
    policy = {"listener_id": balancer["listeners"][0]["id"], "name": "moved"}
    policy |= {"action": "REDIRECT_PREFIX", "redirect_prefix": "https://example.org"}
    project.call("POST", "/lbaas/l7policies", {"l7policy": policy})
    project.until(f"/lbaas/loadbalancers/{balancer['id']}", "ACTIVE")
    assert "moved" not in project.take()
    assert "a template cannot express it" in project.reasons()["moved"]
    assert "L7 policy moved" in project.lacks("front_listener")
    project.assert_settled()


def test_the_requests_do_not_grow_with_the_project(project):
    subnet, requests, counts = project.subnet(), project.world.sandbox.requests, []
    project.router(subnet)
    for number in range(6):
        port = project.port(subnet, security_groups=[project.group(f"g{number}", SSH)["id"]])
        project.volume(server_id=project.server(f"s{number}", port)["id"])
        project.floating_ip(port["id"])
        if number in (0, 1, 5):
            before = len(requests)
            project.take(dry_run=True)
            counts.append(len(requests) - before)
    assert counts[1] == counts[2]  # The first import also discovers the services.


@pytest.mark.parametrize(
    "traits",
    [
        "ovn other_defaults ceph_gateway strict_policy",
        "train few_extensions no_descriptions no_port_security no_tags",
        "port_security_off soft_delete",
    ],
)
def test_other_kinds_of_cloud(project, traits):
    for trait in traits.split():
        project.world.sandbox.assume("trait", trait)
    subnet = project.subnet(name="shop")
    project.router(subnet)
    server = project.server("web", subnet)
    project.volume("data", server["id"])
    project.floating_ip(project.ports_of(server)[0]["id"])
    project.balancer(subnet, name="front")
    project.container("assets", team="web")
    project.call("DELETE", f"/servers/{project.server('deleted')['id']}")
    project.world.sandbox.assume("trait", "tiny_pages")  # The builder reads no pages.
    resources = project.take()
    assert {"web", "web_port", "web_floating_ip", "data", "front", "assets"} <= resources.keys()
    assert "deleted" not in resources
    project.assert_settled()
    project.world.down()


def test_secrets_in_metadata_go_to_a_private_environment(project):
    public = {"role": "db", "use_token": "true", "bypass": "cache", "secret_name": "db"}
    project.server("db", metadata={"admin_pass": "hunter2", **public})
    project.volume("1", metadata={"source": "postgres://app:hunter3@db/shop"})
    project.container("assets", token="assets", **{"api-key": "hunter4", "temp-url-key": "hunter5"})
    resources = project.take()
    assert resources["db"]["metadata"] == public | {"admin_pass": {"get_param": "db_admin_pass"}}
    assert "hunter" not in f"{project.text}{project.result}"
    assert project.environment["parameters"]["assets_api_key"] == "hunter4"
    assert Path(project.result.environment).stat().st_mode & 0o077 == 0
    project.assert_settled()
