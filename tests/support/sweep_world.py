"""The fixtures for tests of `sweep` and of `down`'s blockers."""

import json

import pytest

from stoker.cloud import connect
from stoker.stacks import Selection
from tests.support.object_builder import CLUSTER_KEY, Builder
from tests.support.world import World


class SyncBuilder:
    """A `Builder` for tests that are not async."""

    def __init__(self, world, entry):
        self._world = world
        self._builder = Builder(world.run(connect(entry, transport=world.sandbox)))

    def __getattr__(self, name):
        method = getattr(self._builder, name)
        return lambda *args, **kwargs: self._world.run(method(*args, **kwargs))

    def close(self):
        self._world.run(self._builder.cloud.close())


class SweepWorld(World):
    """A world with objects that belong to no stack. `create` builds them as the world's user."""

    def __init__(self, folder, **options):
        super().__init__(**options)
        self.skip_services = []
        self._folder = folder
        self._builders = []
        self.create = self.builder_for(options.get("cloud") or "lab")

    def builder_for(self, cloud):
        self._builders.append(
            SyncBuilder(self, self.sandbox.credentials(cloud) if self.sandbox else cloud)
        )
        return self._builders[-1]

    def close(self):
        for builder in self._builders:
            builder.close()
        super().close()

    def installer_directory(self, id):
        metadata = {"infraID": id, "openstack": {"identifier": {CLUSTER_KEY: id}}}
        (self._folder / "metadata.json").write_text(json.dumps(metadata))
        return str(self._folder)

    def _selection(self, cluster=None, **given):
        if self.sandbox:
            self.sandbox.requests.clear()
        given.setdefault("skip_services", self.skip_services)
        return Selection(
            **given | ({"openshift": self.installer_directory(cluster)} if cluster else {})
        )

    def dry_run(self, **given):
        async def look():
            async with self.stacks.prepare_sweep(self._selection(**given)) as pending:
                return pending.plan

        return self.run(look())

    def try_sweep(self, *, timeout=3600, **given):
        return self.run(self.stacks.sweep(self._selection(**given), timeout=timeout))

    def sweep(self, *, ok=True, **given):
        """Fails the test if the cloud refuses any request."""
        sweep = self.try_sweep(**given)
        assert sweep.ok is ok, (sweep.having("blocked", "failed"), sweep.unread, sweep.stopped)
        assert not self.sandbox or self.sandbox.requests.refused_writes == []
        return sweep

    def plan_down(self, **options):
        async def look():
            async with self.stacks.prepare_down(self.name, **options) as pending:
                return pending.plan

        return self.run(look())

    def left(self):
        """The IDs of the sandbox's objects by kind, without Neutron's default groups and rules."""
        found = {
            kind: {row["id"] for row in rows if row.get("name") != "default"}
            for kind, rows in self.sandbox.inventory().items()
            if kind not in ("security_group_rule", "segment")
        }
        return {kind: ids for kind, ids in found.items() if ids}


@pytest.fixture
def new_sweep_world(tmp_path):
    worlds = []

    def new_sweep_world(**options):
        worlds.append(SweepWorld(tmp_path, **options))
        return worlds[-1]

    yield new_sweep_world
    for world in worlds:
        world.close()


@pytest.fixture
def world(new_sweep_world):
    return new_sweep_world()


@pytest.fixture
def create(world):
    return world.create
