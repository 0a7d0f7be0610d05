"""Finding Cinder's objects by name, and reading how much of its quota is free."""

from dataclasses import replace

from stoker.model.cloud import Cloud
from stoker.resources.cinder import api
from stoker.resources.lookup import ByName
from stoker.resources.quota import free_of

volume = ByName("volume", replace(api.VOLUMES, detail_path=None))
snapshot = ByName("volume snapshot", api.SNAPSHOTS)
backup = ByName("volume backup", api.BACKUPS)
qos_specs = ByName("QoS specs", api.QOS_SPECS, filtered=False)

_listed_type = ByName("volume type", api.TYPES, filtered=False)
_LIMITS = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
}


async def volume_type(cloud: Cloud, name: str) -> str:
    """Cinder lists private types only on request."""
    for volume_type in await cloud.list(api.TYPES, {"is_public": "None"}):
        if name in (volume_type["id"], volume_type["name"]):
            return str(volume_type["id"])
    return await _listed_type(cloud, name)


async def free_quota(cloud: Cloud) -> dict[str, int | None]:
    return await free_of(cloud, api.STORAGE, _LIMITS)
