"""OS::Zun::Container."""

import re
import shlex
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace

from stoker.model.cloud import Collection, Json, Query
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Forbidden, Gone, ResourceFailed
from stoker.model.facts import Claim, Need, Peers
from stoker.model.resource import LAST_READ, Context, Harm, Impact
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.bodies import as_texts, present
from stoker.resources.named import NamedType
from stoker.resources.neutron.api import NETWORKS
from stoker.resources.ordering import entries
from stoker.resources.removals import refuse_removal
from stoker.resources.rest import item_path

ZUN = "application-container"
CONTAINERS = Collection(ZUN, "/containers", None, "containers", microversion="1.36", id_key="uuid")

_POLICY = re.compile(r"no|always|unless-stopped|on-failure(:\d*)?")
_MOUNT_FIELDS = {"mount_path": "destination", "volume_id": "source", "volume_size": "size"}


def _renamed(given: Json, fields: dict[str, str]) -> Json:
    return {field: given[name] for name, field in fields.items() if given[name]}


def _net(entry: Json) -> Json:
    version = 6 if ":" in (entry["fixed_ip"] or "") else 4
    fields = {"network": "network", "port": "port", "fixed_ip": f"v{version}-fixed-ip"}
    return _renamed(entry, fields)


def _unmatched(container: Json, wanted: list[Json]) -> tuple[list[str], list[Json]]:
    """The ports that match no `networks` entry, and the entries that have no port."""
    held = [
        (net, address) for net, each in (container["addresses"] or {}).items() for address in each
    ]
    missing = []
    for entry in sorted(wanted, key=lambda each: not (each["port"] or each["fixed_ip"])):
        fitting = (
            each["port"]
            for net, each in held
            if entry["port"] == each["port"]
            or (not entry["port"] and net == entry["network"] and not each["preserve_on_delete"])
            if entry["fixed_ip"] in (None, "", each["addr"])
        )
        if port := next(fitting, None):
            held = [(net, each) for net, each in held if each["port"] != port]
        else:
            missing.append(entry)
    return sorted({each["port"] for _, each in held}), missing


