"""The objects that a rehearsal assumes, its simulated guests, and the errors that it finds."""

import pytest

from stoker.rehearsal.typos import is_typo
from stoker.resources.neutron.net import Net
from stoker.stacks import Stacks
from tests.support.world import attr, hot, ref, resource, source_of

ID = "0f0e0d0c-0b0a-4908-8706-050403020100"
HTTP = {"LoadBalancerPort": 80, "InstancePort": 80, "Protocol": "HTTP"}
NETWORK = {
    "net": resource("OS::Neutron::Net", name="backend"),
    "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.0/24"),
}


def rehearse(resources, outputs=None, *, files=None, environment=None, **options):
    source = source_of(hot(resources, outputs), files=files, environment=environment)
    return Stacks().rehearse(source, **options)


def server(**properties):
    return resource("OS::Nova::Server", **{"image": "jammy", "flavor": "big", **properties})


def port(**properties):
    return resource("OS::Neutron::Port", **{"network": ref("net"), **properties})


def assumed(rehearsal):
    return {(assumption.kind, assumption.name) for assumption in rehearsal.assumed}


def errors(rehearsal):
    said = [
        str(diagnostic) for diagnostic in rehearsal.diagnostics if diagnostic.severity == "error"
    ]
    outcomes = (outcome for take in rehearsal.takes for outcome in (take.up, take.down))
    return "\n".join(
        said
        + [f"{failure.resource}: {failure.message}" for o in outcomes for failure in o.failures]
    )


def passes(rehearsal):
    assert rehearsal.ok, (errors(rehearsal), rehearsal.takes)
    return rehearsal


def test_what_the_author_names_is_assumed_and_reported():
    found = rehearse(
        {
            "port": port(network=ID, fixed_ips=[{"ip_address": "172.31.9.9"}]),
            "vm": server(key_name="me", availability_zone="az2", networks=[{"port": ref("port")}]),
            "ip": resource("OS::Neutron::FloatingIP", floating_network="ext", port_id=ref("port")),
        }
    )
    assert passes(found).resources == 3
    assert assumed(found) == {
        *(("image", "jammy"), ("flavor", "big"), ("keypair", "me")),
        *(("network", ID), ("network", "ext")),
    }


def test_a_network_named_like_the_sandboxs_own_holds_any_address():
    found = rehearse({"port": port(network="private", fixed_ips=[{"ip_address": "192.0.2.1"}])})
    assert assumed(passes(found)) == {("network", "private")}


