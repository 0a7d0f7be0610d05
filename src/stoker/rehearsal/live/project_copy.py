"""Reads from the real cloud all that the sandbox needs to stand in for one project."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from stoker.cloud import Connection
from stoker.cloud.services import service_of
from stoker.model.cloud import Collection
from stoker.model.errors import CloudError, Refused
from stoker.model.instance import Instance
from stoker.preview.kinds import ALL_KINDS, KINDS
from stoker.preview.project import Project
from stoker.preview.reading import read_project
from stoker.rehearsal.live import cloud_settings, coverage, own_objects
from stoker.resources import catalogue
from stoker.resources.lookup import is_uuid, owner_of
from stoker.resources.owned_ids import owned_ids
from stoker.resources.swift import api as swift
from stoker.sandbox import CloudCopy, Sandbox

_NEVER_COPIED = "a rehearsal does not copy these"
# Every other kind refers to these, so a copy without them would mislead.
_ESSENTIAL = ("network", "subnet", "port", "router", "floating IP", "security group")


@dataclass(frozen=True, slots=True)
class ProjectCopy:
    cloud: CloudCopy
    count: int
    unread: Mapping[str, str]
    """The error for each kind that could not be listed."""
    not_copied: dict[str, str]
    """For the user: all that the copy lacks, with the reasons."""
    regions: Sequence[str]
    endpoints: Mapping[str, set[str]]
    """The real URLs of the services whose URLs a state stores, so that they can be replaced."""


async def read_project_copy(cloud: Connection, instances: Sequence[Instance]) -> ProjectCopy:
    """`instances` are those of the stack that is rehearsed."""
    services = [service for service in Sandbox.service_types() if cloud.endpoint(service)]
    kinds = [kind for kind in ALL_KINDS if coverage.is_copied(kind, cloud.roles)]
    failures: dict[str, str] = {}

    async def optional(subject: str, reading: Awaitable[Any]) -> Any:
        try:
            return await reading
        except CloudError as error:
            failures[subject] = error.message
            return None

    project, settings = await asyncio.gather(
        read_project(cloud, kinds, _expected_ids(instances)),
        cloud_settings.read(cloud, optional),
    )
    for kind in _ESSENTIAL:
        if reason := project.unread.get(kind):
            raise Refused(
                f"The project cannot be copied, because its {kind}s cannot be listed: {reason}",
                hint="`stoker doctor` checks the cloud's services and these credentials.",
            )
    own = {id for instance in instances for id in owned_ids(instance)}
    await asyncio.gather(
        optional("key pair", _read_key_pairs(cloud, project)),
        optional("container", own_objects.add_container_headers(cloud, project, own)),
        *(
            optional(f"{kind} access list", own_objects.add_access_lists(cloud, project, kind, own))
            for kind in own_objects.ACCESS_LISTS
        ),
    )
    unread = project.unread | {
        kind: reason for kind, reason in failures.items() if kind in ("key pair", "container")
    }
    copy = CloudCopy(
        project_id=cloud.project_id,
        project_name=cloud.project_name,
        user_id=cloud.user_id,
        roles=cloud.roles,
        region=cloud.region,
        services=services,
        objects={kind: project.of(kind) for kind in project.kinds()},
        **settings,
    )
    not_copied = failures | unread | _left_out(cloud, project, services)
    endpoints = {
        service: {*filter(None, (cloud.endpoint(service, on) for on in (None, "public")))}
        for service in (swift.SWIFT, "key-manager")
    }
    return ProjectCopy(copy, len(project), unread, not_copied, cloud.regions, endpoints)


def _expected_ids(instances: Sequence[Instance]) -> dict[str, set[str]]:
    """The IDs that must not be taken for deleted only because a listing lacks them."""
    kinds = {(kind.collection.service, kind.collection.path): name for name, kind in KINDS.items()}
    expected: dict[str, set[str]] = defaultdict(set)
    for instance in (instance for instance in instances if not instance.region):
        collection: Collection | None = getattr(catalogue().get(instance.kind), "collection", None)
        own_kind = kinds.get((collection.service, collection.path)) if collection else None
        ids = [(own_kind, instance.physical_id or "")]
        for name, id in instance.resolved_names.items():
            ids.append((coverage.LOOKUPS.get(name.partition(":")[0]), id))
        for kind, id in ids:
            if kind and kind in KINDS and coverage.is_copied(kind, ()) and is_uuid(id):
                expected[kind].add(id)
    return expected


async def _read_key_pairs(cloud: Connection, project: Project) -> None:
    if not cloud.endpoint("compute"):
        return
    reply = await cloud.request("compute", "GET", "/os-keypairs", microversion="2.2")
    for wrapped in reply.json["keypairs"]:
        project.add("key pair", wrapped["keypair"], wrapped["keypair"]["name"])


def _left_out(cloud: Connection, project: Project, services: Sequence[str]) -> dict[str, str]:
    titles = [service_of(service).title for service in services if service not in coverage.SERVICES]
    left_out = {f"the objects of {', '.join(titles)}": _NEVER_COPIED}
    if "admin" in cloud.roles:
        left_out[coverage.OPERATOR_SETTINGS] = _NEVER_COPIED
    elif any(owner_of(network) != project.id for network in project.of("network")):
        left_out["other projects' addresses on shared and external networks"] = (
            "only an admin can see them"
        )
    if others := [region for region in cloud.regions if region != cloud.region]:
        left_out[f"objects in {', '.join(others)}"] = f"only {cloud.region} is copied"
    return left_out
