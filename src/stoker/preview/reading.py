"""Reads a `Project` from a cloud. It sends only GET requests, for all kinds concurrently."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Set
from contextlib import suppress
from itertools import chain

from stoker.cloud.stack_marks import is_mark
from stoker.model.cloud import Cloud, Json, Query
from stoker.model.errors import CloudError, Forbidden, Gone
from stoker.preview.kinds import ALL_KINDS, CHILD_KINDS, KINDS, RULE
from stoker.preview.project import Project
from stoker.resources.barbican.api import BARBICAN, LONGEST_PAGE
from stoker.resources.lookup import owner_of

_IDS_PER_QUERY = 50
_PARENTS = {name: kind.parent for name, kind in CHILD_KINDS.items()} | {RULE: "security group"}


async def read_project(
    cloud: Cloud, kinds: Iterable[str] = ALL_KINDS, expected: Mapping[str, Set[str]] | None = None
) -> Project:
    """Reads these kinds and their parents. A kind that fails is noted in `Project.unread`.

    A member gets every object that the cloud shows. An admin can see the whole cloud, so gets other
    projects' ports only on the networks that this project can use, with their security groups.
    `expected` has IDs by kind, which are read one by one if the listing lacks them.
    """
    wanted = set(kinds)
    if unknown := wanted.difference(ALL_KINDS):
        raise ValueError(f"unknown kinds: {sorted(unknown)}")
    wanted |= {_PARENTS[kind] for kind in wanted & _PARENTS.keys()}
    wanted |= {"network"} if "port" in wanted else set()
    reader = _Reader(cloud)
    await asyncio.gather(*(reader.read(kind) for kind in KINDS if kind in wanted))
    await asyncio.gather(*(reader.read_unlisted(*ids) for ids in (expected or {}).items()))
    if "admin" in cloud.roles and "port" in wanted:
        await reader.read_neighbours(wanted)
    await asyncio.gather(*(reader.read_children(kind) for kind in CHILD_KINDS if kind in wanted))
    project = reader.project
    if RULE in wanted:
        for group in project.of("security group"):
            project.add_all(RULE, group.get("security_group_rules") or ())
    for child, parent in _PARENTS.items():
        if child in wanted and parent in project.unread:
            project.unread[child] = project.unread[parent]
    return project


class _Reader:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self.project = Project(cloud.project_id)

    async def read(self, kind: str, queries: Iterable[Query] | None = None) -> None:
        await self._noting_failure(kind, self._list(kind, queries))

    async def read_unlisted(self, kind: str, ids: Set[str]) -> None:
        """Listings omit some objects, such as a private flavor or a soft-deleted server."""

        async def read_one(id: str) -> None:
            with suppress(Forbidden):
                self._add(kind, await self._cloud.get(KINDS[kind].collection, id))

        if kind not in self.project.unread and await self._is_offered(kind):
            missing = sorted(ids - self.project.ids(kind))
            await asyncio.gather(*(self._noting_failure(kind, read_one(id)) for id in missing))

    async def read_children(self, kind: str) -> None:
        child = CHILD_KINDS[kind]

        async def children_of(parent: Json) -> None:
            with suppress(Gone):
                listed = await self._cloud.list(child.collection(parent["id"]))
                self.project.add_all(
                    kind, (body | {child.parent_key: parent["id"]} for body in listed)
                )

        parents = filter(child.has_children, self.project.of(child.parent))
        await asyncio.gather(*(self._noting_failure(kind, children_of(one)) for one in parents))

    async def read_neighbours(self, wanted: set[str]) -> None:
        """Reads the other projects' objects that an admin's filtered listings left out."""
        project = self.project
        networks = {port["network_id"] for port in project.of("port")} | {
            network["id"]
            for network in project.of("network")
            if owner_of(network) == project.id
            or network.get("shared")
            or network.get("router:external")
        }
        await self.read("port", _in_batches("network_id", networks))
        if "floating IP" in wanted:
            await self.read("floating IP", _in_batches("floating_network_id", networks))
        if "security group" in wanted:
            used = {id for port in project.of("port") for id in port.get("security_groups") or ()}
            missing = used - project.ids("security group")
            await self.read("security group", _in_batches("id", missing))

    async def _noting_failure(self, kind: str, reading: Awaitable[None]) -> None:
        try:
            await reading
        except CloudError as error:
            self.project.unread[kind] = error.message

    async def _is_offered(self, name: str) -> bool:
        service, extension = KINDS[name].collection.service, KINDS[name].extension
        if not self._cloud.endpoint(service):
            return False
        # Neutron's 404 for a missing extension looks like the reply of a service that is starting.
        return not extension or await self._cloud.supports(service, extension)

    async def _list(self, kind: str, queries: Iterable[Query] | None) -> None:
        if await self._is_offered(kind):
            queries = self._queries(kind) if queries is None else queries
            listings = (self._cloud.list(KINDS[kind].collection, query) for query in queries)
            for body in chain.from_iterable(await asyncio.gather(*listings)):
                self._add(kind, body)

    def _add(self, kind: str, body: Json | None) -> None:
        if body is None or is_mark(body):
            return
        if "DELETED" not in (body.get("status"), body.get("provisioning_status")):
            self.project.add(kind, body, str(body[KINDS[kind].collection.id_key]))

    def _queries(self, kind: str) -> list[Query]:
        if KINDS[kind].is_numerous and "admin" in self._cloud.roles:
            return [{"project_id": self.project.id}]
        if kind in ("flavor", "volume type"):
            return [{"is_public": "None"}]  # An admin otherwise gets only the public ones.
        if kind == "image":
            filters: list[Json] = [{}, {"os_hidden": True}, {"visibility": "community"}]
            return [{"limit": 1000, **wanted} for wanted in filters]
        if KINDS[kind].collection.service == BARBICAN:
            return [{"limit": LONGEST_PAGE}]
        return [{"format": "json"}] if kind == "container" else [{}]


def _in_batches(field: str, ids: set[str]) -> list[Query]:
    ordered = sorted(ids)
    starts = range(0, len(ordered), _IDS_PER_QUERY)
    return [{field: ordered[start : start + _IDS_PER_QUERY]} for start in starts]
