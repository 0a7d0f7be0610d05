"""A sweep keeps the objects of a stack, unless it is told to delete the stack."""

from contextlib import closing

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused, Selection
from tests.resources.lifecycle.runner import CaseRunner
from tests.resources.lifecycle.test_lifecycle import CASES
from tests.support.world import hot, ref, resource
from tests.sweep import stack_children

CI = ["run=7"]
STACK = hot(
    {
        "net": resource("OS::Neutron::Net", tags=CI),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.5.0.0/24"),
        "server": resource(
            "OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=[{"network": ref("net")}]
        ),
    }
)


def test_a_stacks_objects_and_the_ports_that_nova_made_for_them_are_kept(world, create):
    world.up(STACK)
    stacks = world.left()
    create.cluster("other")
    sweep = world.sweep(project="demo", keep=["private"])
    assert world.left() == stacks
    assert sum(swept.reason == "it belongs to stack demo" for swept in sweep.objects) == 3


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.prepare])
def test_a_sweep_of_the_project_takes_nothing_from_a_stack_of_any_type(name):
    with closing(CaseRunner(case := CASES[name])) as trial:
        stacks, project = trial.world.stacks, trial.cloud.project_name

        async def dry_run():
            async with stacks.prepare_sweep(Selection(project=project)) as pending:
                return {swept.id for swept in pending.plan.having("planned", "blocked")}

        seeded = trial.world.run(dry_run())
        trial.up(*filter(None, [case.full]))
        assert trial.world.run(dry_run()) <= seeded


@pytest.mark.parametrize("name", stack_children.NAMES)
def test_an_object_is_kept_for_what_a_stack_has_inside_it(world, create, name):
    template, hosts = stack_children.inside_others(create, name)
    world.up(template)
    sweep = world.sweep(project="demo", keep=["private"])
    assert hosts <= {swept.id for swept in sweep.having("skipped")}
    assert "it belongs to stack demo" in {swept.reason for swept in sweep.objects}
    assert world.drift() == []
    world.sweep(project="demo", keep=["private"], stacks=True)
    assert world.left() == {}


def test_a_stack_is_not_deleted_only_for_what_it_has_inside_a_selected_object(world, create):
    group = create.neutron("security_group", CI)["id"]
    rules = [{"remote_mode": "remote_group_id", "remote_group_id": group}]
    world.up(hot({"group": resource("OS::Neutron::SecurityGroup", rules=rules)}))
    assert group in {swept.id for swept in world.sweep(tag="run=7", stacks=True).having("skipped")}
    assert world.sandbox.requests.writes == []


def test_a_kept_balancer_does_not_keep_the_stacks_that_use_it(world, create):
    template, (balancer,) = stack_children.inside_others(create, "listener")
    world.up(template)
    world.sweep(project="demo", keep=["private", balancer], stacks=True)
    assert (world.stacks.list(), world.left()["loadbalancer"]) == ([], {balancer})


def test_a_zone_stays_while_there_is_no_telling_whose_records_it_has(world, create):
    world.up(STACK)
    zone = create.zone("example.org.")["id"]
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/recordsets", status=403, times=1e9)
    sweep = world.sweep(project="demo", keep=["private"], ok=False)
    assert [swept.id for swept in sweep.having("blocked")] == [zone]


def test_a_port_is_not_taken_off_a_stacks_server_though_it_is_named_as_a_blocker(world, create):
    on = [{"network": create.subnet(tags=CI)["network_id"]}]
    world.up(
        hot({"vm": resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=on)})
    )
    (blocker,) = {
        blocker
        for swept in world.sweep(tag="run=7", ok=False).objects
        for blocker in swept.blockers
    }
    assert (blocker.kind, blocker.owner) == ("port", "stack demo")
    with pytest.raises(Refused, match="belongs to stack demo"):
        world.sweep(tag="run=7", remove_blockers=[blocker.id])


def test_with_stacks_the_stacks_that_have_a_selected_object_are_deleted_first(world, create):
    world.up(hot({"net": resource("OS::Neutron::Net")}), name="bystander")
    bystander = world.left()
    world.up(STACK)
    create.subnet(tags=CI)
    plan = world.dry_run(tag="run=7", stacks=True)
    assert (plan.objects[0].kind, plan.objects[0].name) == ("stack", "demo")
    assert [swept.kind for swept in plan.objects if swept.loses_data] == ["server"]

    sweep = world.sweep(tag="run=7", stacks=True)
    assert {swept.fate for swept in sweep.objects} == {"deleted"}
    assert [stack.stack_name for stack in world.stacks.list()] == ["bystander"]
    assert world.left() == bystander


def test_a_stack_stays_if_it_is_protected_too_new_or_has_something_kept(world):
    world.up(STACK)
    whole = world.left()
    world.sweep(tag="run=7", stacks=True, older_than=3600)
    world.sweep(tag="run=7", stacks=True, keep=[world.ids()["server"]])
    world.sweep(tag="run=7", stacks=True, keep=["demo"])
    world.stacks.protect("demo")
    (failed,) = world.sweep(tag="run=7", stacks=True, ok=False).having("failed")
    assert "protected" in failed.reason
    assert world.left() == whole


def test_a_kind_that_no_tag_selects_is_still_shown_and_kept_in_a_stack(world):
    zone = resource("OS::Designate::Zone", name="example.org.", email="dns@example.org")
    world.up(hot({"net": STACK["resources"]["net"], "zone": zone}))
    assert [
        swept.kind for swept in world.dry_run(tag="run=7", stacks=True).objects if swept.loses_data
    ] == ["zone"]
    world.sweep(tag="run=7", stacks=True, keep=["zones"])
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, method="GET", path="/zones$", status=403)
    world.sweep(tag="run=7", stacks=True, keep=["zones"], ok=False)
    assert world.left().keys() >= {"network", "zone"}


def test_a_stack_that_is_not_selected_is_named_as_a_blockers_owner(world, create):
    network = create.subnet(tags=CI)["network_id"]
    world.up(hot({"port": resource("OS::Neutron::Port", network=network)}))
    sweep = world.sweep(tag="run=7", stacks=True, ok=False)
    assert {blocker.owner for blocked in sweep.objects for blocker in blocked.blockers} == {
        "stack demo"
    }


def test_a_stacks_port_does_not_lose_its_group_though_it_is_named_as_a_blocker(world, create):
    group = create.neutron("security_group", CI)["id"]
    world.up(
        hot({"port": resource("OS::Neutron::Port", network="private", security_groups=[group])})
    )
    with pytest.raises(Refused, match="belongs to stack demo"):
        world.sweep(tag="run=7", remove_blockers=[world.ids()["port"]])


def test_nothing_goes_while_heat_cannot_say_what_is_its_own(world, create):
    create.subnet(tags=CI)
    world.sandbox.advertise("orchestration", world.sandbox.credentials()["auth"]["auth_url"] + "/x")
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/stacks$", status=503, times=1e9)
    sweep = world.sweep(tag="run=7", ok=False)
    assert list(sweep.unread) == ["Heat stack"]
    assert world.sandbox.requests.writes == []
    world.sweep(tag="run=7", skip_services=["orchestration"])
    assert world.left() == {}
