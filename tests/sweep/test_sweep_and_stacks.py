"""A sweep spares what belongs to a stack, unless it is told to delete the stack."""

from contextlib import closing

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused, Selection
from tests.resources.lifecycle.runner import CaseRunner
from tests.resources.lifecycle.test_lifecycle import CASES
from tests.support.world import hot, ref, resource
from tests.sweep import lodgers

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


def test_a_stacks_objects_and_the_ports_that_nova_made_for_them_are_spared(site, make):
    site.up(STACK)
    stacks = site.left()
    make.cluster("other")
    sweep = site.sweep(project="demo", keep=["private"])
    assert site.left() == stacks
    assert sum(each.reason == "it belongs to stack demo" for each in sweep.objects) == 3


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.prepare])
def test_a_sweep_of_the_project_takes_nothing_from_a_stack_of_any_type(name):
    with closing(CaseRunner(case := CASES[name])) as trial:
        stacks, project = trial.world.stacks, trial.cloud.project_name

        async def dry_run():
            async with stacks.prepare_sweep(Selection(project=project)) as pending:
                return {each.id for each in pending.plan.having("planned", "blocked")}

        seeded = trial.world.run(dry_run())
        trial.up(*filter(None, [case.full]))
        assert trial.world.run(dry_run()) <= seeded


@pytest.mark.parametrize("name", lodgers.NAMES)
def test_an_object_is_spared_for_what_a_stack_has_inside_it(site, make, name):
    template, hosts = lodgers.inside_others(make, name)
    site.up(template)
    sweep = site.sweep(project="demo", keep=["private"])
    assert hosts <= {each.id for each in sweep.having("skipped")}
    assert "it belongs to stack demo" in {each.reason for each in sweep.objects}
    assert site.drift() == []
    site.sweep(project="demo", keep=["private"], stacks=True)
    assert site.left() == {}


def test_a_stack_is_not_deleted_only_for_what_it_has_inside_a_selected_object(site, make):
    group = make.neutron("security_group", CI)["id"]
    rules = [{"remote_mode": "remote_group_id", "remote_group_id": group}]
    site.up(hot({"group": resource("OS::Neutron::SecurityGroup", rules=rules)}))
    assert group in {each.id for each in site.sweep(tag="run=7", stacks=True).having("skipped")}
    assert site.sandbox.requests.writes == []


def test_a_kept_balancer_does_not_keep_the_stacks_that_use_it(site, make):
    template, (balancer,) = lodgers.inside_others(make, "listener")
    site.up(template)
    site.sweep(project="demo", keep=["private", balancer], stacks=True)
    assert (site.stacks.list(), site.left()["loadbalancer"]) == ([], {balancer})


def test_a_zone_stays_while_there_is_no_telling_whose_records_it_has(site, make):
    site.up(STACK)
    zone = make.zone("example.org.")["id"]
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/recordsets", status=403, times=1e9)
    sweep = site.sweep(project="demo", keep=["private"], ok=False)
    assert [each.id for each in sweep.having("blocked")] == [zone]


def test_a_port_is_not_taken_off_a_stacks_server_though_it_is_named_as_a_blocker(site, make):
    on = [{"network": make.subnet(tags=CI)["network_id"]}]
    site.up(
        hot({"vm": resource("OS::Nova::Server", image="cirros", flavor="m1.tiny", networks=on)})
    )
    (blocker,) = {e for each in site.sweep(tag="run=7", ok=False).objects for e in each.blockers}
    assert (blocker.kind, blocker.owner) == ("port", "stack demo")
    with pytest.raises(Refused, match="belongs to stack demo"):
        site.sweep(tag="run=7", remove_blockers=[blocker.id])


def test_with_stacks_those_that_have_a_selected_object_are_deleted_first(site, make):
    site.up(hot({"net": resource("OS::Neutron::Net")}), name="bystander")
    bystander = site.left()
    site.up(STACK)
    make.subnet(tags=CI)
    plan = site.dry_run(tag="run=7", stacks=True)
    assert (plan.objects[0].kind, plan.objects[0].name) == ("stack", "demo")
    assert [each.kind for each in plan.objects if each.loses_data] == ["server"]

    sweep = site.sweep(tag="run=7", stacks=True)
    assert {each.fate for each in sweep.objects} == {"deleted"}
    assert [each.stack_name for each in site.stacks.list()] == ["bystander"]
    assert site.left() == bystander


def test_a_stack_stays_if_it_is_protected_too_new_or_has_something_kept(site):
    site.up(STACK)
    whole = site.left()
    site.sweep(tag="run=7", stacks=True, older_than=3600)
    site.sweep(tag="run=7", stacks=True, keep=[site.ids()["server"]])
    site.sweep(tag="run=7", stacks=True, keep=["demo"])
    site.stacks.protect("demo")
    (failed,) = site.sweep(tag="run=7", stacks=True, ok=False).having("failed")
    assert "protected" in failed.reason
    assert site.left() == whole


def test_a_kind_that_no_tag_selects_is_still_shown_and_kept_in_a_stack(site):
    zone = resource("OS::Designate::Zone", name="example.org.", email="dns@example.org")
    site.up(hot({"net": STACK["resources"]["net"], "zone": zone}))
    assert [e.kind for e in site.dry_run(tag="run=7", stacks=True).objects if e.loses_data] == [
        "zone"
    ]
    site.sweep(tag="run=7", stacks=True, keep=["zones"])
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, method="GET", path="/zones$", status=403)
    site.sweep(tag="run=7", stacks=True, keep=["zones"], ok=False)
    assert site.left().keys() >= {"network", "zone"}


def test_a_stack_that_is_not_selected_is_named_as_a_blockers_owner(site, make):
    network = make.subnet(tags=CI)["network_id"]
    site.up(hot({"port": resource("OS::Neutron::Port", network=network)}))
    sweep = site.sweep(tag="run=7", stacks=True, ok=False)
    assert {each.owner for blocked in sweep.objects for each in blocked.blockers} == {"stack demo"}


def test_a_stacks_port_does_not_lose_its_group_though_it_is_named_as_a_blocker(site, make):
    group = make.neutron("security_group", CI)["id"]
    site.up(
        hot({"port": resource("OS::Neutron::Port", network="private", security_groups=[group])})
    )
    with pytest.raises(Refused, match="belongs to stack demo"):
        site.sweep(tag="run=7", remove_blockers=[site.ids()["port"]])


def test_nothing_goes_while_heat_cannot_say_what_is_its_own(site, make):
    make.subnet(tags=CI)
    site.sandbox.advertise("orchestration", site.sandbox.credentials()["auth"]["auth_url"] + "/x")
    site.sandbox.faults.inject(Fault.ERROR_BEFORE, path="/stacks$", status=503, times=1e9)
    sweep = site.sweep(tag="run=7", ok=False)
    assert list(sweep.unread) == ["Heat stack"]
    assert site.sandbox.requests.writes == []
    site.sweep(tag="run=7", skip_services=["orchestration"])
    assert site.left() == {}
