"""A resource deletes or undoes everything that it owns, and nothing else."""

import pytest

from stoker.sandbox import Fault
from tests.support.world import hot, ref, resource, source_of

QUOTAS = {
    "OS::Nova::Quota": {"cores": 3},
    "OS::Cinder::Quota": {"volumes": 3},
    "OS::Neutron::Quota": {"port": 3},
    "OS::Octavia::Quota": {"pool": 3},
}


def made_then_adopted(world, resources, name):
    world.up(hot(resources))
    state, id = world.stacks.state, world.ids()[name]
    state.forget(world.name, name)
    assert world.run(state.adopt(world.name, name, id, source_of(hot(resources)))) is None


def deletes(world):
    return [e for e in world.sandbox.requests if e.method == "DELETE" and e.service != "image"]


@pytest.mark.parametrize("kind", QUOTAS)
def test_a_quota_that_was_refused_is_not_reset_and_does_not_block_down(world, kind):
    template = hot({"it": resource(kind, project="demo", **QUOTAS[kind])})
    for _ in range(2):
        (failure,) = world.try_up(template).failures
        assert failure.error == "Forbidden"
    world.down()
    assert deletes(world) == []


@pytest.mark.parametrize("kind", QUOTAS)
def test_a_quota_that_may_have_been_set_is_reset(admin_world, kind):
    world = admin_world
    world.sandbox.faults.inject(Fault.LOST_REPLY, method="PUT", times=1000)
    assert not world.try_up(hot({"it": resource(kind, project="demo", **QUOTAS[kind])})).ok
    world.down()
    assert len(deletes(world)) == 1


def test_an_adopted_vpc_takes_its_router_along(world):
    made_then_adopted(world, {"vpc": resource("AWS::EC2::VPC")}, "vpc")
    world.down()
    assert world.sandbox.inventory().keys() <= {"security_group", "security_group_rule"}


def test_an_adopted_user_loses_the_roles_and_groups_that_leave_the_template(admin_world):
    def resources(**properties):
        user = resource("OS::Keystone::User", name="ann", **properties)
        return {"staff": resource("OS::Keystone::Group"), "ann": user}

    def listed(path):
        return world.sandbox.call("identity", "GET", f"/v3/{path}", cloud="lab-admin")

    world, roles = admin_world, [{"role": "member", "project": "demo"}]
    made_then_adopted(world, resources(roles=roles, groups=[ref("staff")]), "ann")
    world.up(hot(resources()))
    id = world.ids()["ann"]
    assert listed(f"role_assignments?user.id={id}")["role_assignments"] == []
    assert listed(f"users/{id}/groups")["groups"] == []


def test_an_adopted_qos_association_is_undone(admin_world):
    link = resource("OS::Cinder::QoSAssociation", qos_specs=ref("qos"), volume_types=[ref("type")])
    resources = {
        "qos": resource("OS::Cinder::QoSSpecs", specs={"read_iops_sec": 5}),
        "type": resource("OS::Cinder::VolumeType", name="fast"),
    }
    made_then_adopted(admin_world, resources | {"link": link}, "link")
    admin_world.up(hot(resources))
    path = f"/v3/qos-specs/{admin_world.ids()['qos']}/associations"
    held = admin_world.sandbox.call("block-storage", "GET", path, cloud="lab-admin")
    assert held == {"qos_associations": []}


def test_a_server_group_that_is_renamed_after_a_refusal_is_made_once(world):
    def group(name, **rules):
        return hot({"it": resource("OS::Nova::ServerGroup", name=name, rules=rules or None)})

    assert not world.try_up(group("first", max_server_per_host=0)).ok
    world.sandbox.faults.inject(Fault.LOST_REPLY, method="POST", path="os-server-groups")
    world.up(group("second"))
    assert [each["name"] for each in world.sandbox.inventory()["server_group"]] == ["second"]
