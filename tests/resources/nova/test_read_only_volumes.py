"""A change to `read_only` detaches a volume, so it must not reach other people's servers."""

import pytest

from stoker.model.errors import TemplateError
from tests.support.disks import server
from tests.support.world import hot, ref, resource


def volume(read_only):
    return {"disk": resource("OS::Cinder::Volume", size=1, read_only=read_only)}


def attachment(server_id, volume_id):
    link = resource("OS::Cinder::VolumeAttachment", instance_uuid=server_id, volume_id=volume_id)
    return {"link": link}


def test_a_volume_is_not_detached_from_the_server_of_another_stack(world):
    world.up(hot(volume(False)))
    link = attachment(ref("server"), world.ids()["disk"])
    world.up(hot({"server": server()} | link), name="other")
    writes = len(world.sandbox.requests.writes)
    with pytest.raises(TemplateError, match=world.ids("other")["server"]):
        world.up(hot(volume(True)))
    assert len(world.sandbox.requests.writes) == writes


def test_a_stack_may_detach_a_volume_that_it_attached(world):
    world.up(hot({"server": server()}), name="other")
    link = attachment(world.ids("other")["server"], ref("disk"))
    world.up(hot(volume(False) | link))
    world.up(hot(volume(True) | link))
    assert world.drift() == []
