"""What concerns projects as a whole: sharing between them, their quotas, and metering."""

from collections.abc import Iterable, Set

from stoker.model.cloud import Json
from stoker.model.diagnostics import Remark
from stoker.model.facts import Claim, Fact, Peers
from stoker.model.resource import Context, Difference
from stoker.model.values import Properties, Value
from stoker.resources import ordering
from stoker.resources.compare import as_range
from stoker.resources.lookup import is_uuid
from stoker.resources.neutron import api
from stoker.resources.neutron.base import Networking, NeutronType

_QUOTAS = api.collection("/quotas", "quota")


class RBACPolicy(NeutronType):
    collection = api.RBAC_POLICIES
    extension = "rbac-policies"
    name_field = None
    natural_key = ("object_type", "object_id", "action", "target_tenant")
    quota = "rbac_policy"

    def mistakes(self, properties: Properties) -> Iterable[Remark]:
        kind = properties["object_type"]
        is_other = isinstance(kind, str) and kind != "network"
        if is_other and properties["action"] == "access_as_external":
            yield Remark(f"a {kind} cannot be external", "action", "use access_as_shared")

    def provides(self, reference: Value, properties: Properties, peers: Peers) -> Iterable[Fact]:
        if properties["object_type"] == "network":
            yield ordering.access_to(properties["object_id"])

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [
            Claim(str(properties["action"]), properties["object_id"], properties["target_tenant"])
        ]

    async def create_body(self, ctx: Context) -> Json:
        kind, target = ctx.properties["object_type"], ctx.properties["object_id"]
        id = target if is_uuid(target) else await ctx.lookup(kind, target)
        return self.body(ctx.properties) | {"object_id": id}


class Quota(Networking):
    """As in Heat, deleting it puts all of the project's limits back to the cloud's defaults."""

    extension = "quotas"

    def mistakes(self, properties: Properties) -> Iterable[Remark]:
        if not _limits(properties):
            yield Remark("at least one limit is required")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        return [Claim("network quota", properties["project"])]

    async def create(self, ctx: Context) -> None:
        ctx.identify(ctx.generated_name)
        await self.update(ctx, set())

    async def update(self, ctx: Context, changed: Set[str]) -> None:
        project, limits = ctx.properties["project"], _limits(ctx.properties)
        if dropped := changed - limits.keys() - {"project"}:
            reply = await ctx.cloud.request(api.NETWORK, "GET", f"/quotas/{project}/default")
            limits |= {name: reply.json["quota"][name] for name in dropped}
        await api.put(ctx.cloud, _QUOTAS, project, limits)

    async def delete(self, ctx: Context) -> None:
        if ctx.physical_id:
            await api.delete(ctx.cloud, _QUOTAS, ctx.properties["project"])

    async def attribute(self, ctx: Context, name: str) -> Value:
        return await ctx.cloud.get(_QUOTAS, ctx.properties["project"])

    async def drift(self, ctx: Context) -> Iterable[Difference]:
        held = await self.attribute(ctx, "show") or {}
        limits = _limits(ctx.properties).items()
        return [Difference(name, n, held.get(name)) for name, n in limits if held.get(name) != n]


def _limits(properties: Properties) -> Json:
    return {name: n for name, n in properties.items() if name != "project" and n is not None}


class MeteringLabel(NeutronType):
    collection = api.METERING_LABELS
    extension = "metering"
    natural_key = ("name", "description", "shared")  # Nothing about it can be updated.


class MeteringRule(NeutronType):
    collection = api.collection("/metering/metering-label-rules", "metering_label_rule")
    extension = "metering"
    name_field = None
    natural_key = ("metering_label_id", "remote_ip_prefix", "direction", "excluded")

    def claims(self, properties: Properties, peers: Peers) -> Iterable[Claim]:
        within = tuple(properties[name] for name in ("metering_label_id", "direction", "excluded"))
        if cidr := as_range(properties["remote_ip_prefix"]):
            yield Claim("metered range", within, cidr)
