"""Finding Nova's objects by name, and reading how much of its quota is free."""

from dataclasses import replace

from stoker.model.cloud import Cloud
from stoker.model.errors import NotFound
from stoker.resources.lookup import ByName
from stoker.resources.nova import api
from stoker.resources.quota import free_of

flavor = ByName("flavor", replace(api.FLAVORS, detail_path=None), filtered=False)
server = ByName("server", replace(api.SERVERS, detail_path=None), filtered=False)
server_group = ByName("server group", api.SERVER_GROUPS, filtered=False)

_LIMITS = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
    "server_groups": ("maxServerGroups", "totalServerGroupsUsed"),
}


async def keypair(cloud: Cloud, name: str) -> str:
    if await cloud.get(api.KEYPAIRS, name):
        return name
    reply = await cloud.request(api.COMPUTE, "GET", api.KEYPAIRS.path)
    names = sorted(keypair["keypair"]["name"] for keypair in reply.json["keypairs"])
    raise NotFound(
        f"the user has no key pair {name!r}",
        hint=f"The user has: {', '.join(names[:10])}."
        if names
        else "Add one with `openstack keypair create`.",
    )


async def free_quota(cloud: Cloud) -> dict[str, int | None]:
    # With unified limits, Nova reports 0 for a limit that is not registered, and may ignore it.
    return await free_of(cloud, api.COMPUTE, _LIMITS, zero_is_unsure=True)
