"""The type catalogue of a copy. It takes objects that were not copied to be as they are stored."""

import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any

from stoker.model.cloud import Cloud
from stoker.model.errors import NotFound
from stoker.model.instance import Instance
from stoker.model.rehearsal import Assumption
from stoker.model.resource import Context, Health, ResourceType
from stoker.model.values import Value, leaves, reveal
from stoker.rehearsal.live import coverage
from stoker.rehearsal.live.project_copy import ProjectCopy
from stoker.resources import catalogue
from stoker.sandbox import Refusal, Sandbox

Method = Callable[..., Awaitable[Any]]

# The methods that use the cloud, each with its result for an object that is as it is stored.
_RESULTS: Mapping[str, Any] = {
    "health": Health.HEALTHY,
    **dict.fromkeys(("preflight", "drift", "blockers", "implicit_parts", "find"), ()),
    **{name: {} for name in ("observe", "collateral", "claim_subjects", "quota_usage")},
    **dict.fromkeys(("update", "discard", "back_up")),
}


class CopyCatalogue:
    """Implements `TypeCatalogue`.

    A type whose objects were not copied still runs in the sandbox, unless the stack already has
    objects of its service. New objects could then refer to those, so all of its steps are skipped.
    """

    def __init__(self, sandbox: Sandbox, project: ProjectCopy, stored: Sequence[Instance]) -> None:
        self.assumed: set[Assumption] = set()
        self.skipped_paths: set[str] = set()
        self._sandbox = sandbox
        self._project = project
        self._attributes = {instance.mark: instance.attributes for instance in stored}
        self._resolved = {
            name: id for instance in stored for name, id in instance.resolved_names.items()
        }
        types = filter(None, map(catalogue().get, {instance.kind for instance in stored}))
        self._skipped_groups = {self._group_of(type) for type in types} - {None}
        self._types: dict[str, ResourceType | None] = {}

    def names(self) -> list[str]:
        return catalogue().names()

    def is_built(self, name: str) -> bool:
        return catalogue().is_built(name)

    def get(self, name: str) -> ResourceType | None:
        if name not in self._types:
            type = catalogue().get(name)
            self._types[name] = type and self._with_stand_ins(type)
        return self._types[name]

    async def free_quota(self, cloud: Cloud, service: str) -> Mapping[str, int | None]:
        return {} if self._is_elsewhere(cloud) else await catalogue().free_quota(cloud, service)

    async def lookup(self, cloud: Cloud, kind: str, name: str) -> str:
        is_copied = kind in coverage.LOOKUPS and coverage.LOOKUPS[kind] not in self._project.unread
        if is_copied and not self._is_elsewhere(cloud):
            return await catalogue().lookup(cloud, kind, name)
        id = self._resolved.get(f"{kind}:{name}")
        if id is None and not self._is_elsewhere(cloud):
            try:
                return await catalogue().lookup(cloud, kind, name)
            except NotFound:
                pass
        if id is None:
            self.assumed.add(Assumption(kind, name))
        if self._is_elsewhere(cloud) or kind not in Sandbox.assumable_kinds():
            return id or name
        try:
            assumed = self._sandbox.assume(kind, id or name)
        except Refusal:
            return id or name
        return id or assumed

    def _group_of(self, type: ResourceType) -> str | None:
        return coverage.missing_group(type, self._project.unread)

    def _is_elsewhere(self, cloud: Cloud) -> bool:
        return cloud.region != self._project.cloud.region

    def _with_stand_ins(self, type: ResourceType) -> ResourceType:
        always = self._group_of(type) in self._skipped_groups
        if not (always or (type.service and len(self._project.regions) > 1)):
            return type

        def either(real: Method, stand_in: Callable[..., Any]) -> Method:
            async def method(ctx: Context, *arguments: Any) -> Any:
                if not (always or self._is_elsewhere(ctx.cloud)):
                    return await real(ctx, *arguments)
                self.skipped_paths.add(ctx.path)
                return stand_in(ctx, *arguments)

            return method

        stand_ins: dict[str, Callable[..., Any]] = {
            name: lambda *_, result=result: copy(result) for name, result in _RESULTS.items()
        }
        stand_ins |= {
            "create": _pretend_to_create,
            "delete": partial(self._release_devices, type),
            "attribute": self._stored_attribute,
        }
        altered = copy(type)
        for name, stand_in in stand_ins.items():
            setattr(altered, name, either(getattr(type, name), stand_in))
        return altered

    def _release_devices(self, type: ResourceType, ctx: Context) -> None:
        if not ctx.physical_id:
            return
        self._sandbox.release_device(ctx.physical_id)
        if type.makes_unrecorded_ports:
            places = {leaf for leaf in leaves(dict(ctx.properties)) if isinstance(leaf, str)}
            self._sandbox.release_service_ports(places, lambda id: ctx.peer(id) is not None)

    def _stored_attribute(self, ctx: Context, name: str) -> Value:
        return reveal(self._attributes.get(ctx.mark, {}).get(name))


def _pretend_to_create(ctx: Context) -> None:
    ctx.identify(str(uuid.uuid5(uuid.NAMESPACE_OID, ctx.mark)))
