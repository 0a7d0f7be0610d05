"""A session with no cloud and no state, for a dry run of a template alone."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import replace
from functools import cache

from stoker.engine.session import Session
from stoker.model.clock import now
from stoker.model.cloud import Cloud
from stoker.model.progress import Observer
from stoker.model.resource import GuestUrls, ResourceType
from stoker.model.stack import StackDetail
from stoker.operations.run import new_stack
from stoker.operations.workspace import Workspace
from stoker.resources import catalogue
from stoker.sandbox import Sandbox

STACK = "rehearsal"
SOFTWARE_CONFIG = "software_config"

# A real run sends these IDs without a lookup. A rehearsal must look them up to create the objects.
_BARE_IDS = {
    "AWS::EC2::EIP": {"InstanceId": "server"},
    "AWS::EC2::EIPAssociation": {
        "InstanceId": "server",
        "AllocationId": "floating_ip",
        "NetworkInterfaceId": "port",
    },
    "AWS::EC2::Subnet": {"VpcId": "network"},
    "AWS::ElasticLoadBalancing::LoadBalancer": {"Instances": "server", "Subnets": "subnet"},
    "OS::Heat::SoftwareDeployment": {"server": "server", "config": SOFTWARE_CONFIG},
    "OS::Heat::StructuredDeployment": {"server": "server", "config": SOFTWARE_CONFIG},
    "OS::Neutron::FloatingIPAssociation": {"floatingip_id": "floating_ip"},
    "OS::Neutron::LoadBalancer": {"members": "server"},
    "OS::Neutron::MeteringRule": {"metering_label_id": "metering_label"},
    "OS::Nova::FloatingIPAssociation": {"server_id": "server", "floating_ip": "floating_ip"},
}


class _AnyRegionSession(Session):
    def cloud(self, region: str | None = None) -> Cloud:
        return super().cloud()


@asynccontextmanager
async def offline_session() -> AsyncIterator[Session]:
    """A session in which every name and region is assumed to exist."""
    sandbox = Sandbox(clock=now, seed=STACK, admin=True)
    workspace = Workspace("sqlite://", sandbox=sandbox)
    try:
        cloud = await workspace.connect()
        yield _AnyRegionSession(
            new_stack(cloud, STACK),
            StackDetail(),
            (),
            catalogue=OfflineCatalogue(),
            cloud=cloud,
            documents=workspace.store.documents(cloud.project_id),
            guest_urls=GuestUrls(),
            observer=Observer(),
        )
    finally:
        await workspace.close()


class OfflineCatalogue:
    """Implements `TypeCatalogue`. A lookup returns the name unchanged, and there are no quotas."""

    def names(self) -> list[str]:
        return catalogue().names()

    def get(self, name: str) -> ResourceType | None:
        type = catalogue().get(name)
        return _with_id_lookups(type) if type and type.name in _BARE_IDS else type

    def is_built(self, name: str) -> bool:
        return catalogue().is_built(name)

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        return name

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int | None]:
        return {}


@cache
def _with_id_lookups(type: ResourceType) -> ResourceType:
    properties = dict(type.schema.properties)
    for name, kind in _BARE_IDS[type.name].items():
        plain = properties[name]
        items = plain.items and replace(plain.items, lookup=kind)
        properties[name] = replace(plain, items=items) if items else replace(plain, lookup=kind)
    altered = copy(type)
    altered.schema = replace(type.schema, properties=properties)
    return altered
