"""Finds the servers and volumes that were made from an image.

On a store such as Ceph their disks are clones, and Glance cannot delete the image before them.
"""

from contextlib import suppress

from stoker.model.cloud import Cloud, Collection, Json, Query
from stoker.model.errors import Blocker, CloudError
from stoker.resources.cinder.api import VOLUMES
from stoker.resources.nova.api import SERVERS, TASK


async def clones_of(cloud: Cloud, image_id: str) -> list[Blocker]:
    """Only this project's clones can be seen. Clones that are being deleted are left out."""
    servers = [
        Blocker("server", server["id"], server["name"])
        for server in await _list_if_possible(cloud, SERVERS, {"image": image_id})
        if (server["image"] or {}).get("id") == image_id and server.get(TASK) != "deleting"
    ]
    return servers + [
        Blocker("volume", volume["id"], volume["name"] or "")
        for volume in await _list_if_possible(cloud, VOLUMES, {})
        if (volume.get("volume_image_metadata") or {}).get("image_id") == image_id
        and volume["status"] != "deleting"
    ]


async def _list_if_possible(cloud: Cloud, collection: Collection, query: Query) -> list[Json]:
    """A failure here must not hide Glance's own error."""
    with suppress(CloudError):
        return await cloud.list(collection, query)
    return []
