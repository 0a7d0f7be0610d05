"""A sweep spares what belongs to a stack, unless it is told to delete the stack."""

import pytest

from stoker.sandbox import Fault
from stoker.stacks import Refused
from tests.support.world import hot, ref, resource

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
    site.stacks.protect("demo")
    (failed,) = site.sweep(tag="run=7", stacks=True, ok=False).having("failed")
    assert "protected" in failed.reason
    assert site.left() == whole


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
