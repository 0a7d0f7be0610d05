"""After any crash or lost reply, no object is lost and none is created twice."""

import itertools

import pytest

from stoker.sandbox import Fault
from tests.simulation import oracle
from tests.simulation.designs import Design
from tests.support.compute import server
from tests.support.crashes import CrashInjector, Killed
from tests.support.world import World, hot, ref, resource, source_of

CHOICES = {
    "label": "named",
    "cidr": "10.1.0.0/24",
    "gateway": "separate",
    "open_ports": (22,),
    "spares": 0,
    "key": True,
}
HOST = {
    "port": "own",
    "address": 10,
    "floating": "association",
    "server": True,
    "flavor": "m1.tiny",
    "image": "cirros",
    "user_data": "one",
    "role": "web",
    "volume": "data",
}
DESIGN = Design(CHOICES, {"h0": HOST}, nested={"interface"})
NETWORK = hot({"net": resource("OS::Neutron::Net", name="named")})


class RecoveryWorld(World):
    def __init__(self):
        super().__init__()
        self.bystanders = oracle.inventory(self.sandbox)

    def is_killed(self, coroutine, moment):
        try:
            self.run(CrashInjector(self.sandbox).run(coroutine, kill_at=moment))
        except Killed:
            self.restart()
            return True
        return False

    def assert_complete(self):
        oracle.assert_matches(self.sandbox, self.bystanders, DESIGN, self.ids())

    def assert_empty(self):
        oracle.assert_empty(self.sandbox, self.bystanders)


def fresh_worlds():
    """A new world for each number from 1, until the caller breaks."""
    for number in itertools.count(1):
        world = RecoveryWorld()
        yield number, world
        world.close()


def test_up_finishes_after_a_kill_at_any_commit_or_request():
    for moment, world in fresh_worlds():
        if not world.is_killed(world.up_coroutine(DESIGN.source()), moment):
            break
        world.up(DESIGN.source())
        world.assert_complete()
    assert moment > 100


def test_down_leaves_nothing_after_a_kill_at_any_moment_of_up():
    for moment, world in fresh_worlds():
        if not world.is_killed(world.up_coroutine(DESIGN.source()), moment):
            break
        if world.stacks.list():
            world.down()
        world.assert_empty()
    assert moment > 100


def test_down_finishes_after_a_kill_at_any_moment_of_down():
    for moment, world in fresh_worlds():
        world.up(DESIGN.source())
        if not world.is_killed(world.stacks.down("demo"), moment):
            break
        world.down()
        world.assert_empty()
    assert moment > 50


@pytest.mark.parametrize("fault", [Fault.LOST_REPLY, Fault.LATE])
def test_any_request_may_lose_its_reply_or_land_late(fault):
    for number, world in fresh_worlds():
        world.sandbox.faults.inject(fault, number=number, seconds=1000)
        world.up(DESIGN.source())
        if fault is Fault.LATE:
            world.sandbox.land_late_requests()
            world.sleep(10)
            world.up(DESIGN.source())
        world.assert_complete()
        world.down()
        world.sandbox.land_late_requests()
        world.down()
        world.assert_empty()
        if number > len(world.sandbox.requests):
            break
    assert number > 50


@pytest.mark.parametrize(
    ("kind", "path", "definition"),
    [
        ("network", "/networks$", resource("OS::Neutron::Net")),
        ("volume", "/volumes$", resource("OS::Cinder::Volume", size=1)),
        ("server", "/servers$", server()),
    ],
)
def test_a_broken_object_whose_id_was_never_stored_is_created_again(kind, path, definition):
    template = hot({"it": definition})
    for moment, world in fresh_worlds():
        world.sandbox.faults.inject(Fault.ERROR_STATE, method="POST", path=path)
        if not world.is_killed(world.up_coroutine(template), moment):
            break
        world.sandbox.faults.stop()
        world.sleep(10)
        world.up(template, allow_data_loss=True)
        assert [each["id"] for each in world.sandbox.inventory()[kind]] == [world.ids()["it"]]
    assert moment > 5


