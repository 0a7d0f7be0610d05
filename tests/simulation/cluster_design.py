"""A design that also has a group of workers, shaped like Magnum's, and a multiattach volume."""

import itertools
import json
from dataclasses import dataclass, field

from tests.simulation.designs import Design
from tests.support.world import hot, ref, resource

MULTIATTACH = "multiattach"
"""The volume type."""
SETUP_SECONDS = 30

_WORKER = hot(
    {
        "server": resource(
            "OS::Nova::Server",
            flavor="m1.tiny",
            image="cirros",
            networks=[{"allocate_network": "none"}],
            metadata={"worker": {"get_param": "index"}},
        ),
        "setup": resource("OS::Heat::Delay", depends_on="server", min_wait=SETUP_SECONDS),
    },
    {"OS::stack_id": ref("server")},
    parameters={"index": {"type": "string"}},
)


@dataclass
class ClusterDesign(Design):
    workers: int = 0
    removed: dict = field(default_factory=dict)
    """The server's ID of each worker that has been removed, by the worker's name."""
    sharers: set = field(default_factory=set)
    """The hosts that the multiattach volume is attached to."""
    has_archive: bool = False
    """A volume that the stack does not attach, so another user's server can attach it."""

    @classmethod
    def draw(cls, random, traits):
        design = super().draw(random, traits)
        design.workers = random.choice([0, 0, 1])
        design.has_archive = random.random() < 0.6
        if random.random() < 0.3:
            design.hosts.setdefault("h1", {**design.hosts["h0"], "address": None})
            for host in design.hosts.values():
                host["server"] = True
            design.sharers = set(design.hosts)
        return design

    def mutated(self, random):
        design = super().mutated(random)
        if design.sharers and random.random() < 0.6:
            design.sharers ^= {random.choice(["h0", "h1"])}
        design.has_archive ^= random.random() < 0.3
        return design

    def worker_names(self):
        names = (name for name in map(str, itertools.count()) if name not in self.removed)
        return list(itertools.islice(names, self.workers))

    def attached_sharers(self):
        return [name for name in sorted(self.sharers) if self.hosts.get(name, {}).get("server")]

    def source(self):
        source = super().source()
        source.files["worker.yaml"] = json.dumps(_WORKER)
        return source

    def roles(self):
        roles = super().roles()
        if self.workers or self.removed:
            roles["workers"] = resource(
                "OS::Heat::ResourceGroup",
                count=self.workers,
                removal_policies=[{"resource_list": list(self.removed.values())}],
                resource_def=resource("worker.yaml", index="%index%"),
            )
        if self.has_archive:
            roles["archive"] = resource("OS::Cinder::Volume", size=1)
        if self.sharers:
            roles["common"] = resource("OS::Cinder::Volume", size=1, volume_type=MULTIATTACH)
        for name in self.attached_sharers():
            roles[f"{name}_common"] = resource(
                "OS::Cinder::VolumeAttachment",
                instance_uuid=ref(self.name(f"{name}_server")),
                volume_id=ref(self.name("common")),
            )
        return roles

    def name(self, role):
        """The group keeps its name, since a rename would replace all of its members."""
        return role if role == "workers" else super().name(role)

    def _is_nested(self, role):
        return role != "workers" and super()._is_nested(role)
