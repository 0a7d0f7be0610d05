"""Volumes and servers that others use or have changed."""

from tests.support.compute import ManualChanges, booted_from, server, shared_volume
from tests.support.world import hot, ref, resource

VOLUME = {"volume": resource("OS::Cinder::Volume", size=1, image="cirros")}


def test_a_delete_keeps_the_volume_of_a_foreign_shelved_server(service, api):
    stack, other = api.create(hot(VOLUME)), api.create(hot({"server": server()}), "other")
    hand, volume = ManualChanges(service.sandbox), api.ids(stack)["volume"]
    hand.shelve_with(api.ids(other)["server"], volume)
    api("DELETE", stack, status=204)
    assert "volume attachment" in api.settles(stack, "DELETE_FAILED")["stack_status_reason"]
    assert hand.volume(volume)["status"] == "reserved"


def test_one_attachment_of_a_shared_volume_is_removed(service, api):
    hand = ManualChanges(service.sandbox)
    kind = hand.multiattach_type()
    stack = api.create(hot(shared_volume(kind, "first", "second")))
    api.update(stack, hot(shared_volume(kind, "first")))
    assert hand.attached_to(api.ids(stack)["volume"]) == [api.ids(stack)["first"]]


def test_converge_does_not_claim_to_shrink_a_volume(service, api):
    stack = api.create(hot(VOLUME))
    ManualChanges(service.sandbox).grow(api.ids(stack)["volume"], 2)
    shown = api.update(stack, hot(VOLUME), "UPDATE_FAILED", converge=True)
    assert "cannot shrink" in shown["stack_status_reason"]


def test_a_replacement_on_train_keeps_the_volume(service, api):
    service.sandbox.assume("trait", "train")
    first, second = (
        hot(VOLUME | {"server": booted_from(ref("volume"), user_data=text)}) for text in "12"
    )
    api.update(stack := api.create(first), second)
    ids = api.ids(stack)
    assert ManualChanges(service.sandbox).attached_to(ids["volume"]) == [ids["server"]]


def test_foreign_metadata_stays(service, api):
    stack = api.create(hot({"server": server(metadata={"old": "1"})}))
    hand, id = ManualChanges(service.sandbox), api.ids(stack)["server"]
    hand.nova("POST", f"/servers/{id}/metadata", {"metadata": {"theirs": "1"}})
    api.update(stack, hot({"server": server(metadata={"new": "1"})}))
    assert hand.server(id)["metadata"] == {"new": "1", "theirs": "1"}
