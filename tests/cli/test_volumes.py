"""Volumes and servers that others use or have changed."""

from tests.support.compute import ManualChanges, booted_from, server, shared_volume
from tests.support.world import hot, ref, resource

VOLUME = {"volume": resource("OS::Cinder::Volume", size=1, image="cirros")}


def test_down_keeps_the_volume_of_a_foreign_shelved_server(stoker, cloud):
    stoker.up(hot(VOLUME))
    stoker.write(hot({"server": server()}), "other.yaml")
    stoker("up other -t other.yaml --sandbox --yes")
    hand, volume = ManualChanges(cloud), stoker.ids()["volume"]
    id = stoker.json("resources other")[0]["physical_resource_id"]
    hand.shelve_with(id, volume)
    assert f"server remove volume {id} {volume}" in stoker("down demo --sandbox --yes", 1).output
    assert hand.volume(volume)["status"] == "reserved"


def test_one_attachment_of_a_shared_volume_is_removed(stoker, cloud):
    hand = ManualChanges(cloud)
    kind = hand.multiattach_type()
    stoker.up(hot(shared_volume(kind, "first", "second")))
    assert "retain" not in stoker.up(hot(shared_volume(kind, "first"))).output
    assert hand.attached_to(stoker.ids()["volume"]) == [stoker.ids()["first"]]


def test_a_grown_volume_is_not_offered_for_repair(stoker, cloud):
    stoker.up(hot(VOLUME))
    ManualChanges(cloud).grow(stoker.ids()["volume"], 2)
    shown = stoker("drift demo --sandbox").output
    assert "put 2 in the template" in shown
    assert "--repair" not in shown
    assert "put 2 in the template" in stoker.up(hot(VOLUME), "--repair", status=1).output


def test_a_replacement_on_train_keeps_the_volume(stoker, cloud):
    cloud.assume("trait", "train")
    for text in "12":
        stoker.up(
            hot(VOLUME | {"server": booted_from(ref("volume"), user_data=text)}),
            "--allow-data-loss",
        )
    assert ManualChanges(cloud).attached_to(stoker.ids()["volume"]) == [stoker.ids()["server"]]


def test_foreign_metadata_stays(stoker, cloud):
    stoker.up(hot({"server": server(metadata={"old": "1"})}))
    hand, id = ManualChanges(cloud), stoker.ids()["server"]
    hand.nova("POST", f"/servers/{id}/metadata", {"metadata": {"theirs": "1"}})
    stoker.up(hot({"server": server(metadata={"new": "1"})}))
    assert hand.server(id)["metadata"] == {"new": "1", "theirs": "1"}
