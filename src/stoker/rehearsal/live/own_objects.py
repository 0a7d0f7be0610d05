"""Adds the details that take one request for each object, and so are read only for the stack's."""

import asyncio
from collections.abc import Set
from typing import NamedTuple

from stoker.model.cloud import Cloud, Json
from stoker.preview.kinds import KINDS
from stoker.preview.project import Project
from stoker.resources.rest import item_path
from stoker.resources.swift import api as swift


class _AccessList(NamedTuple):
    path: str
    key: str
    exists_if: tuple[str, object]
    """A field of the object, and the value with which the object has the list."""


ACCESS_LISTS = {
    "flavor": _AccessList(
        "os-flavor-access", "flavor_access", ("os-flavor-access:is_public", False)
    ),
    "volume type": _AccessList("os-volume-type-access", "volume_type_access", ("is_public", False)),
    "image": _AccessList("members", "members", ("visibility", "shared")),
}


async def add_access_lists(cloud: Cloud, project: Project, kind: str, own: Set[str]) -> None:
    """The projects that may use an object go under its key `access_list`."""
    access, collection = ACCESS_LISTS[kind], KINDS[kind].collection
    field, value = access.exists_if

    async def add(body: Json) -> None:
        path = f"{item_path(collection, body['id'])}/{access.path}"
        reply = await cloud.request(collection.service, "GET", path)
        project.add(kind, body | {"access_list": reply.json[access.key]})

    bodies = [body for body in project.of(kind) if body["id"] in own and body.get(field) == value]
    await asyncio.gather(*map(add, bodies))


async def add_container_headers(cloud: Cloud, project: Project, own: Set[str]) -> None:
    async def add(container: Json) -> None:
        headers = await swift.headers_of(cloud, container["name"]) or {}
        # The account's listing lags behind the container's own count.
        count = int(headers.get("x-container-object-count", container["count"]))
        full = container | {"headers": dict(headers), "count": count}
        project.add("container", full, container["name"])

    if containers := [body for body in project.of("container") if body["name"] in own]:
        await asyncio.gather(*map(add, containers))
        account = await cloud.request(swift.SWIFT, "HEAD", "")
        project.add("object store account", {"headers": dict(account.headers)}, project.id)