@pytest.mark.parametrize(
    ("definition", "kinds"),
    [
        (
            resource("OS::Neutron::FloatingIPAssociation", floatingip_id=ID, port_id="theirs"),
            {"floating_ip", "port"},
        ),
        (
            resource("OS::Nova::FloatingIPAssociation", floating_ip="203.0.113.9", server_id=ID),
            {"floating_ip", "server"},
        ),
        (resource("AWS::EC2::EIP", InstanceId=ID), {"server"}),
        (
            resource("AWS::EC2::EIPAssociation", AllocationId=ID, NetworkInterfaceId="theirs"),
            {"floating_ip", "port"},
        ),
        (
            resource("OS::Heat::SoftwareDeployment", config=ID, server="theirs"),
            {"software_config", "server"},
        ),
        (
            resource("OS::Neutron::MeteringRule", metering_label_id=ID, remote_ip_prefix="::/0"),
            {"metering_label"},
        ),
        (
            resource("OS::Cinder::VolumeAttachment", instance_uuid=ID, volume_id="data"),
            {"server", "volume"},
        ),
        (
            resource("OS::Neutron::RouterInterface", router=ID, subnet="theirs"),
            {"router", "subnet"},
        ),
        (
            resource("OS::Octavia::PoolMember", pool=ID, address="192.0.2.1", protocol_port=80),
            {"pool"},
        ),
        (
            resource("OS::Octavia::Pool", listener="l", protocol="UDP", lb_algorithm="SOURCE_IP"),
            {"listener"},
        ),
        (
            resource("OS::Octavia::Listener", loadbalancer=ID, protocol="TCP", protocol_port=1),
            {"loadbalancer"},
        ),
        (
            resource(
                "OS::Octavia::L7Rule", l7policy=ID, type="PATH", compare_type="REGEX", value="/"
            ),
            {"l7policy"},
        ),
        (
            resource(
                "OS::Designate::RecordSet",
                zone="example.org",
                name="www",
                type="A",
                records=["192.0.2.1"],
            ),
            {"zone"},
        ),
        (
            resource(
                "AWS::ElasticLoadBalancing::LoadBalancer",
                AvailabilityZones=[],
                Subnets=["theirs"],
                Instances=[ID],
                Listeners=[HTTP],
            ),
            {"server", "subnet"},
        ),
        ({"type": "OS::Neutron::Net", "external_id": ID}, {"network"}),
        ({"type": "OS::Nova::Server", "external_id": ID}, {"server"}),
        ({"type": "OS::Neutron::FloatingIP", "external_id": ID}, {"floatingip"}),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_others_objects_are_assumed(definition, kinds):
    assert {assumption.kind for assumption in passes(rehearse({"it": definition})).assumed} == kinds


def test_an_assumed_floating_ip_is_on_the_network_that_the_router_leads_to():
    gateway = {"network": "ext"}
    routed = {
        "router": resource("OS::Neutron::Router", external_gateway_info=gateway),
        "link": resource(
            "OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")
        ),
        "port": port(),
    }
    bind = resource("OS::Neutron::FloatingIPAssociation", floatingip_id=ID, port_id=ref("port"))
    passes(rehearse({**NETWORK, **routed, "bind": bind}))


def test_another_region_is_assumed():
    remote = resource(
        "OS::Heat::Stack", context={"region_name": "East"}, template={"get_file": "inner.yaml"}
    )
    found = rehearse({"remote": remote}, files={"inner.yaml": hot({"vm": server()})})
    assert ("region", "East") in assumed(passes(found))


def test_a_name_that_the_stack_creates_is_not_assumed():
    found = rehearse(
        {
            **NETWORK,
            "vm": server(key_name="default", flavor="m1.small", networks=[{"network": "backend"}]),
            "key": resource("OS::Nova::KeyPair", name="default"),
            "flavor": resource("OS::Nova::Flavor", name="m1.small", ram=512, vcpus=1, disk=1),
        }
    )
    assert assumed(passes(found)) == {("image", "jammy")}


def test_a_server_with_no_networks_is_given_one():
    passes(rehearse({**NETWORK, "vm": server(), "other": resource("OS::Neutron::Net")}))


def test_there_is_no_quota():
    group = {"count": 12, "resource_def": resource("OS::Neutron::Router")}
    assert passes(rehearse({"many": resource("OS::Heat::ResourceGroup", **group)})).resources == 12


def test_guests_are_simulated_and_hooks_cleared():
    found = rehearse(
        {
            "handle": resource("OS::Heat::WaitConditionHandle"),
            "wait": resource("OS::Heat::WaitCondition", handle=ref("handle"), timeout=9, count=2),
            "swift": resource("OS::Heat::SwiftSignalHandle"),
            "signal": resource("OS::Heat::SwiftSignal", handle=ref("swift"), timeout=9),
            "vm": server(user_data_format="SOFTWARE_CONFIG"),
            "config": resource("OS::Heat::SoftwareConfig", config="", outputs=[{"name": "said"}]),
            "run": resource("OS::Heat::SoftwareDeployment", config=ref("config"), server=ref("vm")),
            "slow": resource("OS::Heat::Delay", min_wait=90),
        },
        {"said": attr("run", "said")},
        environment={
            "resource_registry": {"resources": {"vm": {"hooks": ["pre-create", "pre-delete"]}}}
        },
    )
    assert passes(found).diagnostics == []
    assert found.takes[0].up.seconds >= 90


def test_a_member_is_refused_what_takes_an_admin():
    shared = {"net": resource("OS::Neutron::Net", shared=True)}
    passes(rehearse(shared))
    found = rehearse(shared, member=True)
    assert not found.ok and "403" in errors(found)
    found = rehearse({"it": resource("OS::Keystone::Project", domain="theirs")}, member=True)
    assert "main.yaml:7" in errors(found) and "403" in errors(found)


@pytest.mark.parametrize(
    ("resources", "said"),
    [
        (
            {"more": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.1.0.128/25")},
            "overlaps",
        ),
        ({"port": port(fixed_ips=[{"ip_address": "10.2.0.5"}])}, "10.2.0.5 is not a valid IP"),
        (
            {
                "port": port(),
                "ip": resource(
                    "OS::Neutron::FloatingIP", floating_network="ext", port_id=ref("port")
                ),
            },
            "network <ext> is not reachable from subnet <subnet>",
        ),
        (
            {"port": port(), "two": port(name=attr("port", "fixed_ips", 0, "ip_adress"))},
            'port.fixed_ips.0 has no "ip_adress"',
        ),
        ({"port": port(network="backedn")}, "no network 'backedn', but net has 'backend'"),
        ({"port": port(network="net")}, "write {get_resource: net}"),
        ({"port": port(network=attr("subnet", "name"))}, "can see no network"),
    ],
    ids=["overlap", "address", "route", "path", "misspelt", "unreferenced", "wrong attribute"],
)
def test_template_errors_are_found(resources, said):
    found = rehearse(NETWORK | resources)
    assert not found.ok and said in errors(found)
    assert not any(take.leftovers for take in found.takes)


@pytest.mark.parametrize("path", [("fixed_ips", 1), ("fixed_ip",)])
def test_a_bad_path_in_an_output_is_found(path):
    found = rehearse({**NETWORK, "port": port()}, {"address": attr("port", *path)})
    assert not found.ok and "fixed_ip" in errors(found)


def test_a_path_that_may_be_valid_is_only_a_warning():
    found = rehearse(
        {"vm": server(networks=[{"network": ID}]), "inner": resource("inner.yaml")},
        {"by name": attr("vm", "networks", "theirs", 0), "probe": attr("inner", "data", "extra")},
        files={"inner.yaml": hot({}, {"data": {"usual": 1}})},
    )
    assert [diagnostic.severity for diagnostic in passes(found).diagnostics] == [
        "warning",
        "warning",
    ]


def test_a_path_that_no_member_of_a_group_has_is_a_warning():
    group = resource("OS::Heat::ResourceGroup", count=2, resource_def=port(network="theirs"))
    found = rehearse({"ports": group}, {"all": attr("ports", "fixed_ips", 0, "ip_adress")})
    [warning] = passes(found).diagnostics
    assert 'no member of "ports"' in warning.message


def test_a_lookalike_can_be_declared_to_exist():
    found = rehearse({**NETWORK, "port": port(network="Backend")}, assume=["Backend"])
    assert assumed(passes(found)) == {("network", "Backend")}


@pytest.mark.parametrize(
    ("written", "meant", "slip"),
    [
        ("web_net", "Web-Net", True),
        ("privte-net", "private-net", True),
        ("private-nte", "private-net", True),
        ("pruvate", "private", True),
        ("private1", "private2", False),
        ("private-a", "private-b", False),
        ("privatea", "privateb", False),
        ("ext-net", "int-net", False),
        ("net-1-11", "net-11-1", False),
    ],
)
def test_typos(written, meant, slip):
    assert is_typo(written, meant) is slip


def test_what_the_template_keeps_is_reported_and_is_no_failure():
    disk = {"image": "jammy", "volume_size": 1, "delete_on_termination": False}
    found = rehearse(
        {
            "group": resource("OS::Neutron::SecurityGroup") | {"deletion_policy": "Retain"},
            "data": resource("OS::Cinder::Volume", size=1) | {"deletion_policy": "Snapshot"},
            "vm": server(image=None, block_device_mapping_v2=[disk]),
        }
    )
    kept = {(leftover.kind, leftover.kept_by) for leftover in passes(found).takes[0].leftovers}
    assert kept >= {("security_group", "group"), ("backup", "data"), ("volume", "vm")}


def test_a_leak_fails_it(monkeypatch):
    async def forget(self, ctx): ...

    monkeypatch.setattr(Net, "delete", forget)
    kept = resource("OS::Cinder::Volume", size=1) | {"deletion_policy": "Retain"}
    found = rehearse({"net": NETWORK["net"], "kept": kept})
    assert not found.ok and errors(found) == ""
    keepers = {leftover.kind: leftover.kept_by for leftover in found.takes[0].leftovers}
    assert (keepers["network"], keepers["volume"]) == ("", "kept")


def test_it_is_repeated_under_faults():
    found = passes(
        rehearse({**NETWORK, "vm": server(networks=[{"network": ref("net")}])}, faults=4)
    )
    assert [take.schedule for take in found.takes] == [None, 1, 2, 3, 4]
    assert found.takes[0].faults == 0 < sum(take.faults for take in found.takes)


def test_a_secret_name_is_not_shown():
    parameters = {"image": {"type": "string", "hidden": True, "default": "hunter2"}}
    template = hot({"vm": server(image={"get_param": "image"})}, parameters=parameters)
    assert "hunter2" not in repr(passes(Stacks().rehearse(source_of(template))))
