"""Clusters and their templates. Bays and bay models were their earlier names."""

import asyncio
from collections.abc import Iterable, Set
from dataclasses import replace

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker, ResourceFailed
from stoker.model.facts import Need, Peers
from stoker.model.resource import LAST_READ, Context, Harm, Impact
from stoker.model.shell import shell_option
from stoker.model.values import Properties, is_known
from stoker.resources.bodies import json_patch
from stoker.resources.lookup import ByName
from stoker.resources.named import NamedType
from stoker.resources.ordering import location, needs_routes, needs_subnets, subject
from stoker.resources.rest import item_path

MAGNUM = "container-infrastructure-management"


def _collection(name: str) -> Collection:
    return Collection(MAGNUM, f"/{name}", None, name, f"/{name}/detail", "1.2", id_key="uuid")


TEMPLATES, CLUSTERS = _collection("clustertemplates"), _collection("clusters")
template_by_name = ByName("cluster template", TEMPLATES, filtered=False, prefer_own=True)

_VOLUME_DRIVERS = {"kubernetes": "cinder", "swarm": "rexray", "mesos": "rexray"}
_SMALLEST_DEVICEMAPPER_GB = 3
_RECORDING_SECONDS = 300
_RESIZE_VERSION = "1.7"
_ACTIONS = ("CREATE", "UPDATE", "ROLLBACK", "RESUME", "RESTORE", "SNAPSHOT", "CHECK", "ADOPT")


async def _patch(ctx: Context, among: Collection, id: str, fields: Json) -> None:
    ctx.memo.pop(LAST_READ, None)
    await ctx.cloud.request(
        MAGNUM,
        "PATCH",
        item_path(among, id),
        json=json_patch(fields, "replace"),
        microversion=among.microversion,
        repeatable=False,
    )


class ClusterTemplate(NamedType):
    collection = TEMPLATES
    named_as = ("cluster_template", "name")
    fields = {
        name: f"{name}_id"
        for name in ("image", "flavor", "master_flavor", "keypair", "external_network")
    }

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        coe, driver = properties["coe"], properties["volume_driver"]
        if driver and is_known([coe, driver]) and driver != _VOLUME_DRIVERS.get(coe, driver):
            yield PropertyIssue(
                f"the volume driver for {coe} is {_VOLUME_DRIVERS[coe]}", "volume_driver"
            )
        if is_known(coe) and coe != "kubernetes":
            message = f"current releases of Magnum refuse {coe}"
            yield PropertyIssue(message, "coe", "Use kubernetes.", "warning")
        size, storage = properties["docker_volume_size"], properties["docker_storage_driver"]
        if storage == "devicemapper" and isinstance(size, int) and size < _SMALLEST_DEVICEMAPPER_GB:
            message = f"devicemapper needs a volume of at least {_SMALLEST_DEVICEMAPPER_GB} GB"
            yield PropertyIssue(message, "docker_volume_size")

    def body(self, properties: Properties) -> Json:
        body = super().body(properties)
        # Magnum refuses Heat's default driver without a volume, so Magnum chooses the driver.
        if body.get("docker_storage_driver") == "devicemapper" and "docker_volume_size" not in body:
            del body["docker_storage_driver"]
        return body

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await _patch(ctx, TEMPLATES, self.object_id(ctx), await self.update_body(ctx, changed))

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        return [
            Blocker("cluster", cluster["uuid"], cluster["name"])
            for cluster in await ctx.cloud.list(CLUSTERS)
            if cluster["cluster_template_id"] == ctx.physical_id
        ]


