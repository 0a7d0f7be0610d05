"""Creates a temporary lab project with the same initial objects as the sandbox's project."""

import uuid
from collections import Counter
from collections.abc import AsyncIterator, Container
from contextlib import asynccontextmanager

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from stoker.cloud import connect
from stoker.model.cloud import Cloud, Collection
from stoker.stacks import Selection, Stacks

_NEUTRON = ("networks", "subnets", "ports", "routers", "floatingips", "security-groups", "trunks")
_LISTINGS = [
    *(Collection("network", f"/{name}", None, name.replace("-", "_")) for name in _NEUTRON),
    Collection("compute", "/servers", None, "servers"),
    Collection("compute", "/os-keypairs", None, "keypairs"),
    Collection("compute", "/os-server-groups", None, "server_groups"),
    Collection("block-storage", "/volumes", None, "volumes"),
    Collection("load-balancer", "/lbaas/loadbalancers", None, "loadbalancers"),
    Collection("dns", "/zones", None, "zones"),
    Collection("key-manager", "/secrets", None, "secrets"),
    Collection("key-manager", "/containers", None, "containers"),
    Collection("key-manager", "/orders", None, "orders"),
]
INITIAL_OBJECTS = Counter(networks=1, subnets=1, ports=1, routers=1, security_groups=1, keypairs=1)
_QUOTAS = {
    ("network", "/quotas", "quota"): (
        *("network", "subnet", "port", "router", "floatingip"),
        *("security_group", "security_group_rule"),
    ),
    ("compute", "/os-quota-sets", "quota_set"): ("instances", "cores", "ram", "server_groups"),
    ("block-storage", "/os-quota-sets", "quota_set"): ("volumes", "gigabytes"),
}


async def count_objects(cloud: Cloud, services: Container[str]) -> Counter[str]:
    """How many objects of each kind the project has, by the services' own listings."""
    counts = Counter()
    for kind in (listing for listing in _LISTINGS if listing.service in services):
        query = {"project_id": cloud.project_id} if kind.service == "network" else None
        counts[kind.list_key] = len(await cloud.list(kind, query))
    if "object-store" in services:
        account = await cloud.request("object-store", "GET", "", query={"format": "json"})
        counts["swift containers"] = len(account.json or ())
    return counts


@asynccontextmanager
async def temporary_project(admin_entry: dict) -> AsyncIterator[dict]:
    """Yield the clouds.yaml entry of a new member of a new project."""
    name, password = f"corpus-{uuid.uuid4().hex[:8]}", uuid.uuid4().hex
    async with await connect(admin_entry) as admin:
        project = await _create(admin, "identity", "project", name=name, domain_id="default")
        user = await _create(admin, "identity", "user", name=name, password=password)
        [role] = await admin.list(
            Collection("identity", "/roles", None, "roles"), {"name": "member"}
        )
        await admin.request(
            "identity", "PUT", f"/projects/{project}/users/{user}/roles/{role['id']}"
        )
        for (service, path, key), names in _QUOTAS.items():
            unlimited = {key: dict.fromkeys(names, -1)}
            await admin.request(service, "PUT", f"{path}/{project}", json=unlimited)
        login = {"username": name, "password": password, "project_name": name}
        entry = admin_entry | {"auth": admin_entry["auth"] | login}
        try:
            await _create_initial_objects(entry)
            yield entry
        finally:
            async with Stacks("sqlite://", cloud=entry) as stacks:
                await stacks.sweep(Selection(project=name))
            groups = Collection("network", "/security-groups", None, "security_groups")
            for group in await admin.list(groups, {"project_id": project}):
                await admin.request("network", "DELETE", f"{groups.path}/{group['id']}")
            for service, path, _ in _QUOTAS:
                await admin.request(service, "DELETE", f"{path}/{project}")
            await admin.request("identity", "DELETE", f"/users/{user}")
            await admin.request("identity", "DELETE", f"/projects/{project}")


async def _create_initial_objects(entry: dict) -> None:
    async with await connect(entry) as cloud:
        networks = Collection("network", "/networks", None, "networks")
        [public] = await cloud.list(networks, {"name": "public"})
        network = await _create(cloud, "network", "network", name="private")
        addressing = {"network_id": network, "cidr": "10.0.0.0/22", "ip_version": 4}
        subnet = await _create(cloud, "network", "subnet", name="private-subnet", **addressing)
        gateway = {"external_gateway_info": {"network_id": public["id"]}}
        router = await _create(cloud, "network", "router", name="router", **gateway)
        path = f"/routers/{router}/add_router_interface"
        await cloud.request("network", "PUT", path, json={"subnet_id": subnet}, repeatable=False)
        key = Ed25519PrivateKey.generate().public_key()
        text = key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
        pair = {"keypair": {"name": "default", "public_key": text.decode()}}
        await cloud.request("compute", "POST", "/os-keypairs", json=pair)


async def _create(cloud: Cloud, service: str, kind: str, **fields: object) -> str:
    reply = await cloud.request(service, "POST", f"/{kind}s", json={kind: fields})
    return reply.json[kind]["id"]
