"""A state database that does not know a live stack neither creates it again nor sweeps it."""

import asyncio
from contextlib import closing, suppress

import pytest

from stoker.model.errors import NotFound, NotReady, StackExists, TemplateError
from stoker.model.sweep import Selection
from stoker.sandbox import Fault
from tests.support.marks import another_state, marks_in
from tests.support.projects import own_project
from tests.support.world import World, attr, hot, resource, source_of

NET = resource("OS::Neutron::Net", name="front", tags=["ci"])
VOLUME = resource("OS::Cinder::Volume", name="data", description="mine", size=1)
NAMED = {
    "network": NET,
    "volume": VOLUME,
    "server": resource(
        "OS::Nova::Server",
        name="web",
        image="cirros",
        flavor="m1.tiny",
        networks=[{"allocate_network": "none"}],
    ),
    "container": resource("OS::Swift::Container", name="files"),
    "zone": resource("OS::Designate::Zone", name="example.org.", email="a@example.org"),
}
STACK = hot({"net": NET, "data": VOLUME})
UNNAMED = hot({"net": resource("OS::Neutron::Net")})


def sweep(world, **selection):
    return world.run(world.stacks.sweep(Selection(**selection)))


def up_with_no_mark(world, template):
    """As the first release did, and as happens where members may not make images."""
    refusal = {"service": "image", "method": "POST", "status": 403, "times": 1e9}
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, **refusal)
    world.up(template)
    world.sandbox.faults.stop()
    assert marks_in(world.sandbox) == []


@pytest.mark.parametrize("kind", NAMED)
def test_a_second_copy_is_refused_before_any_write(world, kind):
    template = hot({"only": NAMED[kind]})
    world.up(template)
    world.sandbox.requests.clear()
    with another_state(world):
        for attempt in (world.plan, world.up):
            with pytest.raises(StackExists, match="already holds a stack named demo"):
                attempt(template)
        assert world.stacks.list() == []
    assert world.sandbox.requests.writes == []


def test_a_type_from_the_registry_counts_too(world):
    template = hot({"net": resource("My::Net", name="front")})
    environment = {"resource_registry": {"My::Net": "OS::Neutron::Net"}}
    world.up(template, environment=environment)
    with another_state(world), pytest.raises(StackExists):
        world.up(template, environment=environment)


def test_another_name_is_free(world):
    world.up(STACK)
    with another_state(world):
        world.up(STACK, name="Demo")
    assert len(marks_in(world.sandbox)) == 2


def test_the_mark_costs_few_requests_and_changes_no_object(world):
    def glance_requests(step, *arguments):
        world.sandbox.requests.clear()
        step(*arguments)
        return [request.method for request in world.sandbox.requests if request.service == "image"]

    template = STACK | {"outputs": {"net": {"value": attr("net", "show")}}}
    assert glance_requests(world.up, template) == ["GET", "POST", "GET", "PATCH"]
    shown = world.up(template)["net"]
    assert (shown["tags"], shown["description"]) == (["ci"], "")
    assert glance_requests(world.up, template) == []
    assert glance_requests(world.up, hot({"data": VOLUME})) == ["PATCH"]
    assert glance_requests(world.down) == ["DELETE"]
    assert glance_requests(world.up, hot({"none": resource("OS::Heat::None")})) == []


@pytest.mark.parametrize("template", [STACK, UNNAMED])
@pytest.mark.parametrize("retain", [[], ["net"]])
def test_down_frees_the_name_whatever_it_retains(world, template, retain):
    world.up(template)
    world.down(retain=retain)
    assert marks_in(world.sandbox) == []
    with another_state(world):
        world.up(template)


def test_a_failed_down_keeps_the_name(world):
    world.up(STACK)
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, method="DELETE", path="/networks", status=403)
    assert not world.try_down().ok
    with another_state(world), pytest.raises(StackExists):
        world.up(STACK)


@pytest.mark.parametrize("fault", [Fault.LATE, Fault.LOST_REPLY, Fault.ERROR_AFTER])
@pytest.mark.parametrize("method", ["POST", "PATCH", "DELETE"])
def test_a_lost_or_late_request_leaves_one_mark_and_then_none(world, fault, method):
    world.sandbox.faults.inject(fault, service="image", method=method, seconds=3000)
    world.up(STACK)
    assert len(marks_in(world.sandbox)) == 1
    world.down()
    world.sandbox.land_late_requests()
    assert marks_in(world.sandbox) == []


def test_a_mark_that_arrives_after_down_is_refused(world):
    world.sandbox.faults.inject(Fault.LATE, service="image", times=1e9, seconds=3000)
    assert not world.try_up(STACK, timeout=5).ok
    assert world.sandbox.inventory() == {}
    world.sandbox.faults.stop()
    world.down()
    world.sandbox.land_late_requests()
    assert marks_in(world.sandbox) == []


def test_of_two_runs_at_once_at_most_one_builds(world):
    first = world.up_coroutine(STACK)
    with another_state(world):

        async def race():
            return await asyncio.gather(first, world.up_coroutine(STACK))

        outcomes = world.run(race())
    built = sum(outcome.ok for outcome in outcomes)
    assert built <= 1
    assert len(world.sandbox.inventory().get("network", ())) == built
    assert len(marks_in(world.sandbox)) == built


def test_a_cloud_without_glance_gets_no_mark_and_is_checked_by_names():
    with closing(World(without=["image"])) as world:
        world.up(UNNAMED)
        with another_state(world), pytest.raises(StackExists, match="network demo-net-"):
            world.up(UNNAMED)
        world.down()
        assert world.sandbox.inventory() == {}


