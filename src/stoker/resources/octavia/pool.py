"""OS::Octavia::Pool, PoolMember and HealthMonitor."""

from collections.abc import Iterable, Iterator, Set
from typing import ClassVar

from stoker.model.cloud import Collection, Json
from stoker.model.diagnostics import PropertyIssue
from stoker.model.errors import Blocker
from stoker.model.facts import Claim, Need, Peers
from stoker.model.resource import Context
from stoker.model.values import Properties, Value, is_known
from stoker.resources import ordering
from stoker.resources.compare import canonical
from stoker.resources.octavia import api
from stoker.resources.octavia.part import Part
from stoker.resources.shared_entries import merged_list, removable

HTTP_CHECK = {"http_method": "GET", "url_path": "/", "expected_codes": "200"}
"""The fields that only an HTTP or HTTPS monitor may have, with their defaults."""

_TLS_SETTINGS = {
    "tls_ciphers": None,
    "tls_versions": None,
    "alpn_protocols": ["h2", "http/1.1", "http/1.0"],
}
"""A null asks for the cloud's default. That fails for ALPN, so its value is Octavia's stock one."""


def check_persistence(persistence: Value, name: str) -> Iterator[PropertyIssue]:
    if isinstance(persistence, dict) and is_known(persistence):
        kind, cookie = persistence.get("type"), persistence.get("cookie_name")
        if kind == "APP_COOKIE" and not cookie:
            yield PropertyIssue("APP_COOKIE session persistence needs a cookie_name", name)
        elif kind != "APP_COOKIE" and cookie:
            yield PropertyIssue(f"{kind} session persistence takes no cookie_name", name)


def check_monitor(properties: Properties) -> Iterator[PropertyIssue]:
    kind = properties["type"]
    for name in HTTP_CHECK:
        if properties[name] and is_known(kind) and not kind.startswith("HTTP"):
            yield PropertyIssue(
                f"{name} has no effect on a {kind} monitor", name, severity="warning"
            )


def for_monitor(kind: str, fields: Json) -> Json:
    """The fields without those that Octavia refuses for this kind of monitor."""
    if kind.startswith("HTTP"):
        return fields | {
            name: fields[name] or HTTP_CHECK[name] for name in HTTP_CHECK.keys() & fields
        }
    return {name: value for name, value in fields.items() if name not in HTTP_CHECK}


class Pool(Part):
    collection = api.POOLS
    fields = {"listener": "listener_id", "loadbalancer": "loadbalancer_id"}
    resets = {"session_persistence": None}
    quota = "pool"
    named_as = ("pool", "name")

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        if not properties["listener"] and not properties["loadbalancer"]:
            yield PropertyIssue("a pool needs a listener or a loadbalancer")
        if properties["protocol"] == "TERMINATED_HTTPS":
            advice = "Use HTTP here, and TERMINATED_HTTPS as the listener's protocol."
            yield PropertyIssue(
                "Octavia refuses a TERMINATED_HTTPS pool", "protocol", advice, "warning"
            )
        yield from check_persistence(properties["session_persistence"], "session_persistence")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("default pool", properties["listener"])] if properties["listener"] else []

    def encode(self, name: str, value: Value) -> Json:
        return super().encode(name, (value or None) if name == "session_persistence" else value)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        """Octavia fills in the TLS settings only when it creates a pool."""
        body = await super().update_body(ctx, changed)
        pool = await self.current(ctx) if body.get("tls_enabled") else {}
        return body | {
            name: value for name, value in _TLS_SETTINGS.items() if name in pool and not pool[name]
        }

    async def observe(self, ctx: Context) -> Properties:
        live = await super().observe(ctx)
        # A pool also lists the listeners that only redirect to the pool. Listeners have the
        # exact link, as `default_pool`.
        if live.get("listener") != ctx.properties["listener"]:
            live.pop("listener", None)
        return live

    async def blockers(self, ctx: Context) -> Iterable[Blocker]:
        listed = await ctx.cloud.list(api.POLICIES, {"redirect_pool_id": ctx.physical_id})
        command = "openstack loadbalancer l7policy delete"
        return [
            Blocker("L7 policy", policy["id"], policy["name"], command=f"{command} {policy['id']}")
            for policy in listed
            if policy["redirect_pool_id"] == ctx.physical_id
        ]


class Member(Part):
    collection = api.members_of("")
    keeps_added_entries = {"tags"}
    fields = {"subnet": "subnet_id"}
    parent: ClassVar[tuple[str, Collection]] = ("pool", api.POOLS)
    unsent = {"pool"}
    resets = {"tags": []}
    built_on = ("subnet",)
    quota = "member"
    harms = frozenset()

    def where(self, ctx: Context) -> Collection:
        return api.members_of(ctx.properties[self.parent[0]])

    def needs(self, properties: Properties, peers: Peers) -> Iterable[Need]:
        where = [ordering.location(peers, subnet=properties.get("subnet"))]
        return ordering.needs_routes(where, peers, "a pool member", enforced=False)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        address, port = properties["address"], properties["protocol_port"]
        if is_known([address, port]):
            yield Claim("member", properties[self.parent[0]], (canonical(address), port))

    def encode(self, name: str, value: Value) -> Json:
        return {} if value == "" else super().encode(name, value)

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        body = await super().update_body(ctx, changed)
        if "tags" in body:
            held = (await self.current(ctx, fresh=True)).get("tags") or ()
            body["tags"] = merged_list(held, removable(ctx, "tags", held), body["tags"])
        return body


class HealthMonitor(Part):
    collection = api.MONITORS
    fields = {"pool": "pool_id"}
    resets = HTTP_CHECK
    quota = "healthmonitor"
    harms = frozenset()

    def check(self, properties: Properties) -> Iterable[PropertyIssue]:
        return check_monitor(properties)

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        yield Claim("health monitor", properties["pool"])

    def expected(self, ctx: Context, name: str) -> Json:
        return for_monitor(ctx.properties["type"], super().expected(ctx, name))

    async def create_body(self, ctx: Context) -> Json:
        return for_monitor(ctx.properties["type"], await super().create_body(ctx))

    async def update_body(self, ctx: Context, changed: Set[str]) -> Json:
        return for_monitor(ctx.properties["type"], await super().update_body(ctx, changed))
