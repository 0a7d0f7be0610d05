"""Others in the project who use what the story's stack has made. Faults do not reach them."""

from contextlib import suppress

from stoker.sandbox import Refusal
from tests.simulation import oracle
from tests.simulation.entrances import without_faults
from tests.support.world import hot, resource

_NOVA = {"openstack-api-version": "compute 2.60"}


class SecondStack:
    """A stack in the same state, with a port on the first stack's subnet."""

    NAME = "tenant"

    def __init__(self, world, subnet):
        self._world = world
        self._used = {subnet["id"], subnet["network_id"]}
        port = resource(
            "OS::Neutron::Port", network=subnet["network_id"], fixed_ips=[{"subnet": subnet["id"]}]
        )
        with without_faults(world.sandbox):
            world.up(hot({"port": port}), name=self.NAME)
        self._port = world.ids(self.NAME)["port"]

    def assert_unharmed(self, requests):
        for each in requests:
            id = each.path.rpartition("/")[2]
            assert not (each.is_write and id == self._port), f"touched the second stack: {each}"
            is_deleted = each.method == "DELETE" and id in self._used
            assert not is_deleted, f"tried to delete what the second stack uses: {each}"

    def leave(self):
        with without_faults(self._world.sandbox):
            self._world.down(name=self.NAME)


class ShelvedStranger:
    """A server that is in no stack. It attaches one of the stack's volumes, and is shelved."""

    def __init__(self, world, volume):
        self._world, self._volume = world, volume["id"]
        names = oracle.images_and_flavors(world.sandbox)
        server = {"name": "stranger", "imageRef": names["cirros"], "flavorRef": names["m1.tiny"]}
        made = _nova(world, "POST", "", {"server": {**server, "networks": "none"}})
        self._id = made["server"]["id"]
        attachment = {"volumeAttachment": {"volumeId": self._volume}}
        _nova(world, "POST", f"/{self._id}/os-volume_attachments", attachment)
        _nova(world, "POST", f"/{self._id}/action", {"shelve": None})

    def assert_unharmed(self, requests):
        for each in requests:
            assert not (each.is_write and self._id in each.path), f"touched the stranger: {each}"
        volume = oracle.inventory(self._world.sandbox)["volumes"].get(self._volume, {})
        assert volume.get("status") == "reserved", "a stranger's shelved server lost its volume"

    def leave(self):
        _nova(self._world, "DELETE", f"/{self._id}")


def shelve(world, server):
    with suppress(Refusal):  # The server may be busy with the work of a killed run.
        _nova(world, "POST", f"/{server['id']}/action", {"shelve": None})


def unshelve_all(world):
    for server in oracle.inventory(world.sandbox)["servers"].values():
        if server["status"].startswith("SHELVED"):
            _nova(world, "POST", f"/{server['id']}/action", {"unshelve": None})


def _nova(world, method, path, body=None):
    reply = world.sandbox.call("compute", method, f"/v2.1/servers{path}", body, headers=_NOVA)
    world.sleep(5)
    return reply