def test_an_interface_whose_id_was_never_stored_does_not_block_its_own_subnet():
    resources = {
        "net": resource("OS::Neutron::Net"),
        "subnet": resource("OS::Neutron::Subnet", network=ref("net"), cidr="10.0.0.0/24"),
        "router": resource("OS::Neutron::Router"),
        "gateway": resource(
            "OS::Neutron::RouterGateway", network="public", router_id=ref("router")
        ),
    }
    link = resource("OS::Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet"))
    for moment, world in fresh_worlds():
        world.up(hot(resources))
        if not world.is_killed(world.up_coroutine(hot(resources | {"link": link})), moment):
            break
        world.down()
        assert world.sandbox.inventory() == {}
    assert moment > 3


def leave_half_moved(world, first_id, second_id, **volumes):
    """An attachment's creation fails late, and its retry with another volume fails to detach."""

    def template(volume):
        link = resource("OS::Cinder::VolumeAttachment", instance_uuid=ref("vm"), volume_id=volume)
        return hot({"vm": server(), "link": link, **volumes})

    def is_attaching(exchange):
        return any(each.path.endswith("_attachments") for each in world.sandbox.requests)

    faults = world.sandbox.faults
    world.up(hot({"vm": server(), **volumes}))
    faults.inject(Fault.REFUSED, path="/volumes/", when=is_attaching, times=float("inf"))
    assert not world.try_up(template(first_id)).ok
    faults.stop()
    faults.inject(Fault.ERROR_BEFORE, method="DELETE", path="/os-volume_attachments", status=403)
    assert not world.try_up(template(second_id)).ok


def test_a_half_moved_attachment_is_deleted_before_its_old_volume(world):
    volume = resource("OS::Cinder::Volume", size=1)
    leave_half_moved(world, ref("old"), ref("new"), old=volume, new=volume)
    sent = len(world.sandbox.requests)
    world.down()
    assert not [each for each in world.sandbox.requests[sent:] if each.status == 400]
    assert world.sandbox.inventory() == {}


def test_a_half_moved_attachment_does_not_own_another_stacks_volume(world):
    volume = resource("OS::Cinder::Volume", size=1)
    world.up(hot({"old": volume, "new": volume}), name="disks")
    ids = world.ids("disks")
    leave_half_moved(world, ids["old"], ids["new"])
    reader = hot({"it": resource("OS::Cinder::Volume") | {"external_id": ids["old"]}})
    world.up(reader, name="reader")
    world.down()
    assert list(world.sandbox.inventory()) == ["volume"]


def test_a_half_moved_attachment_does_not_keep_its_old_volume_from_being_adopted(world):
    volume = resource("OS::Cinder::Volume", size=1)
    world.up(disks := hot({"old": volume, "new": volume}), name="disks")
    ids = world.ids("disks")
    leave_half_moved(world, ids["old"], ids["new"])
    world.stacks.state.forget("disks", "old")
    world.run(world.stacks.state.adopt("disks", "old", ids["old"], source_of(disks)))
    assert world.ids("disks") == ids


@pytest.mark.parametrize("start", ["attached", "half moved", "no new volume"])
def test_a_plan_shows_the_change_to_a_reader_of_a_moved_attachment(world, start):
    volume = resource("OS::Cinder::Volume", size=1)

    def template(attached, *volumes):
        ends = {"instance_uuid": ref("vm"), "volume_id": ref(attached)}
        resources = {"vm": server(), "link": resource("OS::Cinder::VolumeAttachment", **ends)}
        resources["reader"] = resource("OS::Neutron::Net", name=ref("link"))
        return hot(resources | dict.fromkeys(volumes, volume))

    if start == "half moved":
        leave_half_moved(world, ref("old"), ref("new"), old=volume, new=volume)
        world.sandbox.faults.stop()
    else:
        world.up(template("old", "old", *(["new"] if start == "attached" else [])))
    moved, old_id = template("new", "old", "new"), world.ids()["old"]
    (change,) = [each for each in world.plan(moved).changes if each.resource == "reader"]
    assert change.action == ("create" if start == "half moved" else "update")
    assert start != "half moved" or old_id not in repr(change)
    world.up(moved)
    assert world.changes(moved) == {}