class Cluster(NamedType):
    collection = CLUSTERS
    makes_unrecorded_ports = True
    longest_name = 242
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS, Harm.DATA_LOSS}
    fields = {"cluster_template": "cluster_template_id"}
    ready = {f"{action}_COMPLETE" for action in _ACTIONS}
    failed = {"CREATE_FAILED", "DELETE_FAILED"}
    lingers = True

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        reference = properties.get("cluster_template") or properties.get("baymodel")
        template = peers.get(reference) if subject(reference) else None
        if template and (network := template.properties.get("fixed_network")):
            where = [location(peers, network, template.properties.get("fixed_subnet"))]
            yield from needs_subnets(where, "a cluster")
            yield from needs_routes(where, peers, "a cluster", enforced=False)

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        altered = {"status", "status_reason", "node_addresses", "master_addresses"}
        impact = replace(super().impact(before, after, changed), attributes=altered)
        old, new = before.get("node_count"), after.get("node_count")
        if isinstance(old, int) and isinstance(new, int) and new < old:
            return replace(impact, harms={Harm.DATA_LOSS}, scales_in=True)
        return impact

    def expected(self, ctx: Context, name: str) -> Json:
        return {} if name.endswith("create_timeout") else super().expected(ctx, name)

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        names = ("master_count", "discovery_url") if ctx.physical_id else ()
        advice = f"replace the cluster: {shell_option('--replace', ctx.path)}"
        return [
            PropertyIssue(f"Magnum cannot change a cluster's {name}", name, advice)
            for name in names
            if is_known(ctx.properties[name]) and ctx.properties[name] != ctx.before[name]
        ]

    def fault(self, found: Json) -> str:
        return f": {found['status_reason']}" if found.get("status_reason") else ""

    async def make(self, ctx: Context, body: Json) -> str:
        """Magnum answers with an ID before its conductor has recorded the cluster."""
        id = await super().make(ctx, body)
        ctx.waiting(awaited := f"Magnum to record cluster {id}")
        try:
            async with asyncio.timeout(_RECORDING_SECONDS):
                await ctx.cloud.watch(CLUSTERS, id, lambda now: now is not None, awaited)
        except TimeoutError:
            raise ResourceFailed(
                f"Magnum accepted cluster {id}, but has not recorded it in {_RECORDING_SECONDS} s",
                hint="Magnum's conductor may be down. Tell the cloud's operator.",
            ) from None
        return id

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        """The timeout applies only to creation.

        Magnum refuses any other change that it cannot make.
        """
        id, found = self.object_id(ctx), await self.current(ctx, fresh=True)
        if found["status"].endswith("IN_PROGRESS"):
            found = await self._idle(ctx, {})
        wanted = await self.update_body(ctx, changed)
        wanted.pop("create_timeout", None)
        retry = found["status"] == "UPDATE_FAILED"
        if fields := {k: v for k, v in wanted.items() if v and (retry or found.get(k) != v)}:
            if retry and fields.keys() == {"node_count"}:
                await self._resize_after_failure(ctx, fields)
            else:
                await _patch(ctx, CLUSTERS, id, fields)
            # The status does not change at once, so also wait for the new values.
            found = await self._idle(ctx, fields, since=found)
            if found["status"] != "UPDATE_COMPLETE":
                raise ResourceFailed(f"cluster {id} went to {found['status']}{self.fault(found)}")

    async def _resize_after_failure(self, ctx: Context, fields: Json) -> None:
        """In UPDATE_FAILED, Magnum's API accepts a patch and its conductor then drops it."""
        id = self.object_id(ctx)
        if not await ctx.cloud.supports(MAGNUM, _RESIZE_VERSION):
            raise ResourceFailed(
                f"cluster {id} is in UPDATE_FAILED, and this Magnum cannot resize it",
                hint=f"Replace the cluster: {shell_option('--replace', ctx.path)}",
            )
        path = f"{item_path(CLUSTERS, id)}/actions/resize"
        await ctx.cloud.request(MAGNUM, "POST", path, json=fields, microversion=_RESIZE_VERSION)

    async def _idle(self, ctx: Context, fields: Json, since: Json | None = None) -> Json:
        def is_over(now: Json | None) -> bool:
            if now is None or now["status"].endswith("IN_PROGRESS"):
                return now is None
            gave_up = now["status"].endswith("FAILED") or now["status"].startswith("ROLLBACK")
            # The node count changes first, while the status is still that of the last operation.
            has_begun = since is None or any(now[k] != since[k] for k in ("status", "updated_at"))
            return has_begun and (gave_up or all(now[k] == v for k, v in fields.items()))

        ctx.waiting(awaited := f"cluster {ctx.physical_id} to be updated")
        await ctx.cloud.watch(CLUSTERS, self.object_id(ctx), is_over, awaited)
        return await self.current(ctx, fresh=True)

    def is_deleted(self, found: Json | None) -> bool:
        if found and found["status"] == "DELETE_FAILED":
            raise ResourceFailed(f"cluster {found['uuid']} could not be deleted{self.fault(found)}")
        return found is None


class Bay(Cluster):
    fields = {"baymodel": "cluster_template_id", "bay_create_timeout": "create_timeout"}