def test_a_glance_that_is_down_is_not_taken_for_no_mark(world):
    world.up(STACK)
    world.sandbox.faults.start_late("image", 1e6)
    with another_state(world), pytest.raises(NotReady):
        world.up(STACK)


@pytest.mark.parametrize("template", [STACK, UNNAMED])
def test_a_stack_comes_and_goes_while_glance_is_down(world, template):
    world.sandbox.faults.start_late("image", 1e6)
    world.up(template)
    with another_state(world), pytest.raises(NotReady):
        world.up(template)
    world.down()
    assert world.sandbox.inventory() == {}


def test_down_finishes_if_glance_forbids_deleting_the_mark(world):
    world.up(STACK)
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, service="image", status=403, times=1e9)
    world.down()
    assert world.stacks.list() == []


def test_deleting_the_mark_as_the_hint_says_frees_the_name(world):
    world.up(UNNAMED)
    with another_state(world):
        with pytest.raises(StackExists) as refusal:
            world.up(UNNAMED)
        world.sandbox.call("image", "DELETE", f"/v2/images/{refusal.value.hint.split()[-1]}")
        with pytest.raises(TemplateError, match="another stack named demo left"):
            world.plan(UNNAMED, strict=True)
        world.up(UNNAMED)


def test_a_deleted_mark_is_made_again_when_the_stack_changes(world):
    world.up(STACK)
    world.sandbox.call("image", "DELETE", f"/v2/images/{marks_in(world.sandbox)[0]['id']}")
    world.up(hot({"data": VOLUME}))
    assert len(marks_in(world.sandbox)) == 1


@pytest.mark.parametrize("runs_up", [False, True])
def test_a_stack_that_adopts_the_objects_takes_the_mark_over(world, runs_up):
    template = hot({"net": NET})
    world.up(template)
    id = world.ids()["net"]
    with another_state(world):
        world.run(world.stacks.state.adopt("demo", "net", id, source_of(template)))
        if runs_up:
            world.up(template)
            [mark] = marks_in(world.sandbox)
            assert mark["stoker_stack_id"] == world.stacks.show("demo").id
        world.down()
    assert marks_in(world.sandbox) == []


def test_a_stack_with_no_mark_shows_by_its_names_and_gains_a_mark(world):
    up_with_no_mark(world, UNNAMED)
    with another_state(world), pytest.raises(StackExists, match="network demo-net-"):
        world.up(UNNAMED)
    assert world.changes(UNNAMED) == {}
    world.up(UNNAMED)
    assert len(marks_in(world.sandbox)) == 1


def test_what_a_stack_with_no_mark_retained_does_not_hold_the_name(world):
    kept = hot({"net": resource("OS::Neutron::Net") | {"deletion_policy": "Retain"}})
    up_with_no_mark(world, kept)
    world.down()
    assert world.plan(UNNAMED).diagnostics
    with another_state(world):
        world.up(kept)


def test_a_sweep_keeps_the_stack_of_another_state(world):
    sweep(world, project="demo")  # The sandbox starts with a network and a router.
    world.up(hot({"net": NET, "files": NAMED["container"], "data": VOLUME}))
    before = world.sandbox.inventory()
    world.sandbox.call("network", "POST", "/v2.0/networks", {"network": {"name": "unowned"}})
    with another_state(world):
        assert sweep(world, tag="ci", stacks=True).having("deleted") == []
        swept = sweep(world, project="demo")
        assert [obj.name for obj in swept.having("deleted")] == ["unowned"]
        assert "it belongs to another state's stack demo" in {obj.reason for obj in swept.objects}
        assert sweep(world, project="demo", stacks=True, keep=["demo"]).having("deleted") == []
        assert world.sandbox.inventory() == before

        assert sweep(world, project="demo", stacks=True).ok
        assert not {"network", "volume", "container"} & world.sandbox.inventory().keys()
        assert marks_in(world.sandbox) == []


def test_a_sweep_keeps_generated_names_that_the_mark_does_not_list_yet(world):
    sweep(world, project="demo")
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, service="image", method="PATCH", status=403)
    world.up(UNNAMED)
    with another_state(world):
        assert sweep(world, project="demo").having("deleted") == []


def test_a_sweep_that_cannot_read_the_marks_deletes_nothing(world):
    world.up(STACK)
    world.sandbox.faults.start_late("image", 1e6)
    with another_state(world):
        swept = sweep(world, tag="ci")
    assert (swept.ok, swept.having("deleted")) == (False, [])


@pytest.mark.lab
def test_the_mark_on_a_real_glance(lab_clouds):
    template = hot({"net": NET})
    with own_project(lab_clouds) as project:
        world = World(cloud=project.cloud)
        try:
            world.up(template)
            [mark] = marks_in(project)
            listed = project.call("image", "GET", "/v2/images")["images"]
            assert mark["id"] not in {image["id"] for image in listed}
            with another_state(world, project.cloud):
                with pytest.raises(StackExists):
                    world.up(template)
                swept = sweep(world, tag="ci", skip_services=["orchestration"])
                assert [(obj.name, obj.fate) for obj in swept.objects] == [("front", "skipped")]

            more = {"net": NET, "group": resource("OS::Neutron::SecurityGroup")}
            world.up(hot(more))
            assert len(marks_in(project)[0]["stoker_objects_0"]) > len(mark["stoker_objects_0"])
            project.call("image", "DELETE", f"/v2/images/{mark['id']}")
            world.up(template)
            assert [image["id"] != mark["id"] for image in marks_in(project)] == [True]
            world.down()
            assert marks_in(project) == []
        finally:
            with suppress(NotFound):
                world.down()
            world.close()
