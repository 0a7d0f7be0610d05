"""Catalogues for rehearsing, in which a name that is looked up need not exist beforehand."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import cache

from stoker.guests import configs
from stoker.model.cloud import Cloud
from stoker.model.errors import NotFound
from stoker.model.rehearsal import Assumption
from stoker.model.resource import ResourceType
from stoker.rehearsal.environment import Stage
from stoker.resources import catalogue
from stoker.sandbox import Refusal, Sandbox

_CONFIG = "software_config"
# A real run passes these IDs on as they stand. Here the objects have to be there first.
_BARE_IDS = {
    "AWS::EC2::EIP": {"InstanceId": "server"},
    "AWS::EC2::EIPAssociation": {
        "InstanceId": "server",
        "AllocationId": "floating_ip",
        "NetworkInterfaceId": "port",
    },
    "AWS::EC2::Subnet": {"VpcId": "network"},
    "AWS::ElasticLoadBalancing::LoadBalancer": {"Instances": "server", "Subnets": "subnet"},
    "OS::Heat::SoftwareDeployment": {"server": "server", "config": _CONFIG},
    "OS::Heat::StructuredDeployment": {"server": "server", "config": _CONFIG},
    "OS::Neutron::FloatingIPAssociation": {"floatingip_id": "floating_ip"},
    "OS::Neutron::LoadBalancer": {"members": "server"},
    "OS::Neutron::MeteringRule": {"metering_label_id": "metering_label"},
    "OS::Nova::FloatingIPAssociation": {"server_id": "server", "floating_ip": "floating_ip"},
}
_IN_EVERY_PROJECT = Assumption("security_group", "default")


class Credulous:
    """Takes every name as it stands, and knows of no quota. Implements `Catalogue`."""

    def names(self) -> list[str]:
        return catalogue().names()

    def get(self, name: str) -> ResourceType | None:
        found = catalogue().get(name)
        return _looking_up_ids(found) if found and found.name in _BARE_IDS else found

    def is_built(self, name: str) -> bool:
        return catalogue().is_built(name)

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        return name

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int]:
        return {}


class Assuming(Credulous):
    """Adds to the stage whatever is looked up, if it is for the author's cloud to provide."""

    def __init__(self, stage: Stage, is_foreign: Callable[[Assumption], bool]) -> None:
        self.assumed: dict[Assumption, str] = {}
        """With the ID of each."""
        self._stage = stage
        self._is_foreign = is_foreign

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        wanted = Assumption(kind, name)
        if kind == _CONFIG and self._is_foreign(wanted):
            configs.create(self._stage.store.documents(cloud.project_id), {}, id=name)
            self.assumed[wanted] = name
        is_assumable = kind in Sandbox.assumable_kinds() and self._is_foreign(wanted)
        try:
            id = await catalogue().lookup(cloud, kind, name)
        except NotFound:
            if not is_assumable:
                raise
            return self.assume(wanted)
        if not is_assumable or wanted == _IN_EVERY_PROJECT or self._stage.sandbox.has_made(id):
            return id
        # The seed's `private` is not the author's, so it too must hold any address.
        return self.assume(wanted)

    def assume(self, wanted: Assumption) -> str:
        try:
            id = self._stage.sandbox.assume(wanted.kind, wanted.name)
        except Refusal as refusal:
            raise NotFound(f"no {wanted.noun} can be named {wanted.name!r}") from refusal
        self.assumed[wanted] = id
        return id


@cache
def _looking_up_ids(type: ResourceType) -> ResourceType:
    properties = dict(type.schema.properties)
    for name, kind in _BARE_IDS[type.name].items():
        plain = properties[name]
        items = plain.items and replace(plain.items, lookup=kind)
        properties[name] = replace(plain, items=items) if items else replace(plain, lookup=kind)
    altered = copy(type)
    altered.schema = replace(type.schema, properties=properties)
    return altered
