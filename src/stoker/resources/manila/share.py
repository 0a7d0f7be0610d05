"""OS::Manila::Share, with its access rules."""

import asyncio
from collections.abc import Iterable, Set
from contextlib import suppress

from stoker.model.clock import backoff
from stoker.model.cloud import Collection, Json
from stoker.model.errors import Blocker, CloudError, Duplicate, ResourceFailed
from stoker.model.resource import LAST_READ, Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources.bodies import as_specs
from stoker.resources.manila import api
from stoker.resources.manila.api import MANILA, SHARES
from stoker.resources.rest import RestType, item_path
from stoker.resources.shared_entries import merged_map, written

_ON_UPDATE = {"name": "display_name", "description": "display_description"}
_PENDING = ("creating", "creating_from_snapshot", "deleting")
_RULE_FIELDS = ("access_type", "access_to", "access_level")


def _key(rule: Json) -> tuple[str, ...]:
    return rule["access_type"], rule["access_to"], rule["access_level"] or "rw"


def _shown(keys: Iterable[tuple[str, ...]]) -> list[Json]:
    return [dict(zip(_RULE_FIELDS, key, strict=True)) for key in sorted(keys)]


class Share(RestType):
    collection = SHARES
    keeps_added_entries = {"access_rules"}
    harms = {Harm.DATA_LOSS, Harm.NEW_ADDRESS}
    fields = {
        "share_protocol": "share_proto",
        "snapshot": "snapshot_id",
        "share_network": "share_network_id",
    }
    unsent = {"access_rules"}
    labels = {"metadata"}
    ready = {"available"}
    failed = {"error", "error_deleting"}
    lingers = True

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, as_specs(value) if name == "metadata" else value)

    async def send(self, ctx: Context, method: str, body: Json, id: str | None = None) -> Json:
        if method == "PUT":
            body = {_ON_UPDATE.get(name, name): value for name, value in body.items()}
        return await super().send(ctx, method, body, id)

    async def settle(self, ctx: Context) -> Json:
        try:
            return await super().settle(ctx)
        except ResourceFailed as failure:
            if reason := await self._latest_message(ctx):
                raise ResourceFailed(f"{failure}: {reason}") from None
            raise

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        return await super().update_body(ctx, changed - {"metadata"})

    async def follow_up(self, ctx: Context, changed: Set[str] | None) -> None:
        if changed and "metadata" in changed:
            path = f"{item_path(SHARES, self.object_id(ctx))}/metadata"
            held, ours = (await self.current(ctx, fresh=True))["metadata"], written(ctx, "metadata")
            body = {"metadata": merged_map(held, ours, as_specs(ctx.properties["metadata"]))}
            await ctx.cloud.request(MANILA, "PUT", path, json=body, microversion=api.VERSION)
            ctx.memo.pop(LAST_READ, None)
        if "access_rules" in changed if changed is not None else ctx.properties["access_rules"]:
            await self._set_rules(ctx)

    async def observe(self, ctx: Context) -> Properties:
        rules = _shown({*map(_key, await self._rules(ctx))})
        return await super().observe(ctx) | {"access_rules": rules}

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | {"access_rules": _shown(self._wanted(ctx))}

    async def attribute(self, ctx: Context, name: str) -> Value:
        if name != "export_locations":
            return await super().attribute(ctx, name)
        path = f"{item_path(SHARES, self.object_id(ctx))}/{name}"
        exports = Collection(MANILA, path, None, name, microversion=api.VERSION)
        return [export["path"] for export in await ctx.cloud.list(exports)]

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        command = "openstack share snapshot delete"
        return [
            Blocker(
                "share snapshot",
                snapshot["id"],
                snapshot["name"] or "",
                command=f"{command} {snapshot['id']}",
            )
            for snapshot in await ctx.cloud.list(api.SNAPSHOTS, {"share_id": ctx.physical_id})
            if snapshot["share_id"] == ctx.physical_id
        ]

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        """Manila refuses to delete a share that is being created or deleted."""

        def is_idle(now: Json | None) -> bool:
            return now is None or now["status"] not in _PENDING

        if await ctx.cloud.watch(collection, id, is_idle, f"share {id} to be idle"):
            await super().remove(ctx, collection, id)

    def is_deleted(self, found: Json | None) -> bool:
        if found and found["status"] == "error_deleting":
            raise ResourceFailed(f"share {found['id']} went to error_deleting")
        return found is None

    async def _latest_message(self, ctx: Context) -> str:
        """Manila gives the reason for a failure in a separate message."""
        query = {"resource_id": ctx.physical_id, "sort_key": "created_at", "sort_dir": "desc"}
        with suppress(CloudError):
            for message in await ctx.cloud.list(api.MESSAGES, query):
                return str(message["user_message"])
        return ""

    def _wanted(self, ctx: Context) -> set[tuple[str, ...]]:
        return {*map(_key, ctx.properties["access_rules"] or ())}

    async def _rules(self, ctx: Context) -> list[Json]:
        await ctx.cloud.wait_for_listings(api.MANILA, f"{SHARES.path}/{ctx.physical_id}/action")
        return await ctx.cloud.list(api.RULES, {"share_id": ctx.physical_id})

    async def _settled_rules(self, ctx: Context) -> list[Json]:
        pauses = backoff(first=0.5)
        while True:
            rules = await self._rules(ctx)
            if all(rule["state"] in ("active", "error") for rule in rules):
                return rules
            ctx.waiting(f"the access rules of share {ctx.physical_id}")
            await asyncio.sleep(next(pauses))

    async def _set_rules(self, ctx: Context) -> None:
        id, wanted = self.object_id(ctx), self._wanted(ctx)
        # Manila takes one rule for each client, whatever its level.
        ours = {
            _key(rule)[:2]
            for properties in ctx.possible_properties
            for rule in properties["access_rules"] or ()
        }
        for rule in await self._settled_rules(ctx):
            may_remove = _key(rule)[:2] in ours or "access_rules" in ctx.repairs
            if may_remove and (_key(rule) not in wanted or rule["state"] == "error"):
                await api.act(ctx.cloud, SHARES, id, "deny_access", {"access_id": rule["id"]})
        for rule in _shown(wanted - {*map(_key, await self._settled_rules(ctx))}):
            with suppress(Duplicate):
                await api.act(ctx.cloud, SHARES, id, "allow_access", rule)
        active = {
            _key(rule) for rule in await self._settled_rules(ctx) if rule["state"] == "active"
        }
        if refused := _shown(wanted - active):
            raise ResourceFailed(f"share {id} could not give access to {refused[0]['access_to']}")
