"""Manila's collections."""

from dataclasses import replace

from stoker.model.cloud import Cloud, Collection, Json
from stoker.resources.lookup import ByName
from stoker.resources.rest import item_path

MANILA = "shared-file-system"
VERSION = "2.45"
"""The first microversion that lists access rules by GET.

From 2.51 a share network has several subnets.
"""


def _collection(path: str, item: str) -> Collection:
    return Collection(MANILA, path, item, f"{item}s", f"{path}/detail", VERSION)


SHARES = _collection("/shares", "share")
SNAPSHOTS = _collection("/snapshots", "snapshot")
NETWORKS = _collection("/share-networks", "share_network")
SERVICES = _collection("/security-services", "security_service")
RULES = Collection(MANILA, "/share-access-rules", "access", "access_list", microversion=VERSION)
MESSAGES = Collection(MANILA, "/messages", "message", "messages", microversion=VERSION)
TYPES = replace(_collection("/types", "share_type"), detail_path="/types?is_public=all")

type_by_name = ByName("share type", TYPES, filtered=False)
network_by_name = ByName("share network", NETWORKS)
snapshot_by_name = ByName("share snapshot", SNAPSHOTS)
service_by_name = ByName("security service", SERVICES)


async def act(cloud: Cloud, among: Collection, id: str, action: str, body: Json) -> None:
    path = f"{item_path(among, id)}/action"
    await cloud.request(MANILA, "POST", path, json={action: body}, microversion=VERSION)
