"""Finding Keystone's objects by ID, by name, or as `name{domain}`."""

import re
from dataclasses import dataclass

from stoker.model.cloud import Cloud, Collection
from stoker.model.errors import Ambiguous, Forbidden, NotFound
from stoker.resources.keystone import api
from stoker.resources.lookup import is_uuid

_IN_DOMAIN = re.compile(r"(?P<name>.+)\{(?P<domain>.+)\}")


@dataclass(frozen=True, slots=True)
class _Named:
    collection: Collection

    async def __call__(self, cloud: Cloud, given: str) -> str:
        try:
            return await self._search(cloud, given)
        except Forbidden:
            # Only an administrator may search, but any user may name their own project.
            if self.collection == api.PROJECTS and given == cloud.project_name:
                return cloud.project_id
            if is_uuid(given):
                return given
            raise

    async def _search(self, cloud: Cloud, given: str) -> str:
        kind, query = self.collection.item_key, {"name": given}
        if qualified := _IN_DOMAIN.fullmatch(given):
            query = {
                "name": qualified["name"],
                "domain_id": await domain(cloud, qualified["domain"]),
            }
        elif "/" not in given and given.strip(".") and await cloud.get(self.collection, given):
            return given
        # A region has no name, and Keystone refuses to search for one.
        listed = [] if self.collection == api.REGIONS else await cloud.list(self.collection, query)
        name = query["name"].lower()
        ids = [
            candidate["id"] for candidate in listed if str(candidate.get("name")).lower() == name
        ]
        if len(ids) > 1:
            raise Ambiguous(
                f"the name {given!r} fits {len(ids)} {kind}s: {', '.join(sorted(ids))}",
                hint=f"Give the ID, or name the domain as in {given}{{Default}}.",
            )
        if not ids:
            raise NotFound(f"there is no {kind} {given!r}", hint=f"See `openstack {kind} list`.")
        return str(ids[0])


domain = _Named(api.DOMAINS)
project = _Named(api.PROJECTS)
user = _Named(api.USERS)
group = _Named(api.GROUPS)
role = _Named(api.ROLES)
region = _Named(api.REGIONS)
service = _Named(api.SERVICES)