def unanswered_volume(world):
    """Returns the time. The stack has a network, and Cinder has been down since a lost reply."""
    net, faults = {"net": resource("OS::Neutron::Net")}, world.sandbox.faults
    world.up(hot(net))

    def has_posted(exchange):
        return any(
            sent.path.endswith("/volumes") and sent.method == "POST"
            for sent in world.sandbox.requests
        )

    faults.inject(Fault.LOST_REPLY, method="POST", path="/volumes")
    faults.inject(Fault.REFUSED, path="/volumes", when=has_posted, times=float("inf"))
    assert not world.try_up(hot(net | {"volume": resource("OS::Cinder::Volume", size=1)})).ok
    return world.now()


def test_a_search_in_a_service_that_is_down_does_not_keep_other_objects(world):
    started = unanswered_volume(world)
    assert not world.try_down(timeout=20).ok
    assert world.now() - started < 21
    assert list(world.sandbox.inventory()) == ["volume"]


def test_a_search_in_a_service_that_is_down_ends_with_the_run(world):
    started = unanswered_volume(world)
    assert not world.try_down(timeout=3).ok
    assert world.now() - started < 4


def late_network(world):
    world.sandbox.faults.inject(Fault.LATE, method="POST", path="/networks", seconds=1000)
    world.up(NETWORK)
    world.down()
    world.sandbox.land_late_requests()
    assert len(world.sandbox.inventory()["network"]) == 1


def test_a_request_that_lands_after_down_is_removed_by_the_next_down(world):
    late_network(world)
    world.down()
    assert world.sandbox.inventory() == {}


def test_a_request_that_lands_after_down_is_removed_by_the_next_up(world):
    late_network(world)
    world.up(NETWORK)
    assert [network["id"] for network in world.sandbox.inventory()["network"]] == [
        world.ids()["net"]
    ]


def test_a_request_that_never_lands_is_not_looked_for_for_ever(world):
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, method="POST", path="/networks")
    world.up(NETWORK)
    world.sleep(4000)
    world.up(NETWORK)
    sent = len(world.sandbox.requests)
    world.up(NETWORK)
    # The plan reads the network by its ID, and does not search for a duplicate.
    paths = [
        request.path for request in world.sandbox.requests[sent:] if request.service == "network"
    ]
    assert paths == [f"/v2.0/networks/{world.ids()['net']}"]


def test_a_foreign_object_of_the_same_name_is_never_adopted(world):
    body = {"network": {"name": "named"}}
    theirs = world.sandbox.call("network", "POST", "/v2.0/networks", body)["network"]["id"]
    world.sandbox.faults.inject(Fault.ERROR_BEFORE, method="POST", path="/networks")
    world.up(NETWORK)
    world.down()
    assert [network["id"] for network in world.sandbox.inventory()["network"]] == [theirs]


def test_a_bare_404_is_waited_out_on_create(world):
    world.sandbox.faults.start_late("network", 60)
    world.up(NETWORK)
    assert len(world.sandbox.inventory()["network"]) == 1


def test_a_bare_404_is_no_proof_of_deletion(world):
    world.up(NETWORK)
    world.sandbox.faults.start_late("network", 10_000)
    assert not world.try_down().ok
    assert world.states() == {"net": "DELETE_FAILED"}
    world.sandbox.faults.stop()
    world.down()
    assert world.sandbox.inventory() == {}
