"""Other users in the project who use the stack's objects. Their requests have no faults."""

from contextlib import suppress

from stoker.sandbox import Refusal
from tests.simulation import oracle
from tests.simulation.drivers import without_faults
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
        for request in requests:
            id = request.path.rpartition("/")[2]
            assert not (request.is_write and id == self._port), (
                f"touched the second stack: {request}"
            )
            is_deleted = request.method == "DELETE" and id in self._used
            assert not is_deleted, f"tried to delete what the second stack uses: {request}"

    def leave(self):
        with without_faults(self._world.sandbox):
            self._world.down(name=self.NAME)


class OtherUsersServer:
    """A server that is in no stack. It attaches one of the stack's volumes, and is shelved."""

    def __init__(self, world, volume):
        self._world, self._volume = world, volume["id"]
        names = oracle.images_and_flavors(world.sandbox)
        server = {"name": "other", "imageRef": names["cirros"], "flavorRef": names["m1.tiny"]}
        created = _nova(world, "POST", "", {"server": {**server, "networks": "none"}})
        self._id = created["server"]["id"]
        attachment = {"volumeAttachment": {"volumeId": self._volume}}
        _nova(world, "POST", f"/{self._id}/os-volume_attachments", attachment)
        _nova(world, "POST", f"/{self._id}/action", {"shelve": None})

    def assert_unharmed(self, requests):
        for request in requests:
            assert not (request.is_write and self._id in request.path), (
                f"touched another user's server: {request}"
            )
        volume = oracle.inventory(self._world.sandbox)["volumes"].get(self._volume, {})
        assert volume.get("status") == "reserved", "another user's shelved server lost its volume"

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
