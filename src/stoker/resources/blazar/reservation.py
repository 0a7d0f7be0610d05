"""Blazar's leases and hosts. Blazar wraps its replies in a key, but not its requests."""

import json
from collections.abc import Iterable
from contextlib import suppress

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.facts import Fact, Need, Peers
from stoker.model.resource import Context, Harm
from stoker.model.values import Properties, Value
from stoker.resources.bodies import present
from stoker.resources.named import NamedType
from stoker.resources.ordering import entries

BLAZAR = "reservation"

_DATE_LENGTH = len("2030-01-01 10:00")
_HOSTS = Fact("reservable hosts")
# By resource type: a reservation's required keys, and its optional keys.
_KEYS = {
    "physical:host": (("min", "max"), ("hypervisor_properties", "before_end")),
    "virtual:instance": (("amount", "vcpus", "memory_mb", "disk_gb"), ("affinity",)),
}


def _reservation(given: Json) -> Json:
    required, optional = _KEYS[given["resource_type"]]
    keys = ("resource_type", "resource_properties", *required, *optional)
    # Blazar requires the filters even when they are empty.
    return {key: "" if given[key] is None else given[key] for key in keys}


class _Blazar(NamedType):
    async def post(self, ctx: Context, body: Json) -> Json:
        reply = await ctx.cloud.request(BLAZAR, "POST", self.collection.path, json=body)
        return dict(reply.json[self.collection.item_key])


class Lease(_Blazar):
    collection = Collection(BLAZAR, "/leases", "lease", "leases")
    harms = {Harm.DOWNTIME}
    ready = {"PENDING", "ACTIVE", "TERMINATED"}
    reported_exactly = {"start_date", "end_date"}

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        for reservation in entries(properties["reservations"]):
            kind = reservation.get("resource_type")
            if kind not in _KEYS:
                continue
            if missing := [key for key in _KEYS[kind][0] if reservation[key] is None]:
                yield PropertyIssue(
                    f"a reservation of {kind} needs {', '.join(missing)}", "reservations"
                )
            others = (key for other in _KEYS if other != kind for key in _KEYS[other][0])
            if idle := [key for key in others if reservation[key] is not None]:
                message = f"a reservation of {kind} makes no use of {', '.join(idle)}"
                yield PropertyIssue(message, "reservations", severity="warning")

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        yield Need(_HOSTS, "a lease needs hosts to reserve")

    def encode(self, name: str, value: Value) -> Json:
        return {
            name: [_reservation(reservation) for reservation in value]
            if name == "reservations"
            else value
        }

    def decode(self, name: str, found: Json) -> Properties:
        if name in self.reported_exactly and found.get(name):
            return {name: found[name][:_DATE_LENGTH].replace("T", " ")}
        return super().decode(name, found)


class Host(_Blazar):
    collection = Collection(BLAZAR, "/os-hosts", "host", "hosts")
    reported_exactly = {"extra_capability"}

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        yield _HOSTS

    def body(self, properties: Properties) -> Json:
        return {**(properties["extra_capability"] or {}), "name": properties["name"]}

    async def named(self, ctx: Context, name: str) -> list[Json]:
        listed = await ctx.cloud.list(self.collection)
        return [
            host
            for host in listed
            if name in (host["hypervisor_hostname"], host.get("service_name"))
        ]

    async def observe(self, ctx: Context) -> Properties:
        """Blazar mixes capabilities with the host's own fields, so only known keys are read."""
        found, keys = await self.current(ctx), ctx.properties["extra_capability"] or ()
        capabilities = {key: found.get(key) for key in keys}
        return {"name": found["hypervisor_hostname"], "extra_capability": capabilities}

    def wanted(self, ctx: Context) -> Properties:
        """The template may name the host by its ID or its service, so the name is not compared."""
        return present(extra_capability=ctx.properties["extra_capability"])

    async def attribute(self, ctx: Context, name: str) -> Value:
        found = await self.current(ctx)
        if name == "extra_capability":
            return (await self.observe(ctx))[name]
        if name == "cpu_info":
            with suppress(TypeError, ValueError):
                return json.loads(found[name])
        return await super().attribute(ctx, name)