class Container(NamedType):
    collection = CONTAINERS
    makes_unrecorded_ports = True
    harms = {Harm.DOWNTIME, Harm.NEW_ADDRESS, Harm.DATA_LOSS}
    ready = {"Running", "Stopped"}
    failed = {"Error", "Dead"}
    update_method = "PATCH"

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        policy, command = properties["restart_policy"], properties["command"]
        if policy and isinstance(policy, str) and not _POLICY.fullmatch(policy):
            advice = "Give no, always, unless-stopped, on-failure or on-failure:COUNT."
            yield PropertyIssue(f"{policy!r} is not a restart policy", "restart_policy", advice)
        try:
            shlex.split(command if isinstance(command, str) else "")
        except ValueError:
            yield PropertyIssue(
                "the command has a quotation or an escape that does not end", "command"
            )
        for mount in entries(properties["mounts"]):
            if mount and bool(mount["volume_id"]) == bool(mount["volume_size"]):
                yield PropertyIssue(
                    "each mount needs either a volume_id or a volume_size", "mounts"
                )
        for entry in entries(properties["networks"]):
            if entry and not (entry["network"] or entry["port"]):
                yield PropertyIssue("each of the networks needs a network or a port", "networks")
            if entry.get("port") and entry.get("fixed_ip"):
                yield PropertyIssue(
                    "a port has its own address, and so takes no fixed_ip", "networks"
                )

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        return ordering.needs_to_boot(ordering.SERVER, properties, peers)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        yield from super().claims(properties, peers)
        for entry in entries(properties["networks"]):
            if entry.get("port"):
                yield ordering.port_claim(entry["port"])
            elif entry.get("fixed_ip"):
                yield ordering.address_claim(entry["network"], entry["fixed_ip"])
        for mount in entries(properties["mounts"]):
            if mount.get("volume_id"):
                yield ordering.volume_claim(mount["volume_id"])

    def impact(self, before: Properties, after: Properties, changed: Set[str]) -> Impact:
        impact = super().impact(before, after, changed)
        if "networks" not in changed:
            return impact
        return replace(impact, harms={Harm.NEW_ADDRESS}, attributes={"addresses"})

    def keeps_addresses(
        self, before: Properties, after: Properties, data: Mapping[str, Value], peers: Peers
    ) -> bool:
        old, new = (
            [entry.get("port") or entry.get("fixed_ip") for entry in entries(side["networks"])]
            for side in (before, after)
        )
        return bool(old) and all(source and source in new for source in old)

    def encode(self, name: str, value: Value) -> Json:
        if value in ("", []) and name != "name":
            return {}
        match name:
            case "command":
                return {name: shlex.split(value)}
            case "environment":
                return {name: as_texts(value)}
            case "restart_policy":
                policy, _, count = value.partition(":")
                return {name: {"Name": policy, "MaximumRetryCount": count or "0"}}
            case "mounts":
                return {
                    name: [{"type": "volume"} | _renamed(entry, _MOUNT_FIELDS) for entry in value]
                }
            case "networks":
                return {"nets": [_net(entry) for entry in value]}
        return {name: value}

    async def post(self, ctx: Context, body: Json) -> Json:
        return dict(await self._request(ctx, "POST", CONTAINERS.path, {"run": True}, body))

    def fault(self, found: Json) -> str:
        return f": {found['status_reason']}" if found.get("status_reason") else ""

    async def create(self, ctx: Context) -> None:
        await super().create(ctx)
        if ctx.properties["interactive"] and (await self.current(ctx))["status"] == "Stopped":
            raise ResourceFailed(f"container {ctx.physical_id} is interactive, but has stopped")

    async def preflight(self, ctx: Context) -> Iterable[PropertyIssue]:
        return refuse_removal(ctx, "cpu", "memory", "networks")

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        await super().update(ctx, changed - {"networks"})
        if "networks" not in changed:
            return
        id, wanted = self.object_id(ctx), ctx.properties["networks"] or []
        path = item_path(CONTAINERS, id)
        unmatched, missing = _unmatched(await self.current(ctx, fresh=True), wanted)
        del ctx.memo[LAST_READ]
        for port in unmatched:
            await self._request(ctx, "POST", f"{path}/network_detach", {"port": port})
        await self._until(ctx, wanted, side=0)
        for entry in missing:
            query = {key: value for key, value in entry.items() if value}
            await self._request(ctx, "POST", f"{path}/network_attach", query)
        await self._until(ctx, wanted, side=1)

    def decode(self, name: str, found: Json) -> Properties:
        decoded = super().decode(name, found)
        if name == "command" and isinstance(command := decoded.get(name), list):
            return {name: shlex.join(command)}
        if name == "restart_policy" and (policy := decoded.get(name)):
            count = int(policy.get("MaximumRetryCount") or 0)
            return {name: f"{policy['Name']}:{count}" if count else policy["Name"]}
        return decoded

    async def observe(self, ctx: Context) -> Properties:
        found, networks = await self.current(ctx), ctx.properties["networks"]
        if not networks or any(_unmatched(found, networks)):
            networks = [
                {"port": address["port"]}
                if address["preserve_on_delete"]
                else {"network": network, "fixed_ip": address["addr"]}
                for network, addresses in (found["addresses"] or {}).items()
                for address in addresses
            ]
        return await super().observe(ctx) | {"networks": networks}

    def wanted(self, ctx: Context) -> Properties:
        return super().wanted(ctx) | present(networks=ctx.properties["networks"])

    def matches(self, ctx: Context, name: str, wanted: Value, actual: Value) -> bool:
        if name == "networks":
            return bool(wanted == actual)
        return super().matches(ctx, name, wanted, actual)

    async def attribute(self, ctx: Context, name: str) -> Value:
        """Addresses are listed under each network's ID, and again under its name."""
        value = await super().attribute(ctx, name)
        if name != "addresses":
            return value
        addresses = dict(value or {})
        for id, held in list(addresses.items()):
            network = await ctx.cloud.get(NETWORKS, id)
            if network and network["name"] not in ("", id):
                addresses[network["name"]] = addresses.get(network["name"], []) + held
        return addresses

    async def remove(self, ctx: Context, collection: Collection, id: str) -> None:
        with suppress(Gone):
            await self._request_deletion(ctx, id)
            ctx.waiting(awaited := f"container {id} to be deleted")
            await ctx.cloud.watch(collection, id, self.is_deleted, awaited)

    async def _request_deletion(self, ctx: Context, id: str) -> None:
        """Zun stops only a running container, and by default only an admin may use force."""
        path, found = item_path(CONTAINERS, id), await ctx.cloud.get(CONTAINERS, id)
        status = found and found["status"]
        if status == "Paused":
            await self._request(ctx, "POST", f"{path}/unpause", {})
        elif status in ("Restarting", "Unknown"):
            try:
                await self._request(ctx, "DELETE", path, {"force": True})
                return
            except Forbidden:
                if status == "Unknown":
                    raise ResourceFailed(
                        f"Zun cannot reach container {id}, so only an admin can delete it",
                        hint=f"Ask an admin to run: openstack appcontainer delete --force {id}",
                    ) from None
        await self._request(ctx, "DELETE", path, {"stop": True})

    async def _until(self, ctx: Context, wanted: list[Json], side: int) -> None:
        """Wait until the list at index `side` of `_unmatched` is empty."""
        await ctx.cloud.watch(
            CONTAINERS,
            self.object_id(ctx),
            lambda now: now is None or not _unmatched(now, wanted)[side],
            f"the networks of container {ctx.physical_id} to change",
        )

    async def _request(
        self, ctx: Context, method: str, path: str, query: Query, body: Json | None = None
    ) -> Value:
        reply = await ctx.cloud.request(
            ZUN, method, path, query=query, json=body, microversion=CONTAINERS.microversion
        )
        return reply.json
