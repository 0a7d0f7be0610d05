"""An OpenTofu state gives the selection and the names. `test_on_the_lab` uses a real state."""

import json

import pytest

from stoker.stacks import Refused


def block(type, name, *instances, **more):
    instances = [each if "attributes" in each else {"attributes": each} for each in instances]
    fields = {"mode": "managed", "type": type, "name": name, "instances": instances}
    return fields | more


def keyed(key, **attributes):
    return {"index_key": key, "attributes": attributes}


def write(project, *blocks, encoding="utf-8"):
    path = project.folder / "terraform.tfstate"
    path.write_text(json.dumps({"version": 4, "resources": blocks}), encoding=encoding)
    return str(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_modules_count_for_each_data_sources_and_objects_that_have_gone(project, encoding):
    subnet = project.subnet(name="in-the-cloud")
    project.subnet("10.2.0.0/24", network=subnet["network_id"], name="by-hand")
    servers = [project.server(f"vm{n}", subnet) for n in range(2)]
    borrowed = project.volume("borrowed")
    project.attach(borrowed["id"], servers[0]["id"])
    port = project.port(subnet)
    address = project.floating_ip()
    group = project.group("ssh", {"protocol": "icmp"})
    rule = project.rule(group, protocol="udp")
    module = 'module.net["a.b"]'
    state = write(
        project,
        block(
            "openstack_networking_network_v2", "main", {"id": subnet["network_id"]}, module=module
        ),
        block("openstack_networking_subnet_v2", "main", subnet, module=module),
        block(
            "openstack_compute_instance_v2",
            "web",
            *(keyed(n, id=s["id"], admin_pass="hunter2") for n, s in enumerate(servers)),
            keyed(2, id="gone"),
        ),
        block("openstack_networking_port_v2", "vip", keyed("it's", id=port["id"])),
        block("openstack_networking_secgroup_v2", "Admins", group),
        block("openstack_networking_secgroup_rule_v2", "udp", rule),
        block("openstack_blockstorage_volume_v3", "old", borrowed, mode="data"),
        block("openstack_networking_floatingip_v2", "old", address, mode="data"),
        block("openstack_compute_keypair_v2", "key", {"id": "default", "private_key": "hunter2"}),
        block("random_password", "db", {"id": "none", "result": "hunter2"}),
        encoding=encoding,
    )
    resources = project.take(tofu_state=state)
    assert resources.keys() == {
        *("net_a_b_main_network", "net_a_b_main_subnet", "web_0", "web_1", "web_0_port"),
        *("web_1_port", "vip_it_s", "Admins", "udp", "borrowed_attachment"),
    }
    assert resources["net_a_b_main_subnet"]["name"] == "in-the-cloud"
    assert resources["Admins"]["rules"] == [{"protocol": "icmp"}]
    assert "hunter2" not in f"{project.text}{project.environment}{project.result}"
    assert project.result.tofu_addresses == [
        f"{module}.openstack_networking_network_v2.main",
        f"{module}.openstack_networking_subnet_v2.main",
        "openstack_compute_instance_v2.web[0]",
        "openstack_compute_instance_v2.web[1]",
        'openstack_networking_port_v2.vip["it\'s"]',
        "openstack_networking_secgroup_rule_v2.udp",
        "openstack_networking_secgroup_v2.Admins",
    ]
    assert "no longer exists" in project.reasons()["openstack_compute_instance_v2.web[2]"]
    assert "cannot be imported" in project.reasons()["openstack_compute_keypair_v2.key"]
    project.assert_settled()


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (None, "Cannot read"),
        ('resource "a" "b" {}', "not JSON"),
        ("[]", "not a state file of version 4"),
        ('{"version": 3, "modules": []}', "not a state file of version 4"),
        ('{"encrypted_data": "x"}', "is encrypted"),
        ('{"version": 4, "resources": [{"type": "openstack_lb_pool_v2"}]}', "damaged"),
        ('{"version": 4, "resources": []}', "nothing to import"),
    ],
)
def test_a_file_that_is_no_usable_state_is_refused(project, content, problem):
    path = project.folder / "state"
    if content:
        path.write_text(content)
    with pytest.raises(Refused, match=problem):
        project.take(tofu_state=str(path))


def test_a_container_of_the_same_name_in_another_region_is_not_taken(project):
    project.container("logs"), project.container("backups")
    containers = [
        block("openstack_objectstorage_container_v1", name, {"id": name, "region": region})
        for name, region in [("logs", project.cloud.region), ("backups", "Elsewhere")]
    ]
    assert project.take(tofu_state=write(project, *containers)).keys() == {"logs"}
    assert project.result.tofu_addresses == ["openstack_objectstorage_container_v1.logs"]


def test_a_volume_that_another_program_attached_stays_out_of_the_stack(project):
    node = project.server("node")
    project.volume("pvc", node["id"])
    state = write(project, block("openstack_compute_instance_v2", "node", node))
    assert project.take(tofu_state=state).keys() == {"node"}
    assert "volume attachment" in project.lacks("node")
    project.assert_settled()


def test_a_forwarding_to_a_port_of_the_state_is_listed(project):
    project.router(subnet := project.subnet())
    project.forwarding(project.floating_ip(), port := project.port(subnet))
    project.take(tofu_state=write(project, block("openstack_networking_port_v2", "ssh", port)))
    assert [each.kind for each in project.result.left_out] == ["port forwarding"]
